# The RISC-V platform and the DPI checker. The SystemC module is a header, and needs no rule.

PLATFORM := $(BUILD)/bin/verbatim-platform
PLATFORM_NEEDS := systemc unicorn libelf
PLATFORM_TOP := $(BUILD)/obj/platform/riscv/top.o
PLATFORM_OBJECTS := $(call objects_of,$(wildcard platform/riscv/*.c)) $(PLATFORM_TOP)

# SystemC links only with the C++ standard that it was built with.
SYSTEMC_STANDARD ?= gnu++17

$(PLATFORM_TOP): platform/riscv/top.cpp $(SETTINGS) platform/rules.mk | $(SPEC_HEADER)
	mkdir -p $(@D)
	flags=$$(pkgconf --print-errors --cflags $(PLATFORM_NEEDS)) && \
	$(CCACHE) $(CXX) -std=$(SYSTEMC_STANDARD) $(CPPFLAGS) $$flags -O2 -Wall -Wextra -Werror \
	    -MMD -MP -c -o $@ $<

$(PLATFORM): $(PLATFORM_OBJECTS) $(SIM_OBJECTS) $(MODEL_OBJECTS)
	mkdir -p $(@D)
	$(CXX) $(LDFLAGS) -o $@ $^ $(SIM_LIBS) $(MODEL_LIBS) $$(pkgconf --libs $(PLATFORM_NEEDS))

DPI_LIBRARY := $(BUILD)/lib/libverbatim-dpi.so
DPI_CHECKER := $(BUILD)/gen/vb_checker.sv

# Of sim/pins.c it wants the comparison alone, and the linker drops the rest.
$(DPI_LIBRARY): platform/dpi/checker.c sim/pins.c $(MODEL_OBJECTS)
	mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -fPIC -fvisibility=hidden -ffunction-sections $(LDFLAGS) -shared \
	    -Wl,--gc-sections,-z,defs -o $@ $^ $(MODEL_LIBS)

$(DPI_CHECKER): platform/dpi/vb_checker.sv.in platform/dpi/expand.sh $(SPEC_HEADER)
	platform/dpi/expand.sh $< $(CC) -E -imacros $(SPEC_HEADER) > $@
