/*
 * Reads outbound payload and packs it into the transmit buffer, each byte in the lane that it will
 * have on the wire. A packet goes to the transmit gate only when all of it is there. The packetizer
 * has made room for it, so this stage waits for nothing but memory.
 */
#include "model/engine.h"

#include <string.h>

static void request(struct vb_model *engine, struct clock *clock)
{
    struct gather *gather = &engine->gather;

    if (!CAN_PUSH(&gather->reading, clock) ||
        !can_read(&engine->dma, VB_READ_CLIENT_PAYLOAD, clock))
        return;

    const struct vb_span *span = POP(&engine->gather_translate.spans, clock);
    *PUSH(&gather->reading, clock) = *span;
    if (span->kind == VB_PIECE_KIND_MEMORY)
        start_read(&engine->dma, VB_READ_CLIENT_PAYLOAD, span->address,
                   beats_covering(span->address, span->length), clock);
}

static unsigned first_lane(const struct vb_model *engine)
{
    return beat_offset(header_bytes(FRONT(&engine->packetizer.packets)->transport.opcode));
}

static void append(struct vb_model *engine, const uint8_t *bytes, uint32_t length)
{
    struct gather *gather = &engine->gather;
    size_t start = (size_t)(gather->row % VB_TX_BUFFER_ROWS) * VB_BEAT_BYTES + first_lane(engine);

    copy_up_to_a_beat(gather->buffer + start + gather->packet_bytes, bytes, length);
    gather->packet_bytes += length;
    gather->span_bytes += length;
}

/* The packetizer waits for it, so there is room. */
static void return_vector(struct vb_model *engine, struct clock *clock)
{
    const struct vb_span *span = POP(&engine->gather.reading, clock);
    struct vb_vector *vector = PUSH(&engine->gather.vectors, clock);

    *vector = (struct vb_vector){.failed = true};
    if (span->kind == VB_PIECE_KIND_MEMORY) {
        const struct vb_read_beat *beat = take_beat(&engine->dma, VB_READ_CLIENT_PAYLOAD, clock);

        memcpy(vector->data, beat->data, sizeof vector->data);
        vector->failed = beat->error;
    }
}

static void pack(struct vb_model *engine, struct clock *clock)
{
    struct gather *gather = &engine->gather;
    const struct vb_span *span = FRONT(&gather->reading);
    enum vb_fault fault = span->fault;

    if (span->kind == VB_PIECE_KIND_MEMORY &&
        !has_beat(&engine->dma, VB_READ_CLIENT_PAYLOAD, clock))
        return;
    if (span->is_vector) {
        return_vector(engine, clock);
        return;
    }

    if (span->kind == VB_PIECE_KIND_INLINE) {
        append(engine, span->data, span->length);
    } else if (span->kind == VB_PIECE_KIND_ADDRESS) {
        memcpy(gather->path, span->data, sizeof gather->path);
        gather->has_path = true;
    } else if (span->kind == VB_PIECE_KIND_MEMORY) {
        const struct vb_read_beat *beat = take_beat(&engine->dma, VB_READ_CLIENT_PAYLOAD, clock);
        unsigned lane = beat_offset(span->address + gather->span_bytes);

        append(engine, beat->data + lane,
               smaller(VB_BEAT_BYTES - lane, span->length - gather->span_bytes));
        if (beat->error)
            fault = VB_FAULT_BUS;
    }
    if (!gather->fault)
        gather->fault = fault;
    if (span->kind == VB_PIECE_KIND_EMPTY || gather->span_bytes == span->length) {
        gather->span_bytes = 0;
        gather->closing = span->last;
        DROP(&gather->reading, clock);
    }
}

/* A WQE that gave an IP address needs only the MAC. */
static void apply_handle(const struct gather *gather, uint8_t *operands)
{
    struct vb_path handle = vb_path_unpack(gather->path);
    struct vb_path given = vb_path_unpack(operands);

    given.peer_mac = handle.peer_mac;
    vb_path_pack(given.peer_ipv4 ? &given : &handle, operands);
}

/* Takes a cycle of its own, in which the RTL stores the last, partly filled row. */
static void close_packet(struct vb_model *engine, struct clock *clock)
{
    struct gather *gather = &engine->gather;
    struct vb_tx_packet *packet = PUSH(&gather->packed, clock);

    *packet = *POP(&engine->packetizer.packets, clock);
    if (gather->has_path)
        apply_handle(gather, packet->transport.operands);
    packet->fault = (uint8_t)gather->fault;
    gather->row += packet->rows;
    gather->packets_packed++;
    gather->has_path = false;
    gather->packet_bytes = 0;
    gather->fault = VB_FAULT_NONE;
    gather->closing = false;
}

void vb_gather_step(struct vb_model *engine, struct clock *clock)
{
    struct gather *gather = &engine->gather;

    if (CAN_POP(&engine->gather_translate.spans, clock))
        request(engine, clock);
    if (gather->closing)
        close_packet(engine, clock);
    else if (CAN_POP(&gather->reading, clock))
        pack(engine, clock);
}
