// The rarer ways through a ring.
`include "vb_cover.svh"

`VB_COVER(vb_ring_pages, misses_together, !$onehot0(wanted))
`VB_COVER(vb_ring_pages, forgets_while_reading, forget_i && unused_has_asked)

`VB_COVER_IF(vb_wqe, !RETIRES, extension_in_two_bursts,
             extension_read_o.start && entries_done != '0)

// A doorbell has overtaken the read of the link that it repeats.
`VB_COVER(vb_qp_ctx, link_is_read_again,
          runs && operation.op == QP_OP_RETIRE && qp.retire_packets == '0 &&
          can_retire(next_qp) && next_qp.retire_packets != '0)
