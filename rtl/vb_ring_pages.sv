// The pages of rings that are reached through a page list. Each user holds the address of one page,
// and waits out a memory read when it needs another. A contiguous ring never comes here.
module vb_ring_pages
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
(
    input logic clk_i,
    input logic rst_n_i,
    input logic forget_i,  // a command has ended, so a list may have gone

    input  page_miss_t misses_i[RING_USERS],
    output ring_page_t pages_o [RING_USERS],

    output read_req_t read_o,
    input  read_rsp_t read_i
);
  typedef logic [$bits(ring_user_e)-1:0] user_t;

  logic [RING_USERS-1:0] wanted;
  user_t next_user, answered_user;
  logic unused_asked_ready, unused_has_asked;

  always_comb begin
    next_user = '0;
    for (int user = RING_USERS - 1; user >= 0; user--) begin
      if (wanted[user]) next_user = user_t'(user);
    end
  end

  assign read_o.start = wanted != '0 && read_i.ready;
  assign read_o.request = burst_at(pages_o[next_user].entry_address, 8'd1);
  assign read_o.take = read_i.valid;

  vb_fifo #(.item_t(user_t), .DEPTH(SHORT_DEPTH), .PUSHES_BACK(1'b0)) u_asked (
      .clk_i, .rst_n_i,
      .ready_o(unused_asked_ready), .push_i(read_o.start), .item_i(next_user),
      .valid_o(unused_has_asked), .pop_i(read_o.take), .item_o(answered_user)
  );

  for (genvar user = 0; user < RING_USERS; user++) begin : g_user
    ring_page_t page_q;
    logic busy_q;  // from its miss until the entry has come
    logic wanted_q;  // and not yet asked for

    assign pages_o[user] = page_q;
    assign wanted[user]  = wanted_q;

    always_ff @(posedge clk_i) begin
      if (!rst_n_i) begin
        page_q   <= '0;
        busy_q   <= 1'b0;
        wanted_q <= 1'b0;
      end else if (misses_i[user].valid && !busy_q) begin
        page_q.known <= 1'b0;
        page_q.entry_address <= misses_i[user].entry_address;
        busy_q <= 1'b1;
        wanted_q <= 1'b1;
      end else if (read_i.valid && answered_user == user_t'(user)) begin
        page_q.known <= 1'b1;
        page_q.frame <= 52'(word_at(read_i.beat.data, page_q.entry_address) >> 12);
        busy_q <= 1'b0;
      end else begin
        if (forget_i) page_q.known <= 1'b0;
        if (read_o.start && next_user == user_t'(user)) wanted_q <= 1'b0;
      end
    end
  end
endmodule
