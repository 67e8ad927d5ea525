# The regression runner.

REGRESS_OBJECTS := $(call objects_of,$(wildcard regress/*.c))
REGRESS_LIBS := -ljansson -lxml2

XML_CPPFLAGS = $(patsubst -I%,-isystem %,$(shell pkgconf --cflags libxml-2.0))
$(REGRESS_OBJECTS): private override CPPFLAGS += $(XML_CPPFLAGS)

SUITE ?= smoke

.PHONY: regress
regress: all
	$(VERBATIM) regress $(SUITE) --out $(BUILD)/regress
