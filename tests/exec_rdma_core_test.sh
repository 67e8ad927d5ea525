#!/bin/bash
# rdma-core's own tests, in lockstep: each gives the result that tests/verbs/rdma-core.txt expects.
. tests/common.sh
. tests/verbs/common.sh

# Debian ships them as documentation, partly compressed.
cp -r /usr/share/doc/rdma-core/tests "$SCRATCH"
gunzip -r "$SCRATCH/tests"

grep -v '^#' tests/verbs/rdma-core.txt >"$SCRATCH/table"
mapfile -t names < <(cut -d ' ' -f 1 "$SCRATCH/table")
runner=$PWD/tests/verbs/run_rdma_core.py

column=1
for format in "${FORMATS[@]}"; do
    expect_status 0 env -C "$SCRATCH" "$VERBATIM" exec --format "$format" --dut "${DUT:-lockstep}" \
        -- /usr/bin/python3 "$runner" "${names[@]}"
    grep '^test_' "$SCRATCH/out" >"$SCRATCH/results"
    column=$((column + 1))
    awk -v column=$column '{ print $1, $column }' "$SCRATCH/table" |
        diff - "$SCRATCH/results" >>"$SCRATCH/err" ||
        fail "other results than expected on $format:"$'\n'"$(cat "$SCRATCH/err")"
    echo "$format: $(grep -c ' pass$' "$SCRATCH/results") passed"
done
