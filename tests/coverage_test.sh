#!/bin/bash
# Coverage from a run to its reports: run --coverage and --against, and verbatim coverage.
. tests/common.sh

VERBATIM=$(realpath "$VERBATIM")
cd "$SCRATCH"
mkdir -p runs/more empty

# ---- Runs ----

smoke=(run smoke --dut model --seed 18446744073709551615 --set latency=7)
expect_status 0 "$VERBATIM" "${smoke[@]}" --json
digest=$(jq .digest out)
expect_json out 'has("coverage") | not'
expect_status 0 "$VERBATIM" "${smoke[@]}" --json --coverage runs/smoke.cov
expect_json out ".digest == $digest and .coverage.covered > 0"
covered=$(jq .coverage.covered out)
points=$(jq .coverage.points out)

expect_status 0 "$VERBATIM" run qp_moves --dut model --coverage runs/more/moves.cov \
    --against runs/smoke.cov --json
expect_json out '.coverage.adds | index("qp_move.err.to_rts.refused") != null and
    index("qp_move.reset.to_init.accepted") == null'
covered=$((covered + $(jq '.coverage.adds | length' out)))
expect_status 0 "$VERBATIM" "${smoke[@]}" --against runs
expect_text out "New: 0."

# expect_adds TEST POINT...
expect_adds() {
    expect_status 0 "$VERBATIM" run "$1" --dut model --format mlx5 --against runs
    for point in "${@:2}"; do expect_text out "  $point"; done
}
expect_adds cq_wrap ring_wrap.mlx5.cq.twice
expect_adds ring_wrap ring_wrap.mlx5.sq.once ring_wrap.mlx5.rq.twice
expect_adds cq_overflow cq_event.mlx5.overflow
expect_adds bus_error_cq cq_event.mlx5.bus_error
expect_adds key_remote qp_event.mlx5.access_error acknowledgement.mlx5.nak_access \
    send_status.mlx5.read.remote_access

cp runs/smoke.cov failed.cov
expect_status 1 "$VERBATIM" run smoke --dut model --set patience=1000 --set latency=2000 \
    --coverage failed.cov
[[ ! -e failed.cov ]] || fail "a failed run left coverage"
expect_refusal "cannot write absent/a.cov" "${smoke[@]}" --coverage absent/a.cov
expect_refusal "No space left" "${smoke[@]}" --coverage /dev/full
expect_refusal "would overwrite" "${smoke[@]}" --coverage runs/smoke.cov --against runs/smoke.cov

# ---- Merging ----

echo "not coverage" >runs/notes.txt
expect_status 0 "$VERBATIM" coverage merge runs -o all.cov
expect_text out "Runs: 2. Covered: $covered of $points points."
expect_equal "$("$VERBATIM" coverage show all.cov)" "$("$VERBATIM" coverage show runs)"

# expect_edit_refused CAUSE SED_SCRIPT [FIRST_FILE]
expect_edit_refused() {
    zcat runs/smoke.cov | sed -E "$2" | gzip >edited.cov
    expect_refusal "$1" coverage merge "${3:-all.cov}" edited.cov -o refused.cov
    [[ ! -e refused.cov ]] || fail "a refused merge wrote its file"
}
expect_edit_refused "edited.cov is not a coverage file" '1s/verbatim/other/'
expect_edit_refused "format version 2" '1s/"format_version":1/"format_version":2/'
expect_edit_refused "not the one that the header names" '2s/irdma/other/' edited.cov
expect_edit_refused "line 3: a run's seed" '3s/"seed":"/&9/'
expect_edit_refused "line 3: a run's seed" '3s/"hit":"/&g/'
expect_edit_refused "line 4: the hits do not agree" '4s/,0,/,1,/'
expect_edit_refused "line 4: it is missing" '4d'
expect_edit_refused "more follows" '4p'
expect_edit_refused "different coverage model" '1s/"model":"./"model":"x/'

head -c 3000 all.cov >cut.cov
: >nothing.cov
expect_refusal "cut.cov is damaged: it is cut short" coverage summary cut.cov
expect_refusal "nothing.cov is empty" coverage summary nothing.cov
expect_refusal "notes.txt is not a coverage file" coverage summary runs/notes.txt
expect_refusal "cannot read absent.cov" coverage summary absent.cov
expect_refusal "holds no *.cov file" coverage summary empty
expect_refusal "needs a coverage file" coverage summary
expect_refusal "needs --out" coverage merge runs
expect_refusal "does not take --waivers" coverage rank runs --waivers waivers.yaml
expect_refusal "unknown action 'add'" coverage add runs

# Another build may be compared with, but not merged.
cp "$VERBATIM" rebuilt
echo >>rebuilt
expect_status 0 ./rebuilt "${smoke[@]}" --coverage rebuilt.cov --against all.cov
expect_refusal "rebuilt.cov is of a different build" coverage merge all.cov rebuilt.cov -o x.cov

