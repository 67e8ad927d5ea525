// The read table as one more ring, so that read responses are cut like any other message.
package vb_format_inbound_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_wqe_pkg::*;

  function automatic int unsigned inbound_offset(ring_t ring, cursor_t cursor);
    return low_bits(32'(cursor) * INBOUND_READ_BYTES, ring.size_log);
  endfunction

  function automatic void inbound_open(inout wqe_t wqe, input inbound_read_t request);
    wqe.units = 7'(INBOUND_READ_BYTES / UNIT_BYTES);
    wqe.descriptor.next_cursor = wqe.descriptor.cursor + 16'd1;
    wqe.descriptor.operation = OPERATION_READ_RESPONSE;
    wqe.descriptor.psn = request.psn;
    wqe.descriptor.immediate = 32'(request.msn);
    wqe.descriptor.duplicate = request.duplicate;
  endfunction

  function automatic void inbound_read_unit(input wqe_t wqe, input inbound_read_t request,
                                            inout segment_t segment);
    if (wqe.unit != '0) return;
    segment.address = request.address;
    segment.key = request.key;
    segment.length = request.length;
  endfunction
endpackage
