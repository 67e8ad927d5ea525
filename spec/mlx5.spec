# The mlx5 rings, as rdma-core 44's provider writes and reads them.

const MLX5_BLOCK_BYTES 64
const MLX5_SQ_DOORBELL 0x800 "Page offset of the first of eight; each takes a WQE's first 8 bytes"
const MLX5_SQ_DOORBELL_STRIDE 0x100
const MLX5_ARM_DOORBELL 0x20 "Page offset; takes an mlx5_arm_doorbell"
const MLX5_END_KEY 0x100 "Ends a short scatter list"
const MLX5_STRONG_FENCE 4 "Value of mlx5_control.fence for IBV_SEND_FENCE"

enum mlx5_op 8 "Operation of a send WQE"
  NOP 0x00
  WRITE 0x08
  WRITE_IMMEDIATE 0x09
  SEND 0x0a
  SEND_IMMEDIATE 0x0b
  READ 0x10

enum mlx5_cqe_kind 4 "Opcode of a CQE"
  REQUEST 0
  RECEIVE_WRITE_IMMEDIATE 1
  RECEIVE_SEND 2
  RECEIVE_SEND_IMMEDIATE 3
  REQUEST_ERROR 13
  RECEIVE_ERROR 14
  INVALID 15 "Software presets it in a new ring"

enum mlx5_syndrome 8 "Cause in an error CQE"
  LOCAL_LENGTH 0x01
  LOCAL_QP_OP 0x02
  LOCAL_PROTECTION 0x04
  FLUSHED 0x05
  BAD_RESPONSE 0x10
  REMOTE_INVALID_REQUEST 0x12
  REMOTE_ACCESS 0x13
  REMOTE_OP 0x14
  RETRY_EXCEEDED 0x15
  RNR_RETRY_EXCEEDED 0x16

layout mlx5_control 16 be "First segment of a send WQE"
  index u16 at 1.0 "Blocks posted before this WQE"
  op u8 at 3.0 "An mlx5_op"
  qpn u24 at 4.0
  size u6 at 7.0 "In units of 16 bytes"
  solicited bool at 11.1
  signalled bool at 11.3
  fence u3 at 11.5
  immediate u32 at 12.0

layout mlx5_remote 16 be "Second segment of a write or read"
  address u64 at 0.0
  key u32 at 8.0

layout mlx5_data 16 be "A gather or scatter entry, or the start of inline data"
  is_inline bool at 0.7 "The data starts at byte 4"
  length u31 at 0.0
  key u32 at 4.0
  address u64 at 8.0

layout mlx5_cqe 64 be "A CQE"
  source_qpn u24 at 25.0
  user_index u24 at 33.0
  immediate u32 at 36.0
  length u32 at 44.0
  syndrome u8 at 55.0 "An mlx5_syndrome"
  op u8 at 56.0 "The mlx5_op of a send WQE"
  qpn u24 at 57.0
  wqe_index u16 at 60.0 "SQ: the WQE's first block. RQ: the WQE"
  owner bool at 63.0 "0 on the first lap"
  kind u4 at 63.4 "An mlx5_cqe_kind"

layout mlx5_qp_record 8 be "A QP's doorbell record"
  receives_posted u16 at 2.0
  blocks_posted u16 at 6.0

layout mlx5_cq_record 8 be "A CQ's doorbell record"
  consumer u24 at 1.0 "CQEs polled"
  arm_solicited bool at 4.0
  arm_sequence u2 at 4.4
  arm_consumer u24 at 5.0

layout mlx5_arm_doorbell 8 be "The doorbell that arms a CQ"
  solicited bool at 0.0
  arm_sequence u2 at 0.4
  consumer u24 at 1.0
  cqn u24 at 5.0
