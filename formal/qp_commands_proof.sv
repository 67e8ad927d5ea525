// Commands move a QP as the table of verbs says, from any context that qp_transport_proof allows.
`include "vb_claim.svh"

module qp_commands_proof
  import vb_spec_pkg::*;
  import vb_qp_rules_pkg::*;
  import vb_qp_commands_pkg::*;
  import verbs_moves_pkg::*;
(
    input qp_context_t        qp_i,
    input modify_qp_command_t command_i,
    input logic         [4:0] qp_log_i,
    input logic         [4:0] cq_log_i
);
  command_result_t result;
  qp_context_t next;
  state_e from, to, reached;
  service_e service;
  logic is_qp, modifies, is_allowed, is_timely, is_accepted;

  assign {result, next} = run_qp_command(qp_i, command_i, qp_log_i, cq_log_i);
  assign from = state_e'(qp_i.state);
  assign to = (command_i.attributes & STATE) != NONE ? state_e'(command_i.state) : from;
  assign reached = state_e'(next.state);
  assign service = qp_i.qp_type == QP_TYPE_RC ? RC : qp_i.qp_type == QP_TYPE_UC ? UC :
      command_i.number < 2 ? SPECIAL : UD;

  assign is_qp = qp_i.exists && qp_i.qp_type != QP_TYPE_SRQ && from <= ERR &&
      !(service == RC && from == SQE) && (command_i.number >= 2 || service == SPECIAL);
  assign modifies = is_qp && command_i.opcode == COMMAND_OPCODE_MODIFY_QP;
  assign is_allowed = is_legal(from, to) && mask_fits(service, from, to, command_i.attributes);
  // The state that the caller assumes must be right, and a QP in SQD must have drained.
  assign is_timely =
      ((command_i.attributes & CUR_STATE) == NONE || command_i.current_state == qp_i.state) &&
      !(from == SQD && qp_i.draining && to inside {RTS, SQD});
  assign is_accepted = result.status == COMMAND_STATUS_OK;

  `VB_CLAIM(refuses_an_illegal_move, modifies && !is_legal(from, to),
            result.status == COMMAND_STATUS_BAD_TRANSITION)
  `VB_CLAIM(refuses_a_wrong_mask, modifies && is_legal(from, to) && !is_allowed,
            result.status == COMMAND_STATUS_BAD_ATTRIBUTES)
  `VB_CLAIM(refuses_an_untimely_move, modifies && is_allowed && !is_timely,
            result.status == COMMAND_STATUS_BAD_TRANSITION)
  `VB_CLAIM(takes_the_rest_but_for_values, modifies && is_allowed && is_timely,
            is_accepted || result.status inside {COMMAND_STATUS_BAD_VALUE, COMMAND_STATUS_BUSY})
  `VB_CLAIM(can_always_be_stopped, modifies && is_allowed && to inside {RESET, ERR}, is_accepted)
  `VB_CLAIM(reaches_the_state_asked_for, modifies && is_accepted, reached == to)
  `VB_CLAIM(waits_only_to_leave_sqe, modifies && result.status == COMMAND_STATUS_BUSY,
            from == SQE && to == RTS && (qp_i.sq_flush != FLUSH_NONE || qp_i.on_retire_list))
  `VB_CLAIM(refusal_changes_nothing, !is_accepted, next == qp_i)
  `VB_CLAIM(keeps_its_type, qp_i.exists, next.qp_type == qp_i.qp_type)
  `VB_CLAIM(others_keep_the_state, is_qp && !modifies && next.exists, reached == from)
  `VB_CLAIM(starts_in_reset, !qp_i.exists && next.exists && next.qp_type != QP_TYPE_SRQ,
            reached == RESET && (command_i.number >= 2 || next.qp_type == QP_TYPE_UD))
endmodule
