#!/bin/bash
# What a program can rely on under `verbatim exec`, and recordings of it.
. tests/common.sh
. tests/verbs/common.sh

build_scenarios
for format in "${FORMATS[@]}"; do
    expect_status 0 "$VERBATIM" exec --format "$format" -- "$SCENARIOS" loopback channel access_error \
        overflow flush reuse late_receive nobody_there large_region threads forks signals \
        bad_regions bad_queues bad_moves \
        shared_queue drain established migration moderation vectors resize window \
        laps datagrams long_flush one_way full_cq
done
expect_status 0 "$VERBATIM" exec --dut rtl "$SCENARIOS" loopback
expect_status 0 "${TINY_BUILD:?}/bin/verbatim" exec --dut model --record "$SCRATCH/tiny.rec" \
    "$SCENARIOS" loopback

# The program's streams, status and death are its own.
expect_status 7 "$VERBATIM" exec -- sh -c 'echo out; echo err >&2; exit 7'
expect_equal "$(cat "$SCRATCH/out" "$SCRATCH/err")" $'out\nerr'
expect_equal "$(echo in | "$VERBATIM" exec cat)" in
expect_equal "$("$VERBATIM" exec grep '^Sig[BI]' /proc/self/status)" "$(grep '^Sig[BI]' /proc/self/status)"
expect_status 139 "$VERBATIM" exec --dut model --record "$SCRATCH/crash.rec" "$SCENARIOS" crash_by_sigsegv
expect_status 135 "$VERBATIM" exec --dut model "$SCENARIOS" crash_by_sigbus
expect_status 0 "$VERBATIM" replay "$SCRATCH/crash.rec"

expect_refusal 'needs a program' exec --format mlx5
expect_refusal 'cannot run no-such-program: No such file' exec no-such-program
expect_refusal 'unknown format' exec --format bnxt true
expect_refusal 'cannot write the recording' exec --record "$SCRATCH/none/a.rec" echo ran
expect_refusal 'No space left' exec --record /dev/full echo ran

# The library is found beside the command, wherever that is.
mkdir -p "$SCRATCH/a b:c/bin"
cp "$VERBATIM" "$SCRATCH/a b:c/bin"
expect_status 2 "$SCRATCH/a b:c/bin/verbatim" exec true
expect_text "$SCRATCH/err" 'cannot find'
mkdir "$SCRATCH/a b:c/lib"
cp -r "$BUILD/lib/verbatim" "$SCRATCH/a b:c/lib"
expect_status 0 "$SCRATCH/a b:c/bin/verbatim" exec --dut model sh -c "'$SCENARIOS' loopback"

# start_idle OPTION...: sets IDLE, once the engine has not woken for half a second.
start_idle() {
    "$VERBATIM" exec --dut model "$@" "$SCENARIOS" idle >"$SCRATCH/idle" 2>&1 &
    IDLE=$!
    await grep -q asleep "$SCRATCH/idle"
    await is_asleep "$IDLE"
}

is_asleep() {
    local before
    before=$(grep -e State -e ctxt "/proc/$1/status")
    sleep 0.5
    [[ $before == *sleeping* && $before == "$(grep -e State -e ctxt "/proc/$1/status")" ]]
}

has_ended() {
    [[ $(ps -o state= -p "$1") != [RSD] ]]
}

start_idle
kill -TERM "$IDLE"
expect_end 143 "$IDLE" "$SCRATCH/idle"
! compgen -G "$SCRATCH/verbatim-*" || fail "temporary files were left"

# Killed outright, it takes the program with it, and its recording is good as far as it goes.
start_idle --record "$SCRATCH/killed.rec"
program=$(pgrep -P "$IDLE")
kill -KILL "$IDLE"
await has_ended "$program"
expect_refusal 'is cut short: its first' replay "$SCRATCH/killed.rec" --pcap "$SCRATCH/killed.pcap"
(($(stat -c %s "$SCRATCH/killed.pcap") > 40000)) || fail "the replay left out the traffic"

# A replay gives the same frames in the same cycles on any engine, and with a peer too.
words=(ibv_rc_pingpong -g 0 -n 10)
start_server "$SCRATCH/server" --dut model --record "$SCRATCH/a.rec" --pcap "$SCRATCH/live.pcap" "${words[@]}"
expect_status 0 "$VERBATIM" exec --dut model --format mlx5 "${words[@]}" -p "$PORT" 127.0.0.1
expect_end 0 "$SERVER" "$SCRATCH/server"
for dut in model rtl lockstep; do
    expect_status 0 "$VERBATIM" replay "$SCRATCH/a.rec" --dut "$dut" --pcap "$SCRATCH/again.pcap"
    cmp "$SCRATCH/live.pcap" "$SCRATCH/again.pcap"
done
cycles=$(grep -o '[0-9]* cycles' "$SCRATCH/out")
expect_status 0 "$VERBATIM" replay "$SCRATCH/a.rec" --waves "$SCRATCH/a.fst" --from $((${cycles% *} - 500))
expect_text "$SCRATCH/out" "lockstep: $cycles"
[[ -s $SCRATCH/a.fst && -s $SCRATCH/a.gtkw ]] || fail "no waves"

expect_refusal "has $cycles" replay "$SCRATCH/a.rec" --waves "$SCRATCH/a.fst" --from $((${cycles% *} + 1))
expect_refusal 'is not a recording' replay "$SCRATCH/live.pcap"
expect_refusal 'No such file' replay "$SCRATCH/none.rec"
expect_refusal 'another engine' replay "$SCRATCH/tiny.rec"
expect_refusal 'would overwrite' replay "$SCRATCH/a.rec" --pcap "$SCRATCH/a.rec"
printf 'damage' | dd of="$SCRATCH/a.rec" bs=1 seek=60 conv=notrunc status=none
expect_refusal 'is damaged' replay "$SCRATCH/a.rec"
