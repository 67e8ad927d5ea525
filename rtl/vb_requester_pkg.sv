// The requester's part of a QP context. A send turn takes a copy of the send cursor, works ahead on
// its own, and reports back; what it made counts only when it passes the gate in its epoch.
package vb_requester_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
  import vb_qp_rules_pkg::*;

  function automatic with_fetch_t requester_begin_turn(qp_context_t qp, qpn_t qpn);
    send_turn_t turn;
    fetch_t fetch;
    int unsigned beats;
    beats = larger(MIN_WINDOW_BEATS << qp.window_log, 32'd1 << qp.largest_wqe_log);
    fetch = send_queue_fetch(send_queue(qp, qpn), qpn, qp.send_cursor, qp.sq_producer, beats);
    turn = '{
        user: '{qpn: qpn, pd: qp.pd, privileged: qp.privileged},
        wqe_psn: qp.send_wqe_psn,
        psn: qp.send_psn,
        retire_psn: qp.retire_psn,
        cursor: qp.send_cursor,
        epoch: qp.send_epoch,
        reads_out: qp.reads_out,
        max_reads: qp.max_reads_out,
        mtu_log: qp.mtu_log,
        qp_type: qp.qp_type,
        format: qp.format,
        responds: 1'b0
    };
    // From here on a doorbell or a retirement is remembered for the next turn.
    qp.send_wanted = 1'b0;
    qp.send_blocked = 1'b0;
    qp.retired_since_turn = 1'b0;
    return '{turn, fetch, qp};
  endfunction

  function automatic qp_context_t requester_end_turn(qp_context_t qp, turn_report_t report);
    if (!is_sending(qp.state) || qp.send_epoch != report.epoch) return qp;
    qp.send_cursor = report.cursor;
    qp.send_wqe_psn = report.wqe_psn;
    qp.send_psn = report.psn;
    qp.reads_out += report.reads;
    qp.largest_wqe_log = larger_log(qp.largest_wqe_log, report.beats_log);
    qp.send_wanted |= report.reason != TURN_END_IDLE;
    qp.send_blocked = report.reason == TURN_END_BLOCKED;
    qp.send_at_local = report.reason == TURN_END_LOCAL;

    // The window follows the demand, since what a turn fetches and does not use is wasted.
    if (report.reason == TURN_END_WINDOW) qp.window_log += 3'(32'(qp.window_log) < MAX_WINDOW_LOG);
    else if (report.reason != TURN_END_EXACT) qp.window_log -= 3'(qp.window_log != '0);
    return qp;
  endfunction

  function automatic with_verdict_t requester_gate(qp_context_t qp, tx_packet_t packet,
                                                   logic [31:0] ticks);
    logic starts_unacked, reads;
    reads = awaits_data(operation_of(packet.transport.opcode));
    starts_unacked = psn_distance(qp.acked_psn, packet.wqe_psn) <=
        psn_distance(qp.acked_psn, qp.sent_psn);

    if (!is_sending(qp.state) || qp.send_epoch != packet.epoch) return '{1'b0, qp};
    if (is_held_back(qp.state, qp.highest_psn, packet.wqe_psn)) begin
      qp.halt = HALT_PAUSED;
      qp.send_epoch += 8'd1;
      return '{1'b0, qp};
    end
    // The packetizer's count is off if software has turned a WQE that was sent into a read.
    if (reads && 5'(qp.read_tail - qp.read_head) >= qp.max_reads_out)
      packet.status = STATUS_LOCAL_QP_OP;
    if (packet.status != STATUS_SUCCESS || packet.fault != FAULT_NONE) begin
      // The packets of this WQE that have gone asked for no ACK, so none is awaited.
      qp.sent_psn = starts_unacked ? packet.wqe_psn : qp.acked_psn;
      qp.sq_status = packet.status != STATUS_SUCCESS ? packet.status :
          packet.fault == FAULT_ADDRESS ? STATUS_LOCAL_QP_OP : STATUS_LOCAL_PROTECTION;
      qp.halt = HALT_LOCAL_ERROR;
      qp.send_epoch += 8'd1;
      return '{1'b0, qp};
    end

    if (qp.sent_psn == qp.acked_psn) qp.deadline = ack_deadline(ticks, qp.timeout);
    qp.sent_psn = packet.transport.psn + packet.psns;
    if (psn_distance(qp.acked_psn, qp.sent_psn) > psn_distance(qp.acked_psn, qp.highest_psn))
      qp.highest_psn = qp.sent_psn;
    qp.largest_wqe_log = larger_log(qp.largest_wqe_log, packet.beats_log);

    if (reads) begin
      for (int unsigned entry = 0; entry < MAX_READS; entry++) begin
        if (32'(qp.read_tail) % MAX_READS == entry) begin
          qp.read_cursor[entry] = packet.cursor;
          qp.read_psn[entry] = packet.wqe_psn;
        end
      end
      qp.read_tail += 5'd1;
    end
    return '{1'b1, qp};
  endfunction

  // A datagram goes where its WQE says.
  function automatic frame_t requester_address(frame_t frame, logic [31:0] own_qkey);
    path_t path;
    path = frame.transport.operands;
    frame.peer_mac = path.peer_mac;
    frame.peer_ipv4 = path.peer_ipv4;
    frame.peer_qpn = frame.transport.remote_address[23:0];
    frame.traffic_class = path.traffic_class;
    frame.hop_limit = path.hop_limit;
    if ((frame.transport.remote_key & CONTROLLED_QKEY) != '0) frame.transport.remote_key = own_qkey;
    return frame;
  endfunction
endpackage
