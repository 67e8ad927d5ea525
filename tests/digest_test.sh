#!/bin/bash
# One seed gives the same cycles and digest on the model, on the RTL and in lockstep, in both
# configurations; other seeds give other digests.
. tests/common.sh

fingerprint() {
    expect_status 0 "$@" --json
    jq -r '"\(.cycles) \(.requests) \(.completions) \(.digest)"' "$SCRATCH/out"
}

# The last two differ from the first only above bits 31 and 62.
seeds=(1 2 3 4 4294967297 9223372036854775809)
for seed in "${seeds[@]}"; do
    fingerprint "$VERBATIM" run random --dut model --seed "$seed" >>"$SCRATCH/fingerprints"
done
expect_equal "$(cut -d ' ' -f 4 "$SCRATCH/fingerprints" | sort -u | wc -l)" "${#seeds[@]}"

for build in "$BUILD" "${TINY_BUILD:?}"; do
    for format in irdma mlx5; do
        run=("$build/bin/verbatim" run random --seed 5 --format "$format")
        model=$(fingerprint "${run[@]}" --dut model)
        for dut in rtl lockstep; do
            other=$(fingerprint "${run[@]}" --dut "$dut")
            expect_equal "$dut $other" "$dut $model"
        done
    done
done
