# The standard must be the one that your SystemC was built with.
example: main.cpp
	$(CXX) -std=gnu++17 -Wall -Wextra -o $@ $< $$(pkg-config --cflags --libs verbatim-systemc)

.PHONY: run
run: example
	for dut in model rtl lockstep; do ./example $$dut || exit; done
