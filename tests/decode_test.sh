#!/bin/bash
# decode names what the stock providers wrote, and reads the same from every kind of dump.
. tests/common.sh

# posted FORMAT NAME: the ring bytes of that request of the vectors.
posted() {
    jq -rn --arg name "$2" 'first(inputs | select(.name == $name)) | .mem[] |
        select(.region == "qp" or .region == "srq") | .hex' "tests/vectors/$1.jsonl" | xxd -r -p
}

decode() { "$VERBATIM" decode "$@" | tr -s ' '; }

# Each request that a provider accepted shows its own addresses, keys and lengths.
for format in irdma mlx5 mlx4 hns; do
    checked=0
    while read -r kind hex address key length; do
        decode --format $format "$kind" <<<"$hex" >"$SCRATCH/fields"
        for field in "address $address" "key $key" "length $length"; do
            expect_text "$SCRATCH/fields" " $field"
        done
        checked=$((checked + 1))
    done < <(jq -r 'select(.scenario == "rc" and .ret == 0 and (.wr | length) == 1) |
        select(.kind == "post_recv" or (.wr[0].opcode // "" | test("^(SEND|RDMA_.*)$"))) |
        select(.wr[0].flags // [] | index("INLINE") | not) | .wr[0].sge[-1] as $sge |
        [.mem[] | select(.region == "qp") | .hex] as $ring |
        select($sge.length > 0 and ($ring | length) == 1) |
        [if .kind == "post_recv" then "rqe" else "wqe" end, $ring[0], $sge.addr, $sge.lkey,
         $sge.length] | @tsv' "tests/vectors/$format.jsonl" |
        while read -r -a words; do
            ((words[4] < 10)) || words[4]=$(printf '0x%x (%d)' "${words[4]}" "${words[4]}")
            echo "${words[*]}"
        done)
    ((checked >= 5)) || fail "only $checked requests of $format were checked"
done

# expect_fields FORMAT KIND NAME FIELD...
expect_fields() {
    posted "$1" "$3" | decode --format "$1" "$2" >"$SCRATCH/fields"
    for field in "${@:4}"; do
        expect_text "$SCRATCH/fields" " $field"
    done
}
expect_fields mlx5 wqe cmp_swap 'swap_or_add 0x2122232425262728' 'compare 0x1112131415161718' 'length 8'
expect_fields mlx5 wqe bind_mw_type2 '(UMR)' 'start 0x112233441000' 'remote_write 1' 'key 0x5200'
expect_fields irdma wqe bind_mw_type1 'window_key 0xabcd01' 'parent_key 0x5300' 'length 0x2000'
expect_fields mlx5 srq-wqe srq_3sge 'next 3' 'address 0x112233442020'
for format in irdma mlx5; do
    expect_fields $format ud-wqe ud_send_3sge 'qkey 0x12345678' '(1110)' 'address 0x112233442020'
    expect_fields $format ud-wqe ud_send_inline_8 '01 02 03 04 05 06 07 08'
done

expect_fields mlx4 wqe cmp_swap 'swap_or_add 0x2122232425262728' 'compare 0x1112131415161718'
expect_fields mlx4 wqe bind_mw_type2 '(BIND)' 'address 0x112233441000' 'type_2 1' 'strong_order 1'
expect_fields mlx4 wqe local_inv '(LOCAL_INVALIDATE)' 'mlx4_invalidate at +16'
expect_fields mlx4 wqe send_inline_48 'length 0x2c (44)' 'inline data at +68' '2d 2e 2f 30'
expect_fields mlx4 srq-wqe srq_3sge 'next 3' 'address 0x112233442020'
expect_fields mlx4 ud-wqe ud_send_3sge 'qkey 0x12345678' '(1110)' 'address 0x112233442020'
expect_fields hns wqe cmp_swap 'swap_or_add 0x2122232425262728' 'remote_key 0xbeef01'
expect_fields hns wqe bind_mw_type2 '(BIND)' 'address 0x112233441000' 'type_2 1'
expect_fields hns wqe send_3sge 'address 0x112233441010' 'in the extension, from entry 0: 1 of hns_data'
expect_fields hns ud-wqe ud_send_3sge 'qkey 0x12345678' '(1110)' 'entry 1: 3 of hns_data'
expect_fields hns ud-wqe ud_send_inline_8 'inline_length 8' 'inline_bytes_6_to_7 0x807'
expect_fields hns srq-wqe srq_3sge 'address 0x112233442020'
expect_text <(decode --format mlx4 wqe <<<"ffffffff$(printf '00%.0s' {1..60})") 'unused part of a slot'

# ring_after FORMAT NAME QUEUE: that ring, as the vectors' scenario has left it after that request.
# Sets SLOT.
ring_after() {
    local offset slots
    jq -c --arg name "$2" -s '(map(.name) | index($name)) as $last | .[:$last + 1] |
        .[map(.kind) | rindex("setup"):][]' "tests/vectors/$1.jsonl" >"$SCRATCH/steps"
    read -r offset slots SLOT < <(jq -r ".$3 // empty | [.off, .slots, .stride] | @tsv" "$SCRATCH/steps")
    head -c $((offset + slots * SLOT)) /dev/zero >"$SCRATCH/buffer"
    jq -r '.mem[]? | select(.region == "qp") | "\(.off) \(.hex)"' "$SCRATCH/steps" |
        while read -r at hex; do xxd -r -p -s "$at" - "$SCRATCH/buffer" <<<"$hex"; done
    tail -c +$((offset + 1)) "$SCRATCH/buffer" | head -c $((slots * SLOT)) >"$SCRATCH/ring"
}

# expect_texts TEXT...: standard input has each.
expect_texts() {
    cat >"$SCRATCH/fields"
    for field in "$@"; do expect_text "$SCRATCH/fields" "$field"; done
}

# A linked WQE is read by the link before it, or by its doorbell, and without either it is not.
for format in tavor arbel; do
    ring_after $format cmp_swap sq
    decode --format $format --slot "$SLOT" wqe "$SCRATCH/ring" |
        expect_texts 'op 0x11 (COMPARE_SWAP), size 4' 'compare 0x1112131415161718' 'op 0x10 (READ)'
    tail -c +$((6 * SLOT + 1)) "$SCRATCH/ring" | head -c 64 >"$SCRATCH/atomic"
    decode --format $format wqe "$SCRATCH/atomic" | expect_texts 'opcode and size are unknown' 'signalled 1'
    ! grep -q mellanox_ "$SCRATCH/fields" || fail "the segments of an unknown opcode were named"
    decode --format $format --link "$(jq -rs '.[-1].mmio[0].hex' "$SCRATCH/steps")" wqe "$SCRATCH/atomic" |
        expect_texts 'swap_or_add 0x2122232425262728' 'key 0xc0de00'
    ring_after $format ud_send_3sge sq
    decode --format $format --slot "$SLOT" ud-wqe "$SCRATCH/ring" |
        expect_texts 'qkey 0x12345678' '(1110)' 'address 0x112233442020'
    ring_after $format recv_3sge rq
    decode --format $format --slot "$SLOT" rqe "$SCRATCH/ring" | expect_texts 'address 0x112233442020'
done
expect_refusal "16 hex digits" decode --format tavor --link 0a wqe
expect_refusal "are linked" decode --format mlx4 --link 0000000a00000002 wqe
expect_refusal "power of two" decode --format tavor --slot 48 wqe

# polled FORMAT NAME: the CQE that the provider was given there.
polled() {
    jq -rn --arg name "$2" 'first(inputs | select(.name == $name)) | .cqe_in[].hex' "tests/vectors/$1.jsonl"
}
for format in mlx4 tavor arbel hns; do
    polled $format recv_send_imm | decode --format $format cqe |
        expect_texts 'qpn 0x123' '_IMMEDIATE)' 'immediate 0x'
    polled $format loc_len | decode --format $format cqe | expect_texts '1 (LOCAL_LENGTH)' 'qpn 0x123'
done

wide=$(printf '00%.0s' {1..32})$(polled mlx4 loc_len)
decode --format mlx4 cqe <<<"$wide" | expect_texts 'first half of a wide slot' '(LOCAL_LENGTH)'
decode --format mlx4 --slot 64 cqe <<<"$wide" | expect_texts 'mlx4_cqe at +32' '(LOCAL_LENGTH)'

# Error CQEs as the kernel's drivers print them, and as the mthca provider does.
words_of() { polled "$1" loc_len | xxd -r -p | xxd "${@:2}" | cut -c 11-45; }
heading='local QP operation err (QPN 000123, WQE @ 00000080, CQN 000045, index 0)'
echo "[ 12.5] <mlx4_ib> dump_cqe: CQE contents $(words_of mlx4 -g4 | xargs)" >"$SCRATCH/mlx4.txt"
printf '[ 12.5] ib_mthca 0000:04:00.0: %s\n' "$heading" "CQE contents $(words_of tavor -g4 | xargs)" \
    >"$SCRATCH/tavor.txt"
{ echo "$heading" && words_of arbel -g4 | xargs -n 1 | awk '{ printf "  [%2x] %s\n", 4 * NR - 4, $1 }'; } \
    >"$SCRATCH/arbel.txt"
{ echo 'infiniband hns_0: error cqe status 0x1:' && words_of hns -e; } | sed 's/^/[ 12.5] /' >"$SCRATCH/hns.txt"
for format in mlx4 tavor arbel hns; do
    expect_equal "$(decode --format $format cqe "$SCRATCH/$format.txt")" \
        "$(polled $format loc_len | decode --format $format cqe)"
done

posted mlx5 send_1sge >"$SCRATCH/wqe"
decode --format mlx5 wqe "$SCRATCH/wqe" >"$SCRATCH/expected"
expect_text "$SCRATCH/expected" " op 0xa (SEND)"
expect_text "$SCRATCH/expected" " qpn 0x123 (291)"

# expect_same [OPTION...]: standard input decodes as the raw bytes did.
expect_same() {
    decode --format mlx5 wqe "$@" | diff "$SCRATCH/expected" - || fail "a dump was misread"
}

# gdb_x FORMAT: what gdb shows of the bytes, as a program's array.
gdb_x() {
    echo "(gdb) x/$1 ring"
    gdb -nx -batch -ex "x/$1 ring" "$SCRATCH/ring.o"
}
{ echo 'unsigned char ring[] = {' && xxd -i <"$SCRATCH/wqe" && echo '};'; } |
    cc -g -c -x c -o "$SCRATCH/ring.o" -

for tool in xxd 'xxd -g1' 'xxd -g4' 'xxd -e' 'xxd -p' 'xxd -u -c32' 'xxd -a -c8' 'xxd -i' \
    'hexdump -C' 'od -Ax -tx1'; do
    $tool <"$SCRATCH/wqe" | expect_same
    { printf '\xef\xbb\xbf$ %s\n\n' "$tool" && $tool <"$SCRATCH/wqe"; } | sed 's/$/ \r/' | expect_same
done
hexdump -C "$SCRATCH/wqe" | sed 's/^/> /' | expect_same
gdb_x 64xb | expect_same
gdb_x 16xw | expect_same --words little
gdb_x 8xg | expect_same --words little
hexdump "$SCRATCH/wqe" | expect_same --words little

gdb_x 16xw | expect_refusal "ambiguous: give --words" decode --format mlx5 wqe
hexdump "$SCRATCH/wqe" | expect_refusal "ambiguous" decode --format mlx5 wqe
xxd -e "$SCRATCH/wqe" | cut -c 1-45 | expect_refusal "ambiguous" decode --format mlx5 wqe
xxd -e "$SCRATCH/wqe" | expect_refusal "little-endian, against" decode --format mlx5 wqe --words big
gdb_x 64ub | expect_refusal "line 2: expected whole bytes in hex" decode --format mlx5 wqe
xxd "$SCRATCH/wqe" | sed 2d | expect_refusal "line 2: the offset is 0x20" decode --format mlx5 wqe
xxd "$SCRATCH/wqe" | sed '2s/ 00/ 0O/' | expect_refusal "line 2: expected" decode --format mlx5 wqe
xxd "$SCRATCH/wqe" | iconv -t UTF-16 | expect_refusal "UTF-16" decode --format mlx5 wqe
{ xxd "$SCRATCH/wqe" && printf '\0'; } | expect_refusal "has a NUL" decode --format mlx5 wqe
hexdump -C "$SCRATCH/wqe" | sed '$d' | expect_refusal "ends at a '*'" decode --format mlx5 wqe

# Any bytes survive each tool. With a seed, so that a failure repeats.
RANDOM=1
for _ in {1..20}; do
    for _ in {1..511}; do printf %02x $((RANDOM % 3 ? RANDOM % 96 + 32 : RANDOM % 256)); done |
        sed 's/$/00/' | xxd -r -p >"$SCRATCH/qp"
    for tool in xxd 'xxd -g1' 'xxd -e' 'hexdump -C'; do
        expect_equal "$($tool "$SCRATCH/qp" | decode qp)" "$(decode qp "$SCRATCH/qp")"
    done
done

# The error CQE as three generations of the kernel print it.
zeros='00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00'
last='00 00 00 00 00 00 88 13 08 00 01 23 00 07 55 d2'
as_bytes() { printf '%s: %s\n' "${1}00000000" "$zeros" "${1}00000010" "$zeros" "${1}00000020" "$zeros" "${1}00000030" "$last"; }
as_words() { as_bytes '' | cut -d : -f 2 | xxd -r -p | xxd -g4 | cut -c 11-45 | sed "s/^/$1/"; }
{ echo '[ 12.5] mlx5_0:dump_cqe:262:(pid 9): dump error cqe' && as_words '[ 12.5] '; } >"$SCRATCH/1.log"
{ echo 'infiniband mlx5_0: dump_cqe:273:(pid 9): dump error cqe' &&
    as_bytes 'Dec 12 10:00:00 node kernel: [ 12.5] '; } >"$SCRATCH/2.log"
{ echo 'infiniband mlx5_0: dump_cqe:277:(pid 0): WC error: 10, Message: remote access error' &&
    as_bytes '[Mon Jun 19 11:17:20 2017] cqe_dump: '; } >"$SCRATCH/3.log"
for log in "$SCRATCH"/?.log; do
    cat "$log" "$log" | decode --format mlx5 cqe >"$SCRATCH/fields"
    for field in 'syndrome 0x13 (REMOTE_ACCESS)' 'op 8 (WRITE)' 'qpn 0x123' 'wqe_index 7' \
        'kind 0xd (REQUEST_ERROR)' '0x88 at +54' 'cqe at byte 64'; do
        expect_text "$SCRATCH/fields" "$field"
    done
done
as_words '' | expect_refusal ambiguous decode --format mlx5 cqe

expect_text <(decode command <<<"11030000 05000000 $(printf '00000000 %.0s' {1..14})" --words big) \
    " state 3 (RTS)"
head -c 20 "$SCRATCH/wqe" | expect_status 2 "$VERBATIM" decode --format mlx5 wqe
expect_text "$SCRATCH/err" "ends after 20 bytes, but its last wqe needs 32"
expect_refusal "give --format" decode wqe "$SCRATCH/wqe"
expect_refusal "irdma has no srq-wqe" decode --format irdma srq-wqe
expect_refusal "unknown kind 'wq'" decode wq
expect_refusal "cannot read $SCRATCH/none" decode qp "$SCRATCH/none"
expect_refusal "no hex dump" decode qp <<<"nothing here"
expect_refusal "longer than" decode qp /dev/zero
printf '00000000  00 00\n*\nfffffffe\n' | expect_refusal "up to 1048576 bytes" decode qp
