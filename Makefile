# Each folder's rules.mk says what it builds.

BUILD ?= build
CONFIG ?= usual
RTL_DIR ?= rtl
MODEL_DIR ?= model

CCACHE := $(shell command -v ccache)
CPPFLAGS += -I. -I$(BUILD)/gen -D_GNU_SOURCE
CFLAGS ?= -O2 -g
override CFLAGS += -std=c11 -Wall -Wextra -Werror

.DELETE_ON_ERROR:
.DEFAULT_GOAL := all

objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

include spec/rules.mk
-include $(addsuffix /rules.mk,model driver scoreboard rtl sim tb regress cli tests)

$(BUILD)/obj/%.o: %.c | $(SPEC_HEADER)
	@mkdir -p $(@D)
	$(CCACHE) $(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

.PHONY: all
all: $(SPEC_HEADER) $(SPEC_PACKAGE) $(SPEC_REFERENCE)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
