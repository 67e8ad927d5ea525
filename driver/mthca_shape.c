/* The sizing rules of tavor and arbel: mthca's, and for tavor also illumos's. */
#include "driver/mthca.h"

enum { ILLUMOS_MIN_DEPTH = 4, ILLUMOS_SEND_OVERHEAD = 64 };

static bool is_special(const struct vb_qp_config *config)
{
    return config->type == VB_QP_TYPE_UD && vb_is_special_qp(config->number);
}

/* illumos leaves QP 0 no room for an immediate, which management datagrams never have. */
static uint32_t send_overhead(const struct vb_qp_config *config)
{
    if (is_special(config))
        return vb_mthca_special_overhead(config->number == VB_GSI_QPN, !config->illumos_sizing);
    return config->illumos_sizing ? ILLUMOS_SEND_OVERHEAD : vb_mellanox_overhead(config->type);
}

static uint32_t depth_for(const struct vb_qp_config *config, uint32_t wrs, bool any_depth)
{
    if (config->illumos_sizing)
        return 1U << vb_log_up(vb_larger(wrs, ILLUMOS_MIN_DEPTH));
    return any_depth || wrs == 0 ? wrs : 1U << vb_log_up(wrs);
}

/* mthca leaves room for an inline header even if no inline data is asked for. */
static int size_sq(const struct vb_qp_config *config, bool any_depth, struct vb_qp_shape *shape)
{
    const struct vb_qp_caps *asked = &config->caps;
    bool needs_header = asked->inline_bytes > 0 || !config->illumos_sizing;
    uint64_t inline_bytes =
        (uint64_t)asked->inline_bytes + (needs_header ? VB_INLINE_HEADER_BYTES : 0);

    if (is_special(config) && asked->inline_bytes > 0)
        return VB_ERROR_INLINE;

    int result =
        vb_mellanox_size_slot(send_overhead(config), asked->send_sges, inline_bytes, shape);

    if (result)
        return result;
    shape->sq.slots = depth_for(config, asked->send_wrs, any_depth);
    shape->granted.send_wrs = shape->sq.slots;
    if (shape->granted.send_sges > 0 && !is_special(config))
        shape->granted.inline_bytes =
            shape->granted.send_sges * VB_SEGMENT_BYTES - VB_INLINE_HEADER_BYTES;
    return 0;
}

static void size_rq(const struct vb_qp_config *config, bool any_depth, struct vb_qp_shape *shape)
{
    uint32_t wqe_bytes = (1 + config->caps.receive_sges) * VB_SEGMENT_BYTES;

    shape->rq.slots = config->srq ? 0 : depth_for(config, config->caps.receive_wrs, any_depth);
    shape->granted.receive_wrs = shape->rq.slots;
    if (shape->rq.slots == 0) {
        shape->granted.receive_sges = 0;
        return;
    }
    shape->rq.stride_log = vb_log_up(vb_larger(wqe_bytes, VB_MELLANOX_MIN_STRIDE));
    if (config->illumos_sizing)
        shape->granted.receive_sges =
            vb_smaller((1U << shape->rq.stride_log) / VB_SEGMENT_BYTES - 1, VB_MAX_RECEIVE_SGES);
}

/* Both drivers keep the two rings in one buffer, and name a WQE by its offset there. */
static void place_rings(const struct vb_qp_config *config, struct vb_qp_shape *shape)
{
    if (config->illumos_sizing && shape->rq.slots > 0 &&
        shape->sq.stride_log > shape->rq.stride_log)
        shape->rq.origin = (uint32_t)vb_ring_bytes(shape->sq);
    else
        shape->sq.origin =
            (uint32_t)vb_round_up(vb_ring_bytes(shape->rq), 1U << shape->sq.stride_log);
}

static int size_qp(const struct vb_qp_config *config, bool any_depth, struct vb_qp_shape *shape)
{
    if (config->caps.send_wrs > VB_MAX_RING_SLOTS || config->caps.receive_wrs > VB_MAX_RING_SLOTS)
        return VB_ERROR_DEPTH;
    if (config->caps.receive_sges > VB_MAX_RECEIVE_SGES)
        return VB_ERROR_SGES;

    int result = size_sq(config, any_depth, shape);

    if (result)
        return result;
    size_rq(config, any_depth, shape);
    place_rings(config, shape);
    return 0;
}

int vb_tavor_size_qp(const struct vb_qp_config *config, struct vb_qp_shape *shape)
{
    return size_qp(config, true, shape);
}

int vb_arbel_size_qp(const struct vb_qp_config *config, struct vb_qp_shape *shape)
{
    return size_qp(config, false, shape);
}

int vb_arbel_size_srq(const struct vb_srq_config *asked, struct vb_srq_shape *shape)
{
    return vb_mellanox_size_srq(asked, VB_MELLANOX_MIN_STRIDE, shape);
}

int vb_tavor_size_srq(const struct vb_srq_config *asked, struct vb_srq_shape *shape)
{
    int result = vb_arbel_size_srq(asked, shape);

    if (result == 0) {
        shape->ring.slots = asked->wrs + 1;
        shape->granted_wrs = asked->wrs;
    }
    return result;
}

void vb_arbel_describe(const struct vb_qp_shape *shape, struct vb_create_qp_command *create)
{
    struct vb_mthca_ring_names names = {.sq = shape->sq.origin, .rq = shape->rq.origin};
    uint8_t bytes[VB_MTHCA_RING_NAMES_BYTES];

    vb_mthca_ring_names_pack(&names, bytes);
    create->user_tag = vb_load_le(bytes, sizeof bytes);
    create->sq_stride_log = (uint8_t)shape->sq.stride_log;
}

void vb_tavor_describe(const struct vb_qp_shape *shape, struct vb_create_qp_command *create)
{
    vb_arbel_describe(shape, create);
    create->sq_slots = (uint16_t)shape->sq.slots;
    create->rq_slots = (uint16_t)shape->rq.slots;
}
