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
    - {stage: V3, pass_rate: 100, checks: [lint, formal], soak: 3, newest_verilator: 5.052,
       mutation: {mutants: 500, caught: 95, caught_without_lockstep: 80}}
END
suite=(regress small --testplan plan.yaml)

expect_status 0 "$VERBATIM" "${suite[@]}" --out real
# This tree may well have local changes.
edit() { jq "$2" "$1" >edit.json && mv edit.json "$1"; }
edit real/results.json '.commit = "c0ffee"'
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
expect_v2 1 "with 1 hole, and" 'line = {points: 2, covered: 1, waived: 0}'
expect_v2 1 "101 of 1000 points waived" 'line.waived = 101'
expect_v2 1 "stale waivers: 1" '.coverage[0].stale_waivers = ["x"]'
expect_v2 1 "line coverage was not collected" '.coverage[0].configuration = "tiny"'
expect_v2 1 "lost on the farm" '.lost = 1'
expect_v2 1 "the bench failed" '.performance.failure = "x"'
expect_v2 1 "the gates are for the small suite" '.suite = "other"'
expect_v2 1 "V2: not met" '.signoff.gates[0].coverage.toggle = 1'
expect_v2 1 "a tree with local changes" '.commit += "+1"'
expect_v2 1 "its commit is not known" '.commit = "unknown"'
for key in runs testpoints dut shard commit; do
    expect_v2 1 "the stage reached is none" "del(.$key)"
done

# All that the last gate asks for, and no more.
mkdir -p whole/evidence/{soak,newest_verilator}
jq '.coverage[0].kinds.line = {points: 1, covered: 1} | .testpoints |= .[:1] | .runs += [.runs[0] + {test: "random"}]' \
    real/results.json >whole/results.json
cp real/index.html whole
for kind in lint formal mutation; do
    jq "{format_version: 1, kind: \"$kind\", commit, formats, configuration: \"usual\", status: \"pass\"}" \
        real/results.json >whole/evidence/$kind.json
done
edit whole/evidence/mutation.json \
    '.total = {mutants: 500, not_equivalent: 400, caught: 380, caught_without_lockstep: 320}'
jq '.runs = [.runs[0] + {test: "random", seed: ("11", "12", "13")}]' real/results.json \
    >whole/evidence/soak/results.json
jq '.tools.verilator = "Verilator 5.052 2026-01-01"' real/results.json \
    >whole/evidence/newest_verilator/results.json

expect_status 0 "$VERBATIM" signoff whole
expect_equal "$(tail -n 1 out)" "PASS V3 of usual; the stage reached is V3"
expect_text out "$(sha256sum <whole/signoff-usual.tar.gz | cut -d ' ' -f 1)"
tar -xf whole/signoff-usual.tar.gz
(cd signoff && sha256sum --check --quiet SHA256SUMS) || fail "the archive's checksums are wrong"
expect_equal "$(cut -d ' ' -f 3 signoff/SHA256SUMS | sort | xargs)" "$(cd signoff && find . -type f ! -name SHA256SUMS | sort | xargs)"
diff -r whole/evidence signoff/evidence && cmp whole/results.json signoff/results.json
for words in "four-state X" "gate level" "timing" "the stage reached is V3" "caught 380 of 400 (95.0%)"; do
    expect_text signoff/verdict.txt "$words"
done

# expect_reached STAGE TEXT PIECE JQ_EDIT. Only a refusal, which reaches none, leaves no archive.
expect_reached() {
    rm -rf flawed
    cp -r whole flawed
    edit "flawed/evidence/$3.json" "$4"
    [[ $4 != empty ]] || rm "flawed/evidence/$3.json"
    expect_status 1 "$VERBATIM" signoff flawed
    expect_text out "$2"
    expect_text out "the stage reached is $1"
    if [[ $1 == none ]]; then
        [[ ! -e flawed/signoff-usual.tar.gz ]] || fail "a refusal left an archive"
    else
        expect_equal "$(tar -xOf flawed/signoff-usual.tar.gz signoff/verdict.txt | tail -n 1)" "$(tail -n 1 out)"
    fi
}
for piece in lint formal mutation soak/results newest_verilator/results; do
    expect_reached V2 "there is no evidence of ${piece%/*}" $piece empty
    expect_reached V2 "${piece%/*} did not pass" $piece '.status = "fail"'
    expect_reached V2 "for other formats" $piece '.formats |= .[1:]'
    expect_reached none "of another commit, c0ffee+1" $piece '.commit += "+1"'
    expect_reached none "does not have format_version 1" $piece '.format_version = 2'
done
expect_reached none "of another kind" lint '.kind = "formal"'
expect_reached V2 "for the configuration tiny" formal '.configuration = "tiny"'
expect_reached V2 "has 499 mutants" mutation '.total.mutants = 499'
expect_reached V2 "379 of 400 mutants were caught (94.7%)" mutation '.total.caught = 379'
expect_reached V2 "319 of 400 mutants were caught without lockstep" mutation '.total.caught_without_lockstep = 319'
expect_reached V2 "0 of 0 mutants" mutation '.total = {mutants: 500}'
for flaw in '.seed = "12"' '.seed = "1"' '.dut = "model"' '.test = "smoke"'; do
    expect_reached V2 "on 2 fresh seeds" soak/results ".runs[0] |= ($flaw)"
done
expect_reached V2 "not 5.052 or later" newest_verilator/results '.tools.verilator = "Verilator 5.006 2023"'
expect_reached V2 "not a whole suite in lockstep" newest_verilator/results '.dut = "model"'

expect_refusal "no gate for the stage 'V4'" signoff real --stage V4
expect_refusal "unknown configuration 'huge'" signoff real --config huge
expect_refusal "Only a regression that has finished" signoff .
jq '.format_version = 2' real/results.json >edited/results.json
expect_refusal "does not have format_version 1" signoff edited
sed -i 's/line: 90/lines: 90/' plan.yaml
expect_refusal "plan.yaml:13: unknown key 'lines'" "${suite[@]}"
sed -i 's/lines:/line:/; s/stage: V2/stage: V1/' plan.yaml
expect_refusal "plan.yaml:13: the gates must be in the order" "${suite[@]}"
sed -i 's/stage: V1, pass_rate: 90/stage: V2, pass_rate: 90/; s/lint,/timing,/' plan.yaml
expect_refusal "unknown check 'timing'" "${suite[@]}"
