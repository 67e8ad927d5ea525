/* The boundaries that are compared: a vb_fifo of the RTL, the model's queue, and the record that
 * both hold or, in the model, begin with. Of those that differ in the same cycle, the first is
 * named. */
#include "model/engine.h"
#include "sim/boundaries.h"
#include "vb_places.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are members' names
#define MEMBER(path) (((struct vb_model *)NULL)->path)
#define ROW(instance, queue, record, depth, count, stride)                                         \
    {                                                                                              \
        instance, offsetof(struct vb_model, queue.state), offsetof(struct vb_model, queue.items),  \
            sizeof MEMBER(queue).items[0], vb_##record##_places, depth, count, stride              \
    }
#define QUEUE(instance, queue, record) ROW(instance, queue, record, DEPTH(&MEMBER(queue)), 1, 0)
#define QUEUES(instance, array, queue, record)                                                     \
    ROW(instance, array[0].queue, record, DEPTH(&MEMBER(array)[0].queue),                          \
        sizeof MEMBER(array) / sizeof MEMBER(array)[0], sizeof MEMBER(array)[0])
// NOLINTEND(bugprone-macro-parentheses)

static const struct vb_field_place vb_number_places[] = {{"number", 0, 0, 24}, {0}};
static const struct vb_field_place vb_qpn_places[] = {{"qpn", 0, 0, VB_MAX_QP_LOG}, {0}};

const struct vb_boundary vb_boundaries[] = {
    QUEUE("u_registers.u_qp_doorbells", registers.qp_doorbells, doorbell),
    QUEUE("u_registers.u_cq_doorbells", registers.cq_doorbells, doorbell),
    QUEUE("u_control.u_answers", control.answers, command_answer),

    QUEUE("u_qp_ctx.u_turns.u_items", qp_ctx.turns, send_turn),
    QUEUE("u_qp_ctx.u_send_fetches", send_reader.fetches, fetch),
    QUEUE("u_send_reader.g_segments.u_segments", send_reader.segments, segment),
    QUEUE("u_send_reader.u_descriptors", send_reader.descriptors, descriptor),
    QUEUE("u_packetizer.u_pieces", gather_translate.pieces, piece),
    QUEUE("u_packetizer.u_packets", packetizer.packets, tx_packet),
    QUEUE("u_packetizer.u_reports", packetizer.reports, turn_report),
    QUEUE("u_key_ctx.u_gather_checked.u_items", gather_translate.checked, checked_piece),
    QUEUE("u_gather_translate.u_spans", gather_translate.spans, span),
    QUEUE("u_gather.u_vectors", gather.vectors, vector),
    QUEUE("u_gather.u_packed", gather.packed, tx_packet),
    QUEUE("u_qp_ctx.u_frames.u_items", qp_ctx.frames, frame),
    QUEUE("u_framer.u_wire", framer.wire, wire_beat),
    QUEUE("u_framer.u_departures", framer.departures, departure),

    QUEUE("u_parser.u_packets", parser.packets, rx_packet),
    QUEUE("u_qp_ctx.u_admissions.u_items", qp_ctx.admissions, admission),
    QUEUE("u_claimer.u_errand.u_requests", claimer.requests, claim),
    QUEUE("u_claimer.u_errand.u_answers", claimer.answers, claim),
    QUEUE("u_probe.u_jobs", probe.jobs, job),
    QUEUE("u_probe.u_fetches", scatter_reader.fetches, fetch),
    QUEUE("u_scatter_reader.g_segments.u_segments", scatter_reader.segments, rx_segment),
    QUEUE("u_scatter_reader.u_descriptors", scatter_reader.descriptors, outline),
    QUEUE("u_scatter.u_pieces", scatter_translate.pieces, rx_piece),
    QUEUE("u_key_ctx.u_scatter_checked.u_items", scatter_translate.checked, rx_checked_piece),
    QUEUE("u_scatter_translate.u_spans", scatter_translate.spans, rx_span),
    QUEUE("u_scatter.u_placed", scatter.spans, rx_span),
    QUEUE("u_scatter.u_collected", scatter.collected, collection),
    QUEUE("u_qp_ctx.u_gated.u_items", qp_ctx.gated, placement),
    QUEUE("u_revoker.u_changer.u_requests", revoker.changer.requests, revocation),
    QUEUE("u_revoker.u_changer.u_answers", revoker.changer.answers, revocation),
    QUEUE("u_writer.u_landed", writer.landed, placement),

    QUEUE("u_qp_ctx.u_retire_fetches.u_items", retire_reader.fetches, fetch),
    QUEUE("u_retire_reader.u_descriptors", retire_reader.descriptors, descriptor),
    QUEUE("u_qp_ctx.u_key_work.u_items", qp_ctx.key_work, key_work),
    QUEUE("u_binder.u_changer.u_requests", binder.changer.requests, key_change),
    QUEUE("u_binder.u_changer.u_answers", binder.changer.answers, key_change),
    QUEUE("u_binder.u_finished", binder.finished, retirement),
    QUEUE("u_qp_ctx.u_completions.u_items", qp_ctx.completions, completion),
    QUEUE("u_cq_ctx.u_looked.u_items", cq_ctx.looked, cq_item),
    QUEUE("u_cqe.u_recorded", cqe.recorded, cq_item),
    QUEUE("u_cq_ctx.u_writes.u_items", cq_ctx.writes, cqe_write),
    QUEUE("u_cqe.u_notices", cqe.notices, notice),
    QUEUE("u_cqe.u_failed_cqs", cqe.failed_cqs, number),
    QUEUE("u_cqe.u_failed_qps", cqe.failed_qps, qpn),

    QUEUE("u_qp_ctx.u_cache.u_accesses", qp_ctx.cache.accesses, cache_access),
    ROW("u_key_ctx.u_cache.u_accesses", key_ctx.cache.accesses, cache_access, VB_CACHE_QUEUE_DEPTH,
        1, 0),
    ROW("u_cq_ctx.u_cache.u_accesses", cq_ctx.cache.accesses, cache_access, VB_CACHE_QUEUE_DEPTH, 1,
        0),
    QUEUES("g_list[*].u_work_list.u_arrivals", lists, arrivals, list_entry),
    QUEUES("g_list[*].u_work_list.u_entries", lists, entries, list_entry),
    QUEUES("u_dma_read.g_client[*].u_port.u_requests", dma.read, requests, read_request),
    QUEUES("u_dma_write.g_client[*].u_beats", dma.write, beats, write_beat),
};

const size_t vb_boundary_count = sizeof vb_boundaries / sizeof *vb_boundaries;

const struct vb_guarded_field vb_guarded_fields[] = {
    {vb_cache_access_places, "victim", "write_back"},
    {0},
};
