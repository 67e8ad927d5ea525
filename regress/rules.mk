# The regression runner.

REGRESS_OBJECTS := $(call objects_of,$(wildcard regress/*.c))
REGRESS_LIBS := -ljansson -lxml2 -lyaml -lxxhash

XML_CPPFLAGS = $(patsubst -I%,-isystem %,$(shell pkgconf --cflags libxml-2.0))
$(REGRESS_OBJECTS): private override CPPFLAGS += $(XML_CPPFLAGS)

# What the reports say of the build.
BUILD_HEADER := $(BUILD)/gen/vb_build.h
LOCAL_CHANGES = $(shell git diff --quiet HEAD 2>/dev/null || git diff HEAD | cksum | sed 's/^/+/; s/ .*//')
HEAD_COMMIT = $(if $(wildcard .git),$(shell git rev-parse HEAD 2>/dev/null))
COMMIT = $(if $(HEAD_COMMIT),$(HEAD_COMMIT)$(LOCAL_CHANGES),unknown)
VERILATOR_VERSION = $(if $(filter 1,$(WITH_RTL)),$(shell $(VERILATOR) --version),no Verilator)
CONFIGURATIONS := usual $(filter-out usual,$(sort $(basename $(notdir $(wildcard spec/config/*.spec)))))
define BUILD_DEFINITIONS
#define VB_BUILD_COMMIT "$(COMMIT)"
#define VB_BUILD_COMPILER "$(shell $(CC) --version | head -n 1)"
#define VB_BUILD_VERILATOR "$(VERILATOR_VERSION)"
#define VB_BUILD_CONFIGURATION "$(CONFIG)"
#define VB_BUILD_CONFIGURATIONS $(CONFIGURATIONS:%="%",)
endef

$(BUILD_HEADER): export DEFINITIONS = $(BUILD_DEFINITIONS)
$(BUILD_HEADER): FORCE | $(SPEC_HEADER)
	[ "$$DEFINITIONS" = "$$(cat $@ 2>/dev/null)" ] || printf '%s\n' "$$DEFINITIONS" > $@

$(call objects_of,regress/build.c) tidy/regress/build.c: $(BUILD_HEADER) regress/testplan.yaml

SUITE ?= smoke

.PHONY: regress
regress: all $(if $(filter-out smoke,$(SUITE)),tiny)
	$(VERBATIM) regress $(SUITE) --out $(BUILD)/regress