# ---- Each point's run repeats it ----

expect_status 0 "$VERBATIM" coverage show runs/smoke.cov --points 'qp_move.reset.to_init.acc*'
expect_text out "--seed 18446744073709551615 --format irdma --dut model --set latency=7"
expect_status 0 sh -c "$(cut -f 3 out) --coverage again.cov"
cmp runs/smoke.cov again.cov
expect_status 0 "$VERBATIM" coverage show all.cov --points 'send_sges.mlx5.read.*'
expect_text out "illegal: a read has no inline data"
expect_refusal "no point matches 'qp'" coverage show all.cov --points qp

expect_status 0 "$VERBATIM" coverage rank all.cov again.cov
expect_text out "2 of 3 runs hit all $covered covered points. No smaller set does."

# ---- Waivers ----

# expect_total WAIVED
expect_total() {
    local without=$((covered * 1000 / points)) with=$((covered * 1000 / (points - $1)))
    expect_equal "$(grep ^functional out | tr -s ' ')" \
        "functional $points $covered $1 ${without%?}.${without: -1}% ${with%?}.${with: -1}%"
}
expect_status 0 "$VERBATIM" coverage summary all.cov
expect_equal "$(head -n 1 out)" "Holes: $((points - covered))"
expect_total 0

cat >waivers.yaml <<'END'
# A comment.
- name: cq_event.mlx5.*
  reason: >
    Only <irdma> &
    "nothing else" ran

- {name: qp_event.mlx5.fatal, reason: Likewise}
END
expect_status 0 "$VERBATIM" coverage summary all.cov --waivers waivers.yaml
expect_text out 'cq_event.mlx5.overflow: Only <irdma> & "nothing else" ran'
expect_total 6
mv out plain
{ printf '\xef\xbb\xbf' && sed 's/$/\r/' waivers.yaml; } >windows.yaml
expect_status 0 "$VERBATIM" coverage summary all.cov --waivers windows.yaml
cmp plain out

cat waivers.yaml - >stale.yaml <<'END'
- {name: cq_event.mlx3.*, reason: Gone}
- {name: qp_move.reset.to_init.accepted, reason: Hit by now}
END
expect_status 1 "$VERBATIM" coverage summary all.cov --waivers stale.yaml
expect_text out "stale.yaml:8: cq_event.mlx3.* matches nothing"
expect_text out "stale.yaml:9: qp_move.reset.to_init.accepted matches 1 covered"
expect_total 6

echo '- {name: qp_event.*.fatal, reason: Fine}
- {name: send_length.*, reason: Too wide}' >wide.yaml
expect_status 1 "$VERBATIM" coverage summary all.cov --waivers wide.yaml
expect_equal "$(grep -o 'wide.yaml:.* matches' out)" "wide.yaml:2: send_length.* matches"

echo --- >none.yaml
expect_status 0 "$VERBATIM" coverage summary all.cov --waivers none.yaml
expect_total 0

# expect_waivers_refused CAUSE TEXT
expect_waivers_refused() {
    printf '%b' "$2" >bad.yaml
    expect_refusal "bad.yaml$1" coverage summary all.cov --waivers bad.yaml
}
expect_waivers_refused ":2: this waiver has no reason" '\n- name: a\n  reason: " "\n'
expect_waivers_refused ":1: this waiver has no name" '- reason: b\n'
expect_waivers_refused ":2: unknown key 'why'" '- name: a\n  why: b\n'
expect_waivers_refused ":3: 'name' is given twice" '- name: a\n  reason: b\n  name: c\n'
expect_waivers_refused ":1: expected a list" 'name: a\n'
expect_waivers_refused ":1: expected a single value" '- name: [a, b]\n'
expect_waivers_refused ":2: found a tab" '- name: a\n\treason: b\n'
expect_waivers_refused ":2: invalid" '- name: a\n  reason: caf\xe9 au lait\n'

# ---- UCIS ----

expect_status 0 "$VERBATIM" coverage ucis all.cov --waivers waivers.yaml -o ucis.xml
query() { xmllint --xpath "$1" ucis.xml; }
bin='//*[local-name() = "coverpointBin"]'
expect_equal "$(query "count(${bin}[@type = 'bins'])")" $((points - 6))
expect_equal "$(query "count(//*[@coverageCount > 0][ancestor::${bin#//}])")" "$covered"
expect_equal "$(query "string(${bin}[@name = 'cq_event.mlx5.overflow']/*[@key = 'reason'])")" \
    'Only <irdma> & "nothing else" ran'
witness=$(query "normalize-space(${bin}[@name = 'qp_move.err.to_rts.refused'])")
expect_text <(query "string(//*[@historyNodeId = $witness]/@cmd)") "verbatim run qp_moves --seed 1"
expect_refusal "cannot write /dev/full" coverage ucis all.cov -o /dev/full
