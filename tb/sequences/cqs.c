#include "scoreboard/coverage.h"
#include "tb/monitor.h"
#include "tb/port.h"
#include "tb/sequences/internal.h"
#include "tb/trace.h"

#include <inttypes.h>

static struct vb_host *host_of(const struct vb_cq *cq)
{
    return ((const struct vb_cq_state *)cq)->host;
}

struct vb_cq *vb_make_cq(struct vb_host *host, const struct vb_cq_options *options)
{
    struct vb_machine *machine = vb_machine_of(host);
    struct vb_cq_state *state = vb_allocate(sizeof *state);
    struct vb_cq *cq = &state->cq;
    struct vb_doorbell_page *page = options->page ? options->page : &host->page;
    vb_demand(host, vb_create_cq(page, cq, options->number, options->entries), "create a CQ");
    VB_TRACE(host, "create", "CQ %#x: %u entries", cq->number, cq->capacity);

    state->host = host;
    state->changed = &vb_locate(&machine->memory, cq->ring.bus, 1).area->written;
    LIST_INSERT_HEAD(&machine->objects.all_cqs, state, link);
    vb_take_events(host, VB_EVENT_TYPE_COMPLETION, cq->number);
    vb_take_events(host, VB_EVENT_TYPE_CQ_ERROR, cq->number);
    vb_sb_add_cq(machine->judge, cq->number, cq->capacity);
    vb_sb_set_cq_slots(machine->judge, cq->number, cq->slots);
    vb_declare_block(machine, &cq->ring, VB_SB_OWNER_CQ, cq->number);
    vb_declare_block(machine, &cq->record, VB_SB_OWNER_CQ, cq->number);
    return cq;
}

void vb_remove_cq(struct vb_cq *cq)
{
    struct vb_host *host = host_of(cq);
    uint32_t number = cq->number;
    LIST_REMOVE((struct vb_cq_state *)cq, link);
    vb_demand(host, vb_destroy_cq(cq), "destroy a CQ");
    VB_TRACE(host, "destroy", "CQ %#x", number);
    vb_sb_remove_cq(vb_machine_of(host)->judge, number);
    vb_free(cq);
}

static void pass_on(struct vb_cq *cq, const struct vb_wc *completion)
{
    struct vb_machine *machine = vb_machine_of(host_of(cq));
    VB_TRACE(&machine->host, "poll", "CQ %#x: QP %#x, %s request %#" PRIx64 ": %s", cq->number,
             completion->qp_number, completion->is_send ? "send" : "receive", completion->id,
             vb_wc_status_name(completion->status));
    /* Both sides number statuses and opcodes as libibverbs does. */
    struct vb_sb_completion polled = {.id = completion->id,
                                      .qpn = completion->qp_number,
                                      .is_receive = !completion->is_send,
                                      .status = (enum vb_sb_status)completion->status,
                                      .opcode = (enum vb_sb_completed)completion->opcode,
                                      .length = completion->length,
                                      .has_immediate = completion->has_immediate,
                                      .immediate = completion->immediate};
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
