/*
 * The mlx5 rings. A cursor counts blocks of the SQ or WQEs of the RQ, as the doorbell and the
 * record do. A CQ's producer counts CQEs.
 */
#include "model/format.h"

#include <string.h>

enum {
    BLOCK_LOG = 6,
    UNITS_PER_BLOCK = VB_MLX5_BLOCK_BYTES / UNIT_BYTES,
    MAX_ENTRIES_LOG = 15,
    MIN_RQ_LOG = 5,
    MIN_STRIDE_LOG = 4,
    MAX_STRIDE_LOG = 9,
    MIN_CQ_SLOTS = 2,
    INLINE_HEADER_BYTES = 4,
    DOORBELL_STROBES = 0xff,
};

static unsigned step_log(const struct vb_ring *ring)
{
    return ring->kind == VB_RING_KIND_SEND ? BLOCK_LOG : ring->stride_log;
}

static uint32_t offset(const struct vb_ring *ring, uint16_t cursor)
{
    return (uint32_t)low_bits((uint64_t)cursor << step_log(ring), ring->size_log);
}

/* A producer that claims more than the ring holds has posted nothing that can be trusted. */
static uint32_t posted_entries(const struct vb_ring *ring, uint16_t cursor, uint16_t producer)
{
    uint16_t posted = producer - cursor;

    return posted <= 1U << (ring->size_log - step_log(ring)) ? posted : 0;
}

static unsigned blocks_of(unsigned units)
{
    return (units + UNITS_PER_BLOCK - 1) / UNITS_PER_BLOCK;
}

static unsigned header_units(const struct vb_descriptor *descriptor)
{
    bool is_remote =
        descriptor->operation == VB_OPERATION_WRITE || descriptor->operation == VB_OPERATION_READ;

    return is_remote ? 2 : 1;
}

static void open_send(struct wqe *wqe, const uint8_t *bytes)
{
    struct vb_mlx5_control control = vb_mlx5_control_unpack(bytes);
    struct vb_mlx5_remote remote = vb_mlx5_remote_unpack(bytes + UNIT_BYTES);
    struct vb_descriptor *descriptor = &wqe->descriptor;
    unsigned blocks = larger(blocks_of(control.size), 1);

    descriptor->code = control.op;
    descriptor->remote_address = remote.address;
    descriptor->remote_key = remote.key;
    descriptor->immediate = control.immediate;
    descriptor->has_immediate =
        control.op == VB_MLX5_OP_SEND_IMMEDIATE || control.op == VB_MLX5_OP_WRITE_IMMEDIATE;
    descriptor->signalled = control.signalled;
    descriptor->solicited = control.solicited;
    descriptor->fenced = control.fence >= VB_MLX5_STRONG_FENCE;
    descriptor->next_cursor = (uint16_t)(descriptor->cursor + blocks);
    wqe->units = (uint8_t)(blocks * UNITS_PER_BLOCK);
    wqe->used_units = control.size;

    if (control.op == VB_MLX5_OP_SEND || control.op == VB_MLX5_OP_SEND_IMMEDIATE)
        descriptor->operation = VB_OPERATION_SEND;
    else if (control.op == VB_MLX5_OP_WRITE || control.op == VB_MLX5_OP_WRITE_IMMEDIATE)
        descriptor->operation = VB_OPERATION_WRITE;
    else if (control.op == VB_MLX5_OP_READ)
        descriptor->operation = VB_OPERATION_READ;
    else if (control.op == VB_MLX5_OP_NOP && !control.signalled)
        descriptor->found = VB_FOUND_PADDING;
    else
        descriptor->found = VB_FOUND_MALFORMED;
    if (control.size < header_units(descriptor))
        descriptor->found = VB_FOUND_MALFORMED;
}

static void open_wqe(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes)
{
    if (ring->kind == VB_RING_KIND_SEND) {
        open_send(wqe, bytes);
        return;
    }
    wqe->descriptor.next_cursor = wqe->descriptor.cursor + 1;
    wqe->units = (uint8_t)(1U << (ring->stride_log - MIN_STRIDE_LOG));
    wqe->used_units = wqe->units;
}

static void read_inline(struct wqe *wqe, const uint8_t *bytes, unsigned room,
                        struct vb_segment *segment)
{
    segment->is_inline = true;
    segment->length = smaller(room, wqe->inline_left);
    memcpy(segment->data, bytes, segment->length);
    wqe->inline_left -= segment->length;
    if (wqe->inline_left && wqe->unit + 1 == wqe->used_units)
        wqe->descriptor.found = VB_FOUND_MALFORMED;
}

