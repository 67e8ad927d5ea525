// Every arc of every state machine.
`include "vb_cover.svh"

`VB_COVER_ARC(vb_control, loading_to_dispatching, phase_q, LOADING, DISPATCHING)
`VB_COVER_ARC(vb_control, dispatching_to_waiting, phase_q, DISPATCHING, WAITING)
`VB_COVER_ARC(vb_control, dispatching_to_answering, phase_q, DISPATCHING, ANSWERING)
`VB_COVER_ARC(vb_control, waiting_to_marking, phase_q, WAITING, MARKING)
`VB_COVER_ARC(vb_control, waiting_to_answering, phase_q, WAITING, ANSWERING)
`VB_COVER_ARC(vb_control, marking_to_draining, phase_q, MARKING, DRAINING)
`VB_COVER_ARC(vb_control, draining_to_marking, phase_q, DRAINING, MARKING)
`VB_COVER_ARC(vb_control, draining_to_answering, phase_q, DRAINING, ANSWERING)
`VB_COVER_ARC(vb_control, answering_to_loading, phase_q, ANSWERING, LOADING)

`VB_COVER_ARC(vb_wqe, idle_to_decoding, phase_q, IDLE, DECODING)
`VB_COVER_ARC(vb_wqe, decoding_to_idle, phase_q, DECODING, IDLE)
`VB_COVER_ARC(vb_wqe, decoding_to_discarding, phase_q, DECODING, DISCARDING)
`VB_COVER_ARC(vb_wqe, discarding_to_idle, phase_q, DISCARDING, IDLE)

`VB_COVER_ARC(vb_packetizer, starting_to_cutting, state_q.phase, CUT_STARTING, CUT_CUTTING)
`VB_COVER_ARC(vb_packetizer, starting_to_closing, state_q.phase, CUT_STARTING, CUT_CLOSING)
`VB_COVER_ARC(vb_packetizer, cutting_to_closing, state_q.phase, CUT_CUTTING, CUT_CLOSING)
`VB_COVER_ARC(vb_packetizer, closing_to_starting, state_q.phase, CUT_CLOSING, CUT_STARTING)

`VB_COVER_ARC(vb_scatter, starting_to_cutting, state_q.phase, CUT_STARTING, CUT_CUTTING)
`VB_COVER_ARC(vb_scatter, starting_to_closing, state_q.phase, CUT_STARTING, CUT_CLOSING)
`VB_COVER_ARC(vb_scatter, cutting_to_closing, state_q.phase, CUT_CUTTING, CUT_CLOSING)
`VB_COVER_ARC(vb_scatter, closing_to_starting, state_q.phase, CUT_CLOSING, CUT_STARTING)

// A QP's state lives in its context, and moves when an operation on it runs.
`define VB_COVER_QP_ARC(name, from, to) \
  `VB_COVER(vb_qp_ctx, name, runs && qp.state == QP_STATE_``from && next_qp.state == QP_STATE_``to)
`VB_COVER_QP_ARC(reset_to_init, RESET, INIT)
`VB_COVER_QP_ARC(init_to_rtr, INIT, RTR)
`VB_COVER_QP_ARC(rtr_to_rts, RTR, RTS)
`VB_COVER_QP_ARC(init_to_err, INIT, ERR)
`VB_COVER_QP_ARC(rtr_to_err, RTR, ERR)
`VB_COVER_QP_ARC(rts_to_err, RTS, ERR)
`VB_COVER_QP_ARC(init_to_reset, INIT, RESET)
`VB_COVER_QP_ARC(rtr_to_reset, RTR, RESET)
`VB_COVER_QP_ARC(rts_to_reset, RTS, RESET)
`VB_COVER_QP_ARC(err_to_reset, ERR, RESET)
