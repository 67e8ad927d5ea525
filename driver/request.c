/*
 * The checks on a send request. They refuse what a WQE cannot say, or would say wrongly; what
 * depends on keys, rights or the peer is left for the engine to report.
 */
#include "driver/format.h"

enum {
    KNOWN_FLAGS = VB_WR_FENCE | VB_WR_SIGNALLED | VB_WR_SOLICITED | VB_WR_INLINE |
                  VB_WR_LOCAL_FENCE | VB_WR_FLUSHABLE,
    MULTICAST_QPN = 0xffffff,
};

static bool lacks(const struct vb_qp *qp, enum vb_feature feature)
{
    return !(qp->format->features & feature);
}

static int check_destination(const struct vb_qp *qp, const struct vb_destination *destination)
{
    if (!destination->address || destination->address->device != qp->device)
        return VB_ERROR_ADDRESS;
    if (!lacks(qp, VB_FEATURE_VECTORS_IN_MEMORY) && !vb_is_special_qp(qp->number) &&
        destination->address->vector.bytes == 0)
        return VB_ERROR_ADDRESS;
    if (destination->qp_number == MULTICAST_QPN)
        return VB_ERROR_NOT_MODELLED;
    return destination->qp_number < MULTICAST_QPN ? 0 : VB_ERROR_RANGE;
}

static int check_registration(const struct vb_qp *qp, const struct vb_mapping *mapping)
{
    if (mapping->page_log < VB_MIN_PAGE_LOG || mapping->page_log > VB_MAX_PAGE_LOG)
        return VB_ERROR_RANGE;
    if (vb_mapped_key(mapping) == VB_MELLANOX_END_KEY)
        return VB_ERROR_NUMBER;
    if ((mapping->zero_based && lacks(qp, VB_FEATURE_ZERO_BASED_REGISTRATION)) ||
        (!mapping->pages && lacks(qp, VB_FEATURE_CONTIGUOUS_REGISTRATION)))
        return VB_ERROR_FEATURE;
    if (!mapping->pages)
        return mapping->first_page % VB_RING_PAGE_BYTES == 0 ? 0 : VB_ERROR_PAGES;
    if (mapping->pages->big_endian != qp->format->posting->big_endian_key_pages)
        return VB_ERROR_FORMAT;
    if (vb_pages_touched(mapping->start, mapping->length, mapping->page_log) >
        mapping->pages->count)
        return VB_ERROR_PAGES;
    return 0;
}

static int check_mapping(const struct vb_qp *qp, const struct vb_send_wr *wr)
{
    const struct vb_mapping *mapping = &wr->mapping;
    bool is_window = mapping->window_kind == VB_KEY_KIND_WINDOW_1 ||
                     mapping->window_kind == VB_KEY_KIND_WINDOW_2;

    if (mapping->rights > VB_ALL_RIGHTS || (wr->opcode == VB_WR_BIND && !is_window))
        return VB_ERROR_RANGE;

    int result = wr->opcode == VB_WR_FAST_REGISTER ? check_registration(qp, mapping) : 0;

    if (result)
        return result;
    if (wr->opcode == VB_WR_BIND && mapping->zero_based && lacks(qp, VB_FEATURE_ZERO_BASED_WINDOWS))
        return VB_ERROR_FEATURE;
    if ((mapping->rights & VB_RIGHT_REMOTE_ATOMIC) && lacks(qp, VB_FEATURE_MAPPED_ATOMICS))
        return VB_ERROR_FEATURE;
    return 0;
}

static int check_list(const struct vb_qp *qp, const struct vb_send_wr *wr, uint64_t *length)
{
    const struct vb_opcode_facts *facts = vb_opcode_facts(wr->opcode);
    const struct vb_qp_caps *granted = &qp->shape.granted;
    uint32_t count = facts->has_list ? wr->sge_count : 0;
    int result = vb_measure_list(wr->sges, count, granted->send_sges, length);

    if (result)
        return result;
    if ((wr->flags & VB_WR_INLINE) && (!facts->may_be_inline || *length > granted->inline_bytes))
        return VB_ERROR_INLINE;
    return 0;
}

static int check_flags(const struct vb_qp *qp, const struct vb_send_wr *wr)
{
    bool is_filler =
        wr->opcode == VB_WR_NOP && (wr->filler_slots > 1 || (wr->flags & VB_WR_FLUSHABLE));

    if (wr->flags & ~(unsigned)KNOWN_FLAGS)
        return VB_ERROR_NOT_MODELLED;
    if (((wr->flags & VB_WR_LOCAL_FENCE) && lacks(qp, VB_FEATURE_LOCAL_FENCE)) ||
        (is_filler && lacks(qp, VB_FEATURE_FILLERS)))
        return VB_ERROR_FEATURE;
    return 0;
}

static int check_operands(const struct vb_qp *qp, const struct vb_send_wr *wr)
{
    if (wr->opcode == VB_WR_BIND || wr->opcode == VB_WR_FAST_REGISTER)
        return check_mapping(qp, wr);
    if (qp->type == VB_QP_TYPE_UD && wr->opcode != VB_WR_NOP)
        return check_destination(qp, &wr->destination);
    return 0;
}

int vb_check_send(const struct vb_qp *qp, const struct vb_send_wr *wr, uint64_t *length)
{
    if (!vb_format_has_opcode(qp->page->format, qp->type, wr->opcode))
        return VB_ERROR_OPCODE;

    int result = check_flags(qp, wr);

    if (result == 0)
        result = check_list(qp, wr, length);
    if (result == 0)
        result = check_operands(qp, wr);
    return result ? result : qp->format->posting->check_send(qp, wr);
}
