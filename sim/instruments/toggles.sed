# Rewrites a copy of an RTL file to choose the signals whose toggles count: all of vb_engine, which
# are the pins and the nets between blocks, and elsewhere the registers that are not memories.
# A signal named unused_ leads nowhere. With every signal, Verilator writes over 180 MB of C++.
s,//.*,,
s,^module\b,/*verilator coverage_off*/ &,
s,\bmodule vb_engine\b,/*verilator coverage_on*/ &,
/\bmodule vb_engine\b/,$ {
    s,\bunused_\w+;,/*verilator coverage_off*/ & /*verilator coverage_on*/,
    b
}
s,\b\w+_q *[\,;],/*verilator coverage_on*/ & /*verilator coverage_off*/,g
