/* hns's sizing rules. The SGEs and the inline data of a send are granted as they are asked for. */
#include "driver/hns.h"

enum { MIN_EXTENSION_ENTRIES = VB_RING_PAGE_BYTES / VB_SEGMENT_BYTES };

/*
 * The most that one WQE puts into the extension. The provider counts only SGEs, so that its inline
 * data can overwrite entries that are still in use.
 */
static uint32_t entries_per_wqe(enum vb_qp_type type, const struct vb_qp_caps *asked)
{
    bool is_ud = type == VB_QP_TYPE_UD;
    uint32_t own_sges = is_ud ? 0 : VB_HNS_WQE_SGES;
    uint32_t own_inline = is_ud ? VB_HNS_DATAGRAM_INLINE_BYTES : VB_HNS_WQE_INLINE_BYTES;
    uint32_t for_sges = asked->send_sges > own_sges ? asked->send_sges - own_sges : 0;
    uint32_t for_inline = (asked->inline_bytes + VB_SEGMENT_BYTES - 1) / VB_SEGMENT_BYTES;

    return asked->inline_bytes > own_inline && for_inline > for_sges ? for_inline : for_sges;
}

static int size_sq(enum vb_qp_type type, const struct vb_qp_caps *asked, struct vb_qp_shape *shape)
{
    if (asked->send_wrs == 0 || asked->send_wrs > VB_MAX_RING_SLOTS)
        return VB_ERROR_DEPTH;
    if (asked->send_sges > VB_HNS_MAX_EXTENSION_ENTRIES)
        return VB_ERROR_SGES;
    if (asked->inline_bytes > VB_HNS_MAX_EXTENSION_ENTRIES * VB_SEGMENT_BYTES)
        return VB_ERROR_INLINE;
    shape->sq = vb_binary_ring(vb_larger(asked->send_wrs, VB_HNS_MIN_SLOTS), VB_HNS_SLOT_BYTES);
    shape->granted.send_wrs = shape->sq.slots;

    uint32_t entries = shape->sq.slots * entries_per_wqe(type, asked);

    if (entries > 0)
        shape->extension =
            vb_binary_ring(vb_larger(entries, MIN_EXTENSION_ENTRIES), VB_SEGMENT_BYTES);
    return 0;
}

static int size_receives(uint64_t wrs, uint32_t sges, struct vb_ring_shape *ring,
                         uint32_t *granted_sges)
{
    if (wrs > VB_MAX_RING_SLOTS)
        return VB_ERROR_DEPTH;
    if (sges == 0 || sges > VB_MAX_RECEIVE_SGES)
        return VB_ERROR_SGES;
    *ring = vb_binary_ring(wrs, (uint64_t)sges * VB_SEGMENT_BYTES);
    *granted_sges = (1U << ring->stride_log) / VB_SEGMENT_BYTES;
    return 0;
}

int vb_hns_size_qp(const struct vb_qp_config *config, struct vb_qp_shape *shape)
{
    const struct vb_qp_caps *asked = &config->caps;
    int result = size_sq(config->type, asked, shape);

    shape->granted.receive_sges = 0;
    if (result == 0 && asked->receive_wrs > 0)
        result = size_receives(vb_larger(asked->receive_wrs, VB_HNS_MIN_SLOTS), asked->receive_sges,
                               &shape->rq, &shape->granted.receive_sges);
    shape->granted.receive_wrs = shape->rq.slots;
    return result;
}

int vb_hns_size_srq(const struct vb_srq_config *asked, struct vb_srq_shape *shape)
{
    int result = size_receives(asked->wrs, asked->sges, &shape->ring, &shape->granted_sges);

    shape->granted_wrs = shape->ring.slots;
    return result;
}
