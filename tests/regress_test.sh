#!/bin/bash
# verbatim regress with the real simulator. unit/regress_runner_test.c tries ones that misbehave.
. tests/common.sh

out="$SCRATCH/100%25 <new>/night"
xpath() { xmllint --xpath "$@"; }

expect_status 0 "$VERBATIM" regress --dut model --seed 18446744073709551615 --out "$out"
tests=$("$VERBATIM" list | grep -cv '\[long\]')
runs=$(jq '.runs | length' "$out/results.json")
expect_equal "$(tail -n 1 "$SCRATCH/out")" "$runs passed, 0 failed"
expect_json "$out/results.json" '[.format_version, .suite, .status, .failed] == [1, "smoke", "pass", 0]'
expect_json "$out/results.json" "[.runs[].test] | unique | length == $tests"
expect_json "$out/results.json" '[.runs[] | select(.test == "immediates")] | length == 3'
expect_json "$out/results.json" '[.runs[] | select(.test == "smoke") | [.format, .seed]] ==
    [["irdma", "18446744073709551615"], ["mlx5", "0"], ["mlx4", "1"], ["tavor", "2"], ["arbel", "3"],
     ["hns", "4"]]'
expect_equal "$(xpath 'count(//testcase[not(*)])' "$out/junit.xml")" "$runs"
expect_equal "$(xpath 'count(//table[@id="tests"]/tr[td])' --html "$out/index.html")" "$tests"
expect_json "$out/results.json" '.testpoints[0] | [.name, .runs, .pass_rate] == ["basic_traffic", 6, 1]'
expect_json "$out/results.json" '.testpoints[-1] | [.runs, .pass_rate] == [0, null]'
expect_equal "$(xpath 'string(//property[@name="commit"]/@value)' "$out/junit.xml")" \
    "$(jq -r .commit "$out/results.json")"
expect_equal "$(xpath 'string(//tr[td="basic_traffic"]/td[3])' --html "$out/index.html")" "6/6 (100%)"

# The formats take turns, and a run is the same as when it is started by hand.
expect_status 0 "$VERBATIM" regress nightly --config usual --test smoke --seeds 8 --seed 7 \
    --dut model -j 3 --out "$out"
expect_equal "$(jq -r '[.runs[] | "\(.seed):\(.format):\(.peer)"] | join(" ")' "$out/results.json")" \
    "7:irdma:irdma 8:mlx5:mlx5 9:mlx4:mlx4 10:tavor:tavor 11:arbel:arbel 12:hns:hns \
13:irdma:mlx5 14:mlx5:mlx4"
expect_equal "$(jq '.runs[7].digest' "$out/results.json")" \
    "$("$VERBATIM" run smoke --seed 14 --format mlx5 --set peer=mlx4 --dut model --json | jq .digest)"

# A test has every format, and one mixed pairing, which is another each night.
mixed=()
for seed in 1 2; do
    expect_status 0 "$VERBATIM" regress nightly --config usual --test immediates --seed $seed \
        --dut model --out "$out"
    expect_json "$out/results.json" '[.runs[] | .format == .peer] == [range(6) | true] + [false]'
    mixed+=("$(jq -c '.runs[6] | [.format, .peer]' "$out/results.json")")
done
[[ ${mixed[0]} != "${mixed[1]}" ]] || fail "two nights had the same mixed pairing"
expect_equal "$(sed -n 3p "$SCRATCH/out" | xargs)" "test irdma mlx5 mlx4 tavor arbel hns mixed cycles seconds"
expect_status 0 "$VERBATIM" regress nightly --config usual --test smoke --dut model --out "$out"
expect_json "$out/results.json" '[.runs[] | [.format, .peer]] | unique | length == 36'

expect_refusal "unknown suite 'weekly'" regress weekly --dut model
expect_refusal "unknown test 'smokes'" regress --test smokes
expect_refusal "--test takes one test" regress --test smoke --test nop
expect_refusal "-j takes a whole number" regress -j 0
expect_refusal "--seeds takes a whole number" regress --seeds 0
expect_refusal "has no run of length_longest" regress smoke --test length_longest --dut model
expect_refusal "cannot write reports" regress --dut model --out "$out/junit.xml/below"
expect_refusal "cannot write reports" regress --dut model --out ""

# Sets runner and child to the processes of a regression whose one run has been halted.
start_and_halt() {
    "$VERBATIM" regress nightly --test length_longest --seeds 1 --seed 1 --config usual \
        --dut model --triage-limit 0 --out "$out" "$@" >"$SCRATCH/out" &
    runner=$!
    until child=$(pgrep -P "$runner" -f ' run length_longest '); do
        kill -0 "$runner" || fail "the runner ended before its run was seen"
    done
    kill -STOP "$child"
}

expect_runner_failure() {
    local status=0
    wait "$runner" || status=$?
    expect_equal "$status $(tail -n 1 "$SCRATCH/out")" "1 0 passed, 1 failed"
    expect_json "$out/results.json" "[.status, .runs[0].status] == [\"fail\", \"$1\"]"
    expect_equal "$(xpath 'string(//testcase/error/@type)' "$out/junit.xml")" "$1"
    expect_text "$SCRATCH/out" " run length_longest --seed 1 --format irdma --dut model"
}

start_and_halt --time-limit 2
expect_runner_failure timeout

start_and_halt
kill -KILL "$child"
expect_runner_failure crash

start_and_halt
kill -KILL "$runner"
wait "$runner" 2>/dev/null || true
[[ ! -e $out/results.json ]] || fail "a regression that was cut short left the last one's results"
for _ in {1..50}; do
    [[ $(ps -o state= -p "$child") == [RSDT] ]] || exit 0
    sleep 0.1
done
kill -KILL "$child"
fail "a run outlived its runner"
