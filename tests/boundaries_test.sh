#!/bin/bash
# Model and RTL agree at every boundary between blocks. planted_faults_test.sh has them differ.
. tests/common.sh

seed=0
for program in "$VERBATIM" "${TINY_BUILD:?}/bin/verbatim"; do
    for test in smoke cq_overflow key_remote bus_error_cq error_naks inline_lengths list_spill; do
        expect_status 0 "$program" run $test --seed $((++seed)) --set peer=mlx5 --set boundaries=1
    done
    expect_status 0 "$program" run random --seed $((++seed)) --set requests=500 --set boundaries=1
done
