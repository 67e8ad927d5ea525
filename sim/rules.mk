# The harness around an engine. rtl/rules.mk builds what the Verilator adapter wraps.

SIM_OBJECTS := $(call objects_of,$(filter-out sim/no_rtl.c,$(wildcard sim/*.c)))
SIM_LIBS := -ldeflate -lxxhash -lpcap

ifeq ($(WITH_RTL),1)
SIM_ADAPTER := $(BUILD)/obj/sim/verilator_adapter.o
SIM_OBJECTS += $(SIM_ADAPTER) $(RTL_OBJECTS)
SIM_LIBS += $(RTL_LIBS)

$(SIM_ADAPTER): sim/verilator_adapter.cpp $(VERILATED_STAMPS) | $(SPEC_HEADER)
	mkdir -p $(@D)
	$(CCACHE) $(CXX) $(CPPFLAGS) $(VERILATED_CXXFLAGS) $(VERILATED_INCLUDES) -O2 -Wall -Wextra -Werror \
	    -DVB_WITH_FASTEST_RTL=$(WITH_FASTEST_RTL) -DVB_WITH_FST_READER=$(WITH_FST_READER) \
	    -MMD -MP -c -o $@ $<
else
SIM_OBJECTS += $(call objects_of,sim/no_rtl.c)
endif

# A change of these switches relinks whatever holds the harness.
$(call objects_of,sim/sim.c) $(SIM_ADAPTER): $(BUILD)/rtl-switches
$(BUILD)/rtl-switches: FORCE
	$(call remember,$(WITH_RTL) $(WITH_FASTEST_RTL))
