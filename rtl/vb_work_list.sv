// A queue of QPs or CQs that wait for something. What does not fit on the chip goes through a ring
// in host memory; each stands in a list at most once, so a list is never full.
`include "vb_assert.svh"

module vb_work_list
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
#(
    parameter int unsigned NUMBER = SEND_LIST
) (
    input logic      clk_i,
    input logic      rst_n_i,
    input settings_t settings_i,

    output logic        ready_o,
    input  logic        push_i,
    input  list_entry_t entry_i,

    output logic        valid_o,
    input  logic        pop_i,
    output list_entry_t entry_o,

    output read_req_t  read_o,
    input  read_rsp_t  read_i,
    output write_req_t write_o,
    input  write_rsp_t write_i
);
  typedef logic [MAX_CQ_LOG:0] count_t;

  // Entries that have reached each point on the way through memory.
  count_t spilled_q, stored_q, requested_q, returned_q;
  list_entry_t arrival, next_entry;
  logic [63:0] spill_address;
  logic [4:0] size_log;
  logic has_arrival, has_room, goes_straight, spills, returns;

  function automatic logic [63:0] address_of(count_t count);
    int unsigned slot;
    slot = (NUMBER << settings_i.qp_log) + low_bits(32'(count), size_log);
    return settings_i.list_table + 64'(slot) * LIST_ENTRY_BYTES;
  endfunction

  assign size_log = NUMBER == CQ_TIMER_LIST ? settings_i.cq_log : settings_i.qp_log;
  assign goes_straight = has_arrival && has_room && spilled_q == returned_q;
  assign spills = has_arrival && !goes_straight && write_i.ready;
  assign returns = has_room && read_i.valid;

  always_comb begin
    read_o = '0;
    read_o.take = returns;
    read_o.start = requested_q != stored_q && read_i.ready;
    if (read_o.start) read_o.request = burst_at(address_of(requested_q), 8'd1);

    next_entry = arrival;
    if (returns) next_entry = word_at(read_i.beat.data, address_of(returned_q));
  end

  always_comb begin
    spill_address = '0;
    write_o = '0;
    write_o.take = write_i.valid;
    if (spills) begin
      spill_address = address_of(spilled_q);
      write_o.push = 1'b1;
      write_o.beat = beat_of_burst(spill_address, '0, 8'd1,
                                   beat_t'(arrival) << {spill_address[4:3], 6'b0});
      write_o.beat.strobes = first_lanes(6'(LIST_ENTRY_BYTES)) << spill_address[4:0];
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_n_i) begin
      spilled_q <= '0;
      stored_q <= '0;
      requested_q <= '0;
      returned_q <= '0;
    end else begin
      if (spills) spilled_q <= spilled_q + 1'b1;
      if (write_i.valid) stored_q <= stored_q + 1'b1;
      if (read_o.start) requested_q <= requested_q + 1'b1;
      if (returns) returned_q <= returned_q + 1'b1;
    end
  end

  vb_fifo #(.item_t(list_entry_t)) u_arrivals (
      .clk_i, .rst_n_i,
      .ready_o, .push_i, .item_i(entry_i),
      .valid_o(has_arrival), .pop_i(goes_straight || spills), .item_o(arrival)
  );

  vb_fifo #(.item_t(list_entry_t), .DEPTH(LIST_DEPTH)) u_entries (
      .clk_i, .rst_n_i,
      .ready_o(has_room), .push_i(goes_straight || returns), .item_i(next_entry),
      .valid_o, .pop_i, .item_o(entry_o)
  );

  `VB_ASSERT(keeps_order, goes_straight, !returns)
  `VB_ASSERT(ring_has_room, spills, count_t'(spilled_q - returned_q) >> size_log == '0)
endmodule
