/* Forged frames. They follow what a rogue's QP has sent, so that they fit its sequence. */
#include "tb/hostile/rogue.h"

#include "sim/wire.h"

enum {
    MAX_PACKETS = 4,
    HOP_LIMIT = 64,
    BTH_OFFSET = 42,
    TRANSPORT_HEADER_BYTES = 40, /* the BTH and the longest header behind it */
    ROOM_FOR_PAYLOAD = VB_MAX_PAYLOAD_BYTES + 64,
};

static const uint32_t NOBODYS_IPV4 = 0xcb007163; /* 203.0.113.99 */

static uint32_t mtu_of(const struct vb_rogue_qp *user)
{
    return 1U << user->connection.mtu_log;
}

static uint32_t count_packets(const struct vb_rogue_qp *user, uint32_t length)
{
    return length > 0 ? (length - 1) / mtu_of(user) + 1 : 1;
}

void vb_overhear(struct vb_rogue_qp *sender, const struct vb_packet *packet)
{
    const struct vb_roce_header *header = &packet->header;
    if (vb_packet_parts(header->opcode) & VB_PART_RESPONSE) {
        if (packet->aeth.kind != VB_AETH_KIND_ACK)
            sender->expected_psn = header->psn;
        return;
    }
    struct vb_rogue_qp *receiver = vb_rogue_qp_of(sender->cell->rogue, header->qpn);
    if (receiver)
        receiver->expected_psn = header->psn + 1;
    sender->heard[sender->requests_heard++ % VB_REQUESTS_HEARD] = *packet;
}

static struct vb_packet packet_for(const struct vb_rogue_qp *user, uint8_t opcode, uint32_t psn)
{
    const struct vb_host *host = user->cell->rogue->host;
    return (struct vb_packet){
        .header = {.destination_mac = host->mac,
                   .source_mac = user->connection.peer_mac,
                   .ethertype = VB_ETHERTYPE_IPV4,
                   .ip_version_and_length = VB_IP_VERSION_AND_LENGTH,
                   .dont_fragment = true,
                   .hop_limit = HOP_LIMIT,
                   .ip_protocol = VB_IP_PROTOCOL_UDP,
                   .source_ipv4 = user->connection.peer_ipv4,
                   .destination_ipv4 = host->ipv4,
                   .source_port = VB_ROCE_SOURCE_PORT_BASE,
                   .destination_port = VB_ROCE_UDP_PORT,
                   .opcode = opcode,
                   .migrated = true,
                   .pkey = host->device.pkeys[0],
                   .qpn = user->qp.number,
                   .ack_request = vb_chance(60),
                   .psn = vb_psn(psn)},
        .deth = {.qkey = user->qp.number == VB_GSI_QPN ? VB_GSI_QKEY : VB_ROGUE_QKEY},
    };
}

static void set_target(struct vb_packet *packet, struct vb_sge target)
{
    packet->reth = (struct vb_reth){target.address, target.key, target.length};
    packet->atomic.address = target.address;
    packet->atomic.key = target.key;
}

static void spoil_fields(const struct vb_rogue_qp *user, struct vb_packet *packet)
{
    const struct vb_rogue *rogue = user->cell->rogue;
    struct vb_roce_header *header = &packet->header;

    switch (vb_between(0, 8)) {
    case 0:
        header->opcode = vb_chance(80) ? (header->opcode & 0xe0) | vb_between(0, 0x1f)
                                       : vb_between(0, UINT8_MAX);
        break;
    case 1:
        header->psn += vb_chance(70) ? vb_between(0, 24) - 20 : vb_draw_edge(vb_stream());
        break;
    case 2:
        packet->length = (packet->length + vb_between(0, 16) - 8) % ROOM_FOR_PAYLOAD;
        break;
    case 3:
        packet->length = vb_draw_length() % ROOM_FOR_PAYLOAD;
        break;
    case 4:
        header->qpn = vb_draw_neighbour(rogue);
        break;
    case 5:
        packet->reth.length = vb_chance(50) ? vb_draw_length() : vb_draw_edge(vb_stream());
        packet->aeth.kind = vb_between(0, 7);
        packet->aeth.code = vb_between(0, vb_chance(70) ? 4 : 0x1f);
        break;
    default:
        set_target(packet, vb_draw_foul_slice(rogue, packet->reth.length, true));
        packet->immediate = packet->reth.key;
        packet->aeth.kind = vb_chance(50) ? VB_AETH_KIND_NAK : VB_AETH_KIND_RNR;
        packet->aeth.code = vb_between(0, 1);
        break;
    }
}

