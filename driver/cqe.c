/* The steps that the formats share in sizing a CQ and in parsing a CQE. */
#include "driver/format.h"

int vb_size_binary_cq(uint32_t entries, struct vb_cq_ring *ring, uint32_t *capacity)
{
    if (entries == 0 || entries >= VB_MAX_CQ_SLOTS)
        return VB_ERROR_DEPTH;
    ring->slots = 1U << vb_log_up(entries + 1);
    *capacity = ring->slots - 1;
    return 0;
}

void vb_parse_request(const struct vb_cq *cq, unsigned op, uint32_t length,
                      struct vb_parsed_cqe *parsed)
{
    for (enum vb_wr_opcode opcode = 0; (int)opcode < VB_WR_OPCODE_LIMIT; opcode++) {
        if (cq->format->posting->op_of(opcode) == (int)op) {
            parsed->wc.opcode = vb_opcode_facts(opcode)->completes_as;
            parsed->wc.length = opcode == VB_WR_READ || vb_is_atomic(opcode) ? length : 0;
            return;
        }
    }
    parsed->unknown_opcode = true;
}

void vb_parse_arrival(struct vb_arrival arrival, uint32_t length, struct vb_wc *wc)
{
    wc->opcode = arrival.is_write ? VB_WC_RECEIVE_WRITE_IMMEDIATE : VB_WC_RECEIVE;
    wc->length = length;
    wc->has_immediate = arrival.is_write || arrival.has_immediate;
    wc->has_invalidated_key = arrival.invalidates;
    if (wc->has_immediate)
        wc->immediate = arrival.word;
    else if (wc->has_invalidated_key)
        wc->invalidated_key = arrival.word;
    else
        wc->pkey_index = arrival.pkey_index;
}

enum vb_wc_status vb_listed_status(const enum vb_wc_status *statuses, size_t count, unsigned code)
{
    return code < count && statuses[code] != VB_WC_SUCCESS ? statuses[code] : VB_WC_GENERAL;
}
