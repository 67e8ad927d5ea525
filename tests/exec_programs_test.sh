#!/bin/bash
# Debian's own programs, in lockstep, and the link between them.
. tests/common.sh
. tests/verbs/common.sh

declare -A DEVICES=([irdma]=irdma0 [mlx5]=mlx5_0 [mlx4]=mlx4_0 [tavor]=mthca0 [arbel]=mthca0 [hns]=hns_0)
declare -A LINKS=([mlx4]=InfiniBand [tavor]=InfiniBand [arbel]=InfiniBand)

# expect_rounds SERVER_FORMAT CLIENT_FORMAT PROGRAM...: a ping-pong that checks its data.
expect_rounds() {
    expect_pair "$@" -n 30 -c
    expect_text "$SCRATCH/out" '30 iters'
}

for format in "${FORMATS[@]}"; do
    expect_status 0 "$VERBATIM" exec --dut "$DUT" --format "$format" -- ibv_devinfo -v
    for text in "hca_id:	${DEVICES[$format]}" PORT_ACTIVE "${LINKS[$format]:-Ethernet}" 'gid_tbl_len:		4' ::ffff:10.0.; do
        expect_text "$SCRATCH/out" "$text"
    done

    expect_rounds "$format" "$format" ibv_rc_pingpong -g 0
    expect_rounds "$format" "$format" ibv_rc_pingpong -g 0 -e
    for program in ib_write_bw ib_read_bw ib_send_bw; do
        expect_pair "$format" "$format" "$program" -F -n 40 -s 5000
        expect_text "$SCRATCH/out" ' 5000       40 '
    done
    expect_pair "$format" "$format" ib_send_lat -F -n 30 -I 32
    expect_text "$SCRATCH/out" ' 2       30 '
    expect_rounds "$format" mlx5 ibv_ud_pingpong -g 0
    [[ $format == mlx5 ]] || expect_rounds "$format" mlx5 ibv_rc_pingpong -g 0
done
expect_rounds mlx5 irdma ibv_rc_pingpong -g 0
for format in mlx5 mlx4 tavor arbel hns; do
    [[ $format == hns ]] || expect_rounds "$format" "$format" ibv_uc_pingpong -g 0
    expect_rounds "$format" "$format" ibv_srq_pingpong -g 0
    for operation in FETCH_AND_ADD CMP_AND_SWAP; do
        expect_pair "$format" "$format" ib_atomic_bw -F -n 40 -A "$operation"
        expect_text "$SCRATCH/out" ' 8          40 '
    done
done

# By LID alone, on the Ethernet port of mlx4, and through ibv_wr_*.
for program in ibv_rc_pingpong ibv_ud_pingpong; do
    expect_rounds mlx4 tavor "$program"
    expect_rounds arbel mlx4 "$program"
    expect_rounds mlx4 mlx4 "$program" -i 2 -g 0
done
expect_rounds hns hns ibv_rc_pingpong -g 0 -N

# The default 1,000 rounds on the model. Processor time stands for the wall time of a quiet machine.
start_server "$SCRATCH/server" --dut model -- ibv_rc_pingpong -g 0
TIMEFORMAT='%U + %S'
{ time expect_status 0 "$VERBATIM" exec --dut model ibv_rc_pingpong -g 0 -p "$PORT" 127.0.0.1; } 2>"$SCRATCH/time"
expect_text "$SCRATCH/out" '1000 iters'
expect_end 0 "$SERVER" "$SCRATCH/server"
expect_equal "$(jq -n "$(tr , . <"$SCRATCH/time") < 2")" true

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
