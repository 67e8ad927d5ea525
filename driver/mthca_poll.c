/* The completion queues of tavor and arbel. Software hands each slot back by its owner bit. */
#include "driver/mthca.h"

enum { OWNER_BYTE = VB_MTHCA_CQE_BYTES - 1, OWNER_BIT = 0x80, BTH_OPERATION_MASK = 0x1f };

static void mark_polled(struct vb_cq_ring *ring, uint32_t ahead)
{
    vb_cq_slot(ring, ahead)[OWNER_BYTE] = OWNER_BIT;
}

static void prepare_ring(const struct vb_cq *cq, struct vb_cq_ring *ring)
{
    (void)cq;
    for (uint32_t i = 0; i < ring->slots; i++)
        mark_polled(ring, i);
}

/* The CQE has no room for an invalidated key, so such a send counts as a plain one. */
static bool ends_plain_send(unsigned op)
{
    return op == VB_BTH_OPCODE_SEND_LAST || op == VB_BTH_OPCODE_SEND_ONLY ||
           op == VB_BTH_OPCODE_SEND_LAST_INVALIDATE || op == VB_BTH_OPCODE_SEND_ONLY_INVALIDATE;
}

static void parse_receive(const struct vb_mthca_cqe *cqe, struct vb_parsed_cqe *parsed)
{
    unsigned op = cqe->op & BTH_OPERATION_MASK;
    struct vb_arrival arrival = {
        .is_write =
            op == VB_BTH_OPCODE_WRITE_LAST_IMMEDIATE || op == VB_BTH_OPCODE_WRITE_ONLY_IMMEDIATE,
        .has_immediate =
            op == VB_BTH_OPCODE_SEND_LAST_IMMEDIATE || op == VB_BTH_OPCODE_SEND_ONLY_IMMEDIATE,
        .word = cqe->immediate,
        .pkey_index = (uint16_t)(cqe->immediate >> 16),
    };

    vb_parse_arrival(arrival, cqe->length, &parsed->wc);
    parsed->wc.has_grh = cqe->has_grh;
    parsed->wc.source_qp = cqe->source_qpn;
    parsed->unknown_opcode = !parsed->wc.has_immediate && !ends_plain_send(op);
}

static bool read_cqe(const struct vb_cq *cq, const struct vb_cq_ring *ring, uint32_t ahead,
                     struct vb_parsed_cqe *parsed)
{
    const uint8_t *slot = vb_cq_slot(ring, ahead);

    if (slot[OWNER_BYTE] & OWNER_BIT)
        return false;
    vb_dma_barrier(cq->device);

    struct vb_mthca_cqe cqe = vb_mthca_cqe_unpack(slot);
    bool failed = cqe.op == VB_MTHCA_SEND_ERROR || cqe.op == VB_MTHCA_RECEIVE_ERROR;

    *parsed = (struct vb_parsed_cqe){
        .wc = {.qp_number = cqe.qpn,
               .is_send = failed ? cqe.op == VB_MTHCA_SEND_ERROR : cqe.is_send},
        .wqe_index = cqe.address,
        .index_unit = VB_MTHCA_ADDRESS_UNIT,
        .slots = 1,
        .expands = failed && cq->format->polling->continue_flush,
    };
    if (failed)
        parsed->wc.status = vb_mellanox_status_of(vb_mthca_error_cqe_unpack(slot).syndrome);
    else if (cqe.is_send)
        vb_parse_request(cq, cqe.op, cqe.length, parsed);
    else
        parse_receive(&cqe, parsed);
    return true;
}

/* The unpolled CQEs go just before the place where the engine carries on. */
static void move_cqes(struct vb_cq *cq, const struct vb_cq_ring *old, uint32_t count,
                      uint32_t produced)
{
    vb_set_cq_consumed(&cq->ring, produced - count);
    for (uint32_t i = 0; i < count; i++)
        memcpy(vb_cq_slot(&cq->ring, i), vb_cq_slot(old, i), VB_MTHCA_CQE_BYTES);
}

/* tavor */

