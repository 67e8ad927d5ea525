// The CQ unit's DMA: reads records between its two passes, writes CQEs, and then raises events.
module vb_cqe
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_format_cq_pkg::*;
(
    input logic clk_i,
    input logic rst_n_i,

    input  logic     looked_valid_i,
    output logic     looked_pop_o,
    input  cq_item_t looked_i,

    output logic     recorded_valid_o,
    input  logic     recorded_pop_i,
    output cq_item_t recorded_o,

    input  logic       cqe_valid_i,
    output logic       cqe_pop_o,
    input  cqe_write_t cqe_i,

    output logic    item_done_o,
    output counts_t counts_o,

    output logic    notice_valid_o,
    input  logic    notice_pop_i,
    output notice_t notice_o,

    output logic        failed_cq_valid_o,
    input  logic        failed_cq_pop_i,
    output logic [23:0] failed_cqn_o,

    output logic failed_qp_valid_o,
    input  logic failed_qp_pop_i,
    output qpn_t failed_qpn_o,

    output page_miss_t miss_o,
    input  ring_page_t page_i,
    output read_req_t  read_o,
    input  read_rsp_t  read_i,
    output write_req_t write_o,
    input  write_rsp_t write_i
);
  typedef logic [23:0] number_t;

  // Records.

  cq_item_t reading, recorded;
  cq_record_t record_q;
  logic second_request_q, second_record_beat_q, record_error_q;
  logic can_read, can_request, has_reading, recorded_ready, records;

  assign can_request = looked_valid_i && can_read && read_i.ready;
  assign read_o.start = can_request && looked_i.record_beats != '0;
  assign read_o.request = burst_at(
      looked_i.record_address + 64'(cq_record_offset(looked_i.completion.format, second_request_q)),
      8'd1
  );
  assign looked_pop_o = can_request &&
      2'(second_request_q) + 2'(read_o.start) == looked_i.record_beats;

  always_ff @(posedge clk_i) begin
    if (!rst_n_i || looked_pop_o) second_request_q <= 1'b0;
    else if (read_o.start) second_request_q <= 1'b1;
  end

  vb_fifo #(.item_t(cq_item_t), .DEPTH(WAIT_DEPTH)) u_reading (
      .clk_i, .rst_n_i,
      .ready_o(can_read), .push_i(looked_pop_o), .item_i(looked_i),
      .valid_o(has_reading), .pop_i(records), .item_o(reading)
  );

  assign read_o.take = has_reading && recorded_ready && reading.record_beats != '0 && read_i.valid;
  assign records = has_reading && recorded_ready &&
      2'(second_record_beat_q) + 2'(read_o.take) == reading.record_beats;

  always_comb begin
    recorded = reading;
    if (second_record_beat_q) recorded.record = record_q;
    recorded.bus_error = record_error_q;
    if (read_o.take) begin
      recorded.record = read_cq_record(recorded.record, reading.completion.format,
                                       reading.record_address, second_record_beat_q,
                                       read_i.beat.data);
      recorded.bus_error |= read_i.beat.error;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_n_i || records) begin
      record_error_q <= 1'b0;
      second_record_beat_q <= 1'b0;
    end else if (read_o.take) begin
      record_q <= recorded.record;
      record_error_q <= recorded.bus_error;
      second_record_beat_q <= 1'b1;
    end
  end

  vb_fifo #(.item_t(cq_item_t)) u_recorded (
      .clk_i, .rst_n_i,
      .ready_o(recorded_ready), .push_i(records), .item_i(recorded),
      .valid_o(recorded_valid_o), .pop_i(recorded_pop_i), .item_o(recorded_o)
  );

  // CQEs. Each slot is a burst of its own, since a second slot may wrap.

  write_beat_t beat;
  cqe_landing_t written, landing;
  logic second_slot_q, second_beat_q;
  location_t slot;
  logic can_wait, works, writes;

  assign slot = second_slot_q ? cqe_i.second_slot : cqe_i.slot;
  assign works = cqe_valid_i && can_wait && write_i.ready;
  assign writes = works && cqe_i.slots != '0 && !miss_o.valid;
  assign write_o.push = writes;
  assign write_o.beat = beat;
  assign cqe_pop_o = works && 2'(second_slot_q) + 2'(beat.last) == cqe_i.slots;

  always_comb begin
    miss_o = '0;
    if (works && cqe_i.slots != '0 && !second_beat_q) miss_o = miss_of(page_i, slot);
  end

  always_comb begin
    beat = '0;
    if (writes)
      beat = beat_of_burst(
          bus_address(page_i, slot),
          8'(second_beat_q),
          8'(cq_slot_beats(cqe_i.completion.format, cqe_i.wide)),
          cqe_beat(cqe_i.completion, cqe_i.wide, second_slot_q || second_beat_q,
                   second_slot_q ? cqe_i.second_lap : cqe_i.lap)
      );
  end

  always_ff @(posedge clk_i) begin
    if (!rst_n_i || cqe_pop_o) begin
      second_slot_q <= 1'b0;
      second_beat_q <= 1'b0;
    end else if (writes) begin
      second_slot_q <= second_slot_q || beat.last;
      second_beat_q <= !beat.last;
    end
  end

  assign written = '{
          qpn: cqe_i.completion.qpn,
          cqn: cqe_i.completion.cqn,
          event_type: cqe_i.completion.event_type,
          event_queue: cqe_i.event_queue,
          bursts: cqe_i.slots,
          of_qp: cqe_i.slots != '0 && !cqe_i.completion.ends_ring,
          lost: cqe_i.lost
      };

  always_comb begin
    counts_o = '0;
    counts_o[COUNTER_CQES] = cqe_pop_o && written.of_qp;
    counts_o[COUNTER_ERROR_CQES] = cqe_pop_o && written.of_qp &&
        cqe_i.completion.status != STATUS_SUCCESS;
  end

  // Events.

  notice_t notice;
  logic has_landing, notices_ready, failed_cqs_ready, failed_qps_ready, failed;

  vb_fifo #(.item_t(cqe_landing_t), .DEPTH(WAIT_DEPTH)) u_landing (
      .clk_i, .rst_n_i,
      .ready_o(can_wait), .push_i(cqe_pop_o), .item_i(written),
      .valid_o(has_landing), .pop_i(item_done_o), .item_o(landing)
  );

  vb_landing u_responses (
      .clk_i, .rst_n_i,
      .enable_i(has_landing && notices_ready && failed_cqs_ready && failed_qps_ready),
      .bursts_i(8'(landing.bursts)),
      .write_i, .take_o(write_o.take), .lands_o(item_done_o), .failed_o(failed)
  );

  always_comb begin
    notice.event_type = failed ? EVENT_TYPE_CQ_ERROR : landing.event_type;
    notice.number = notice.event_type inside {EVENT_TYPE_COMPLETION, EVENT_TYPE_CQ_ERROR} ?
        landing.cqn : 24'(landing.qpn);
    notice.event_queue = notice.event_type == EVENT_TYPE_COMPLETION ? landing.event_queue : '0;
  end

  vb_fifo #(.item_t(notice_t)) u_notices (
      .clk_i, .rst_n_i,
      .ready_o(notices_ready), .push_i(item_done_o && notice.event_type != EVENT_TYPE_NONE),
      .item_i(notice),
      .valid_o(notice_valid_o), .pop_i(notice_pop_i), .item_o(notice_o)
  );

  vb_fifo #(.item_t(number_t), .DEPTH(SINGLE_DEPTH)) u_failed_cqs (
      .clk_i, .rst_n_i,
      .ready_o(failed_cqs_ready), .push_i(item_done_o && failed), .item_i(landing.cqn),
      .valid_o(failed_cq_valid_o), .pop_i(failed_cq_pop_i), .item_o(failed_cqn_o)
  );

  vb_fifo #(.item_t(qpn_t), .DEPTH(SINGLE_DEPTH)) u_failed_qps (
      .clk_i, .rst_n_i,
      .ready_o(failed_qps_ready),
      .push_i(item_done_o && ((failed && landing.of_qp) || landing.lost)), .item_i(landing.qpn),
      .valid_o(failed_qp_valid_o), .pop_i(failed_qp_pop_i), .item_o(failed_qpn_o)
  );
endmodule
