// Cuts the WQEs of a send turn into packets, and each packet's payload into pieces. A turn starts
// `psn - wqe_psn` packets into its first WQE, which is all that continuing or retrying takes.
`include "vb_assert.svh"

module vb_packetizer
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
  import vb_wqe_pkg::*;
  import vb_format_pkg::*;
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

    input  row_t oldest_row_i,    // of the transmit buffer; those before it are free
    input  logic packet_gated_i,  // one has left for the transmit gate
    output logic packet_started_o,

    output logic   piece_valid_o,
    input  logic   piece_pop_i,
    output piece_t piece_o,

    input  logic    vector_valid_i,
    output logic    vector_pop_o,
    input  vector_t vector_i,

    // Holds the packet of every piece that is on its way.
    input  logic       packet_pop_i,
    output tx_packet_t packet_o,

    output logic         report_valid_o,
    input  logic         report_pop_i,
    output turn_report_t report_o
);
  typedef struct packed {
    row_t row;  // of the transmit buffer; those before it are spoken for
    logic [$clog2(TURN_BYTES):0] turn_bytes;
    logic [12:0] packet_left;  // 0 between packets
    logic in_turn;
    cut_phase_e phase;
    status_e status;  // of the current WQE
    turn_report_t report;  // so far
  } state_t;

  state_t state_q, state_d;
  walk_t walk_q;
  route_t route_q;  // of a WQE that is by_vector
  vector_place_t place;
  tx_packet_t packet;
  cut_t cut;
  psn_t packets_done, wqe_packets;
  logic [30:0] offset;
  logic [12:0] wanted;
  logic [$clog2(PLACED_DEPTH):0] packets_held_q;  // from here to the transmit gate
  logic pieces_ready, reports_ready, unused_packets_ready, unused_has_packet;
  logic wants_data, starts_packet, has_room, can_cut, addresses;

  assign packets_done = psn_distance(state_q.report.wqe_psn, state_q.report.psn);
  assign wqe_packets = packets_of(wqe_i.length, turn_i.mtu_log);
  assign offset = 31'(packets_done) << turn_i.mtu_log;
  assign wants_data = awaits_data(wqe_i.operation);
  assign starts_packet = state_q.packet_left == '0;
  assign has_room = 32'(row_t'(state_q.row - oldest_row_i)) <= TX_ROWS_IN_FLIGHT &&
      32'(packets_held_q) < PLACED_DEPTH;
  assign can_cut = pieces_ready && (!starts_packet || has_room);
  assign addresses = state_q.phase inside {CUT_ADDRESSING, CUT_ASKING_FOR_VECTOR} && pieces_ready;
  assign vector_pop_o = state_q.phase == CUT_AWAITING_VECTOR && vector_valid_i;
  assign place = wqe_i.operands;

  function automatic state_t begin_turn(state_t state);
    state.in_turn = 1'b1;
    state.turn_bytes = '0;
    state.report = '0;
    state.report.qpn = turn_i.user.qpn;
    state.report.wqe_psn = turn_i.wqe_psn;
    state.report.psn = turn_i.psn;
    state.report.cursor = turn_i.cursor;
    state.report.epoch = turn_i.epoch;
    state.report.responds = turn_i.responds;
    return state;
  endfunction

  function automatic logic has_spent_budget(state_t state);
    return 32'(state.turn_bytes) >= TURN_BYTES;
  endfunction

  function automatic logic type_has_operation();
    if (turn_i.qp_type == QP_TYPE_RC) return 1'b1;
    if (wqe_i.invalidates || wants_data) return 1'b0;
    return turn_i.qp_type == QP_TYPE_UC || wqe_i.operation inside {OPERATION_SEND, OPERATION_NOP};
  endfunction

  function automatic status_e wqe_status();
    if (wqe_i.found != FOUND_WQE || !type_has_operation() || (wants_data && turn_i.max_reads == '0))
      return STATUS_LOCAL_QP_OP;
    if (wqe_i.too_long || (turn_i.qp_type == QP_TYPE_UD && 32'(wqe_i.length) > MAX_PAYLOAD_BYTES) ||
        (is_atomic(wqe_i.operation) && 32'(wqe_i.length) != ATOMIC_BYTES))
      return STATUS_LOCAL_LENGTH;
    // Software has rewritten a WQE that was partly sent.
    return packets_done >= wqe_packets ? STATUS_LOCAL_QP_OP : STATUS_SUCCESS;
  endfunction

  function automatic logic must_wait();
    int unsigned reads, earlier;
    reads   = 32'(turn_i.reads_out) + 32'(state_q.report.reads);
    earlier = 32'(psn_distance(turn_i.retire_psn, state_q.report.wqe_psn));
    return !turn_i.responds &&
        ((wqe_i.fenced && reads != 0) || (wqe_i.waits_for_all && earlier != 0) ||
         earlier + 32'(wqe_packets) > PSN_WINDOW || (wants_data && reads >= 32'(turn_i.max_reads)));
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
      state.report.reason = has_spent_budget(state) ? TURN_END_EXACT : TURN_END_WINDOW;
      state.report.beats_log = wqe_i.beats_log;
    end else if (has_spent_budget(state)) begin
      state.report.reason = TURN_END_BUDGET;
    end else if (state.status != STATUS_SUCCESS) begin
      state.phase = CUT_CUTTING;
    end else if (is_local(wqe_i.operation)) begin
      state.report.reason = TURN_END_LOCAL;
      state.report.beats_log = wqe_i.beats_log;
    end else if (must_wait()) begin
      state.report.reason = TURN_END_BLOCKED;
    end else if (wqe_i.by_vector) begin
      state.phase = CUT_ASKING_FOR_VECTOR;
    end else begin
      state.phase = wqe_i.by_handle ? CUT_ADDRESSING : CUT_CUTTING;
    end
    return state;
  endfunction

  function automatic transport_t next_transport();
    transport_t transport;
    logic last;
    transport = '0;
    transport.operands = wqe_i.by_vector ? route_q.path : wqe_i.operands;
    transport.remote_address = wqe_i.remote_address + 64'(offset);
    transport.remote_key = wqe_i.remote_key;
    transport.remote_length = wqe_i.length - offset;
    transport.immediate = wqe_i.immediate;
    transport.psn = turn_i.responds ? wqe_i.psn + packets_done : state_q.report.psn;
    transport.msn = wqe_i.immediate[23:0];
    transport.aeth_code = 5'(AETH_NO_CREDITS);
    if (wants_data) begin
      transport.opcode = opcode_for(wqe_i, 1'b1, 1'b1);
      transport.ack_request = 1'b1;
      return transport;
    end

    transport.length = 13'(smaller(32'(transport.remote_length), 32'd1 << turn_i.mtu_log));
    last = 31'(transport.length) == transport.remote_length;
    transport.opcode = service_for(turn_i.qp_type) | opcode_for(wqe_i, offset == '0, last);
    transport.solicited = last && wqe_i.solicited &&
        (wqe_i.operation == OPERATION_SEND || wqe_i.has_immediate);
    // Asking at the end of a turn keeps the ACK timer quiet while the QP waits for its next.
    transport.ack_request = turn_i.qp_type == QP_TYPE_RC && !turn_i.responds &&
        (last || 32'(state_q.turn_bytes) + 32'(transport.length) >= TURN_BYTES);
    return transport;
  endfunction

  function automatic tx_packet_t next_packet();
    tx_packet_t made;
    made = '0;
    made.qpn = turn_i.user.qpn;
    made.wqe_psn = state_q.report.wqe_psn;
    made.cursor = wqe_i.cursor;
    made.epoch = turn_i.epoch;
    made.beats_log = wqe_i.beats_log;
    made.status = state_q.status;
    made.responds = turn_i.responds;
    made.duplicate = wqe_i.duplicate;
    made.unanswered = wqe_i.unanswered;
    if (made.status == STATUS_SUCCESS) begin
      made.transport = next_transport();
      made.psns = wants_data ? wqe_packets - packets_done : 24'd1;
    end
    if (made.transport.length != '0)
      made.rows =
          beats_covering(5'(header_bytes(made.transport.opcode)), 32'(made.transport.length));
    return made;
  endfunction

  function automatic state_t end_packet(state_t state, tx_packet_t made);
    state.turn_bytes += $bits(state.turn_bytes)'(made.transport.length);
    state.report.psn += made.psns;
    state.phase = CUT_CLOSING;
    if (made.status != STATUS_SUCCESS) begin
      state.report.reason = TURN_END_IDLE;
    end else if (ends_message(made.transport.opcode)) begin
      state.report.cursor  = wqe_i.next_cursor;
      state.report.wqe_psn = state.report.psn;
      state.report.reads += 5'(wants_data);
    end else if (has_spent_budget(state)) begin
      state.report.reason = TURN_END_BUDGET;
    end else begin
      state.phase = CUT_CUTTING;
    end
    return state;
  endfunction

  function automatic piece_t vector_piece();
    piece_t piece;
    piece = '0;
    piece.address = place.address;
    piece.key = place.key;
    piece.reach = 31'(BEAT_BYTES);
    piece.user = turn_i.user;
    piece.length = 13'(BEAT_BYTES);
    piece.kind = PIECE_KIND_MEMORY;
    piece.is_vector = 1'b1;
    return piece;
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
      cut = cut_piece(segment_i, wanted, walk_q, turn_i.user,
                      turn_i.responds ? RIGHT_REMOTE_READ : '0);
      if (cut.cuts && starts_packet) begin
        state_d.row += row_t'(packet.rows);
        state_d.report.packets += 1'b1;
      end
      if (cut.cuts) state_d.packet_left = wanted - cut.piece.length;
      if (cut.piece.last) state_d = end_packet(state_d, packet);
    end else if (addresses && state_q.phase == CUT_ASKING_FOR_VECTOR) begin
      cut.piece = vector_piece();
      state_d.phase = CUT_AWAITING_VECTOR;
    end else if (vector_pop_o) begin
      state_d.status = vector_i.failed ? STATUS_LOCAL_PROTECTION : STATUS_SUCCESS;
      state_d.phase  = vector_i.failed ? CUT_CUTTING : CUT_ADDRESSING;
    end else if (addresses) begin
      cut.piece.key = 32'({wqe_i.by_vector ? route_q.handle : wqe_i.handle, 8'b0});
      cut.piece.user = turn_i.user;
      cut.piece.kind = PIECE_KIND_ADDRESS;
      state_d.phase = CUT_CUTTING;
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
    walk_q <= cut.walk;
    if (vector_pop_o) route_q <= read_vector(turn_i.format, vector_i.data);
    if (!rst_n_i) packets_held_q <= '0;
    else if (packet_started_o != packet_gated_i)
      packets_held_q <= packet_started_o ? packets_held_q + 1'b1 : packets_held_q - 1'b1;
  end

  vb_fifo #(.item_t(piece_t)) u_pieces (
      .clk_i, .rst_n_i,
      .ready_o(pieces_ready), .push_i(cut.cuts || addresses), .item_i(cut.piece),
      .valid_o(piece_valid_o), .pop_i(piece_pop_i), .item_o(piece_o)
  );

  vb_fifo #(.item_t(tx_packet_t), .DEPTH(PLACED_DEPTH), .PUSHES_BACK(1'b0)) u_packets (
      .clk_i, .rst_n_i,
      .ready_o(unused_packets_ready), .push_i(packet_started_o), .item_i(packet),
      .valid_o(unused_has_packet), .pop_i(packet_pop_i), .item_o(packet_o)
  );

  vb_fifo #(.item_t(turn_report_t)) u_reports (
      .clk_i, .rst_n_i,
      .ready_o(reports_ready), .push_i(turn_pop_o), .item_i(state_q.report),
      .valid_o(report_valid_o), .pop_i(report_pop_i), .item_o(report_o)
  );

  `VB_ASSERT(turn_ends_for_a_reason, turn_pop_o, state_q.report.reason != TURN_END_NONE)
  `VB_ASSERT(wqe_is_the_turns, wqe_pop_o, wqe_i.qpn == turn_i.user.qpn)
endmodule
