// What tavor and arbel have in common. A WQE's opcode, size and fence are in the previous WQE, or
// in the doorbell, so a cursor carries them: see linked_cursor_t. A cursor that is UNLINKED points
// to the previous slot, which is read as padding for the sake of its link.
package vb_format_mthca_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_wqe_pkg::*;
  import vb_format_steps_pkg::*;
  import vb_format_mellanox_pkg::*;
  import vb_format_mthca_special_pkg::*;

  localparam logic [3:0] MTHCA_MIN_STRIDE_LOG = 4'($clog2(MTHCA_ADDRESS_UNIT));

  function automatic linked_cursor_t linked_at(logic [15:0] position, logic [4:0] op, logic fence,
                                               logic [5:0] size, logic opens_post);
    linked_cursor_t cursor;
    cursor = '0;
    cursor.position = position;
    cursor.op = op;
    cursor.fence = fence;
    cursor.size = size;
    cursor.state = LINK_STATE_LINKED;
    cursor.opens_post = opens_post;
    return cursor;
  endfunction

  function automatic linked_cursor_t unlinked_at(logic [15:0] position);
    linked_cursor_t cursor;
    cursor = '0;
    cursor.position = position;
    cursor.state = LINK_STATE_UNLINKED;
    return cursor;
  endfunction

  function automatic logic mthca_is_linked(linked_cursor_t cursor);
    return cursor.state == LINK_STATE_LINKED;
  endfunction

  function automatic cursor_t mthca_follow(linked_cursor_t cursor, linked_cursor_t known);
    return (cursor == '0 || cursor == unlinked_at(known.position)) && mthca_is_linked(known) ?
        known : cursor;
  endfunction

  function automatic operation_e mthca_operation(logic [4:0] op);
    case (op)
      MTHCA_OP_SEND, MTHCA_OP_SEND_IMMEDIATE: return OPERATION_SEND;
      MTHCA_OP_WRITE, MTHCA_OP_WRITE_IMMEDIATE: return OPERATION_WRITE;
      MTHCA_OP_READ: return OPERATION_READ;
      MTHCA_OP_COMPARE_SWAP: return OPERATION_COMPARE_SWAP;
      MTHCA_OP_FETCH_ADD: return OPERATION_FETCH_ADD;
      default: return OPERATION_NONE;
    endcase
  endfunction

  // Opens a slot of an SQ, given the cursor that its link leads to.
  function automatic wqe_t mthca_open_send(wqe_t wqe, ring_t ring, mthca_next_t first,
                                           linked_cursor_t next);
    linked_cursor_t self;
    self = wqe.descriptor.cursor;
    wqe.descriptor.next_cursor = next;
    wqe.units = units_per_slot(ring);
    // Further on in a fetch, the reader is already past the slot with the link.
    if (!mthca_is_linked(self)) begin
      wqe.descriptor.found =
          wqe.descriptor.first_of_fetch && mthca_is_linked(next) ? FOUND_PADDING : FOUND_NOTHING;
      return wqe;
    end
    wqe.descriptor.code = 8'(self.op);
    wqe.descriptor.operation = mthca_operation(self.op);
    wqe.descriptor.immediate = first.immediate;
    wqe.descriptor.has_immediate =
        self.op inside {MTHCA_OP_SEND_IMMEDIATE, MTHCA_OP_WRITE_IMMEDIATE};
    wqe.descriptor.signalled = first.signalled;
    wqe.descriptor.solicited = first.solicited;
    wqe.descriptor.fenced = self.fence;
    wqe.used_units = 7'(self.size);
    wqe.header_units = mellanox_header_units(wqe.descriptor.operation, ring.datagrams);
    if (wqe.descriptor.operation == OPERATION_NONE || wqe.used_units < wqe.header_units ||
        wqe.used_units > wqe.units)
      wqe.descriptor.found = FOUND_MALFORMED;
    return wqe;
  endfunction

  function automatic mellanox_unit_t mthca_unit(wqe_t wqe, ring_t ring, unit_bytes_t bytes);
    if (wqe.unit == '0) return '{SEGMENT_READ, wqe};
    if (ring.role != QP_ROLE_PLAIN) return mthca_special_unit(wqe, ring.role, bytes);
    return '{wqe.unit < wqe.header_units ? SEGMENT_HEADER : SEGMENT_DATA, wqe};
  endfunction

  // The slot that an SRQ's link names.
  function automatic logic [15:0] mthca_linked_slot(ring_t ring, mthca_next_t link);
    logic [25:0] slot;
    slot = link.next_address >> (ring.stride_log - MTHCA_MIN_STRIDE_LOG);
    return slot < 26'(ring_slots(ring)) ? slot[15:0] : '0;
  endfunction

  function automatic logic mthca_accepts_rings(create_qp_command_t command);
    mthca_ring_names_t names;
    logic sq_fits, rq_fits;
    names = command.user_tag;
    sq_fits = ring_has_shape(command.sq_log, command.sq_stride_log, MTHCA_MIN_STRIDE_LOG, 4'd10);
    rq_fits = ring_has_shape(command.rq_log, command.rq_stride_log, MTHCA_MIN_STRIDE_LOG, 4'd10);
    return (sq_fits || command.sq_log == '0) &&
        (rq_fits || (command.rq_log == '0 && !is_shared(command))) &&
        (names.sq | names.rq) % MTHCA_ADDRESS_UNIT == 0;
  endfunction
endpackage
