// What a responder sends: the answers to reads and atomics, in turns like requests, and then what
// it owes.
package vb_replies_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
  import vb_qp_rules_pkg::*;
  import vb_qp_state_pkg::*;

  function automatic with_fetch_t replies_begin_turn(qp_context_t qp, qpn_t qpn,
                                                     settings_t settings);
    send_turn_t turn;
    fetch_t fetch;
    logic [15:0] requests;
    requests = qp.inbound_written - qp.inbound_cursor;

    fetch = '0;
    fetch.ring.address = read_table_of(settings, qpn);
    fetch.ring.size_log = 5'(INBOUND_RING_LOG);
    fetch.ring.kind = RING_KIND_INBOUND;
    fetch.qpn = qpn;
    fetch.cursor = 32'(qp.inbound_cursor);
    fetch.beats = 8'(smaller(32'(requests), MAX_READS));
    fetch.bounded = 1'b1;

    // Each request brings its own first PSN, so the turn counts packets from 0.
    turn = '0;
    turn.user = '{qpn: qpn, pd: qp.pd, privileged: qp.privileged};
    turn.psn = qp.inbound_packets;
    turn.cursor = 32'(qp.inbound_cursor);
    turn.mtu_log = qp.mtu_log;
    turn.responds = 1'b1;
    return '{turn, fetch, qp};
  endfunction

  function automatic qp_context_t replies_end_turn(qp_context_t qp, turn_report_t report);
    logic [15:0] progress;
    progress = report.cursor[15:0] - qp.inbound_cursor;
    // The cursor has jumped ahead if the table was dropped meanwhile.
    if (!is_replying(qp.state, qp.responder_phase) || $signed(progress) < 0) return qp;
    qp.inbound_cursor  = report.cursor[15:0];
    qp.inbound_packets = psn_distance(report.wqe_psn, report.psn);
    return qp;
  endfunction

  function automatic with_verdict_t replies_gate(qp_context_t qp, tx_packet_t packet);
    if (!is_replying(qp.state, qp.responder_phase) || packet.cursor != 32'(qp.inbound_head))
      return '{1'b0, qp};
    if (packet.status != STATUS_SUCCESS || packet.fault != FAULT_NONE) begin
      qp = drop_inbound_reads(qp);
      qp = close_responder(qp, packet.fault == FAULT_KEY ? REPLY_REMOTE_ACCESS : REPLY_REMOTE_OP);
      // With a status, the request itself could not be read, so no NAK can name its PSN.
      if (packet.status != STATUS_SUCCESS) qp.responder_phase = RESPONDER_PHASE_ENDED;
      else qp.committed_psn = packet.transport.psn;
      return '{1'b0, qp};
    end
    if (ends_message(packet.transport.opcode)) begin
      qp.inbound_head += 16'd1;
      qp.reads_in -= 5'(!packet.duplicate);
    end
    return '{!packet.unanswered, qp};
  endfunction

  function automatic transport_t acknowledgement(qp_context_t qp);
    transport_t transport;
    transport = '0;
    transport.opcode = BTH_OPCODE_ACKNOWLEDGE;
    transport.psn = qp.committed_psn - 24'(qp.reply_owed == REPLY_ACK);
    transport.msn = qp.committed_msn;
    transport.aeth_kind = qp.reply_owed == REPLY_ACK ? AETH_KIND_ACK :
        qp.reply_owed == REPLY_RNR ? AETH_KIND_RNR : AETH_KIND_NAK;
    case (qp.reply_owed)
      REPLY_ACK: transport.aeth_code = 5'(AETH_NO_CREDITS);
      REPLY_RNR: transport.aeth_code = qp.min_rnr_timer;
      REPLY_SEQUENCE: transport.aeth_code = NAK_CODE_SEQUENCE;
      REPLY_INVALID_REQUEST: transport.aeth_code = NAK_CODE_INVALID_REQUEST;
      REPLY_REMOTE_ACCESS: transport.aeth_code = NAK_CODE_REMOTE_ACCESS;
      default: transport.aeth_code = NAK_CODE_REMOTE_OP;
    endcase
    return transport;
  endfunction

  function automatic qp_context_t reply_sent(qp_context_t qp);
    qp.reply_owed = REPLY_NONE;
    if (qp.responder_phase == RESPONDER_PHASE_CLOSED) qp.responder_phase = RESPONDER_PHASE_ENDED;
    return qp;
  endfunction
endpackage
