// Queues that fill, and those who wait for them.
`include "vb_cover.svh"

`VB_COVER_IF(vb_fifo, PUSHES_BACK, full, !ready_o)
`VB_COVER_IF(vb_fifo, DEPTH > 1, push_with_pop, push_i && pop_i)

`VB_COVER(vb_answer_fifo, all_promised, !can_promise_o)

`VB_COVER_IF(vb_read_port, IS_RATIONED, waits_for_room, has_request && !burst_valid_o)

`VB_COVER(vb_arbiter, contention, enable_i && !$onehot0(requests_i))

`VB_COVER(vb_work_list, spills, spills_i)
`VB_COVER(vb_work_list, spills_to_keep_order, spills_i && has_room)
`VB_COVER(vb_work_list, spills_while_returning, spills_i && returns_i)
`VB_COVER(vb_work_list, spill_waits_for_bus, needs_o.to_spill && !spills_i)
