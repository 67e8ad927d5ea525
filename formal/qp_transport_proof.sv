// Without a command, a QP's state changes only by an error, and it sends no more reads than its
// limit, whatever its context and the operation.
`include "vb_claim.svh"

module qp_transport_proof
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_qp_rules_pkg::*;
  import verbs_moves_pkg::*;
(
    input settings_t        settings_i,
    input logic      [31:0] ticks_i,
    input qp_operation_t    operation_i,
    input qp_context_t      qp_i
);
  qp_outcome_t outcome;
  state_e from, reached;
  logic runs;

  function automatic logic reads_fit(qp_context_t qp);
    return 5'(qp.read_tail - qp.read_head) <= qp.max_reads_out;
  endfunction

  vb_qp_ops u_ops (
      .settings_i, .ticks_i, .command_i('0), .valid_i(1'b1), .operation_i, .qp_i,
      .outcome_o(outcome)
  );

  assign from = state_e'(qp_i.state);
  assign reached = state_e'(outcome.qp.state);
  assign runs = operation_i.op != QP_OP_COMMAND;

  `VB_CLAIM(moves_only_to_an_error, runs && reached != from, reached inside {SQE, ERR})
  `VB_CLAIM(stays_in_reset_and_err, runs && from inside {RESET, ERR}, reached == from)
  `VB_CLAIM(sqe_needs_unreliable_sends, runs && reached == SQE && from != SQE,
            from inside {RTS, SQD} && qp_i.qp_type != QP_TYPE_RC)
  `VB_CLAIM(keeps_its_type, runs,
            outcome.qp.qp_type == qp_i.qp_type && outcome.qp.exists == qp_i.exists)
  `VB_CLAIM(reads_keep_their_limit, runs && reads_fit(qp_i), reads_fit(outcome.qp))
endmodule
