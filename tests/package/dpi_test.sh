#!/bin/bash
# The DPI-C checker passes the RTL, and catches a fault that the bench around it misses.
. tests/example.sh

make_example 0 dpi run
grep -qE 'u_checker compared [0-9]{4} cycles' "$SCRATCH/out" || fail "$(cat "$SCRATCH/out")"
ulimit -c 0
make_example 2 dpi fault
expect_text "$SCRATCH/out" "after reset: mem_wdata is 0x"
