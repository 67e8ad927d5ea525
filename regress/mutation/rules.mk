# `make mutate` builds the program once more, around a Yosys netlist of the engine that holds all
# mutants of a sample, and measures with it. It goes on from wherever it was stopped.

MUTANTS ?= 500
SEED ?= 1
EQUIVALENTS ?= regress/mutation/equivalents.yaml
MUTATE_FLAGS ?=
MUTANT_OPTIMIZE ?= -O1

MUTATION := $(BUILD)/mutation
SAMPLE := $(MUTATION)/$(MUTANTS)-of-seed-$(SEED)
MUTATION_SWITCHES := $(call objects_of,regress/mutation/switches.c)
REGRESS_OBJECTS += $(filter-out $(MUTATION_SWITCHES),$(call objects_of,$(wildcard regress/mutation/*.c)))

# Yosys reads a copy, so that places are named rtl/FILE whatever RTL_DIR is. It lacks $onehot.
$(MUTATION)/netlist.il: $(RTL_SOURCES) $(RTL_HEADERS) $(SETTINGS) \
                        $(addprefix regress/mutation/,netlist.ys negation.v vb_assert.svh) \
                        | yosys-checked
	rm -rf $(MUTATION)/rtl
	mkdir -p $(MUTATION)/rtl
	cp $(RTL_SOURCES) $(RTL_HEADERS) $(MUTATION)/rtl
	cp regress/mutation/vb_assert.svh $(MUTATION)/rtl
	cp regress/mutation/netlist.ys regress/mutation/negation.v $(MUTATION)
	sed -i 's/$$onehot(/1 == $$countones(/g' $(MUTATION)/rtl/*.sv
	cd $(MUTATION) && $(YOSYS_ANYWHERE) -q -l yosys.log \
	    -p 'read_slang --no-proc --best-effort-hierarchy --top vb_engine $(addprefix rtl/,$(notdir $(RTL_SOURCES)))' \
	    -p 'script netlist.ys; write_rtlil netlist.il'

$(SAMPLE)/mutants.ys: $(MUTATION)/netlist.il regress/mutation/sample.sh
	mkdir -p $(@D)
	YOSYS='$(YOSYS)' regress/mutation/sample.sh $< '$(MUTANTS)' '$(SEED)' > $@

$(SAMPLE)/engine.v: $(SAMPLE)/mutants.ys $(addprefix regress/mutation/,verilog.ys switches.sed)
	$(YOSYS) -q -p 'read_rtlil $(MUTATION)/netlist.il; script $<; script regress/mutation/verilog.ys' \
	    -p 'write_rtlil $(SAMPLE)/engine.il; write_verilog -noattr -noparallelcase $@'
	sed -i -E -f regress/mutation/switches.sed $@

# Under the name of the usual build, so that the same adapter fits. Unless its wide records are
# taken word by word, Verilator copies one for each of their fields.
$(SAMPLE)/engine.a: $(SAMPLE)/engine.v
	echo "Compiling the RTL with $(MUTANTS) mutants; this takes a few minutes"
	rm -rf $(SAMPLE)/verilated
	$(VERILATOR) $(VERILATOR_FLAGS) $(CHECKING_FLAGS) --trace-fst --expand-limit 200 \
	    --output-split 40000 --prefix Vchecked --Mdir $(SAMPLE)/verilated --top-module vb_engine $<
	$(MAKE) -C $(SAMPLE)/verilated -f Vchecked.mk Vchecked__ALL.a CXX='$(CXX)' AR='$(AR)' \
	    OBJCACHE='$(CCACHE)' OPT_FAST='$(MUTANT_OPTIMIZE)' > $(SAMPLE)/verilated.log
	cp $(SAMPLE)/verilated/Vchecked__ALL.a $@

$(SAMPLE)/adapter.o: sim/verilator_adapter.cpp $(wildcard sim/*.h) $(SAMPLE)/engine.a $(SPEC_HEADER)
	$(CCACHE) $(CXX) $(ADAPTER_FLAGS) -isystem $(SAMPLE)/verilated -DVB_WITH_FASTEST_RTL=0 \
	    -DVB_WITH_FST_READER=$(WITH_FST_READER) -c -o $@ $<

MUTATED_OBJECTS = $(CLI_OBJECTS) $(filter-out $(SIM_ADAPTER) $(VERILATED_ARCHIVES),$(PRODUCT_OBJECTS)) \
                  $(SAMPLE)/adapter.o $(SAMPLE)/engine.a $(MUTATION_SWITCHES)

.SECONDEXPANSION:
$(SAMPLE)/verbatim: $$(MUTATED_OBJECTS) $(BUILD)/objects
	$(CXX) $(LDFLAGS) -o $@ $(MUTATED_OBJECTS) $(PRODUCT_LIBS) $(CLI_LIBS)

# The model lists the suite's runs, and tells how long each is.
$(SAMPLE)/$(SUITE)/results.json: $(SAMPLE)/verbatim
	$< regress $(SUITE) --dut model --seed $(SEED) --config $(CONFIG) --no-code-coverage \
	    --triage-limit 0 --out $(@D) > $(SAMPLE)/$(SUITE).log || { tail $(SAMPLE)/$(SUITE).log; exit 1; }

.PHONY: mutate
ifeq ($(WITH_RTL),1)
mutate: $(SAMPLE)/$(SUITE)/results.json
	mkdir -p $(EVIDENCE)
	YOSYS='$(YOSYS)' $(SAMPLE)/verbatim mutate $(SAMPLE) --runs $(<D) --sources $(MUTATION) \
	    --prover regress/mutation/equivalent.sh --equivalents '$(EQUIVALENTS)' \
	    --out $(EVIDENCE)/mutation.json $(MUTATE_FLAGS)
else
mutate:
	echo "make mutate needs the RTL, which WITH_RTL=0 leaves out" >&2; exit 2
endif
