#include "tb/report.h"

#include "tb/sequences/internal.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

enum { MAX_REQUESTS_NAMED = 8, MAX_REQUESTS_BESIDE_MISMATCH = 4, PLACE_BYTES = 96 };

void vb_add_line(struct vb_failure *failure, const char *format, ...)
{
    size_t used = strlen(failure->message);
    if (used + 2 >= sizeof failure->message)
        return;
    failure->message[used++] = '\n';
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->message + used, sizeof failure->message - used, format, arguments);
    va_end(arguments);
}

static void add_outstanding(struct vb_failure *failure, size_t limit)
{
    char *lines = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&lines, &length);
    if (!out)
        return;
    size_t count = vb_sb_print_outstanding(vb_tb.board, out, limit);
    fclose(out);
    if (length == 0)
        vb_add_line(failure, "No request is outstanding.");
    else
        vb_add_line(failure, "Outstanding requests (%zu):\n%.*s", count, (int)length - 1, lines);
    free(lines);
}

static bool name_request(struct vb_failure *failure, const char *role, const struct vb_end *end,
                         const struct vb_request *request, bool is_send)
{
    if (!request)
        return false;
    vb_add_line(failure, "%s request %#" PRIx64 " of QP %#x on host %s, a %s of %" PRIu64 " bytes.",
                role, request->id, end->qp.number, end->host->name,
                is_send ? vb_facts_of(request->opcode).name : "receive", request->length);
    return true;
}

static bool name_oldest(struct vb_failure *failure, const struct vb_end_state *state, bool is_send)
{
    const struct vb_queue *queue = is_send ? &state->sq : &state->rq;
    return name_request(failure, "The oldest outstanding there is", &state->end,
                        STAILQ_FIRST(&queue->outstanding), is_send);
}

static bool touches(const struct vb_buffer *buffer, const struct vb_region *region,
                    uint64_t address)
{
    const struct vb_sge *sge = &buffer->sge;
    return sge->key == region->key.value && sge->address < address + VB_BEAT_BYTES &&
           address < sge->address + sge->length;
}

static bool uses_beat(const struct vb_end *end, const struct vb_request *request,
                      const struct vb_region *region, uint64_t address)
{
    bool is_local = end->host == region->host;
    for (uint32_t index = 0; is_local && index < request->buffer_count; index++)
        if (touches(&request->buffers[index], region, address))
            return true;
    return end->path.mac == region->host->mac && touches(&request->remote, region, address);
}

static bool name_users_in(struct vb_failure *failure, const struct vb_end_state *state,
                          bool is_send, const struct vb_region *region, uint64_t address)
{
    const struct vb_request *request;
    STAILQ_FOREACH (request, is_send ? &state->sq.outstanding : &state->rq.outstanding, link) {
        if (uses_beat(&state->end, request, region, address))
            return name_request(failure, "Its first beat belongs to", &state->end, request,
                                is_send);
    }
    return false;
}

static bool explain_payload(struct vb_failure *failure, const struct vb_machine *machine,
                            struct vb_place place)
{
    const struct vb_region_state *owner = machine->objects.regions[place.area->object];
    if (!owner)
        return false;
    uint64_t address = owner->region.start - owner->page_offset + place.offset;
    bool named = false;
    for (unsigned index = 0; index < VB_HOSTS; index++) {
        const struct vb_end_state *state;
        LIST_FOREACH (state, &vb_tb.machines[index].objects.all_ends, link) {
            named |= name_users_in(failure, state, true, &owner->region, address);
            named |= name_users_in(failure, state, false, &owner->region, address);
        }
    }
    return named;
}

static bool explain_cqe(struct vb_failure *failure, const struct vb_machine *machine, uint32_t cq)
{
    unsigned named = 0;
    const struct vb_end_state *state;
    LIST_FOREACH (state, &machine->objects.all_ends, link) {
        if (named < MAX_REQUESTS_BESIDE_MISMATCH && state->end.send_cq->number == cq)
            named += name_oldest(failure, state, true);
        if (named < MAX_REQUESTS_BESIDE_MISMATCH && state->end.receive_cq->number == cq)
            named += name_oldest(failure, state, false);
    }
    return named > 0;
}

