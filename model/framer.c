/* Puts headers, padding and the ICRC around a packet's payload, and sends a beat each cycle. */
#include "model/engine.h"

#include <endian.h>
#include <string.h>

enum { WORD_BYTES = 4, SOURCE_PORT_BITS = 14, IP_CHECKSUM_OFFSET = 24 };

static void write_base_header(uint8_t *bytes, const struct vb_frame *frame,
                              const struct vb_settings *settings, unsigned pad, unsigned length)
{
    const struct vb_transport *transport = &frame->transport;
    struct vb_roce_header header = {
        .destination_mac = frame->peer_mac,
        .source_mac = settings->mac,
        .ethertype = VB_ETHERTYPE_IPV4,
        .ip_version_and_length = VB_IP_VERSION_AND_LENGTH,
        .traffic_class = frame->traffic_class,
        .ip_length = (uint16_t)(length - VB_ETHERNET_HEADER_BYTES),
        .dont_fragment = true,
        .hop_limit = frame->hop_limit,
        .ip_protocol = VB_IP_PROTOCOL_UDP,
        .source_ipv4 = settings->ipv4,
        .destination_ipv4 = frame->peer_ipv4,
        .source_port =
            (uint16_t)(VB_ROCE_SOURCE_PORT_BASE + low_bits(frame->qpn, SOURCE_PORT_BITS)),
        .destination_port = VB_ROCE_UDP_PORT,
        .udp_length = (uint16_t)(length - VB_ETHERNET_HEADER_BYTES - VB_IP_HEADER_BYTES),
        .opcode = transport->opcode,
        .solicited = transport->solicited,
        .migrated = frame->migrated,
        .pad = (uint8_t)pad,
        .pkey = frame->pkey,
        .qpn = frame->peer_qpn,
        .ack_request = transport->ack_request,
        .psn = transport->psn,
    };

    vb_roce_header_pack(&header, bytes);

    uint16_t checksum = ~vb_roce_ip_sum(bytes);
    memcpy(bytes + IP_CHECKSUM_OFFSET, &checksum, sizeof checksum);
}

static void write_atomic_header(uint8_t *bytes, const struct vb_transport *transport)
{
    struct vb_atomic_operands operands = vb_atomic_operands_unpack(transport->operands);
    struct vb_atomic_eth header = {transport->remote_address, transport->remote_key,
                                   operands.swap_or_add, operands.compare};

    vb_atomic_eth_pack(&header, bytes);
}

static void write_extensions(uint8_t *bytes, const struct vb_frame *frame)
{
    const struct vb_transport *transport = &frame->transport;
    const struct opcode_info *info = info_of(transport->opcode);
    struct vb_deth deth = {transport->remote_key, frame->qpn};
    struct vb_atomic_ack_eth atomic_ack = {transport->remote_address};
    struct vb_reth reth = {transport->remote_address, transport->remote_key,
                           transport->remote_length};
    struct vb_aeth aeth = {transport->aeth_kind, transport->aeth_code, transport->msn};
    struct vb_immediate_header immediate = {transport->immediate};

    if (is_datagram(transport->opcode)) {
        vb_deth_pack(&deth, bytes);
        bytes += VB_DETH_BYTES;
    }
    if (info->has_reth) {
        vb_reth_pack(&reth, bytes);
        bytes += VB_RETH_BYTES;
    }
    if (info->has_aeth)
        vb_aeth_pack(&aeth, bytes);
    if (info->operation == VB_OPERATION_ATOMIC_RESPONSE)
        vb_atomic_ack_eth_pack(&atomic_ack, bytes + VB_AETH_BYTES);
    if (is_atomic(info->operation))
        write_atomic_header(bytes, transport);
    if (info->has_immediate || info->invalidates)
        vb_immediate_header_pack(&immediate, bytes);
}

/* The RTL makes each beat as it sends it; here the whole frame is made at its first. */
static void build_frame(struct vb_model *engine, const struct vb_frame *frame)
{
    struct framer *framer = &engine->framer;
    unsigned headers = header_bytes(frame->transport.opcode);
    unsigned payload = frame->transport.length;
    unsigned pad = -payload % WORD_BYTES;
    unsigned covered = headers + payload + pad;
    size_t row_start = (size_t)(framer->row % VB_TX_BUFFER_ROWS) * VB_BEAT_BYTES;

    framer->frame_bytes = covered + VB_ICRC_BYTES;
    write_base_header(framer->frame, frame, &engine->registers.settings, pad, framer->frame_bytes);
    write_extensions(framer->frame + VB_ROCE_HEADER_BYTES, frame);
    memcpy(framer->frame + headers, engine->gather.buffer + row_start + beat_offset(headers),
           payload);
    memset(framer->frame + headers + payload, 0, 2 * (size_t)VB_BEAT_BYTES);

    uint32_t icrc = htole32(vb_roce_icrc(framer->frame, covered));
    memcpy(framer->frame + covered, &icrc, sizeof icrc);
}

/* Returns whether the beat was the frame's last. */
static bool send_beat(struct framer *framer, const struct vb_frame *frame, struct clock *clock)
{
    struct vb_wire_beat *beat = PUSH(&framer->wire, clock);
    uint32_t left = framer->frame_bytes - framer->bytes_sent;

    memcpy(beat->data, framer->frame + framer->bytes_sent, VB_BEAT_BYTES);
    beat->keep = (uint32_t)low_bits(UINT32_MAX, smaller(left, VB_BEAT_BYTES));
    beat->last = left <= VB_BEAT_BYTES;
    beat->reported = beat->last && frame->reported;
    if (beat->reported)
        *PUSH(&framer->departures, clock) = (struct vb_departure){frame->qpn, frame->transport.psn};
    framer->bytes_sent = beat->last ? 0 : framer->bytes_sent + VB_BEAT_BYTES;
    return beat->last;
}

static void send(struct vb_model *engine, struct clock *clock)
{
    struct framer *framer = &engine->framer;
    const struct vb_frame *frame = FRONT(&engine->qp_ctx.frames);

    if (!frame->discard) {
        if (!CAN_PUSH(&framer->wire, clock) || !CAN_PUSH(&framer->departures, clock))
            return;
        if (framer->bytes_sent == 0)
            build_frame(engine, frame);
        if (!send_beat(framer, frame, clock))
            return;
    }
    framer->row += frame->rows;
    DROP(&engine->qp_ctx.frames, clock);
}

void vb_framer_step(struct vb_model *engine, const struct vb_pins_in *in, struct clock *clock)
{
    struct framer *framer = &engine->framer;
    struct vb_pins_out *out = &engine->out;

    if (CAN_POP(&engine->qp_ctx.frames, clock))
        send(engine, clock);
    if (out->tx_tvalid && in->tx_tready) {
        const struct vb_wire_beat *beat = POP(&framer->wire, clock);

        engine->left[VB_STREAM_FRAMES] += beat->last;
        framer->departed += beat->reported;
        count(engine, VB_COUNTER_PACKETS_SENT, beat->last);
    }

    out->tx_tvalid = HOLDS_ANY(&framer->wire);
    if (out->tx_tvalid) {
        memcpy(out->tx_tdata, FRONT(&framer->wire)->data, sizeof out->tx_tdata);
        out->tx_tkeep = FRONT(&framer->wire)->keep;
        out->tx_tlast = FRONT(&framer->wire)->last;
    }
}
