# The C headers, the SystemVerilog package and the reference tables all come from the .spec files.

PUBLIC_SPECS := $(addprefix spec/,config/$(CONFIG).spec pins.spec registers.spec commands.spec \
                                  contexts.spec roce.spec irdma.spec mlx5.spec)
ENGINE_SPECS := spec/pipeline.spec

SPEC_GENERATOR := $(BUILD)/tools/spec-generator
SPEC_HEADER := $(BUILD)/gen/vb_spec.h
PIPELINE_HEADER := $(BUILD)/gen/vb_pipeline.h
SPEC_PACKAGE := $(BUILD)/gen/vb_spec_pkg.sv
SPEC_REFERENCE := $(BUILD)/reference.md

$(SPEC_GENERATOR): $(wildcard spec/generator/*.[ch]) spec/rules.mk
	mkdir -p $(@D) $(BUILD)/gen
	$(CC) $(CPPFLAGS) $(CFLAGS) -o $@ $(filter %.c,$^)

$(SPEC_HEADER): $(SPEC_GENERATOR) $(PUBLIC_SPECS) | $(PIPELINE_HEADER)
	$(SPEC_GENERATOR) c $(PUBLIC_SPECS) > $@

# The engine's insides, for the model alone.
$(PIPELINE_HEADER): $(SPEC_GENERATOR) $(PUBLIC_SPECS) $(ENGINE_SPECS)
	$(SPEC_GENERATOR) c $(PUBLIC_SPECS) -- $(ENGINE_SPECS) > $@

$(SPEC_PACKAGE): $(SPEC_GENERATOR) $(PUBLIC_SPECS) $(ENGINE_SPECS)
	$(SPEC_GENERATOR) sv $(PUBLIC_SPECS) $(ENGINE_SPECS) > $@

$(SPEC_REFERENCE): $(SPEC_GENERATOR) $(PUBLIC_SPECS)
	$(SPEC_GENERATOR) markdown $(PUBLIC_SPECS) > $@

TABLES_HEADER := $(BUILD)/gen/vb_tables.h
$(TABLES_HEADER): $(SPEC_GENERATOR) $(PUBLIC_SPECS)
	$(SPEC_GENERATOR) tables $(PUBLIC_SPECS) > $@
