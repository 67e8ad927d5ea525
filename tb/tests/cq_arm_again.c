#include "tb/test.h"

/* The completion is solicited, and left in the CQ while that is armed twice. */
static void arm_while_holding(struct vb_pair pair, bool first_solicited, bool second_solicited)
{
    struct vb_cq *cq = pair.b->receive_cq;

    vb_receive(pair.b, VB_WORK());
    vb_perform(pair.a, VB_WORK(.solicited = true));
    vb_sleep(VB_QUIET_CYCLES);
    vb_arm(cq, first_solicited);
    vb_arm(cq, second_solicited);
    vb_expect_event(pair.b->host, VB_EVENT_TYPE_COMPLETION, cq->number);
    vb_sleep(VB_QUIET_CYCLES);
    vb_expect_receive(pair.b, VB_WC_SUCCESS);
    /* The engine may have answered the first before it saw the second. */
    VB_CHECK(vb_count_notifications(pair.b) <= 1);
}

VB_TEST(cq_arm_again,
        "Arming again and again gives one event, if any request was for any completion")
{
    /* Each letter arms the CQ: for any completion, or for a solicited one. */
    static const char *const orders[] = {"a", "aa", "sa", "as", "ssass", "aaaaa", "s", "sssss"};
    struct vb_pair pair = vb_make_pair(VB_QP());

    for (unsigned i = 0; i < VB_COUNT(orders); i++) {
        for (const char *arm = orders[i]; *arm != '\0'; arm++)
            vb_arm(pair.b->receive_cq, *arm == 's');
        vb_transfer(pair.a, VB_WORK());
        vb_transfer(pair.a, VB_WORK());
        VB_CHECK_EQUAL(vb_count_notifications(pair.b), strchr(orders[i], 'a') != NULL);
    }

    /* The last of those arms still stands. */
    vb_transfer(pair.a, VB_WORK(.solicited = true));
    VB_CHECK_EQUAL(vb_count_notifications(pair.b), 1);
    for (unsigned arms = 0; arms < 4; arms++)
        arm_while_holding(pair, arms / 2, arms % 2);
}
