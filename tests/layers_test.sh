#!/bin/bash
# An opcode that one layer lacks fails the build or the testplan check. Each case takes
# fetch-and-add out of one layer, in a copy of the tree.
. tests/common.sh

tree=$SCRATCH/tree
mkdir "$tree"
cp -r Makefile make spec model rtl driver scoreboard sim tb regress cli tests "$tree"

# Only the check itself is made, and never the RTL.
build() { env -u MAKEFLAGS make -C "$tree" BUILD=build VERILATOR=true CFLAGS=-O0 "build/$1"; }

# without EDIT FILES GOAL CAUSE: after the sed script, the goal must fail for that cause.
without() {
    local files
    read -ra files <<<"$2"
    expect_status 0 build "$3"
    (cd "$tree" && sed -Ei "$1" "${files[@]}")
    expect_status 2 build "$3"
    expect_text "$SCRATCH/err" "$4"
    cp --parents "${files[@]}" "$tree"
}

naming() { grep -rl FETCH_ADD "$1" | paste -sd ' '; }

without '/^  FETCH_ADD /d' spec/mlx5.spec obj/driver/mlx5_post.o VB_MLX5_OP_FETCH_ADD
without '/MLX5_OP_FETCH_ADD/d' "$(naming model)" layers-checked "is missing from model/"
without '/MLX5_OP_FETCH_ADD/d' "$(naming rtl)" layers-checked "is missing from rtl/"
without '/VB_WR_FETCH_ADD/d' driver/opcode.c layers-checked "is missing from driver/opcode.c"
without '/case VB_WR_FETCH_ADD:/d' driver/irdma_post.c obj/driver/irdma_post.o "not handled"
without '/^    VB_SB_FETCH_ADD,/d' scoreboard/scoreboard.h obj/tb/operations.o VB_SB_FETCH_ADD
without '/^    \[VB_SB_NOP\] =/d' scoreboard/send_queue.c obj/scoreboard/send_queue.o "lacks its row"
without '/case VB_SB_FETCH_ADD:/d' scoreboard/coverage_samples.c obj/scoreboard/coverage_samples.o \
    "not handled"
without '/case VB_WR_FETCH_ADD:/,+1d' tb/operations.c obj/tb/operations.o "not handled"
without '/VB_WR_FETCH_ADD/d' "$(naming tb/tests)" layers-checked "is missing from tb/tests/"

# Nor may its test, or its coverage group, stay out of the testplan.
for name in atomic_values atomic_status; do
    sed "s/$name, //" regress/testplan.yaml >"$SCRATCH/plan.yaml"
    expect_refusal "'$name' is in no testpoint" regress --testplan "$SCRATCH/plan.yaml" \
        --dut model --out "$SCRATCH/reports"
done