static bool explain_qp(struct vb_failure *failure, const struct vb_machine *machine,
                       uint64_t number, bool is_send)
{
    const struct vb_end_state *state = vb_find_end(machine, number);
    return state && name_oldest(failure, state, is_send);
}

static bool explain_burst(struct vb_failure *failure, const struct vb_machine *machine,
                          uint64_t address)
{
    struct vb_place place = vb_locate(&machine->memory, address, 1);
    char where[PLACE_BYTES];
    vb_describe_place(place, where, sizeof where);
    vb_add_line(failure, "The burst starts at %s on host %s.", where, machine->host.name);
    if (!place.area)
        return false;
    if (place.area->is_region)
        return explain_payload(failure, machine, place);

    switch (place.area->purpose) {
    case VB_BLOCK_SQ_RING:
        return explain_qp(failure, machine, place.area->object, true);
    case VB_BLOCK_RQ_RING:
    case VB_BLOCK_QP_RECORD:
        return explain_qp(failure, machine, place.area->object, false);
    case VB_BLOCK_CQ_RING:
    case VB_BLOCK_CQ_RECORD:
        return explain_cqe(failure, machine, place.area->object);
    case VB_BLOCK_QP_TABLE:
        vb_add_line(failure, "That is the context of QP %#" PRIx64 ".",
                    place.offset / VB_QP_TABLE_BYTES_PER_QP);
        return explain_qp(failure, machine, place.offset / VB_QP_TABLE_BYTES_PER_QP, true);
    default:
        return false;
    }
}

static bool explain_frame(struct vb_failure *failure, const struct vb_machine *machine,
                          const struct vb_roce_header *header)
{
    const struct vb_end_state *state;
    LIST_FOREACH (state, &machine->objects.all_ends, link) {
        const struct vb_end *end = &state->end;
        if (end->path.mac != header->destination_mac || end->path.qpn != header->qpn)
            continue;
        vb_add_line(failure, "The frame comes from QP %#x on host %s.", end->qp.number,
                    end->host->name);
        const struct vb_end *requester =
            vb_packet_parts(header->opcode) & VB_PART_RESPONSE ? end->peer : end;
        return requester && name_request(failure, "Its PSN belongs to", requester,
                                         vb_owner_of_psn(requester, header->psn), true);
    }
    return false;
}

/* Returns whether it could name a request. */
static bool follow_clue(struct vb_failure *failure)
{
    struct vb_clue clue;
    if (!vb_sim_clue(vb_tb.sim, &clue))
        return false;
    const struct vb_machine *machine = &vb_tb.machines[clue.node];
    if (clue.has_address)
        return explain_burst(failure, machine, clue.address);
    if (clue.frame_length < VB_ROCE_HEADER_BYTES)
        return false;
    struct vb_roce_header header = vb_roce_header_unpack(clue.frame);
    return explain_frame(failure, machine, &header);
}

/* The simulation numbers its engines; the trace and the scoreboard name them. */
static void name_engine(char *message)
{
    for (unsigned index = 0; index < VB_HOSTS; index++) {
        char numbered[16];
        int length = snprintf(numbered, sizeof numbered, "engine %u", index);
        if (strncmp(message, numbered, length) == 0)
            message[length - 1] = vb_tb.machines[index].host.name[0];
    }
}

void vb_explain_failure(struct vb_failure *failure)
{
    name_engine(failure->message);
    bool is_at_the_pins =
        strcmp(failure->checker, "lockstep") == 0 || strcmp(failure->checker, "assertion") == 0;
    if (strcmp(failure->checker, "hang") == 0)
        add_outstanding(failure, MAX_REQUESTS_NAMED);
    else if (is_at_the_pins && !follow_clue(failure))
        add_outstanding(failure, MAX_REQUESTS_BESIDE_MISMATCH);
}
