# Mutants that cannot change what the pins do, although the prover could not show it. They are of
# the default sample, and model-labelled from the RTL and its netlist. They assume a driver that
# keeps to the bring-up in docs/programming-interface.md.
#   - mutant: its name, as the report gives it
#     reason: why no stimulus can show it

# The cell itself hides the change.
- mutant: rtl/vb_roce_pkg.sv:39.12-39.74 cnot0 A[0] by bit 2 of $770 in vb_engine.u_retire_reader
  reason: Bit 0 changes only while bit 2 is clear, and the operation is then not COMPARE_SWAP, 6, either way
- mutant: rtl/vb_requester_pkg.sv:69.44-69.70 cnot1 A[0] by bit 1 of $1133 in vb_engine.u_qp_ctx.u_ops
  reason: Bit 0 changes only while bit 1 is set, and the fault is then not NONE, 0, either way

# No state has the value that it would take.
- mutant: rtl/vb_flush_pkg.sv:122.63-125.8 const0 Y[16] of $procmux$25495 in vb_engine.u_qp_ctx.u_ops
  reason: The bit is bit 5 of an event type, and all are below 16
- mutant: rtl/vb_work_list.sv:35.21-35.60 const0 A[1] of $0 in vb_engine.g_list[2].u_work_list
  reason: The count never passes LIST_DEPTH, 256, so it is never the 258 that would be taken for it
- mutant: rtl/vb_qp_ctx.sv:257.7-257.80 const0 B[18] of $procmux$105104 in vb_engine.u_qp_ctx
  reason: Bit 18 needs all 2^18 QPs on the timer list, but QPs 0 and 1 can only be UD, which has no timer
- mutant: rtl/vb_read_port.sv:78.63-82.8 cnot1 B[0] by bit 2 of $procmux$47325 in vb_engine.u_dma_read.g_client[5].u_port
  reason: The ring pages take each beat as soon as it is there, so the level never has bit 2
- mutant: rtl/vb_qp_rules_pkg.sv:271.38-271.80 const0 A[1] of $3680 in vb_engine.u_qp_ctx.u_ops
  reason: A responder is CLOSED or ENDED only in ERR, where is_receiving is already false
- mutant: rtl/vb_qp_modify_pkg.sv:154.41-157.8 const0 A[6] of $procmux$38577 in vb_engine.u_qp_ctx.u_ops
  reason: The bit is of rq_flush in a move to neither ERR nor RESET. It is set only in ERR, which has no such move
- mutant: rtl/vb_qp_ops.sv:105.5-105.82 const0 B[233] of $procmux$11721 in vb_engine.u_qp_ctx.u_ops
  reason: The bit is of inbound_tail in RESET, which clears it and admits no read
- mutant: rtl/vb_qp_rules_pkg.sv:253.31-253.48 const1 Y[0] of $1381 in vb_engine.u_qp_ctx.u_ops
  reason: This is the call that begins a retire turn. A QP joins that list only with no key work open, and only a turn opens any
- mutant: rtl/vb_receives_pkg.sv:34.27-34.60 const1 A[0] of $3611 in vb_engine.u_qp_ctx.u_ops
  reason: Only NONE would be taken for POSTED, and a claim comes back from its SRQ only as POSTED, MISSING or BUS_ERROR
- mutant: rtl/vb_roce_pkg.sv:107.12-107.40 const0 A[3] of $173 in vb_engine.u_packetizer
  reason: Only BIND would be taken for WRITE, but a local WQE is cut only with an error, and then gets no opcode
- mutant: rtl/vb_wqe.sv:191.12-191.37 const0 A[2] of $718 in vb_engine.u_scatter_reader
  reason: Only MORE would be taken for WQE, and no format opens a WQE as that
- mutant: rtl/vb_wqe.sv:257.7-257.53 const1 B[0] of $1329 in vb_engine.u_scatter_reader
  reason: Only hns has an extension. Its slot is two whole beats, so second_unit_q is clear while the extension is read
- mutant: rtl/vb_format_steps_pkg.sv:83.29-83.60 const1 A[9] of $procmux$90832 in vb_engine.u_send_reader
  reason: This is the call of hns, whose WQE has no LID, so the handle is always 0 and never kept

