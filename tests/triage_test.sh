#!/bin/bash
# Three nights: all is well, the model gets a fault, and the fault is mended.
. tests/common.sh
. tests/small_plan.sh

# The program as it was built, but for the model. Linking it here saves a build of everything.
cp -r model "$SCRATCH"
sed -i 's/wqe->fenced && reads)/wqe->fenced \&\& reads > 1)/' "$SCRATCH/model/packetizer.c"
! cmp -s {.,"$SCRATCH"}/model/packetizer.c || fail "the fault no longer fits the model"
cc -r -I"$SCRATCH" -I"$BUILD/gen" -DVB_MODEL_LAYOUT=0 -o "$SCRATCH/model.o" "$SCRATCH"/model/*.c
read -ra objects < <(sed "s|[^ ]*/obj/model.o|$SCRATCH/model.o|" "$BUILD/objects")
c++ -o "$SCRATCH/faulty" "${objects[@]}"

VERBATIM=$(realpath "$VERBATIM")
cd "$SCRATCH"
small_plan 'mixed_formats: false' 'flag_fence, random' 1 | sed 's/{name: few,/& formats: [mlx5],/' >plan.yaml
out="it's <a> night"
results=$out/results.json
night=(regress small --testplan plan.yaml --out "$out" -j 1)
signature_of() { jq -r '.failure.message' "$1" | sed -E '1!d; s/^(engine )?.: //; s/\b[0-9]\w*/N/g'; }

cp "$VERBATIM" program
expect_status 0 ./program "${night[@]}"
[[ ! -e $out/verbatim-failures ]] || fail "a night without failures kept files"
expect_refusal "no run failed" waves "$out"

# ---- The fault is rerun and shrunk ----

cp faulty program
expect_status 1 ./program "${night[@]}"
cp "$results" failed.json
expect_json "$results" '.failed == 2 and (.failure_groups | all(.status == "new" and .note == null))'
expect_json "$results" '.failure_groups[0].last_passed.commit == .commit'
expect_json "$results" '.failure_groups | all(.signature | contains("engine") | not)'
expect_text out "Last passed: commit "

# Alone, `random` is the shortest of its group.
expect_status 1 ./program "${night[@]}" --test random
group() { jq -r ".failure_groups[0]$1" "$results"; }
expect_json "$results" '.failure_groups[0] | .shrunk.is_minimal and .shrunk.steps.request >= 2 and
    .shrunk.steps.request < .steps.request and .shrunk.steps.request <= 24'
expect_text "$out/$(group .shrunk.files.trace)" ", fenced"
[[ -s $out/$(group .files.capture) ]] || fail "no capture"

# GTKWave shows the failing cycle, at the end of a window.
cat >ask.tcl <<'TCL'
puts "from [gtkwave::getMinTime] marker [gtkwave::getMarker] shown [llength [gtkwave::getDisplayedSignals]]"
puts "view [gtkwave::getWindowStartTime] [gtkwave::getWindowEndTime]"
gtkwave::/File/Quit
TCL
expect_marker() {
    local cycle=$1 from marker shown left right
    expect_status 0 xvfb-run -a -s '-nolisten tcp' "$VERBATIM" waves "$out" 1 --script ask.tcl "${@:2}"
    read -r _ from _ marker _ shown < <(grep '^from ' out)
    expect_equal "$marker" "${cycle}000"
    ((from > 0 && from < marker && shown > 20)) || fail "waves from $from, with $shown signals"
    read -r _ left right < <(grep '^view ' out)
    ((left < marker && marker < right)) || fail "the view is from $left to $right, not at $marker"
}
expect_marker "$(jq '.runs[0].failure.cycle' "$results")"
expect_marker "$(group .shrunk.cycle)" --shrunk
expect_refusal "GROUP takes a whole number from 1 to 1" waves "$out" 2

# ---- It can be repeated after a rebuild ----

cp "$VERBATIM" program
expect_status 0 "$out/rerun.sh"
kept=$out/$(dirname "$(group .files.trace)")
expect_status 1 "$kept/rerun.sh" --json
signature=$(signature_of out)
expect_status 0 sh -c "$(group .shrunk.reproduce)"
expect_status 1 sh -c "$(group .shrunk.reproduce_kept) --json"
expect_equal "$(signature_of out) $(jq .failure.cycle out)" "$signature $(group .shrunk.cycle)"

