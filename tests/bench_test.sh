#!/bin/bash
# The bench gives its figures, and the engine meets its targets. Those are in cycles, so they do not
# depend on the machine; the speeds of simulation do, and only have to be there.
. tests/common.sh

expect_status 0 "$VERBATIM" bench --json
expect_json "$SCRATCH/out" '.status == "pass"'
expect_json "$SCRATCH/out" '.cycles_per_small_write | . >= 5 and . <= 16'
expect_json "$SCRATCH/out" '.large_write_efficiency | . >= 0.9 and . < 1'
expect_json "$SCRATCH/out" '.cycles_per_small_write ==
    ([.["cycles_per_small_write.small.\("irdma", "mlx5")"]] | max)'
expect_json "$SCRATCH/out" '[.["others.large_write_efficiency.large.\("mlx4", "tavor", "arbel", "hns")"]] |
    all(. >= 0.9 and . < 1)'
expect_json "$SCRATCH/out" '[.model_vs_rtl, .lockstep_vs_rtl, .model_cycles_per_second,
    .rtl_cycles_per_second, .lockstep_cycles_per_second] | all(type == "number" and . > 0)'
