# Mutants that cannot change what the pins do, although the prover could not show it. These are of seed 2.
#   - mutant: its name, as the report gives it
#     reason: why no stimulus can show it

# The cell itself hides the change.
- mutant: rtl/vb_common_pkg.sv:120.12-120.24 cnot1 A[0] by bit 30 of $1940 in vb_engine.u_qp_ctx.u_ops
  reason: Bit 0 changes only while bit 30 is set, and the length is then not zero either way
- mutant: rtl/vb_qp_ops.sv:95.9-95.44 cnot1 A[2] by bit 3 of $2827 in vb_engine.u_qp_ctx.u_ops
  reason: Bit 2 changes only while bit 3 is set, and the kind is then not DROP, 0, either way
- mutant: rtl/vb_qp_ops.sv:108.9-108.34 cnot1 A[0] by bit 2 of $3127 in vb_engine.u_qp_ctx.u_ops
  reason: Bit 0 changes only while bit 2 is set, and the kind is then not DROP, 0, either way
- mutant: rtl/vb_format_pkg.sv:180.9-180.51 cnot1 A[15] by bit 13 of $7 in vb_engine.u_qp_ctx.u_ops
  reason: Bit 15 changes only while bit 13 is set, and the slots are then not zero either way
- mutant: rtl/vb_qp_ops.sv:156.22-160.10 cnot1 A[1] by bit 0 of $procmux$34790_CMP0 in vb_engine.u_qp_ctx.u_ops
  reason: Bit 1 changes only while bit 0 is set, and the operation is then not TX_GATE, 4, either way
- mutant: rtl/vb_qp_commands_pkg.sv:142.18-142.58 cnot1 A[0] by bit 5 of $323 in vb_engine.u_qp_ctx.u_ops
  reason: Bit 0 changes only while bit 5 is set, and the opcode is then not QUERY_QP, 0x12, either way
- mutant: rtl/vb_format_mlx5_pkg.sv:35.70-35.92 const0 A[0] of $procmux$101909_CMP0 in vb_engine.u_send_reader
  reason: The case for SEND, 0x0a, also takes SEND_IMMEDIATE, 0x0b, which has the same arm
- mutant: rtl/vb_claimer.sv:109.22-109.42 inv B[2] of $procmux$84427 in vb_engine.u_claimer
  reason: VISITING becomes 5, which is no other phase, and nothing tests for VISITING

# No state has the value that it would take.
- mutant: rtl/vb_completer_pkg.sv:88.16-88.61 const0 B[2] of $2378 in vb_engine.u_qp_ctx.u_ops
  reason: The bit is that of an MTU of 4 bytes, and MODIFY_QP refuses any below 256
- mutant: rtl/vb_format_irdma_cq_pkg.sv:34.12-34.80 const0 B[20] of $267 in vb_engine.u_cq_ctx
  reason: This arm is at most the producer's slot, and an irdma CQ has at most 2^20 slots
- mutant: rtl/vb_wqe.sv:63.32-63.89 const0 B[25] of $procmux$69769 in vb_engine.u_retire_reader
  reason: CREATE_QP refuses a ring above 2^25 bytes, so no offset has bit 25
- mutant: rtl/vb_landing.sv:25.30-28.8 const0 Y[7] of $procmux$1642 in vb_engine.u_cqe.u_responses
  reason: A CQE has at most two bursts, so the count of their responses never has bit 7
- mutant: rtl/vb_qp_rules_pkg.sv:285.16-285.54 const0 Y[8] of $4041 in vb_engine.u_qp_ctx.u_ops
  reason: The difference is negative, and then only its sign counts, or at most 32, the size of the read table
- mutant: rtl/vb_cq_rules_pkg.sv:193.44-193.87 const0 A[137] of $procmux$53339 in vb_engine.u_cq_ctx
  reason: The bit is bit 6 of an event type, and all are below 16
- mutant: rtl/vb_cq_ctx.sv:142.7-142.61 cnot1 B[479] by bit 353 of $procmux$49808 in vb_engine.u_cq_ctx
  reason: Both bits are padding behind a CQ context's 345, which the driver zeroes and the engine never sets
- mutant: rtl/vb_retire_pkg.sv:24.66-29.8 const1 Y[170] of $procmux$30427 in vb_engine.u_qp_ctx.u_ops
  reason: The bit is opens_post of the producer. Only tavor reads it, and there each send doorbell sets it, before anything can retire
- mutant: rtl/vb_roce_pkg.sv:120.34-120.71 const0 A[1] of $procmux$88453_CMP0 in vb_engine.u_packetizer
  reason: The case also takes BIND, but a local WQE is cut only with an error, and then gets no opcode
