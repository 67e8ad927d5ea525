/* The peer's packets, as frames. */
#include "tests/unit/vectors_host.h"

#include "sim/wire.h"

#include <string.h>

static bool has_reth(uint8_t opcode)
{
    return opcode == VB_BTH_OPCODE_WRITE_FIRST || opcode == VB_BTH_OPCODE_WRITE_ONLY ||
           opcode == VB_BTH_OPCODE_WRITE_ONLY_IMMEDIATE || opcode == VB_BTH_OPCODE_READ_REQUEST;
}

static bool has_aeth(uint8_t opcode)
{
    return opcode >= VB_BTH_OPCODE_READ_RESPONSE_FIRST &&
           opcode <= VB_BTH_OPCODE_ATOMIC_ACKNOWLEDGE &&
           opcode != VB_BTH_OPCODE_READ_RESPONSE_MIDDLE;
}

static bool has_immediate(uint8_t opcode)
{
    return opcode == VB_BTH_OPCODE_SEND_LAST_IMMEDIATE ||
           opcode == VB_BTH_OPCODE_SEND_ONLY_IMMEDIATE ||
           opcode == VB_BTH_OPCODE_SEND_LAST_INVALIDATE ||
           opcode == VB_BTH_OPCODE_SEND_ONLY_INVALIDATE ||
           opcode == VB_BTH_OPCODE_WRITE_LAST_IMMEDIATE ||
           opcode == VB_BTH_OPCODE_WRITE_ONLY_IMMEDIATE;
}

/* Those after the base transport header. Returns their length. */
static size_t pack_extended_headers(const struct packet *packet, uint32_t source_qpn,
                                    uint8_t *headers)
{
    uint8_t *at = headers;

    if (packet->service == VB_BTH_SERVICE_UD) {
        vb_deth_pack(&(struct vb_deth){packet->qkey, source_qpn}, at);
        at += VB_DETH_BYTES;
    }
    if (has_reth(packet->opcode)) {
        vb_reth_pack(&packet->reth, at);
        at += VB_RETH_BYTES;
    }
    if (packet->opcode == VB_BTH_OPCODE_COMPARE_SWAP || packet->opcode == VB_BTH_OPCODE_FETCH_ADD) {
        vb_atomic_eth_pack(&packet->atomic, at);
        at += VB_ATOMIC_ETH_BYTES;
    }
    if (has_aeth(packet->opcode)) {
        vb_aeth_pack(&packet->aeth, at);
        at += VB_AETH_BYTES;
    }
    if (packet->opcode == VB_BTH_OPCODE_ATOMIC_ACKNOWLEDGE) {
        vb_atomic_ack_eth_pack(&(struct vb_atomic_ack_eth){packet->original}, at);
        at += VB_ATOMIC_ACK_ETH_BYTES;
    }
    if (has_immediate(packet->opcode)) {
        vb_immediate_header_pack(&(struct vb_immediate_header){packet->immediate}, at);
        at += VB_IMMEDIATE_HEADER_BYTES;
    }
    return (size_t)(at - headers);
}

/* The frame must start zeroed. */
static size_t build_frame(const struct packet *packet, struct endpoint from, struct endpoint to,
                          uint8_t *frame)
{
    struct vb_roce_header header = {
        .destination_mac = to.mac,
        .source_mac = from.mac,
        .ethertype = VB_ETHERTYPE_IPV4,
        .ip_version_and_length = VB_IP_VERSION_AND_LENGTH,
        .traffic_class = packet->traffic_class,
        .dont_fragment = true,
        .hop_limit = 64,
        .ip_protocol = VB_IP_PROTOCOL_UDP,
        .source_ipv4 = from.ipv4,
        .destination_ipv4 = to.ipv4,
        .source_port = VB_ROCE_SOURCE_PORT_BASE,
        .destination_port = VB_ROCE_UDP_PORT,
        .opcode = packet->service | packet->opcode,
        .solicited = packet->solicited,
        .pad = -packet->length % 4,
        .pkey = VB_PKEYS_AT_RESET,
        .qpn = to.qpn,
        .ack_request = packet->ack_request,
        .psn = packet->psn,
    };
    size_t length = VB_ROCE_HEADER_BYTES;

    vb_roce_header_pack(&header, frame);
    length += pack_extended_headers(packet, from.qpn, frame + length);
    memcpy(frame + length, packet->payload, packet->length);
    length += packet->length + header.pad + VB_ICRC_BYTES;
    vb_wire_seal(frame, length);
    return length;
}

void peer_send_frame(struct host *host, const uint8_t *frame, size_t length)
{
    memcpy(host->last_ip_header, frame + IP_HEADER_AT, IP_HEADER_BYTES);
    vb_node_inject_frame(host->node, frame, length);
}

void peer_send(struct host *host, const struct packet *packet)
{
    uint8_t frame[VB_MAX_FRAME_BYTES] = {0};

    peer_send_frame(host, frame, build_frame(packet, host->peer, host->self, frame));
}

void peer_expect(struct host *host, const struct packet *expected)
{
    uint8_t frame[VB_MAX_FRAME_BYTES] = {0};

    peer_expect_frame(host, frame, build_frame(expected, host->self, host->peer, frame));
}

/* The simulation has already checked the engine's lengths, IP checksum and ICRC. */
void peer_expect_frame(struct host *host, const uint8_t *expected, size_t length)
{
    uint8_t frame[VB_MAX_FRAME_BYTES];
    size_t sent_length = host_take_frame(host, frame);
    struct vb_roce_header sent = vb_roce_header_unpack(frame);
    struct vb_roce_header wanted = vb_roce_header_unpack(expected);
    uint8_t header[VB_ROCE_HEADER_BYTES];

    assert_int_equal(sent.opcode, wanted.opcode);
    assert_int_equal(sent.psn, wanted.psn);
    assert_int_equal(sent_length, length);
    wanted.ip_checksum = sent.ip_checksum;
    wanted.source_port = sent.source_port;
    wanted.migrated = sent.migrated;
    wanted.ack_request |= sent.ack_request;
    vb_roce_header_pack(&wanted, header);
    assert_memory_equal(frame, header, sizeof header);
    assert_memory_equal(frame + sizeof header, expected + sizeof header,
                        length - sizeof header - VB_ICRC_BYTES);
}
