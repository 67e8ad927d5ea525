// Stores inbound frames, and passes on those that are whole RoCEv2 packets for this port.
module vb_parser
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
(
    input logic      clk_i,
    input logic      rst_n_i,
    input settings_t settings_i,

    input  logic         tvalid_i,
    output logic         tready_o,
    input  beat_t        tdata_i,
    input  logic  [31:0] tkeep_i,
    input  logic         tlast_i,

    output logic       packet_valid_o,
    input  logic       packet_pop_i,
    output rx_packet_t packet_o,
    output counts_t    counts_o,

    // The writer's side of the buffer: a row and the one after it.
    input  row_t                   oldest_row_i,
    input  row_t                   read_row_i,
    output logic [2*BEAT_BITS-1:0] rows_data_o
);
  localparam int unsigned EXTENSIONS = 8 * ROCE_HEADER_BYTES;

  typedef logic [$clog2(RX_BUFFER_ROWS)-1:0] index_t;
  typedef logic [HEADER_BEATS*BEAT_BITS-1:0] headers_t;

  beat_t buffer_q[RX_BUFFER_ROWS];
  headers_t headers_q, headers;
  row_t row_q;  // where the current frame starts
  logic [7:0] rows_q, rows;  // of it, stored so far
  logic [31:0] crc_q, crc;

  wire_beat_t arriving, beat;
  roce_header_t header;
  rx_packet_t packet;
  int unsigned frame_bytes;  // by the IP length, since Ethernet may have padded the frame
  logic has_beat, packets_ready, takes, stores, accepts;

  assign rows_data_o = {buffer_q[index_t'(read_row_i+1'b1)], buffer_q[index_t'(read_row_i)]};
  assign arriving = '{data: tdata_i, keep: tkeep_i, last: tlast_i, reported: 1'b0};

  vb_fifo #(.item_t(wire_beat_t)) u_wire (
      .clk_i, .rst_n_i,
      .ready_o(tready_o), .push_i(tvalid_i && tready_o), .item_i(arriving),
      .valid_o(has_beat), .pop_i(takes), .item_o(beat)
  );

  assign takes = has_beat && packets_ready &&
      32'(row_t'(row_q - oldest_row_i)) <= RX_BUFFER_ROWS - MAX_FRAME_ROWS;
  // Beats past the longest frame are not stored; they can only be padding.
  assign stores = takes && 32'(rows_q) < MAX_FRAME_ROWS;
  assign rows = rows_q + 8'(stores);

  function automatic int unsigned stored_bytes();
    int unsigned kept;
    kept = BEAT_BYTES;
    for (int lane = BEAT_BYTES - 1; lane >= 0; lane--) begin
      if (!beat.keep[lane]) kept = lane;
    end
    return 32'(rows_q) * BEAT_BYTES + (stores ? kept : 0);
  endfunction

  // RC has its own answer to an opcode that it does not know.
  function automatic logic is_spoken(logic [7:0] opcode);
    if (is_datagram(opcode))
      return as_rc(opcode) inside {BTH_OPCODE_SEND_ONLY, BTH_OPCODE_SEND_ONLY_IMMEDIATE};
    if (service_of(opcode) == BTH_SERVICE_UC)
      return as_rc(opcode) <= BTH_OPCODE_WRITE_ONLY_IMMEDIATE;
    return service_of(opcode) == BTH_SERVICE_RC;
  endfunction

  function automatic logic is_for_us(roce_header_t base);
    return settings_i.enabled && base.destination_mac == settings_i.mac &&
        32'(base.ethertype) == ETHERTYPE_IPV4 &&
        32'(base.ip_version_and_length) == IP_VERSION_AND_LENGTH && base.fragment == '0 &&
        32'(base.ip_protocol) == IP_PROTOCOL_UDP && base.destination_ipv4 == settings_i.ipv4 &&
        32'(base.destination_port) == ROCE_UDP_PORT && base.transport_version == '0 &&
        is_spoken(base.opcode);
  endfunction

  function automatic logic is_whole(roce_header_t base, int unsigned length);
    int unsigned overhead;
    overhead = header_bytes(base.opcode) + ICRC_BYTES;
    return length <= stored_bytes() && length >= overhead + 32'(base.pad) &&
        length - overhead <= MAX_PAYLOAD_BYTES && (length - overhead) % 4 == 0 &&
        32'(base.udp_length) + IP_HEADER_BYTES == 32'(base.ip_length) && ip_sum(base) == '1;
  endfunction

  function automatic rx_packet_t packet_of(roce_header_t base, headers_t bytes,
                                           int unsigned length);
    rx_packet_t parsed;
    opcode_info_t info;
    reth_t reth;
    aeth_t aeth;
    deth_t deth;
    logic [31:0] word;
    info = info_of(base.opcode);
    // An atomic's header starts like a RETH.
    reth = info.has_reth || is_atomic(info.operation) ?
        reth_swap(bytes[EXTENSIONS+:$bits(reth)]) : '0;
    deth = deth_swap(bytes[EXTENSIONS+:$bits(deth)]);
    aeth = info.has_aeth ? aeth_swap(bytes[EXTENSIONS+:$bits(aeth)]) : '0;

    parsed = '{
        address: reth.address,
        key: reth.key,
        remote_length: info.has_reth ? reth.length : '0,
        immediate: '0,
        source_ipv4: base.source_ipv4,
        qpn: base.qpn,
        psn: base.psn,
        pkey: base.pkey,
        row: row_q,
        length: 13'(length - header_bytes(base.opcode) - 32'(base.pad) - ICRC_BYTES),
        rows: rows,
        opcode: base.opcode,
        aeth_kind: aeth.kind,
        aeth_code: aeth.code,
        solicited: base.solicited,
        ack_request: base.ack_request,
        migrated: base.migrated
    };
    word = info.has_reth ? bytes[EXTENSIONS+$bits(reth)+:32] : bytes[EXTENSIONS+:32];
    if (is_datagram(base.opcode)) begin
      parsed.address = 64'(base.source_mac);
      parsed.key = deth.qkey;
      parsed.remote_length = 32'(deth.source_qpn);
      word = bytes[EXTENSIONS+$bits(deth)+:32];
    end
    if (info.operation == OPERATION_ATOMIC_RESPONSE)
      parsed.address = atomic_ack_eth_swap(bytes[EXTENSIONS+$bits(aeth)+:64]);
    if (info.has_immediate || info.invalidates) parsed.immediate = immediate_header_swap(word);
    return parsed;
  endfunction

  always_comb begin
    headers = headers_q;
    header = '0;
    frame_bytes = 0;
    crc = crc_q;
    packet = '0;
    accepts = 1'b0;
    if (takes) begin
      for (int unsigned index = 0; index < HEADER_BEATS; index++) begin
        if (32'(rows_q) == index) headers[BEAT_BITS*index+:BEAT_BITS] = beat.data;
      end
      header = roce_header_swap(headers[EXTENSIONS-1:0]);
      frame_bytes = ETHERNET_HEADER_BYTES + 32'(header.ip_length);
      crc = icrc_step(crc_q, beat.data, rows_q, frame_bytes);
      if (beat.last) begin
        accepts = crc == CRC_RESIDUE && is_for_us(header) && is_whole(header, frame_bytes);
        packet  = packet_of(header, headers, frame_bytes);
      end
    end
  end

  always_comb begin
    counts_o = '0;
    counts_o[COUNTER_PACKETS_RECEIVED] = accepts;
    counts_o[COUNTER_FRAMES_REFUSED] = takes && beat.last && !accepts;
    counts_o[COUNTER_NAKS_RECEIVED] = accepts && packet.aeth_kind != AETH_KIND_ACK;
  end

  always_ff @(posedge clk_i) begin
    if (stores) buffer_q[index_t'(row_q+row_t'(rows_q))] <= beat.data;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_n_i) begin
      headers_q <= '0;
      row_q <= '0;
      rows_q <= '0;
      crc_q <= '0;
    end else if (takes) begin
      headers_q <= headers;
      if (accepts) row_q <= row_q + row_t'(rows);
      rows_q <= beat.last ? '0 : rows;
      crc_q  <= beat.last ? '0 : crc;
    end
  end

  vb_fifo #(.item_t(rx_packet_t), .DEPTH(WAIT_DEPTH)) u_packets (
      .clk_i, .rst_n_i,
      .ready_o(packets_ready), .push_i(accepts), .item_i(packet),
      .valid_o(packet_valid_o), .pop_i(packet_pop_i), .item_o(packet_o)
  );
endmodule
