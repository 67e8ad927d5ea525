// Writes events to their rings. An interrupt follows the write responses.
module vb_event_queue
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
(
    input logic      clk_i,
    input logic      rst_n_i,
    input settings_t settings_i,

    input  logic    notice_valid_i,
    output logic    notice_pop_o,
    input  notice_t notice_i,

    input  logic            answer_valid_i,
    output logic            answer_pop_o,
    input  command_answer_t answer_i,

    output write_req_t write_o,
    input  write_rsp_t write_i,

    output logic [EVENT_QUEUES-1:0] irq_o
);
  typedef logic [$clog2(EVENT_QUEUES)-1:0] queue_t;

  logic [EVENT_QUEUES-1:0][31:0] started_q, written_q;
  logic [31:0] started;
  logic [4:0] size_log;
  queue_t queue, landed_queue;
  logic can_wait, has_room, unused_has_landing;

  // Notices go first, so that none of a destroyed object follows the answer.
  assign queue = notice_valid_i ? notice_i.event_queue : '0;
  assign started = started_q[queue];
  assign size_log = settings_i.event_log[queue];
  assign has_room = (started - settings_i.event_consumer[queue]) >> size_log == '0 && can_wait &&
      write_i.ready;
  assign notice_pop_o = has_room && notice_valid_i;
  assign answer_pop_o = has_room && answer_valid_i && !notice_valid_i;

  // A driver that polls may consume an entry before its write response is back.
  for (genvar line = 0; line < EVENT_QUEUES; line++) begin : g_irq
    assign irq_o[line] = $signed(written_q[line] - settings_i.event_consumer[line]) > 0;
  end

  function automatic write_beat_t next_event();
    event_entry_t entry;
    logic [63:0] offset;
    entry = '0;
    if (notice_valid_i) begin
      entry.event_type = notice_i.event_type;
      entry.number = 32'(notice_i.number);
    end else begin
      entry.event_type = EVENT_TYPE_COMMAND_DONE;
      entry.status = answer_i.status;
      entry.number = answer_i.number;
      entry.report = answer_i.report;
    end
    entry.phase = !started[size_log];
    offset = 64'(low_bits(started, size_log)) * EVENT_ENTRY_BYTES;
    return beat_of_burst(page_start(settings_i.event_ring[queue]) + offset, '0, 8'd1, entry);
  endfunction

  always_comb begin
    write_o = '0;
    write_o.take = write_i.valid;
    write_o.push = notice_pop_o || answer_pop_o;
    if (write_o.push) write_o.beat = next_event();
  end

  always_ff @(posedge clk_i) begin
    if (!rst_n_i) begin
      started_q <= '0;
      written_q <= '0;
    end else begin
      if (write_o.push) started_q[queue] <= started + 32'd1;
      if (write_i.valid) written_q[landed_queue] <= written_q[landed_queue] + 32'd1;
    end
  end

  vb_fifo #(.item_t(queue_t), .DEPTH(WAIT_DEPTH)) u_landing (
      .clk_i, .rst_n_i,
      .ready_o(can_wait), .push_i(write_o.push), .item_i(queue),
      .valid_o(unused_has_landing), .pop_i(write_i.valid), .item_o(landed_queue)
  );
endmodule
