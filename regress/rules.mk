# The regression runner.

REGRESS_OBJECTS := $(call objects_of,$(wildcard regress/*.c))
REGRESS_LIBS := -ljansson -lxml2 -lyaml -lxxhash -lsqlite3 -lm

XML_CPPFLAGS = $(patsubst -I%,-isystem %,$(shell pkgconf --cflags libxml-2.0))
$(REGRESS_OBJECTS): private override CPPFLAGS += $(XML_CPPFLAGS)

# What the reports say of the build.
BUILD_HEADER := $(BUILD)/gen/vb_build.h
LOCAL_CHANGES := $(BUILD)/gen/local.diff
HEAD_COMMIT = $(if $(wildcard .git),$(shell git rev-parse HEAD 2>/dev/null),$(file < COMMIT))
COMMIT = $(or $(HEAD_COMMIT),unknown)$(shell [ -s $(LOCAL_CHANGES) ] && cksum < $(LOCAL_CHANGES) | sed 's/^/+/; s/ .*//')
VERILATOR_VERSION = $(if $(filter 1,$(WITH_RTL)),$(shell $(VERILATOR) --version),no Verilator)
CONFIGURATIONS := usual $(filter-out usual,$(sort $(basename $(notdir $(wildcard spec/config/*.spec)))))
parameters_of = $(shell awk '$$1 == "const" { print $$2 "=" $$3 }' spec/config/$(1).spec)
define BUILD_DEFINITIONS
#define VB_BUILD_COMMIT "$(COMMIT)"
#define VB_BUILD_COMPILER "$(shell $(CC) --version | head -n 1)"
#define VB_BUILD_VERILATOR "$(VERILATOR_VERSION)"
#define VB_BUILD_CONFIGURATION "$(CONFIG)"
#define VB_BUILD_FORMATS "$(filter $(FORMATS),$(ALL_FORMATS))"
#define VB_BUILD_CONFIGURATIONS $(CONFIGURATIONS:%="%",)
#define VB_BUILD_PARAMETERS $(foreach name,$(CONFIGURATIONS),"$(call parameters_of,$(name))",)
#define VB_BUILD_LOCAL_CHANGES "$(LOCAL_CHANGES)"
endef

# The goals that leave evidence each ask for this from a make of their own, perhaps at once.
$(LOCAL_CHANGES): FORCE | $(SPEC_HEADER)
	regress/local_changes.sh '$(RTL_DIR)' '$(MODEL_DIR)' $(FOLDERS) make synth formal > $@.$$$$ && \
	    if cmp -s $@.$$$$ $@; then rm $@.$$$$; else mv $@.$$$$ $@; fi

$(BUILD_HEADER): export DEFINITIONS = $(BUILD_DEFINITIONS)
$(BUILD_HEADER): FORCE $(LOCAL_CHANGES)
	[ "$$DEFINITIONS" = "$$(cat $@ 2>/dev/null)" ] || printf '%s\n' "$$DEFINITIONS" > $@

$(call objects_of,regress/build.c) tidy/regress/build.c: $(BUILD_HEADER) regress/testplan.yaml
$(call objects_of,regress/history.c): regress/history.sql
$(call objects_of,regress/archive.c): regress/archive.sh
$(call objects_of,regress/html.c): regress/report.css

SUITE ?= smoke
# The nights' history lies where `make clean` leaves it.
HISTORY ?= $(if $(filter smoke,$(SUITE)),$(BUILD)/regress,verbatim-results)/history.sqlite

.PHONY: regress
regress: all $(if $(filter-out smoke,$(SUITE)),tiny instrumented)
	$(VERBATIM) regress $(SUITE) --out $(BUILD)/regress --history '$(HISTORY)' \
	    $(if $(filter-out smoke,$(SUITE)),--waivers regress/waivers.yaml)
