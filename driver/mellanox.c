/* What the Mellanox formats share. */
#include "driver/mellanox.h"

/* Sizing */

int vb_mellanox_size_slot(uint32_t overhead, uint32_t sges, uint64_t inline_bytes,
                          struct vb_qp_shape *shape)
{
    uint64_t list_bytes = (uint64_t)sges * VB_SEGMENT_BYTES;

    if (overhead + list_bytes > VB_MELLANOX_MAX_WQE_BYTES)
        return VB_ERROR_SGES;
    if (overhead + inline_bytes > VB_MELLANOX_MAX_WQE_BYTES)
        return VB_ERROR_INLINE;

    uint64_t wqe_bytes = overhead + vb_larger(list_bytes, inline_bytes);

    shape->sq.stride_log = vb_log_up(vb_larger(wqe_bytes, VB_MELLANOX_MIN_STRIDE));
    shape->granted.send_sges = (vb_mellanox_wqe_room(shape->sq) - overhead) / VB_SEGMENT_BYTES;
    return 0;
}

int vb_mellanox_size_srq(const struct vb_srq_config *asked, uint32_t min_stride,
                         struct vb_srq_shape *shape)
{
    if (asked->wrs == 0 || asked->wrs >= VB_MAX_RING_SLOTS)
        return VB_ERROR_DEPTH;
    if (asked->sges > VB_MAX_RECEIVE_SGES)
        return VB_ERROR_SGES;

    uint32_t wqe_bytes = (1 + asked->sges) * VB_SEGMENT_BYTES;

    shape->ring = vb_binary_ring(asked->wrs + 1, vb_larger(wqe_bytes, min_stride));
    shape->granted_wrs = shape->ring.slots - 1;
    shape->granted_sges = asked->sges;
    return 0;
}

/* Sends */

void vb_mellanox_pack_sge(const struct vb_sge *sge, uint8_t *segment)
{
    struct vb_mellanox_data data = {
        .length = sge->length, .key = sge->key, .address = sge->address};

    vb_mellanox_data_pack(&data, segment);
}

void vb_mellanox_write_inline_header(uint8_t *header, uint32_t length)
{
    uint8_t segment[VB_MELLANOX_DATA_BYTES];

    vb_mellanox_data_pack(&(struct vb_mellanox_data){.is_inline = true, .length = length}, segment);
    memcpy(header, segment, VB_INLINE_HEADER_BYTES);
}

uint32_t vb_mellanox_write_remote(uint8_t *segment, const struct vb_send_wr *wr)
{
    struct vb_mellanox_remote remote = {.address = wr->remote_address, .key = wr->remote_key};
    struct vb_mellanox_atomic atomic = {
        .swap_or_add = wr->swap_or_add,
        .compare = wr->opcode == VB_WR_COMPARE_SWAP ? wr->compare : 0,
    };

    vb_mellanox_remote_pack(&remote, segment);
    if (!vb_is_atomic(wr->opcode))
        return VB_MELLANOX_REMOTE_BYTES;
    vb_mellanox_atomic_pack(&atomic, segment + VB_MELLANOX_REMOTE_BYTES);
    return VB_MELLANOX_REMOTE_BYTES + VB_MELLANOX_ATOMIC_BYTES;
}

int vb_mellanox_check_list(const struct vb_qp *qp, const struct vb_send_wr *wr, uint32_t overhead)
{
    uint32_t bytes = overhead + (vb_is_atomic(wr->opcode) ? VB_MELLANOX_ATOMIC_BYTES : 0);

    if (vb_opcode_facts(wr->opcode)->has_list && !(wr->flags & VB_WR_INLINE))
        bytes += wr->sge_count * VB_SEGMENT_BYTES;
    return bytes <= vb_mellanox_wqe_room(qp->sq.shape) ? 0 : VB_ERROR_SGES;
}

struct vb_mellanox_route vb_mellanox_route_to(const struct vb_address *address)
{
    struct vb_mellanox_route route = {
        .port = VB_PORT_NUMBER,
        .pd = address->pd,
        .is_global = !address->without_gid,
        .lid = address->by_gid ? 0 : (uint16_t)address->number,
        .service_level = address->service_level,
    };

    if (route.is_global) {
        route.hop_limit = address->hop_limit;
        route.traffic_class = address->traffic_class;
        route.flow_label = address->flow_label;
    }
    return route;
}

/* Receives */

static void end_list(uint8_t *segment)
{
    vb_mellanox_pack_sge(&(struct vb_sge){.key = VB_MELLANOX_END_KEY}, segment);
}

