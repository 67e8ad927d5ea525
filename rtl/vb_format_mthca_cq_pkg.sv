// The CQs of tavor and arbel. Software hands each CQE back, so a CQE does not show its lap.
package vb_format_mthca_cq_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_format_mellanox_pkg::*;

  // tavor has no index: its doorbell counts the CQEs polled since the last.
  function automatic logic [23:0] tavor_cq_backlog(cq_context_t cq, logic [23:0] polled);
    return 24'(cq.used) > polled ? 24'(cq.used) - polled : '0;
  endfunction

  function automatic logic [7:0] mthca_cqe_op(completion_t completion);
    if (completion.is_send) return completion.code;
    if (completion.operation == OPERATION_WRITE) return BTH_OPCODE_WRITE_ONLY_IMMEDIATE;
    return completion.has_immediate ? BTH_OPCODE_SEND_ONLY_IMMEDIATE : BTH_OPCODE_SEND_ONLY;
  endfunction

  function automatic beat_t mthca_cqe_beat(completion_t completion);
    mthca_ring_names_t names;
    mthca_error_cqe_t failure;
    mthca_cqe_t success;
    logic [25:0] address;
    names = completion.user_tag;
    address = (completion.is_send ? names.sq[31:6] : names.rq[31:6]) + 26'(completion.wqe_index);

    failure = '0;
    failure.qpn = 24'(completion.qpn);
    failure.syndrome = mellanox_syndrome_of(completion.status);
    failure.doorbells = completion.followers;
    failure.address = address;
    failure.op = completion.is_send ? 8'(MTHCA_SEND_ERROR) : 8'(MTHCA_RECEIVE_ERROR);
    if (completion.status != STATUS_SUCCESS) return mthca_error_cqe_swap(failure);

    success = '0;
    success.qpn = 24'(completion.qpn);
    success.source_qpn = completion.source_qpn;
    success.has_grh = completion.datagram;
    success.immediate =
        completion.has_immediate ? completion.immediate : 32'({completion.pkey_index, 16'b0});
    success.length = 32'(completion.length);
    success.address = address;
    success.op = mthca_cqe_op(completion);
    success.is_send = completion.is_send;
    return mthca_cqe_swap(success);
  endfunction
endpackage