# ---- Pinning changes nothing else in the file, whatever its layout ----

# expect_pin ENDING: what follows the testpoints.
expect_pin() {
    { cat plan.yaml; printf '%b' "$1"; } | sed "${2:-}" >pinned.yaml
    cp pinned.yaml before.yaml
    expect_status 0 "$VERBATIM" pin "$out" --testplan pinned.yaml --reason 'HW-1: "é" # <i>'
    expect_equal "$(diff <(grep '' before.yaml) pinned.yaml | grep '^<' | grep -vc '^< pinned:' || true)" 0
    expect_refusal "pinned already" pin "$out" --testplan pinned.yaml
    expect_status 0 "$VERBATIM" regress small --testplan pinned.yaml --dut model --out pinned
    expect_json pinned/results.json "[.runs[] | select(.test == \"random\").pinned] ==
        [null, $(group .shrunk.settings)]"
}
old='{reason: old, test: flag_fence, seed: 9, format: mlx5}'
expect_pin '# no newline'
expect_pin 'pinned: [] # none yet\n'
expect_text pinned.yaml "pinned: # none yet"
expect_pin 'pinned:'
expect_pin "pinned:\n# About the old one\n- $old\n"
expect_pin "pinned:  # newest first\n    - $old\n" '1s/^/\xef\xbb\xbf/; s/$/\r/'
expect_equal "$(grep -vc $'\r$' pinned.yaml || true)" 0

expect_status 1 ./faulty regress small --testplan pinned.yaml --test random --triage-limit 0 --out pinned
expect_json pinned/results.json ".runs[1].failure.cycle == $(group .shrunk.cycle)"
expect_json pinned/results.json '.failure_groups | all(.files == null)'
expect_refusal "has no waves" waves pinned

# Only so many regressions keep their failures.
for seed in {1..8}; do
    expect_status 1 ./faulty "${night[@]}" --test flag_fence --dut model --seed "$seed" --triage-limit 0 --out many
done
expect_equal "$(grep -ho -- '--seed [0-9]*' many/verbatim-failures/*/rerun.sh | sort | cut -c 8- | paste -sd '')" 2345678

{ cat plan.yaml; echo "pinned: [$old]"; } | tee flow.yaml >before.yaml
expect_refusal "Add this to its list" pin "$out" --testplan flow.yaml
cmp flow.yaml before.yaml

# ---- Known, not seen, and fixed ----

jq '[.failure_groups[] | {signature, ticket: "HW-1", expires: "2999-01-01"}]' failed.json >known.yaml
known=(--known-failures known.yaml --triage-limit 0)
expect_status 1 ./faulty "${night[@]}" "${known[@]}"
expect_json "$results" '.passed == 0 and (.failure_groups | all(.status == "known" and .first_seen != null))'
expect_text "$out/junit.xml" 'message="Known (HW-1'
jq 'map(.tests = ["smoke"])' known.yaml >narrow.yaml
expect_status 1 ./faulty "${night[@]}" --resume --known-failures narrow.yaml --triage-limit 0
expect_json "$results" '.failure_groups | all(.status == "new")'

expect_status 0 ./program "${night[@]}" "${known[@]}" --dut model
expect_json "$results" '[.absent_failures[].status] | unique == ["not seen"]'
expect_status 0 ./program "${night[@]}" "${known[@]}" --test flag_fence
expect_json "$results" '.absent_failures | any(.status == "not seen")'
expect_status 0 ./program "${night[@]}"
expect_equal "$(jq -c '[.absent_failures[] | select(.status == "fixed").signature] | sort' "$results")" \
    "$(jq -c '[.failure_groups[].signature] | sort' failed.json)"
expect_status 1 "$kept/rerun.sh"

# The resumed night counts once, and the narrower ones are not among the plotted.
expect_equal "$(sqlite3 "$out/history.sqlite" 'SELECT count(*) FROM regressions')" 7
expect_equal "$(xmllint --html --xpath '//div[b="Pass rate"]//title/text()' "$out/index.html" 2>/dev/null |
    cut -d ' ' -f 1 | paste -sd ' ')" "100 0 0 100"

sqlite3 "$out/history.sqlite" 'PRAGMA user_version = 2'
expect_refusal "is not a history of version 1" "${night[@]}"
expect_refusal "file is not a database" "${night[@]}" --history plan.yaml
[[ -e $results ]] || fail "a refusal removed the last results"
