# The C headers, the SystemVerilog package and the reference tables all come from the .spec files.

# In the order of their numbers. FORMATS names those that are built.
ALL_FORMATS := irdma mlx5 mlx4 tavor arbel hns
FORMATS ?= $(ALL_FORMATS)
ifneq ($(or $(filter-out $(ALL_FORMATS),$(FORMATS)),$(if $(strip $(FORMATS)),,none)),)
$(error FORMATS='$(FORMATS)' must be one or more of: $(ALL_FORMATS))
endif

# formats_mask FORMATS: a bit for each.
formats_mask = $(shell bit=1 mask=0; for format in $(ALL_FORMATS); do \
    echo $(1) | grep -qw $$format && mask=$$((mask + bit)); bit=$$((2 * bit)); done; echo $$mask)

FORMATS_SPEC := $(BUILD)/gen/formats.spec
$(FORMATS_SPEC): FORCE
	$(call remember,const FORMATS_BUILT $(call formats_mask,$(FORMATS)) "Bit N keeps format N")

PUBLIC_SPECS := $(FORMATS_SPEC) \
                $(addprefix spec/,config/$(CONFIG).spec pins.spec registers.spec commands.spec \
                                  contexts.spec roce.spec irdma.spec mellanox.spec mlx5.spec \
                                  mlx4.spec mthca.spec hns.spec)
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
