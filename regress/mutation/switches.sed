# Joins the switches of the netlist that Yosys wrote to switches.c.
1i import "DPI-C" function bit vb_mutant_is_on(int number);\n/* verilator tracing_off */
s/^  wire mutant_([0-9]+);/  bit mutant_\1;\n  initial mutant_\1 = vb_mutant_is_on(\1);/
