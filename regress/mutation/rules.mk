# `make mutate` builds the program once more, around a netlist of the engine that holds all mutants
# of a sample, and measures with it. It goes on from wherever it was stopped.

MUTANTS ?= 500
SEED ?= 3
EQUIVALENTS ?= regress/mutation/equivalents.yaml
MUTATE_FLAGS ?=

MUTATION := $(BUILD)/mutation
SAMPLE := $(MUTATION)/$(MUTANTS)-of-seed-$(SEED)
REGRESS_OBJECTS += $(call objects_of,$(wildcard regress/mutation/*.c))
netlist_objects = $(call objects_of,$(1:%=regress/mutation/netlist/%.c))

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

$(MUTATION)/lower: $(call netlist_objects,lower cells builder) $(call objects_of,regress/text.c)
	mkdir -p $(@D)
	$(CC) $(LDFLAGS) -o $@ $^ $(REGRESS_LIBS)

$(MUTATION)/prover: $(call objects_of,$(wildcard regress/mutation/prover/*.c) regress/text.c) \
                    $(call netlist_objects,netlist)
	mkdir -p $(@D)
	$(CXX) $(LDFLAGS) -o $@ $^ -lcadical $(REGRESS_LIBS)

$(SAMPLE)/engine.terms: $(SAMPLE)/mutants.ys regress/mutation/flat.ys $(MUTATION)/lower
	$(YOSYS) -q -p 'read_rtlil $(MUTATION)/netlist.il; script $<; script regress/mutation/flat.ys' \
	    -p 'write_json -compat-int $(SAMPLE)/engine.json'
	$(MUTATION)/lower $(SAMPLE)/engine.json > $@

$(SAMPLE)/engine.o: regress/mutation/netlist/block.S $(SAMPLE)/engine.terms
	$(CC) -DNETLIST='"$(SAMPLE)/engine.terms"' -c -o $@ $<

RTL_ADAPTERS = $(SIM_ADAPTER) $(RTL_OBJECTS) $(call objects_of,sim/no_rtl.c)
MUTATED_OBJECTS = $(CLI_OBJECTS) $(filter-out $(RTL_ADAPTERS),$(PRODUCT_OBJECTS)) \
                  $(call netlist_objects,adapter machine netlist) $(SAMPLE)/engine.o

.SECONDEXPANSION:
$(SAMPLE)/verbatim: $$(MUTATED_OBJECTS) $(BUILD)/objects
	$(CXX) $(LDFLAGS) -o $@ $(MUTATED_OBJECTS) $(PRODUCT_LIBS) $(CLI_LIBS)
	cksum $(filter-out $(call objects_of,regress/build.c),$(MUTATED_OBJECTS)) > $(SAMPLE)/parts

# The model lists the suite's runs, and tells how long each is.
$(SAMPLE)/$(SUITE)/results.json: $(SAMPLE)/verbatim
	$< regress $(SUITE) --dut model --seed $(SEED) --config $(CONFIG) --no-code-coverage \
	    --triage-limit 0 --out $(@D) > $(SAMPLE)/$(SUITE).log || { tail $(SAMPLE)/$(SUITE).log; exit 1; }

.PHONY: mutate
mutate: $(SAMPLE)/$(SUITE)/results.json $(MUTATION)/prover
	mkdir -p $(EVIDENCE)
	$(SAMPLE)/verbatim mutate $(SAMPLE) --runs $(<D) --sources $(MUTATION) \
	    --prover $(MUTATION)/prover --equivalents '$(EQUIVALENTS)' \
	    --out $(EVIDENCE)/mutation.json $(MUTATE_FLAGS)
