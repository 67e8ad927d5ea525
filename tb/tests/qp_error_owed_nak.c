#include "tb/test.h"

enum { LENGTH = 100 };

VB_TEST(qp_error_owed_nak,
        "A move to ERR silences a failed QP whose NAK waits behind a read, and frees its event")
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP());
    struct vb_end *end = puppet->end;
    struct vb_sge target = vb_slice(vb_make_region(end->host, VB_REGION()), 0, LENGTH);
    struct vb_sge forbidden = vb_flawed_slice(end->host, VB_FLAW_KEY_BYTE, 0);

    vb_fix_latency(end->host, 20);
    struct vb_rule *late = vb_on_bursts(
        end->host, VB_BURSTS(.client = VB_READ_CLIENT_PAYLOAD, .count = 1, .fault = VB_BUS_LATE));
    vb_say_request(puppet, VB_BTH_OPCODE_READ_REQUEST, 0, 0, target);
    vb_wait_for_hits(late, 1);
    vb_say_request(puppet, VB_BTH_OPCODE_WRITE_ONLY, 1, forbidden.length, forbidden);
    vb_puppet_expect_silence(puppet, VB_LATE_CYCLES / 4);
    VB_CHECK_EQUAL(vb_take_events(end->host, VB_EVENT_TYPE_QP_ACCESS_ERROR, end->qp.number), 0);

    vb_move(end, VB_QP_STATE_ERR);
    vb_expect_failed(end, VB_EVENT_TYPE_QP_ACCESS_ERROR);
    vb_puppet_expect_silence(puppet, VB_QUIET_CYCLES);
}
