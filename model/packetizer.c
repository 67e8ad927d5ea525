/*
 * Cuts the WQEs of a send turn into packets, and each packet's payload into pieces. A turn starts
 * `psn - wqe_psn` packets into its first WQE, which is all that continuing or retrying takes.
 */
#include "model/explain.h"

_Static_assert(VB_TX_ROWS_IN_FLIGHT + VB_MAX_FRAME_ROWS <= VB_TX_BUFFER_ROWS, "rows are reserved");

static bool type_has(enum vb_qp_type type, const struct vb_descriptor *wqe)
{
    if (type == VB_QP_TYPE_RC)
        return true;
    if (wqe->invalidates || awaits_data(wqe->operation))
        return false;
    return type == VB_QP_TYPE_UC || wqe->operation == VB_OPERATION_SEND ||
           wqe->operation == VB_OPERATION_NOP;
}

struct flaw {
    enum vb_status status;
    const char *why;
};

static struct flaw flaw_of(const struct vb_send_turn *turn, const struct vb_descriptor *wqe,
                           uint32_t packets_done)
{
    if (wqe->found == VB_FOUND_BUS_ERROR)
        return (struct flaw){VB_STATUS_LOCAL_QP_OP, "reading it met a bus error"};
    if (wqe->found != VB_FOUND_WQE)
        return (struct flaw){VB_STATUS_LOCAL_QP_OP,
                             wqe->operation
                                 ? "it is malformed: its size, flags and segments disagree"
                                 : "it is malformed: the opcode is unknown"};
    if (!type_has(turn->qp_type, wqe))
        return (struct flaw){VB_STATUS_LOCAL_QP_OP, "this type of QP has no such operation"};
    if (awaits_data(wqe->operation) && !turn->max_reads)
        return (struct flaw){VB_STATUS_LOCAL_QP_OP, "the QP's max_reads_out is 0"};
    if (wqe->too_long || (turn->qp_type == VB_QP_TYPE_UD && wqe->length > VB_MAX_PAYLOAD_BYTES))
        return (struct flaw){VB_STATUS_LOCAL_LENGTH, "the message is too long"};
    if (is_atomic(wqe->operation) && wqe->length != VB_ATOMIC_BYTES)
        return (struct flaw){VB_STATUS_LOCAL_LENGTH, "an atomic needs a buffer of 8 bytes"};
    if (packets_done >= packets_of(wqe->length, turn->mtu_log))
        return (struct flaw){VB_STATUS_LOCAL_QP_OP, "it was rewritten after a part had been sent"};
    return (struct flaw){VB_STATUS_SUCCESS, NULL};
}

static bool must_wait(const struct vb_send_turn *turn, const struct vb_turn_report *report,
                      const struct vb_descriptor *wqe)
{
    unsigned reads = turn->reads_out + report->reads;
    uint32_t earlier = psn_distance(turn->retire_psn, report->wqe_psn);

    return !turn->responds && ((wqe->fenced && reads) || (wqe->waits_for_all && earlier) ||
                               earlier + packets_of(wqe->length, turn->mtu_log) > VB_PSN_WINDOW ||
                               (awaits_data(wqe->operation) && reads >= turn->max_reads));
}

/* Decides whether to cut the WQE. Once a turn has a reason to end, it only discards. */
static enum cut_phase start_wqe(struct vb_model *engine, const struct vb_send_turn *turn,
                                const struct vb_descriptor *wqe)
{
    struct packetizer *packetizer = &engine->packetizer;
    struct vb_turn_report *report = &packetizer->report;
    uint32_t packets_done = psn_distance(report->wqe_psn, report->psn);
    struct flaw flaw = flaw_of(turn, wqe, packets_done);

    packetizer->status = flaw.status;
    packetizer->walk = (struct segment_walk){
        .offset = packets_done << turn->mtu_log & VB_MAX_MESSAGE_BYTES,
        .segments_left = wqe->segments,
    };
    if (report->reason)
        return CUT_CLOSING;
    if (wqe->found == VB_FOUND_PADDING) {
        report->cursor = wqe->next_cursor;
    } else if (wqe->found == VB_FOUND_NOTHING) {
        report->reason = VB_TURN_END_IDLE;
    } else if (wqe->found == VB_FOUND_MORE) {
        report->reason =
            packetizer->turn_bytes >= VB_TURN_BYTES ? VB_TURN_END_EXACT : VB_TURN_END_WINDOW;
        report->beats_log = wqe->beats_log;
    } else if (packetizer->turn_bytes >= VB_TURN_BYTES) {
        report->reason = VB_TURN_END_BUDGET;
    } else if (flaw.status) {
        vb_explain(engine, "QP 0x%x: the WQE at cursor %u, with opcode 0x%02x, fails: %s", wqe->qpn,
                   (uint16_t)wqe->cursor, wqe->code, flaw.why);
        return CUT_CUTTING;
    } else if (is_local(wqe->operation)) {
        report->reason = VB_TURN_END_LOCAL;
        report->beats_log = wqe->beats_log;
    } else if (must_wait(turn, report, wqe)) {
        report->reason = VB_TURN_END_BLOCKED;
    } else if (wqe->by_vector) {
        return CUT_ASKING_FOR_VECTOR;
    } else {
        return wqe->by_handle ? CUT_ADDRESSING : CUT_CUTTING;
    }
    return CUT_CLOSING;
}

