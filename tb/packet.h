/* RoCEv2 frames as named fields. */
#ifndef VB_TB_PACKET_H
#define VB_TB_PACKET_H

#include "vb_spec.h"

#include <stddef.h>

struct vb_packet {
    struct vb_roce_header header; /* opcode, psn, qpn, ack_request, solicited ... */
    const uint8_t *payload;       /* without padding */
    uint32_t length;
    /* The rest counts where the opcode has it. */
    uint32_t immediate; /* or the key to invalidate */
    struct vb_deth deth;
    struct vb_reth reth;
    struct vb_atomic_eth atomic;
    struct vb_aeth aeth;
    uint64_t original; /* in the answer to an atomic */
};

enum vb_packet_part {
    VB_PART_RETH = 1,
    VB_PART_AETH = 2, /* only responses have it, but for the middle of a read */
    VB_PART_IMMEDIATE = 4,
    VB_PART_RESPONSE = 8,
    VB_PART_DETH = 16,
    VB_PART_ATOMIC = 32,
    VB_PART_ORIGINAL = 64,
};

/* The opcodes of the other services, as in VB_UC(SEND_ONLY). */
#define VB_UC(opcode) (VB_BTH_SERVICE_UC | VB_BTH_OPCODE_##opcode)
#define VB_UD(opcode) (VB_BTH_SERVICE_UD | VB_BTH_OPCODE_##opcode)

/* PSNs wrap at 24 bits. */
static inline uint32_t vb_psn(uint32_t number)
{
    return number & 0xffffff;
}

/* The vb_packet_part bits of an opcode; none for one that the engine does not speak. */
unsigned vb_packet_parts(uint8_t opcode);

struct vb_opcode_name {
    char text[40];
};

/* Such as "WRITE_FIRST" on RC, and "UC WRITE_FIRST". */
struct vb_opcode_name vb_name_opcode(uint8_t opcode);

/* The payload points into the frame. Returns false if the frame is too short for its headers. */
bool vb_parse_packet(const uint8_t *frame, size_t length, struct vb_packet *packet);

/*
 * Writes the frame with its padding, lengths and checksums, and returns its length. There must be
 * room for VB_MAX_FRAME_BYTES. A NULL payload stands for zeros.
 */
size_t vb_build_frame(const struct vb_packet *packet, uint8_t *frame);

#endif
