# What the Mellanox formats have in common: mlx5, mlx4, tavor and arbel.

const MELLANOX_END_KEY 0x100 "Ends a short scatter list"
const MELLANOX_CQ_DOORBELL 0x20 "Page offset; takes a mellanox_cq_command, but on mlx5"

enum mellanox_syndrome 8 "Cause in an error CQE"
  LOCAL_LENGTH 0x01
  LOCAL_QP_OP 0x02
  LOCAL_PROTECTION 0x04
  FLUSHED 0x05
  WINDOW_BIND 0x06
  BAD_RESPONSE 0x10
  LOCAL_ACCESS 0x11
  REMOTE_INVALID_REQUEST 0x12
  REMOTE_ACCESS 0x13
  REMOTE_OP 0x14
  RETRY_EXCEEDED 0x15
  RNR_RETRY_EXCEEDED 0x16

enum mellanox_arm 4 "Commands that arm a CQ of mlx4 or arbel; the argument is the consumer index"
  SOLICITED 1
  ANY 2

layout mellanox_remote 16 be "Second segment of a write, read or atomic"
  address u64 at 0.0
  key u32 at 8.0

layout mellanox_atomic 16 be "Third segment of an atomic"
  swap_or_add u64 at 0.0
  compare u64 at 8.0

layout mellanox_data 16 be "A gather or scatter entry, or the start of inline data"
  is_inline bool at 0.7 "The data starts at byte 4"
  length u31 at 0.0
  key u32 at 4.0
  address u64 at 8.0

layout mellanox_srq_link 16 be "First segment of an SRQ's WQE, on mlx5 and mlx4"
  next u16 at 2.0 "The WQE that is taken after it"

layout mellanox_route 16 be "First half of an address vector, but on mlx5. A gid is the second"
  port u8 at 0.0
  pd u24 at 1.0
  path_bits u7 at 5.0
  is_global bool at 5.7 "The GID counts"
  lid u16 at 6.0
  gid_index u8 at 9.0
  rate u8 at 10.0
  hop_limit u8 at 11.0
  service_level u4 at 12.4
  traffic_class u8 at 12.4
  flow_label u20 at 13.0

layout mellanox_destination 16 be "Fourth segment of a UD send, but on mlx5"
  peer_qpn u24 at 1.0
  qkey u32 at 4.0
  vlan u16 at 8.0 "mlx4 on Ethernet"
  peer_mac u48 at 10.0 "mlx4 on MLX4_ETHERNET_PORT; if it is 0, the LID or the GID stands for it"

layout mellanox_counter 4 be "The first word of a doorbell record, but on mlx5"
  count u24 at 1.0 "CQEs polled; or, in its low 16 bits, requests posted"

layout mellanox_cq_command 8 be "A CQ's doorbell, but on mlx5"
  command u4 at 0.0 "A mellanox_arm, or a tavor_cq_command"
  arm_sequence u2 at 0.4
  cqn u24 at 1.0
  argument u32 at 4.0
