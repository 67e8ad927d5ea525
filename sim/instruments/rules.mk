# `make instrumented` builds verbatim-CONFIGURATION-instrumented: the program, and in it two more
# builds of the RTL and one of the model that count code coverage, with the sources of all three.

INSTRUMENTS := $(BUILD)/instruments
INSTRUMENTED := $(BUILD)/bin/verbatim-$(CONFIG)-instrumented
INSTRUMENTED_PROGRAMS := $(sort $(INSTRUMENTED) $(BUILD)/bin/verbatim-tiny-instrumented)
GCOV ?= gcov

# ---- The RTL ----

COUNTING_BUILDS := lines toggles
RTL_DESIGN := $(filter-out $(SPEC_PACKAGE),$(RTL_SOURCES)) $(RTL_HEADERS)

# Without --flatten, Verilator 5.006 credits all hits of a module to its first instance.
lines_VERILATOR_FLAGS := $(CHECKING_FLAGS) --flatten --coverage-line --coverage-user \
                         --output-split 20000 $(COVER_INPUTS)
lines_SED_FLAGS := -z
# Wider signals would be skipped in silence. A random initial state would count as toggles.
toggles_VERILATOR_FLAGS := --x-initial 0 --x-assign 0 --flatten --coverage-toggle \
                           --coverage-max-width 1000000 --output-split 100000

# Only whether a point was hit is kept, which needs no atomic counter that could also wrap.
PLAIN_FLAGS := s/std::atomic<uint32_t>/uint32_t/g; s/(__Vcoverage\[[0-9]+\])\.fetch_add\([^)]*\)/\1 = 1/

$(COUNTING_BUILDS:%=$(VERILATED)/%.stamp): $(VERILATED)/%.stamp: sim/instruments/%.sed \
        $(wildcard sim/instruments/*_hook.h) sim/instruments/toggles.awk sim/instruments/rules.mk \
        $(RTL_COVERS) $(VERILATION_NEEDS)
	rm -rf $(VERILATED)/$* $(INSTRUMENTS)/$*
	mkdir -p $(INSTRUMENTS)/$*
	for file in $(RTL_DESIGN); do \
	    sed -E $($*_SED_FLAGS) -f $< $$file > $(INSTRUMENTS)/$*/$${file##*/} || exit; done
	$(VERILATOR) $(VERILATOR_FLAGS) --prefix V$* --Mdir $(VERILATED)/$* --top-module vb_engine \
	    -CFLAGS '-include cover_hook.h' -I$(INSTRUMENTS)/$* $(RTL_WAIVERS) $(SPEC_PACKAGE) \
	    $(addprefix $(INSTRUMENTS)/$*/,$(notdir $(filter %.sv,$(RTL_DESIGN)))) $($*_VERILATOR_FLAGS)
	sed -i -E '$(PLAIN_FLAGS)' $(VERILATED)/$*/*.cpp $(VERILATED)/$*/*.h
	for file in $$(grep -l __Vtogcov $(VERILATED)/$*/*.cpp); do \
	    awk -f sim/instruments/toggles.awk $$file > $$file.new && mv $$file.new $$file || exit; done
	cp sim/instruments/*_hook.h $(VERILATED)/$*
	touch $@

$(COUNTING_BUILDS:%=$(VERILATED)/%.a): private RTL_OPTIMIZE := $(if $(filter -O0,$(RTL_OPTIMIZE)),-O0,-O1)

$(INSTRUMENTS)/rtl.o: sim/instruments/rtl.cpp $(COUNTING_BUILDS:%=$(VERILATED)/%.stamp) \
                      $(wildcard sim/*.h sim/instruments/*.h)
	$(CCACHE) $(CXX) $(ADAPTER_FLAGS) $(COUNTING_BUILDS:%=-isystem $(VERILATED)/%) -c -o $@ $<

# ---- The model ----

COUNTED_PARTS := $(MODEL_PARTS:$(BUILD)/obj/model/%=$(INSTRUMENTS)/model/%)

# With the counters in a section, the program writes no .gcda file when it ends.
$(COUNTED_PARTS): $(INSTRUMENTS)/model/%.o: $(MODEL_DIR)/%.c $(wildcard $(MODEL_DIR)/*.h) \
                                            $(SPEC_HEADER) $(PIPELINE_HEADER) $(SETTINGS)
	mkdir -p $(@D)
	$(CC) -I$(MODEL_DIR)/.. $(CPPFLAGS) -std=c11 -O0 -fprofile-arcs -ftest-coverage \
	    -fprofile-info-section=vb_gcov_info -c -o $@ $<

COUNTED_CALLS := vb_model_create vb_model_destroy vb_model_clock vb_model_outputs
$(INSTRUMENTS)/counted_model.o: $(COUNTED_PARTS)
	$(CC) -r -o $@ $^
	objcopy $(foreach name,$(COUNTED_CALLS),--redefine-sym $(name)=$(name)_counted -G $(name)_counted) $@

# ---- The files that it carries: a list of names, sizes and bytes ----

MODEL_TEXTS := $(sort $(wildcard $(MODEL_DIR)/*.[ch]))
carry = for file in $(2); do \
            printf '.quad 1f, 3f - 2f, 2f\n.pushsection .rodata\n1: .asciz "%s"\n' $(1)$${file\#\#*/}; \
            printf '2: .incbin "%s"\n3: .byte 0\n.popsection\n' $$file; done

$(INSTRUMENTS)/files.o: $(RTL_DESIGN) $(RTL_COVERS) $(MODEL_TEXTS) $(COUNTED_PARTS) $(SETTINGS)
	{ printf '.data\n.balign 8\n.globl vb_carried_files\nvb_carried_files:\n'; \
	  $(call carry,rtl/,$(RTL_DESIGN)); $(call carry,rtl/cover/,$(RTL_COVERS)); \
	  $(call carry,model/,$(MODEL_TEXTS)); $(call carry,,$(COUNTED_PARTS:.o=.gcno)); \
	  echo '.quad 0, 0, 0'; } | $(CC) -x assembler -Wa,--noexecstack -c -o $@ -

# ---- The programs ----

INSTRUMENT_OBJECTS := $(call objects_of,$(wildcard sim/instruments/*.c)) \
                      $(addprefix $(INSTRUMENTS)/,rtl.o counted_model.o files.o) \
                      $(COUNTING_BUILDS:%=$(VERILATED)/%.a)
$(call objects_of,sim/instruments/model.c): private override CPPFLAGS += -DVB_GCOV='"$(GCOV)"'

$(INSTRUMENTED): $(BUILD)/bin/verbatim $(INSTRUMENT_OBJECTS)
	$(CXX) $(LDFLAGS) $(foreach name,vb_rtl_create $(COUNTED_CALLS),-Xlinker --wrap=$(name)) -o $@ \
	    $(INSTRUMENT_OBJECTS) $(CLI_OBJECTS) $(filter-out %/no_instruments.o,$(PRODUCT_OBJECTS)) \
	    $(PRODUCT_LIBS) $(CLI_LIBS) -lgcov
	echo "Built $@"

ifneq ($(CONFIG),tiny)
$(BUILD)/bin/verbatim-tiny-instrumented: tiny
	$(MAKE) CONFIG=tiny WITH_FASTEST_RTL=0 BUILD=$(TINY_BUILD) $(TINY_BUILD)/bin/$(@F)
	ln -sf ../tiny/bin/$(@F) $@
endif

test: $(if $(filter %code_coverage_test.sh,$(or $(TESTS),code_coverage_test.sh)),$(INSTRUMENTED))
