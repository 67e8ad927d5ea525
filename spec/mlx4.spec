# The mlx4 rings, as rdma-core 44's provider writes and reads them.

const MLX4_SQ_DOORBELL 0x14 "Page offset; takes the second half of an mlx4_doorbell"
const MLX4_BLUEFLAME 0x800 "Page offset of the first of two registers that take a whole WQE. A real adapter has them at the start of a page of their own"
const MLX4_BLUEFLAME_BYTES 256
const MLX4_CHUNK_BYTES 64 "Inline data is cut at each multiple"
const MLX4_ETHERNET_PORT 2 "An address vector that names this port has a MAC. On any other, the provider leaves that unset"
const MLX4_STAMP 0xffffffff "Starts each chunk but the first of a slot that is not posted"
const MLX4_HEADROOM_BYTES 2048 "Of the SQ, which software keeps stamped ahead of its posts"

enum mlx4_op 5 "Operation of a send WQE, and of its CQE"
  NOP 0x00
  SEND_INVALIDATE 0x01
  WRITE 0x08
  WRITE_IMMEDIATE 0x09
  SEND 0x0a
  SEND_IMMEDIATE 0x0b
  READ 0x10
  COMPARE_SWAP 0x11
  FETCH_ADD 0x12
  BIND 0x18
  LOCAL_INVALIDATE 0x1b

enum mlx4_cqe_kind 5 "Opcode of any CQE but that of a send that succeeded"
  RECEIVE_WRITE_IMMEDIATE 0x00
  RECEIVE_SEND 0x01
  RECEIVE_SEND_IMMEDIATE 0x02
  RECEIVE_SEND_INVALIDATE 0x03
  RESIZE 0x16 "The last CQE of an old ring"
  ERROR 0x1e

layout mlx4_control 16 be "First segment of a send WQE"
  no_error_completion bool at 0.5 "An unsignalled NOP with this bit gets no CQE in a flush"
  owner bool at 0.7 "0 on the first lap"
  index u16 at 1.0 "With BlueFlame: slots posted before this WQE"
  op u5 at 3.0 "An mlx4_op"
  qpn u24 at 4.0 "With BlueFlame"
  size u6 at 7.0 "In units of 16 bytes. A WQE that is longer than a slot takes the next ones too"
  fence bool at 7.6
  solicited bool at 11.1
  signalled u2 at 11.2 "3, or 0"
  strong_order bool at 11.7 "It waits for every earlier WQE"
  immediate u32 at 12.0 "Or the key that a send invalidates"

layout mlx4_bind 16 be "Second segment of a bind"
  remote_read bool at 0.5
  remote_write bool at 0.6
  remote_atomic bool at 0.7
  zero_based bool at 4.6
  type_2 bool at 4.7
  window_key u32 at 8.0
  parent_key u32 at 12.0

layout mlx4_bind_range 16 be "Third segment of a bind"
  address u64 at 0.0
  length u64 at 8.0

layout mlx4_invalidate 16 be "Second segment of a local invalidate; an unused one follows"
  key u32 at 8.0

layout mlx4_doorbell 8 be "The aligned 8 bytes that end with the send doorbell, or start a BlueFlame copy"
  qpn u24 at 4.0

layout mlx4_cqe 32 be "A CQE. In a wide slot it is the second half"
  qpn u24 at 1.0
  immediate u32 at 4.0 "Or the key that was invalidated, or else the P_Key index"
  has_grh bool at 8.7
  source_qpn u24 at 9.0
  source_lid u16 at 14.0 "0: the link has no LIDs"
  length u32 at 20.0
  wqe_index u16 at 24.0 "Slots posted before the WQE; in an SRQ, its slot"
  syndrome u8 at 27.0 "A mellanox_syndrome"
  op u5 at 31.0 "An mlx4_op or an mlx4_cqe_kind"
  is_send bool at 31.6
  owner bool at 31.7 "0 on the first lap. Software presets it in a new ring"

layout mlx4_cq_record 8 be "A CQ's doorbell record"
  consumer u24 at 1.0 "CQEs polled"
  arm_command u4 at 4.0 "A mellanox_arm"
  arm_sequence u2 at 4.4
  arm_consumer u24 at 5.0
