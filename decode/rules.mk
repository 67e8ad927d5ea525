# Reads dumps, and names the fields in them.

DECODE_SOURCES := $(wildcard decode/*.c)
DECODE_OBJECTS := $(call objects_of,$(DECODE_SOURCES))

$(DECODE_OBJECTS) $(addprefix tidy/,$(DECODE_SOURCES)): | $(TABLES_HEADER)
