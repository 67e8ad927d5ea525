#include "tb/test.h"

enum { ENTRY_BYTES = 50 };

VB_TEST(srq_short_list, "A short list in the SRQ slot of a long one ends where it should",
        .features = VB_FEATURE_SRQ)
{
    enum { LONGEST = 7 };
    struct vb_shared *srq = vb_make_srq(vb_host(1), VB_SRQ(.depth = 1, .sges = LONGEST));
    struct vb_pair pair = vb_connect_to_srq(srq, VB_QP(.type = vb_first_unreliable_type()));

    /* On UC and UD the QP survives each error. */
    for (uint32_t sges = LONGEST; sges > 0; sges--) {
        for (uint32_t excess = 0; excess <= 1; excess++) {
            vb_share(srq,
                     VB_WORK(.length = vb_receive_bytes(pair.b, sges * ENTRY_BYTES), .sges = sges));
            vb_perform(pair.a, VB_WORK(.length = sges * ENTRY_BYTES + excess));
            vb_expect_receive(pair.b, excess ? VB_WC_LOCAL_LENGTH : VB_WC_SUCCESS);
        }
    }

    pair = vb_connect_to_srq(srq, VB_QP());
    vb_share(srq, VB_WORK(.length = ENTRY_BYTES));
    vb_post_doomed(pair.a, VB_WORK(.length = ENTRY_BYTES + 1), VB_WC_REMOTE_INVALID_REQUEST);
    vb_expect_receive(pair.b, VB_WC_LOCAL_LENGTH);
}
