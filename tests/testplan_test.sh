#!/bin/bash
# The testplan decides the runs, reads the same however it was saved, and has its mistakes named.
. tests/common.sh

plan=$SCRATCH/plan.yaml
out=$SCRATCH/reports
others=$("$VERBATIM" list | cut -d ' ' -f 1 | grep -vx smoke | paste -sd ,)
"$VERBATIM" run smoke --dut model --coverage "$SCRATCH/smoke.cov" >/dev/null
groups=$(zcat "$SCRATCH/smoke.cov" | jq -r '.groups // empty | map(.name) | join(",")')
cat >"$SCRATCH/good.yaml" <<END
suites:
  - {name: quick, time_limit: 60, seed: 5, all_configurations: TRUE}
  - {name: rest, time_limit: 60}
testpoints:
  - name: first
    description: <b>One</b> & all
    stage: V1
    tests: [smoke]
    configurations: [usual]
    seeds: {quick: 1}
    coverage: [psn_wrap]
  - name: second
    description: Two
    stage: V2
    tests: [smoke]
    formats: [mlx5]
    seeds: {quick: 2}
  - {name: third, description: Three, stage: V3, tests: [$others], seeds: {rest: 1},
     coverage: [$groups]}
END

expect_the_plan() {
    expect_status 0 "$VERBATIM" regress quick --testplan "$plan" --dut model --out "$out"
    expect_equal "$(jq -r '[.runs[] | "\(.configuration):\(.format):\(.seed)"] | join(" ")' \
        "$out/results.json")" "$(echo usual:{irdma:5,mlx5:6,mlx4:7,tavor:8,arbel:9,hns:10,mlx5:11} tiny:mlx5:{5,6})"
    expect_json "$out/results.json" '[.testpoints[] | [.passed, .coverage[0]]] ==
        [[7, "psn_wrap"], [4, null], [0, "send_length"]]'
    expect_json "$out/results.json" '.coverage[0].groups[] | select(.name == "psn_wrap") |
        .testpoints == ["first", "third"]'
    expect_equal "$(xmllint --html --xpath 'string(//tr[td="first"]/td[4])' "$out/index.html")" \
        "<b>One</b> & all"
}

cp "$SCRATCH/good.yaml" "$plan"
expect_the_plan
expect_equal "$(jq '.runs[7].digest' "$out/results.json")" \
    "$("${TINY_BUILD:?}/bin/verbatim" run smoke --seed 5 --format mlx5 --dut model --json | jq .digest)"
{ printf '\xef\xbb\xbf'; sed 's/$/  # a remark\r\n\r/' "$SCRATCH/good.yaml"; } >"$plan"
expect_the_plan

# expect_mistake SED_SCRIPT LINE_AND_CAUSE
expect_mistake() {
    sed "$1" "$SCRATCH/good.yaml" >"$plan"
    expect_refusal "$plan:$2" regress quick --testplan "$plan" --dut model --out "$out"
}
expect_mistake '8s/smoke/smoky/' "8: unknown test 'smoky'"
expect_mistake 's/,random,/,/' "5: test 'random' is in no testpoint"
expect_mistake '11s/psn_wrap/psn_warp/' "11: unknown coverage group 'psn_warp'"
expect_mistake 's/,cq_arm,/,/' "5: coverage group 'cq_arm' is in no testpoint"
expect_mistake 's/mlx5/mlx6/' "16: unknown format 'mlx6'"
expect_mistake 's/\[usual/[huge/' "9: unknown configuration 'huge'"
expect_mistake 's/quick: 2/slow: 2/' "17: unknown key 'slow'"
expect_mistake 's/quick: 2/quick: -2/' "17: expected a whole number"
expect_mistake '16s/formats.*/formats_per_test: 0/' "16: expected a whole number"
expect_mistake 's/V2/V9/' "14: unknown stage 'V9'"
expect_mistake '7p' "8: 'stage' is given twice"
expect_mistake '7d' "5: 'stage' is missing"
expect_mistake '8s/smoke//' "8: 'tests' is empty"
expect_mistake '8s/\[smoke\]/smoke/' "8: expected a list"
expect_mistake '15s/smoke/ring_padding/' "15: test 'ring_padding' runs on none"
expect_mistake 's/second/first/' "12: a second testpoint is named 'first'"
expect_mistake '7s/^    /\t/' "7: found a tab"
expect_mistake '2s/^  /\t/' "2: found a tab"
expect_mistake 's/TRUE/maybe/' "2: expected true or false"
expect_mistake 's/Two/Tw\xff/' "13: invalid leading UTF-8"
expect_mistake '12i---' "12: a second document"
expect_mistake 's/Two/[[[[[[[[[[[[[[[[[[[[/' "13: nested too deeply"
expect_mistake 'd' "1: 'suites' is missing"
expect_refusal "cannot read" regress --testplan "$SCRATCH/absent"

# Each night has a seed of its own, which is printed and repeats the night.
night=(regress nightly --test smoke --seeds 1 --dut model)
expect_status 0 "$VERBATIM" "${night[@]}" --out "$SCRATCH/monday"
seed=$(sed -n '1s/.* from seed \([0-9]*\).*/\1/p' "$SCRATCH/out")
expect_status 0 "$VERBATIM" "${night[@]}" --out "$out"
expect_json "$out/results.json" ".seed != \"$seed\""
expect_status 0 "$VERBATIM" "${night[@]}" --seed "$seed" --out "$out"
expect_equal "$(outcomes "$out")" "$(outcomes "$SCRATCH/monday")"

# Away from the tree, the other configuration must be there, and must be what it is called.
cp "$VERBATIM" "$SCRATCH/verbatim"
cd "$SCRATCH"
VERBATIM=./verbatim
expect_refusal "verbatim-tiny', the tiny configuration" "${night[@]}"
expect_status 0 "$VERBATIM" "${night[@]}" --config usual
ln -s verbatim verbatim-tiny
expect_refusal "verbatim-tiny' is 'usual configuration" "${night[@]}"
