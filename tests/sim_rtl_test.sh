#!/bin/bash
# The Verilator adapter on a stub of an engine that goes wrong on request, and a build without it.
. tests/common.sh

program=$SCRATCH/build/tests/sim_rtl_test
build() {
    expect_status 0 make BUILD="$SCRATCH/build" RTL_DIR="$SCRATCH/rtl" CFLAGS=-O0 "$@" "$program"
}

mkdir "$SCRATCH/rtl"
cpp -P -w -imacros "$BUILD/gen/vb_spec.h" tests/stub_rtl/vb_engine.sv.in "$SCRATCH/rtl/vb_engine.sv"
build WITH_RTL=1 WITH_FASTEST_RTL=1
expect_status 0 "$program" stub

# Compiling C again does not run Verilator again.
verilated=$(stat -c %y "$SCRATCH/build/verilated/checked.stamp")
build WITH_RTL=1 WITH_FASTEST_RTL=1 --what-if=sim/sim.c
expect_equal "$(stat -c %y "$SCRATCH/build/verilated/checked.stamp")" "$verilated"

build WITH_RTL=0 VERILATOR=false
expect_status 0 "$program"
expect_text "$SCRATCH/out" the_rtl_is_refused_with_the_cause