static void read_unit(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes,
                      struct vb_segment *segment)
{
    bool is_send = ring->kind == VB_RING_KIND_SEND;

    if (wqe->descriptor.found != VB_FOUND_WQE || wqe->unit >= wqe->used_units ||
        (is_send && wqe->unit < header_units(&wqe->descriptor)))
        return;
    if (wqe->inline_left) {
        read_inline(wqe, bytes, UNIT_BYTES, segment);
        return;
    }

    struct vb_mlx5_data data = vb_mlx5_data_unpack(bytes);
    if (!is_send && data.key == VB_MLX5_END_KEY) {
        wqe->used_units = wqe->unit;
    } else if (!data.is_inline) {
        segment->address = data.address;
        segment->key = data.key;
        segment->length = data.length;
    } else if (is_send && wqe->descriptor.operation != VB_OPERATION_READ) {
        wqe->inline_left = data.length;
        read_inline(wqe, bytes + INLINE_HEADER_BYTES, UNIT_BYTES - INLINE_HEADER_BYTES, segment);
    } else {
        wqe->descriptor.found = VB_FOUND_MALFORMED;
    }
}

static bool accepts_qp(const struct vb_create_qp_command *command)
{
    bool sq_fits = command->sq_log >= BLOCK_LOG && command->sq_log <= BLOCK_LOG + MAX_ENTRIES_LOG;
    bool rq_fits = command->rq_stride_log >= MIN_STRIDE_LOG &&
                   command->rq_stride_log <= MAX_STRIDE_LOG &&
                   command->rq_log >= larger(command->rq_stride_log, MIN_RQ_LOG) &&
                   command->rq_log <= command->rq_stride_log + MAX_ENTRIES_LOG;

    return (sq_fits || !command->sq_log) && (rq_fits || !command->rq_log) &&
           command->record_address % VB_MLX5_QP_RECORD_BYTES == 0;
}

static bool accepts_cq(const struct vb_create_cq_command *command)
{
    return command->slots >= MIN_CQ_SLOTS && (command->slots & (command->slots - 1)) == 0 &&
           command->record_address % VB_MLX5_CQ_RECORD_BYTES == 0;
}

/* The rest of a BlueFlame copy is ignored: the ring holds the same bytes. */
static void decode_doorbell(struct vb_doorbell *doorbell, unsigned page_offset,
                            const uint8_t *bytes, uint8_t strobes)
{
    if (strobes != DOORBELL_STROBES)
        return;
    if (page_offset == VB_MLX5_ARM_DOORBELL) {
        struct vb_mlx5_arm_doorbell arm = vb_mlx5_arm_doorbell_unpack(bytes);

        doorbell->kind = VB_DOORBELL_KIND_ARM;
        doorbell->number = arm.cqn;
        doorbell->arm = (struct vb_arm_request){arm.consumer, arm.solicited};
    } else if (page_offset >= VB_MLX5_SQ_DOORBELL &&
               page_offset % VB_MLX5_SQ_DOORBELL_STRIDE == 0) {
        uint8_t segment[VB_MLX5_CONTROL_BYTES] = {0};

        memcpy(segment, bytes, sizeof(uint64_t));

        struct vb_mlx5_control control = vb_mlx5_control_unpack(segment);
        doorbell->kind = VB_DOORBELL_KIND_SEND;
        doorbell->number = control.qpn;
        doorbell->producer = (uint16_t)(control.index + larger(blocks_of(control.size), 1));
    }
}

static uint32_t posted_beats(const struct vb_ring *sq, uint16_t cursor, uint16_t producer)
{
    return posted_entries(sq, cursor, producer) * (VB_MLX5_BLOCK_BYTES / VB_BEAT_BYTES);
}

static uint64_t probe_address(const struct vb_ring *rq, uint16_t cursor, uint64_t record_address)
{
    (void)rq, (void)cursor;
    return record_address;
}

static bool receive_is_posted(const struct vb_ring *rq, uint16_t cursor, uint64_t address,
                              const uint8_t *beat)
{
    struct vb_mlx5_qp_record record = vb_mlx5_qp_record_unpack(beat + beat_offset(address));

    return posted_entries(rq, cursor, record.receives_posted) != 0;
}

static uint16_t next_receive(uint16_t cursor)
{
    return cursor + 1;
}

