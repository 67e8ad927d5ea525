// What a responder sends: read responses, in turns like requests, and then what it owes.
package vb_replies_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
  import vb_qp_rules_pkg::*;
  import vb_qp_state_pkg::*;

  function automatic void replies_begin_turn(input qp_context_t qp, input logic [23:0] qpn,
                                             input settings_t settings, output send_turn_t turn,
                                             output fetch_t fetch);
    cursor_t requests;
    requests = qp.inbound_written - qp.inbound_cursor;

    fetch = '0;
    fetch.ring.address = read_table_of(settings, qpn);
    fetch.ring.size_log = 5'($clog2(READ_TABLE_BYTES_PER_QP));
    fetch.ring.kind = RING_KIND_INBOUND;
    fetch.qpn = qpn;
    fetch.cursor = qp.inbound_cursor;
    fetch.beats = 8'(smaller(32'(requests), MAX_READS));
    fetch.bounded = 1'b1;

    // Each request brings its own first PSN, so the turn counts packets from 0.
    turn = '0;
    turn.qpn = qpn;
    turn.pd = qp.pd;
    turn.psn = qp.inbound_packets;
    turn.cursor = qp.inbound_cursor;
    turn.mtu_log = qp.mtu_log;
    turn.responds = 1'b1;
  endfunction

  function automatic void replies_end_turn(inout qp_context_t qp, input turn_report_t report);
    cursor_t progress;
    progress = report.cursor - qp.inbound_cursor;
    // The cursor has jumped ahead if the table was dropped meanwhile.
    if (!is_receiving(qp.state) || $signed(progress) < 0) return;
    qp.inbound_cursor  = report.cursor;
    qp.inbound_packets = psn_distance(report.wqe_psn, report.psn);
  endfunction

  function automatic void replies_gate(inout qp_context_t qp, input tx_packet_t packet,
                                       inout logic passes);
    if (!is_receiving(qp.state) || packet.cursor != qp.inbound_head) return;
    if (packet.status != STATUS_SUCCESS || packet.fault != FAULT_NONE) begin
      drop_inbound_reads(qp);
      qp.responder_phase = RESPONDER_PHASE_CLOSED;
      qp.reply_owed = packet.fault == FAULT_KEY ? REPLY_REMOTE_ACCESS : REPLY_REMOTE_OP;
      // With a status, the request itself could not be read, and its PSN is not known.
      if (packet.status == STATUS_SUCCESS) qp.committed_psn = packet.transport.psn;
      return;
    end
    if (ends_message(packet.transport.opcode)) begin
      qp.inbound_head += 16'd1;
      qp.reads_in -= 5'(!packet.duplicate);
    end
    passes = 1'b1;
  endfunction

  function automatic frame_t replies_acknowledge(inout qp_context_t qp, input logic [23:0] qpn);
    frame_t frame;
    event_type_e failure;
    frame = frame_to_peer(qp, qpn);
    frame.transport.opcode = BTH_OPCODE_ACKNOWLEDGE;
    frame.transport.psn = qp.committed_psn - 24'(qp.reply_owed == REPLY_ACK);
    frame.transport.msn = qp.committed_msn;
    frame.transport.aeth_kind = AETH_KIND_NAK;
    failure = EVENT_TYPE_NONE;
    case (qp.reply_owed)
      REPLY_ACK: begin
        frame.transport.aeth_kind = AETH_KIND_ACK;
        frame.transport.aeth_code = 5'(AETH_NO_CREDITS);
      end
      REPLY_RNR: begin
        frame.transport.aeth_kind = AETH_KIND_RNR;
        frame.transport.aeth_code = qp.min_rnr_timer;
      end
      REPLY_SEQUENCE: frame.transport.aeth_code = NAK_CODE_SEQUENCE;
      REPLY_INVALID_REQUEST: begin
        frame.transport.aeth_code = NAK_CODE_INVALID_REQUEST;
        failure = EVENT_TYPE_QP_REQUEST_ERROR;
      end
      REPLY_REMOTE_ACCESS: begin
        frame.transport.aeth_code = NAK_CODE_REMOTE_ACCESS;
        failure = EVENT_TYPE_QP_ACCESS_ERROR;
      end
      default: begin
        frame.transport.aeth_code = NAK_CODE_REMOTE_OP;
        failure = EVENT_TYPE_QP_FATAL;
      end
    endcase
    qp.reply_owed = REPLY_NONE;
    // The QP fails only now, since one in ERR sends nothing.
    if (failure != EVENT_TYPE_NONE)
      enter_error(qp, qp.rq_status != STATUS_SUCCESS ? EVENT_TYPE_QP_FAILED : failure);
    return frame;
  endfunction
endpackage
