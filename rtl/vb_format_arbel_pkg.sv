// The arbel work queues. A position counts WQEs, as the doorbell and the records do.
package vb_format_arbel_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_wqe_pkg::*;
  import vb_format_steps_pkg::*;
  import vb_format_mellanox_pkg::*;
  import vb_format_mthca_pkg::*;

  function automatic int unsigned arbel_offset(ring_t ring, linked_cursor_t cursor);
    return counted_offset(ring, ring.stride_log,
                          cursor.position - 16'(cursor.state == LINK_STATE_UNLINKED));
  endfunction

  function automatic cursor_t arbel_cursor_behind(fetch_t fetch, linked_cursor_t self,
                                                  mthca_next_t link);
    logic [15:0] next;
    next = self.position + 16'(mthca_is_linked(self));
    if (counted_between(fetch.ring, fetch.ring.stride_log, next, fetch.producer[15:0]) == 0)
      return unlinked_at(next);
    return linked_at(next, link.next_op, link.next_fence, link.next_size, 1'b0);
  endfunction

  function automatic logic arbel_accepts_qp(create_qp_command_t command);
    return mthca_accepts_rings(command) && command.record_address % 64'(ARBEL_RECORD_BYTES) == '0;
  endfunction

  function automatic doorbell_t arbel_decode_doorbell(doorbell_t doorbell, logic [11:0] offset);
    arbel_send_doorbell_t post;
    post = arbel_send_doorbell_swap(doorbell.store);
    if (32'(offset) == MELLANOX_CQ_DOORBELL) return mellanox_arm_doorbell(doorbell);
    if (32'(offset) == MTHCA_SQ_DOORBELL) begin
      doorbell.kind = DOORBELL_KIND_SEND;
      doorbell.number = post.qpn;
    end
    return doorbell;
  endfunction

  function automatic posting_t arbel_take_sends(arbel_send_doorbell_t post);
    return '{
        producer: counted_on(post.index, 16'(post.count)),
        first: linked_at(post.index, post.op, post.fence, post.size, 1'b0)
    };
  endfunction

  function automatic int unsigned arbel_posted_beats(ring_t sq, linked_cursor_t cursor,
                                                     cursor_t producer);
    int unsigned wqes;
    wqes = counted_between(sq, sq.stride_log, cursor.position, producer[15:0]);
    if (cursor == '0 || wqes == 0) return 0;
    return ((wqes + 32'(!mthca_is_linked(cursor))) << sq.stride_log) / BEAT_BYTES;
  endfunction
endpackage
