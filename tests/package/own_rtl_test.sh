#!/bin/bash
# An engine with other timing, behind a pin adapter, passes the scoreboard and fails lockstep.
. tests/example.sh

make_example 0 own-rtl run
! cmp -s rtl/vb_arbiter.sv "$SCRATCH/own-rtl/rtl/vb_arbiter.sv" || fail "the stand-in's timing is ours"
expect_status 1 "$SCRATCH/own-rtl/build/bin/verbatim" run smoke --json
expect_json "$SCRATCH/out" '.failure.checker == "lockstep"'