- mutant: rtl/vb_common_pkg.sv:241.12-241.76 inv B[0] of $3023 in vb_engine.u_qp_ctx.u_ops
  reason: This is the call under gate_request, which no duplicate reaches. It takes SPOILED for one, and such a job does not get there either
- mutant: rtl/vb_responder_pkg.sv:28.48-28.80 const1 B[1] of $procmux$12505 in vb_engine.u_qp_ctx.u_ops
  reason: This is the call at the gate. Only the writer, behind the gate, gives a job the status WINDOW_BIND
- mutant: rtl/vb_format_tavor_pkg.sv:72.9-72.35 const1 A[6] of $459 in vb_engine.u_retire_reader
  reason: The retire reader only probes an RQ, and never opens a receive
- mutant: rtl/vb_format_pkg.sv:131.5-131.68 cnot0 A[187] by bit 272 of $procmux$58634 in vb_engine.u_retire_reader
  reason: This is the value for a format that is none of Mellanox's, and read_unit then discards it

# Nothing reads the field then.
- mutant: rtl/vb_cache.sv:132.23-136.10 const1 A[0] of $procmux$1827 in vb_engine.u_cq_ctx.u_cache
  reason: The bit is of the victim on a hit, and a victim is used only with write_back, which a hit does not set
- mutant: rtl/vb_cq_rules_pkg.sv:118.23-118.52 inv A[39] of $procmux$52591 in vb_engine.u_cq_ctx
  reason: The bit is of the second slot of a CQE that has only one
- mutant: rtl/vb_cq_ctx.sv:100.21-100.48 const1 A[30] of $procmux$53459 in vb_engine.u_cq_ctx
  reason: The bit is of the record's address before the first pass, which sets it, or else refuses the item so that no record is read
- mutant: rtl/vb_cqe.sv:81.22-86.8 const0 A[14] of $procmux$49088 in vb_engine.u_cqe
  reason: The bit is of the consumer index in a cycle that takes no beat. An item then goes on only if it reads no record, and its index is 0
- mutant: rtl/vb_binder.sv:73.58 cnot0 item_o[77] by bit 112 of u_finished in vb_engine.u_binder
  reason: The bit is bit 28 of the cursor of a WQE that changes a key. The formats that have such WQEs use 16 bits
- mutant: rtl/vb_responder_pkg.sv:118.35-126.8 const1 B[131] of $procmux$13710 in vb_engine.u_qp_ctx.u_ops
  reason: The bit is of the MSN of an unreliable job at the gate. pass_job replaces it, and the commit of any other job does not read it
- mutant: rtl/vb_format_irdma_pkg.sv:49.22-49.48 const1 A[7] of $269 in vb_engine.u_send_reader
  reason: The send reader's operands of a bind go nowhere, since only the retire reader's reach the binder
- mutant: rtl/vb_format_irdma_pkg.sv:76.22-76.53 const1 Y[0] of $292 in vb_engine.u_send_reader
  reason: The send reader's operands of a registration go nowhere, since only the retire reader's reach the binder
- mutant: rtl/vb_format_pkg.sv:132.5-132.33 const0 Y[202] of $procmux$92836 in vb_engine.u_send_reader
  reason: Only a UMR WQE has 8 header units, and once it is open mlx5_unit does not read that count
- mutant: rtl/vb_format_mlx5_pkg.sv:159.74-162.8 cnot0 Y[17] by bit 28 of $procmux$60326 in vb_engine.u_retire_reader
  reason: The bit is of a datagram's path, which the retire reader neither checks on mlx5 nor uses
- mutant: rtl/vb_format_mthca_special_pkg.sv:67.41-67.66 const0 A[11] of $1145 in vb_engine.u_retire_reader
  reason: has_gid only steers the path and the handle, which the retire reader neither checks on QP 0 or 1 nor uses
- mutant: rtl/vb_format_mthca_special_pkg.sv:72.36-75.8 cnot1 A[7] by bit 17 of $procmux$57692 in vb_engine.u_retire_reader
  reason: The bit is of remote_key, which retiring reads only for a WQE that changes a key. tavor and arbel have none
- mutant: rtl/vb_format_steps_pkg.sv:83.29-83.60 const1 B[7] of $procmux$57867 in vb_engine.u_retire_reader
  reason: The bit is of the address handle, which retiring never reads
- mutant: rtl/vb_format_pkg.sv:100.32-100.77 const0 B[17] of $procmux$82421 in vb_engine.u_scatter_reader
  reason: The bit is of next_cursor. The scatter reader ends its fetch with the first WQE, and keeps only its outline
