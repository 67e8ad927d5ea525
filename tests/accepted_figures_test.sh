#!/bin/bash
# A figure that falls behind its accepted value fails the bench, the regression and the sign-off.
. tests/common.sh
. tests/small_plan.sh

tree=$PWD
VERBATIM=$(realpath "$VERBATIM")
cd "$SCRATCH"
latency=inline_latency_cycles.inline_8.irdma
rate=rate_by_size.1024.mlx5
only=(--only inline_8 --only "$rate")

expect_status 0 "$VERBATIM" bench --accept good.json "${only[@]}"
expect_json good.json ".format_version == 1 and (.figures | length == 7 and has(\"$latency\"))"
cycles=$(jq ".figures[\"$latency\"] | floor" good.json)

# check STATUS CHANGE: against the accepted figures, once jq has changed them.
check() {
    jq ".figures |= ($2)" good.json >changed.json
    expect_status "$1" "$VERBATIM" bench --against changed.json "${only[@]}"
}
check 0 .
check 0 ".[\"$latency\"] += 1 | .[\"$rate\"] -= 0.1"
check 1 ".[\"$latency\"] -= 1"
expect_text out "$latency got worse: accepted $((cycles - 1)), measured $cycles"
expect_text out "verbatim bench --accept changed.json"
check 1 ".[\"$rate\"] += 0.01"
expect_text out "$rate got worse"
check 1 '.["inline_latency_cycles.inline_8.hns"] -= 1'
check 1 "del(.[\"$latency\"])"
expect_text out "$latency is new: measured $cycles"
check 1 '.["gone.inline_8.mlx5"] = 3 | .["left_out.mlx5"] = 4'
expect_text out "gone.inline_8.mlx5 is missing: accepted 3"

# Accepting drops what is gone, and keeps what --only left out.
expect_status 0 "$VERBATIM" bench --accept changed.json "${only[@]}"
expect_equal "$(jq -cS .figures changed.json)" "$(jq -cS '.figures + {"left_out.mlx5": 4}' good.json)"

# The built-in figures are those of the tree, whatever they are.
verdict_on() { "$VERBATIM" bench --json "$@" --only inline | jq -c '[.status, .shortfalls]' || true; }
expect_equal "$(verdict_on --check)" "$(verdict_on --against "$tree/tb/bench/accepted.json")"

refuses_file() {
    jq "$2" good.json >bad.json
    expect_refusal "$1" bench --against bad.json
}
refuses_file "of format_version 1" '.format_version = 2'
refuses_file "are of the tiny configuration" '.configuration = "tiny"'
refuses_file "lacks its configuration or its figures" '.figures = []'
refuses_file "the figure x in 'bad.json' is not a number" '.figures.x = "1"'
expect_refusal "cannot read the accepted figures in 'none.json'" bench --against none.json
echo precious >notes
expect_refusal "cannot read the accepted figures in 'notes'" bench --accept notes
expect_equal "$(cat notes)" precious
expect_refusal "no/such.json" bench --accept no/such.json --only inline_8
expect_refusal "--accept cannot go with" bench --check --accept good.json
expect_refusal "--only chooses among them" bench --check --speed

# In a regression. The file is found beside the testplan.
mkdir plans
small_plan "performance: true, accepted_figures: mine.json, only_figures: [inline_8, $rate]" smoke 1 >plans/plan.yaml
echo 'signoff: {suite: small, gates: [{stage: V1, pass_rate: 100}]}' >>plans/plan.yaml
night=(regress small --testplan plans/plan.yaml --out night)
expect_refusal "cannot read 'plans/mine.json'" "${night[@]}"

cp good.json plans/mine.json
expect_status 0 "$VERBATIM" "${night[@]}"
expect_json night/results.json '.performance | .dut == "model" and (has("failure") or has("shortfalls") | not)'
expect_status 0 "$VERBATIM" signoff night

jq ".figures[\"$latency\"] -= 1" good.json >plans/mine.json
expect_status 1 "$VERBATIM" "${night[@]}"
complaint="$latency got worse: accepted $((cycles - 1)), measured $cycles"
for report in out night/junit.xml night/index.html night/results.json; do
    expect_text $report "$complaint"
done
expect_json night/results.json ".status == \"fail\" and .failed == 0 and (.performance |
    .shortfalls == [{figure: \"$latency\", accepted: $((cycles - 1)), measured: $cycles}] and has(\"sweeps\"))"
expect_status 1 "$VERBATIM" signoff night
expect_text out "the bench failed: $complaint"

# With the RTL alone, the figures are the RTL's.
sed -i "s/, $rate//" plans/plan.yaml
expect_status 1 "$VERBATIM" "${night[@]}" --dut rtl
expect_json night/results.json '.performance | .dut == "rtl" and (.shortfalls | length == 1)'
