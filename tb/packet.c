#include "tb/packet.h"

#include "sim/wire.h"

#include <string.h>

static const uint8_t PARTS[] = {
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
    [VB_BTH_OPCODE_ATOMIC_ACKNOWLEDGE] = VB_PART_RESPONSE | VB_PART_AETH,
};

/* Where each part of a frame starts. */
struct layout {
    unsigned parts;
    size_t immediate;
    size_t payload;
};

unsigned vb_packet_parts(uint8_t opcode)
{
    return opcode < sizeof PARTS ? PARTS[opcode] : 0;
}

static struct layout layout_of(uint8_t opcode)
{
    struct layout layout = {.parts = vb_packet_parts(opcode), .immediate = VB_ROCE_HEADER_BYTES};
    if (layout.parts & VB_PART_RETH)
        layout.immediate += VB_RETH_BYTES;
    if (layout.parts & VB_PART_AETH)
        layout.immediate += VB_AETH_BYTES;
    layout.payload = layout.immediate;
    if (layout.parts & VB_PART_IMMEDIATE)
        layout.payload += VB_IMMEDIATE_HEADER_BYTES;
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

    if (layout.parts & VB_PART_RETH)
        packet->reth = vb_reth_unpack(frame + VB_ROCE_HEADER_BYTES);
    if (layout.parts & VB_PART_AETH)
        packet->aeth = vb_aeth_unpack(frame + VB_ROCE_HEADER_BYTES);
    if (layout.parts & VB_PART_IMMEDIATE)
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
    if (layout.parts & VB_PART_RETH)
        vb_reth_pack(&packet->reth, frame + VB_ROCE_HEADER_BYTES);
    if (layout.parts & VB_PART_AETH)
        vb_aeth_pack(&packet->aeth, frame + VB_ROCE_HEADER_BYTES);
    if (layout.parts & VB_PART_IMMEDIATE)
        vb_immediate_header_pack(&(struct vb_immediate_header){packet->immediate},
                                 frame + layout.immediate);
    if (packet->payload)
        memcpy(frame + layout.payload, packet->payload, packet->length);
    vb_wire_seal(frame, length);
    return length;
}
