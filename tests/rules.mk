# The tests of the tools: cmocka programs, tests/unit/<group>_<topic>_test.c, and shell scripts,
# tests/<topic>_test.sh. Any other tests/unit/<group>_*.c is linked into each test of its group.

UNIT_SOURCES := $(wildcard tests/unit/*_test.c)
UNIT_SUPPORT := $(filter-out $(UNIT_SOURCES),$(wildcard tests/unit/*.c))
UNIT_PROGRAMS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(UNIT_SOURCES))
TESTS ?= $(wildcard tests/*_test.sh) $(UNIT_PROGRAMS)

# These groups link only what they test, so a dependency in the wrong direction does not link.
# Any other group links the whole product.
model_LINKS = $(MODEL_OBJECTS) $(MODEL_LIBS)
driver_LINKS = $(DRIVER_OBJECTS) $(DRIVER_LIBS)
scoreboard_LINKS = $(SCOREBOARD_OBJECTS) $(SCOREBOARD_LIBS)
regress_LINKS = $(REGRESS_OBJECTS) $(REGRESS_LIBS)
netlist_LINKS = $(call netlist_objects,builder cells machine netlist) $(regress_LINKS)
sim_LINKS = $(SIM_OBJECTS) $(SIM_LIBS) # its tests bring a model that breaks the rules on purpose
vectors_LINKS = $(call objects_of,tests/unit/driver_fake.c) $(driver_LINKS) $(model_LINKS) $(sim_LINKS)

files_among = $(filter %.o %.a,$(1))
group_of = $(firstword $(subst _, ,$(1)))
unit_links = $(call objects_of,tests/unit/$(1).c $(filter tests/unit/$(call group_of,$(1))_%,$(UNIT_SUPPORT))) \
             $(or $($(call group_of,$(1))_LINKS),$(PRODUCT_OBJECTS) $(PRODUCT_LIBS))

$(BUILD)/obj/tests/unit/regress_%.o: private override CPPFLAGS += $(XML_CPPFLAGS)

.SECONDEXPANSION:
$(UNIT_PROGRAMS): $(BUILD)/tests/%: $$(call files_among,$$(call unit_links,$$*)) $(BUILD)/objects
	mkdir -p $(@D)
	$(CXX) $(LDFLAGS) -o $@ $(call unit_links,$*) -lcmocka -ljansson -lpcap

TINY_BUILD := $(BUILD)/tiny

.PHONY: test test-package tiny
tiny: $(SETTINGS)
	$(MAKE) CONFIG=tiny WITH_FASTEST_RTL=0 BUILD=$(TINY_BUILD)
	mkdir -p $(BUILD)/bin
	ln -sf ../tiny/bin/verbatim $(BUILD)/bin/verbatim-tiny

test: all tiny stage $(filter $(UNIT_PROGRAMS),$(TESTS))
	BUILD=$(abspath $(BUILD)) TINY_BUILD=$(abspath $(TINY_BUILD)) tests/run.sh $(TESTS)

# Each of these compiles the RTL again.
test-package: stage
	BUILD=$(abspath $(BUILD)) TIME_LIMIT=900 tests/run.sh $(wildcard tests/package/*_test.sh)

include tests/fuzz/rules.mk
