/* What the transmit and receive sides both know of RoCEv2 packets. */
#ifndef VB_MODEL_ROCE_H
#define VB_MODEL_ROCE_H

#include "model/arithmetic.h"

enum { OPCODES_PER_SERVICE = 0x20, MAX_FRAME_BYTES = VB_MAX_FRAME_ROWS * VB_BEAT_BYTES };

struct opcode_info {
    enum vb_operation operation; /* NONE for an opcode that the engine does not speak */
    bool first;
    bool last;
    bool has_reth;
    bool has_aeth;
    bool has_immediate;
    bool invalidates;
    uint8_t extension_bytes; /* after the base header and any DETH */
};

extern const struct opcode_info vb_opcodes[OPCODES_PER_SERVICE];

/* The opcode of a packet of a WQE or a response, as RC has it. */
uint8_t vb_roce_opcode(const struct vb_descriptor *wqe, bool first, bool last);

/* The one's complement sum of a frame's IP header, in network order: 0xffff if it is intact. */
uint16_t vb_roce_ip_sum(const uint8_t *frame);

/* The ICRC of the `length` bytes that come before it in a frame. */
uint32_t vb_roce_icrc(const uint8_t *frame, unsigned length);

static inline const struct opcode_info *info_of(uint8_t opcode)
{
    return &vb_opcodes[opcode % OPCODES_PER_SERVICE];
}

static inline uint8_t service_of(uint8_t opcode)
{
    return opcode & -OPCODES_PER_SERVICE;
}

static inline uint8_t service_for(enum vb_qp_type type)
{
    if (type == VB_QP_TYPE_UD)
        return VB_BTH_SERVICE_UD;
    return type == VB_QP_TYPE_UC ? VB_BTH_SERVICE_UC : VB_BTH_SERVICE_RC;
}

static inline bool is_datagram(uint8_t opcode)
{
    return service_of(opcode) == VB_BTH_SERVICE_UD;
}

static inline bool is_atomic(enum vb_operation operation)
{
    return operation == VB_OPERATION_COMPARE_SWAP || operation == VB_OPERATION_FETCH_ADD;
}

/* Reads and atomics: they are answered with data, and count against the same limits. */
static inline bool awaits_data(enum vb_operation operation)
{
    return operation == VB_OPERATION_READ || is_atomic(operation);
}

static inline bool is_local(enum vb_operation operation)
{
    return operation >= VB_OPERATION_NOP;
}

static inline unsigned header_bytes(uint8_t opcode)
{
    const struct opcode_info *info = info_of(opcode);

    return VB_ROCE_HEADER_BYTES + is_datagram(opcode) * VB_DETH_BYTES + info->extension_bytes;
}

#endif
