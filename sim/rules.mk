# The harness around an engine. rtl/rules.mk builds what the Verilator adapter wraps.

SIM_OBJECTS := $(call objects_of,$(filter-out sim/no_rtl.c,$(wildcard sim/*.c)))
SIM_LIBS := -ldeflate -lxxhash -lpcap

ifeq ($(WITH_RTL),1)
SIM_ADAPTER := $(BUILD)/obj/sim/verilator_adapter.o
SIM_OBJECTS += $(SIM_ADAPTER) $(RTL_OBJECTS)
SIM_LIBS += $(RTL_LIBS)

ADAPTER_FLAGS = $(CPPFLAGS) $(VERILATED_CXXFLAGS) -O2 -Wall -Wextra -Werror

$(SIM_ADAPTER): sim/verilator_adapter.cpp $(VERILATED_STAMPS) | $(SPEC_HEADER)
	mkdir -p $(@D)
	$(CCACHE) $(CXX) $(ADAPTER_FLAGS) $(VERILATED_INCLUDES) \
	    -DVB_WITH_FASTEST_RTL=$(WITH_FASTEST_RTL) -DVB_WITH_FST_READER=$(WITH_FST_READER) \
	    -MMD -MP -c -o $@ $<

WITH_CODE_COVERAGE ?= 1
ifeq ($(WITH_CODE_COVERAGE),1)
include sim/instruments/rules.mk
endif
else
SIM_OBJECTS += $(call objects_of,sim/no_rtl.c)
endif

.PHONY: instrumented
instrumented: $(INSTRUMENTED_PROGRAMS)

# These know where the model keeps its queues.
BOUNDARY_SOURCES := sim/boundaries.c sim/boundary_table.c
$(call objects_of,$(BOUNDARY_SOURCES)): private override CPPFLAGS := -I$(MODEL_DIR)/.. $(CPPFLAGS)
$(call objects_of,sim/boundary_table.c) tidy/sim/boundary_table.c: $(BUILD)/gen/vb_places.h
$(BUILD)/gen/vb_places.h: $(SPEC_GENERATOR) $(PUBLIC_SPECS) $(ENGINE_SPECS)
	$(SPEC_GENERATOR) places $(PUBLIC_SPECS) $(ENGINE_SPECS) > $@

# A change of these switches relinks whatever holds the harness.
$(call objects_of,sim/sim.c) $(SIM_ADAPTER): $(BUILD)/rtl-switches
$(BUILD)/rtl-switches: FORCE
	$(call remember,$(WITH_RTL) $(WITH_FASTEST_RTL))
