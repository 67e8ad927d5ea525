#include "sim/wire.h"
#include "tb/test.h"

static uint8_t frame[VB_MAX_FRAME_BYTES];

/* The first send that the QP expects, with one field of its header changed. */
#define SEND_WITH(field, value)                                                                    \
    do {                                                                                           \
        struct vb_packet packet = good;                                                            \
        packet.header.field = (value);                                                             \
        vb_puppet_send_bytes(puppet, frame, vb_build_frame(&packet, frame));                       \
    } while (0)

VB_TEST(frames_dropped, "Frames that are damaged, foreign or not RC are dropped in silence")
{
    enum { CNP = 0x81 };
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP());
    struct vb_packet good = vb_puppet_packet(puppet, VB_BTH_OPCODE_SEND_ONLY, puppet->first_psn);

    good.length = 0;
    vb_receive(puppet->end, VB_WORK());

    SEND_WITH(destination_mac, good.header.destination_mac ^ 0x100);
    SEND_WITH(ethertype, 0x86dd);
    SEND_WITH(ip_protocol, 6);
    SEND_WITH(fragment, 1);
    SEND_WITH(source_ipv4, good.header.source_ipv4 ^ 0x100);
    SEND_WITH(destination_ipv4, good.header.destination_ipv4 ^ 0x100);
    SEND_WITH(destination_port, VB_ROCE_UDP_PORT + 1);
    SEND_WITH(transport_version, 1);
    SEND_WITH(pkey, 0x8001);
    SEND_WITH(qpn, good.header.qpn + 1);
    SEND_WITH(qpn, good.header.qpn | 1 << 23);
    SEND_WITH(opcode, VB_UC(SEND_ONLY));
    SEND_WITH(opcode, VB_UD(SEND_ONLY));
    SEND_WITH(opcode, CNP);
    SEND_WITH(opcode, VB_BTH_OPCODE_ATOMIC_ACKNOWLEDGE);

    size_t length = vb_build_frame(&good, frame);
    for (size_t cut = 1; cut < length; cut += 8)
        vb_puppet_send_bytes(puppet, frame, length - cut);
    frame[length - 1] ^= 0x80;
    vb_puppet_send_bytes(puppet, frame, length);
    vb_wire_seal(frame, VB_MAX_FRAME_BYTES - 2);
    vb_puppet_send_bytes(puppet, frame, VB_MAX_FRAME_BYTES - 2);

    vb_puppet_expect_silence(puppet, VB_QUIET_CYCLES);
    vb_expect_nothing(puppet->end, 0);

    /* Padded to Ethernet's least length, the frame itself is good. */
    VB_CHECK(vb_build_frame(&good, frame) < 60);
    vb_puppet_send_bytes(puppet, frame, 60);
    vb_hear_ack(puppet, 0);
    VB_CHECK_EQUAL(vb_expect_receive(puppet->end, VB_WC_SUCCESS).length, 0);
}
