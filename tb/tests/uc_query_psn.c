#include "tb/test.h"

enum { MTU = 256 };

static void expect_next_psn(struct vb_end *end, const struct vb_rule *packets)
{
    VB_CHECK_EQUAL(vb_query(end).send_psn, vb_nth_psn(end, packets->hits));
}

static void resume(struct vb_end *end, const struct vb_rule *packets)
{
    const uint32_t psn = vb_query(end).send_psn;
    const uint32_t before = packets->hits;

    vb_move(end, VB_QP_STATE_RTS);
    vb_transfer(end, VB_WORK());
    VB_CHECK_EQUAL(packets->last_packet.header.psn, vb_psn(psn + packets->hits - before - 1));
}

VB_TEST(uc_query_psn,
        "After a drain or a flush, a UC QP's query gives the PSN of its next new packet",
        .features = VB_FEATURE_UC | VB_FEATURE_SQE)
{
    struct vb_end *end = vb_make_pair(VB_QP(.type = VB_QP_TYPE_UC, .mtu = MTU)).a;
    struct vb_region *region = vb_make_region(end->host, VB_REGION());
    struct vb_rule *packets = vb_count_frames(end, VB_ALL);
    struct vb_modify_qp_command drain = vb_change_to_drain(end);

    for (unsigned i = 0; i < 40; i++)
        vb_start(end, VB_WORK(.opcode = VB_WR_WRITE, .length = 12 * MTU));
    vb_wait_for_hits(packets, 2);
    vb_modify(end, &drain);
    vb_expect_event(end->host, VB_EVENT_TYPE_SQ_DRAINED, end->qp.number);
    expect_next_psn(end, packets);
    resume(end, packets);

    /* Some packets of the failing message have left, and those behind it have been fetched. */
    for (uint32_t whole = 0; whole < 6; whole += 5) {
        vb_post(end,
                VB_WORK(.opcode = VB_WR_WRITE, .bad_local_key = true, .no_doorbell = true,
                        VB_LOCAL(vb_slice(region, 0, whole * MTU), vb_slice(region, 0, 3 * MTU))));
        vb_post(end, VB_WORK(.opcode = VB_WR_WRITE, .length = 2 * MTU));
        vb_expect_send(end, VB_WC_LOCAL_PROTECTION);
        vb_expect_send(end, VB_WC_FLUSHED);
        expect_next_psn(end, packets);
        resume(end, packets);
    }

    for (unsigned i = 0; i < 40; i++)
        vb_post(end, VB_WORK(.opcode = VB_WR_WRITE, .length = 12 * MTU));
    vb_wait_for_hits(packets, packets->hits + 2);
    vb_move(end, VB_QP_STATE_ERR);
    VB_CHECK(vb_drain(end) > 0);
    expect_next_psn(end, packets);
}
