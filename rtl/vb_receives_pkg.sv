// The rules of a claim. RC with its own RQ gives out receives at admission, and takes that back
// when one is missing. UC and UD cannot, since nobody would resend the packets behind it, nor can a
// QP on an SRQ, or one that needs a link to find its next receive. Their jobs come back in order
// for a receive, once it is known to be posted.
package vb_receives_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_wqe_pkg::*;
  import vb_format_pkg::*;
  import vb_qp_rules_pkg::*;

  function automatic with_claim_t settle_claim(qp_context_t qp, claim_t claim, sighting_e sighting);
    claim.step = CLAIM_STEP_DONE;
    claim.sighting = sighting;
    claim.cursor = qp.rq_claimed;
    qp.message_refused = sighting != SIGHTING_POSTED;
    if (claim.last) begin
      if (qp.on_srq) qp.holds_receive &= sighting != SIGHTING_POSTED;
      else if (sighting == SIGHTING_POSTED)
        qp.rq_claimed = next_receive(receive_queue(qp), qp.rq_claimed, claim.link);
      else qp.rq_cursor -= 16'd1;  // admission's guess has run ahead
    end
    return '{claim, qp};
  endfunction

  function automatic with_claim_t ask_qp(qp_context_t qp, claim_t claim);
    logic is_refused, is_settled, is_announced, needs_link;
    logic [15:0] posted;
    sighting_e sighting;
    // On RC a refusal lasts until the gate takes the admission back.
    is_refused = qp.message_refused && (qp.qp_type == QP_TYPE_RC || !claim.opens);

    // Even a QP that has failed meanwhile must give it back.
    if (claim.from_srq && claim.sighting == SIGHTING_POSTED && qp.state != QP_STATE_RESET) begin
      qp.holds_receive = 1'b1;
      qp.rq_claimed = claim.cursor;
    end

    is_settled = is_refused || !claim.opens || qp.holds_receive;
    sighting = !is_settled ? claim.sighting : is_refused ? SIGHTING_NONE : SIGHTING_POSTED;

    // A receive's link may be gone once it has completed, so it is read before the last packet.
    is_announced = !is_refused && !qp.on_srq &&
        announcement_of(receive_queue(qp)) == ANNOUNCED_BY_DOORBELL;
    posted = receives_between(receive_queue(qp), qp.rq_claimed[15:0], qp.rq_producer);
    needs_link = is_announced && claim.sighting != SIGHTING_BUS_ERROR && claim.last &&
        posted > 16'd1 && !claim.has_link;
    if (is_announced) begin
      is_settled = 1'b1;
      if (claim.sighting == SIGHTING_BUS_ERROR) sighting = SIGHTING_BUS_ERROR;
      else sighting = posted != '0 ? SIGHTING_POSTED : SIGHTING_MISSING;
    end

    if (!admission_stands(qp, claim.epoch)) begin
      claim.step = CLAIM_STEP_DONE;
      claim.sighting = SIGHTING_NONE;
    end else if (needs_link) begin
      claim.step   = CLAIM_STEP_LINK;
      claim.cursor = qp.rq_claimed;
    end else if (!is_settled && qp.on_srq && !claim.from_srq) begin
      claim.step = CLAIM_STEP_TAKE;
      claim.srq  = qp.srq;
    end else if (!is_settled && !qp.on_srq && claim.cursor != qp.rq_claimed) begin
      claim.step   = CLAIM_STEP_PROBE;
      claim.cursor = qp.rq_claimed;
    end else begin
      return settle_claim(qp, claim, sighting);
    end
    return '{claim, qp};
  endfunction

  function automatic with_claim_t take_from_srq(qp_context_t srq, claim_t claim);
    ring_t ring;
    logic [15:0] left;
    ring = receive_queue(srq);
    claim.step = CLAIM_STEP_ASK;
    claim.from_srq = 1'b1;
    if (srq.qp_type != QP_TYPE_SRQ || srq.state != QP_STATE_INIT) begin
      claim.sighting = SIGHTING_BUS_ERROR;
      return '{claim, srq};
    end
    if (claim.sighting == SIGHTING_BUS_ERROR) begin
      srq.state = QP_STATE_ERR;
      srq.notices_owed |= notice_bit(EVENT_TYPE_SRQ_ERROR);
      return '{claim, srq};
    end
    if (claim.has_count) srq.rq_producer = claim.count;
    srq.limit_is_new &= claim.has_count;

    left = srq.rq_producer - srq.srq_taken;
    // A producer that claims more than the SRQ holds has posted nothing that can be trusted.
    if (left > ring_slots(ring)) left = '0;
    claim.cursor = srq.rq_claimed;
    claim.record_address = srq.record_address;

    // An old count is good enough unless it would leave the SRQ empty or below its limit.
    if (announcement_of(ring) == ANNOUNCED_BY_RECORD && !claim.has_count &&
        left <= srq.srq_limit) begin
      claim.step = CLAIM_STEP_COUNT;
    end else if (left == '0) begin
      claim.sighting = SIGHTING_MISSING;
    end else if (!claim.has_link) begin
      claim.step = CLAIM_STEP_LINK;
    end else begin
      claim.sighting = SIGHTING_POSTED;
      if (has_index_ring(srq.format)) claim.cursor = 32'(claim.link);
      srq.rq_claimed = next_receive(ring, srq.rq_claimed, claim.link);
      srq.srq_taken += 16'd1;
      if (left <= srq.srq_limit && !srq.limit_is_new) begin
        srq.srq_limit = '0;
        srq.notices_owed |= notice_bit(EVENT_TYPE_SRQ_LIMIT);
      end
    end
    return '{claim, srq};
  endfunction

  function automatic with_claim_t serve_claim(qp_context_t qp, claim_t claim);
    if (claim.step == CLAIM_STEP_TAKE) return take_from_srq(qp, claim);
    return ask_qp(qp, claim);
  endfunction
endpackage
