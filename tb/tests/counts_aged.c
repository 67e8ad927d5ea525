/*
 * Some counts take millions of requests to reach their high bits. This test takes a short cut:
 * while a context is in memory, it puts the counts ahead, there and in the driver, to a state that
 * so many requests would have left.
 */
#include "tb/contexts.h"
#include "tb/port.h"
#include "tb/state.h"
#include "tb/test.h"

#include <sys/param.h>

enum { ROUNDS = 4, LATENCY = 4, LANDING_CYCLES = 100, DEPTH = 16 };
enum { MSN_BITS = 24, CQ_COUNT_BITS = 24, CURSOR_BITS = 16, RESIZE_BITS = 14, WINDOW_BITS = 24 };
enum { KEY_BYTE_BITS = 8 };

/* Pushes an idle context out of its cache, and returns it once its write-back has landed. */
static uint8_t *take_out(struct vb_host *host, enum vb_context_table table, uint32_t number)
{
    vb_push_out(host, table, number);
    vb_sleep(LANDING_CYCLES);
    return vb_context_in_memory(host, table, number);
}

/* A multiple of `step`. It often leaves the count just short of a long carry, or of its wrap. */
static uint32_t draw_leap(uint32_t count, unsigned bits, uint32_t step)
{
    const uint32_t mask = (1U << bits) - 1;
    uint32_t goal = vb_between(0, mask);

    if (vb_chance(60))
        goal |= vb_chance(50) ? mask : mask >> vb_between(1, bits / 2);
    return (goal - count) & mask & ~(step - 1);
}

static uint32_t moved_on(uint32_t cursor, uint32_t leap)
{
    return (cursor & ~(uint32_t)UINT16_MAX) | (uint16_t)(cursor + leap);
}

/* Whole pairs of laps, so that each slot looks as it would have. */
static uint32_t age_queue(struct vb_work_queue *queue)
{
    const uint32_t laps = 2 * MAX(queue->shape.slots, queue->request_mask + 1);
    const uint32_t leap = draw_leap(queue->head, CURSOR_BITS, laps);

    queue->head += leap;
    queue->tail += leap;
    queue->posted += leap;
    queue->completed += leap;
    return leap;
}

static void age_rings(struct vb_qp *qp, struct vb_qp_context *context)
{
    const uint32_t sends = age_queue(&qp->sq), receives = age_queue(&qp->rq);

    context->send_cursor = moved_on(context->send_cursor, sends);
    context->retire_cursor = moved_on(context->retire_cursor, sends);
    /* The others' doorbells bring no count. */
    if (context->format != VB_FORMAT_IRDMA && context->format != VB_FORMAT_MLX4)
        context->sq_producer = moved_on(context->sq_producer, sends);
    context->rq_cursor += receives;
    context->rq_committed += receives;
    if (qp->type != VB_QP_TYPE_RC)
        context->rq_claimed = moved_on(context->rq_claimed, receives);
}

static void age_responder(struct vb_end *end, struct vb_qp_context *context)
{
    const uint32_t messages = draw_leap(context->msn, MSN_BITS, 1);
    const uint32_t reads = draw_leap(context->inbound_tail, CURSOR_BITS, 1);

    context->msn = vb_psn(context->msn + messages);
    context->committed_msn = vb_psn(context->committed_msn + messages);
    vb_sb_skip_messages(vb_judge_of(end->host), end->qp.number, messages);
    context->inbound_head += reads;
    context->inbound_cursor += reads;
    context->inbound_written += reads;
    context->inbound_tail += reads;
}

static void age_qp(struct vb_end *end)
{
    uint8_t *entry = take_out(end->host, VB_QP_CONTEXTS, end->qp.number);
    struct vb_qp_context context = vb_qp_context_unpack(entry);

    VB_CHECK(context.exists && !context.on_timer_list);
    VB_CHECK_EQUAL(context.committed_msn, context.msn);
    /* A position of tavor is no count. */
    if (context.format != VB_FORMAT_TAVOR)
        age_rings(&end->qp, &context);
    if (end->qp.type == VB_QP_TYPE_RC) {
        age_responder(end, &context);
        context.send_epoch = vb_between(0, UINT8_MAX);
    }
    vb_qp_context_pack(&context, entry);
}

