# Rewrites a copy of an RTL file so that Verilator counts all of its lines. Each keeps its number.
# Run with -z, since a statement may span lines.
s,//[^\n]*,,g

# Verilator counts at the end of a block, which a jump skips. So an `if` goes before each jump, of
# which only the `else` is a point, and rtl.cpp gives that count to the block.
s/\b(return|break|continue)\b([^;]*);/begin if (0) $stop; \1\2; end/g

# Verilator 5.006 reports only one point of a package in which nothing but functions is left.
s,\bpackage \w+;,& localparam int KEEPS_POINTS /*verilator public*/ = 0;,

# The `if` of an assertion is no part of the design.
s,(`define VB_ASSERT\w*\([^)]*\)) (\\\n[^\n]*),\1 /*verilator coverage_off*/ \2 /*verilator coverage_on*/,g
