// What a doorbell does to a QP or an SRQ.
package vb_doorbells_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_wqe_pkg::*;
  import vb_format_pkg::*;
  import vb_qp_rules_pkg::*;

  function automatic logic takes_doorbell(qp_context_t qp, doorbell_t doorbell);
    if (qp.state == QP_STATE_RESET || qp.owner != doorbell.owner || qp.format != doorbell.format)
      return 1'b0;
    if (doorbell.kind == DOORBELL_KIND_SEND) return qp.sq_log != '0;
    return qp.rq_log != '0 && !qp.on_srq &&
        announcement_of(receive_queue(qp)) == ANNOUNCED_BY_DOORBELL;
  endfunction

  function automatic with_verdict_t ring_doorbell(qp_context_t qp, doorbell_t doorbell);
    posting_t posting;
    logic is_send;
    is_send = doorbell.kind == DOORBELL_KIND_SEND;
    posting = take_doorbell(is_send ? send_queue(qp, qpn_t'(doorbell.number)) : receive_queue(qp),
                            qp.user_tag, is_send ? qp.sq_producer : 32'(qp.rq_producer),
                            doorbell.store);

    if (!takes_doorbell(qp, doorbell)) return '{1'b0, qp};
    if (is_send) begin
      qp.sq_producer = posting.producer;
      qp.send_wanted = 1'b1;
      qp.retire_cursor = follow(qp.format, qp.retire_cursor, posting.first);
      qp.posts += 16'(opens_post(qp.format, posting.first));
      if (qp.state >= QP_STATE_SQE) qp.sq_flush = FLUSH_FORCED;
    end else begin
      qp.rq_producer = posting.producer[15:0];
      qp.rq_claimed  = follow(qp.format, qp.rq_claimed, posting.first);
      if (qp.state == QP_STATE_ERR && qp.qp_type != QP_TYPE_SRQ) qp.rq_flush = FLUSH_FORCED;
    end
    return '{1'b1, qp};
  endfunction
endpackage
