# `make sanitize` and `make fuzz`. They share one build, by clang and without the RTL.

SANITIZED_BUILD := $(BUILD)/sanitize
FUZZ_TARGETS ?= pins decode recording coverage

# Compiling takes longer than the smoke suite, so only the model and sim/ are optimised.
# With a fixed address the program stays clear of AddressSanitizer's heap on any kernel.
# Warnings are left to the ordinary build, and a cold ccache would add a half to the time.
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -no-pie
FUZZER_COUNTERS := -fsanitize-coverage=inline-8bit-counters,pc-table
SANITIZED_MAKE = $(MAKE) SANITIZED=1 BUILD=$(SANITIZED_BUILD) WITH_RTL=0 \
    CCACHE= CC=clang CXX=clang++ \
    CFLAGS='$(SANITIZERS) -gline-tables-only -fno-pie -w' LDFLAGS='$(SANITIZERS)' \
    MODEL_CFLAGS='-O1 $(FUZZER_COUNTERS)' \
    MODEL_LINK_FLAGS='-nostdlib -fno-sanitize=all -fno-sanitize-link-runtime'

.PHONY: sanitize fuzz sanitized-build
sanitized-build:
	+$(SANITIZED_MAKE) $(if $(filter sanitize,$(MAKECMDGOALS)),$(SANITIZED_BUILD)/bin/verbatim) \
	    $(if $(filter fuzz,$(MAKECMDGOALS)),$(FUZZ_TARGETS:%=$(SANITIZED_BUILD)/fuzz/%))

sanitize: sanitized-build
	$(SANITIZED_BUILD)/bin/verbatim regress smoke --dut model --out $(SANITIZED_BUILD)/regress

fuzz: sanitized-build
	tests/fuzz/run.sh $(SANITIZED_BUILD)/fuzz $(FUZZ_TARGETS)

ifdef SANITIZED
PARSER_OBJECTS := $(DECODE_OBJECTS) $(COVERAGE_OBJECTS) $(call objects_of,sim/tape.c sim/replay.c)
$(PARSER_OBJECTS): private override CFLAGS += -fsanitize=fuzzer-no-link
$(filter-out $(PARSER_OBJECTS),$(SIM_OBJECTS)): private override CFLAGS += -O1 $(FUZZER_COUNTERS)

pins_FUZZES = $(driver_LINKS) $(model_LINKS) $(call objects_of,sim/wire.c tests/fuzz/pins_bench.c)
decode_FUZZES = $(DECODE_OBJECTS)
recording_FUZZES = $(sim_LINKS) $(model_LINKS)
coverage_FUZZES = $(regress_LINKS)

.SECONDEXPANSION:
$(FUZZ_TARGETS:%=$(BUILD)/fuzz/%): $(BUILD)/fuzz/%: $(BUILD)/obj/tests/fuzz/%.o \
        $(BUILD)/obj/tests/fuzz/fuzz.o $$(call files_among,$$($$*_FUZZES))
	mkdir -p $(@D)
	$(CXX) $(LDFLAGS) -fsanitize=fuzzer -o $@ $^ $(filter -l%,$($*_FUZZES))
endif
