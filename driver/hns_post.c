/* hns's work queues. What does not fit in a send's 64 bytes goes into the extension. */
#include "driver/hns.h"

enum {
    OP_MASK = 0x1f,
    SQ_RECORD_AT = VB_HNS_RECORD_BYTES, /* after the RQ's */
    SERVICE_LEVEL_SHIFT = 16,
    SERVICE_LEVEL_MASK = 7,
    FLOW_BITS_IN_PORT = 14,
    ECN_BITS = 2, /* of a traffic class; the WQE has only the DSCP above them */
};

static void pack_sge(const struct vb_sge *sge, uint8_t *segment)
{
    vb_hns_data_pack(
        &(struct vb_hns_data){.length = sge->length, .key = sge->key, .address = sge->address},
        segment);
}

/* Sends */

static uint32_t next_entry(const struct vb_qp *qp)
{
    uint32_t entries = qp->shape.extension.slots;

    return entries > 0 ? qp->extension_head % entries : 0;
}

static uint8_t *take_entry(struct vb_qp *qp)
{
    size_t offset = (size_t)vb_ring_bytes(qp->shape.sq) + (size_t)next_entry(qp) * VB_SEGMENT_BYTES;

    qp->extension_head++;
    return qp->sq.ring.host + offset;
}

static uint8_t count_sges(const struct vb_send_wr *wr)
{
    uint8_t count = 0;

    for (uint32_t i = 0; i < wr->sge_count; i++)
        count += wr->sges[i].length > 0;
    return count;
}

/* The first own_sges that are not empty go to own. */
static void write_gather_list(struct vb_qp *qp, const struct vb_send_wr *wr, uint8_t *own,
                              size_t own_sges)
{
    size_t count = 0;

    for (uint32_t i = 0; i < wr->sge_count; i++) {
        if (wr->sges[i].length > 0) {
            pack_sge(&wr->sges[i],
                     count < own_sges ? own + count * VB_SEGMENT_BYTES : take_entry(qp));
            count++;
        }
    }
}

/* All of the data goes to own, or else all of it into the extension. */
static void write_inline(struct vb_qp *qp, const struct vb_send_wr *wr, struct vb_hns_wqe *header,
                         uint8_t *own, uint32_t own_bytes)
{
    struct vb_inline_reader reader = {.sge = wr->sges};

    header->inline_in_extension = header->length > own_bytes;
    if (!header->inline_in_extension) {
        vb_read_inline(&reader, own, header->length);
        return;
    }
    header->sges = 0;
    for (uint32_t done = 0; done < header->length; done += VB_SEGMENT_BYTES, header->sges++)
        vb_read_inline(&reader, take_entry(qp),
                       vb_smaller(header->length - done, VB_SEGMENT_BYTES));
}

static void write_transfer(struct vb_qp *qp, const struct vb_send_wr *wr, struct vb_hns_wqe *header,
                           uint8_t *second_half)
{
    struct vb_hns_atomic atomic = {
        .swap_or_add = wr->swap_or_add,
        .compare = wr->opcode == VB_WR_COMPARE_SWAP ? wr->compare : 0,
    };

    if (vb_opcode_facts(wr->opcode)->is_remote) {
        header->remote_key = wr->remote_key;
        header->remote_address = wr->remote_address;
    }
    if (header->is_inline)
        write_inline(qp, wr, header, second_half, VB_HNS_WQE_INLINE_BYTES);
    else
        write_gather_list(qp, wr, second_half, VB_HNS_WQE_SGES);
    if (vb_is_atomic(wr->opcode))
        vb_hns_atomic_pack(&atomic, second_half + VB_HNS_DATA_BYTES);
}

/* These two put into `added` what the first half holds in other places than the header's. */
static void write_bind(const struct vb_mapping *mapping, uint8_t *added, uint8_t *second_half)
{
    struct vb_hns_bind bind = {
        .window_key = vb_mapped_key(mapping),
        .length = (uint32_t)mapping->length,
        .parent_key = mapping->parent_key,
        .address = mapping->start,
    };
    struct vb_hns_bind_rights rights = {
        .type_2 = mapping->window_kind == VB_KEY_KIND_WINDOW_2,
        .remote_atomic = mapping->rights & VB_RIGHT_REMOTE_ATOMIC,
        .remote_read = mapping->rights & VB_RIGHT_REMOTE_READ,
        .remote_write = mapping->rights & VB_RIGHT_REMOTE_WRITE,
    };

    vb_hns_bind_pack(&bind, added);
    vb_hns_bind_rights_pack(&rights, second_half);
}

/* As ibv_flow_label_to_udp_sport has it. */
static uint16_t source_port_for(uint32_t flow_label)
{
    uint32_t folded = (flow_label ^ flow_label >> FLOW_BITS_IN_PORT) % (1U << FLOW_BITS_IN_PORT);

    return (uint16_t)(VB_ROCE_SOURCE_PORT_BASE | folded);
}

