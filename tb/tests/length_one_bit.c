/* A test for zero that ignores one bit goes wrong only for the value with that bit alone. */
#include "tb/test.h"

enum { LENGTH_BITS = 31, MTU = 256, PAGE_LOG = 21, LATENCY = 4, SHORT_TIMEOUT = 3 };

#define SMALL_QP(...) VB_QP(.mtu = MTU, .send_depth = 4, .receive_depth = 4, __VA_ARGS__)

/* Only the last byte lies outside the key. */
static void refuse(struct vb_region *region, uint8_t opcode, uint32_t length, uint32_t payload)
{
    struct vb_puppet *puppet = vb_make_puppet(region->host, SMALL_QP());

    vb_say_request(puppet, opcode, 0, payload,
                   vb_slice(region, region->length - length + 1, length));
    vb_hear_nak(puppet, 0, VB_NAK_CODE_REMOTE_ACCESS);
}

/* The timer must run for the read's PSNs, and the request behind it must wait for them. */
static void leave_unanswered(struct vb_region *region, uint32_t length)
{
    struct vb_puppet *puppet = vb_make_puppet(region->host, SMALL_QP(.timeout = SHORT_TIMEOUT));
    struct vb_end *end = puppet->end;
    const bool has_local_fence = vb_format_has(vb_format_of(end), VB_FEATURE_LOCAL_FENCE);
    const struct vb_sge remote = {.address = VB_PUPPET_ADDRESS, .key = VB_PUPPET_KEY};

    vb_allow_early_timeouts_on(end);
    vb_post(end,
            VB_WORK(.opcode = VB_WR_READ, .remote = remote, VB_LOCAL(vb_slice(region, 0, length))));
    vb_post(end, VB_WORK(.fence = !has_local_fence, .local_fence = has_local_fence));
    for (unsigned attempt = 0; attempt < 2; attempt++)
        VB_CHECK_EQUAL(vb_hear_request(puppet, VB_BTH_OPCODE_READ_REQUEST, 0).reth.length, length);
    vb_move(end, VB_QP_STATE_ERR);
    VB_CHECK_EQUAL(vb_drain(end), 2);
}

static void receive_a_byte(struct vb_puppet *puppet, struct vb_region *region, unsigned bit)
{
    struct vb_packet send = vb_short_send(puppet, bit);

    send.length = 1;
    vb_receive(puppet->end, VB_WORK(VB_LOCAL(vb_slice(region, 0, 1U << bit))));
    vb_wait_for_doorbells(region->host);
    vb_puppet_send(puppet, &send);
    vb_hear_ack(puppet, bit);
    vb_expect_receive(puppet->end, VB_WC_SUCCESS);
}

static void refuse_datagram(struct vb_region *region, uint32_t length)
{
    struct vb_end *end = vb_make_own_peer(region->host, SMALL_QP(.type = VB_QP_TYPE_UD));

    vb_post(end, VB_WORK(VB_LOCAL(vb_slice(region, 0, length))));
    vb_expect_send(end, VB_WC_LOCAL_LENGTH);
}

VB_TEST(length_one_bit, "A length that is any power of two is checked, timed, fenced and filled")
{
    struct vb_host *host = vb_host(0);

    vb_fix_latency(host, LATENCY);
    struct vb_region *region =
        vb_make_region(host, VB_REGION(.length = VB_MAX_MESSAGE_BYTES, .page_log = PAGE_LOG,
                                       .distinct_pages = 1, .page_offset = 0));
    struct vb_puppet *sender = vb_make_puppet(host, SMALL_QP());

    for (unsigned bit = 0; bit < LENGTH_BITS; bit++) {
        const uint32_t length = 1U << bit;
        receive_a_byte(sender, region, bit);
        refuse(region, VB_BTH_OPCODE_READ_REQUEST, length, 0);
        if (length > MTU)
            refuse(region, VB_BTH_OPCODE_WRITE_FIRST, length, MTU);
        else
            refuse(region, VB_BTH_OPCODE_WRITE_ONLY, length, length);
        if (length >= MTU)
            leave_unanswered(region, length);
        if (length > VB_MAX_PAYLOAD_BYTES)
            refuse_datagram(region, length);
    }
}
