SOURCE := $(shell pkg-config --variable=sourcedir verbatim-bench)

# -O0 is for a first try. Leave both out for a regression.
QUICKLY = RTL_OPTIMIZE=-O0 CFLAGS=-O0

.PHONY: verbatim run
verbatim: rtl/adapter.sv
	$(MAKE) -C $(SOURCE) RTL_DIR=$(CURDIR)/rtl BUILD=$(CURDIR)/build WITH_FASTEST_RTL=0 $(QUICKLY) \
	    $(CURDIR)/build/bin/verbatim

# Your own folder would hold your sources, the adapter, and a packages.f.
rtl/adapter.sv: adapter.sv stand-in.sed
	mkdir -p rtl
	cp $(SOURCE)/rtl/*.* rtl
	sed -i -f stand-in.sed rtl/*.sv
	cp adapter.sv rtl

run: verbatim
	build/bin/verbatim run smoke --dut rtl
	build/bin/verbatim run random --dut rtl --set requests=100
