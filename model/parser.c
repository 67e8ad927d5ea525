/* Stores inbound frames, and passes on those that are whole RoCEv2 packets for this port. */
#include "model/engine.h"

#include <endian.h>
#include <string.h>

enum {
    WORD_BYTES = 4,
    MIN_FRAME_BYTES = VB_ROCE_HEADER_BYTES + VB_ICRC_BYTES,
    IP_SUM_CORRECT = 0xffff,
};

/* RC has its own answer to an opcode that it does not know. */
static bool is_spoken(uint8_t opcode)
{
    uint8_t as_rc = opcode % OPCODES_PER_SERVICE;

    if (service_of(opcode) == VB_BTH_SERVICE_UD)
        return as_rc == VB_BTH_OPCODE_SEND_ONLY || as_rc == VB_BTH_OPCODE_SEND_ONLY_IMMEDIATE;
    if (service_of(opcode) == VB_BTH_SERVICE_UC)
        return as_rc <= VB_BTH_OPCODE_WRITE_ONLY_IMMEDIATE;
    return service_of(opcode) == VB_BTH_SERVICE_RC;
}

static bool is_for_us(const struct vb_roce_header *header, const struct vb_settings *settings)
{
    return settings->enabled && header->destination_mac == settings->mac &&
           header->ethertype == VB_ETHERTYPE_IPV4 &&
           header->ip_version_and_length == VB_IP_VERSION_AND_LENGTH && header->fragment == 0 &&
           header->ip_protocol == VB_IP_PROTOCOL_UDP &&
           header->destination_ipv4 == settings->ipv4 &&
           header->destination_port == VB_ROCE_UDP_PORT && header->transport_version == 0 &&
           is_spoken(header->opcode);
}

/* The IP length counts, since Ethernet may have padded the frame. */
static bool is_whole(const struct vb_roce_header *header, const uint8_t *frame, unsigned stored)
{
    unsigned length = VB_ETHERNET_HEADER_BYTES + header->ip_length;
    unsigned overhead = header_bytes(header->opcode) + VB_ICRC_BYTES;
    uint32_t icrc;

    if (length > stored || length < overhead + header->pad ||
        length - overhead > VB_MAX_PAYLOAD_BYTES || (length - overhead) % WORD_BYTES ||
        header->udp_length + VB_IP_HEADER_BYTES != header->ip_length ||
        vb_roce_ip_sum(frame) != IP_SUM_CORRECT)
        return false;
    memcpy(&icrc, frame + length - VB_ICRC_BYTES, sizeof icrc);
    return le32toh(icrc) == vb_roce_icrc(frame, length - VB_ICRC_BYTES);
}

static void read_extensions(struct vb_rx_packet *packet, uint64_t source_mac, const uint8_t *bytes)
{
    const struct opcode_info *info = info_of(packet->opcode);

    if (is_datagram(packet->opcode)) {
        packet->address = source_mac;
        packet->key = vb_deth_unpack(bytes).qkey;
        packet->remote_length = vb_deth_unpack(bytes).source_qpn;
        bytes += VB_DETH_BYTES;
    }
    if (is_atomic(info->operation)) {
        packet->address = vb_atomic_eth_unpack(bytes).address;
        packet->key = vb_atomic_eth_unpack(bytes).key;
    }
    if (info->operation == VB_OPERATION_ATOMIC_RESPONSE)
        packet->address = vb_atomic_ack_eth_unpack(bytes + VB_AETH_BYTES).original;
    if (info->has_reth) {
        struct vb_reth reth = vb_reth_unpack(bytes);

        packet->address = reth.address;
        packet->key = reth.key;
        packet->remote_length = reth.length;
        bytes += VB_RETH_BYTES;
    }
    if (info->has_aeth) {
        packet->aeth_kind = vb_aeth_unpack(bytes).kind;
        packet->aeth_code = vb_aeth_unpack(bytes).code;
    }
    if (info->has_immediate || info->invalidates)
        packet->immediate = vb_immediate_header_unpack(bytes).value;
}

static void judge_frame(struct vb_model *engine, const uint8_t *frame, unsigned stored,
                        struct clock *clock)
{
    struct parser *parser = &engine->parser;
    struct vb_roce_header header = vb_roce_header_unpack(frame);

    if (stored < MIN_FRAME_BYTES || !is_for_us(&header, &engine->registers.settings) ||
        !is_whole(&header, frame, stored)) {
        count(engine, VB_COUNTER_FRAMES_REFUSED, true);
        return;
    }

    struct vb_rx_packet *packet = PUSH(&parser->packets, clock);
    *packet = (struct vb_rx_packet){
        .source_ipv4 = header.source_ipv4,
        .qpn = header.qpn,
        .psn = header.psn,
        .pkey = header.pkey,
        .row = parser->row,
        .length = (uint16_t)(VB_ETHERNET_HEADER_BYTES + header.ip_length -
                             header_bytes(header.opcode) - header.pad - VB_ICRC_BYTES),
        .rows = (uint8_t)parser->rows,
        .opcode = header.opcode,
        .solicited = header.solicited,
        .ack_request = header.ack_request,
        .migrated = header.migrated,
    };
    read_extensions(packet, header.source_mac, frame + VB_ROCE_HEADER_BYTES);
    count(engine, VB_COUNTER_PACKETS_RECEIVED, true);
    count(engine, VB_COUNTER_NAKS_RECEIVED, packet->aeth_kind != VB_AETH_KIND_ACK);
    parser->row += packet->rows;
}

/* Beats past the longest frame are not stored; they can only be padding. */
static void take_beat_in(struct vb_model *engine, struct clock *clock)
{
    struct parser *parser = &engine->parser;
    uint8_t *frame = parser->buffer + (size_t)(parser->row % VB_RX_BUFFER_ROWS) * VB_BEAT_BYTES;
    unsigned stored = parser->rows * VB_BEAT_BYTES;

    if ((uint16_t)(parser->row - engine->writer.row) > VB_RX_BUFFER_ROWS - VB_MAX_FRAME_ROWS ||
        !CAN_PUSH(&parser->packets, clock))
        return;

    const struct vb_wire_beat *beat = POP(&parser->wire, clock);
    if (parser->rows < VB_MAX_FRAME_ROWS) {
        memcpy(frame + stored, beat->data, VB_BEAT_BYTES);
        parser->rows++;
        stored += (unsigned)__builtin_ctzll(~(uint64_t)beat->keep);
    }
    if (beat->last) {
        judge_frame(engine, frame, stored, clock);
        parser->rows = 0;
    }
}

void vb_parser_step(struct vb_model *engine, const struct vb_pins_in *in, struct clock *clock)
{
    struct parser *parser = &engine->parser;

    if (CAN_POP(&parser->wire, clock))
        take_beat_in(engine, clock);
    if (in->rx_tvalid && engine->out.rx_tready) {
        struct vb_wire_beat *beat = PUSH(&parser->wire, clock);

        memcpy(beat->data, in->rx_tdata, sizeof beat->data);
        beat->keep = in->rx_tkeep;
        beat->last = in->rx_tlast;
    }
    engine->out.rx_tready = HAS_ROOM(&parser->wire);
}
