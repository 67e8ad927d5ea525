#!/bin/bash
# Every test of the smoke suite passes in lockstep on the tiny configuration. On the model, so do
# more seeds with mixed formats in both configurations.
. tests/common.sh

expect_status 0 "${TINY_BUILD:?}/bin/verbatim" regress smoke -j 1 --out "$SCRATCH/reports"
expect_json "$SCRATCH/reports/results.json" 'all(.runs[]; .dut == "lockstep" and .cycles > 0)'

sed 's/^    seed: 1$/    mixed_formats: true\n    all_configurations: true/
     s/formats_per_test: [0-9]*$/formats_per_test: 3/; s/mixed_runs: [0-9]*/mixed_runs: 6/' \
    regress/testplan.yaml >"$SCRATCH/plan.yaml"
expect_status 0 "$VERBATIM" regress --testplan "$SCRATCH/plan.yaml" --seed 100 --dut model -j 1 \
    --out "$SCRATCH/reports"
expect_json "$SCRATCH/reports/results.json" '[.runs[] | [.format, .peer]] | unique | length == 36'
