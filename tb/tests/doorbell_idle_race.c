#include "tb/test.h"

enum { PAIRS = 8, LATENCY = 20, OFFSETS = 160 };

static struct vb_pair pairs[PAIRS];

static void sweep(void *argument)
{
    struct vb_pair *pair = argument;

    for (unsigned offset = (unsigned)(pair - pairs); offset < OFFSETS; offset += PAIRS) {
        vb_start(pair->a, VB_WORK(.opcode = VB_WR_WRITE));
        vb_sleep(offset);
        vb_start(pair->a, VB_WORK(.opcode = VB_WR_WRITE));
        vb_finish(pair->a);
    }
}

VB_TEST(doorbell_idle_race, "A doorbell at any cycle around a QP's going idle is remembered")
{
    struct vb_task *tasks[PAIRS];

    /* With no timeout, only the doorbell can make the engine look again. */
    for (unsigned i = 0; i < PAIRS; i++)
        pairs[i] = vb_make_pair(VB_QP(.timeout = 0));
    vb_fix_latency(vb_host(0), LATENCY);
    struct vb_rule *writes = vb_count_frames(NULL, VB_BTH_OPCODE_WRITE_ONLY);

    for (unsigned i = 0; i < PAIRS; i++)
        tasks[i] = vb_spawn(sweep, &pairs[i]);
    for (unsigned i = 0; i < PAIRS; i++)
        vb_join(tasks[i]);

    /* A spare doorbell does no harm. */
    for (unsigned i = 0; i < PAIRS; i++)
        vb_ring(pairs[i].a);
    vb_expect_nothing(pairs[0].a, VB_QUIET_CYCLES);
    VB_CHECK_EQUAL(writes->hits, 2 * OFFSETS);
}