void vb_mellanox_write_scatter(uint8_t *list, uint32_t room, const struct vb_receive_wr *wr)
{
    for (uint32_t i = 0; i < wr->sge_count; i++, list += VB_SEGMENT_BYTES)
        vb_mellanox_pack_sge(&wr->sges[i], list);
    if (wr->sge_count < room)
        end_list(list);
}

void vb_mellanox_end_lists(const struct vb_work_queue *queue)
{
    for (size_t at = 0; at < vb_ring_bytes(queue->shape); at += VB_SEGMENT_BYTES)
        if (at % (1U << queue->shape.stride_log) != 0)
            end_list(queue->ring.host + at);
}

void vb_mellanox_link_shared(struct vb_srq *srq, uint32_t slot, uint32_t next)
{
    vb_mellanox_srq_link_pack(&(struct vb_mellanox_srq_link){.next = (uint16_t)next},
                              vb_queue_slot(&srq->queue, slot));
}

/* Completions */

enum vb_wc_status vb_mellanox_status_of(uint8_t syndrome)
{
    static const enum vb_wc_status statuses[] = {
        [VB_MELLANOX_SYNDROME_LOCAL_LENGTH] = VB_WC_LOCAL_LENGTH,
        [VB_MELLANOX_SYNDROME_LOCAL_QP_OP] = VB_WC_LOCAL_QP_OP,
        [VB_MELLANOX_SYNDROME_LOCAL_PROTECTION] = VB_WC_LOCAL_PROTECTION,
        [VB_MELLANOX_SYNDROME_FLUSHED] = VB_WC_FLUSHED,
        [VB_MELLANOX_SYNDROME_WINDOW_BIND] = VB_WC_WINDOW_BIND,
        [VB_MELLANOX_SYNDROME_BAD_RESPONSE] = VB_WC_BAD_RESPONSE,
        [VB_MELLANOX_SYNDROME_LOCAL_ACCESS] = VB_WC_LOCAL_ACCESS,
        [VB_MELLANOX_SYNDROME_REMOTE_INVALID_REQUEST] = VB_WC_REMOTE_INVALID_REQUEST,
        [VB_MELLANOX_SYNDROME_REMOTE_ACCESS] = VB_WC_REMOTE_ACCESS,
        [VB_MELLANOX_SYNDROME_REMOTE_OP] = VB_WC_REMOTE_OP,
        [VB_MELLANOX_SYNDROME_RETRY_EXCEEDED] = VB_WC_RETRY_EXCEEDED,
        [VB_MELLANOX_SYNDROME_RNR_RETRY_EXCEEDED] = VB_WC_RNR_RETRY_EXCEEDED,
    };

    return vb_listed_status(statuses, sizeof statuses / sizeof statuses[0], syndrome);
}

struct vb_mellanox_cq_command vb_mellanox_arm_command(const struct vb_cq *cq, bool solicited_only)
{
    return (struct vb_mellanox_cq_command){
        .command = solicited_only ? VB_MELLANOX_ARM_SOLICITED : VB_MELLANOX_ARM_ANY,
        .arm_sequence = (uint8_t)(cq->arm_sequence + 1),
        .argument = vb_cq_consumed(&cq->ring),
    };
}

void vb_mellanox_ring_cq(const struct vb_cq *cq, struct vb_mellanox_cq_command command)
{
    uint8_t bytes[VB_MELLANOX_CQ_COMMAND_BYTES];

    command.cqn = cq->number;
    vb_mellanox_cq_command_pack(&command, bytes);
    vb_ring_doorbell(cq->page, VB_MELLANOX_CQ_DOORBELL, bytes, sizeof bytes);
}

/* The count of CQEs carries on. The mark takes one place in it, so those before it move up. */
int vb_mellanox_take_over(struct vb_cq *cq, struct vb_cq_ring *old)
{
    const struct vb_polling_format *polling = cq->format->polling;
    struct vb_cq_ring *ring = &cq->ring;
    uint32_t limit = vb_smaller(old->slots, ring->slots);
    struct vb_parsed_cqe cqe;

    vb_set_cq_consumed(ring, vb_cq_consumed(old) + 1);
    for (uint32_t i = 0; i < limit && polling->read_cqe(cq, old, i, &cqe); i++) {
        if (cqe.ends_ring) {
            polling->publish_consumer(cq);
            return 0;
        }
        memcpy(vb_cq_slot(ring, i), vb_cq_slot(old, i), ring->slot_bytes);
        polling->mark_written(ring, i);
    }
    return VB_ERROR_CQE_RESIZE;
}
