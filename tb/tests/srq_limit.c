#include "tb/test.h"

enum { POSTED = 6, LIMIT = 3 };

static unsigned events_after_message(struct vb_pair pair, struct vb_shared *srq)
{
    vb_perform(pair.a, VB_WORK());
    vb_expect_receive(pair.b, VB_WC_SUCCESS);
    vb_settle();
    return vb_take_events(srq->host, VB_EVENT_TYPE_SRQ_LIMIT, srq->srq.number);
}

/* Whether the message counts as before or after them, it leaves enough receives. */
static void post_and_arm_during_a_message(uint32_t reads_before)
{
    struct vb_shared *srq = vb_make_srq(vb_host(1), VB_SRQ(.depth = 7));
    struct vb_pair pair = vb_connect_to_srq(srq, VB_QP(.timeout = 0));
    struct vb_rule *late =
        vb_on_bursts(srq->host, VB_BURSTS(.client = VB_READ_CLIENT_CLAIM, .skip = reads_before,
                                          .count = 1, .fault = VB_BUS_LATE));

    for (unsigned i = 0; i < LIMIT; i++)
        vb_share(srq, VB_WORK());
    vb_post(pair.a, VB_WORK());
    vb_sleep(VB_LATE_CYCLES / 2);
    vb_share(srq, VB_WORK());
    VB_CHECK_EQUAL(vb_try_limit(srq, LIMIT), VB_COMMAND_STATUS_OK);
    vb_remove_rule(late);

    vb_expect_send(pair.a, VB_WC_SUCCESS);
    vb_expect_receive(pair.b, VB_WC_SUCCESS);
    vb_settle();
    VB_CHECK_EQUAL(vb_take_events(srq->host, VB_EVENT_TYPE_SRQ_LIMIT, srq->srq.number), 0);
    VB_CHECK_EQUAL(events_after_message(pair, srq), 1);
}

/* The driver would not pass it on. */
static void refuse_limit(struct vb_shared *srq)
{
    const struct vb_modify_srq_command change = {
        .opcode = VB_COMMAND_OPCODE_MODIFY_SRQ, .number = srq->srq.number, .limit = UINT16_MAX};
    uint8_t command[VB_COMMAND_BYTES];

    vb_modify_srq_command_pack(&change, command);
    VB_CHECK_EQUAL(vb_run_command(&srq->host->device, command, NULL), VB_COMMAND_STATUS_BAD_VALUE);
}

VB_TEST(srq_limit,
        "The limit event comes once, when fewer receives are left, and disarms the limit",
        .features = VB_FEATURE_SRQ)
{
    struct vb_shared *srq = vb_make_srq(vb_host(1), VB_SRQ(.depth = 7));
    struct vb_pair pair = vb_connect_to_srq(srq, VB_QP());

    for (unsigned i = 0; i < POSTED; i++)
        vb_share(srq, VB_WORK());
    VB_CHECK_EQUAL(vb_try_limit(srq, LIMIT), VB_COMMAND_STATUS_OK);
    refuse_limit(srq);
    for (unsigned left = POSTED - 1; left >= LIMIT - 2; left--) {
        VB_CHECK_EQUAL(events_after_message(pair, srq), left == LIMIT - 1);
        VB_CHECK_EQUAL(vb_query_shared(srq).limit, left >= LIMIT ? LIMIT : 0);
    }

    /* A limit that is passed already waits for the next message; a limit of 0 disarms. */
    vb_share(srq, VB_WORK());
    vb_try_limit(srq, POSTED);
    VB_CHECK_EQUAL(events_after_message(pair, srq), 1);
    vb_try_limit(srq, POSTED);
    vb_try_limit(srq, 0);
    VB_CHECK_EQUAL(events_after_message(pair, srq), 0);

    for (uint32_t reads_before = 0; reads_before < 2; reads_before++)
        post_and_arm_during_a_message(reads_before);
}
