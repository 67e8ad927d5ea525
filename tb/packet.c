#include "tb/packet.h"

#include "sim/wire.h"

#include <stdio.h>
#include <string.h>

enum { SERVICE_BITS = 0xe0 };

static const uint8_t PARTS[(uint8_t)~SERVICE_BITS + 1] = {
    [VB_BTH_OPCODE_SEND_LAST_IMMEDIATE] = VB_PART_IMMEDIATE,
    [VB_BTH_OPCODE_SEND_ONLY_IMMEDIATE] = VB_PART_IMMEDIATE,
    [VB_BTH_OPCODE_WRITE_FIRST] = VB_PART_RETH,
    [VB_BTH_OPCODE_WRITE_LAST_IMMEDIATE] = VB_PART_IMMEDIATE,
    [VB_BTH_OPCODE_WRITE_ONLY] = VB_PART_RETH,
    [VB_BTH_OPCODE_WRITE_ONLY_IMMEDIATE] = VB_PART_RETH | VB_PART_IMMEDIATE,
    [VB_BTH_OPCODE_READ_REQUEST] = VB_PART_RETH,
    [VB_BTH_OPCODE_READ_RESPONSE_FIRST] = VB_PART_RESPONSE | VB_PART_AETH,
    [VB_BTH_OPCODE_READ_RESPONSE_MIDDLE] = VB_PART_RESPONSE,
    [VB_BTH_OPCODE_READ_RESPONSE_LAST] = VB_PART_RESPONSE | VB_PART_AETH,
    [VB_BTH_OPCODE_READ_RESPONSE_ONLY] = VB_PART_RESPONSE | VB_PART_AETH,
    [VB_BTH_OPCODE_ACKNOWLEDGE] = VB_PART_RESPONSE | VB_PART_AETH,
    [VB_BTH_OPCODE_ATOMIC_ACKNOWLEDGE] = VB_PART_RESPONSE | VB_PART_AETH | VB_PART_ORIGINAL,
    [VB_BTH_OPCODE_COMPARE_SWAP] = VB_PART_ATOMIC,
    [VB_BTH_OPCODE_FETCH_ADD] = VB_PART_ATOMIC,
    [VB_BTH_OPCODE_SEND_LAST_INVALIDATE] = VB_PART_IMMEDIATE,
    [VB_BTH_OPCODE_SEND_ONLY_INVALIDATE] = VB_PART_IMMEDIATE,
};

/* Where each part of a frame starts, or 0 if it has none. */
struct layout {
    size_t deth;
    size_t reth;
    size_t atomic;
    size_t aeth;
    size_t original;
    size_t immediate;
    size_t payload;
};

unsigned vb_packet_parts(uint8_t opcode)
{
    unsigned parts = PARTS[opcode & ~SERVICE_BITS];
    switch (opcode & SERVICE_BITS) {
    case VB_BTH_SERVICE_RC:
        return parts;
    case VB_BTH_SERVICE_UC:
        return parts & (VB_PART_RETH | VB_PART_IMMEDIATE);
    case VB_BTH_SERVICE_UD:
        return VB_PART_DETH | (parts & VB_PART_IMMEDIATE);
    default:
        return 0;
    }
}

struct vb_opcode_name vb_name_opcode(uint8_t opcode)
{
    struct vb_opcode_name name;
    unsigned service = opcode & SERVICE_BITS;
    if (service == VB_BTH_SERVICE_RC)
        snprintf(name.text, sizeof name.text, "%s", vb_bth_opcode_name(opcode));
    else
        snprintf(name.text, sizeof name.text, "%s %s", vb_bth_service_name(service),
                 vb_bth_opcode_name(opcode & ~SERVICE_BITS));
    return name;
}

/* Makes room for a part ahead of the payload. */
static size_t place(struct layout *layout, bool is_there, size_t bytes)
{
    if (!is_there)
        return 0;
    layout->payload += bytes;
    return layout->payload - bytes;
}

static struct layout layout_of(uint8_t opcode)
{
    unsigned parts = vb_packet_parts(opcode);
    struct layout layout = {.payload = VB_ROCE_HEADER_BYTES};
    layout.deth = place(&layout, parts & VB_PART_DETH, VB_DETH_BYTES);
    layout.reth = place(&layout, parts & VB_PART_RETH, VB_RETH_BYTES);
    layout.atomic = place(&layout, parts & VB_PART_ATOMIC, VB_ATOMIC_ETH_BYTES);
    layout.aeth = place(&layout, parts & VB_PART_AETH, VB_AETH_BYTES);
    layout.original = place(&layout, parts & VB_PART_ORIGINAL, VB_ATOMIC_ACK_ETH_BYTES);
    layout.immediate = place(&layout, parts & VB_PART_IMMEDIATE, VB_IMMEDIATE_HEADER_BYTES);
    return layout;
}

bool vb_parse_packet(const uint8_t *frame, size_t length, struct vb_packet *packet)
{
    if (length < VB_ROCE_HEADER_BYTES)
        return false;
    *packet = (struct vb_packet){.header = vb_roce_header_unpack(frame)};
    struct layout layout = layout_of(packet->header.opcode);
    size_t overhead = layout.payload + packet->header.pad + VB_ICRC_BYTES;
    if (length < overhead)
        return false;

    if (layout.deth)
        packet->deth = vb_deth_unpack(frame + layout.deth);
    if (layout.reth)
        packet->reth = vb_reth_unpack(frame + layout.reth);
    if (layout.atomic)
        packet->atomic = vb_atomic_eth_unpack(frame + layout.atomic);
    if (layout.aeth)
        packet->aeth = vb_aeth_unpack(frame + layout.aeth);
    if (layout.original)
        packet->original = vb_atomic_ack_eth_unpack(frame + layout.original).original;
    if (layout.immediate)
        packet->immediate = vb_immediate_header_unpack(frame + layout.immediate).value;
    packet->payload = frame + layout.payload;
    packet->length = length - overhead;
    return true;
}

size_t vb_build_frame(const struct vb_packet *packet, uint8_t *frame)
{
    struct vb_roce_header header = packet->header;
    header.pad = -packet->length % 4;
    struct layout layout = layout_of(header.opcode);
    size_t length = layout.payload + packet->length + header.pad + VB_ICRC_BYTES;

    memset(frame, 0, length);
    vb_roce_header_pack(&header, frame);
    if (layout.deth)
        vb_deth_pack(&packet->deth, frame + layout.deth);
    if (layout.reth)
        vb_reth_pack(&packet->reth, frame + layout.reth);
    if (layout.atomic)
        vb_atomic_eth_pack(&packet->atomic, frame + layout.atomic);
    if (layout.aeth)
        vb_aeth_pack(&packet->aeth, frame + layout.aeth);
    if (layout.original)
        vb_atomic_ack_eth_pack(&(struct vb_atomic_ack_eth){packet->original},
                               frame + layout.original);
    if (layout.immediate)
        vb_immediate_header_pack(&(struct vb_immediate_header){packet->immediate},
                                 frame + layout.immediate);
    if (packet->payload)
        memcpy(frame + layout.payload, packet->payload, packet->length);
    vb_wire_seal(frame, length);
    return length;
}
