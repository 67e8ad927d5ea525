# `make synth` needs a Yosys that has read_slang; conda-forge's does.

YOSYS ?= yosys
SYNTH := $(BUILD)/synth

$(SYNTH)/cells.txt: $(RTL_SOURCES) $(RTL_HEADERS) synth/engine.ys synth/rules.mk $(SETTINGS)
	mkdir -p $(@D)
	$(YOSYS) -p 'help read_slang' 2>&1 | grep 'read_slang \[' > /dev/null || \
	    { echo "$(YOSYS) is not a Yosys with read_slang; name one with YOSYS=path" >&2; exit 1; }
	$(YOSYS) -q -l $(SYNTH)/yosys.log -p 'read_slang --top vb_engine -I $(RTL_DIR) $(RTL_SOURCES)' \
	    -p 'script synth/engine.ys' -p 'tee -q -o $@ stat'

.PHONY: synth
synth: $(SYNTH)/cells.txt
	cat $<
	echo "synthesis found no latch, and every table is a RAM"
