#include "scoreboard/coverage.h"
#include "tb/monitor.h"
#include "tb/port.h"
#include "tb/sequences/internal.h"

#include <inttypes.h>

static struct vb_cq_state *state_of(const struct vb_cq *cq)
{
    return (struct vb_cq_state *)cq;
}

static struct vb_host *host_of(const struct vb_cq *cq)
{
    return state_of(cq)->host;
}

static void declare_part(struct vb_cq_state *state, struct vb_declared_ring *ring,
                         const struct vb_block *block)
{
    struct vb_machine *machine = vb_machine_of(state->host);
    struct vb_ranges *ranges = vb_ranges_of_block(machine, block, VB_SB_OWNER_CQ, state->cq.number);
    vb_declare_ranges(machine, ranges);
    if (block->purpose == VB_BLOCK_CQ_RING) {
        ring->memory = ranges;
        vb_area_of_block(machine, block)->written = &state->changed;
    } else {
        ring->page_list = ranges;
    }
}

static void forget_ring(struct vb_declared_ring *ring)
{
    vb_free(ring->memory);
    vb_free(ring->page_list);
    *ring = (struct vb_declared_ring){0};
}

struct vb_cq *vb_make_cq(struct vb_host *host, const struct vb_cq_options *options)
{
    struct vb_machine *machine = vb_machine_of(host);
    struct vb_cq_state *state = vb_allocate(sizeof *state);
    struct vb_cq *cq = &state->cq;
    struct vb_cq_config config = {.number = options->number,
                                  .entries = options->entries,
                                  .event_queue = options->event_queue,
                                  .wide_slots = options->wide_slots,
                                  .paged = options->paged};
    vb_demand(host, vb_create_cq(options->page ? options->page : &host->page, cq, &config),
              "create a CQ");
    VB_TRACE(host, "create", "CQ %#x: %u entries", cq->number, cq->capacity);

    state->host = host;
    machine->objects.cqs[cq->number] = state;
    LIST_INSERT_HEAD(&machine->objects.all_cqs, state, link);
    vb_take_events(host, VB_EVENT_TYPE_COMPLETION, cq->number);
    vb_take_events(host, VB_EVENT_TYPE_CQ_ERROR, cq->number);
    vb_sb_add_cq(machine->judge, &(struct vb_sb_cq){cq->number, cq->capacity, config.event_queue});
    vb_sb_set_cq_slots(machine->judge, cq->number, cq->ring.slots);
    declare_part(state, &state->ring, &cq->ring.memory);
    if (config.paged)
        declare_part(state, &state->ring, &cq->ring.page_list);
    vb_declare_block(machine, &cq->record, VB_SB_OWNER_CQ, cq->number);
    return cq;
}

void vb_remove_cq(struct vb_cq *cq)
{
    struct vb_host *host = host_of(cq);
    uint32_t number = cq->number;
    LIST_REMOVE(state_of(cq), link);
    vb_machine_of(host)->objects.cqs[number] = NULL;
    vb_demand(host, vb_destroy_cq(cq), "destroy a CQ");
    VB_TRACE(host, "destroy", "CQ %#x", number);
    vb_sb_remove_cq(vb_judge_of(host), number);
    forget_ring(&state_of(cq)->ring);
    vb_free(cq);
}

/* A resize reaches the engine only if the driver gets as far as its new ring. */
void vb_adopt_cq_block(struct vb_cq_state *state, const struct vb_block *block)
{
    declare_part(state, &state->next_ring, block);
    if (block->purpose == VB_BLOCK_CQ_RING)
        vb_sb_begin_resize_cq(vb_judge_of(state->host), state->cq.number, state->next_entries);
}

