#include "tb/test.h"

VB_TEST(ud_lid, "A datagram may name its destination by a LID, which serves every PD")
{
    struct vb_host *host = vb_host(0);
    struct vb_address *lid = vb_make_address(
        host, VB_ADDRESS(vb_host(1), .by_lid = true, .number = 0x321, .pd = host->pd + 1));
    struct vb_pair pair = vb_make_pair(VB_QP(.type = VB_QP_TYPE_UD));
    const struct vb_address kept = vb_keep_address(host, lid);

    vb_transfer(pair.a, VB_WORK(.address = &kept));
    vb_remove_address(host, lid);
    if (vb_names_handle(pair.a, &kept))
        vb_post_doomed(pair.a, VB_WORK(.address = &kept), VB_WC_LOCAL_QP_OP);
}
