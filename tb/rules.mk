# The testbench. Tests register themselves, so these are linked as objects, never as an archive.

TB_OBJECTS := $(call objects_of,$(wildcard tb/*.c tb/*/*.c))
TB_LIBS := -ljansson
