/* Recordings with good checksums that ask for too much. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/recorder.h"
#include "sim/replay.h"

static char path[] = "/tmp/verbatim-limits-XXXXXX";

static void write_tape(uint16_t engines, uint64_t last_cycle)
{
    struct vb_sim_error error;
    struct vb_tape *tape = vb_tape_create(path, &error);
    const char *build = vb_recorded_build();

    vb_tape_append(tape, &(struct vb_entry){VB_ENTRY_SIM, engines, .value = VB_DUT_MODEL,
                                            .bytes = build, .length = strlen(build)});
    for (unsigned engine = 0; engine < engines; engine++)
        vb_tape_append(tape, &(struct vb_entry){VB_ENTRY_NODE, .subject = engine});
    vb_tape_append(tape, &(struct vb_entry){VB_ENTRY_MARK, .cycle = last_cycle});
    vb_tape_end_block(tape);
    assert_true(vb_tape_close(tape, &error));
}

static void expect_refusal(const char *cause)
{
    struct vb_replay_result result;
    struct vb_sim_error error;

    assert_false(vb_replay(&(struct vb_replay_options){.path = path}, &result, &error));
    assert_non_null(strstr(error.message, cause));
}

static void too_many_engines(void **state)
{
    (void)state;
    write_tape(1025, 0);
    expect_refusal("1024");
}

static void too_many_cycles(void **state)
{
    (void)state;
    write_tape(1, VB_MAX_RECORDED_CYCLES + 1);
    expect_refusal("longer than 2^40 cycles");
}

static void too_large_a_block(void **state)
{
    enum { BYTES = (16 << 20) + 1 };
    static uint8_t zeros[BYTES];
    static uint8_t packed[BYTES / 16];
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    uint32_t header[] = {
        1, libdeflate_gzip_compress(compressor, zeros, BYTES, packed, sizeof packed), 0};

    (void)state;
    header[2] = libdeflate_crc32(0, header, 2 * sizeof header[0]);
    write_tape(1, 0);
    FILE *file = fopen(path, "ab");
    fwrite(header, sizeof header, 1, file);
    fwrite(packed, header[1], 1, file);
    fclose(file);
    libdeflate_free_compressor(compressor);
    expect_refusal("block 1 holds more than 16 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(too_many_engines),
        cmocka_unit_test(too_many_cycles),
        cmocka_unit_test(too_large_a_block),
    };

    close(mkstemp(path));
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return failures;
}
