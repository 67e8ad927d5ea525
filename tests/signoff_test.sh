#!/bin/bash
# A regression that meets its gates, and every way in which it must then stop meeting them.
. tests/common.sh
. tests/small_plan.sh

VERBATIM=$(realpath "$VERBATIM")
cd "$SCRATCH"
small_plan 'mixed_formats: false' 'registers, smoke' 5 |
    sed 's/{name: few,/& formats: [irdma, mlx5],/' >plan.yaml
cat >>plan.yaml <<'END'
signoff:
  suite: small
  gates:
    - {stage: V1, pass_rate: 50}
    - {stage: V2, pass_rate: 90, tickets: true, coverage: {line: 90}, waivers: 10}
    - {stage: V3, pass_rate: 100}
END
suite=(regress small --testplan plan.yaml)

expect_status 0 "$VERBATIM" "${suite[@]}" --out real
expect_status 0 "$VERBATIM" signoff real --stage V1
expect_text out "usual: formats irdma, mlx5, mlx4, tavor, arbel, hns;"
expect_text out "QP_CACHE_SETS=128"
expect_status 1 "$VERBATIM" signoff real
expect_text out "line coverage was not collected"
expect_text out "testpoint rest: random did not run"
expect_equal "$(tail -n 1 out)" "FAIL V3 of usual; the stage reached is V1"
expect_status 1 "$VERBATIM" signoff real --stage V1 --config tiny
expect_text out "no run of the configuration tiny"

# expect_obstacle TEXT OPTION...
expect_obstacle() {
    expect_status 0 "$VERBATIM" "${suite[@]}" --dut model --out partial "${@:2}"
    expect_status 1 "$VERBATIM" signoff partial --stage V1
    expect_text out "$1"
}
expect_obstacle "--dut model, not in lockstep"
expect_obstacle "only shard 1/2" --shard 1/2
expect_obstacle "only the test smoke" --test smoke
expect_obstacle "--seeds took the place" --seeds 1

# expect_v2 STATUS TEXT JQ_EDIT: of the real results, with just enough line coverage.
mkdir edited
expect_v2() {
    jq "def fail(n): .runs[n].status = \"fail\"; def line: .coverage[0].kinds.line;
        def group(g): .failure_groups = [{signature: \"s\"} + g];
        line = {points: 1000, covered: 810, waived: 100} | $3" real/results.json >edited/results.json
    expect_status "$1" "$VERBATIM" signoff edited --stage V2
    expect_text out "$2"
}
expect_v2 0 "PASS V2" .
expect_v2 0 "PASS V2" 'fail(0) | fail(1) | group({ticket: "T", expires: "2999-01-01"})'
expect_v2 1 "17 of 20 runs passed (85.0%), and 90% must" 'fail(0) | fail(1) | fail(2)'
expect_v2 1 "registers never passed on irdma" '.signoff.gates[1].pass_rate = 50 | fail(0, 2, 4, 6, 8)'
expect_v2 1 "has no ticket" 'fail(0) | group({})'
expect_v2 1 "ticket T expired on 2001-01-01" 'fail(0) | group({status: "known", ticket: "T", expires: "2001-01-01"})'
expect_v2 1 "line coverage is 89.8%, with 91 holes" 'line.covered = 809'
expect_v2 1 "101 of 1000 points waived" 'line.waived = 101'
expect_v2 1 "line coverage was not collected" '.coverage[0].configuration = "tiny"'
expect_v2 1 "lost on the farm" '.lost = 1'
expect_v2 1 "the bench failed" '.performance.failure = "x"'
expect_v2 1 "the gates are for the small suite" '.suite = "other"'
expect_v2 1 "V2: not met" '.signoff.gates[0].coverage.toggle = 1'
for key in runs testpoints dut shard; do
    expect_v2 1 "the stage reached is none" "del(.$key)"
done

expect_refusal "no gate for the stage 'V4'" signoff real --stage V4
expect_refusal "unknown configuration 'huge'" signoff real --config huge
expect_refusal "Only a regression that has finished" signoff .
jq '.format_version = 2' real/results.json >edited/results.json
expect_refusal "does not have format_version 1" signoff edited
sed -i 's/line: 90/lines: 90/' plan.yaml
expect_refusal "plan.yaml:13: unknown key 'lines'" "${suite[@]}"
sed -i 's/lines:/line:/; s/stage: V2/stage: V1/' plan.yaml
expect_refusal "plan.yaml:13: the gates must be in the order" "${suite[@]}"
