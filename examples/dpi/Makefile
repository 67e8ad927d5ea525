# make run      passes
# make fault    fails: +plant turns on a fault in a copy of the RTL, which the bench alone would miss

DATA := $(shell pkg-config --variable=datadir verbatim-dpi)
RTL := $(DATA)/source/rtl
PACKAGES := $(addprefix $(RTL)/,$(file < $(RTL)/packages.f))

obj_dir/Vbench: bench.sv planted/vb_control.sv
	verilator --binary --timing -j 0 --top-module bench -Wno-lint -Wno-style \
	    --output-split-cfuncs 2000 -MAKEFLAGS OPT_FAST=-O0 \
	    -y planted -y $(RTL) $(DATA)/vb_spec_pkg.sv $(PACKAGES) $(DATA)/vb_checker.sv bench.sv \
	    -LDFLAGS "$$(pkg-config --libs verbatim-dpi)"

planted/vb_control.sv:
	mkdir -p planted
	sed 's/number: header.number/& ^ $$test$$plusargs("plant")/' $(RTL)/vb_control.sv > $@

.PHONY: run fault
run: obj_dir/Vbench
	$<
fault: obj_dir/Vbench
	$< +plant
