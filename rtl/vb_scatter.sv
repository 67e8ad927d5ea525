// Cuts an inbound payload into pieces by its WQE or its RETH, and collects their spans. A job goes
// to the receive gate only when all of its spans are known, so a faulty packet writes nothing.
`include "vb_assert.svh"

module vb_scatter
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
  import vb_wqe_pkg::*;
(
    input logic clk_i,
    input logic rst_n_i,

    input  logic job_valid_i,
    output logic job_pop_o,
    input  job_t job_i,
    input  logic barrier_ends_i,

    input  logic        wqe_valid_i,
    output logic        wqe_pop_o,
    input  outline_t    wqe_i,
    output logic        segment_pop_o,
    input  rx_segment_t segment_i,

    output logic      piece_valid_o,
    input  logic      piece_pop_i,
    output rx_piece_t piece_o,

    input  logic     span_valid_i,
    output logic     span_pop_o,
    input  rx_span_t span_i,

    output logic        collected_valid_o,
    input  logic        collected_pop_i,
    output collection_t collected_o,

    // Holds the spans of every job that is collected.
    input  logic     placed_pop_i,
    output rx_span_t placed_o
);
  // Cutting.

  typedef struct packed {
    cut_phase_e phase;
    logic [12:0] packet_left;
  } state_t;

  state_t state_q, state_d;
  walk_t walk_q;
  job_t started, translated;
  cut_t cut;
  key_user_t user;
  logic [12:0] wanted;
  logic barred_q;  // a barrier job is under way
  logic pieces_ready, can_start, starts, has_ip_header, unused_jobs_ready, unused_has_job;

  assign user = '{qpn: qpn_t'(job_i.qpn), pd: job_i.pd, privileged: job_i.privileged};
  assign has_ip_header = is_datagram(job_i.opcode);
  // A datagram's IP header does not lie next to its payload, so no piece takes of both.
  assign wanted = state_q.packet_left - (state_q.packet_left > job_i.length ? job_i.length : '0);

  function automatic logic [4:0] remote_right();
    if (job_i.kind == JOB_KIND_ATOMIC) return RIGHT_REMOTE_ATOMIC;
    return job_i.kind == JOB_KIND_REQUEST ? RIGHT_REMOTE_WRITE : RIGHT_REMOTE_READ;
  endfunction

  // A write is checked to the end of its message, and a read request is checked but not placed.
  function automatic rx_piece_t remote_piece();
    logic is_checked;
    is_checked = job_i.reach != '0 && job_i.kind != JOB_KIND_DROP && job_i.reply == REPLY_NONE &&
        job_i.status == STATUS_SUCCESS;
    return '{
        address: job_i.address,
        key: job_i.key,
        reach: job_i.reach,
        user: user,
        length: job_i.length,
        right: remote_right(),
        kind: is_checked ? PIECE_KIND_MEMORY : PIECE_KIND_EMPTY,
        last: 1'b1
    };
  endfunction

  function automatic status_e fit();
    int unsigned reached, room;
    reached = 32'(job_i.offset) + 32'(job_i.length) + (has_ip_header ? GRH_BYTES : 0);
    room = 32'(wqe_i.length);

    if (wqe_i.found != FOUND_WQE) return STATUS_LOCAL_QP_OP;
    if (job_i.kind == JOB_KIND_REQUEST)
      return reached <= room ? STATUS_SUCCESS : STATUS_LOCAL_LENGTH;
    if (is_atomic(wqe_i.operation) != (job_i.opcode == BTH_OPCODE_ATOMIC_ACKNOWLEDGE))
      return STATUS_BAD_RESPONSE;
    if (ends_message(job_i.opcode) ? reached != room : reached >= room) return STATUS_BAD_RESPONSE;
    return STATUS_SUCCESS;
  endfunction

  assign can_start = state_q.phase == CUT_STARTING && job_valid_i && pieces_ready && !barred_q;

  always_comb begin
    state_d = state_q;
    cut = '{cuts: 1'b0, pops_segment: 1'b0, walk: walk_q, piece: '0};
    started = job_i;
    starts = 1'b0;
    wqe_pop_o = 1'b0;
    job_pop_o = 1'b0;

    if (can_start && !job_i.fetches) begin
      cut.piece = piece_t'(remote_piece());
      cut.cuts = 1'b1;
      starts = 1'b1;
      job_pop_o = 1'b1;
    end else if (can_start && wqe_valid_i) begin
      starts = 1'b1;
      started.status = fit();
      cut.walk.segments_left = wqe_i.segments;
      cut.walk.offset = has_ip_header ? 31'(IP_HEADER_IN_GRH) : job_i.offset;
      state_d.packet_left = job_i.length + (has_ip_header ? 13'(IP_HEADER_BYTES) : '0);
      if (started.status != STATUS_SUCCESS) state_d.packet_left = '0;
      state_d.phase = CUT_CUTTING;
    end else if (state_q.phase == CUT_CUTTING && pieces_ready) begin
      cut = cut_piece(segment_t'(segment_i), wanted, walk_q, user, RIGHT_LOCAL_WRITE);
      state_d.packet_left -= cut.piece.length;
      cut.piece.last = state_d.packet_left == '0;
      if (cut.piece.last) state_d.phase = CUT_CLOSING;
    end else if (state_q.phase == CUT_CLOSING) begin
      cut = close_walk(walk_q);
      wqe_pop_o = cut.walk.segments_left == '0;
      if (wqe_pop_o) state_d.phase = CUT_STARTING;
      job_pop_o = wqe_pop_o;
    end
  end

  assign segment_pop_o = cut.pops_segment;

  always_ff @(posedge clk_i) begin
    state_q  <= rst_n_i ? state_d : '0;
    walk_q   <= cut.walk;
    barred_q <= rst_n_i && !barrier_ends_i && (barred_q || (starts && job_i.barrier));
  end

  vb_fifo #(.item_t(rx_piece_t)) u_pieces (
      .clk_i, .rst_n_i,
      .ready_o(pieces_ready), .push_i(cut.cuts), .item_i(rx_piece_t'(cut.piece)),
      .valid_o(piece_valid_o), .pop_i(piece_pop_i), .item_o(piece_o)
  );

  // Collecting.

  collection_t collected;
  logic [7:0] spans_collected_q;
  fault_e fault_q;
  logic placed_ready, collected_ready, places, collects_job, unused_has_span;

  assign span_pop_o = span_valid_i && placed_ready && collected_ready;
  assign places = span_pop_o && span_i.kind == PIECE_KIND_MEMORY;
  assign collects_job = span_pop_o && span_i.last;

  always_comb begin
    collected.job = translated;
    collected.count = spans_collected_q + 8'(places);
    collected.job.fault = fault_q != FAULT_NONE ? fault_q : span_i.fault;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_n_i || collects_job) begin
      spans_collected_q <= '0;
      fault_q <= FAULT_NONE;
    end else if (span_pop_o) begin
      spans_collected_q <= collected.count;
      fault_q <= collected.job.fault;
    end
  end

  // Never full: the key unit and the page lookups hold fewer pieces.
  vb_fifo #(.item_t(job_t), .DEPTH(PLACED_DEPTH), .PUSHES_BACK(1'b0)) u_translating (
      .clk_i, .rst_n_i,
      .ready_o(unused_jobs_ready), .push_i(starts), .item_i(started),
      .valid_o(unused_has_job), .pop_i(collects_job), .item_o(translated)
  );

  vb_fifo #(.item_t(rx_span_t), .DEPTH(PLACED_DEPTH)) u_placed (
      .clk_i, .rst_n_i,
      .ready_o(placed_ready), .push_i(places), .item_i(span_i),
      .valid_o(unused_has_span), .pop_i(placed_pop_i), .item_o(placed_o)
  );

  vb_fifo #(.item_t(collection_t)) u_collected (
      .clk_i, .rst_n_i,
      .ready_o(collected_ready), .push_i(collects_job), .item_i(collected),
      .valid_o(collected_valid_o), .pop_i(collected_pop_i), .item_o(collected_o)
  );

  `VB_ASSERT(wqe_is_the_jobs, wqe_pop_o, wqe_i.qpn == user.qpn)
endmodule
