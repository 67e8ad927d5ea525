/*
 * Cuts the WQEs of a send turn into packets, and each packet's payload into pieces. A turn starts
 * `psn - wqe_psn` packets into its first WQE, which is all that continuing or retrying takes.
 */
#include "model/engine.h"

static enum vb_status status_of(const struct vb_send_turn *turn, const struct vb_descriptor *wqe,
                                uint32_t packets_done)
{
    if (wqe->found != VB_FOUND_WQE || (wqe->operation == VB_OPERATION_READ && !turn->max_reads))
        return VB_STATUS_LOCAL_QP_OP;
    if (wqe->too_long)
        return VB_STATUS_LOCAL_LENGTH;
    /* Software has rewritten a WQE that was partly sent. */
    if (packets_done >= packets_of(wqe->length, turn->mtu_log))
        return VB_STATUS_LOCAL_QP_OP;
    return VB_STATUS_SUCCESS;
}

static bool must_wait(const struct vb_send_turn *turn, const struct vb_turn_report *report,
                      const struct vb_descriptor *wqe)
{
    unsigned reads = turn->reads_out + report->reads;
    uint32_t psns =
        psn_distance(turn->retire_psn, report->wqe_psn) + packets_of(wqe->length, turn->mtu_log);

    return !turn->responds && ((wqe->fenced && reads) || psns > VB_PSN_WINDOW ||
                               (wqe->operation == VB_OPERATION_READ && reads >= turn->max_reads));
}

/* Decides whether to cut the WQE. Once a turn has a reason to end, it only discards. */
static bool start_wqe(struct packetizer *packetizer, const struct vb_send_turn *turn,
                      const struct vb_descriptor *wqe)
{
    struct vb_turn_report *report = &packetizer->report;
    uint32_t packets_done = psn_distance(report->wqe_psn, report->psn);

    packetizer->status = status_of(turn, wqe, packets_done);
    packetizer->walk = (struct segment_walk){
        .offset = packets_done << turn->mtu_log & VB_MAX_MESSAGE_BYTES,
        .segments_left = wqe->segments,
    };
    if (report->reason)
        return false;
    if (wqe->found == VB_FOUND_PADDING) {
        report->cursor = wqe->next_cursor;
    } else if (wqe->found == VB_FOUND_NOTHING) {
        report->reason = VB_TURN_END_IDLE;
    } else if (wqe->found == VB_FOUND_MORE) {
        report->reason = VB_TURN_END_WINDOW;
        report->beats_log = wqe->beats_log;
    } else if (packetizer->turn_bytes >= VB_TURN_BYTES) {
        report->reason = VB_TURN_END_BUDGET;
    } else if (!packetizer->status && must_wait(turn, report, wqe)) {
        report->reason = VB_TURN_END_BLOCKED;
    } else {
        return true;
    }
    return false;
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
        .qpn = turn->qpn,
        .wqe_psn = report->wqe_psn,
        .cursor = wqe->cursor,
        .epoch = turn->epoch,
        .beats_log = wqe->beats_log,
        .status = (uint8_t)packetizer->status,
        .responds = turn->responds,
        .duplicate = wqe->duplicate,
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
    if (wqe->operation == VB_OPERATION_READ) {
        packet.psns = packets_of(left, turn->mtu_log);
        transport->opcode = VB_BTH_OPCODE_READ_REQUEST;
        transport->ack_request = true;
        return packet;
    }

    transport->length = (uint16_t)smaller(left, 1U << turn->mtu_log);
    bool last = transport->length == left;
    bool ends_turn = packetizer->turn_bytes + transport->length >= VB_TURN_BYTES;
    packet.psns = 1;
    transport->opcode = vb_roce_data_opcode(wqe->operation, offset == 0, last, wqe->has_immediate);
    transport->solicited =
        last && wqe->solicited && (wqe->operation == VB_OPERATION_SEND || wqe->has_immediate);
    /* Asking at the end of a turn keeps the ACK timer quiet while the QP waits for its next. */
    transport->ack_request = !turn->responds && (last || ends_turn);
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
    } else if (vb_opcodes[packet->transport.opcode].last) {
        report->cursor = wqe->next_cursor;
        report->wqe_psn = report->psn;
        report->reads += wqe->operation == VB_OPERATION_READ;
    } else if (packetizer->turn_bytes >= VB_TURN_BYTES) {
        report->reason = VB_TURN_END_BUDGET;
    } else {
        return;
    }
    packetizer->phase = CUT_CLOSING;
}

