#include "tb/test.h"

enum { MTU = 256, PAGE_LOG = 21, LATENCY = 4, PSN_WINDOW = 1 << 23, MANY_PACKETS = 1022 };

static const struct vb_sge REMOTE = {.address = VB_PUPPET_ADDRESS, .key = VB_PUPPET_KEY};

/* A read takes all of the window but one PSN, so of two sends behind it only the first may go. */
static void fill_window(struct vb_region *region)
{
    struct vb_puppet *puppet = vb_make_puppet(region->host, VB_QP(.mtu = MTU, .timeout = 0));
    const struct vb_sge whole = vb_slice(region, 0, (PSN_WINDOW - 1U) * MTU);

    vb_post(puppet->end, VB_WORK(.opcode = VB_WR_READ, .remote = REMOTE, VB_LOCAL(whole)));
    vb_post(puppet->end, VB_WORK());
    vb_post(puppet->end, VB_WORK());
    vb_hear_request(puppet, VB_BTH_OPCODE_READ_REQUEST, 0);
    vb_hear_request(puppet, VB_BTH_OPCODE_SEND_ONLY, PSN_WINDOW - 1);
    vb_puppet_expect_silence(puppet, VB_QUIET_CYCLES);
    vb_move(puppet->end, VB_QP_STATE_ERR);
    VB_CHECK_EQUAL(vb_drain(puppet->end), 3);
}

/* One answer acknowledges every packet of a write. */
static void answer_from_afar(struct vb_region *region, uint32_t packets, enum vb_wr_opcode opcode)
{
    struct vb_puppet *puppet = vb_make_puppet(region->host, VB_QP(.mtu = MTU, .timeout = 0));

    vb_post(puppet->end, VB_WORK(.opcode = VB_WR_WRITE, .remote = REMOTE,
                                 VB_LOCAL(vb_slice(region, 0, packets * MTU))));
    vb_post_to_puppet(puppet, opcode, 1);
    for (uint32_t packet = 0; packet <= packets; packet++)
        VB_CHECK_EQUAL(vb_puppet_next(puppet).header.psn, vb_nth_psn(puppet->end, packet));
    if (opcode == VB_WR_READ)
        vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_ONLY, packets, 1);
    else
        vb_say_ack(puppet, packets);
    vb_finish(puppet->end);
}

VB_TEST(psn_distances,
        "Up to 2^23 PSNs may be outstanding, and an ACK or read data may answer a thousand")
{
    struct vb_region *region =
        vb_make_region(vb_host(0), VB_REGION(.length = VB_MAX_MESSAGE_BYTES, .page_log = PAGE_LOG,
                                             .distinct_pages = 1, .page_offset = 0));

    vb_fix_latency(region->host, LATENCY);
    fill_window(region);
    answer_from_afar(region, MANY_PACKETS, VB_WR_READ);
    answer_from_afar(region, MANY_PACKETS, VB_WR_SEND);
}
