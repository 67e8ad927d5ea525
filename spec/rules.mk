# The C header, the SystemVerilog package and the reference tables all come from the .spec files.

PUBLIC_SPECS := $(addprefix spec/,pins.spec registers.spec commands.spec contexts.spec \
                                  roce.spec irdma.spec mlx5.spec)
ALL_SPECS := spec/config/$(CONFIG).spec $(PUBLIC_SPECS) spec/pipeline.spec

SPEC_GENERATOR := $(BUILD)/tools/spec-generator
SPEC_HEADER := $(BUILD)/gen/vb_spec.h
SPEC_PACKAGE := $(BUILD)/gen/vb_spec_pkg.sv
SPEC_REFERENCE := $(BUILD)/reference.md

$(SPEC_GENERATOR): $(wildcard spec/generator/*.[ch])
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -o $@ $(filter %.c,$^)

$(SPEC_HEADER): $(SPEC_GENERATOR) $(ALL_SPECS)
	@mkdir -p $(@D)
	$(SPEC_GENERATOR) c $(ALL_SPECS) > $@

$(SPEC_PACKAGE): $(SPEC_GENERATOR) $(ALL_SPECS)
	@mkdir -p $(@D)
	$(SPEC_GENERATOR) sv $(ALL_SPECS) > $@

$(SPEC_REFERENCE): $(SPEC_GENERATOR) $(PUBLIC_SPECS)
	$(SPEC_GENERATOR) markdown $(PUBLIC_SPECS) > $@
