// Writes what passed the receive gate to host memory, and waits for it to land.
`include "vb_assert.svh"

module vb_writer
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
(
    input logic      clk_i,
    input logic      rst_n_i,
    input settings_t settings_i,

    input  logic       gated_valid_i,
    output logic       gated_pop_o,
    input  placement_t gated_i,
    output logic       span_pop_o,
    input  span_t      span_i,

    // The receive buffer. The rows before the oldest are free.
    output row_t                   oldest_row_o,
    output row_t                   read_row_o,
    input  logic [2*BEAT_BITS-1:0] rows_data_i,

    output write_req_t write_o,
    input  write_rsp_t write_i,

    output logic       landed_valid_o,
    input  logic       landed_pop_i,
    output placement_t landed_o
);
  // Writing.

  row_t row_q;
  logic [7:0] spans_done_q, beats_written_q;
  logic [12:0] packet_bytes_q;  // in the spans done

  job_t job;
  placement_t finished;
  write_beat_t beat;
  logic [4:0] lane;
  int unsigned span_bytes, position;
  logic can_wait, works, has_spans, writes_payload, writes_request;

  assign job = gated_i.job;
  assign works = gated_valid_i && can_wait && write_i.ready;
  assign has_spans = gated_i.count != '0;
  // The spans of a job that the gate turned down are dropped, one a cycle.
  assign writes_payload = has_spans && job.kind inside {JOB_KIND_REQUEST, JOB_KIND_RESPONSE};
  assign writes_request = !has_spans && job.kind inside {JOB_KIND_READ, JOB_KIND_DUPLICATE_READ};

  assign lane = beats_written_q == '0 ? span_i.address[4:0] : '0;
  assign span_bytes = 32'(beats_written_q) * BEAT_BYTES + 32'(lane) - 32'(span_i.address[4:0]);
  assign position = header_bytes(job.opcode) + 32'(packet_bytes_q) + span_bytes;
  assign read_row_o = job.row + row_t'(position / BEAT_BYTES);
  assign oldest_row_o = row_q;

  function automatic write_beat_t payload_beat();
    write_beat_t made;
    logic [5:0] length;
    beat_t bytes;
    length = 6'(smaller(BEAT_BYTES - 32'(lane), 32'(span_i.length) - span_bytes));
    bytes = first_bytes(beat_t'(rows_data_i >> {position[4:0], 3'b0}), length);
    made = beat_of_burst(span_i.address, beats_written_q,
                         beats_covering(span_i.address[4:0], 32'(span_i.length)),
                         bytes << {lane, 3'b0});
    made.strobes = first_lanes(length) << lane;
    return made;
  endfunction

  function automatic write_beat_t request_beat();
    inbound_read_t request;
    logic [63:0] address;
    request = '0;
    request.address = job.address;
    request.key = job.key;
    request.length = job.reach;
    request.duplicate = job.kind == JOB_KIND_DUPLICATE_READ;
    request.psn = job.psn;
    request.msn = job.msn;
    address = read_table_of(settings_i, job.qpn) + 64'(gated_i.slot) * INBOUND_READ_BYTES;
    return beat_of_burst(address, '0, 8'd1, request);
  endfunction

  always_comb begin
    beat = '0;
    if (works && writes_payload) beat = payload_beat();
    else if (works && writes_request) beat = request_beat();

    finished = gated_i;
    finished.count = writes_payload ? gated_i.count : 8'(writes_request);
  end

  assign write_o.push = works && (writes_payload || writes_request);
  assign write_o.beat = beat;
  assign span_pop_o = works && has_spans && (!writes_payload || beat.last);
  assign gated_pop_o = has_spans ? span_pop_o && spans_done_q + 8'd1 == gated_i.count : works;

  always_ff @(posedge clk_i) begin
    if (!rst_n_i || gated_pop_o) begin
      spans_done_q   <= '0;
      packet_bytes_q <= '0;
    end else if (span_pop_o) begin
      spans_done_q   <= spans_done_q + 8'd1;
      packet_bytes_q <= packet_bytes_q + span_i.length;
    end

    if (!rst_n_i || beat.last) beats_written_q <= '0;
    else if (write_o.push) beats_written_q <= beats_written_q + 8'd1;

    if (!rst_n_i) row_q <= '0;
    else if (gated_pop_o) row_q <= row_q + row_t'(job.rows);
  end

  // Landing.

  placement_t landing, landed;
  logic has_landing, landed_ready, lands, failed;

  vb_fifo #(.item_t(placement_t), .DEPTH(WAIT_DEPTH)) u_landing (
      .clk_i, .rst_n_i,
      .ready_o(can_wait), .push_i(gated_pop_o), .item_i(finished),
      .valid_o(has_landing), .pop_i(lands), .item_o(landing)
  );

  vb_landing u_responses (
      .clk_i, .rst_n_i,
      .enable_i(has_landing && landed_ready), .bursts_i(landing.count),
      .write_i, .take_o(write_o.take), .lands_o(lands), .failed_o(failed)
  );

  always_comb begin
    landed = landing;
    if (failed) landed.job.fault = FAULT_BUS;
  end

  vb_fifo #(.item_t(placement_t)) u_landed (
      .clk_i, .rst_n_i,
      .ready_o(landed_ready), .push_i(lands), .item_i(landed),
      .valid_o(landed_valid_o), .pop_i(landed_pop_i), .item_o(landed_o)
  );

  `VB_ASSERT(frees_rows_in_order, gated_pop_o, job.row == row_q)
  `VB_ASSERT(spans_add_up,
             gated_pop_o && writes_payload, packet_bytes_q + span_i.length == job.length)
endmodule
