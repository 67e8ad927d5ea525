# shellcheck shell=bash
# A valid testplan whose suite `small` has only a few runs.

# small_plan SUITE_KEYS TESTS SEEDS: the testpoint `few` has those tests, and `rest` never runs.
small_plan() {
    local tests groups
    tests=$("$VERBATIM" list --json | jq -r 'map(.name) | join(", ")')
    "$VERBATIM" run smoke --dut model --coverage "$SCRATCH/groups.cov" >/dev/null
    groups=$(zcat "$SCRATCH/groups.cov" | jq -r '.groups // empty | map(.name) | join(", ")')
    cat <<END
# A comment that must stay.
suites:
  - {name: small, time_limit: 200, seed: 1, $1}
  - {name: other, time_limit: 200}
testpoints:
  - {name: few, description: <b>Few</b>, stage: V1, tests: [$2], seeds: {small: $3}}
  - {name: rest, description: Rest, stage: V3, tests: [$tests], seeds: {other: 1},
     coverage: [$groups]}
END
}
