#include "tb/test.h"

enum { QKEY = 0x1234abcd };

VB_TEST(ud_qkey, "A datagram with a wrong Q_Key is dropped; the top bit stands for the QP's own")
{
    struct vb_pair pair = vb_make_pair(VB_QP(.type = VB_QP_TYPE_UD, .qkey = QKEY));
    struct vb_rule *packets = vb_count_frames(pair.a, VB_ALL);

    vb_receive(pair.b, VB_WORK(.length = 200));
    vb_perform(pair.a, VB_WORK(.qkey = QKEY ^ 1U << vb_between(0, 30)));
    vb_perform(pair.a, VB_WORK(.qkey = VB_CONTROLLED_QKEY | 5, .length = 11));
    VB_CHECK_EQUAL(packets->last_packet.deth.qkey, QKEY);
    VB_CHECK_EQUAL(vb_expect_receive(pair.b, VB_WC_SUCCESS).length, VB_GRH_BYTES + 11);

    vb_modify(pair.b,
              &(struct vb_modify_qp_command){.attributes = VB_QP_ATTRIBUTE_QKEY, .qkey = 7});
    VB_CHECK_EQUAL(vb_query_fully(pair.b).path.peer_ipv4_or_qkey, 7);
    vb_receive(pair.b, VB_WORK(.length = 200));
    vb_perform(pair.a, VB_WORK(.qkey = QKEY));
    vb_perform(pair.a, VB_WORK(.qkey = 7, .length = 12));
    VB_CHECK_EQUAL(vb_expect_receive(pair.b, VB_WC_SUCCESS).length, VB_GRH_BYTES + 12);

    VB_CHECK_EQUAL(vb_host_counter(pair.b->host, VB_COUNTER_QKEY_VIOLATIONS), 2);
}
