/*
 * A host is a process, and a request an asynchronous slice, since those of one queue overlap.
 * Perfetto stacks the slices that have one name, so that name is the queue's. The format counts in
 * microseconds, and one of them stands for a cycle.
 */
#include "tb/timeline.h"

#include "tb/sequences/internal.h"

#include <inttypes.h>
#include <jansson.h>

enum { NAME_BYTES = 80, FORMAT_VERSION = 1 };

/* Takes over the fields. Each event is a line of its own, written as it happens. */
static void emit(const struct vb_host *host, const char *phase, json_t *fields, const char *after)
{
    json_t *event = json_pack("{s:s, s:I, s:i}", "ph", phase, "ts", (json_int_t)vb_now(), "pid",
                              (int)host->index + 1);
    json_object_update(event, fields);
    json_dumpf(event, vb_tb.timeline, JSON_COMPACT);
    fputs(after, vb_tb.timeline);
    json_decref(fields);
    json_decref(event);
}

/* An end needs no name: it closes the innermost slice of its request. */
static void emit_for(const struct vb_host *host, const struct vb_request *request,
                     const char *phase, const char *name, json_t *details)
{
    emit(host, phase,
         json_pack("{s:s, s:o, s:s*, s:o*}", "cat", "request", "id",
                   json_sprintf("%#" PRIx64, request->id), "name", name, "args", details),
         ",\n");
}

void vb_begin_timeline(void)
{
    fputs("[\n", vb_tb.timeline);
    for (unsigned index = 0; index < VB_HOSTS; index++) {
        const struct vb_host *host = &vb_tb.machines[index].host;
        json_t *name = json_sprintf("Host %s (%s)", host->name, vb_format_option(host->format));
        emit(host, "M", json_pack("{s:s, s:{s:o}}", "name", "process_name", "args", "name", name),
             ",\n");
    }
}

void vb_end_timeline(const struct vb_failure *failure)
{
    emit(&vb_tb.machines[0].host, "i",
         json_pack("{s:s, s:s, s:{s:i, s:s*, s:s*}}", "name", failure ? "FAIL" : "PASS", "s", "g",
                   "args", "version", FORMAT_VERSION, "checker", failure ? failure->checker : NULL,
                   "message", failure ? failure->message : NULL),
         "\n]\n");
}

static const char *name_of(const struct vb_request *request, bool is_send)
{
    return is_send ? vb_facts_of(request->opcode).name : "receive";
}

void vb_timeline_posted(const struct vb_host *host, const char *queue, uint32_t number,
                        const struct vb_request *request, bool is_send)
{
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "%s %#x %s", queue, number, is_send ? "sends" : "receives");
    emit_for(host, request, "b", name,
             json_pack("{s:o, s:s, s:I}", "request", json_sprintf("%#" PRIx64, request->id),
                       "operation", name_of(request, is_send), "bytes",
                       (json_int_t)request->length));
    if (!is_send)
        return;
    snprintf(name, sizeof name, "%s queued", name_of(request, is_send));
    emit_for(host, request, "b", name, NULL);
}

void vb_timeline_ended(const struct vb_host *host, const struct vb_request *request, bool is_send,
                       bool is_forgotten)
{
    const char *status = is_forgotten ? "forgotten" : vb_wc_status_name(request->completion.status);
    if (is_send)
        emit_for(host, request, "e", NULL, NULL);
    emit_for(host, request, "e", NULL, json_pack("{s:s}", "status", status));
}

static void mark_departure(struct vb_owner owner)
{
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "%s under way", name_of(owner.request, true));
    owner.request->has_left = true;
    emit_for(owner.end->host, owner.request, "e", NULL, NULL);
    emit_for(owner.end->host, owner.request, "b", name, NULL);
}

void vb_timeline_frame(const struct vb_link_frame *frame, bool is_sent)
{
    struct vb_owner owner = vb_owner_of_frame(frame);
    struct vb_packet packet;
    if (!owner.request || !vb_parse_packet(frame->bytes, frame->length, &packet))
        return;
    unsigned parts = vb_packet_parts(packet.header.opcode);
    if (!owner.request->has_left && !(parts & VB_PART_RESPONSE))
        mark_departure(owner);

    bool is_lost = frame->fate.faults & (VB_FRAME_DROP | VB_FRAME_CORRUPT);
    bool is_nak = parts & VB_PART_AETH && packet.aeth.kind != VB_AETH_KIND_ACK;
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "%s %s",
             is_nak ? vb_aeth_kind_name(packet.aeth.kind)
                    : vb_name_opcode(packet.header.opcode).text,
             !is_sent  ? "in"
             : is_lost ? "lost"
                       : "out");
    emit_for(owner.end->host, owner.request, "n", name,
             json_pack("{s:i, s:i}", "psn", (int)packet.header.psn, "bytes", (int)packet.length));
}

void vb_timeline_event(const struct vb_host *host, const struct vb_event_entry *event)
{
    json_t *name = json_sprintf("%s of %#x", vb_event_type_name(event->event_type), event->number);
    emit(host, "i", json_pack("{s:o, s:s}", "name", name, "s", "p"), ",\n");
}
