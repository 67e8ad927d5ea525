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
`VB_COVER_ARC_IF(vb_wqe, !RETIRES, decoding_to_extending, phase_q, DECODING, EXTENDING)
`VB_COVER_ARC_IF(vb_wqe, !RETIRES && !SCATTERS, extending_to_decoding,
                 phase_q, EXTENDING, DECODING)
`VB_COVER_ARC_IF(vb_wqe, SCATTERS, extending_to_idle, phase_q, EXTENDING, IDLE)

`VB_COVER_ARC(vb_packetizer, starting_to_cutting, state_q.phase, CUT_STARTING, CUT_CUTTING)
`VB_COVER_ARC(vb_packetizer, starting_to_closing, state_q.phase, CUT_STARTING, CUT_CLOSING)
`VB_COVER_ARC(vb_packetizer, starting_to_addressing, state_q.phase, CUT_STARTING, CUT_ADDRESSING)
`VB_COVER_ARC(vb_packetizer, starting_to_asking_for_vector,
              state_q.phase, CUT_STARTING, CUT_ASKING_FOR_VECTOR)
`VB_COVER_ARC(vb_packetizer, asking_for_vector_to_awaiting_vector,
              state_q.phase, CUT_ASKING_FOR_VECTOR, CUT_AWAITING_VECTOR)
`VB_COVER_ARC(vb_packetizer, awaiting_vector_to_addressing,
              state_q.phase, CUT_AWAITING_VECTOR, CUT_ADDRESSING)
`VB_COVER_ARC(vb_packetizer, awaiting_vector_to_cutting,
              state_q.phase, CUT_AWAITING_VECTOR, CUT_CUTTING)
`VB_COVER_ARC(vb_packetizer, addressing_to_cutting, state_q.phase, CUT_ADDRESSING, CUT_CUTTING)
`VB_COVER_ARC(vb_packetizer, cutting_to_closing, state_q.phase, CUT_CUTTING, CUT_CLOSING)
`VB_COVER_ARC(vb_packetizer, closing_to_starting, state_q.phase, CUT_CLOSING, CUT_STARTING)

`VB_COVER_ARC(vb_scatter, starting_to_cutting, state_q.phase, CUT_STARTING, CUT_CUTTING)
`VB_COVER_ARC(vb_scatter, cutting_to_closing, state_q.phase, CUT_CUTTING, CUT_CLOSING)
`VB_COVER_ARC(vb_scatter, closing_to_starting, state_q.phase, CUT_CLOSING, CUT_STARTING)

`VB_COVER_ARC(vb_claimer, idle_to_visiting, phase_q, IDLE, VISITING)
`VB_COVER_ARC(vb_claimer, visiting_to_addressing, phase_q, VISITING, ADDRESSING)
`VB_COVER_ARC(vb_claimer, addressing_to_reading, phase_q, ADDRESSING, READING)
`VB_COVER_ARC(vb_claimer, reading_to_visiting, phase_q, READING, VISITING)
`VB_COVER_ARC(vb_claimer, visiting_to_done, phase_q, VISITING, DONE)
`VB_COVER_ARC(vb_claimer, done_to_idle, phase_q, DONE, IDLE)

`VB_COVER_ARC(vb_binder, idle_to_asking, phase_q, CHANGE_IDLE, CHANGE_ASKING)
`VB_COVER_ARC(vb_binder, asking_to_draining, phase_q, CHANGE_ASKING, CHANGE_DRAINING)
`VB_COVER_ARC(vb_binder, draining_to_done, phase_q, CHANGE_DRAINING, CHANGE_DONE)
`VB_COVER_ARC(vb_binder, done_to_idle, phase_q, CHANGE_DONE, CHANGE_IDLE)

`VB_COVER_ARC(vb_revoker, idle_to_asking, phase_q, CHANGE_IDLE, CHANGE_ASKING)
`VB_COVER_ARC(vb_revoker, asking_to_draining, phase_q, CHANGE_ASKING, CHANGE_DRAINING)
`VB_COVER_ARC(vb_revoker, draining_to_done, phase_q, CHANGE_DRAINING, CHANGE_DONE)
`VB_COVER_ARC(vb_revoker, done_to_idle, phase_q, CHANGE_DONE, CHANGE_IDLE)

`VB_COVER_ARC(vb_atomic, idle_to_reading, phase_q, IDLE, READING)
`VB_COVER_ARC(vb_atomic, reading_to_done, phase_q, READING, DONE)
`VB_COVER_ARC(vb_atomic, done_to_idle, phase_q, DONE, IDLE)

// A QP's state lives in its context, and moves when an operation on it runs.
`define VB_COVER_QP_ARC(name, from, to) \
  `VB_COVER(vb_qp_ctx, name, runs && qp.state == QP_STATE_``from && next_qp.state == QP_STATE_``to)
`VB_COVER_QP_ARC(reset_to_init, RESET, INIT)
`VB_COVER_QP_ARC(init_to_rtr, INIT, RTR)
`VB_COVER_QP_ARC(rtr_to_rts, RTR, RTS)
`VB_COVER_QP_ARC(rts_to_sqd, RTS, SQD)
`VB_COVER_QP_ARC(sqd_to_rts, SQD, RTS)
`VB_COVER_QP_ARC(rts_to_sqe, RTS, SQE)
`VB_COVER_QP_ARC(sqd_to_sqe, SQD, SQE)
`VB_COVER_QP_ARC(sqe_to_rts, SQE, RTS)
`VB_COVER_QP_ARC(sqd_to_err, SQD, ERR)
`VB_COVER_QP_ARC(sqe_to_err, SQE, ERR)
`VB_COVER_QP_ARC(sqd_to_reset, SQD, RESET)
`VB_COVER_QP_ARC(sqe_to_reset, SQE, RESET)
`VB_COVER_QP_ARC(init_to_err, INIT, ERR)
`VB_COVER_QP_ARC(rtr_to_err, RTR, ERR)
`VB_COVER_QP_ARC(rts_to_err, RTS, ERR)
`VB_COVER_QP_ARC(init_to_reset, INIT, RESET)
`VB_COVER_QP_ARC(rtr_to_reset, RTR, RESET)
`VB_COVER_QP_ARC(rts_to_reset, RTS, RESET)
`VB_COVER_QP_ARC(err_to_reset, ERR, RESET)
