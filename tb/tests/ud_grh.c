#include "tb/test.h"

enum { LENGTH = 100, UNTOUCHED = VB_GRH_BYTES - VB_IP_HEADER_BYTES, MARK = 0x5a };

VB_TEST(ud_grh, "A UD receive starts with the IP header, and its CQE names the sender")
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.type = VB_QP_TYPE_UD));
    struct vb_region *region = vb_make_region(puppet->end->host, VB_REGION());
    const uint32_t cuts[] = {0, 7, UNTOUCHED, 33, VB_GRH_BYTES, 41};

    for (unsigned i = 0; i < VB_COUNT(cuts); i++) {
        memset(region->bytes, MARK, VB_GRH_BYTES);
        vb_receive(puppet->end,
                   VB_WORK(VB_LOCAL(vb_slice(region, 0, cuts[i]), vb_slice(region, cuts[i], 200))));
        struct vb_packet packet = vb_puppet_packet(puppet, VB_UD(SEND_ONLY), i);
        packet.header.traffic_class = vb_between(0, UINT8_MAX);
        packet.header.source_ipv4 = vb_between(0, UINT32_MAX);
        packet.header.source_mac = vb_random_next(vb_stream()) >> 16;
        packet.deth.source_qpn = vb_between(0, 0xffffff);
        packet.length = LENGTH;
        uint8_t frame[VB_MAX_FRAME_BYTES];
        vb_puppet_send_bytes(puppet, frame, vb_build_frame(&packet, frame));

        struct vb_wc completion = vb_expect_receive(puppet->end, VB_WC_SUCCESS);
        VB_CHECK_EQUAL(completion.length, VB_GRH_BYTES + LENGTH);
        VB_CHECK(completion.has_grh);
        VB_CHECK_EQUAL(completion.source_qp, packet.deth.source_qpn);
        if (vb_format_has(puppet->end->host->format, VB_FEATURE_SOURCE_MAC))
            VB_CHECK_EQUAL(completion.source_mac, packet.header.source_mac);
        for (unsigned at = 0; at < UNTOUCHED; at++)
            VB_CHECK_EQUAL(region->bytes[at], MARK);
        VB_CHECK(memcmp(region->bytes + UNTOUCHED, frame + VB_ETHERNET_HEADER_BYTES,
                        VB_IP_HEADER_BYTES) == 0);
    }
}
