#!/bin/bash
# The driver's sizing rules give what the stock providers grant and build, for seeded requests.
. tests/common.sh
. tests/verbs/common.sh

cc -std=c11 -D_GNU_SOURCE -I. -I"$BUILD/gen" -O1 -Wall -Wextra -Werror -o "$SCRATCH/sweep" \
    tests/verbs/sizing/sweep.c tests/verbs/rig.c "$BUILD"/obj/driver/*.o -libverbs
for format in "${FORMATS[@]}"; do
    expect_status 0 "$VERBATIM" exec --dut model --format "$format" -- "$SCRATCH/sweep" "$format" \
        "${SEED:-1}" "${REQUESTS:-30}"
done
