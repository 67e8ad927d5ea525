// Queues that fill, and those who wait for them.
`include "vb_cover.svh"

`VB_COVER(vb_fifo, full, !ready_o)
`VB_COVER(vb_fifo, push_with_pop, push_i && pop_i)

`VB_COVER(vb_answer_fifo, all_promised, !can_promise_o)

`VB_COVER(vb_read_port, waits_for_room, has_request && !burst_valid_o)

`VB_COVER(vb_arbiter, contention, enable_i && !$onehot0(requests_i))

`VB_COVER(vb_work_list, spills, spills)
`VB_COVER(vb_work_list, spills_to_keep_order, spills && has_room)
`VB_COVER(vb_work_list, spills_while_returning, spills && returns)
`VB_COVER(vb_work_list, spill_waits_for_bus, has_arrival && !goes_straight && !spills)
