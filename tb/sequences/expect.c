/* Waiting for completions, and for the engines to come to rest. */
#include "tb/sequences/internal.h"

#include <inttypes.h>

enum {
    WHAT_BYTES = 80,
    QUIET_CYCLES = 400, /* longer than an engine works with nothing to show on its pins */
};

/* Statuses for which a format has no code, and what its provider reports in their place. */
static const struct {
    enum vb_format format;
    enum vb_wc_status status;
    enum vb_wc_status reported;
} STAND_INS[] = {
    {VB_FORMAT_IRDMA, VB_WC_RNR_RETRY_EXCEEDED, VB_WC_RETRY_EXCEEDED},
    {VB_FORMAT_IRDMA, VB_WC_BAD_RESPONSE, VB_WC_FATAL},
};

static bool take_from(struct vb_queue *queue, struct vb_wc *completion)
{
    struct vb_request *request = STAILQ_FIRST(&queue->completed);
    if (!request)
        return false;
    STAILQ_REMOVE_HEAD(&queue->completed, link);
    *completion = request->completion;
    vb_free(request);
    return true;
}

bool vb_take_completion(struct vb_end *end, struct vb_wc *completion)
{
    struct vb_end_state *state = vb_state_of(end);
    return take_from(&state->sq, completion) || take_from(&state->rq, completion);
}

static bool poll_and_take(struct vb_cq *cq, struct vb_queue *queue, struct vb_wc *completion)
{
    if (STAILQ_EMPTY(&queue->completed))
        vb_poll(cq);
    return take_from(queue, completion);
}

static struct vb_wc next_completion(struct vb_end *end, bool is_send)
{
    struct vb_queue *queue = is_send ? &vb_state_of(end)->sq : &vb_state_of(end)->rq;
    struct vb_cq *cq = is_send ? end->send_cq : end->receive_cq;
    struct vb_wc completion;
    if (poll_and_take(cq, queue, &completion))
        return completion;

    char what[WHAT_BYTES];
    snprintf(what, sizeof what, "a %s completion of QP %#x on host %s",
             is_send ? "send" : "receive", end->qp.number, end->host->name);
    VB_WAIT(vb_signal_of(cq), poll_and_take(cq, queue, &completion), what);
    return completion;
}

struct vb_wc vb_next_send(struct vb_end *end)
{
    return next_completion(end, true);
}

struct vb_wc vb_next_receive(struct vb_end *end)
{
    return next_completion(end, false);
}

static struct vb_wc expect(struct vb_end *end, bool is_send, enum vb_wc_status status)
{
    for (size_t index = 0; index < VB_COUNT(STAND_INS); index++)
        if (STAND_INS[index].format == vb_format_of(end) && STAND_INS[index].status == status)
            status = STAND_INS[index].reported;

    struct vb_wc completion = next_completion(end, is_send);
    vb_demand_status(end, &completion, status);
    return completion;
}

struct vb_wc vb_expect_send(struct vb_end *end, enum vb_wc_status status)
{
    return expect(end, true, status);
}

struct vb_wc vb_expect_receive(struct vb_end *end, enum vb_wc_status status)
{
    return expect(end, false, status);
}

static unsigned expect_queue_flushed(struct vb_end *end, bool is_send, const struct vb_queue *queue)
{
    unsigned flushed = 0;
    for (; queue->count > 0 || !STAILQ_EMPTY(&queue->completed); flushed++)
        expect(end, is_send, VB_WC_FLUSHED);
    return flushed;
}

unsigned vb_expect_flush(struct vb_end *end)
{
    unsigned sends = expect_queue_flushed(end, true, &vb_state_of(end)->sq);
    return sends + expect_queue_flushed(end, false, &vb_state_of(end)->rq);
}

void vb_expect_nothing(struct vb_end *end, uint64_t cycles)
{
    vb_sleep(cycles);
    vb_poll(end->send_cq);
    vb_poll(end->receive_cq);
    vb_tb.checks++;
    struct vb_wc completion;
    if (vb_take_completion(end, &completion))
        vb_fail(
            "request %#" PRIx64 " of QP %#x on host %s completed with '%s', and should not have",
            completion.id, end->qp.number, end->host->name, vb_wc_status_name(completion.status));
}

static bool is_zero_after_polling(struct vb_cq *cq, const uint32_t *count)
{
    if (*count > 0)
        vb_poll(cq);
    return *count == 0;
}

void vb_finish(struct vb_end *from)
{
    const struct vb_queue *sq = &vb_state_of(from)->sq;
    if (sq->count > 0 && sq->ends_unsignalled)
        vb_fail("vb_finish cannot tell when QP %#x is done, since its last request is unsignalled",
                from->qp.number);
    VB_WAIT(vb_signal_of(from->send_cq), is_zero_after_polling(from->send_cq, &sq->count),
            "the completion of an end's sends");

    struct vb_end *peer = from->peer;
    if (peer)
        VB_WAIT(vb_signal_of(peer->receive_cq),
                is_zero_after_polling(peer->receive_cq, &vb_state_of(peer)->rq.must_succeed),
                "the completion of the receives that an end's sends have used");
}

void vb_transfer(struct vb_end *from, const struct vb_work *work)
{
    vb_start(from, work);
    vb_finish(from);
}

struct vb_wc vb_perform(struct vb_end *end, const struct vb_work *work)
{
    vb_post(end, work);
    return vb_expect_send(end, VB_WC_SUCCESS);
}

/* How long a moderated CQ may hold an event back with nothing to show on the pins. */
static uint64_t longest_hold(void)
{
    uint64_t longest = 0;
    for (unsigned index = 0; index < VB_HOSTS; index++) {
        const struct vb_machine *machine = &vb_tb.machines[index];
        const struct vb_cq_state *state;
        LIST_FOREACH (state, &machine->objects.all_cqs, link) {
            uint64_t hold =
                state->period ? (state->period + 2ULL) * machine->options.tick_cycles : 0;
            longest = hold > longest ? hold : longest;
        }
    }
    return longest;
}

static bool is_at_rest(void)
{
    /* The quiet time counts from the end of a late burst, not from its start. */
    if (!vb_sim_is_quiet(vb_tb.sim))
        vb_tb.last_activity = vb_now();
    uint64_t quiet = vb_now() - vb_tb.last_activity;
    if (quiet < QUIET_CYCLES || quiet < QUIET_CYCLES + longest_hold())
        return false;
    unsigned polled = 0;
    for (unsigned index = 0; index < VB_HOSTS; index++) {
        const struct vb_machine *machine = &vb_tb.machines[index];
        if (machine->event_is_raised && !machine->fatal_is_raised)
            return false;
        struct vb_cq_state *state;
        LIST_FOREACH (state, &machine->objects.all_cqs, link) {
            polled += vb_poll(&state->cq);
        }
    }
    /* Polling can set off a flush, and a timer wait moves no pin: both need another look. */
    vb_tb.last_activity = vb_now();
    return polled == 0 && vb_sb_print_outstanding(vb_tb.board, NULL, 0) == 0;
}

void vb_settle(void)
{
    vb_tb.last_activity = vb_now();
    VB_WAIT(NULL, is_at_rest(), "the requests to complete and the engines to come to rest");
    vb_sb_check_quiet(vb_tb.board);
}