static uint16_t wqe_index(const struct vb_ring *ring, uint16_t cursor)
{
    (void)ring;
    return cursor;
}

static unsigned cqe_slots(const struct vb_completion *completion)
{
    (void)completion;
    return 1;
}

static void read_cq_record(struct vb_cq_record *record, uint64_t address, unsigned beat_index,
                           const uint8_t *beat)
{
    (void)beat_index;
    record->consumer = vb_mlx5_cq_record_unpack(beat + beat_offset(address)).consumer;
}

static uint32_t cq_backlog(const struct vb_cq_context *cq, uint32_t consumer)
{
    return wrap24(cq->producer - consumer);
}

static uint32_t take_cq_slot(struct vb_cq_context *cq, bool *odd_lap)
{
    uint32_t count = cq->producer;

    cq->producer = wrap24(count + 1);
    *odd_lap = count & cq->slots;
    return count & (cq->slots - 1);
}

static const uint8_t syndromes[] = {
    [VB_STATUS_LOCAL_LENGTH] = VB_MLX5_SYNDROME_LOCAL_LENGTH,
    [VB_STATUS_LOCAL_QP_OP] = VB_MLX5_SYNDROME_LOCAL_QP_OP,
    [VB_STATUS_LOCAL_PROTECTION] = VB_MLX5_SYNDROME_LOCAL_PROTECTION,
    [VB_STATUS_FLUSHED] = VB_MLX5_SYNDROME_FLUSHED,
    [VB_STATUS_BAD_RESPONSE] = VB_MLX5_SYNDROME_BAD_RESPONSE,
    [VB_STATUS_REMOTE_INVALID_REQUEST] = VB_MLX5_SYNDROME_REMOTE_INVALID_REQUEST,
    [VB_STATUS_REMOTE_ACCESS] = VB_MLX5_SYNDROME_REMOTE_ACCESS,
    [VB_STATUS_REMOTE_OP] = VB_MLX5_SYNDROME_REMOTE_OP,
    [VB_STATUS_RETRY_EXCEEDED] = VB_MLX5_SYNDROME_RETRY_EXCEEDED,
    [VB_STATUS_RNR_RETRY_EXCEEDED] = VB_MLX5_SYNDROME_RNR_RETRY_EXCEEDED,
};

static uint8_t cqe_kind(const struct vb_completion *completion)
{
    bool failed = completion->status != VB_STATUS_SUCCESS;

    if (completion->is_send)
        return failed ? VB_MLX5_CQE_KIND_REQUEST_ERROR : VB_MLX5_CQE_KIND_REQUEST;
    if (failed)
        return VB_MLX5_CQE_KIND_RECEIVE_ERROR;
    if (completion->operation == VB_OPERATION_WRITE)
        return VB_MLX5_CQE_KIND_RECEIVE_WRITE_IMMEDIATE;
    return completion->has_immediate ? VB_MLX5_CQE_KIND_RECEIVE_SEND_IMMEDIATE
                                     : VB_MLX5_CQE_KIND_RECEIVE_SEND;
}

static void encode_cqe(const struct vb_completion *completion, unsigned slot, bool odd_lap,
                       uint8_t *bytes)
{
    struct vb_mlx5_cqe cqe = {
        .user_index = wrap24((uint32_t)completion->user_tag),
        .immediate = completion->immediate,
        .length = completion->length,
        .syndrome = syndromes[completion->status],
        .op = completion->code,
        .qpn = completion->qpn,
        .wqe_index = completion->wqe_index,
        .owner = odd_lap,
        .kind = cqe_kind(completion),
    };

    (void)slot;
    vb_mlx5_cqe_pack(&cqe, bytes);
}

const struct format vb_format_mlx5 = {
    .decoder = {offset, open_wqe, read_unit},
    .flushes_in_software = false,
    .accepts_qp = accepts_qp,
    .accepts_cq = accepts_cq,
    .decode_doorbell = decode_doorbell,
    .posted_beats = posted_beats,
    .probe_address = probe_address,
    .receive_is_posted = receive_is_posted,
    .next_receive = next_receive,
    .wqe_index = wqe_index,
    .cq_slot_beats = VB_MLX5_CQE_BYTES / VB_BEAT_BYTES,
    .arm_record_beats = 0,
    .cqe_slots = cqe_slots,
    .read_cq_record = read_cq_record,
    .cq_backlog = cq_backlog,
    .take_cq_slot = take_cq_slot,
    .encode_cqe = encode_cqe,
};
