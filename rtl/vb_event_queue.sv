// Writes events to their ring. The interrupt follows the write responses.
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

    input  logic         answer_valid_i,
    output logic         answer_pop_o,
    input  event_entry_t answer_i,

    output write_req_t write_o,
    input  write_rsp_t write_i,

    output logic irq_o
);
  logic [31:0] started_q, written_q;
  logic has_room;

  assign has_room = (started_q - settings_i.event_consumer) >> settings_i.event_log == '0 &&
      write_i.ready;
  // Notices go first, so that none of a destroyed object follows the answer.
  assign notice_pop_o = has_room && notice_valid_i;
  assign answer_pop_o = has_room && answer_valid_i && !notice_valid_i;
  // A driver that polls may consume an entry before its write response is back.
  assign irq_o = $signed(written_q - settings_i.event_consumer) > 0;

  function automatic write_beat_t next_event();
    event_entry_t entry;
    int unsigned slot;
    entry = answer_i;
    if (notice_valid_i) begin
      entry = '0;
      entry.event_type = notice_i.event_type;
      entry.number = 32'(notice_i.number);
    end
    entry.phase = !started_q[settings_i.event_log];
    slot = low_bits(started_q, settings_i.event_log);
    return beat_of_burst(settings_i.event_ring + 64'(slot) * EVENT_ENTRY_BYTES, '0, 8'd1, entry);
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
      if (write_o.push) started_q <= started_q + 32'd1;
      if (write_i.valid) written_q <= written_q + 32'd1;
    end
  end
endmodule
