#include "tb/test.h"

enum { KEY_LOG = 16 }; /* a GID stands for a handle whose number has that many bits */

static void send_through(struct vb_pair pair, const struct vb_address_config *config)
{
    struct vb_host *host = pair.a->host;
    struct vb_rule *packets = vb_count_frames(pair.a, VB_ALL);
    struct vb_address *address = vb_make_address(host, config);
    struct vb_address changed = *address;

    vb_start(pair.a, VB_WORK(.address = address, .qkey = VB_CONTROLLED_QKEY));
    vb_transfer(pair.a, VB_WORK(.address = address));
    VB_CHECK_EQUAL(packets->last_packet.header.destination_mac, pair.b->host->mac);
    VB_CHECK_EQUAL(packets->last_packet.header.traffic_class, address->traffic_class);
    VB_CHECK_EQUAL(packets->last_packet.header.hop_limit, address->hop_limit);

    /* The hop limit of a WQE that has a GID counts, and else that of the handle. */
    changed.hop_limit++;
    if (address->vector.bytes == 0)
        vb_transfer(pair.a, VB_WORK(.address = &changed));
    vb_remove_rule(packets);
    vb_remove_address(host, address);
}

VB_TEST(ud_addressing,
        "A datagram finds its way by a handle or MAC, a LID, a GID, or a LID and a GID")
{
    vb_open_host(0, VB_HOST(.key_log = KEY_LOG));
    struct vb_pair pair = vb_make_pair(VB_QP(.type = VB_QP_TYPE_UD));
    const struct vb_host *far = pair.b->host;

    send_through(pair, VB_ADDRESS(far, .traffic_class = 0x14));
    send_through(pair, VB_ADDRESS(far, .traffic_class = 0xa8, .by_lid = true, .number = 0xbfff));
    send_through(pair, VB_ADDRESS(far, .traffic_class = 0x5c, .by_lid = true, .without_gid = true));
    send_through(pair, VB_ADDRESS(far, .traffic_class = 0xfc, .by_gid = true, .service_level = 15,
                                  .flow_label = 0xfffff));
}
