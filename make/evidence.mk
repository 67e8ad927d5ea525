# What lint, synthesis, proofs and mutation found, for `verbatim signoff`: KIND.json in EVIDENCE.

EVIDENCE ?= $(BUILD)/regress/evidence

.PHONY: commit
commit: $(LOCAL_CHANGES)
	echo $(COMMIT)

# So that their own makes do not race to generate these.
lint synth formal: $(SPEC_PACKAGE) $(BUILD_HEADER)

# leave_evidence KIND, COMMAND: a recipe. The command may add members to the result, as JSON with no
# braces around it, in the file that its variable DETAILS names.
leave_evidence = +MAKE='$(MAKE)' CONFIGURATION='$(CONFIG)' FORMATS='$(filter $(FORMATS),$(ALL_FORMATS))' \
                 regress/evidence.sh '$(EVIDENCE)' $(1) $(2)
