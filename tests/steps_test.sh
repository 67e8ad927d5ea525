#!/bin/bash
# Shrinking rests on this: a step does the same whichever others are left out.
. tests/common.sh

run=("$VERBATIM" run random --dut model --set requests=300 --set drop=20000)

# The knob's text for the steps on standard input.
as_knob() { echo "steps=$(tr ' ' : | paste -sd/)"; }

digest() { "${run[@]}" --json "$@" | jq -er 'select(.status == "pass") | .digest'; }

# The sends of a trace, without what depends on their neighbours.
sends() { grep -oP 'post .*: \K(?!receive).* entries' "$1" | sort; }

for seed in 1 2 3; do
    whole=$(digest --seed "$seed" --step-log "$SCRATCH/steps")
    expect_equal "$(grep -c '^request ' "$SCRATCH/steps")" 300
    expect_text "$SCRATCH/steps" "fault "
    expect_equal "$(digest --seed "$seed" --set "$(as_knob <"$SCRATCH/steps")")" "$whole"

    # Any subset passes, and takes no step that it was not given.
    for share in 0.9 0.5 0.2; do
        awk "BEGIN { srand($seed) } /^pair/ || rand() < $share" "$SCRATCH/steps" >"$SCRATCH/some"
        digest --seed "$seed" --set "$(as_knob <"$SCRATCH/some")" --step-log "$SCRATCH/taken" >/dev/null
        expect_equal "$(grep -cvxFf "$SCRATCH/some" "$SCRATCH/taken" || true)" 0
    done
done

"${run[@]}" --set steps=pair:1-12/request:1-300 --trace >"$SCRATCH/all"
"${run[@]}" --set steps=pair:1/request:7,40-43 --trace >"$SCRATCH/few"
expect_equal "$(sends "$SCRATCH/few" | wc -l)" 5
expect_equal "$(comm -13 <(sends "$SCRATCH/all") <(sends "$SCRATCH/few"))" ""

# A fault stays with its request.
digest --step-log "$SCRATCH/steps" >/dev/null
fault=$(sed -n '/^fault .*00000$/ { s/fault //p; q }' "$SCRATCH/steps")
digest --set "steps=pair:1-12/request:$((fault / 100000))/fault:$fault" --step-log "$SCRATCH/taken" >/dev/null
expect_text "$SCRATCH/taken" "fault $fault"

for bad in '' pair pair: pair:3-1 'pair:1,' Pair:1 pair:1/ pair:99999999999999999999; do
    expect_refusal "the knob steps takes" run random --dut model --set "steps=$bad"
done
expect_refusal "--waves-from needs --waves" run smoke --waves-from 5