static void age_cq(struct vb_host *host, struct vb_cq *cq)
{
    uint8_t *entry = take_out(host, VB_CQ_CONTEXTS, cq->number);
    struct vb_cq_context context = vb_cq_context_unpack(entry);

    VB_CHECK(context.exists);
    /* The record shows the leap only after the next poll, so the engine must not need it sooner. */
    if (vb_format_has_trait(host->format, VB_CQ_HAS_RECORD))
        context.used = 0;
    if (context.format == VB_FORMAT_IRDMA) {
        cq->resizes += draw_leap(cq->resizes, RESIZE_BITS, 1);
        context.resizes = cq->resizes % (1U << RESIZE_BITS);
    } else {
        const uint32_t leap = draw_leap(context.producer, CQ_COUNT_BITS, 2 * context.slots);
        context.producer = (context.producer + leap) % (1U << CQ_COUNT_BITS);
        cq->ring.lap += leap / context.slots;
    }
    vb_cq_context_pack(&context, entry);
}

static void age(struct vb_end *end)
{
    do
        vb_sleep(LANDING_CYCLES);
    while (vb_has_timers(end->host));
    age_qp(end);
    age_cq(end->host, end->send_cq);
}

/* With a CQE unpolled an arm raises its event at once, and with none it must wait. */
static void arm_twice(struct vb_pair pair)
{
    struct vb_cq *cq = pair.a->send_cq;
    struct vb_rule *cqes = vb_count_cqe_writes(pair.a->host);

    vb_start(pair.a, VB_WORK());
    vb_wait_for_hits(cqes, 1);
    vb_remove_rule(cqes);
    vb_arm(cq, false);
    vb_expect_event(pair.a->host, VB_EVENT_TYPE_COMPLETION, cq->number);
    vb_finish(pair.a);

    vb_arm(cq, false);
    vb_sleep(LANDING_CYCLES);
    VB_CHECK_EQUAL(vb_take_events(pair.a->host, VB_EVENT_TYPE_COMPLETION, cq->number), 0);
    vb_transfer(pair.a, VB_WORK());
    vb_expect_event(pair.a->host, VB_EVENT_TYPE_COMPLETION, cq->number);
}

/* Such a WQE's cursors go through the binder and back. */
static void change_key(struct vb_end *end)
{
    struct vb_region *parent = vb_make_region(end->host, VB_REGION(.length = 100));
    struct vb_view *view = vb_make_view(end->host, VB_VIEW(VB_KEY_KIND_WINDOW_2));

    vb_perform(end, VB_SHOW(view, vb_slice(parent, 0, 100)));
    vb_perform(end, VB_INVALIDATE(view->key));
}

/* However far behind the index in an arm doorbell is, a CQE is unpolled. */
static void arm_from_behind(struct vb_end *end)
{
    struct vb_cq *cq = end->send_cq;
    struct vb_rule *cqes = vb_count_cqe_writes(end->host);

    vb_start(end, VB_EMPTY_WRITE());
    vb_wait_for_hits(cqes, 1);
    const struct vb_mellanox_counter polled = vb_mellanox_counter_unpack(cq->record.host);
    for (unsigned bit = 0; bit < CQ_COUNT_BITS; bit++) {
        const uint32_t behind = (polled.count + 1 - (1U << bit)) % (1U << CQ_COUNT_BITS);
        vb_mellanox_counter_pack(&(struct vb_mellanox_counter){.count = behind}, cq->record.host);
        vb_arm(cq, false);
        vb_expect_event(end->host, VB_EVENT_TYPE_COMPLETION, cq->number);
    }
    vb_mellanox_counter_pack(&polled, cq->record.host);
    vb_finish(end);
}