static void write_route(const struct vb_address *address, uint8_t *second_half)
{
    struct vb_hns_route route = {
        .hop_limit = address->hop_limit,
        .traffic_class = address->traffic_class >> ECN_BITS,
        .flow_label = address->flow_label,
        .service_level = address->service_level,
        .reversed_mac = address->by_gid ? 0 : vb_hns_reverse_mac(address->mac),
    };
    struct vb_gid gid = {.mapping = VB_GID_MAPS_IPV4, .peer_ipv4 = address->ipv4};

    vb_hns_route_pack(&route, second_half);
    vb_gid_pack(&gid, second_half + VB_HNS_ROUTE_BYTES);
}

static void write_datagram(struct vb_qp *qp, const struct vb_send_wr *wr, struct vb_hns_wqe *header,
                           uint8_t *added)
{
    const struct vb_destination *to = &wr->destination;
    uint8_t data[VB_HNS_DATAGRAM_INLINE_BYTES] = {0};

    if (header->is_inline)
        write_inline(qp, wr, header, data, sizeof data);
    else
        write_gather_list(qp, wr, NULL, 0);
    if (header->is_inline && !header->inline_in_extension) {
        header->sges = 0;
        header->first_entry = 0;
    }

    struct vb_hns_datagram datagram = {
        .inline_bytes_0_to_1 = (uint16_t)vb_load_le(data, 2),
        .inline_byte_2 = data[2],
        .inline_bytes_3_to_5 = (uint32_t)vb_load_le(data + 3, 3),
        .inline_bytes_6_to_7 = (uint16_t)vb_load_le(data + 6, 2),
        .pd = to->address->pd,
        .source_port = source_port_for(to->address->flow_label),
        .qkey = to->qkey,
        .peer_qpn = to->qp_number,
    };

    vb_hns_datagram_pack(&datagram, added);
    qp->service_level = to->address->service_level;
}

static int op_of(enum vb_wr_opcode opcode)
{
    switch (opcode) {
    case VB_WR_WRITE:
        return VB_HNS_OP_WRITE;
    case VB_WR_WRITE_IMMEDIATE:
        return VB_HNS_OP_WRITE_IMMEDIATE;
    case VB_WR_SEND:
        return VB_HNS_OP_SEND;
    case VB_WR_SEND_IMMEDIATE:
        return VB_HNS_OP_SEND_IMMEDIATE;
    case VB_WR_SEND_INVALIDATE:
        return VB_HNS_OP_SEND_INVALIDATE;
    case VB_WR_READ:
        return VB_HNS_OP_READ;
    case VB_WR_COMPARE_SWAP:
        return VB_HNS_OP_COMPARE_SWAP;
    case VB_WR_FETCH_ADD:
        return VB_HNS_OP_FETCH_ADD;
    case VB_WR_LOCAL_INVALIDATE:
        return VB_HNS_OP_LOCAL_INVALIDATE;
    case VB_WR_BIND:
        return VB_HNS_OP_BIND;
    case VB_WR_READ_INVALIDATE:
    case VB_WR_FAST_REGISTER:
    case VB_WR_NOP:
        break;
    }
    return VB_NO_OP;
}

/* An atomic's operands take the place of the second SGE. */
static int check_send(const struct vb_qp *qp, const struct vb_send_wr *wr)
{
    (void)qp;
    if (wr->opcode == VB_WR_BIND && wr->mapping.length > UINT32_MAX)
        return VB_ERROR_FEATURE;
    return vb_is_atomic(wr->opcode) && count_sges(wr) > 1 ? VB_ERROR_SGES : 0;
}

static struct vb_hns_wqe header_for(const struct vb_qp *qp, const struct vb_send_wr *wr,
                                    uint32_t length)
{
    const struct vb_opcode_facts *facts = vb_opcode_facts(wr->opcode);
    bool invalidates = wr->opcode == VB_WR_LOCAL_INVALIDATE || wr->opcode == VB_WR_SEND_INVALIDATE;
    struct vb_hns_wqe header = {
        .op = (uint8_t)op_of(wr->opcode),
        .owner = !(qp->sq.head & qp->sq.shape.slots),
        .signalled = wr->flags & VB_WR_SIGNALLED,
        .fence = (wr->flags & VB_WR_FENCE) && qp->type != VB_QP_TYPE_UD,
        .strong_order = wr->opcode == VB_WR_LOCAL_INVALIDATE || (wr->flags & VB_WR_LOCAL_FENCE),
        .solicited = wr->flags & VB_WR_SOLICITED,
        .is_inline = wr->flags & VB_WR_INLINE,
        .length = length,
        .immediate = facts->has_immediate ? wr->immediate : 0,
        .sges = facts->has_list ? count_sges(wr) : 0,
        .first_entry = next_entry(qp),
    };

    if (invalidates)
        header.immediate = wr->invalidate_key;
    return header;
}