static void end_resize(struct vb_cq_state *state, bool accepted)
{
    struct vb_machine *machine = vb_machine_of(state->host);
    vb_sb_end_resize_cq(machine->judge, state->cq.number, accepted);
    struct vb_declared_ring *unused = accepted ? &state->ring : &state->next_ring;
    vb_withdraw_ranges(machine, unused->memory);
    if (unused->page_list)
        vb_withdraw_ranges(machine, unused->page_list);
    forget_ring(unused);
    if (!accepted)
        return;
    state->ring = state->next_ring;
    state->next_ring = (struct vb_declared_ring){0};
    vb_sb_set_cq_slots(machine->judge, state->cq.number, state->cq.ring.slots);
}

int vb_try_resize(struct vb_cq *cq, uint32_t entries)
{
    struct vb_cq_state *state = state_of(cq);
    VB_TRACE(state->host, "resize", "CQ %#x to %u entries", cq->number, entries);
    state->next_entries = entries;
    int result = vb_resize_cq(cq, entries);
    vb_demand(state->host, result < 0 && result != VB_ERROR_BACKLOG ? result : 0, "resize a CQ");
    VB_TRACE(state->host, "resize", "CQ %#x: %s", cq->number, vb_result_text(result));
    if (state->next_ring.memory)
        end_resize(state, result == 0);
    vb_raise(&state->changed);
    return result;
}

void vb_moderate(struct vb_cq *cq, uint16_t count, uint16_t period)
{
    struct vb_host *host = host_of(cq);
    vb_demand(host, vb_moderate_cq(cq, count, period), "moderate a CQ");
    VB_TRACE(host, "modify", "CQ %#x holds events for %u CQEs or %u ticks", cq->number, count,
             period);
    state_of(cq)->period = period;
    vb_sb_moderate_cq(vb_judge_of(host), cq->number, count, period);
}

static void pass_on(struct vb_cq *cq, const struct vb_wc *completion)
{
    struct vb_machine *machine = vb_machine_of(host_of(cq));
    VB_TRACE(&machine->host, "poll", "CQ %#x: QP %#x, %s request %#" PRIx64 ": %s", cq->number,
             completion->qp_number, completion->is_send ? "send" : "receive", completion->id,
             vb_wc_status_name(completion->status));
    /* Both sides number statuses as libibverbs does. */
    struct vb_sb_completion polled = {.id = completion->id,
                                      .qpn = completion->qp_number,
                                      .is_receive = !completion->is_send,
                                      .status = (enum vb_sb_status)completion->status,
                                      .opcode = vb_judged_completion(completion->opcode),
                                      .length = completion->length,
                                      .has_immediate = completion->has_immediate,
                                      .immediate = completion->immediate,
                                      .has_invalidated = completion->has_invalidated_key,
                                      .invalidated_key = completion->invalidated_key,
                                      .has_grh = completion->has_grh,
                                      .source_qpn = completion->source_qp,
                                      .pkey_index = completion->pkey_index,
                                      .source_mac = completion->source_mac};
    vb_sb_polled(machine->judge, cq->number, &polled);
    vb_tb.completions++;
    vb_tb.checks++;
    vb_complete_request(&machine->objects.ends[completion->qp_number]->end, completion);
}

unsigned vb_poll(struct vb_cq *cq)
{
    unsigned polled = 0;
    struct vb_wc completion;
    int result;
    while ((result = vb_poll_cq(cq, &completion, 1)) > 0) {
        pass_on(cq, &completion);
        polled++;
    }
    if (result < 0) {
        char action[32];
        snprintf(action, sizeof action, "poll CQ %#x", cq->number);
        vb_demand(host_of(cq), result, action);
    }
    if (polled > 0)
        vb_raise(vb_signal_of(cq));
    return polled;
}

void vb_arm(struct vb_cq *cq, bool solicited_only)
{
    struct vb_host *host = host_of(cq);
    VB_TRACE(host, "arm", "CQ %#x for %s", cq->number,
             solicited_only ? "a solicited completion" : "any completion");
    vb_sb_arm_cq(vb_machine_of(host)->judge, cq->number, solicited_only);
    vb_demand(host, vb_arm_cq(cq, solicited_only), "arm a CQ");
}
