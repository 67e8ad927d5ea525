# shellcheck shell=bash
# What prove.sh proves, and the faults that show that each proof can fail.
#   prove NAME MODULE [PARAMETER=VALUE]
#   plant CLAIM FILE RIGHT WRONG    the proof before it must then find that claim broken

for depth in $(queue_depths); do
    prove "fifo_$depth" fifo_proof "DEPTH=$depth"
    plant keeps_order_and_data vb_fifo.sv 'if (push_i) items_q' 'if (push_i && !tail_q[0]) items_q'
done
prove fifo_4 fifo_proof DEPTH=4
plant ready_unless_full vb_fifo.sv '(head_q ^ tail_q)' '(head_q | tail_q)'

for depth in $(queue_depths); do
    prove "answer_fifo_$depth" answer_fifo_proof "DEPTH=$depth"
    plant counts_agree vb_answer_fifo.sv 'settle_i && !push_i' settle_i
done
prove answer_fifo_4 answer_fifo_proof DEPTH=4
plant answer_finds_room vb_answer_fifo.sv "claimed_q != count_t'(DEPTH)" "claimed_q <= count_t'(DEPTH)"

for clients in $(arbiter_sizes); do
    prove "arbiter_$clients" arbiter_proof "CLIENTS=$clients"
    plant none_overtakes_twice vb_arbiter.sv '-grants_o ^ grants_o' -grants_o
done
prove arbiter_3 arbiter_proof CLIENTS=3
plant grants_only_the_winner vb_arbiter.sv 'candidates & -candidates' candidates

prove_format send_ring irdma
plant ownership_flips_at_the_wrap vb_format_steps_pkg.sv 'count[lap_bit]' "count[lap_bit+4'd1]"
prove_format send_ring mlx5
plant counts_what_is_posted vb_format_steps_pkg.sv "32'(posted) <=" "32'(posted) <"
prove_format send_ring mlx4
plant position_moves_past_the_wqe vb_format_mlx4_pkg.sv "16'(slots)" "16'(slots[3:0])"
prove_format send_ring tavor
plant next_wqe_follows vb_format_tavor_pkg.sv 'slot < slots' 'slot <= slots'
prove_format send_ring arbel
plant waits_at_the_link vb_format_arbel_pkg.sv 'cursor.position - ' 'cursor.position + '
prove_format send_ring hns
plant stays_in_the_ring vb_format_steps_pkg.sv 'slot_log, ring.size_log)' "slot_log, ring.size_log + 5'd1)"

prove_format receive_ring irdma
plant ownership_flips_at_the_wrap vb_format_irdma_pkg.sv \
    "is_on_odd_lap(ring, 4'(irdma_step_log(ring))" "is_on_odd_lap(ring, 4'd5"
prove_format receive_ring mlx5
plant sees_up_to_a_lap vb_format_steps_pkg.sv "32'(posted) <=" "32'(posted) <"
prove_format receive_ring mlx4
plant position_moves_by_one vb_format_steps_pkg.sv "{16'b0, count + slots}" "{17'b0, 15'(count + slots)}"
prove_format receive_ring tavor
plant distrusts_more_than_a_lap vb_format_tavor_pkg.sv 'slots << 1' slots
prove_format receive_ring arbel
plant next_receive_follows vb_format_arbel_pkg.sv 'ring, ring.stride_log,' "ring, 4'd6,"
prove_format receive_ring hns
plant next_receive_follows vb_format_hns_pkg.sv 'HNS_SLOT_LOG : ring.stride_log' 'HNS_SLOT_LOG : HNS_SLOT_LOG'

prove_format completion_ring irdma
plant wraps_to_the_other_lap vb_format_irdma_cq_pkg.sv '{!slot.odd_lap,' '{slot.odd_lap,'
prove_format completion_ring mlx5
plant stays_in_the_ring vb_format_steps_pkg.sv "[22:0] & (cq.slots - 23'd1)" '[22:0] & cq.slots'
prove_format completion_ring mlx4
plant takes_the_next_slot vb_format_steps_pkg.sv "(command.slots & (command.slots - 23'd1)) == '0" 1
prove_format completion_ring tavor
plant counts_what_is_unpolled vb_format_mthca_cq_pkg.sv "24'(cq.used) - polled" "24'(cq.used)"
prove_format completion_ring arbel
plant wraps_to_the_other_lap vb_format_steps_pkg.sv "& cq.slots) != '0" "& cq.slots << 1) != '0"
prove_format completion_ring hns
plant counts_what_is_unpolled vb_format_hns_cq_pkg.sv "{cq.slots, 1'b0}" "{1'b0, cq.slots}"

prove qp_commands qp_commands_proof
plant refuses_an_illegal_move vb_qp_modify_pkg.sv "'{from != QP_STATE_RESET," "'{1'b1,"
plant refuses_a_wrong_mask vb_qp_modify_pkg.sv "'0, TO_RTS}" "'0, IN_RTS}"

prove qp_transport qp_transport_proof
plant stays_in_reset_and_err vb_qp_state_pkg.sv '{QP_STATE_RESET, QP_STATE_ERR}' '{QP_STATE_ERR}'
plant reads_keep_their_limit vb_requester_pkg.sv '>= qp.max_reads_out' '> qp.max_reads_out'
