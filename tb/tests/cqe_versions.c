#include "tb/test.h"

enum { USER_INDEX_OF_NO_SRQ = 0 };

/* The CQ is new, and each call makes one CQE. */
static uint32_t user_index_of_receive(struct vb_shared *srq, bool version_0)
{
    struct vb_end *end = vb_make_end(vb_host(1), VB_QP(.srq = srq, .cqe_version_0 = version_0));
    struct vb_pair pair =
        vb_connect(vb_make_end(vb_host(0), VB_QP(.cqe_version_0 = version_0)), end);

    vb_transfer(pair.a, VB_WORK());
    uint32_t index = vb_mlx5_cqe_unpack(end->receive_cq->ring.memory.host).user_index;
    vb_exchange(pair, VB_OPCODES, 500);
    return index;
}

VB_TEST(cqe_versions, "A CQE of version 0 names its SRQ, and one of version 1 its QP's user index",
        .features = VB_FEATURE_CQE_VERSION_0)
{
    struct vb_shared *srq = vb_make_srq(vb_host(1), VB_SRQ());

    VB_CHECK_EQUAL(user_index_of_receive(NULL, true), USER_INDEX_OF_NO_SRQ);
    VB_CHECK_EQUAL(user_index_of_receive(srq, true), srq->srq.number);
    VB_CHECK(user_index_of_receive(NULL, false) != USER_INDEX_OF_NO_SRQ);
    VB_CHECK(user_index_of_receive(srq, false) != srq->srq.number);
}
