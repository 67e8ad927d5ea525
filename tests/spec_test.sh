#!/bin/bash
# The generator puts fields where a spec file says, and names the line of each mistake.
. tests/common.sh

generate() {
    printf '%b' "$2" >"$SCRATCH/test.spec"
    expect_status "$1" "$BUILD/tools/spec-generator" c "$SCRATCH/test.spec"
}

expect_mistake() {
    generate 1 "$1"
    expect_text "$SCRATCH/err" "test.spec:$2"
}

layouts='# Both byte orders.\n\nlayout big 4 be\n  high u12 at 0.4\n  low u20 at 1.0 "Unaligned"\n'
layouts+='layout little 4 le\n  low u12\n  high u20\n'
generate 0 "${layouts//\\n/\\r\\n}"
mv "$SCRATCH/out" "$SCRATCH/from_crlf.h"
generate 0 "$layouts"
cmp "$SCRATCH/out" "$SCRATCH/from_crlf.h"

cc -x c -include "$SCRATCH/from_crlf.h" -o "$SCRATCH/places" - <<'C'
#include <stdio.h>
int main(void)
{
    uint8_t bytes[4] = {0x12, 0x34, 0x56, 0x78};
    struct vb_big big = vb_big_unpack(bytes);
    struct vb_little little = vb_little_unpack(bytes);
    vb_big_pack(&(struct vb_big){.high = 0xabc, .low = 0xdef01}, bytes);
    printf("%x %x %x %x ", big.high, big.low, little.low, little.high);
    printf("%02x%02x%02x%02x", bytes[0], bytes[1], bytes[2], bytes[3]);
}
C
expect_equal "$("$SCRATCH/places")" "123 45678 412 78563 abcdef01"

expect_mistake 'layout a 2 le\n  x u9\n  y u2 at 1.0\n' '3: field overlaps: x'
expect_mistake 'layout a 2 le\n  x u9\n  y u8\n' '3: field lies outside: a'
expect_mistake 'layout a 2 middle\n' '1: unknown byte order: middle'
expect_mistake 'record a\n  x colour\n' '2: unknown type: colour'
expect_mistake 'enum a 2\n\nrecord b extends a\n' '3: not an earlier record: a'
expect_mistake 'record a extends a\n' '1: not an earlier record: a'
expect_mistake 'enum a 2\n  FOUR 4\n' '2: value is too wide for: a'
expect_mistake 'const A 1\n\nconst A 2\n' '3: defined twice: A'
expect_mistake 'const A one\n' '1: not a number: one'
expect_mistake '  x u8\n' '1: indented line belongs to nothing: x'
