// Takes the work lists' entries to their rings in host memory, and back. A list asks for an entry
// only once it has room for it, so no list can hold up another.
`include "vb_assert.svh"

module vb_spill
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
(
    input logic      clk_i,
    input logic      rst_n_i,
    input settings_t settings_i,

    input  list_needs_t             needs_i   [LISTS],
    output logic        [LISTS-1:0] spills_o,
    output logic        [LISTS-1:0] stored_o,
    output logic        [LISTS-1:0] requests_o,
    output logic        [LISTS-1:0] returns_o,
    output list_entry_t             returned_o,

    output read_req_t  read_o,
    input  read_rsp_t  read_i,
    output write_req_t write_o,
    input  write_rsp_t write_i
);
  typedef logic [$clog2(LISTS)-1:0] list_t;

  typedef struct packed {
    list_t requester;
    logic [4:0] lane;
  } load_t;

  function automatic logic [4:0] size_log_of(list_t list);
    return 32'(list) == CQ_TIMER_LIST ? settings_i.cq_log : settings_i.qp_log;
  endfunction

  function automatic logic [63:0] address_of(list_t list, list_count_t count);
    int unsigned slot;
    slot = (32'(list) << settings_i.qp_log) + low_bits(32'(count), size_log_of(list));
    return page_start(settings_i.list_table) + 64'(slot) * LIST_ENTRY_BYTES;
  endfunction

  logic [LISTS-1:0] to_spill, to_request;

  for (genvar list = 0; list < LISTS; list++) begin : g_list
    assign to_spill[list]   = needs_i[list].to_spill;
    assign to_request[list] = needs_i[list].to_request;
  end

  // Out.

  list_t spiller, stored;
  logic [63:0] spill_address;
  logic can_store, unused_has_store;

  vb_arbiter #(.CLIENTS(LISTS)) u_spillers (
      .clk_i, .rst_n_i,
      .enable_i(can_store && write_i.ready), .requests_i(to_spill),
      .grants_o(spills_o), .winner_o(spiller)
  );

  always_comb begin
    spill_address = '0;
    write_o = '0;
    write_o.take = write_i.valid;
    if (spills_o != '0) begin
      spill_address = address_of(spiller, needs_i[spiller].spilled);
      write_o.push = 1'b1;
      write_o.beat = beat_of_burst(spill_address, '0, 8'd1,
                                   beat_t'(needs_i[spiller].arrival) << {spill_address[4:0], 3'b0});
      write_o.beat.strobes = first_lanes(6'(LIST_ENTRY_BYTES)) << spill_address[4:0];
    end
  end

  vb_fifo #(.item_t(list_t), .DEPTH(WRITE_RESPONSE_DEPTH)) u_stores (
      .clk_i, .rst_n_i,
      .ready_o(can_store), .push_i(write_o.push), .item_i(spiller),
      .valid_o(unused_has_store), .pop_i(write_i.valid), .item_o(stored)
  );

  assign stored_o = write_i.valid ? LISTS'(1) << stored : '0;

  // Back.

  list_t requester;
  load_t requested, loaded;
  logic [63:0] request_address;
  logic can_load, unused_has_load;

  vb_arbiter #(.CLIENTS(LISTS)) u_requesters (
      .clk_i, .rst_n_i,
      .enable_i(can_load && read_i.ready), .requests_i(to_request),
      .grants_o(requests_o), .winner_o(requester)
  );

  always_comb begin
    request_address = '0;
    if (requests_o != '0) request_address = address_of(requester, needs_i[requester].requested);
  end

  assign requested = '{requester: requester, lane: request_address[4:0]};
  assign read_o.start = requests_o != '0;
  assign read_o.request = burst_at(request_address, 8'd1);
  assign read_o.take = read_i.valid;

  vb_fifo #(.item_t(load_t), .DEPTH(WAIT_DEPTH)) u_loads (
      .clk_i, .rst_n_i,
      .ready_o(can_load), .push_i(read_o.start), .item_i(requested),
      .valid_o(unused_has_load), .pop_i(read_i.valid), .item_o(loaded)
  );

  assign returns_o  = read_i.valid ? LISTS'(1) << loaded.requester : '0;
  assign returned_o = half_word_at(read_i.beat.data, 64'(loaded.lane));

  `VB_ASSERT(ring_has_room, write_o.push,
             list_count_t'(needs_i[spiller].spilled - needs_i[spiller].requested) >>
             size_log_of(spiller) == '0)
endmodule
