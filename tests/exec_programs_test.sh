#!/bin/bash
# Debian's own programs, in lockstep, and the link between them.
. tests/common.sh
. tests/verbs/common.sh

for format in "${FORMATS[@]}"; do
    expect_status 0 "$VERBATIM" exec --format "$format" -- ibv_devinfo -v
    for text in "hca_id:	$format" PORT_ACTIVE Ethernet '::ffff:10.' 'RoCE v2' 'gid_tbl_len:		4'; do
        expect_text "$SCRATCH/out" "$text"
    done

    expect_pair "$format" "$format" ibv_rc_pingpong -g 0 -n 30 -c
    expect_text "$SCRATCH/out" '30 iters'
    expect_pair "$format" "$format" ibv_rc_pingpong -g 0 -n 30 -e
    for program in ib_write_bw ib_read_bw ib_send_bw; do
        expect_pair "$format" "$format" "$program" -F -n 40 -s 5000
        expect_text "$SCRATCH/out" ' 5000       40 '
    done
    expect_pair "$format" "$format" ib_send_lat -F -n 30 -I 64
    expect_text "$SCRATCH/out" ' 2       30 '
done
expect_pair irdma mlx5 ibv_rc_pingpong -g 0 -n 30 -c
expect_pair mlx5 irdma ibv_rc_pingpong -g 0 -n 30 -c

# start_stream NAME COUNT: a stream of writes, under way on return. Sets SERVER and CLIENT.
start_stream() {
    local words=(ib_write_bw -F -n "$2" -s 4096)
    start_server "$SCRATCH/$1-server" --dut model -- "${words[@]}"
    "$VERBATIM" exec --dut model --format mlx5 --pcap "$SCRATCH/$1.pcap" -- "${words[@]}" \
        -p "$PORT" 127.0.0.1 >"$SCRATCH/$1" 2>&1 &
    CLIENT=$!
    await has_frames "$SCRATCH/$1.pcap"
}

has_frames() {
    [[ -s $1 ]] && (($(stat -c %s "$1") > 10000))
}

# A peer that stands still for longer than all retries would take (0.54 s) causes none. Meanwhile
# another pair runs beside it.
start_stream slow 3000
slow_server=$SERVER
kill -STOP "$slow_server"
expect_pair irdma irdma ibv_rc_pingpong -g 0 -n 30 -c
sleep 1
kill -0 "$CLIENT" || fail "the stream was over before its peer was stopped"
kill -CONT "$slow_server"
expect_end 0 "$CLIENT" "$SCRATCH/slow"
expect_end 0 "$slow_server" "$SCRATCH/slow-server"
tshark -r "$SCRATCH/slow.pcap" -Y 'infiniband.bth.opcode == 10' -T fields -e infiniband.bth.psn \
    2>/dev/null >"$SCRATCH/psns"
expect_equal "$(wc -l <"$SCRATCH/psns") $(sort -u "$SCRATCH/psns" | wc -l)" '3000 3000'

# A dead one gives "retries exceeded".
start_stream dead 1000000
kill -KILL "$SERVER"
expect_end 1 "$CLIENT" "$SCRATCH/dead"
expect_text "$SCRATCH/dead" 'Failed status 12'
