// Reads outbound payload and packs it into the transmit buffer, each byte in the lane that it will
// have on the wire. A packet goes to the transmit gate only when all of it is there. The packetizer
// has made room for it, so this stage waits for nothing but memory.
`include "vb_assert.svh"

module vb_gather
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
(
    input logic clk_i,
    input logic rst_n_i,

    input  logic  span_valid_i,
    output logic  span_pop_o,
    input  span_t span_i,

    output logic              packet_pop_o,
    input  tx_packet_t        packet_i,
    output logic       [15:0] packets_packed_o,

    output read_req_t read_o,
    input  read_rsp_t read_i,

    output logic       packed_valid_o,
    input  logic       packed_pop_i,
    output tx_packet_t packed_o,

    output logic    vector_valid_o,
    input  logic    vector_pop_i,
    output vector_t vector_o,

    // The framer's side of the buffer. Lanes outside a packet's payload are zero.
    input  row_t  read_row_i,
    output beat_t row_data_o
);
  typedef logic [$clog2(TX_BUFFER_ROWS)-1:0] index_t;

  beat_t buffer_q[TX_BUFFER_ROWS];
  beat_t partial_q;  // the row that is being filled
  row_t row_q;  // where the current packet starts
  logic [15:0] packets_packed_q;
  path_t path_q;  // from the current packet's address handle
  logic [12:0] packet_bytes_q, span_bytes_q;
  fault_e fault_q;
  logic closing_q, has_path_q;

  span_t span;
  logic can_wait, has_span, unused_packed_ready, unused_vector_ready;
  logic in_memory, takes_span, packs, ends_span;

  assign row_data_o = buffer_q[index_t'(read_row_i)];
  assign packets_packed_o = packets_packed_q;

  assign span_pop_o = span_valid_i && can_wait && read_i.ready;
  assign read_o.start = span_pop_o && span_i.kind == PIECE_KIND_MEMORY;
  assign read_o.request = burst_at(
      span_i.address, beats_covering(span_i.address[4:0], 32'(span_i.length))
  );

  vb_fifo #(.item_t(span_t), .DEPTH(WAIT_DEPTH)) u_reading (
      .clk_i, .rst_n_i,
      .ready_o(can_wait), .push_i(span_pop_o), .item_i(span_i),
      .valid_o(has_span), .pop_i(takes_span && (ends_span || span.is_vector)), .item_o(span)
  );

  logic [4:0] first_lane, source_lane;
  logic [12:0] position;  // of the next byte, from the start of the packet's first row
  logic [5:0] length;
  beat_t source, spill, filled;
  tx_packet_t closed;
  logic fills_row;

  assign in_memory = span.kind == PIECE_KIND_MEMORY;
  assign takes_span = !closing_q && has_span && (!in_memory || read_i.valid);
  assign packs = takes_span && !span.is_vector;
  assign read_o.take = takes_span && in_memory;
  assign packet_pop_o = closing_q;

  assign first_lane = 5'(header_bytes(packet_i.transport.opcode));
  assign position = 13'(first_lane) + packet_bytes_q;
  assign source_lane = span.address[4:0] + span_bytes_q[4:0];

  always_comb begin
    length = '0;
    source = '0;
    spill  = '0;
    filled = partial_q;
    if (packs && span.kind inside {PIECE_KIND_MEMORY, PIECE_KIND_INLINE}) begin
      length = 6'(smaller(in_memory ? BEAT_BYTES - 32'(source_lane) : BEAT_BYTES,
                          32'(span.length) - 32'(span_bytes_q)));
      source = first_bytes(in_memory ? read_i.beat.data >> {source_lane, 3'b0} : beat_t'(span.data),
                           length);
      {spill, filled} = {spill, filled} | (2 * BEAT_BITS)'(source) << {position[4:0], 3'b0};
    end
  end

  assign fills_row = 6'(position[4:0]) + length >= 6'(BEAT_BYTES);
  assign ends_span = span.kind == PIECE_KIND_EMPTY || span_bytes_q + 13'(length) == span.length;

  // A WQE that gave an IP address needs only the MAC.
  function automatic path_t with_handle(path_t given, path_t handle);
    given.peer_mac = handle.peer_mac;
    return given.peer_ipv4 != '0 ? given : handle;
  endfunction

  always_comb begin
    closed = packet_i;
    if (has_path_q) closed.transport.operands = with_handle(packet_i.transport.operands, path_q);
    closed.fault = fault_q;
  end

  // Closing takes a cycle of its own, to store the last, partly filled row.
  always_ff @(posedge clk_i) begin
    if (fills_row || (packet_pop_o && packet_bytes_q != '0 && position[4:0] != '0))
      buffer_q[index_t'(row_q+row_t'(position[12:5]))] <= filled;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_n_i || packet_pop_o) begin
      partial_q <= '0;
      packet_bytes_q <= '0;
      span_bytes_q <= '0;
      fault_q <= FAULT_NONE;
      closing_q <= 1'b0;
      has_path_q <= 1'b0;
    end else if (packs) begin
      partial_q <= fills_row ? spill : filled;
      packet_bytes_q <= packet_bytes_q + 13'(length);
      span_bytes_q <= ends_span ? '0 : span_bytes_q + 13'(length);
      if (fault_q == FAULT_NONE) fault_q <= in_memory && read_i.beat.error ? FAULT_BUS : span.fault;
      closing_q <= ends_span && span.last;
      if (span.kind == PIECE_KIND_ADDRESS) begin
        path_q <= span.data;
        has_path_q <= 1'b1;
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_n_i) begin
      row_q <= '0;
      packets_packed_q <= 16'(COUNT_AT_RESET);
    end else if (packet_pop_o) begin
      row_q <= row_q + row_t'(closed.rows);
      packets_packed_q <= packets_packed_q + 16'd1;
    end
  end

  vb_fifo #(.item_t(tx_packet_t), .DEPTH(PLACED_DEPTH), .PUSHES_BACK(1'b0)) u_packed (
      .clk_i, .rst_n_i,
      .ready_o(unused_packed_ready), .push_i(packet_pop_o), .item_i(closed),
      .valid_o(packed_valid_o), .pop_i(packed_pop_i), .item_o(packed_o)
  );

  vector_t vector;

  always_comb begin
    vector = '{data: '0, failed: 1'b1};
    if (span.is_vector && in_memory) vector = '{data: read_i.beat.data, failed: read_i.beat.error};
  end

  // The packetizer waits for it, so there is room.
  vb_fifo #(.item_t(vector_t), .DEPTH(SINGLE_DEPTH), .PUSHES_BACK(1'b0)) u_vectors (
      .clk_i, .rst_n_i,
      .ready_o(unused_vector_ready), .push_i(takes_span && span.is_vector), .item_i(vector),
      .valid_o(vector_valid_o), .pop_i(vector_pop_i), .item_o(vector_o)
  );

  `VB_ASSERT(pieces_add_up,
             packet_pop_o && fault_q == FAULT_NONE, packet_bytes_q == packet_i.transport.length)
endmodule
