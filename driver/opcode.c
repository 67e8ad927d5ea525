/* What each opcode of a send request is, on any format. */
#include "driver/format.h"

enum {
    RC = 1 << VB_QP_TYPE_RC,
    CONNECTED = RC | 1 << VB_QP_TYPE_UC,
    ANY = CONNECTED | 1 << VB_QP_TYPE_UD,
};

#define SEND .has_list = true, .may_be_inline = true
#define WRITE SEND, .is_remote = true
#define FETCH .has_list = true, .is_remote = true

static const struct vb_opcode_facts facts[VB_WR_OPCODE_LIMIT] = {
    [VB_WR_WRITE] = {VB_WC_WRITE, CONNECTED, WRITE},
    [VB_WR_WRITE_IMMEDIATE] = {VB_WC_WRITE, CONNECTED, WRITE, .has_immediate = true},
    [VB_WR_SEND] = {VB_WC_SEND, ANY, SEND},
    [VB_WR_SEND_IMMEDIATE] = {VB_WC_SEND, ANY, SEND, .has_immediate = true},
    [VB_WR_SEND_INVALIDATE] = {VB_WC_SEND, RC, SEND},
    [VB_WR_READ] = {VB_WC_READ, RC, FETCH},
    [VB_WR_READ_INVALIDATE] = {VB_WC_READ, RC, FETCH},
    [VB_WR_COMPARE_SWAP] = {VB_WC_COMPARE_SWAP, RC, FETCH},
    [VB_WR_FETCH_ADD] = {VB_WC_FETCH_ADD, RC, FETCH},
    [VB_WR_LOCAL_INVALIDATE] = {VB_WC_LOCAL_INVALIDATE, .qp_types = CONNECTED},
    [VB_WR_BIND] = {VB_WC_BIND, .qp_types = CONNECTED},
    [VB_WR_FAST_REGISTER] = {VB_WC_FAST_REGISTER, .qp_types = CONNECTED},
    [VB_WR_NOP] = {VB_WC_NOP, .qp_types = ANY},
};

const struct vb_opcode_facts *vb_opcode_facts(enum vb_wr_opcode opcode)
{
    return &facts[opcode];
}

bool vb_format_has_opcode(enum vb_format format, enum vb_qp_type type, enum vb_wr_opcode opcode)
{
    const struct vb_ring_format *found = vb_find_ring_format(format);

    if (!found || (unsigned)opcode >= VB_WR_OPCODE_LIMIT || (unsigned)type > VB_QP_TYPE_UD)
        return false;
    if (type == VB_QP_TYPE_UC && !(found->features & VB_FEATURE_UC))
        return false;
    return (facts[opcode].qp_types >> type & 1) && found->posting->op_of(opcode) != VB_NO_OP;
}
