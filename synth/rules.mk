# `make synth` needs a Yosys that has read_slang; conda-forge's does.

YOSYS ?= yosys
YOSYS_ANYWHERE = $(if $(findstring /,$(YOSYS)),$(abspath $(YOSYS)),$(YOSYS))
SYNTH := $(BUILD)/synth

.PHONY: synth synth-all synth-formats yosys-checked
yosys-checked:
	mkdir -p $(SYNTH)
	$(YOSYS) -p 'help read_slang' 2>&1 | grep 'read_slang \[' > /dev/null || \
	    { echo "$(YOSYS) is not a Yosys with read_slang; name one with YOSYS=path" >&2; exit 1; }

$(SYNTH)/cells.txt: $(RTL_SOURCES) $(RTL_HEADERS) synth/engine.ys synth/rules.mk $(SETTINGS) \
                    | yosys-checked
	$(YOSYS) -q -l $(SYNTH)/yosys.log -p 'read_slang --top vb_engine -I $(RTL_DIR) $(RTL_SOURCES)' \
	    -p 'script synth/engine.ys' -p 'tee -q -o $@ stat'

# The gates of each part of the seam, with one format built.
SEAM_PARTS := decoder queues cq
seam_sources = -I $(RTL_DIR) $(SYNTH)/$*.sv $(RTL_PACKAGES) synth/vb_seam.sv
$(SYNTH)/%.cost: $(SPEC_PACKAGE) $(RTL_PACKAGES) synth/vb_seam.sv synth/seam.ys \
                 synth/rules.mk | yosys-checked
	rm -f $@.new
	sed -E 's/(FORMATS_BUILT = )[0-9]+/\1$(call formats_mask,$*)/' $(SPEC_PACKAGE) > $(SYNTH)/$*.sv
	$(YOSYS) -q -p 'read_slang $(SEAM_PARTS:%=--top vb_seam_%) $(seam_sources)' \
	    -p 'script synth/seam.ys' \
	    $(foreach part,$(SEAM_PARTS),-p 'tee -q -a $@.new select -count vb_seam_$(part)/t:*')
	awk '{ line = line sprintf("%9d", $$1) } END { printf "%-8s%s\n", "$*", line }' $@.new > $@
	rm $@.new

FORMAT_COSTS := $(FORMATS:%=$(SYNTH)/%.cost)
show_costs = echo "Gates of each format alone; the engine has three decoders"; \
             printf '%-8s%9s%9s%9s\n' format $(SEAM_PARTS); cat $(FORMAT_COSTS)

synth-formats: $(FORMAT_COSTS)
	$(show_costs)

synth:
	$(call leave_evidence,synthesis,$(MAKE) synth-all)

synth-all: $(SYNTH)/cells.txt $(FORMAT_COSTS)
	cat $<
	$(show_costs)
	echo "synthesis found no latch, and every table is a RAM"
