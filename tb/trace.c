#include "tb/trace.h"

#include "tb/packet.h"
#include "tb/port.h"

#include <inttypes.h>

enum { LINE_BYTES = 160, MAX_CQE_BYTES = 64 };

void vb_trace_register(void *context, uint32_t address, uint64_t value, unsigned length)
{
    const struct vb_host *host = &((struct vb_machine *)context)->host;
    if (address < VB_DOORBELL_BASE) {
        uint32_t first = vb_event_register(address);
        char queue[24] = "";
        if (first != address)
            snprintf(queue, sizeof queue, " of queue %u",
                     (address - first) / VB_EVENT_QUEUE_STRIDE);
        vb_trace_line(host, "register", "%s%s = 0x%" PRIx64, vb_reg_name(first), queue, value);
        return;
    }
    vb_trace_line(host, "doorbell", "page %u, offset 0x%x = 0x%0*" PRIx64,
                  (address - VB_DOORBELL_BASE) / VB_DOORBELL_PAGE_BYTES,
                  address % VB_DOORBELL_PAGE_BYTES, (int)length * 2, value);
}

static bool holds_wqes(const struct vb_area *area)
{
    return area && (area->purpose == VB_BLOCK_SQ_RING || area->purpose == VB_BLOCK_RQ_RING);
}

void vb_trace_burst(const struct vb_machine *machine, const struct vb_burst *burst,
                    enum vb_bus_fault fault)
{
    struct vb_place place = vb_locate(&machine->memory, burst->address, burst->length);
    if (fault == VB_BUS_OK && !holds_wqes(place.area))
        return;
    char where[LINE_BYTES];
    vb_describe_place(place, where, sizeof where);
    const char *client =
        burst->is_write ? vb_write_client_name(burst->id) : vb_read_client_name(burst->id);
    const char *tag = fault == VB_BUS_OK ? "WQE" : fault == VB_BUS_LATE ? "late" : "bus-error";
    vb_trace_line(&machine->host, tag, "%s %s %u bytes at %s", client,
                  burst->is_write ? "writes" : "reads", burst->length, where);
}

void vb_trace_write(const struct vb_machine *machine, struct vb_place place, const uint8_t *bytes,
                    size_t length)
{
    if (place.area->purpose != VB_BLOCK_CQ_RING)
        return;
    char where[LINE_BYTES];
    vb_describe_place(place, where, sizeof where);
    char digits[2 * MAX_CQE_BYTES + 1] = "";
    for (size_t at = 0; at < length && at < MAX_CQE_BYTES; at++)
        snprintf(digits + 2 * at, 3, "%02x", bytes[at]);
    vb_trace_line(&machine->host, "CQE", "at %s: %s", where, digits);
}

static void describe_extension(const struct vb_packet *packet, char *text, size_t size)
{
    unsigned parts = vb_packet_parts(packet->header.opcode);
    const struct vb_aeth *aeth = &packet->aeth;
    text[0] = '\0';
    if (parts & VB_PART_RETH)
        snprintf(text, size, ", %u bytes at 0x%" PRIx64 " under key 0x%x", packet->reth.length,
                 packet->reth.address, packet->reth.key);
    else if (parts & VB_PART_ATOMIC)
        snprintf(text, size, ", at 0x%" PRIx64 " under key 0x%x", packet->atomic.address,
                 packet->atomic.key);
    else if (parts & VB_PART_DETH)
        snprintf(text, size, ", from QP %#x, Q_Key 0x%x", packet->deth.source_qpn,
                 packet->deth.qkey);
    else if (parts & VB_PART_AETH)
        snprintf(text, size, ", %s%s%s, MSN %u", vb_aeth_kind_name(aeth->kind),
                 aeth->kind == VB_AETH_KIND_NAK ? " " : "",
                 aeth->kind == VB_AETH_KIND_NAK ? vb_nak_code_name(aeth->code) : "", aeth->msn);
}

static void describe_fate(const struct vb_link_frame *frame, char *text, size_t size)
{
    unsigned faults = frame->fate.faults;
    snprintf(text, size, "%s%s%s%s%s%s", faults & VB_FRAME_DROP ? " [dropped]" : "",
             faults & VB_FRAME_DELAY ? " [delayed]" : "",
             faults & VB_FRAME_REORDER ? " [reordered]" : "",
             faults & VB_FRAME_CORRUPT && !frame->is_copy ? " [corrupted]" : "",
             faults & VB_FRAME_DUPLICATE ? " [duplicated]" : "",
             frame->source == VB_OUTSIDE ? " [injected]" : "");
}

void vb_trace_frame(const struct vb_machine *machine, const char *direction,
                    const struct vb_link_frame *frame)
{
    char fate[LINE_BYTES];
    describe_fate(frame, fate, sizeof fate);
    struct vb_packet packet;
    if (!vb_parse_packet(frame->bytes, frame->length, &packet)) {
        vb_trace_line(&machine->host, "packet", "%-3s %zu bytes, too few for the headers%s",
                      direction, frame->length, fate);
        return;
    }
    char extension[LINE_BYTES];
    describe_extension(&packet, extension, sizeof extension);
    vb_trace_line(&machine->host, "packet", "%-3s %s to QP %#x, PSN 0x%06x, payload %u%s%s%s",
                  direction, vb_name_opcode(packet.header.opcode).text, packet.header.qpn,
                  packet.header.psn, packet.length, extension,
                  packet.header.ack_request ? ", asks for an ACK" : "", fate);
}
