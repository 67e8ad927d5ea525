// MODIFY_QP: the moves of the QP state machine, and the attributes that each takes.
package vb_qp_modify_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_qp_rules_pkg::*;
  import vb_qp_state_pkg::*;

  typedef logic [$bits(qp_attribute_e)-1:0] attributes_t;

  // The attributes of all types of QP together. Each type takes those that it has.
  typedef struct packed {
    logic legal;
    attributes_t required;
    attributes_t optional;
  } move_t;

  localparam logic [3:0] MIN_MTU_LOG = 4'd8;
  localparam logic [3:0] MAX_MTU_LOG = 4'd12;

  localparam attributes_t FOR_RETRIES = QP_ATTRIBUTE_TIMEOUT | QP_ATTRIBUTE_RETRY_COUNT |
      QP_ATTRIBUTE_RNR_RETRY | QP_ATTRIBUTE_MAX_READS_OUT;
  localparam attributes_t FOR_RESPONSES = QP_ATTRIBUTE_MAX_READS_IN | QP_ATTRIBUTE_MIN_RNR_TIMER;
  localparam attributes_t FOR_PEER = QP_ATTRIBUTE_PATH | QP_ATTRIBUTE_MTU | QP_ATTRIBUTE_PEER_QPN |
      QP_ATTRIBUTE_RECEIVE_PSN;
  localparam attributes_t FOR_PATHS = QP_ATTRIBUTE_ALTERNATE_PATH | QP_ATTRIBUTE_MIGRATION;
  localparam attributes_t FOR_KEYS = QP_ATTRIBUTE_PKEY_INDEX | QP_ATTRIBUTE_QKEY |
      QP_ATTRIBUTE_ACCESS;
  localparam attributes_t TO_RTS = QP_ATTRIBUTE_CURRENT_STATE | QP_ATTRIBUTE_QKEY |
      QP_ATTRIBUTE_ACCESS;
  localparam attributes_t IN_RTS = TO_RTS | FOR_PATHS | QP_ATTRIBUTE_MIN_RNR_TIMER;
  localparam attributes_t IN_SQD = FOR_KEYS | FOR_PATHS | FOR_RETRIES | FOR_RESPONSES |
      QP_ATTRIBUTE_PATH;

  function automatic move_t move_between(qp_state_e from, qp_state_e to, logic is_reliable);
    if (to == QP_STATE_RESET) return '{1'b1, '0, '0};
    if (to == QP_STATE_ERR) return '{from != QP_STATE_RESET, '0, '0};
    case ({from, to})
      {QP_STATE_RESET, QP_STATE_INIT}: return '{1'b1, FOR_KEYS | QP_ATTRIBUTE_PORT, '0};
      {QP_STATE_INIT, QP_STATE_INIT}: return '{1'b1, '0, FOR_KEYS | QP_ATTRIBUTE_PORT};
      {QP_STATE_INIT, QP_STATE_RTR}:
      return '{1'b1, FOR_PEER | FOR_RESPONSES, FOR_KEYS | QP_ATTRIBUTE_ALTERNATE_PATH};
      {QP_STATE_RTR, QP_STATE_RTS}: return '{1'b1, QP_ATTRIBUTE_SEND_PSN | FOR_RETRIES, IN_RTS};
      {QP_STATE_RTS, QP_STATE_RTS}, {QP_STATE_SQD, QP_STATE_RTS}: return '{1'b1, '0, IN_RTS};
      {QP_STATE_RTS, QP_STATE_SQD}: return '{1'b1, '0, QP_ATTRIBUTE_NOTIFY_DRAINED};
      {QP_STATE_SQD, QP_STATE_SQD}:
      return '{1'b1, '0, is_reliable ? IN_SQD | QP_ATTRIBUTE_PORT : IN_SQD};
      {QP_STATE_SQE, QP_STATE_RTS}: return '{1'b1, '0, TO_RTS};
      default: return '0;
    endcase
  endfunction

  function automatic attributes_t attributes_of(qp_type_e qp_type, logic is_special);
    attributes_t lacks;
    lacks = qp_type == QP_TYPE_RC ? '0 : FOR_RETRIES | FOR_RESPONSES;
    lacks |= qp_type == QP_TYPE_UD ? FOR_PEER | FOR_PATHS | QP_ATTRIBUTE_ACCESS : QP_ATTRIBUTE_QKEY;
    if (is_special) lacks |= QP_ATTRIBUTE_PORT;
    return ~lacks;
  endfunction

  function automatic logic gives(logic [31:0] attributes, qp_attribute_e attribute);
    return (attributes_t'(attributes) & attribute) != '0;
  endfunction

  function automatic logic values_fit(modify_qp_command_t command, logic has_alternate);
    logic [31:0] given;
    logic loads_alternate, can_rearm;
    given = command.attributes;
    loads_alternate = gives(given, QP_ATTRIBUTE_ALTERNATE_PATH);
    can_rearm = command.migration == MIGRATION_REARM && (has_alternate || loads_alternate);
    return !(gives(given, QP_ATTRIBUTE_PORT) && 32'(command.port) != PORT_NUMBER) &&
        !(gives(given, QP_ATTRIBUTE_PKEY_INDEX) && 32'(command.pkey_index) >= PKEYS) &&
        !(loads_alternate && 32'(command.alternate_pkey_index) >= PKEYS) &&
        !(gives(given, QP_ATTRIBUTE_MTU) &&
          !(command.mtu_log inside {[MIN_MTU_LOG : MAX_MTU_LOG]})) &&
        !(gives(given, QP_ATTRIBUTE_MAX_READS_IN) && 32'(command.max_reads_in) > MAX_READS) &&
        !(gives(given, QP_ATTRIBUTE_MAX_READS_OUT) && 32'(command.max_reads_out) > MAX_READS) &&
        !(gives(given, QP_ATTRIBUTE_MIGRATION) && command.migration != MIGRATION_MIGRATED &&
          !can_rearm);
  endfunction

  function automatic command_status_e judge_move(qp_context_t qp, modify_qp_command_t command,
                                                 qp_state_e to);
    move_t move;
    attributes_t own, ignored;
    move = move_between(qp.state, to, qp.qp_type == QP_TYPE_RC);
    own = attributes_of(qp.qp_type, role_of(command.number) != QP_ROLE_PLAIN);
    ignored = move.optional & own | QP_ATTRIBUTE_STATE;

    if (!move.legal) return COMMAND_STATUS_BAD_TRANSITION;
    if ((command.attributes & ~32'(ignored)) != 32'(attributes_t'(move.required & own)))
      return COMMAND_STATUS_BAD_ATTRIBUTES;
    if (gives(command.attributes, QP_ATTRIBUTE_CURRENT_STATE) && command.current_state != qp.state)
      return COMMAND_STATUS_BAD_TRANSITION;
    if (qp.state == QP_STATE_SQD && qp.draining && is_sending(to))
      return COMMAND_STATUS_BAD_TRANSITION;
    return values_fit(command, qp.has_alternate) ? COMMAND_STATUS_OK : COMMAND_STATUS_BAD_VALUE;
  endfunction

  // A migration comes first, so that one command can also load the next alternate path.
  function automatic qp_context_t set_paths(qp_context_t qp, modify_qp_command_t command);
    if (gives(command.attributes, QP_ATTRIBUTE_MIGRATION)) begin
      if (command.migration == MIGRATION_MIGRATED && qp.migration == MIGRATION_ARMED)
        qp = migrate(qp);
      qp.migration = command.migration;
    end
    if (gives(command.attributes, QP_ATTRIBUTE_PKEY_INDEX)) qp.pkey_index = command.pkey_index[1:0];
    if (gives(command.attributes, QP_ATTRIBUTE_PATH)) begin
      qp.peer_mac = command.peer_mac;
      qp.peer_ipv4 = command.peer_ipv4;
      qp.traffic_class = command.traffic_class;
      qp.hop_limit = command.hop_limit;
    end
    if (gives(command.attributes, QP_ATTRIBUTE_ALTERNATE_PATH)) begin
      qp.alternate_mac = command.alternate_mac;
      qp.alternate_ipv4 = command.alternate_ipv4;
      qp.alternate_traffic_class = command.alternate_traffic_class;
      qp.alternate_hop_limit = command.alternate_hop_limit;
      qp.alternate_pkey_index = command.alternate_pkey_index[1:0];
      qp.alternate_timeout = command.alternate_timeout;
      qp.has_alternate = 1'b1;
    end
    return qp;
  endfunction

  function automatic qp_context_t set_attributes(qp_context_t qp, modify_qp_command_t command);
    logic [31:0] given;
    given = command.attributes;
    if (gives(given, QP_ATTRIBUTE_QKEY)) begin
      qp.qkey = command.number == GSI_QPN ? GSI_QKEY : command.qkey;
      qp.mtu_log = MAX_MTU_LOG;
    end
    if (gives(given, QP_ATTRIBUTE_ACCESS)) qp.access = command.access & ~4'(RIGHT_LOCAL_WRITE);
    if (gives(given, QP_ATTRIBUTE_MIN_RNR_TIMER)) qp.min_rnr_timer = command.min_rnr_timer;
    if (gives(given, QP_ATTRIBUTE_MAX_READS_IN)) qp.max_reads_in = command.max_reads_in;
    // These three come together.
    if (gives(given, QP_ATTRIBUTE_RECEIVE_PSN)) begin
      qp.peer_qpn = command.peer_qpn;
      qp.mtu_log = command.mtu_log;
      qp.expected_psn = command.receive_psn;
      qp.committed_psn = command.receive_psn;
      qp.inbound_end_psn = command.receive_psn;
    end
    if (gives(given, QP_ATTRIBUTE_TIMEOUT)) qp.timeout = command.timeout;
    if (gives(given, QP_ATTRIBUTE_RETRY_COUNT)) qp.retry_count = command.retry_count;
    if (gives(given, QP_ATTRIBUTE_RNR_RETRY)) qp.rnr_retry = command.rnr_retry;
    if (gives(given, QP_ATTRIBUTE_MAX_READS_OUT)) qp.max_reads_out = command.max_reads_out;
    if (gives(given, QP_ATTRIBUTE_SEND_PSN)) qp = start_psns(qp, command.send_psn);
    return qp;
  endfunction

  function automatic qp_context_t enter_state(qp_context_t qp, qp_state_e state, logic notifies);
    if (state == QP_STATE_RESET) begin
      qp = in_reset(qp);
    end else if (state == QP_STATE_ERR) begin
      qp = enter_error(qp, EVENT_TYPE_NONE);
      if (qp.responder_phase == RESPONDER_PHASE_CLOSED) qp.responder_phase = RESPONDER_PHASE_ENDED;
    end else if (qp.state == QP_STATE_SQE) begin
      qp.state = state;
      qp.halt  = HALT_RECOVERING;
      qp.notices_owed &= ~notice_bit(EVENT_TYPE_SQ_FAILED);
    end else if (qp.state != state) begin
      qp.state = state;
      qp.draining = state == QP_STATE_SQD;
      qp.notify_drained = notifies;
    end
    return qp;
  endfunction

  function automatic with_result_t modify_qp(qp_context_t qp, modify_qp_command_t command);
    plain_result_t result;
    qp_state_e state;
    logic notifies;
    state = gives(command.attributes, QP_ATTRIBUTE_STATE) ? command.state : qp.state;
    notifies = gives(command.attributes, QP_ATTRIBUTE_NOTIFY_DRAINED) && command.notify_drained;
    // It drains on leaving SQE too, so that no SQ_FAILED follows the answer.
    result = result_of(
        judge_move(qp, command, state),
        state == QP_STATE_RESET || state >= QP_STATE_SQD || qp.state == QP_STATE_SQE
    );
    if (result.status != COMMAND_STATUS_OK) return '{command_result_t'(result), qp};

    // Not every format shows where the posts to a QP in SQE end and the later ones begin.
    if (qp.state == QP_STATE_SQE && state == QP_STATE_RTS &&
        (qp.sq_flush != FLUSH_NONE || qp.on_retire_list))
      return '{command_result_t'(result_of(COMMAND_STATUS_BUSY, 1'b0)), qp};
    qp = enter_state(set_attributes(set_paths(qp, command), command), state, notifies);
    return '{command_result_t'(result), qp};
  endfunction
endpackage
