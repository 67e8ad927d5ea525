/* The sizes of work queues: what a format grants, and what a command says of that. */
#include "driver/format.h"

int vb_size_configured_qp(enum vb_format format, const struct vb_qp_config *config,
                          struct vb_qp_shape *shape)
{
    const struct vb_ring_format *found = vb_find_ring_format(format);
    struct vb_qp_config asked = *config;

    if (asked.srq)
        asked.caps.receive_wrs = asked.caps.receive_sges = 0;
    *shape = (struct vb_qp_shape){0};
    shape->granted = asked.caps;
    if (!found)
        return VB_ERROR_FORMAT;
    if ((unsigned)asked.type > VB_QP_TYPE_UD)
        return VB_ERROR_NOT_MODELLED;
    if ((asked.type == VB_QP_TYPE_UC && !(found->features & VB_FEATURE_UC)) ||
        (asked.illumos_sizing && !(found->features & VB_FEATURE_ILLUMOS_SIZING)))
        return VB_ERROR_FEATURE;

    int result = found->posting->size_qp(&asked, shape);

    if (result == 0 && asked.exact_depths) {
        struct vb_qp_caps *granted = &shape->granted;

        granted->send_wrs = vb_smaller(granted->send_wrs, asked.caps.send_wrs);
        granted->receive_wrs = vb_smaller(granted->receive_wrs, asked.caps.receive_wrs);
    }
    return result;
}

int vb_size_qp(enum vb_format format, enum vb_qp_type type, const struct vb_qp_caps *asked,
               struct vb_qp_shape *shape)
{
    struct vb_qp_config config = {.number = VB_ANY_NUMBER, .type = type};

    config.caps = *asked;
    return vb_size_configured_qp(format, &config, shape);
}

int vb_size_srq(enum vb_format format, const struct vb_srq_config *config,
                struct vb_srq_shape *shape)
{
    const struct vb_ring_format *found = vb_find_ring_format(format);

    *shape = (struct vb_srq_shape){0};
    if (!found)
        return VB_ERROR_FORMAT;
    if (!(found->features & VB_FEATURE_SRQ))
        return VB_ERROR_FEATURE;
    return found->posting->size_srq(config, shape);
}

void vb_describe_qp_shape(enum vb_format format, const struct vb_qp_shape *shape,
                          struct vb_create_qp_command *rings)
{
    const struct vb_ring_format *found = vb_find_ring_format(format);

    rings->sq_log = (uint8_t)vb_log_up(vb_ring_bytes(shape->sq));
    rings->rq_log = (uint8_t)vb_log_up(vb_ring_bytes(shape->rq));
    rings->rq_stride_log = (uint8_t)shape->rq.stride_log;
    rings->extension_log = (uint8_t)vb_log_up(vb_ring_bytes(shape->extension));
    if (found && found->posting->describe)
        found->posting->describe(shape, rings);
}

void vb_describe_srq_shape(enum vb_format format, const struct vb_srq_shape *shape,
                           struct vb_create_qp_command *ring)
{
    struct vb_qp_shape as_rq = {0};

    as_rq.rq = shape->ring;
    vb_describe_qp_shape(format, &as_rq, ring);
}
