// The two queues of a block that has one errand at a time with a context unit, so both have room.
module vb_errand
  import vb_spec_pkg::*;
#(
    parameter type item_t = logic
) (
    input logic clk_i,
    input logic rst_n_i,

    // The block's side. It takes an answer in the cycle in which it is offered.
    input  logic  ask_i,
    input  item_t question_i,
    output logic  answered_o,
    output item_t answer_o,

    // The unit's side.
    output logic  valid_o,
    input  logic  pop_i,
    output item_t item_o,
    input  logic  push_i,
    input  item_t item_i
);
  logic unused_requests_ready, unused_answers_ready;

  vb_fifo #(.item_t(item_t), .DEPTH(SINGLE_DEPTH), .PUSHES_BACK(1'b0)) u_requests (
      .clk_i, .rst_n_i,
      .ready_o(unused_requests_ready), .push_i(ask_i), .item_i(question_i),
      .valid_o, .pop_i, .item_o
  );

  vb_fifo #(.item_t(item_t), .DEPTH(SINGLE_DEPTH), .PUSHES_BACK(1'b0)) u_answers (
      .clk_i, .rst_n_i,
      .ready_o(unused_answers_ready), .push_i, .item_i,
      .valid_o(answered_o), .pop_i(answered_o), .item_o(answer_o)
  );
endmodule
