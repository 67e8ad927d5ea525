# The hns rings of HIP09, as rdma-core 44's provider writes and reads them.

const HNS_SLOT_BYTES 64 "Of every send WQE"
const HNS_DOORBELL 0x230 "Page offset; takes an hns_doorbell"
const HNS_WQE_SGES 2 "An RC WQE holds these; the rest, and all of a UD send, are in the extension"
const HNS_WQE_INLINE_BYTES 32 "More are wholly in the extension"
const HNS_DATAGRAM_INLINE_BYTES 8 "Likewise for a UD send"
const HNS_MAX_EXTENSION_ENTRIES 64 "Of one WQE"

enum hns_op 5 "Operation of a send WQE, and of its CQE"
  SEND 0x0
  SEND_INVALIDATE 0x1
  SEND_IMMEDIATE 0x2
  WRITE 0x3
  WRITE_IMMEDIATE 0x4
  READ 0x5
  COMPARE_SWAP 0x6
  FETCH_ADD 0x7
  LOCAL_INVALIDATE 0xb
  BIND 0xc

enum hns_receive_kind 5 "Opcode of a receive's CQE"
  WRITE_IMMEDIATE 0
  SEND 1
  SEND_IMMEDIATE 2
  SEND_INVALIDATE 3

enum hns_status 8 "Status in a CQE"
  SUCCESS 0x00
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

enum hns_command 4 "What a doorbell asks for"
  SEND 0
  RECEIVE 1 "Ignored: an RQ has a record"
  SHARED_RECEIVE 2
  CONSUME 3 "Software that has purged a CQ rings this, and leaves the record as it was"
  ARM 4

layout hns_wqe 32 le "First half of a send WQE of an RC QP. The second holds two hns_data, inline data, or an hns_data and an hns_atomic"
  op u5 at 0.0 "An hns_op"
  owner bool at 0.7 "1 on the first lap. The engine goes by the doorbell, since ibv_wr_* inverts this in the last slot"
  signalled bool at 1.0
  fence bool at 1.1
  strong_order bool at 1.2 "It waits for every earlier WQE"
  solicited bool at 1.3
  is_inline bool at 1.4
  length u32 at 4.0
  immediate u32 at 8.0 "Or the key to invalidate"
  sges u8 at 15.0 "Those that are not empty; or the entries that inline data takes in the extension"
  first_entry u24 at 16.0 "In the extension"
  inline_in_extension bool at 19.7
  remote_key u32 at 20.0
  remote_address u64 at 24.0

layout hns_bind 32 le "First half of a bind, less what hns_wqe has in its first 4 bytes"
  window_key u32 at 8.0
  length u32 at 12.0 "The provider overwrites the high half, which would follow"
  parent_key u32 at 20.0
  address u64 at 24.0

layout hns_bind_rights 16 le "Third segment of a bind"
  type_2 bool at 0.0
  remote_atomic bool at 0.2
  remote_read bool at 0.3
  remote_write bool at 0.4

layout hns_datagram 32 le "What the first half of a UD send has in other places than hns_wqe"
  inline_length u16 at 4.0
  inline_bytes_0_to_1 u16 at 6.0 "These four hold inline data that is not in the extension"
  pd u24 at 12.0
  inline_byte_2 u8 at 15.0
  inline_bytes_3_to_5 u24 at 16.0
  inline_bytes_6_to_7 u16 at 20.0
  source_port u16 at 22.0
  qkey u32 at 24.0
  peer_qpn u24 at 28.0

layout hns_route 16 le "Third segment of a UD send. A gid is the fourth"
  hop_limit u8 at 2.0
  traffic_class u8 at 3.0 "For RoCEv2 only the DSCP: the traffic class less its two low bits"
  flow_label u20 at 4.0
  service_level u4 at 6.4
  reversed_mac u48 at 8.0 "Its first byte on the wire is the least significant"
  gid_index u8 at 14.0

layout hns_data 16 le "A gather or scatter entry. Those that a receive does not use are zero"
  length u31 at 0.0
  ends_list bool at 3.7 "HIP08 ends a scatter list so"
  key u32 at 4.0
  address u64 at 8.0

layout hns_atomic 16 le "Last segment of an atomic"
  swap_or_add u64 at 0.0
  compare u64 at 8.0

layout hns_index_entry 4 le "An entry of an SRQ's index ring, which lists the receives in the order of their posts"
  slot u16 at 0.0

layout hns_record 4 le "A doorbell record"
  count u24 at 0.0 "CQEs polled; or, in its low 16 bits, requests posted"

layout hns_doorbell 8 le "Every doorbell"
  number u24 at 0.0 "The QP, SRQ or CQ"
  command u4 at 3.0 "An hns_command"
  index u24 at 4.0 "CQEs polled, perhaps modulo twice the slots; or, in its low 16 bits, requests posted, with the service level above"
  solicited_only bool at 7.0
  arm_sequence u2 at 7.1

layout hns_cqe 32 le "A CQE. In a wide slot, as on HIP09, it is the first half"
  op u5 at 0.0 "An hns_op or an hns_receive_kind"
  is_receive bool at 0.6
  owner bool at 0.7 "1 on the first lap"
  status u8 at 1.0 "An hns_status"
  wqe_index u16 at 2.0 "Requests posted before it; in an SRQ, its slot"
  immediate u32 at 4.0 "Or the key that was invalidated"
  qpn u24 at 12.0
  length u32 at 16.0
  reversed_source_mac u48 at 20.0
  source_qpn u24 at 28.0
  has_grh bool at 31.6