/* As in the provider, the fields that a request does not use keep what an earlier lap left. */
static void keep_unused_fields(const uint8_t *wqe, struct vb_hns_wqe *header)
{
    struct vb_hns_wqe earlier = vb_hns_wqe_unpack(wqe);

    header->inline_in_extension = earlier.inline_in_extension;
    header->remote_key = earlier.remote_key;
    header->remote_address = earlier.remote_address;
}

static uint8_t *write_send(struct vb_qp *qp, const struct vb_send_wr *wr, uint32_t length)
{
    uint8_t *wqe = vb_queue_slot(&qp->sq, qp->sq.head);
    uint8_t *second_half = wqe + VB_HNS_WQE_BYTES;
    struct vb_hns_wqe header = header_for(qp, wr, length);
    uint8_t added[VB_HNS_WQE_BYTES] = {0};

    if (vb_outstanding(&qp->sq) == qp->sq.shape.slots)
        return NULL;
    if (qp->type == VB_QP_TYPE_UD) {
        write_datagram(qp, wr, &header, added);
        write_route(wr->destination.address, second_half);
    } else if (wr->opcode == VB_WR_BIND) {
        write_bind(&wr->mapping, added, second_half);
    } else if (wr->opcode != VB_WR_LOCAL_INVALIDATE) {
        keep_unused_fields(wqe, &header);
        write_transfer(qp, wr, &header, second_half);
    }
    vb_hns_wqe_pack(&header, wqe);
    for (size_t i = 0; i < sizeof added; i++)
        wqe[i] |= added[i];
    qp->sq.head++;
    return wqe;
}

static void replace_op(struct vb_qp *qp, uint8_t op)
{
    vb_replace_bits(qp->last_wqe, OP_MASK, op);
}

static void ring_send(struct vb_qp *qp)
{
    uint16_t posted = (uint16_t)qp->sq.head;
    uint32_t level = qp->service_level & SERVICE_LEVEL_MASK;

    vb_hns_ring(qp->page, (struct vb_hns_doorbell){.number = qp->number,
                                                   .command = VB_HNS_COMMAND_SEND,
                                                   .index = level << SERVICE_LEVEL_SHIFT | posted});
    vb_hns_store_count(qp->device, &qp->record, SQ_RECORD_AT, posted);
}

/* Receives */

static void write_scatter_list(const struct vb_work_queue *queue, uint32_t slot,
                               const struct vb_receive_wr *wr)
{
    uint8_t *segment = vb_queue_slot(queue, slot);

    memset(segment, 0, 1U << queue->shape.stride_log);
    for (uint32_t i = 0; i < wr->sge_count; i++) {
        if (wr->sges[i].length > 0) {
            pack_sge(&wr->sges[i], segment);
            segment += VB_SEGMENT_BYTES;
        }
    }
}

static void write_receive(struct vb_qp *qp, const struct vb_receive_wr *wr)
{
    write_scatter_list(&qp->rq, qp->rq.head, wr);
}

static void publish_receives(struct vb_qp *qp)
{
    vb_hns_store_count(qp->device, &qp->record, 0, (uint16_t)qp->rq.posted);
}

static void write_shared(struct vb_srq *srq, uint32_t slot, const struct vb_receive_wr *wr)
{
    size_t entry = srq->queue.posted % srq->shape.ring.slots;

    write_scatter_list(&srq->queue, slot, wr);
    vb_hns_index_entry_pack(&(struct vb_hns_index_entry){.slot = (uint16_t)slot},
                            srq->record.host + entry * VB_HNS_INDEX_ENTRY_BYTES);
}

static void publish_shared(struct vb_srq *srq)
{
    vb_hns_ring(srq->page, (struct vb_hns_doorbell){.number = srq->number,
                                                    .command = VB_HNS_COMMAND_SHARED_RECEIVE,
                                                    .index = (uint16_t)srq->queue.posted});
}

const struct vb_posting_format vb_hns_posting = {
    .record_bytes = SQ_RECORD_AT + VB_HNS_RECORD_BYTES,
    .size_qp = vb_hns_size_qp,
    .op_of = op_of,
    .check_send = check_send,
    .write_send = write_send,
    .replace_op = replace_op,
    .ring_send = ring_send,
    .write_receive = write_receive,
    .publish_receives = publish_receives,
    .index_entry_bytes = VB_HNS_INDEX_ENTRY_BYTES,
    .size_srq = vb_hns_size_srq,
    .write_shared = write_shared,
    .publish_shared = publish_shared,
};