/* Returns its new length. Most keep good checksums, or they would get no further than those. */
static size_t spoil_bytes(uint8_t *frame, size_t length, bool *is_sealed)
{
    size_t transport = length - BTH_OFFSET;
    uint32_t choice = vb_between(0, 9);
    *is_sealed = choice < 8;

    if (choice < 5) {
        vb_damage(vb_stream(), frame + BTH_OFFSET,
                  transport < TRANSPORT_HEADER_BYTES ? transport : TRANSPORT_HEADER_BYTES);
    } else if (choice == 5) {
        vb_damage(vb_stream(), frame, BTH_OFFSET);
    } else if (choice < 8) {
        length = vb_between(VB_ROCE_HEADER_BYTES + VB_ICRC_BYTES, length);
    } else if (choice == 8) {
        vb_damage(vb_stream(), frame, length);
    } else {
        size_t longer = length + vb_between(0, vb_chance(95) ? 40 : VB_MAX_FRAME_BYTES - length);
        memset(frame + length, 0, longer - length);
        length = vb_chance(50) ? longer : vb_between(1, length);
    }
    return length;
}

/* Whoever can forge the address of a neighbour's peer may end that connection, so none does. */
static void disown(struct vb_rogue *rogue, uint8_t *frame)
{
    struct vb_roce_header header = vb_roce_header_unpack(frame);
    if (vb_find_cell(rogue, header.qpn))
        return;
    header.source_ipv4 = NOBODYS_IPV4;
    vb_roce_header_pack(&header, frame);
}

static void deliver(struct vb_rogue_qp *user, struct vb_packet packet)
{
    struct vb_rogue *rogue = user->cell->rogue;
    bool is_hostile = vb_misbehaves(user->cell, VB_ABUSE_FRAME);
    bool has_foul_field = is_hostile && vb_chance(55);
    bool is_sealed = true;
    uint8_t payload[ROOM_FOR_PAYLOAD];
    uint8_t frame[VB_MAX_FRAME_BYTES];

    if (has_foul_field)
        spoil_fields(user, &packet);
    vb_random_fill(vb_stream(), payload, packet.length);
    packet.payload = payload;
    size_t length = vb_build_frame(&packet, frame);
    if (is_hostile && !has_foul_field)
        length = spoil_bytes(frame, length, &is_sealed);
    disown(rogue, frame);
    if (is_sealed)
        vb_wire_seal(frame, length);
    vb_node_inject_frame(rogue->host->node, frame, length);
    /* Together the cells never fill the link. */
    vb_sleep(VB_CELLS * (length / VB_BEAT_BYTES + 1));
}

/* `opcodes` are those of the first, a middle, the last and an only packet. */
static void deliver_message(struct vb_rogue_qp *user, struct vb_packet packet,
                            const uint8_t opcodes[4], uint32_t length)
{
    uint8_t service = packet.header.opcode;
    uint32_t packets = count_packets(user, length);
    for (uint32_t index = 0; index < packets && index < MAX_PACKETS; index++) {
        bool is_last = index + 1 == packets;
        packet.header.opcode = service | opcodes[packets == 1 ? 3 : is_last ? 2 : index > 0];
        packet.length = is_last ? length - index * mtu_of(user) : mtu_of(user);
        deliver(user, packet);
        packet.header.psn = vb_psn(packet.header.psn + 1);
    }
}

#define OPCODES(...) ((const uint8_t[]){__VA_ARGS__})
#define BTH(name) VB_BTH_OPCODE_##name

