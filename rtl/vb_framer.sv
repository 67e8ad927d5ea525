// Puts headers, padding and the ICRC around a packet's payload, and sends a beat each cycle.
`include "vb_assert.svh"

module vb_framer
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
(
    input logic      clk_i,
    input logic      rst_n_i,
    input settings_t settings_i,

    input  logic   frame_valid_i,
    output logic   frame_pop_o,
    input  frame_t frame_i,

    output row_t  oldest_row_o,  // the rows of the transmit buffer before it are free
    output row_t  read_row_o,
    input  beat_t row_data_i,

    output logic       departure_valid_o,
    input  logic       departure_pop_i,
    output departure_t departure_o,

    output logic         tvalid_o,
    input  logic         tready_i,
    output beat_t        tdata_o,
    output logic  [31:0] tkeep_o,
    output logic         tlast_o
);
  typedef logic [HEADER_BEATS*BEAT_BITS-1:0] headers_t;

  row_t row_q;
  logic [7:0] index_q;  // of the next beat in its frame
  logic [31:0] crc_q, crc;

  transport_t transport;
  int unsigned header_length, covered, bytes_left;
  logic [7:0] payload_row;
  logic [1:0] pad;
  wire_beat_t beat, offered;
  logic can_send, can_report, sends;

  assign transport = frame_i.transport;
  assign header_length = header_bytes(transport.opcode);
  assign pad = -transport.length[1:0];
  assign covered = header_length + 32'(transport.length) + 32'(pad);
  assign bytes_left = covered + ICRC_BYTES - 32'(index_q) * BEAT_BYTES;
  // Wraps to a large number in the beats that hold only headers.
  assign payload_row = index_q - 8'(header_length / BEAT_BYTES);

  assign oldest_row_o = row_q;
  assign read_row_o = row_q + row_t'(payload_row);

  function automatic roce_header_t base_header();
    roce_header_t header;
    header = '0;
    header.destination_mac = frame_i.peer_mac;
    header.source_mac = settings_i.mac;
    header.ethertype = 16'(ETHERTYPE_IPV4);
    header.ip_version_and_length = 8'(IP_VERSION_AND_LENGTH);
    header.traffic_class = frame_i.traffic_class;
    header.ip_length = 16'(covered + ICRC_BYTES - ETHERNET_HEADER_BYTES);
    header.dont_fragment = 1'b1;
    header.hop_limit = frame_i.hop_limit;
    header.ip_protocol = 8'(IP_PROTOCOL_UDP);
    header.source_ipv4 = settings_i.ipv4;
    header.destination_ipv4 = frame_i.peer_ipv4;
    header.ip_checksum = ~ip_sum(header);
    header.source_port = 16'(ROCE_SOURCE_PORT_BASE) + 16'(frame_i.qpn[13:0]);
    header.destination_port = 16'(ROCE_UDP_PORT);
    header.udp_length = header.ip_length - 16'(IP_HEADER_BYTES);
    header.opcode = transport.opcode;
    header.solicited = transport.solicited;
    header.migrated = frame_i.migrated;
    header.pad = pad;
    header.pkey = frame_i.pkey;
    header.qpn = frame_i.peer_qpn;
    header.ack_request = transport.ack_request;
    header.psn = transport.psn;
    return header;
  endfunction

  function automatic beat_t header_beat();
    opcode_info_t info;
    reth_t reth;
    aeth_t aeth;
    deth_t deth;
    atomic_eth_t atomic;
    atomic_operands_t operands;
    headers_t headers;
    info = info_of(transport.opcode);
    reth = '{
        address: transport.remote_address,
        key: transport.remote_key,
        length: 32'(transport.remote_length)
    };
    aeth = '{kind: transport.aeth_kind, code: transport.aeth_code, msn: transport.msn};
    deth = '0;
    deth.qkey = transport.remote_key;
    deth.source_qpn = 24'(frame_i.qpn);
    operands = transport.operands;
    atomic = '{
        address: transport.remote_address,
        key: transport.remote_key,
        swap_or_add: operands.swap_or_add,
        compare: operands.compare
    };

    // From the last header to the first.
    headers = '0;
    if (info.has_immediate || info.invalidates)
      headers = headers_t'(immediate_header_swap(transport.immediate));
    if (is_atomic(info.operation)) headers = headers_t'(atomic_eth_swap(atomic));
    if (info.operation == OPERATION_ATOMIC_RESPONSE)
      headers = headers_t'(atomic_ack_eth_swap(transport.remote_address));
    if (info.has_aeth) headers = headers_t'({headers, aeth_swap(aeth)});
    if (info.has_reth) headers = headers_t'({headers, reth_swap(reth)});
    if (is_datagram(transport.opcode)) headers = headers_t'({headers, deth_swap(deth)});
    headers = headers_t'({headers, roce_header_swap(base_header())});
    return headers[BEAT_BITS*index_q[1:0]+:BEAT_BITS];
  endfunction

  // The bytes of the ICRC that fall into a beat with this much of the frame left.
  function automatic beat_t icrc_lanes(logic [31:0] icrc, logic [5:0] left);
    logic [BEAT_BITS+31:0] placed;
    placed = (BEAT_BITS + 32)'(icrc) << {left, 3'b0};
    return placed[32+:BEAT_BITS];
  endfunction

  assign sends = frame_valid_i && !frame_i.discard && can_send && can_report;
  assign frame_pop_o = frame_valid_i && (frame_i.discard || (sends && beat.last));

  always_comb begin
    beat = '0;
    crc  = crc_q;
    if (sends) begin
      if (payload_row < frame_i.rows) beat.data = row_data_i;
      if (32'(index_q) < HEADER_BEATS) beat.data |= header_beat();
      crc = icrc_step(crc_q, beat.data, index_q, covered);
      if (bytes_left < BEAT_BYTES + ICRC_BYTES) beat.data |= icrc_lanes(~crc, 6'(bytes_left));
      beat.keep = first_lanes(6'(smaller(bytes_left, BEAT_BYTES)));
      beat.last = bytes_left <= BEAT_BYTES;
      beat.reported = beat.last && frame_i.reported;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_n_i || frame_pop_o) begin
      index_q <= '0;
      crc_q   <= '0;
    end else if (sends) begin
      index_q <= index_q + 8'd1;
      crc_q   <= crc;
    end

    if (!rst_n_i) row_q <= '0;
    else if (frame_pop_o) row_q <= row_q + row_t'(frame_i.rows);
  end

  vb_fifo #(.item_t(wire_beat_t)) u_wire (
      .clk_i, .rst_n_i,
      .ready_o(can_send), .push_i(sends), .item_i(beat),
      .valid_o(tvalid_o), .pop_i(tvalid_o && tready_i), .item_o(offered)
  );

  assign tdata_o = offered.data;
  assign tkeep_o = offered.keep;
  assign tlast_o = offered.last;

  // A departure is offered once its last beat has left.

  typedef logic [$clog2(SHORT_DEPTH):0] count_t;

  count_t departed_q;
  departure_t departure;
  logic unused_has_departure;

  assign departure = '{qpn: frame_i.qpn, psn: transport.psn};
  assign departure_valid_o = departed_q != '0;

  always_ff @(posedge clk_i) begin
    if (!rst_n_i) departed_q <= '0;
    else
      departed_q <= departed_q + count_t'(tvalid_o && tready_i && offered.reported) -
          count_t'(departure_pop_i);
  end

  vb_fifo #(.item_t(departure_t), .DEPTH(SHORT_DEPTH)) u_departures (
      .clk_i, .rst_n_i,
      .ready_o(can_report), .push_i(beat.reported), .item_i(departure),
      .valid_o(unused_has_departure), .pop_i(departure_pop_i), .item_o(departure_o)
  );

  `VB_ASSERT_NEXT(tx_holds, tvalid_o && !tready_i, tvalid_o && $stable(tkeep_o) && $stable(tlast_o))
  `VB_ASSERT_NEXT(no_gap_in_a_frame, tvalid_o && !tlast_o, tvalid_o)
endmodule
