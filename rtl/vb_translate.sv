// Cuts checked pieces at page boundaries and looks up each page's bus address.
module vb_translate
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
#(
    parameter type checked_t = checked_piece_t,
    parameter type part_t = span_t
) (
    input logic clk_i,
    input logic rst_n_i,

    input  logic     piece_valid_i,
    output logic     piece_pop_o,
    input  checked_t piece_i,

    output read_req_t read_o,
    input  read_rsp_t read_i,

    output logic span_valid_o,
    input  logic span_pop_i,
    output part_t span_o
);
  // A span that waits for its page's address.
  typedef struct packed {
    part_t span;
    logic [1:0] lane;  // which 8 bytes of the beat hold the entry
    logic awaits_page;
    logic big_endian;
  } paging_span_t;

  logic [12:0] bytes_split_q, bytes_left;
  logic [63:0] offset, entry_address;
  paging_span_t next_paging, paging;
  logic can_wait, splits, in_memory, is_whole;

  assign splits = piece_valid_i && can_wait && read_i.ready;
  assign bytes_left = piece_i.span.length - bytes_split_q;
  assign offset = piece_i.span.address + 64'(bytes_split_q);
  assign entry_address = piece_i.page_table + (offset >> piece_i.page_log) * PAGE_ENTRY_BYTES;

  assign in_memory = splits && piece_i.span.kind == PIECE_KIND_MEMORY;
  assign read_o.start = in_memory && !piece_i.contiguous;
  assign read_o.request = burst_at(entry_address, 8'd1);

  always_comb begin
    next_paging = '0;
    next_paging.span = piece_i.span;
    is_whole = 1'b1;
    if (in_memory) begin
      next_paging.span.address = offset;
      next_paging.span.length = 13'(smaller(32'(bytes_left), bytes_to_page_end(offset)));
      is_whole = next_paging.span.length == bytes_left;
      next_paging.span.last &= is_whole;
    end
    if (read_o.start) begin
      next_paging.span.address = 64'(low_bits(offset[31:0], piece_i.page_log));
      next_paging.lane = entry_address[4:3];
      next_paging.awaits_page = 1'b1;
      next_paging.big_endian = piece_i.big_endian;
    end
  end

  assign piece_pop_o = splits && is_whole;

  always_ff @(posedge clk_i) begin
    if (!rst_n_i || piece_pop_o) bytes_split_q <= '0;
    else if (splits) bytes_split_q <= bytes_split_q + next_paging.span.length;
  end

  part_t span;
  page_entry_t entry;
  logic has_paging, spans_ready, resolves;

  vb_fifo #(.item_t(paging_span_t), .DEPTH(WAIT_DEPTH)) u_paging (
      .clk_i, .rst_n_i,
      .ready_o(can_wait), .push_i(splits), .item_i(next_paging),
      .valid_o(has_paging), .pop_i(resolves), .item_o(paging)
  );

  assign resolves = has_paging && spans_ready && (!paging.awaits_page || read_i.valid);
  assign read_o.take = resolves && paging.awaits_page;

  always_comb begin
    span  = paging.span;
    entry = '0;
    if (read_o.take && read_i.beat.error) begin
      span.kind  = PIECE_KIND_EMPTY;
      span.fault = FAULT_BUS;
    end else if (read_o.take) begin
      entry = read_i.beat.data[$bits(entry)*paging.lane+:$bits(entry)];
      if (paging.big_endian) entry = reversed(entry);
      span.address += 64'(entry.frame) * AXI_PAGE_BYTES;
    end
  end

  vb_fifo #(.item_t(part_t)) u_spans (
      .clk_i, .rst_n_i,
      .ready_o(spans_ready), .push_i(resolves), .item_i(span),
      .valid_o(span_valid_o), .pop_i(span_pop_i), .item_o(span_o)
  );
endmodule
