#!/bin/bash
# make formal fails on wrong RTL, on a claim that never applies, and on a fault that it misses.
. tests/common.sh

cp -r formal rtl "$SCRATCH"
spec=$BUILD/gen/vb_spec_pkg.sv
cd "$SCRATCH"
prove() { DETAILS=details formal/prove.sh work rtl "$spec" "$1"; }

expect_status 0 prove arbiter_3
expect_equal "$(jq -c '.checks | map([.check, .passed])' <<<"{$(<details)}")" '[["proof",true],["fault",true]]'
expect_status 2 prove nothing

# This goes wrong only at the seventh push after a reset.
sed -i "s/tail_q <= tail_q + 1'b1/& + (tail_q == 6)/" rtl/vb_fifo.sv
expect_status 1 prove fifo_4
expect_text out "not proved: ready_unless_full valid_unless_empty"

sed -i 's/candidates & -candidates/candidates \& (~candidates + 1)/' rtl/vb_arbiter.sv
expect_status 1 prove arbiter_3
expect_text out "no fault could be planted"
echo "prove harmless arbiter_proof CLIENTS=3
      plant grants_only_requests vb_arbiter.sv '-grants_o ^ grants_o' -grants_o" >formal/proofs.sh
expect_status 1 prove harmless
expect_text out "does not break grants_only_requests"

sed -i 's/grants_only_requests, was_reset_q/& \&\& grants == 3/' formal/arbiter_proof.sv
expect_status 1 prove harmless
expect_text out "not shown ever to apply: grants_only_requests"
