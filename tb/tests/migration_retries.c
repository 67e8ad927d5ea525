#include "tb/test.h"

enum { RETRIES = 2 };

static bool is_on_first_path(const struct vb_packet *packet, void *unused)
{
    (void)unused;
    return !packet->header.migrated;
}

VB_TEST(migration_retries, "An armed QP whose retries run out migrates, and has them all again")
{
    struct vb_pair pair = vb_make_pair(VB_QP(.timeout = 7, .retry_count = RETRIES));

    vb_arm_paths(pair);
    struct vb_rule *dead = vb_on_frames(
        VB_FRAMES(.from = pair.a, .filter = is_on_first_path, .faults = VB_FRAME_DROP));
    vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_READ));
    VB_CHECK_EQUAL(vb_remove_rule(dead), 1 + RETRIES);
    vb_expect_event(pair.a->host, VB_EVENT_TYPE_MIGRATED, pair.a->qp.number);
    vb_expect_event(pair.b->host, VB_EVENT_TYPE_MIGRATED, pair.b->qp.number);
    vb_settle();

    /* With both paths dead it fails after two rounds. */
    vb_arm_paths(pair);
    dead = vb_on_frames(VB_FRAMES(.from = pair.a, .faults = VB_FRAME_DROP));
    vb_post(pair.a, VB_WORK());
    vb_expect_send(pair.a, VB_WC_RETRY_EXCEEDED);
    VB_CHECK_EQUAL(dead->hits, 2 * (1 + RETRIES));
    vb_expect_event(pair.a->host, VB_EVENT_TYPE_MIGRATED, pair.a->qp.number);
}
