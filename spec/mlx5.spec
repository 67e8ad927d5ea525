# The mlx5 rings, as rdma-core 44's provider writes and reads them.

const MLX5_BLOCK_BYTES 64
const MLX5_SQ_DOORBELL 0x800 "Page offset of the first of eight; each takes a WQE's first 8 bytes"
const MLX5_SQ_DOORBELL_STRIDE 0x100
const MLX5_ARM_DOORBELL 0x20 "Page offset; takes an mlx5_arm_doorbell"
const MLX5_CQE_HAS_GRH 1 "Value of mlx5_cqe.grh for a UD receive"

enum mlx5_fence 3 "What a send WQE waits for"
  NONE 0
  SMALL 1 "Earlier UMR WQEs, which this engine always finishes first"
  READS 2 "Earlier reads and atomics"
  STRONG 3 "Every earlier WQE"
  SMALL_AND_READS 4 "IBV_SEND_FENCE"

enum mlx5_op 8 "Operation of a send WQE"
  NOP 0x00
  SEND_INVALIDATE 0x01
  WRITE 0x08
  WRITE_IMMEDIATE 0x09
  SEND 0x0a
  SEND_IMMEDIATE 0x0b
  READ 0x10
  COMPARE_SWAP 0x11
  FETCH_ADD 0x12
  UMR 0x25 "Binds, registers or invalidates the key in the immediate's place"

enum mlx5_cqe_kind 4 "Opcode of a CQE"
  REQUEST 0
  RECEIVE_WRITE_IMMEDIATE 1
  RECEIVE_SEND 2
  RECEIVE_SEND_IMMEDIATE 3
  RECEIVE_SEND_INVALIDATE 4
  RESIZE 5 "The last CQE of an old ring"
  REQUEST_ERROR 13
  RECEIVE_ERROR 14
  INVALID 15 "Software presets it in a new ring"

layout mlx5_control 16 be "First segment of a send WQE"
  index u16 at 1.0 "Blocks posted before this WQE"
  op u8 at 3.0 "An mlx5_op"
  qpn u24 at 4.0
  size u6 at 7.0 "In units of 16 bytes"
  solicited bool at 11.1
  signalled bool at 11.3
  fence u3 at 11.5 "An mlx5_fence"
  immediate u32 at 12.0 "Or a key"

layout mlx5_destination 16 be "Second segment of a UD send. It, the next and a gid are the address vector"
  qkey u32 at 0.0
  extended bool at 8.7 "Always set"
  peer_qpn u24 at 9.0
  rate_and_level u8 at 12.0
  lid u16 at 14.0 "Counts only if the MAC is 0; on Ethernet, a UDP source port"

layout mlx5_route 16 be "Third segment of a UD send"
  peer_mac u48 at 4.0
  traffic_class u8 at 10.0
  hop_limit u8 at 11.0
  is_global bool at 12.6 "On InfiniBand only"
  gid_index u8 at 12.4
  flow_label u20 at 13.0

layout mlx5_umr 16 be "Second segment of a UMR WQE; two unused ones follow"
  checks_qpn bool at 0.3
  has_offset bool at 0.4
  checks_free bool at 0.5
  is_inline bool at 0.7 "Set for a bind or an invalidation, clear for a fast registration"
  list_units u16 at 4.0
  mask u64 at 8.0 "mlx5_umr_field bits"

enum mlx5_umr_field 32 "The fields of a key that a UMR WQE sets"
  LENGTH 0x1
  PAGE_SIZE 0x2
  START 0x40
  KEY_BYTE 0x2000
  QPN 0x4000 "Set for a window of type 2"
  LOCAL_READ 0x20000
  LOCAL_WRITE 0x40000
  REMOTE_READ 0x80000
  REMOTE_WRITE 0x100000
  REMOTE_ATOMIC 0x200000
  FREE 0x20000000

layout mlx5_key_rights 16 be "Fifth segment of a UMR WQE. It and the next three are the key's context"
  free bool at 0.6
  local_read bool at 2.2
  local_write bool at 2.3
  remote_read bool at 2.4
  remote_write bool at 2.5
  remote_atomic bool at 2.6
  qpn u24 at 4.0
  key_byte u8 at 7.0

layout mlx5_key_range 16 be "Sixth segment of a UMR WQE"
  start u64 at 0.0
  length u64 at 8.0

layout mlx5_key_pages 16 be "Eighth segment of a UMR WQE. The ninth is a mellanox_data: a window's bytes in its parent, or a list of big-endian page addresses"
  list_units u32 at 4.0
  page_log u8 at 11.0

layout mlx5_cqe 64 be "A CQE"
  grh u2 at 24.4
  source_qpn u24 at 25.0
  user_index u24 at 33.0
  immediate u32 at 36.0 "Or the key that was invalidated, or else the P_Key index"
  length u32 at 44.0
  syndrome u8 at 55.0 "A mellanox_syndrome"
  op u8 at 56.0 "The mlx5_op of a send WQE"
  qpn u24 at 57.0
  wqe_index u16 at 60.0 "SQ: the WQE's first block. RQ and SRQ: the WQE"
  owner bool at 63.0 "0 on the first lap"
  kind u4 at 63.4 "An mlx5_cqe_kind"

layout mlx5_qp_record 8 be "The doorbell record of a QP or an SRQ"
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
