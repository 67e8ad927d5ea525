#include "tb/test.h"

VB_TEST(ud_lid, "A datagram may name its destination by a LID, which serves every PD")
{
    struct vb_pair pair = vb_make_pair(VB_QP(.type = VB_QP_TYPE_UD));
    struct vb_rule *packets = vb_count_frames(pair.a, VB_ALL);
    struct vb_host *host = pair.a->host;
    struct vb_address *lid =
        vb_make_address(host, VB_ADDRESS(pair.b->host, .by_lid = true, .number = 0x321,
                                         .traffic_class = 0xb8, .pd = host->pd + 1));

    vb_start(pair.a, VB_WORK(.address = lid, .qkey = VB_CONTROLLED_QKEY));
    vb_transfer(pair.a, VB_WORK(.address = lid));
    VB_CHECK_EQUAL(packets->last_packet.header.traffic_class, lid->traffic_class);
    VB_CHECK_EQUAL(packets->last_packet.header.hop_limit, lid->hop_limit);

    const struct vb_address stale = *lid;
    vb_remove_address(host, lid);
    vb_post_doomed(pair.a, VB_WORK(.address = &stale), VB_WC_LOCAL_QP_OP);
}
