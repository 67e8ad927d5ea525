# `make formal` needs the Yosys of `make synth`. PROOFS=PATTERN runs some, and leaves no evidence.

FORMAL := $(BUILD)/formal
prove = env YOSYS='$(YOSYS_ANYWHERE)' formal/prove.sh $(FORMAL) $(RTL_DIR) $(SPEC_PACKAGE)

.PHONY: formal
formal: $(SPEC_PACKAGE) | yosys-checked
ifdef PROOFS
	$(prove) '$(PROOFS)'
else
	$(call leave_evidence,formal,$(prove))
endif

# The tests of the proofs' and mutation's own machinery that need Yosys.
.PHONY: test-yosys
test-yosys: $(SPEC_PACKAGE) | yosys-checked
	BUILD=$(abspath $(BUILD)) YOSYS='$(YOSYS_ANYWHERE)' tests/run.sh $(wildcard tests/yosys/*_test.sh)
