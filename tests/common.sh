# shellcheck shell=bash
# What the shell tests share. They run from the top of the tree.
set -euo pipefail

VERBATIM=${BUILD:?names the build folder}/bin/verbatim
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT

fail() {
    echo "${BASH_SOURCE[-1]}:${BASH_LINENO[-2]}: $*" >&2
    exit 1
}

# expect_status STATUS COMMAND...: keeps its output in $SCRATCH/out and $SCRATCH/err.
expect_status() {
    local expected=$1 status=0
    shift
    "$@" >"$SCRATCH/out" 2>"$SCRATCH/err" || status=$?
    ((status == expected)) ||
        fail "exit status $status, not $expected, from: $*"$'\n'"$(cat "$SCRATCH/out" "$SCRATCH/err")"
}

# expect_text FILE TEXT
expect_text() {
    grep -qF -- "$2" "$1" || fail "no '$2' in:"$'\n'"$(cat "$1")"
}

# expect_json FILE JQ_CONDITION
expect_json() {
    [[ $(jq "$2" "$1") == true ]] || fail "not true: $2, of:"$'\n'"$(head -c 2000 "$1")"
}

# expect_equal ACTUAL EXPECTED
expect_equal() {
    [[ $1 == "$2" ]] || fail "got '$1', expected '$2'"
}

# expect_refusal CAUSE ARGUMENT...: verbatim exits with 2, and names the cause on standard error.
expect_refusal() {
    local cause=$1
    shift
    expect_status 2 "$VERBATIM" "$@"
    expect_text "$SCRATCH/err" "$cause"
    [[ ! -s $SCRATCH/out ]] || fail "a refusal wrote to standard output: $*"
}

# await COMMAND...: tries it until it succeeds, for a minute.
await() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || fail "never happened: $*"
        sleep 0.05
    done
}

# outcomes FOLDER: what became of each run of a regression, without the timing, and its coverage.
outcomes() {
    jq -c '[.runs[] | del(.seconds, .lost_attempts)], .coverage' "$1/results.json"
    cat "$1"/coverage-*.cov | cksum
}
