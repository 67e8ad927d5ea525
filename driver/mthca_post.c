/* The WQEs that tavor and arbel share. A link describes the WQE after the one that holds it. */
#include "driver/mthca.h"

enum {
    WORD_BYTES = 4,
    LINK_BYTES = 2 * WORD_BYTES,
    FREE_LIST_AT = 12,
    NO_FREE_SLOT = -1,
    SHARED_OP = 1,
    MESSAGES_OF_2_KIB = 0x30, /* in the byte of the rate */
    GID_OF_LOCAL_VECTOR = 2,  /* arbel wants this of a vector that is not global */
};

void vb_mthca_store_link(const struct vb_device *device, uint8_t *wqe,
                         const struct vb_mthca_next *link)
{
    uint8_t bytes[VB_MTHCA_NEXT_BYTES];

    vb_mthca_next_pack(link, bytes);
    vb_store_words(wqe, bytes, WORD_BYTES);
    vb_dma_barrier(device);
    vb_store_words(wqe + WORD_BYTES, bytes + WORD_BYTES, WORD_BYTES);
}

/* Sends */

void vb_pack_address_vector(const struct vb_address *address, uint8_t *bytes)
{
    struct vb_mellanox_route route = vb_mellanox_route_to(address);
    uint8_t *gid = bytes + VB_MELLANOX_ROUTE_BYTES;

    route.rate = MESSAGES_OF_2_KIB;
    vb_mellanox_route_pack(&route, bytes);
    vb_pack_gid(address, gid);
    if (!route.is_global)
        gid[VB_GID_BYTES - 1] = GID_OF_LOCAL_VECTOR;
}

int vb_mthca_op_of(enum vb_wr_opcode opcode)
{
    switch (opcode) {
    case VB_WR_WRITE:
        return VB_MTHCA_OP_WRITE;
    case VB_WR_WRITE_IMMEDIATE:
        return VB_MTHCA_OP_WRITE_IMMEDIATE;
    case VB_WR_SEND:
        return VB_MTHCA_OP_SEND;
    case VB_WR_SEND_IMMEDIATE:
        return VB_MTHCA_OP_SEND_IMMEDIATE;
    case VB_WR_READ:
        return VB_MTHCA_OP_READ;
    case VB_WR_COMPARE_SWAP:
        return VB_MTHCA_OP_COMPARE_SWAP;
    case VB_WR_FETCH_ADD:
        return VB_MTHCA_OP_FETCH_ADD;
    case VB_WR_LOCAL_INVALIDATE:
    case VB_WR_BIND:
    case VB_WR_SEND_INVALIDATE:
    case VB_WR_READ_INVALIDATE:
    case VB_WR_FAST_REGISTER:
    case VB_WR_NOP:
        break;
    }
    return VB_NO_OP;
}

/* These formats have no room for a MAC: the handle is found by a LID, or else by a GID. */
static bool can_name(const struct vb_qp *qp, const struct vb_address *address)
{
    if (address->by_gid)
        return qp->number != VB_SMI_QPN;
    return address->number > 0 && address->number < VB_FIRST_MULTICAST_LID;
}

int vb_mthca_check_send(const struct vb_qp *qp, const struct vb_send_wr *wr)
{
    uint32_t overhead = vb_mellanox_overhead(qp->type);

    if (qp->type == VB_QP_TYPE_UD && !can_name(qp, wr->destination.address))
        return VB_ERROR_ADDRESS;
    if (vb_is_special_qp(qp->number))
        overhead = vb_mthca_special_overhead(vb_mthca_has_grh(qp, wr->destination.address),
                                             wr->opcode == VB_WR_SEND_IMMEDIATE);
    return vb_mellanox_check_list(qp, wr, overhead);
}

/* These return the bytes that they have written, in whole segments. */
static uint32_t write_destination(const struct vb_qp *qp, const struct vb_destination *to,
                                  uint8_t *segment)
{
    const struct vb_address *address = to->address;
    struct vb_tavor_vector_place place = {.key = address->vector_key,
                                          .address = address->vector_address};
    struct vb_mellanox_destination destination = {.peer_qpn = to->qp_number, .qkey = to->qkey};

    if (qp->format->features & VB_FEATURE_VECTORS_IN_MEMORY)
        vb_tavor_vector_place_pack(&place, segment);
    else
        vb_pack_address_vector(address, segment);
    vb_mellanox_destination_pack(&destination, segment + VB_MTHCA_VECTOR_BYTES);
    return VB_MELLANOX_DATAGRAM_BYTES;
}

static uint32_t write_data(const struct vb_send_wr *wr, uint32_t length, uint8_t *segment)
{
    struct vb_inline_reader reader = {.sge = wr->sges};

    if (!(wr->flags & VB_WR_INLINE)) {
        for (uint32_t i = 0; i < wr->sge_count; i++)
            vb_mellanox_pack_sge(&wr->sges[i], segment + (size_t)i * VB_SEGMENT_BYTES);
        return wr->sge_count * VB_SEGMENT_BYTES;
    }
    if (wr->sge_count == 0)
        return 0;
    vb_mellanox_write_inline_header(segment, length);
    vb_read_inline(&reader, segment + VB_INLINE_HEADER_BYTES, length);
    return (uint32_t)vb_round_up(VB_INLINE_HEADER_BYTES + length, VB_SEGMENT_BYTES);
}