/* It follows the link of the WQE that the CQE names, while the CQE's count of doorbells lasts. */
static bool continue_flush(struct vb_cq_ring *ring, const struct vb_work_queue *queue)
{
    uint8_t *slot = vb_cq_slot(ring, 0);
    struct vb_mthca_error_cqe cqe = vb_mthca_error_cqe_unpack(slot);
    const uint8_t *wqe =
        queue->ring.host + (cqe.address * VB_MTHCA_ADDRESS_UNIT - queue->shape.origin);
    struct vb_mthca_next link = vb_mthca_next_unpack(wqe);

    if (link.next_size == 0 || (link.next_opens_post && cqe.doorbells == 0))
        return false;
    cqe.doorbells -= link.next_opens_post;
    cqe.address = link.next_address;
    cqe.size = link.next_size;
    cqe.syndrome = VB_MELLANOX_SYNDROME_FLUSHED;
    vb_mthca_error_cqe_pack(&cqe, slot);
    return true;
}

static void ring_consumed(struct vb_cq *cq)
{
    vb_mellanox_ring_cq(cq, (struct vb_mellanox_cq_command){.command = VB_TAVOR_CQ_COMMAND_CONSUME,
                                                            .argument = cq->unpublished - 1});
}

static void arm_tavor(struct vb_cq *cq, bool solicited_only)
{
    struct vb_mellanox_cq_command command = {
        .command = solicited_only ? VB_TAVOR_CQ_COMMAND_ARM_SOLICITED : VB_TAVOR_CQ_COMMAND_ARM_ANY,
        .argument = UINT32_MAX,
    };

    vb_mellanox_ring_cq(cq, command);
}

/* tavor counts its CQEs modulo the slots. */
static int take_over_tavor(struct vb_cq *cq, struct vb_cq_ring *old)
{
    uint32_t count = vb_count_cqes(cq, old);

    move_cqes(cq, old, count, (old->next_slot + count) % old->slots);
    return 0;
}

const struct vb_polling_format vb_tavor_polling = {
    .cqe_bytes = VB_MTHCA_CQE_BYTES,
    .size_cq = vb_size_binary_cq,
    .prepare_ring = prepare_ring,
    .read_cqe = read_cqe,
    .mark_polled = mark_polled,
    .continue_flush = continue_flush,
    .publish_consumer = ring_consumed,
    .arm = arm_tavor,
    .take_over = take_over_tavor,
};

/* arbel */

static void store_consumed(struct vb_cq *cq)
{
    struct vb_arbel_record record = {.count = vb_cq_consumed(&cq->ring),
                                     .number = cq->number,
                                     .kind = VB_ARBEL_RECORD_KIND_CQ_CONSUMER};

    vb_arbel_store_record(cq->device, &cq->record, VB_ARBEL_ENGINE_RECORD, record);
}

static void store_arm(struct vb_cq *cq, struct vb_mellanox_cq_command command)
{
    struct vb_arbel_record record = {
        .count = command.argument,
        .number = cq->number,
        .arm_command = command.command,
        .arm_sequence = command.arm_sequence,
        .kind = VB_ARBEL_RECORD_KIND_CQ_ARM,
    };

    vb_arbel_store_record(cq->device, &cq->record, VB_ARBEL_SECOND_RECORD, record);
}

static void prepare_record(struct vb_cq *cq)
{
    store_consumed(cq);
    store_arm(cq, (struct vb_mellanox_cq_command){0});
}

static void arm_arbel(struct vb_cq *cq, bool solicited_only)
{
    struct vb_mellanox_cq_command command = vb_mellanox_arm_command(cq, solicited_only);

    store_arm(cq, command);
    vb_mellanox_ring_cq(cq, command);
}

static int take_over_arbel(struct vb_cq *cq, struct vb_cq_ring *old)
{
    uint32_t count = vb_count_cqes(cq, old);

    move_cqes(cq, old, count, vb_cq_consumed(old) + count);
    return 0;
}

const struct vb_polling_format vb_arbel_polling = {
    .record_bytes = VB_ARBEL_RECORDS_BYTES,
    .cqe_bytes = VB_MTHCA_CQE_BYTES,
    .size_cq = vb_size_binary_cq,
    .prepare_ring = prepare_ring,
    .prepare_record = prepare_record,
    .read_cqe = read_cqe,
    .mark_polled = mark_polled,
    .publish_consumer = store_consumed,
    .arm = arm_arbel,
    .take_over = take_over_arbel,
};
