// The hns CQ. Its producer counts CQEs.
package vb_format_hns_cq_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;

  // The index in an arm doorbell wraps after two laps.
  function automatic logic [23:0] hns_unpolled(cq_context_t cq, logic [23:0] consumer);
    return (cq.producer - consumer) & ({cq.slots, 1'b0} - 24'd1);
  endfunction

  // LOCAL_ACCESS needs UC, which hns lacks.
  function automatic logic [7:0] hns_status_of(status_e status);
    case (status)
      STATUS_LOCAL_LENGTH: return HNS_STATUS_LOCAL_LENGTH;
      STATUS_LOCAL_QP_OP: return HNS_STATUS_LOCAL_QP_OP;
      STATUS_LOCAL_PROTECTION: return HNS_STATUS_LOCAL_PROTECTION;
      STATUS_FLUSHED: return HNS_STATUS_FLUSHED;
      STATUS_BAD_RESPONSE: return HNS_STATUS_BAD_RESPONSE;
      STATUS_REMOTE_INVALID_REQUEST: return HNS_STATUS_REMOTE_INVALID_REQUEST;
      STATUS_REMOTE_ACCESS: return HNS_STATUS_REMOTE_ACCESS;
      STATUS_REMOTE_OP: return HNS_STATUS_REMOTE_OP;
      STATUS_RETRY_EXCEEDED: return HNS_STATUS_RETRY_EXCEEDED;
      STATUS_RNR_RETRY_EXCEEDED: return HNS_STATUS_RNR_RETRY_EXCEEDED;
      STATUS_WINDOW_BIND: return HNS_STATUS_WINDOW_BIND;
      default: return HNS_STATUS_SUCCESS;
    endcase
  endfunction

  function automatic logic [4:0] hns_cqe_op(completion_t completion);
    if (completion.is_send) return completion.code[4:0];
    if (completion.operation == OPERATION_WRITE) return HNS_RECEIVE_KIND_WRITE_IMMEDIATE;
    if (completion.invalidated) return HNS_RECEIVE_KIND_SEND_INVALIDATE;
    return completion.has_immediate ? HNS_RECEIVE_KIND_SEND_IMMEDIATE : HNS_RECEIVE_KIND_SEND;
  endfunction

  function automatic beat_t hns_cqe_beat(completion_t completion, logic odd_lap);
    hns_cqe_t cqe;
    cqe = '0;
    cqe.op = hns_cqe_op(completion);
    cqe.is_receive = !completion.is_send;
    cqe.owner = !odd_lap;
    cqe.status = hns_status_of(completion.status);
    cqe.wqe_index = completion.wqe_index[15:0];
    cqe.immediate = completion.immediate;
    cqe.qpn = 24'(completion.qpn);
    cqe.length = 32'(completion.length);
    cqe.reversed_source_mac = reversed_mac(completion.source_mac);
    cqe.source_qpn = completion.source_qpn;
    cqe.has_grh = completion.datagram;
    return cqe;
  endfunction
endpackage