static struct vb_tx_packet next_packet(const struct packetizer *packetizer,
                                       const struct vb_send_turn *turn,
                                       const struct vb_descriptor *wqe)
{
    const struct vb_turn_report *report = &packetizer->report;
    uint32_t packets_done = psn_distance(report->wqe_psn, report->psn);
    uint32_t offset = packets_done << turn->mtu_log;
    uint32_t left = wqe->length - offset;
    struct vb_tx_packet packet = {
        .qpn = turn->user.qpn,
        .wqe_psn = report->wqe_psn,
        .cursor = wqe->cursor,
        .epoch = turn->epoch,
        .beats_log = wqe->beats_log,
        .status = (uint8_t)packetizer->status,
        .responds = turn->responds,
        .duplicate = wqe->duplicate,
        .unanswered = wqe->unanswered,
    };
    struct vb_transport *transport = &packet.transport;

    if (packet.status)
        return packet;
    *transport = (struct vb_transport){
        .remote_address = wqe->remote_address + offset,
        .remote_key = wqe->remote_key,
        .remote_length = left,
        .immediate = wqe->immediate,
        .psn = turn->responds ? wrap24(wqe->psn + packets_done) : report->psn,
        .msn = wrap24(wqe->immediate),
        .aeth_code = VB_AETH_NO_CREDITS,
    };
    memcpy(transport->operands, wqe->by_vector ? packetizer->route.path : wqe->operands,
           sizeof wqe->operands);
    if (awaits_data(wqe->operation)) {
        packet.psns = packets_of(left, turn->mtu_log);
        transport->opcode = vb_roce_opcode(wqe, true, true);
        transport->ack_request = true;
        return packet;
    }

    transport->length = (uint16_t)smaller(left, 1U << turn->mtu_log);
    bool last = transport->length == left;
    bool ends_turn = packetizer->turn_bytes + transport->length >= VB_TURN_BYTES;
    packet.psns = 1;
    transport->opcode = service_for(turn->qp_type) | vb_roce_opcode(wqe, offset == 0, last);
    if (transport->length)
        packet.rows = (uint8_t)beats_covering(header_bytes(transport->opcode), transport->length);
    transport->solicited =
        last && wqe->solicited && (wqe->operation == VB_OPERATION_SEND || wqe->has_immediate);
    /* Asking at the end of a turn keeps the ACK timer quiet while the QP waits for its next. */
    transport->ack_request =
        turn->qp_type == VB_QP_TYPE_RC && !turn->responds && (last || ends_turn);
    return packet;
}

static void end_packet(struct packetizer *packetizer, const struct vb_descriptor *wqe,
                       const struct vb_tx_packet *packet)
{
    struct vb_turn_report *report = &packetizer->report;

    packetizer->turn_bytes += packet->transport.length;
    report->psn = wrap24(report->psn + packet->psns);
    if (packet->status) {
        report->reason = VB_TURN_END_IDLE;
    } else if (info_of(packet->transport.opcode)->last) {
        report->cursor = wqe->next_cursor;
        report->wqe_psn = report->psn;
        report->reads += awaits_data(wqe->operation);
    } else if (packetizer->turn_bytes >= VB_TURN_BYTES) {
        report->reason = VB_TURN_END_BUDGET;
    } else {
        return;
    }
    packetizer->phase = CUT_CLOSING;
}

/* Whether a packet would find room all the way to the transmit gate. */
static bool has_room(const struct vb_model *engine, struct clock *clock)
{
    const struct packetizer *packetizer = &engine->packetizer;

    return (uint16_t)(packetizer->row - engine->framer.row) <= VB_TX_ROWS_IN_FLIGHT &&
           LEVEL(&packetizer->packets, clock) + LEVEL(&engine->gather.packed, clock) <
               VB_PLACED_DEPTH;
}

