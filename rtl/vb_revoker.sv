// Invalidates the key that an inbound send names, before its last packet is written. Earlier jobs
// land before this one commits, and later ones wait for it; that leaves outbound payload which has
// passed its key check. Reading that waits for nothing but memory, so receive may wait for it.
module vb_revoker
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
(
    input logic        clk_i,
    input logic        rst_n_i,
    input logic [15:0] packets_cut_i,
    input logic [15:0] packets_packed_i,

    // The job at the head of the writer's queue.
    input  logic job_valid_i,
    input  logic job_pop_i,
    input  job_t job_i,
    output logic holds_o,
    output logic refused_o,

    output logic        change_valid_o,
    input  logic        change_pop_i,
    output revocation_t change_o,
    input  logic        changed_push_i,
    input  key_change_t changed_i
);
  change_phase_e phase_q;
  logic [15:0] packets_mark_q;
  logic failed_q;

  revocation_t question, answer;
  logic revokes, begins, answered;

  assign revokes = job_valid_i && job_i.barrier && job_i.kind == JOB_KIND_REQUEST;
  assign begins = revokes && phase_q == CHANGE_IDLE;
  assign holds_o = revokes && phase_q != CHANGE_DONE;
  assign refused_o = phase_q == CHANGE_DONE && failed_q;

  always_comb begin
    question = '0;
    question.key = job_i.immediate;
    question.user.qpn = qpn_t'(job_i.qpn);
    question.user.pd = job_i.pd;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_n_i || job_pop_i) begin
      phase_q <= CHANGE_IDLE;
    end else if (begins) begin
      phase_q <= CHANGE_ASKING;
    end else if (answered) begin
      failed_q <= answer.failed;
      packets_mark_q <= packets_cut_i;
      phase_q <= CHANGE_DRAINING;
    end else if (phase_q == CHANGE_DRAINING && has_reached(packets_packed_i, packets_mark_q)) begin
      phase_q <= CHANGE_DONE;
    end
  end

  vb_errand #(.item_t(revocation_t)) u_changer (
      .clk_i, .rst_n_i,
      .ask_i(begins), .question_i(question), .answered_o(answered), .answer_o(answer),
      .valid_o(change_valid_o), .pop_i(change_pop_i), .item_o(change_o),
      .push_i(changed_push_i), .item_i(revocation_t'(changed_i))
  );
endmodule
