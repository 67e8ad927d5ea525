#include "tb/test.h"

static void fail(enum vb_qp_type type, enum vb_read_client client, const struct vb_work *work)
{
    struct vb_end *end = vb_make_pair(VB_QP(.type = type)).a;
    struct vb_rule *error = vb_fail_next_read(end->host, client);

    vb_post(end, work);
    vb_post(end, VB_WORK());
    vb_expect_send(end, VB_WC_LOCAL_QP_OP);
    vb_expect_send(end, VB_WC_FLUSHED);
    VB_CHECK_EQUAL(vb_remove_rule(error), 1);
    VB_CHECK_EQUAL(vb_query(end).state, vb_has_sqe(end) ? VB_QP_STATE_SQE : VB_QP_STATE_ERR);
}

VB_TEST(bus_error_extension, "A bus error on the extension fails the request that lies there",
        .formats = VB_ONLY(HNS))
{
    struct vb_sge piece = vb_slice(vb_make_region(vb_host(0), VB_REGION()), 0, 10);

    fail(VB_QP_TYPE_RC, VB_READ_CLIENT_SEND_EXTENSION,
         VB_WORK(.opcode = VB_WR_WRITE, VB_LOCAL(piece, piece, piece)));
    fail(VB_QP_TYPE_RC, VB_READ_CLIENT_SEND_EXTENSION, VB_WORK(.is_inline = true));
    fail(VB_QP_TYPE_UD, VB_READ_CLIENT_SEND_EXTENSION, VB_WORK());
    fail(VB_QP_TYPE_RC, VB_READ_CLIENT_SCATTER_EXTENSION,
         VB_WORK(.opcode = VB_WR_READ, VB_LOCAL(piece, piece, piece)));
}