/* One piece. A packet is queued with its first piece, and the PSN moves on after its last. */
static void cut(struct vb_model *engine, const struct vb_send_turn *turn,
                const struct vb_descriptor *wqe, struct clock *clock)
{
    struct packetizer *packetizer = &engine->packetizer;
    bool starts_packet = packetizer->packet_left == 0;

    if ((starts_packet && !has_room(engine, clock)) ||
        !CAN_PUSH(&engine->gather_translate.pieces, clock))
        return;

    struct vb_tx_packet packet = next_packet(packetizer, turn, wqe);
    uint32_t wanted = starts_packet ? packet.transport.length : packetizer->packet_left;
    struct vb_piece piece = {.user = turn->user,
                             .right = turn->responds ? VB_RIGHT_REMOTE_READ : 0};
    if (wanted && !vb_wqe_cut_piece(&engine->send_reader, &packetizer->walk, wanted, &piece, clock))
        return;

    if (starts_packet) {
        *PUSH(&packetizer->packets, clock) = packet;
        packetizer->row += packet.rows;
        packetizer->report.packets++;
        engine->entered[VB_STREAM_PACKETS]++;
    }
    packetizer->packet_left = wanted - piece.length;
    piece.last = packetizer->packet_left == 0;
    *PUSH(&engine->gather_translate.pieces, clock) = piece;
    if (piece.last)
        end_packet(packetizer, wqe, &packet);
}

static void ask_for_vector(struct vb_model *engine, const struct vb_send_turn *turn,
                           const struct vb_descriptor *wqe, struct clock *clock)
{
    struct vb_vector_place place = vb_vector_place_unpack(wqe->operands);

    if (!CAN_PUSH(&engine->gather_translate.pieces, clock))
        return;
    *PUSH(&engine->gather_translate.pieces, clock) = (struct vb_piece){
        .address = place.address,
        .key = place.key,
        .reach = VB_BEAT_BYTES,
        .user = turn->user,
        .length = VB_BEAT_BYTES,
        .kind = VB_PIECE_KIND_MEMORY,
        .is_vector = true,
    };
    engine->packetizer.phase = CUT_AWAITING_VECTOR;
}

static void take_vector(struct packetizer *packetizer, const struct vb_send_turn *turn,
                        const struct vb_vector *vector)
{
    packetizer->route = format_of(turn->format)->read_vector(vector->data);
    packetizer->status = vector->failed ? VB_STATUS_LOCAL_PROTECTION : VB_STATUS_SUCCESS;
    packetizer->phase = vector->failed ? CUT_CUTTING : CUT_ADDRESSING;
}

static void look_up_address(struct vb_model *engine, const struct vb_send_turn *turn,
                            const struct vb_descriptor *wqe, struct clock *clock)
{
    if (!CAN_PUSH(&engine->gather_translate.pieces, clock))
        return;
    *PUSH(&engine->gather_translate.pieces, clock) = (struct vb_piece){
        .key = (wqe->by_vector ? engine->packetizer.route.handle : wqe->handle) << KEY_BYTE_BITS,
        .user = turn->user,
        .kind = VB_PIECE_KIND_ADDRESS,
    };
    engine->packetizer.phase = CUT_CUTTING;
}

static void close_wqe(struct vb_model *engine, const struct vb_descriptor *wqe, struct clock *clock)
{
    struct packetizer *packetizer = &engine->packetizer;

    if (!CAN_PUSH(&packetizer->reports, clock) ||
        !vb_wqe_close(&engine->send_reader, &packetizer->walk, clock))
        return;
    packetizer->phase = CUT_STARTING;
    if (wqe->last_of_fetch) {
        *PUSH(&packetizer->reports, clock) = packetizer->report;
        packetizer->in_turn = false;
        DROP(&engine->qp_ctx.turns, clock);
    }
}

static void begin_turn(struct packetizer *packetizer, const struct vb_send_turn *turn)
{
    packetizer->in_turn = true;
    packetizer->turn_bytes = 0;
    packetizer->report = (struct vb_turn_report){
        .qpn = turn->user.qpn,
        .wqe_psn = turn->wqe_psn,
        .psn = turn->psn,
        .cursor = turn->cursor,
        .epoch = turn->epoch,
        .responds = turn->responds,
    };
}

void vb_packetizer_step(struct vb_model *engine, struct clock *clock)
{
    struct packetizer *packetizer = &engine->packetizer;
    const struct vb_send_turn *turn = FRONT(&engine->qp_ctx.turns);
    const struct vb_descriptor *wqe = FRONT(&engine->send_reader.descriptors);

    if (!packetizer->in_turn) {
        if (CAN_POP(&engine->qp_ctx.turns, clock))
            begin_turn(packetizer, turn);
    } else if (!CAN_POP(&engine->send_reader.descriptors, clock)) {
        return;
    } else if (packetizer->phase == CUT_STARTING) {
        packetizer->phase = start_wqe(engine, turn, wqe);
    } else if (packetizer->phase == CUT_CUTTING) {
        cut(engine, turn, wqe, clock);
    } else if (packetizer->phase == CUT_ADDRESSING) {
        look_up_address(engine, turn, wqe, clock);
    } else if (packetizer->phase == CUT_CLOSING) {
        close_wqe(engine, wqe, clock);
    } else if (packetizer->phase == CUT_ASKING_FOR_VECTOR) {
        ask_for_vector(engine, turn, wqe, clock);
    } else if (CAN_POP(&engine->gather.vectors, clock)) {
        take_vector(packetizer, turn, POP(&engine->gather.vectors, clock));
    }
}
