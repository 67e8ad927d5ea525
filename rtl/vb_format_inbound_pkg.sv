// The read table as one more ring, so that responses are cut like any other message.
package vb_format_inbound_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_wqe_pkg::*;
  import vb_format_steps_pkg::*;

  function automatic int unsigned inbound_offset(ring_t ring, cursor_t cursor);
    return low_bits(cursor * INBOUND_READ_BYTES, ring.size_log);
  endfunction

  function automatic wqe_t inbound_open(wqe_t wqe, inbound_read_t request);
    wqe.units = 7'(INBOUND_READ_BYTES / UNIT_BYTES);
    wqe.descriptor.next_cursor = counted_on(wqe.descriptor.cursor[15:0], 16'd1);
    wqe.descriptor.operation = request.atomic ? OPERATION_ATOMIC_RESPONSE : OPERATION_READ_RESPONSE;
    wqe.descriptor.remote_address = request.address;
    wqe.descriptor.unanswered = request.unanswered;
    wqe.descriptor.psn = request.psn;
    wqe.descriptor.immediate = 32'(request.msn);
    wqe.descriptor.duplicate = request.duplicate;
    return wqe;
  endfunction

  function automatic unit_t inbound_read_unit(wqe_t wqe, inbound_read_t request);
    if (wqe.unit != '0) return empty_unit(wqe);
    return buffer_unit(wqe, request.address, request.key, request.length);
  endfunction
endpackage
