#include "tb/test.h"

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
}
