#!/bin/bash
# --timeline writes the life of each request in the Trace Event format, as Perfetto reads it.
. tests/common.sh

timeline=$SCRATCH/timeline.json

# Time never runs back, and each request's slices nest, with its packets inside them.
# shellcheck disable=SC2016 # the variable is jq's
well_formed='
    (map(.ts) | . == sort) and all(.[]; (.pid | type) == "number" and (.ph | test("^[Mbeni]$")))
    and (map(select(.ph | test("[ben]"))) | group_by(.id) | all(
        (map(.pid) | unique | length) == 1 and all(.cat == "request" and (.ph == "e" or .name))
        and ([foreach .[] as $event (0; . + ({b: 1, e: -1}[$event.ph] // 0))] | all(.[:-1][]; . > 0))))'

for format in irdma mlx5; do
    run=("$VERBATIM" run random --dut model --format "$format" --set requests=300 --json)
    expect_status 0 "${run[@]}" --timeline "$timeline"
    expect_json "$timeline" "$well_formed"
    expect_json "$timeline" "map(.id // empty) | unique | length == $(jq .requests "$SCRATCH/out")"
    expect_json "$timeline" ".[-1] | .name == \"PASS\" and .ts == $(jq .cycles "$SCRATCH/out")"
    expect_equal "$("${run[@]}" | jq .digest)" "$(jq .digest "$SCRATCH/out")"
done

# The story of one request: an atomic whose answer is lost.
expect_status 0 "$VERBATIM" run atomic_lost_answer --dut model --timeline "$timeline"
story=$(jq -r 'map(select(.id == "0x1") | .name // .args.status // empty) | join(", ")' "$timeline")
expect_equal "$story" "QP 0x2 sends, compare-and-swap queued, compare-and-swap under way, \
COMPARE_SWAP out, COMPARE_SWAP in, ATOMIC_ACKNOWLEDGE lost, \
COMPARE_SWAP out, COMPARE_SWAP in, ATOMIC_ACKNOWLEDGE out, ATOMIC_ACKNOWLEDGE in, success"

# A run that fails leaves a whole file, which ends with the cause.
expect_status 1 "$VERBATIM" run ack_timeout --dut model --set patience=1000 --set link_latency=2000 \
    --timeline "$timeline"
expect_json "$timeline" "$well_formed"
expect_json "$timeline" '.[-1] | .name == "FAIL" and (.args.message | length > 0)'

expect_refusal "cannot write" run smoke --dut model --timeline "$SCRATCH/missing/timeline.json"
expect_refusal "was not written whole" run smoke --dut model --timeline /dev/full
