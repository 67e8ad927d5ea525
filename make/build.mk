# What all folders share. Each folder's rules.mk sets <FOLDER>_OBJECTS and <FOLDER>_LIBS.

CCACHE := $(shell command -v ccache)
CFLAGS ?= -O2 -g
override CPPFLAGS += -I. -I$(BUILD)/gen -D_GNU_SOURCE
override CFLAGS += -std=c11 -Wall -Wextra -Werror

ifeq ($(wildcard spec/config/$(CONFIG).spec),)
$(error CONFIG=$(CONFIG) is none of: $(basename $(notdir $(wildcard spec/config/*.spec))))
endif

objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

# A recipe that keeps a text in its target, and touches it only when the text changes.
remember = mkdir -p $(@D); text='$(subst ','\'',$(1))'; \
           [ "$$text" = "$$(cat $@ 2>/dev/null)" ] || printf '%s\n' "$$text" > $@

# Whatever is compiled or generated depends on SETTINGS, so that no change of them goes unbuilt.
SETTINGS := $(BUILD)/settings
SETTINGS_TEXT := $(CONFIG) $(abspath $(RTL_DIR) $(MODEL_DIR)) $(CC) $(CXX) $(CPPFLAGS) $(CFLAGS) \
                 $(CXXFLAGS) $(LDFLAGS)
$(SETTINGS): FORCE
	$(call remember,$(strip $(SETTINGS_TEXT)))

FOLDERS := spec model driver scoreboard rtl sim tb regress regress/coverage regress/mutation verbs \
           decode cli platform package
FOLDER_RULES := $(wildcard $(addsuffix /rules.mk,$(FOLDERS)))
include $(FOLDER_RULES)
include tests/rules.mk make/evidence.mk make/lint.mk
-include synth/rules.mk formal/rules.mk

$(SPEC_GENERATOR): $(SETTINGS)

$(BUILD)/obj/%.o: %.c $(SETTINGS) $(FOLDER_RULES) | $(SPEC_HEADER)
	mkdir -p $(@D)
	$(CCACHE) $(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

.PHONY: all FORCE
all: $(VERBATIM) $(SPEC_HEADER) $(SPEC_PACKAGE) $(SPEC_REFERENCE)

# A dependency file may name a source that has gone, such as one of an earlier MODEL_DIR.
%.c: ;
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
