// Cuts the WQEs of a send turn into packets, and each packet's payload into pieces. A turn starts
// `psn - wqe_psn` packets into its first WQE, which is all that continuing or retrying takes.
`include "vb_assert.svh"

module vb_packetizer
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
  import vb_wqe_pkg::*;
(
    input logic clk_i,
    input logic rst_n_i,

    input  logic       turn_valid_i,
    output logic       turn_pop_o,
    input  send_turn_t turn_i,

    input  logic        wqe_valid_i,
    output logic        wqe_pop_o,
    input  descriptor_t wqe_i,
    output logic        segment_pop_o,
    input  segment_t    segment_i,

    input  logic [31:0] bytes_packed_i,
    output logic        packet_started_o,

    output logic   piece_valid_o,
    input  logic   piece_pop_i,
    output piece_t piece_o,

    // Holds the packet of every piece that is on its way.
    input  logic       packet_pop_i,
    output tx_packet_t packet_o,

    output logic         report_valid_o,
    input  logic         report_pop_i,
    output turn_report_t report_o
);
  typedef struct packed {
    logic [31:0] bytes_cut;  // since reset
    logic [31:0] turn_bytes;
    logic [12:0] packet_left;  // 0 between packets
    logic in_turn;
    cut_phase_e phase;
    status_e status;  // of the current WQE
    turn_report_t report;  // so far
  } state_t;

  state_t state_q, state_d;
  walk_t walk_q;
  tx_packet_t packet;
  cut_t cut;
  psn_t packets_done, wqe_packets;
  logic [30:0] offset;
  logic [12:0] wanted;
  logic pieces_ready, packets_ready, reports_ready, unused_has_packet;
  logic is_read, starts_packet, can_cut;

  assign packets_done = psn_distance(state_q.report.wqe_psn, state_q.report.psn);
  assign wqe_packets = packets_of(wqe_i.length, turn_i.mtu_log);
  assign offset = 31'(packets_done) << turn_i.mtu_log;
  assign is_read = wqe_i.operation == OPERATION_READ;
  assign starts_packet = state_q.packet_left == '0;
  assign can_cut = pieces_ready && (!starts_packet ||
      (packets_ready && state_q.bytes_cut - bytes_packed_i <= TX_BYTES_IN_FLIGHT));

  function automatic state_t begin_turn(state_t state);
    state.in_turn = 1'b1;
    state.turn_bytes = '0;
    state.report = '0;
    state.report.qpn = turn_i.qpn;
    state.report.wqe_psn = turn_i.wqe_psn;
    state.report.psn = turn_i.psn;
    state.report.cursor = turn_i.cursor;
    state.report.epoch = turn_i.epoch;
    state.report.responds = turn_i.responds;
    return state;
  endfunction

  function automatic status_e wqe_status();
    if (wqe_i.found != FOUND_WQE || (is_read && turn_i.max_reads == '0)) return STATUS_LOCAL_QP_OP;
    if (wqe_i.too_long) return STATUS_LOCAL_LENGTH;
    // Software has rewritten a WQE that was partly sent.
    return packets_done >= wqe_packets ? STATUS_LOCAL_QP_OP : STATUS_SUCCESS;
  endfunction

  function automatic logic must_wait();
    int unsigned reads, psns;
    reads = 32'(turn_i.reads_out) + 32'(state_q.report.reads);
    psns  = 32'(psn_distance(turn_i.retire_psn, state_q.report.wqe_psn)) + 32'(wqe_packets);
    return !turn_i.responds && ((wqe_i.fenced && reads != 0) || psns > PSN_WINDOW ||
                                (is_read && reads >= 32'(turn_i.max_reads)));
  endfunction

  // Decides whether to cut the WQE. Once a turn has a reason to end, it only discards.
  function automatic state_t start_wqe(state_t state);
    state.status = wqe_status();
    state.phase  = CUT_CLOSING;
    if (state.report.reason != TURN_END_NONE) return state;

    if (wqe_i.found == FOUND_PADDING) begin
      state.report.cursor = wqe_i.next_cursor;
    end else if (wqe_i.found == FOUND_NOTHING) begin
      state.report.reason = TURN_END_IDLE;
    end else if (wqe_i.found == FOUND_MORE) begin
      state.report.reason = TURN_END_WINDOW;
      state.report.beats_log = wqe_i.beats_log;
    end else if (state.turn_bytes >= TURN_BYTES) begin
      state.report.reason = TURN_END_BUDGET;
    end else if (state.status == STATUS_SUCCESS && must_wait()) begin
      state.report.reason = TURN_END_BLOCKED;
    end else begin
      state.phase = CUT_CUTTING;
    end
    return state;
  endfunction

  function automatic transport_t next_transport();
    transport_t transport;
    logic last;
    transport = '0;
    transport.remote_address = wqe_i.remote_address + 64'(offset);
    transport.remote_key = wqe_i.remote_key;
    transport.remote_length = wqe_i.length - offset;
    transport.immediate = wqe_i.immediate;
    transport.psn = turn_i.responds ? wqe_i.psn + packets_done : state_q.report.psn;
    transport.msn = wqe_i.immediate[23:0];
    transport.aeth_code = 5'(AETH_NO_CREDITS);
    if (is_read) begin
      transport.opcode = BTH_OPCODE_READ_REQUEST;
      transport.ack_request = 1'b1;
      return transport;
    end

    transport.length = 13'(smaller(32'(transport.remote_length), 32'd1 << turn_i.mtu_log));
    last = 31'(transport.length) == transport.remote_length;
    transport.opcode = data_opcode(wqe_i.operation, offset == '0, last, wqe_i.has_immediate);
    transport.solicited = last && wqe_i.solicited &&
        (wqe_i.operation == OPERATION_SEND || wqe_i.has_immediate);
    // Asking at the end of a turn keeps the ACK timer quiet while the QP waits for its next.
    transport.ack_request = !turn_i.responds &&
        (last || state_q.turn_bytes + 32'(transport.length) >= TURN_BYTES);
    return transport;
  endfunction

  function automatic tx_packet_t next_packet();
    tx_packet_t made;
    made = '0;
    made.qpn = turn_i.qpn;
    made.wqe_psn = state_q.report.wqe_psn;
    made.cursor = wqe_i.cursor;
    made.epoch = turn_i.epoch;
    made.beats_log = wqe_i.beats_log;
    made.status = state_q.status;
    made.responds = turn_i.responds;
    made.duplicate = wqe_i.duplicate;
    if (made.status == STATUS_SUCCESS) begin
      made.transport = next_transport();
      made.psns = is_read ? wqe_packets - packets_done : 24'd1;
    end
    return made;
  endfunction

  function automatic state_t end_packet(state_t state, tx_packet_t made);
    state.turn_bytes += 32'(made.transport.length);
    state.report.psn += made.psns;
    state.phase = CUT_CLOSING;
    if (made.status != STATUS_SUCCESS) begin
      state.report.reason = TURN_END_IDLE;
    end else if (ends_message(made.transport.opcode)) begin
      state.report.cursor  = wqe_i.next_cursor;
      state.report.wqe_psn = state.report.psn;
      state.report.reads += 5'(is_read);
    end else if (state.turn_bytes >= TURN_BYTES) begin
      state.report.reason = TURN_END_BUDGET;
    end else begin
      state.phase = CUT_CUTTING;
    end
    return state;
  endfunction

  always_comb begin
    state_d = state_q;
    cut = '{cuts: 1'b0, pops_segment: 1'b0, walk: walk_q, piece: '0};
    packet = '0;
    wanted = '0;
    wqe_pop_o = 1'b0;

    if (!state_q.in_turn) begin
      if (turn_valid_i) state_d = begin_turn(state_d);
    end else if (wqe_valid_i && state_q.phase == CUT_STARTING) begin
      state_d = start_wqe(state_d);
      cut.walk = '{segments_left: wqe_i.segments, offset: offset};
    end else if (state_q.phase == CUT_CUTTING && can_cut) begin
      // One piece. A packet is queued with its first piece, and the PSN moves on after its last.
      packet = next_packet();
      wanted = starts_packet ? packet.transport.length : state_q.packet_left;
      cut = cut_piece(segment_i, wanted, walk_q, turn_i.pd,
                      turn_i.responds ? RIGHT_REMOTE_READ : '0);
      if (cut.cuts && starts_packet) begin
        state_d.bytes_cut += 32'(packet.transport.length);
        state_d.report.packets += 16'd1;
      end
      if (cut.cuts) state_d.packet_left = wanted - cut.piece.length;
      if (cut.piece.last) state_d = end_packet(state_d, packet);
    end else if (state_q.phase == CUT_CLOSING && reports_ready) begin
      cut = close_walk(walk_q);
      wqe_pop_o = cut.walk.segments_left == '0;
      if (wqe_pop_o) begin
        state_d.phase   = CUT_STARTING;
        state_d.in_turn = !wqe_i.last_of_fetch;
      end
    end
  end

  assign segment_pop_o = cut.pops_segment;
  assign packet_started_o = cut.cuts && starts_packet;
  assign turn_pop_o = wqe_pop_o && wqe_i.last_of_fetch;

  always_ff @(posedge clk_i) begin
    state_q <= rst_n_i ? state_d : '0;
    walk_q  <= cut.walk;
  end

  vb_fifo #(.item_t(piece_t)) u_pieces (
      .clk_i, .rst_n_i,
      .ready_o(pieces_ready), .push_i(cut.cuts), .item_i(cut.piece),
      .valid_o(piece_valid_o), .pop_i(piece_pop_i), .item_o(piece_o)
  );

  vb_fifo #(.item_t(tx_packet_t), .DEPTH(PLACED_DEPTH)) u_packets (
      .clk_i, .rst_n_i,
      .ready_o(packets_ready), .push_i(packet_started_o), .item_i(packet),
      .valid_o(unused_has_packet), .pop_i(packet_pop_i), .item_o(packet_o)
  );

  vb_fifo #(.item_t(turn_report_t)) u_reports (
      .clk_i, .rst_n_i,
      .ready_o(reports_ready), .push_i(turn_pop_o), .item_i(state_q.report),
      .valid_o(report_valid_o), .pop_i(report_pop_i), .item_o(report_o)
  );

  `VB_ASSERT(turn_ends_for_a_reason, turn_pop_o, state_q.report.reason != TURN_END_NONE)
  `VB_ASSERT(wqe_is_the_turns, wqe_pop_o, wqe_i.qpn == turn_i.qpn)
endmodule