# The request is refused either way.
- mutant: rtl/vb_qp_modify_pkg.sv:36.5-36.70 cnot0 A[9] by bit 11 of $procmux$42467 in vb_engine.u_qp_ctx.u_ops
  reason: The bit is of the attributes that a move requires, and changes only for a move that is not legal
- mutant: rtl/vb_format_mlx4_pkg.sv:58.43-58.66 const1 Y[0] of $514 in vb_engine.u_scatter_reader
  reason: It only turns a NOP into padding, and the scatter reader refuses both
- mutant: rtl/vb_format_mlx5_pkg.sv:36.47-36.70 const0 A[6] of $procmux$82118_CMP1 in vb_engine.u_scatter_reader
  reason: It only turns an undefined opcode into a write, and the scatter reader refuses both
- mutant: rtl/vb_format_hns_pkg.sv:56.50-59.8 const0 B[0] of $procmux$79489 in vb_engine.u_scatter_reader
  reason: It changes only a WQE with inline data. The scatter reader refuses such a read, and all but reads and atomics
- mutant: rtl/vb_wqe.sv:232.21-232.60 const0 B[0] of $procmux$83886 in vb_engine.u_scatter_reader
  reason: It turns BUS_ERROR into MORE, and the scatter unit treats alike all that is not WQE

# Nothing reads the field then.
- mutant: rtl/vb_control.sv:102.19-108.8 const0 A[370] of $procmux$106703 in vb_engine.u_control
  reason: The bit is of the command during a reset. Two beats replace all of it before the next is dispatched
- mutant: rtl/vb_format_steps_pkg.sv:117.19-117.47 cnot0 B[15] by bit 14 of $179 in vb_engine.u_cq_ctx
  reason: The lap is that of a second slot on a counting CQ. Only irdma CQEs have two, and a CQ takes no CQE of another format
- mutant: rtl/vb_qp_ctx.sv:199.23-199.89 cnot1 B[6819] by bit 3418 of $procmux$105126 in vb_engine.u_qp_ctx
  reason: The bit is bit 22 of the number among a doorbell's arguments, where only 18 are read. The table's limit is checked on another copy
- mutant: rtl/vb_qp_ops.sv:96.5-96.81 cnot1 B[416] by bit 110 of $procmux$15057 in vb_engine.u_qp_ctx.u_ops
  reason: The bit is of the PD of a dropped job, and only a job that invalidates a key uses its PD behind the gate
- mutant: rtl/vb_format_mlx5_pkg.sv:46.37-46.93 const1 Y[1] of $450 in vb_engine.u_send_reader
  reason: This is the value kept in header_units, which mlx5_unit does not read for a NOP or a UMR WQE
- mutant: rtl/vb_format_mlx5_pkg.sv:125.5-135.8 cnot1 A[156] by bit 98 of $procmux$97022 in vb_engine.u_send_reader
  reason: The send reader's address of a UMR WQE goes nowhere, since only the retire reader's reaches the binder
- mutant: rtl/vb_format_mlx4_pkg.sv:113.7-113.100 cnot1 Y[244] by bit 199 of $procmux$95012 in vb_engine.u_send_reader
  reason: Only a bind takes this output, and the send reader's parent key goes nowhere, since only the retire reader's reaches the binder
- mutant: rtl/vb_format_mlx5_pkg.sv:67.32-67.99 const0 A[1] of $513 in vb_engine.u_retire_reader
  reason: The bit is of has_immediate, which neither the mlx5 decoder nor retiring reads
- mutant: rtl/vb_format_pkg.sv:131.5-131.68 const1 A[255] of $procmux$58634 in vb_engine.u_retire_reader
  reason: The bit is of the immediate, which retiring reads only for a WQE that changes a key. tavor and arbel have none
- mutant: rtl/vb_format_mthca_pkg.sv:87.5-87.80 inv A[186] of $procmux$56987 in vb_engine.u_retire_reader
  reason: The bit is of the address handle, which retiring never reads
- mutant: rtl/vb_format_mthca_special_pkg.sv:69.24-69.77 const0 B[42] of $procmux$57914 in vb_engine.u_retire_reader
  reason: The bit is of the address handle, which retiring never reads