static void answer(struct vb_rogue_qp *user)
{
    if (user->requests_heard - user->requests_answered > VB_REQUESTS_HEARD)
        user->requests_answered = user->requests_heard - VB_REQUESTS_HEARD;
    struct vb_packet request = user->heard[user->requests_answered++ % VB_REQUESTS_HEARD];
    struct vb_packet packet = packet_for(user, VB_BTH_SERVICE_RC, request.header.psn);

    if (request.header.opcode == BTH(READ_REQUEST)) {
        deliver_message(user, packet,
                        OPCODES(BTH(READ_RESPONSE_FIRST), BTH(READ_RESPONSE_MIDDLE),
                                BTH(READ_RESPONSE_LAST), BTH(READ_RESPONSE_ONLY)),
                        request.reth.length);
        return;
    }
    bool is_atomic = vb_packet_parts(request.header.opcode) & VB_PART_ATOMIC;
    packet.header.opcode = is_atomic ? BTH(ATOMIC_ACKNOWLEDGE) : BTH(ACKNOWLEDGE);
    deliver(user, packet);
}

static void request(struct vb_rogue_qp *user)
{
    static const uint8_t MESSAGES[][4] = {
        {BTH(SEND_FIRST), BTH(SEND_MIDDLE), BTH(SEND_LAST), BTH(SEND_ONLY)},
        {BTH(SEND_FIRST), BTH(SEND_MIDDLE), BTH(SEND_LAST_IMMEDIATE), BTH(SEND_ONLY_IMMEDIATE)},
        {BTH(WRITE_FIRST), BTH(WRITE_MIDDLE), BTH(WRITE_LAST), BTH(WRITE_ONLY)},
        {BTH(WRITE_FIRST), BTH(WRITE_MIDDLE), BTH(WRITE_LAST_IMMEDIATE), BTH(WRITE_ONLY_IMMEDIATE)},
        {BTH(SEND_FIRST), BTH(SEND_MIDDLE), BTH(SEND_LAST_INVALIDATE), BTH(SEND_ONLY_INVALIDATE)},
        {[3] = BTH(READ_REQUEST)},
        {[3] = BTH(COMPARE_SWAP)},
        {[3] = BTH(FETCH_ADD)},
    };
    static const struct {
        uint8_t service;
        uint32_t messages;
        uint32_t packets;
    } TYPES[] = {[VB_QP_TYPE_RC] = {VB_BTH_SERVICE_RC, 8, 3},
                 [VB_QP_TYPE_UC] = {VB_BTH_SERVICE_UC, 4, 3},
                 [VB_QP_TYPE_UD] = {VB_BTH_SERVICE_UD, 2, 1}};
    const struct vb_rogue *rogue = user->cell->rogue;
    const uint8_t *opcodes = MESSAGES[vb_between(0, TYPES[user->qp.type].messages - 1)];
    bool is_atomic = vb_packet_parts(opcodes[3]) & VB_PART_ATOMIC;
    bool has_payload = !is_atomic && opcodes[3] != BTH(READ_REQUEST);
    uint32_t length = is_atomic ? VB_ATOMIC_BYTES
                                : vb_draw_length() % (TYPES[user->qp.type].packets * mtu_of(user));
    struct vb_packet packet = packet_for(user, TYPES[user->qp.type].service, user->expected_psn);

    set_target(&packet, vb_draw_fair_slice(rogue, length));
    packet.immediate = rogue->keys[VB_ROLE_WINDOW_2].key;
    packet.atomic.swap_or_add = vb_random_next(vb_stream());
    user->expected_psn += count_packets(user, length);
    deliver_message(user, packet, opcodes, has_payload ? length : 0);
}

/* A QP that has a real peer is left alone, unless frames are among the cell's abuses. */
void vb_forge_frames(struct vb_rogue_qp *user)
{
    bool has_real_peer = user->connection.peer_mac == user->cell->rogue->host->mac;
    if (has_real_peer && !(user->cell->abuses >> VB_ABUSE_FRAME & 1))
        return;
    if (has_real_peer && user->requests_heard - user->requests_answered > 1)
        user->requests_answered = user->requests_heard - 1;
    for (unsigned count = 0; count < MAX_PACKETS && user->qp.type == VB_QP_TYPE_RC &&
                             user->requests_answered != user->requests_heard;
         count++)
        answer(user);
    request(user);
}
