/* What the transmit and receive sides both know of RoCEv2 packets. */
#ifndef VB_MODEL_ROCE_H
#define VB_MODEL_ROCE_H

#include "model/arithmetic.h"

enum { RC_OPCODES = 0x20, MAX_FRAME_BYTES = VB_MAX_FRAME_ROWS * VB_BEAT_BYTES };

struct opcode_info {
    enum vb_operation operation; /* NONE for an opcode that the engine does not speak */
    bool first;
    bool last;
    bool has_reth;
    bool has_aeth;
    bool has_immediate;
};

extern const struct opcode_info vb_opcodes[RC_OPCODES];

/* For a send, a write or a read response. */
uint8_t vb_roce_data_opcode(enum vb_operation operation, bool first, bool last, bool immediate);

/* The one's complement sum of a frame's IP header: 0xffff if its checksum is right. */
uint16_t vb_roce_ip_sum(const uint8_t *frame);

/* The ICRC of the `length` bytes that come before it in a frame. */
uint32_t vb_roce_icrc(const uint8_t *frame, unsigned length);

static inline unsigned header_bytes(uint8_t opcode)
{
    const struct opcode_info *info = &vb_opcodes[opcode];

    return VB_ROCE_HEADER_BYTES + info->has_reth * VB_RETH_BYTES + info->has_aeth * VB_AETH_BYTES +
           info->has_immediate * VB_IMMEDIATE_HEADER_BYTES;
}

#endif
