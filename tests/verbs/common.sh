# shellcheck shell=bash
# What the tests of `verbatim exec` share. It follows tests/common.sh.

export FORMATS=(irdma mlx5 mlx4 tavor arbel hns)
DUT=${DUT:-lockstep}
SCENARIOS=$SCRATCH/scenarios
export TMPDIR=$SCRATCH
ulimit -c 0

end_jobs() {
    local job
    for job in $(jobs -p); do kill -KILL "$job" 2>/dev/null || true; done
    rm -rf "$SCRATCH"
}
trap end_jobs EXIT

build_scenarios() {
    cc -std=c11 -D_GNU_SOURCE -I. -O1 -Wall -Wextra -Werror -o "$SCENARIOS" tests/verbs/*.c \
        -libverbs -pthread
}

# Whether a process that this job has started listens on the port, or the job has ended.
listens_or_ended() {
    local program
    program=$(pgrep -P "$1") && [[ $(ss -Hltnp "sport = :$2") == *"pid=$program,"* ]] && return
    ! kill -0 "$1" 2>/dev/null
}

# start_server LOG ARGUMENT...: gives `verbatim exec ARGUMENT...` a free port. Sets SERVER and PORT.
start_server() {
    local log=$1
    shift
    for _ in {1..10}; do
        PORT=$((15000 + RANDOM % 15000))
        "$VERBATIM" exec "$@" -p "$PORT" >"$log" 2>&1 &
        SERVER=$!
        await listens_or_ended "$SERVER" "$PORT"
        kill -0 "$SERVER" 2>/dev/null && return
    done
    fail "no server came up: $*"$'\n'"$(cat "$log")"
}

# expect_end STATUS JOB LOG
expect_end() {
    local status=0
    wait "$2" || status=$?
    ((status == $1)) || fail "exit status $status, not $1:"$'\n'"$(cat "$3")"
}

# expect_pair SERVER_FORMAT CLIENT_FORMAT PROGRAM...: both ends succeed.
expect_pair() {
    start_server "$SCRATCH/server" --dut "$DUT" --format "$1" -- "${@:3}"
    expect_status 0 "$VERBATIM" exec --dut "$DUT" --format "$2" -- "${@:3}" -p "$PORT" 127.0.0.1
    expect_end 0 "$SERVER" "$SCRATCH/server"
    ! grep -i 'invalid data' "$SCRATCH/out" "$SCRATCH/server" || fail "wrong data from: ${*:3}"
}
