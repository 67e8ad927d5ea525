#!/bin/bash
# Two outside readers agree with our captures: tshark on the headers, and scapy on the ICRC.
. tests/common.sh

# Wireshark guesses at protocols above RDMA, and then finds fault with our random payloads.
no_guesses=(--disable-heuristic eth_over_ib)
for guess in smc smb_direct rpcordma nvme-rdma lnet iser infiniband.eoib infiniband_sdp fcoib; do
    no_guesses+=(--disable-protocol "$guess")
done

count_frames() {
    tshark -n -r "$1" -o ip.check_checksum:TRUE "${no_guesses[@]}" -Y "$2" 2>"$SCRATCH/tshark" | wc -l ||
        fail "$(cat "$SCRATCH/tshark")"
}

count_wrong_icrcs() {
    /usr/bin/python3 - "$1" <<'PYTHON'
import sys
from scapy.contrib.roce import BTH
from scapy.layers.l2 import Ether
from scapy.utils import RawPcapReader

frames = [frame for frame, _ in RawPcapReader(sys.argv[1])]
print(sum(Ether(frame)[BTH].compute_icrc(None) != frame[-4:] for frame in frames), "of", len(frames))
PYTHON
}

faulty='_ws.malformed || _ws.expert.severity >= warning || !infiniband.bth'
for format in irdma mlx5; do
    capture=$SCRATCH/$format.pcap
    expect_status 0 "$VERBATIM" run random --dut model --format "$format" --set requests=400 \
        --pcap "$capture"
    frames=$(count_frames "$capture" frame)
    ((frames > 400)) || fail "only $frames frames"
    expect_equal "$(count_frames "$capture" "$faulty")" 0
    expect_equal "$(count_wrong_icrcs "$capture")" "0 of $frames"
done

# Every opcode that the engine speaks, from SEND_FIRST to ACKNOWLEDGE.
capture=$SCRATCH/lengths.pcap
expect_status 0 "$VERBATIM" run length_around_mtu --dut model --pcap "$capture"
expect_equal "$(tshark -n -r "$capture" -T fields -e infiniband.bth.opcode | sort -nu | xargs)" "$(seq -s ' ' 0 17)"
expect_equal "$(count_frames "$capture" "$faulty")" 0
frames=$(count_frames "$capture" frame)
expect_equal "$(count_wrong_icrcs "$capture")" "0 of $frames"

# Both notice when the first frame's IP length is spoiled; the file's headers take 40 bytes.
printf '\x7f' | dd of="$capture" bs=1 seek=$((40 + 16)) conv=notrunc status=none
expect_equal "$(count_frames "$capture" "$faulty")" 1
expect_equal "$(count_wrong_icrcs "$capture")" "1 of $frames"
