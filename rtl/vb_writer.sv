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
    input  rx_span_t   span_i,

    // From vb_revoker and vb_atomic, which prepare the job at the head of the queue.
    input  logic        held_i,
    input  logic        refused_i,
    input  logic        found_i,
    input  logic [63:0] original_i,
    output logic        all_landed_o,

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
  logic [7:0] spans_done_q;  // or the writes of an atomic
  logic [7:0] beats_written_q;
  logic [12:0] packet_bytes_q;  // in the spans done

  // What the writes of an atomic are, in their order.
  localparam logic [1:0] ATOMIC_TARGET = 2'd0;
  localparam logic [1:0] ATOMIC_SAVED_RESULT = 2'd1;
  localparam logic [1:0] ATOMIC_ANSWER = 2'd2;

  job_t job;
  placement_t finished;
  write_beat_t beat;
  atomic_eth_t atomic;
  beat_t source;
  logic [4:0] lane;
  logic [1:0] atomic_write;
  int unsigned span_bytes, position;
  logic can_wait, works, has_spans, runs_atomic, adds, writes_payload, writes_entry;

  assign job = gated_i.job;
  assign works = gated_valid_i && !held_i && can_wait && write_i.ready;
  assign has_spans = gated_i.count != '0;
  assign runs_atomic = job.kind == JOB_KIND_ATOMIC && found_i;
  // The spans of a job that is not to be written are dropped, one a cycle.
  assign writes_payload = has_spans && job.kind inside {JOB_KIND_REQUEST, JOB_KIND_RESPONSE} &&
      !refused_i;
  assign writes_entry = job.kind == JOB_KIND_READ || is_duplicate(job.kind);

  // Where a point in what a job places lies in its frame.
  function automatic int unsigned position_of(int unsigned placed);
    if (job.kind == JOB_KIND_ATOMIC) return ROCE_HEADER_BYTES;
    if (!is_datagram(job.opcode)) return header_bytes(job.opcode) + placed;
    if (placed < IP_HEADER_BYTES) return ETHERNET_HEADER_BYTES + placed;
    return header_bytes(job.opcode) + placed - IP_HEADER_BYTES;
  endfunction

  assign lane = beats_written_q == '0 ? span_i.address[4:0] : '0;
  assign span_bytes = 32'(beats_written_q) * BEAT_BYTES + 32'(lane) - 32'(span_i.address[4:0]);
  assign position = position_of(32'(packet_bytes_q) + span_bytes);
  assign read_row_o = job.row + row_t'(position / BEAT_BYTES);
  assign oldest_row_o = row_q;
  assign adds = job.opcode == BTH_OPCODE_FETCH_ADD;

  function automatic write_beat_t partial_beat(beat_t bytes, logic [5:0] length);
    write_beat_t made;
    made = beat_of_burst(span_i.address, beats_written_q,
                         beats_covering(span_i.address[4:0], 32'(span_i.length)),
                         first_bytes(bytes, length) << {lane, 3'b0});
    made.strobes = first_lanes(length) << lane;
    return made;
  endfunction

  // A job's entry in its QP's ring of the read table, or among its saved results.
  function automatic write_beat_t entry_beat(logic saves);
    inbound_read_t entry;
    logic [63:0] address;
    entry = '0;
    entry.atomic = is_atomic(operation_of(job.opcode));
    entry.address = entry.atomic ? original_i : job.address;
    entry.key = job.key;
    entry.length = entry.atomic ? '0 : job.reach;
    entry.duplicate = is_duplicate(job.kind);
    entry.psn = job.psn;
    entry.msn = gated_i.msn;
    entry.unanswered = entry.atomic && !found_i;
    address = saves ? saved_results_of(settings_i, qpn_t'(job.qpn)) :
        read_table_of(settings_i, qpn_t'(job.qpn));
    address += (saves ? 64'(gated_i.result_slot) : 64'(gated_i.slot)) * INBOUND_READ_BYTES;
    return beat_of_burst(address, '0, 8'd1, entry);
  endfunction

  always_comb begin
    beat = '0;
    source = '0;
    atomic = '0;
    atomic_write = ATOMIC_ANSWER;
    if (works && (writes_payload || runs_atomic))
      source = beat_t'(rows_data_i >> {position[4:0], 3'b0});
    if (works && runs_atomic) begin
      atomic = atomic_eth_swap(source[$bits(atomic)-1:0]);
      // A compare that fails skips the first write, which could undo a store of the host's.
      atomic_write = spans_done_q[1:0] + 2'(!adds && original_i != atomic.compare);
      source = beat_t'(64'(atomic.swap_or_add + (adds ? original_i : '0)));
    end else if (job.opcode == BTH_OPCODE_ATOMIC_ACKNOWLEDGE) begin
      source = beat_t'(job.address) >> {3'(32'(packet_bytes_q) + span_bytes), 3'b0};
    end

    if (works && (writes_payload || atomic_write == ATOMIC_TARGET))
      beat = partial_beat(
          source, 6'(smaller(BEAT_BYTES - 32'(lane), 32'(span_i.length) - span_bytes))
      );
    else if (works && (writes_entry || runs_atomic))
      beat = entry_beat(atomic_write == ATOMIC_SAVED_RESULT);
  end

  always_comb begin
    finished = gated_i;
    finished.count = writes_payload ? gated_i.count : 8'(writes_entry);
    if (runs_atomic) finished.count = spans_done_q + 8'd1;
    else if (job.kind == JOB_KIND_ATOMIC) finished.job.fault = FAULT_BUS;
    if (refused_i) finished.job.status = STATUS_WINDOW_BIND;
  end

  assign write_o.push = works && (writes_payload || writes_entry || runs_atomic);
  assign write_o.beat = beat;
  assign span_pop_o = works && has_spans &&
      (writes_payload ? beat.last : atomic_write == ATOMIC_ANSWER);
  assign gated_pop_o = !has_spans ? works :
      span_pop_o && (runs_atomic || spans_done_q + 8'd1 == gated_i.count);

  always_ff @(posedge clk_i) begin
    if (!rst_n_i || gated_pop_o) begin
      spans_done_q   <= '0;
      packet_bytes_q <= '0;
    end else if (span_pop_o) begin
      spans_done_q   <= spans_done_q + 8'd1;
      packet_bytes_q <= packet_bytes_q + span_i.length;
    end else if (works && runs_atomic) begin
      spans_done_q <= spans_done_q + 8'd1;
    end

    if (!rst_n_i || beat.last) beats_written_q <= '0;
    else if (write_o.push) beats_written_q <= beats_written_q + 8'd1;

    if (!rst_n_i) row_q <= '0;
    else if (gated_pop_o) row_q <= row_q + row_t'(job.rows);
  end

  // Landing.

  placement_t landing, landed;
  logic has_landing, landed_ready, lands, failed;

  assign all_landed_o = !has_landing;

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
             gated_pop_o && writes_payload,
             packet_bytes_q + span_i.length ==
             job.length + (is_datagram(job.opcode) ? 13'(IP_HEADER_BYTES) : '0))
  `VB_ASSERT(atomic_has_one_word,
             works && runs_atomic, gated_i.count == 8'd1 && span_i.address[2:0] == '0)
endmodule
