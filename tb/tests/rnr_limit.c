#include "tb/test.h"

enum { FOR_EVER = 7 };

static void run_out(uint8_t retries, const struct vb_work *work)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.rnr_retry = retries, .min_rnr_timer = 1));
    struct vb_rule *naks = vb_count_rnr_naks(pair.b);

    vb_post_doomed(pair.a, work, VB_WC_RNR_RETRY_EXCEEDED);
    VB_CHECK_EQUAL(naks->hits, 1 + retries);
    VB_CHECK_EQUAL(vb_query(pair.b).state, VB_QP_STATE_RTS);
}

/* Posts the receive only after so many NAKs. */
static void keep_waiting(struct vb_pair pair, uint32_t refusals)
{
    struct vb_rule *naks = vb_count_rnr_naks(pair.b);

    vb_post(pair.a, VB_WORK());
    vb_wait_for_hits(naks, refusals);
    vb_receive(pair.b, VB_WORK());
    vb_expect_send(pair.a, VB_WC_SUCCESS);
    vb_expect_receive(pair.b, VB_WC_SUCCESS);
}

VB_TEST(rnr_limit, "RNR retries run out as counted, start afresh after a success, and 7 never ends")
{
    run_out(0, VB_WORK());
    run_out(2, VB_WORK(.opcode = VB_WR_WRITE_IMMEDIATE, .length = 2500));
    run_out(4, VB_WORK(.opcode = VB_WR_WRITE_IMMEDIATE, .length = 2500));
    run_out(6, VB_WORK(.opcode = VB_WR_SEND_IMMEDIATE, .length = 2500));

    struct vb_pair twice = vb_make_pair(VB_QP(.rnr_retry = 2, .retry_count = 0));
    keep_waiting(twice, 2);
    keep_waiting(twice, 2);
    keep_waiting(vb_make_pair(VB_QP(.rnr_retry = FOR_EVER, .retry_count = 0, .min_rnr_timer = 1)),
                 12);
}
