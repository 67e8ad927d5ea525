#!/bin/bash
# Runs the given test programs from the top of the tree, two at a time. A test passes by exiting
# with 0 within the time limit. Its output is kept in $BUILD/test-logs and shown if it fails.
set -u

export TIME_LIMIT=${TIME_LIMIT:-600}
export LOGS=${BUILD:?names the build folder}/test-logs
# A test that calls make starts afresh.
unset MAKEFLAGS MAKELEVEL MFLAGS

run_one() {
    local name start=$SECONDS status=0
    name=$(basename "$1")
    timeout --kill-after=10 "$TIME_LIMIT" "$1" >"$LOGS/$name.log" 2>&1 </dev/null &
    # timeout has its own process group, which Ctrl-C does not reach.
    trap 'kill $!' INT TERM
    wait $! || status=$?
    if ((status == 0)); then
        touch "$LOGS/$name.passed"
        printf 'pass  %-40s %4d s\n' "$name" $((SECONDS - start))
        return
    fi
    local cause="exit status $status"
    ((status == 124)) && cause="still running after $TIME_LIMIT s"
    printf 'FAIL  %-40s %4d s  %s\n%s\n' "$name" $((SECONDS - start)) "$cause" \
        "$(tail -n 40 "$LOGS/$name.log" | sed 's/^/    /')"
}
export -f run_one

rm -rf "$LOGS"
mkdir -p "$LOGS"
# shellcheck disable=SC2016 # the inner shell expands $1
(($# > 0)) && printf '%s\0' "$@" | xargs -0 -n 1 -P 2 bash -c 'run_one "$1"' run_one

passed=$(find "$LOGS" -name '*.passed' | wc -l)
echo "$passed passed, $(($# - passed)) failed"
((passed > 0 && passed == $#))
