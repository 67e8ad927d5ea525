#include "tb/test.h"

VB_TEST(qp_query, "A query gives the attributes last set and the PSNs reached, also under traffic")
{
    struct vb_pair pair =
        vb_make_pair(VB_QP(.mtu = 512, .timeout = 13, .retry_count = 5, .rnr_retry = 6,
                           .min_rnr_timer = 9, .max_reads_out = 3, .max_reads_in = 4));
    struct vb_qp_report report = vb_query(pair.a);

    VB_CHECK_EQUAL(report.state, VB_QP_STATE_RTS);
    VB_CHECK_EQUAL(report.access, VB_REMOTE_RIGHTS);
    VB_CHECK_EQUAL(report.peer_qpn, pair.b->qp.number);
    VB_CHECK_EQUAL(report.mtu_log, 9);
    VB_CHECK_EQUAL(report.retry_count, 5);
    VB_CHECK_EQUAL(report.rnr_retry, 6);
    VB_CHECK_EQUAL(report.min_rnr_timer, 9);
    VB_CHECK_EQUAL(report.max_reads_out, 3);
    VB_CHECK_EQUAL(report.max_reads_in, 4);
    VB_CHECK_EQUAL(report.send_psn, vb_nth_psn(pair.a, 0));
    VB_CHECK_EQUAL(report.receive_psn, vb_nth_psn(pair.b, 0));

    /* Each request takes eight PSNs, a read too. */
    for (unsigned i = 0; i < 20; i++)
        vb_start(pair.a, VB_WORK(.opcode = i % VB_OPCODES, .length = 8 * 512));
    for (uint32_t sent = 0; sent < 20 * 8;) {
        uint32_t before = sent;
        sent = vb_psn(vb_query(pair.a).send_psn - pair.a->first_psn);
        VB_CHECK(sent >= before && sent <= 20 * 8);
    }
    vb_finish(pair.a);
    VB_CHECK_EQUAL(vb_query(pair.b).receive_psn, vb_nth_psn(pair.a, 20 * 8));

    struct vb_modify_qp_command change = {
        .attributes = VB_QP_ATTRIBUTE_ACCESS | VB_QP_ATTRIBUTE_MIN_RNR_TIMER,
        .access = VB_RIGHT_REMOTE_READ,
        .min_rnr_timer = 2,
    };
    VB_CHECK_EQUAL(vb_try_modify(pair.a, &change), VB_COMMAND_STATUS_OK);
    report = vb_query(pair.a);
    VB_CHECK_EQUAL(report.state, VB_QP_STATE_RTS);
    VB_CHECK_EQUAL(report.access, VB_RIGHT_REMOTE_READ);
    VB_CHECK_EQUAL(report.min_rnr_timer, 2);
    VB_CHECK_EQUAL(vb_query_fully(pair.a).path.timeout, 13);
}
