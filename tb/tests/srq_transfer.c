#include "tb/test.h"

VB_TEST(srq_transfer, "RC, UC and UD QPs receive from one small SRQ for several laps",
        .features = VB_FEATURE_SRQ)
{
    struct vb_shared *srq = vb_make_srq(vb_host(1), VB_SRQ(.depth = 7));
    struct vb_end *senders[VB_QP_TYPE_UD + 1];

    const bool has_uc = vb_first_unreliable_type() == VB_QP_TYPE_UC;
    for (enum vb_qp_type type = VB_QP_TYPE_RC; type <= VB_QP_TYPE_UD; type++)
        senders[type] =
            vb_connect_to_srq(
                srq, VB_QP(.type = type == VB_QP_TYPE_UC && !has_uc ? VB_QP_TYPE_RC : type))
                .a;
    for (unsigned round = 0; round < 4; round++)
        for (unsigned i = 0; i < VB_COUNT(senders); i++)
            vb_start_mix(senders[i], 4, 2500);
    for (unsigned i = 0; i < VB_COUNT(senders); i++)
        vb_finish(senders[i]);

    VB_CHECK_EQUAL(vb_query_shared(srq).taken, 4 * (3 + 3 + 4));
    VB_CHECK_EQUAL(vb_shared_outstanding(srq), 0);
}
