#!/bin/bash
# Input past a stated limit is refused within seconds and in little memory, and the slowest dumps
# within the limits are read as fast. unit/replay_limits_test.c has the limits of recordings.
. tests/common.sh

program=$VERBATIM
bounded() { (ulimit -v 1000000 -t 10 && exec "$program" "$@"); }
VERBATIM=bounded

# ---- Dumps ----

# repeated TEXT BYTES
repeated() { head -c "$2" < <(yes "$1" | tr -d '\n'); }

most_text=$((16 << 20))
repeated ' ' $((most_text + 1)) | expect_refusal "longer than $most_text bytes" decode qp
repeated 00 $most_text | expect_refusal "up to 1048576 bytes" decode qp
head -c $((1 << 20 | 1)) /dev/zero | expect_refusal "up to 1048576 bytes" decode qp
repeated '[]' $most_text | expect_refusal "no hex dump" decode qp
{ echo -n '0: ' && repeated '00  ' $((most_text - 4)); } | expect_refusal "up to 1048576" decode qp

# ---- Coverage files ----

# expect_too_large LIMIT RUNS EDIT: the edit is a jq program on the model of a real file.
expect_too_large() {
    { jq -c ".runs = $2" <<<"$header" && jq -c "$3" <<<"$model"; } | gzip -1 >"$SCRATCH/large.cov"
    expect_refusal "has more than $1" coverage show "$SCRATCH/large.cov"
}

expect_status 0 "$program" run smoke --dut model --coverage "$SCRATCH/real.cov"
header=$(zcat "$SCRATCH/real.cov" | sed -n 1p)
model=$(zcat "$SCRATCH/real.cov" | sed -n 2p)

expect_too_large "1 GiB of runs" 4194304 .
expect_too_large "4,096 sources" 1 '.sources = [range(4097) | {path: tostring, text: ""}]'
expect_too_large "4,096 bytes in a path" 1 '.sources = [{path: ("p" * 4097), text: ""}]'
expect_too_large "2^20 lines" 1 '.sources = [{path: "p", text: ("\n" * 1048577)}]'
expect_too_large "32,768 groups" 1 '.groups = [range(32769) | {}]'
expect_too_large "2^22 points" 1 '.groups = [{points: [["a", 1, "", 4194305]]}]'
expect_too_large "128 MiB of names" 1 '.groups = [{points: [["a" * 4096, 1, "", 32769]]}]'

{ echo "$header" && repeated ' ' $((65 << 20)); } | gzip -1 >"$SCRATCH/long.cov"
expect_refusal "line 2 is longer than 64 MiB" coverage show "$SCRATCH/long.cov"
