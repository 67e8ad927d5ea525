#!/bin/bash
# Every test of the smoke suite passes in lockstep on the tiny configuration. On the model, so do
# more seeds with mixed formats in both configurations.
. tests/common.sh

expect_status 0 "${TINY_BUILD:?}/bin/verbatim" regress smoke -j 1 --out "$SCRATCH/reports"
expect_json "$SCRATCH/reports/results.json" 'all(.runs[]; .dut == "lockstep" and .cycles > 0)'

for test in $("$VERBATIM" list | grep -v '\[long\]' | cut -d ' ' -f 1); do
    expect_status 0 "$VERBATIM" regress nightly --test "$test" --seeds 4 --seed 100 \
        --dut model -j 1 --out "$SCRATCH/reports"
done