static void use(struct vb_pair pair)
{
    if (pair.a->qp.type == VB_QP_TYPE_RC && vb_can_post(pair.a, VB_WR_BIND))
        change_key(pair.a);
    if (pair.a->qp.type == VB_QP_TYPE_RC) {
        vb_on_frames(VB_FRAMES(.from = pair.a, .skip = vb_between(0, DEPTH), .count = 1,
                               .faults = VB_FRAME_DROP));
        for (unsigned index = 0; index < DEPTH; index++)
            vb_start(pair.a, VB_WORK(.opcode = VB_WR_READ));
        if (vb_can_post(pair.a, VB_WR_FETCH_ADD))
            vb_start(pair.a, VB_ATOMIC());
    }
    vb_exchange(pair, 2 * DEPTH, 300);
    arm_twice(pair);
    if (vb_format_has(vb_format_of(pair.a), VB_FEATURE_CQ_RESIZE))
        VB_CHECK_EQUAL(vb_try_resize(pair.a->send_cq, vb_between(4 * DEPTH, 16 * DEPTH)), 0);
    vb_transfer(pair.a, VB_WORK());
}

static void age_pair(enum vb_qp_type type, unsigned rounds)
{
    struct vb_pair pair = vb_make_pair(
        VB_QP(.type = type, .send_depth = DEPTH, .receive_depth = DEPTH, .mtu = 256, .timeout = 7));

    vb_exchange(pair, 2, 300);
    for (unsigned round = 0; round < rounds; round++) {
        age(pair.a);
        age(pair.b);
        use(pair);
    }
    vb_receive(pair.a, VB_WORK());
    vb_move(pair.a, VB_QP_STATE_ERR);
    vb_post(pair.a, VB_WORK());
    vb_expect_flush(pair.a);
}

/* Returns the count that the key had. */
static uint32_t set_windows(struct vb_region *parent, uint32_t windows)
{
    uint8_t *entry = take_out(parent->host, VB_KEY_CONTEXTS, parent->key.value >> KEY_BYTE_BITS);
    struct vb_key_context context = vb_key_context_unpack(entry);
    const uint32_t before = context.windows;

    context.windows = windows;
    vb_key_context_pack(&context, entry);
    return before;
}

/* Each count has one bit set once the window is bound, so that every bit must hold the parent. */
static void age_parent(struct vb_end *end)
{
    struct vb_region *parent = vb_make_region(end->host, VB_REGION());
    struct vb_view *window = vb_make_view(end->host, VB_VIEW(VB_KEY_KIND_WINDOW_2));
    uint32_t others = 0;

    for (unsigned bit = 1; bit < WINDOW_BITS; bit++) {
        VB_CHECK_EQUAL(set_windows(parent, (1U << bit) - 1), others);
        others = (1U << bit) - 1;
        vb_perform(end, VB_SHOW(window, vb_slice(parent, 0, 100)));
        VB_CHECK_EQUAL(vb_try_destroy_region(parent), VB_COMMAND_STATUS_BUSY);
        vb_perform(end, VB_INVALIDATE(window->key));
    }
    VB_CHECK_EQUAL(set_windows(parent, 0), others);
    vb_destroy_region(parent);
}

VB_TEST(counts_aged,
        "Rings, CQs, the MSN and a parent key work as they would after millions of uses")
{
    vb_fix_latency(vb_host(0), LATENCY);
    vb_fix_latency(vb_host(1), LATENCY);
    age_pair(VB_QP_TYPE_RC, ROUNDS);
    age_pair(vb_first_unreliable_type(), ROUNDS / 2);

    struct vb_end *end = vb_make_pair(VB_QP()).a;
    if (vb_can_post(end, VB_WR_BIND))
        age_parent(end);
    /* These drivers take the doorbell's index from the record. */
    const enum vb_format format = vb_format_of(end);
    if (format == VB_FORMAT_MLX5 || format == VB_FORMAT_MLX4)
        arm_from_behind(end);
}
