DRIVER_OBJECTS := $(call objects_of,$(wildcard driver/*.c))
DRIVER_LIBS :=