/* One piece. A packet is queued with its first piece, and the PSN moves on after its last. */
static void cut(struct vb_model *engine, const struct vb_send_turn *turn,
                const struct vb_descriptor *wqe, cycle_t now)
{
    struct packetizer *packetizer = &engine->packetizer;
    bool starts_packet = packetizer->packet_left == 0;

    if (starts_packet &&
        (packetizer->bytes_cut - engine->gather.bytes_packed > VB_TX_BYTES_IN_FLIGHT ||
         !CAN_PUSH(&packetizer->packets, now)))
        return;
    if (!CAN_PUSH(&engine->gather_translate.pieces, now))
        return;

    struct vb_tx_packet packet = next_packet(packetizer, turn, wqe);
    uint32_t wanted = starts_packet ? packet.transport.length : packetizer->packet_left;
    struct vb_piece piece = {.pd = turn->pd, .right = turn->responds ? VB_RIGHT_REMOTE_READ : 0};
    if (wanted && !vb_wqe_cut_piece(&engine->send_reader, &packetizer->walk, wanted, &piece, now))
        return;

    if (starts_packet) {
        *PUSH(&packetizer->packets, now) = packet;
        packetizer->bytes_cut += packet.transport.length;
        packetizer->report.packets++;
        engine->entered[VB_STREAM_PACKETS]++;
    }
    packetizer->packet_left = wanted - piece.length;
    piece.last = packetizer->packet_left == 0;
    *PUSH(&engine->gather_translate.pieces, now) = piece;
    if (piece.last)
        end_packet(packetizer, wqe, &packet);
}

static void close_wqe(struct vb_model *engine, const struct vb_descriptor *wqe, cycle_t now)
{
    struct packetizer *packetizer = &engine->packetizer;

    if (!CAN_PUSH(&packetizer->reports, now) ||
        !vb_wqe_close(&engine->send_reader, &packetizer->walk, now))
        return;
    packetizer->phase = CUT_STARTING;
    if (wqe->last_of_fetch) {
        *PUSH(&packetizer->reports, now) = packetizer->report;
        packetizer->in_turn = false;
        DROP(&engine->qp_ctx.turns, now);
    }
}

static void begin_turn(struct packetizer *packetizer, const struct vb_send_turn *turn)
{
    packetizer->in_turn = true;
    packetizer->turn_bytes = 0;
    packetizer->report = (struct vb_turn_report){
        .qpn = turn->qpn,
        .wqe_psn = turn->wqe_psn,
        .psn = turn->psn,
        .cursor = turn->cursor,
        .epoch = turn->epoch,
        .responds = turn->responds,
    };
}

void vb_packetizer_step(struct vb_model *engine, cycle_t now)
{
    struct packetizer *packetizer = &engine->packetizer;
    const struct vb_send_turn *turn = FRONT(&engine->qp_ctx.turns);
    const struct vb_descriptor *wqe = FRONT(&engine->send_reader.descriptors);

    if (!packetizer->in_turn) {
        if (CAN_POP(&engine->qp_ctx.turns, now))
            begin_turn(packetizer, turn);
    } else if (!CAN_POP(&engine->send_reader.descriptors, now)) {
        return;
    } else if (packetizer->phase == CUT_STARTING) {
        packetizer->phase = start_wqe(packetizer, turn, wqe) ? CUT_CUTTING : CUT_CLOSING;
    } else if (packetizer->phase == CUT_CUTTING) {
        cut(engine, turn, wqe, now);
    } else {
        close_wqe(engine, wqe, now);
    }
}
