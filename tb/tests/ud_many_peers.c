#include "tb/test.h"

enum { PEERS = 4, ROUNDS = 3 };

VB_TEST(ud_many_peers, "One UD QP sends through several address handles, and hears from each peer")
{
    struct vb_end *hub = vb_make_datagram_end(vb_host(0), VB_QP());
    struct vb_end *peers[PEERS];
    struct vb_address *outward[PEERS];
    struct vb_address *inward[PEERS];
    struct vb_rule *packets = vb_count_frames(hub, VB_ALL);

    for (unsigned i = 0; i < PEERS; i++) {
        peers[i] = vb_make_datagram_end(vb_host(i % 2), VB_QP(.qkey = 100 + i));
        outward[i] = vb_make_address(hub->host, VB_ADDRESS(peers[i]->host, .hop_limit = 10 + i));
        inward[i] = vb_make_address(peers[i]->host, VB_ADDRESS(hub->host));
    }
    for (unsigned turn = 0; turn < ROUNDS * PEERS; turn++) {
        unsigned i = turn % PEERS;
        vb_receive(peers[i], VB_WORK(.length = 200));
        vb_perform(hub, VB_WORK(.to = peers[i], .address = outward[i]));
        VB_CHECK_EQUAL(packets->last_packet.header.hop_limit, 10 + i);
        VB_CHECK_EQUAL(vb_expect_receive(peers[i], VB_WC_SUCCESS).source_qp, hub->qp.number);

        vb_receive(hub, VB_WORK(.length = 200));
        vb_perform(peers[i], VB_WORK(.to = hub, .address = inward[i]));
        VB_CHECK_EQUAL(vb_expect_receive(hub, VB_WC_SUCCESS).source_qp, peers[i]->qp.number);
    }
}
