// vb_arbiter grants one client that asks, and lets none wait for more than one turn of each other.
`include "vb_claim.svh"

module arbiter_proof #(
    parameter int unsigned CLIENTS = 2
) (
    input logic               clk_i,
    input logic               rst_n_i,
    input logic               enable_i,
    input logic [CLIENTS-1:0] requests_i
);
  logic was_reset_q = 1'b0;
  logic [$clog2(CLIENTS)-1:0] winner, watched_q;  // it starts as any client, and stays that one
  logic [CLIENTS-1:0] grants, overtook_q;  // those that were granted while the watched one asked
  logic waits;

  vb_arbiter #(.CLIENTS(CLIENTS)) u_arbiter (
      .clk_i, .rst_n_i, .enable_i, .requests_i, .grants_o(grants), .winner_o(winner)
  );

  assign waits = 32'(watched_q) < CLIENTS && requests_i[watched_q] && !grants[watched_q];

  always_ff @(posedge clk_i) begin
    if (!was_reset_q) watched_q <= $bits(watched_q)'(requests_i);
    overtook_q <= rst_n_i && waits ? overtook_q | grants : '0;
    if (!rst_n_i) was_reset_q <= 1'b1;
  end

  `VB_CLAIM(grants_only_the_winner, was_reset_q && grants != '0, grants == CLIENTS'(1) << winner)
  `VB_CLAIM(grants_only_requests, was_reset_q, (grants & ~requests_i) == '0)
  `VB_CLAIM(grants_whenever_it_can, was_reset_q, (grants != '0) == (enable_i && requests_i != '0))
  `VB_CLAIM(none_overtakes_twice, was_reset_q && waits && overtook_q != '0,
            (grants & overtook_q) == '0)

  // This makes the claims inductive: a client that has overtaken is behind the watched one.
  logic [CLIENTS-1:0] later, lower, ahead;

  assign later = u_arbiter.later_q;
  assign lower = ~('1 << watched_q);
  assign ahead = later[watched_q] ? later & lower : later | lower;
  `VB_CLAIM(turns_go_round, was_reset_q,
            (later << 1 & ~later) == '0 && (overtook_q == '0 ||
            (32'(watched_q) < CLIENTS && (overtook_q & ahead) == '0 && !overtook_q[watched_q])))
endmodule