static uint32_t write_special(const struct vb_qp *qp, const struct vb_send_wr *wr, uint32_t length,
                              uint8_t *segment)
{
    uint32_t bytes = vb_mthca_write_headers(qp, wr, length, segment);

    if (!(wr->flags & VB_WR_INLINE))
        bytes += write_data(wr, length, segment + bytes);
    vb_mellanox_data_pack(
        &(struct vb_mellanox_data){.is_inline = true, .length = VB_MTHCA_ICRC_BYTES},
        segment + bytes);
    return bytes + VB_SEGMENT_BYTES;
}

static uint32_t write_body(const struct vb_qp *qp, const struct vb_send_wr *wr, uint32_t length,
                           uint8_t *segment)
{
    uint32_t bytes = 0;

    if (vb_is_special_qp(qp->number))
        return write_special(qp, wr, length, segment);
    if (qp->type == VB_QP_TYPE_UD)
        bytes = write_destination(qp, &wr->destination, segment);
    else if (vb_opcode_facts(wr->opcode)->is_remote)
        bytes = vb_mellanox_write_remote(segment, wr);
    return bytes + write_data(wr, length, segment + bytes);
}

/* As in the provider, the immediate of an earlier WQE stays in one that has none. */
static void write_flags(const struct vb_send_wr *wr, uint8_t *wqe)
{
    struct vb_mthca_next next = vb_mthca_next_unpack(wqe);
    uint8_t bytes[VB_MTHCA_NEXT_BYTES];

    next.always_set = true;
    next.solicited = wr->flags & VB_WR_SOLICITED;
    next.signalled = wr->flags & VB_WR_SIGNALLED;
    if (vb_opcode_facts(wr->opcode)->has_immediate)
        next.immediate = wr->immediate;
    vb_mthca_next_pack(&next, bytes);
    memcpy(wqe + LINK_BYTES, bytes + LINK_BYTES, sizeof bytes - LINK_BYTES);
}

struct vb_mthca_next vb_mthca_write_send(struct vb_qp *qp, const struct vb_send_wr *wr,
                                         uint32_t length)
{
    uint8_t *wqe = vb_queue_slot(&qp->sq, qp->sq.head);
    uint32_t bytes = VB_MTHCA_NEXT_BYTES + write_body(qp, wr, length, wqe + VB_MTHCA_NEXT_BYTES);

    write_flags(wr, wqe);
    return (struct vb_mthca_next){
        .next_address = vb_mthca_address(&qp->sq, qp->sq.head),
        .next_op = (uint8_t)vb_mthca_op_of(wr->opcode),
        .next_size = (uint8_t)(bytes / VB_SEGMENT_BYTES),
        .next_fence = wr->flags & VB_WR_FENCE,
        .next_opens_post = true,
    };
}

void vb_mthca_replace_op(struct vb_qp *qp, uint8_t op)
{
    uint8_t *previous = vb_mthca_slot_before(&qp->sq, vb_last_wqe_slot(qp));
    struct vb_mthca_next link = vb_mthca_next_unpack(previous);

    link.next_op = op;
    vb_mthca_store_link(qp->device, previous, &link);
    if (qp->sq.unrung == 1)
        qp->sq.first_unrung.op = op;
}

/* Shared receives */

/* The provider keeps its own list of free slots in the WQEs, in the processor's byte order. */
static void note_free_slot(struct vb_srq *srq, uint32_t slot, uint32_t next)
{
    vb_store_le(vb_queue_slot(&srq->queue, slot) + FREE_LIST_AT, next, WORD_BYTES);
}

void vb_mthca_link_shared(struct vb_srq *srq, uint32_t slot, uint32_t next)
{
    uint8_t *wqe = vb_queue_slot(&srq->queue, slot);
    struct vb_mthca_next link = vb_mthca_next_unpack(wqe);

    link.next_address = vb_mthca_address(&srq->queue, next);
    link.next_op = SHARED_OP;
    vb_mthca_store_link(srq->device, wqe, &link);
    note_free_slot(srq, slot, next);
    note_free_slot(srq, next, (uint32_t)NO_FREE_SLOT);
}

void vb_mthca_prepare_list(struct vb_srq *srq)
{
    vb_mellanox_end_lists(&srq->queue);
    for (uint32_t slot = 0; slot < srq->last_free; slot++)
        vb_mthca_link_shared(srq, slot, slot + 1);
}

void vb_mthca_write_shared(struct vb_srq *srq, uint32_t slot, const struct vb_receive_wr *wr)
{
    uint8_t *wqe = vb_queue_slot(&srq->queue, slot);

    memset(wqe + WORD_BYTES, 0, WORD_BYTES);
    vb_mellanox_write_scatter(wqe + VB_MTHCA_NEXT_BYTES, srq->shape.granted_sges, wr);
}
