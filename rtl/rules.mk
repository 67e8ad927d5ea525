# Verilates the engine, twice:
#   checked   with assertions, waves and random initial state; every test runs this one
#   fastest   with none of them; `verbatim bench` holds the model's speed against it
# WITH_RTL=0 leaves out both, and needs no Verilator. WITH_FASTEST_RTL=0 leaves out the second.

WITH_RTL ?= 1
WITH_FASTEST_RTL ?= 1
VERILATOR ?= verilator
RTL_OPTIMIZE ?= -O3

RTL_PACKAGES := $(addprefix $(RTL_DIR)/,$(file < $(RTL_DIR)/packages.f))
RTL_SOURCES := $(SPEC_PACKAGE) $(RTL_PACKAGES) \
               $(filter-out $(RTL_PACKAGES),$(sort $(wildcard $(RTL_DIR)/*.sv)))
RTL_HEADERS := $(wildcard $(RTL_DIR)/*.svh)
RTL_WAIVERS := $(wildcard $(RTL_DIR)/*.vlt)
VERILATOR_INPUTS := --top-module vb_engine -I$(RTL_DIR) $(RTL_WAIVERS) $(RTL_SOURCES)
RTL_COVERS := $(sort $(wildcard $(RTL_DIR)/cover/*.sv $(RTL_DIR)/cover/*.svh))
COVER_INPUTS := -I$(RTL_DIR)/cover $(filter %.sv,$(RTL_COVERS))

.PHONY: lint-rtl
lint-rtl: $(RTL_SOURCES)
	$(VERILATOR) --lint-only -Wall $(VERILATOR_INPUTS)
	$(VERILATOR) --lint-only -Wall --assert -DVB_ASSERTIONS -Wno-DECLFILENAME \
	    $(VERILATOR_INPUTS) $(COVER_INPUTS)

ifeq ($(WITH_RTL),1)
VERILATED := $(BUILD)/verilated
VERILATED_BUILDS := checked $(if $(filter 1,$(WITH_FASTEST_RTL)),fastest)
VERILATED_STAMPS := $(VERILATED_BUILDS:%=$(VERILATED)/%.stamp)
VERILATED_ARCHIVES := $(VERILATED_BUILDS:%=$(VERILATED)/%.a)
VERILATOR_RUNTIME := $(addprefix $(VERILATED)/,verilated.o verilated_threads.o verilated_fst_c.o)
VERILATOR_INCLUDE := $(shell $(VERILATOR) --getenv VERILATOR_ROOT)/include

# Warnings are for lint-rtl to refuse: RTL that is being worked on should still run.
# The compiler's time grows faster than the size of a function, hence the splitting.
# The two passes that are off would lift logic out of its guards, to be evaluated on every cycle.
VERILATOR_FLAGS := --cc -O3 -fno-dfg -fno-split --timescale 1ns/1ps -Wno-fatal -Wno-lint -Wno-style \
                   --output-split-cfuncs 2000 --output-split 8000 --expand-limit 16
CHECKING_FLAGS := --assert -DVB_ASSERTIONS --x-initial unique --x-assign unique
checked_VERILATOR_FLAGS := $(CHECKING_FLAGS) --trace-fst --trace-structs --no-trace-params \
                           sim/boundaries.vlt
fastest_VERILATOR_FLAGS := --x-initial fast --x-assign fast

VERILATED_CXXFLAGS := -std=gnu++17 -isystem $(VERILATOR_INCLUDE) -isystem $(VERILATOR_INCLUDE)/vltstd
VERILATED_INCLUDES := $(VERILATED_BUILDS:%=-isystem $(VERILATED)/%)

RTL_OBJECTS := $(VERILATED_ARCHIVES) $(VERILATOR_RUNTIME)
# Verilator 5.006 carries GTKWave's FST library. 5.052 has only a writer, which needs LZ4.
WITH_FST_READER := $(if $(wildcard $(VERILATOR_INCLUDE)/gtkwave/fstapi.h),1,0)
RTL_LIBS := $(if $(filter 0,$(WITH_FST_READER)),-llz4) -lz -pthread -latomic -lstdc++ -lm

# So that a file which has gone, or another Verilator, is noticed too.
$(VERILATED)/inputs: FORCE
	$(call remember,$(VERILATOR_INCLUDE) $(RTL_OPTIMIZE) $(VERILATOR_INPUTS) $(RTL_HEADERS) $(RTL_COVERS))

VERILATION_NEEDS := $(RTL_SOURCES) $(RTL_HEADERS) $(RTL_WAIVERS) $(VERILATED)/inputs $(SETTINGS) \
                    rtl/rules.mk

$(VERILATED_STAMPS): $(VERILATED)/%.stamp: $(VERILATION_NEEDS) sim/boundaries.vlt
	rm -rf $(VERILATED)/$*
	$(VERILATOR) $(VERILATOR_FLAGS) $($*_VERILATOR_FLAGS) --prefix V$* --Mdir $(VERILATED)/$* \
	    $(VERILATOR_INPUTS)
	touch $@

$(VERILATED)/%.a: $(VERILATED)/%.stamp
	echo "Compiling the RTL ($*, $(CONFIG)); this takes a minute or two"
	$(MAKE) -C $(VERILATED)/$* -f V$*.mk V$*__ALL.a CXX='$(CXX)' AR='$(AR)' OBJCACHE='$(CCACHE)' \
	    OPT_FAST='$(RTL_OPTIMIZE)' > $(VERILATED)/$*.log
	cp $(VERILATED)/$*/V$*__ALL.a $@

$(VERILATOR_RUNTIME): $(VERILATED)/%.o: $(VERILATOR_INCLUDE)/%.cpp sim/verilator_hooks.h \
                                       $(VERILATED)/inputs $(SETTINGS)
	mkdir -p $(@D)
	$(CCACHE) $(CXX) $(VERILATED_CXXFLAGS) -include sim/verilator_hooks.h -O2 -c -o $@ $<
endif
