#!/bin/bash
# On a tiny engine: samples follow their seed, and the prover knows which mutants change nothing.
# shellcheck disable=SC2016 # the dollars are Yosys's
. tests/common.sh

mkdir "$SCRATCH/rtl"
touch "$SCRATCH/rtl/packages.f"
cat >"$SCRATCH/rtl/vb_engine.sv" <<'END'
`include "vb_assert.svh"
module vb_engine (input logic clk_i, rst_n_i, push_i, input logic [3:0] a_i, b_i, output logic [3:0] out_o);
  logic [3:0] items_q[4], sum, item, head;
  logic [3:0] flags_q[4], late_q;
  logic [1:0] count_q;
  assign sum = a_i + b_i;
  assign item = push_i ? sum : a_i;
  always_ff @(posedge clk_i) if (push_i) items_q[count_q] <= item;
  always_ff @(posedge clk_i) count_q <= count_q - a_i[1:0];
  assign out_o = items_q[b_i[1:0]] ^ b_i ^ head;
  `VB_ASSERT(differ, push_i, a_i > b_i)
  always_ff @(posedge clk_i) if (push_i) flags_q[count_q] <= a_i & {1'b0, b_i[2:0]};
  always_ff @(posedge clk_i) late_q <= flags_q[a_i[1:0]];
  assign head = {late_q[3:1], 1'b0} | a_i;
endmodule
END
touch "$SCRATCH/rtl/vb_assert.svh"

mutation=$SCRATCH/build/mutation
make_tiny() { expect_status "$1" make BUILD="$SCRATCH/build" RTL_DIR="$SCRATCH/rtl" "${@:2}"; }
for seed in 1 2; do
    make_tiny 0 MUTANTS=40 SEED=$seed "$mutation/40-of-seed-$seed/engine.terms"
done
sample=$mutation/40-of-seed-1
expect_equal "$(regress/mutation/sample.sh "$mutation/netlist.il" 40 1)" "$(<"$sample/mutants.ys")"
! cmp -s "$sample/mutants.ys" "$mutation/40-of-seed-2/mutants.ys" || fail "two seeds drew one sample"
expect_equal "$(jq '[.modules.vb_engine.ports | keys[] | select(startswith("mutant_"))] | length' "$sample/engine.json")" 40
expect_text "$sample/engine.terms" differ
! grep -E 'CLK|vb_assert|vb_engine.sv:11' "$sample/mutants.ys" || fail "a clock or an assertion was mutated"
expect_status 2 regress/mutation/sample.sh "$mutation/netlist.il" 5000 1
expect_text "$SCRATCH/err" "too little logic"
expect_status 2 regress/mutation/sample.sh "$mutation/netlist.il" 0 1

# cell_at TYPE LINE
cell_at() { grep -A3 "vb_engine.sv:$2\." "$mutation/netlist.il" | awk -v type="$1" '$1 == "cell" && $2 == type { print $3; exit }'; }
number=0
plant() { echo "mutate -ctrl mutant_$((++number)) 1 1 -module vb_engine -mode $1 -cell $2 -port $3 -portbit ${4:-0}"; }
{
    plant inv "$(cell_at '$mux' 7)" A # data that is never written
    plant inv "$(cell_at '$mux' 7)" B
    plant const0 "$(cell_at '$sub' 9)" B
    plant const1 "$(cell_at '$xor' 10)" A
    plant const1 "$(cell_at '$mux' 7)" S # it is 1 at every write
    plant inv "$(cell_at '$memrd_v2' 10)" ADDR
    plant inv "$(cell_at '$dff' 9)" Q
    plant inv "$(cell_at '$and' 12)" Y 0    # it goes through a RAM and a register, and is never used
    plant inv "$(cell_at '$and' 12)" Y 1    # this one is, two cycles later
    plant const0 "$(cell_at '$or' 14)" A 3  # only 0 is ever stored there
    plant const1 "$(cell_at '$or' 14)" A 3
    plant const0 "$(cell_at '$or' 14)" A 2
    plant inv "$(cell_at '$memrd_v2' 13)" ADDR
} >"$sample/mutants.ys"
make_tiny 0 MUTANTS=40 SEED=1 "$sample/engine.terms" "$mutation/prover"
expect_equal "$("$mutation/prover" "$sample" {1..13} | xargs)" "1 5 8 10"
expect_status 2 "$mutation/prover" "$sample" 14
expect_text "$SCRATCH/err" "no mutant '14'"
