// Makes the change to a key that a send WQE asks for, one at a time. The WQE may complete only once
// all that had passed a key check before the change has left the pipelines.
module vb_binder
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
(
    input logic     clk_i,
    input logic     rst_n_i,
    input tallies_t entered_i,
    input tallies_t left_i,

    input  logic      work_valid_i,
    output logic      work_pop_o,
    input  key_work_t work_i,

    output logic        change_valid_o,
    input  logic        change_pop_i,
    output key_change_t change_o,
    input  logic        changed_push_i,
    input  key_change_t changed_i,

    output logic        finished_valid_o,
    input  logic        finished_pop_i,
    output retirement_t finished_o
);
  change_phase_e phase_q;
  logic [15:0] packets_mark_q, jobs_mark_q;
  logic failed_q;

  key_change_t question, answer;
  retirement_t finished;
  logic begins, answered, binds, packets_are_out, jobs_are_out, can_finish;

  assign begins = phase_q == CHANGE_IDLE && work_valid_i;
  assign binds = answered && answer.step == KEY_STEP_PIN && !answer.failed;
  assign packets_are_out = has_reached(left_i[STREAM_PACKETS], packets_mark_q);
  assign jobs_are_out = has_reached(left_i[STREAM_JOBS], jobs_mark_q);
  assign work_pop_o = phase_q == CHANGE_DONE && can_finish;

  always_comb begin
    question = binds ? answer : work_i.change;
    if (binds) question.step = KEY_STEP_BIND;

    finished = work_i.retirement;
    finished.failed = failed_q;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_n_i || work_pop_o) begin
      phase_q <= CHANGE_IDLE;
    end else if (begins) begin
      phase_q <= CHANGE_ASKING;
    end else if (answered && !binds) begin
      failed_q <= answer.failed;
      packets_mark_q <= entered_i[STREAM_PACKETS];
      jobs_mark_q <= entered_i[STREAM_JOBS];
      phase_q <= CHANGE_DRAINING;
    end else if (phase_q == CHANGE_DRAINING) begin
      // A mark that is passed follows its count, which could otherwise run half a lap ahead.
      if (packets_are_out) packets_mark_q <= left_i[STREAM_PACKETS];
      if (jobs_are_out) jobs_mark_q <= left_i[STREAM_JOBS];
      if (packets_are_out && jobs_are_out) phase_q <= CHANGE_DONE;
    end
  end

  vb_errand #(.item_t(key_change_t)) u_changer (
      .clk_i, .rst_n_i,
      .ask_i(begins || binds), .question_i(question), .answered_o(answered), .answer_o(answer),
      .valid_o(change_valid_o), .pop_i(change_pop_i), .item_o(change_o),
      .push_i(changed_push_i), .item_i(changed_i)
  );

  vb_fifo #(.item_t(retirement_t), .DEPTH(SINGLE_DEPTH)) u_finished (
      .clk_i, .rst_n_i,
      .ready_o(can_finish), .push_i(work_pop_o), .item_i(finished),
      .valid_o(finished_valid_o), .pop_i(finished_pop_i), .item_o(finished_o)
  );
endmodule
