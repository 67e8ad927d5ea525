#include "tb/sequences/internal.h"

enum { MAX_PUPPET_PAYLOAD = 2 * VB_MAX_PAYLOAD_BYTES, HOP_LIMIT = 64 };

static const uint64_t PUPPET_MAC = 0x0276620000ee;
static const uint32_t PUPPET_IPV4 = 0xcb0071ee; /* 203.0.113.238 */

struct vb_kept_frame {
    struct vb_kept_frame *next;
    size_t length;
    uint8_t bytes[];
};

struct puppet_state {
    struct vb_puppet puppet;
    struct vb_kept_frame *taken_last;
};

struct vb_puppet *vb_make_puppet(struct vb_host *host, const struct vb_qp_options *options)
{
    struct vb_puppet *puppet = vb_allocate(sizeof(struct puppet_state));
    struct vb_end *end = vb_make_end(host, options);
    vb_choose_first_psn(end);
    puppet->end = end;
    puppet->first_psn = vb_psn(vb_between(0, UINT32_MAX));
    /* The puppet's QP number tells which real QP its frames come from. */
    vb_aim(end, &(struct vb_path){.mac = PUPPET_MAC,
                                  .ipv4 = PUPPET_IPV4,
                                  .qpn = (host->index + 1) << VB_MAX_QP_LOG | end->qp.number,
                                  .qkey = options->qkey,
                                  .first_psn = puppet->first_psn});
    vb_sim_keep_outside_frames(vb_tb.sim);
    vb_climb_to(end, VB_QP_STATE_RTS);
    return puppet;
}

struct vb_packet vb_puppet_packet(const struct vb_puppet *puppet, uint8_t opcode, uint32_t psn)
{
    const struct vb_end *end = puppet->end;
    return (struct vb_packet){
        .header = {.destination_mac = end->host->mac,
                   .source_mac = PUPPET_MAC,
                   .ethertype = VB_ETHERTYPE_IPV4,
                   .ip_version_and_length = VB_IP_VERSION_AND_LENGTH,
                   .dont_fragment = true,
                   .hop_limit = HOP_LIMIT,
                   .ip_protocol = VB_IP_PROTOCOL_UDP,
                   .source_ipv4 = PUPPET_IPV4,
                   .destination_ipv4 = end->host->ipv4,
                   .source_port = VB_ROCE_SOURCE_PORT_BASE,
                   .destination_port = VB_ROCE_UDP_PORT,
                   .opcode = opcode,
                   .migrated = true,
                   .pkey = end->host->device.pkeys[end->options.pkey_index] | VB_PKEY_FULL_MEMBER,
                   .qpn = end->qp.number,
                   .ack_request = end->qp.type == VB_QP_TYPE_RC &&
                                  !(vb_packet_parts(opcode) & VB_PART_RESPONSE),
                   .psn = vb_psn(psn)},
        .deth = {.qkey = end->options.qkey, .source_qpn = end->path.qpn},
        .aeth = {.kind = VB_AETH_KIND_ACK, .code = VB_AETH_NO_CREDITS},
    };
}

void vb_puppet_send_bytes(struct vb_puppet *puppet, const uint8_t *frame, size_t length)
{
    vb_wait_for_doorbells(puppet->end->host);
    vb_node_inject_frame(puppet->end->host->node, frame, length);
}

void vb_puppet_send(struct vb_puppet *puppet, const struct vb_packet *packet)
{
    if (packet->length > MAX_PUPPET_PAYLOAD)
        vb_fail("a puppet's packet holds at most %d bytes, not %u", MAX_PUPPET_PAYLOAD,
                packet->length);
    struct vb_packet filled = *packet;
    uint8_t payload[MAX_PUPPET_PAYLOAD];
    if (!filled.payload) {
        vb_random_fill(vb_stream(), payload, filled.length);
        filled.payload = payload;
    }
    uint8_t frame[VB_MAX_FRAME_BYTES];
    vb_puppet_send_bytes(puppet, frame, vb_build_frame(&filled, frame));
}

void vb_puppet_acknowledge(struct vb_puppet *puppet, uint32_t psn, enum vb_aeth_kind kind,
                           uint8_t code)
{
    struct vb_packet packet = vb_puppet_packet(puppet, VB_BTH_OPCODE_ACKNOWLEDGE, psn);
    packet.aeth = (struct vb_aeth){.kind = kind, .code = code};
    vb_puppet_send(puppet, &packet);
}

static struct vb_kept_frame *take_from_link(void)
{
    uint8_t bytes[VB_MAX_FRAME_BYTES];
    size_t length = vb_sim_take_outside_frame(vb_tb.sim, bytes);
    if (length == 0)
        return NULL;
    struct vb_kept_frame *frame = vb_allocate(sizeof *frame + length);
    frame->length = length;
    memcpy(frame->bytes, bytes, length);
    return frame;
}

/* Frames for other puppets stay in the list. */
static bool take_packet(struct vb_puppet *puppet, struct vb_packet *packet)
{
    struct puppet_state *state = (struct puppet_state *)puppet;
    for (struct vb_kept_frame **place = &vb_tb.puppet_frames;; place = &(*place)->next) {
        if (!*place)
            *place = take_from_link();
        struct vb_kept_frame *frame = *place;
        if (!frame)
            return false;
        if (vb_parse_packet(frame->bytes, frame->length, packet) &&
            packet->header.qpn == puppet->end->path.qpn) {
            *place = frame->next;
            vb_free(state->taken_last);
            state->taken_last = frame;
            return true;
        }
    }
}

struct vb_packet vb_puppet_next(struct vb_puppet *puppet)
{
    struct vb_packet packet;
    VB_WAIT(NULL, take_packet(puppet, &packet), "a packet for a puppet");
    vb_tb.checks++;
    return packet;
}

struct vb_packet vb_puppet_expect(struct vb_puppet *puppet, uint8_t opcode, uint32_t psn)
{
    struct vb_packet packet = vb_puppet_next(puppet);
    if (packet.header.opcode != opcode || packet.header.psn != vb_psn(psn))
        vb_fail("QP %#x sent its puppet %s with PSN 0x%06x, not %s with PSN 0x%06x",
                puppet->end->qp.number, vb_name_opcode(packet.header.opcode).text,
                packet.header.psn, vb_name_opcode(opcode).text, vb_psn(psn));
    return packet;
}

void vb_puppet_expect_silence(struct vb_puppet *puppet, uint64_t cycles)
{
    vb_sleep(cycles);
    vb_tb.checks++;
    struct vb_packet packet;
    if (take_packet(puppet, &packet))
        vb_fail("QP %#x sent its puppet %s with PSN 0x%06x, and should have been silent",
                puppet->end->qp.number, vb_name_opcode(packet.header.opcode).text,
                packet.header.psn);
}
