# Formatting and the linters, over the product and its tests alike.

SOURCE_FOLDERS := $(wildcard spec model driver scoreboard sim tb regress verbs decode cli \
                             platform package examples tests synth formal)
sources_named = $(sort $(shell find $(SOURCE_FOLDERS) -name '$(1)'))
FORMATTED = $(call sources_named,*.[ch]) $(call sources_named,*.cpp)
TIDY_GOALS := $(addprefix tidy/,$(call sources_named,*.c))

.PHONY: lint lint-all lint-format lint-tidy lint-shell lint-rtl format $(TIDY_GOALS)
lint:
	$(call leave_evidence,lint,$(MAKE) lint-all)

lint-all: lint-format lint-shell lint-rtl lint-tidy
	echo "lint is clean"

lint-format:
	clang-format --dry-run -Werror $(FORMATTED)

lint-shell:
	shellcheck -x .ci/run $(call sources_named,*.sh)

# rtl/rules.mk has the recipe of lint-rtl.

lint-tidy: $(TIDY_GOALS)
$(TIDY_GOALS): tidy/%: | $(SPEC_HEADER)
	findings=$$(clang-tidy --quiet $* -- -std=c11 $(CPPFLAGS) $(XML_CPPFLAGS) 2>&1) || \
	    { printf '%s\n' "$$findings"; exit 1; }

format:
	clang-format -i $(FORMATTED)
