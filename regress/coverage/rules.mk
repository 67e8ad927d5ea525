# The coverage library.

COVERAGE_OBJECTS := $(call objects_of,$(wildcard regress/coverage/*.c))
$(COVERAGE_OBJECTS): private override CPPFLAGS += $(XML_CPPFLAGS)

REGRESS_OBJECTS += $(COVERAGE_OBJECTS)
REGRESS_LIBS += -lz
