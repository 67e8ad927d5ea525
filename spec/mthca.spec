# The tavor and arbel rings, as rdma-core 44's mthca provider writes and reads them. Links, doorbells
# and CQEs name a WQE by its address: that of its ring's first slot, which the QP's user tag gives,
# plus its offset. An SRQ's first slot has address 0.

const MTHCA_SQ_DOORBELL 0x10 "Page offset; takes a tavor_send_doorbell or an arbel_send_doorbell"
const TAVOR_RECEIVE_DOORBELL 0x18 "Page offset; for an RQ or an SRQ"
const MTHCA_ADDRESS_UNIT 64 "The least stride, and the unit of the addresses below"
const MTHCA_VECTOR_BYTES 32 "An address vector: a mellanox_route and a gid. In memory it is aligned to its size"
const MTHCA_SEND_ERROR 0xff "Opcode of an mthca_error_cqe"
const MTHCA_RECEIVE_ERROR 0xfe
const MTHCA_ICRC_BYTES 4 "The inline segment that ends the WQE of a special QP, and is not sent"

enum mthca_op 5 "Operation of a send WQE, and of its CQE"
  WRITE 0x08
  WRITE_IMMEDIATE 0x09
  SEND 0x0a
  SEND_IMMEDIATE 0x0b
  READ 0x10
  COMPARE_SWAP 0x11
  FETCH_ADD 0x12

enum tavor_cq_command 4 "What a mellanox_cq_command asks of a tavor CQ"
  CONSUME 1 "The argument is the CQEs polled since the last, less 1"
  ARM_ANY 2
  ARM_SOLICITED 3

enum mthca_next_header 2 "What follows an LRH"
  BTH 2
  GRH 3

layout mthca_ring_names 8 le "A QP's user tag"
  sq u32 at 0.0 "The address of the SQ's first slot, a multiple of 64"
  rq u32 at 4.0

layout mthca_next 16 be "First segment of any WQE. Its first half is the link, and describes the next WQE"
  next_address u26 at 0.6
  next_op u5 at 3.0 "An mthca_op; 1 in tavor's RQ and in an SRQ"
  next_size u6 at 7.0 "In units of 16 bytes; 0 if there is no next WQE yet"
  next_fence bool at 7.6
  next_opens_post bool at 7.7 "DBD. tavor: the next WQE has a doorbell of its own"
  always_set bool at 11.0 "In a send WQE"
  solicited bool at 11.1
  signalled bool at 11.3
  immediate u32 at 12.0 "In an SRQ, software's list of free WQEs"

layout tavor_vector_place 16 be "Second segment of a tavor UD send. An unused one and a mellanox_destination follow"
  key u32 at 4.0
  address u64 at 8.0 "Of the address vector"

layout mthca_headers 16 be "Second segment of a send on QP 0 or 1: the start of an inline LRH, GRH, BTH, DETH and immediate"
  is_inline bool at 0.7
  length u31 at 0.0 "28; 40 more with a GRH, and 4 more with an immediate"
  virtual_lane u4 at 4.4
  next_header u2 at 5.0 "An mthca_next_header"
  service_level u4 at 5.4
  lid u16 at 6.0
  packet_words u11 at 8.0
  source_lid u16 at 10.0
  next_word u32 at 12.0 "The first 4 bytes of the GRH or the BTH"

layout mthca_grh 8 be "The start of such a GRH. The source's gid and the destination's follow"
  version u4 at 0.4 "6"
  traffic_class u8 at 0.4
  flow_label u20 at 1.0
  payload_length u16 at 4.0 "From the BTH to the ICRC"
  next_header u8 at 6.0 "0x1b"
  hop_limit u8 at 7.0

layout mthca_bth 12 be "Such a BTH. A deth follows"
  opcode u8 at 0.0
  pad u2 at 1.4
  solicited bool at 1.7
  pkey u16 at 2.0
  qpn u24 at 5.0
  psn u24 at 9.0

layout tavor_send_doorbell 8 be "It describes the first WQE of a post"
  address u26 at 0.6
  op u5 at 3.0
  fence bool at 3.5
  qpn u24 at 4.0
  size u6 at 7.0

layout arbel_send_doorbell 8 be "Likewise"
  count u8 at 0.0 "WQEs of this post, up to 255"
  index u16 at 1.0 "WQEs posted before it"
  op u5 at 3.0
  fence bool at 3.5
  qpn u24 at 4.0
  size u6 at 7.0

layout tavor_receive_doorbell 8 be "It announces up to 256 receives"
  address u26 at 0.6 "Of the first"
  size u6 at 3.0 "Of the first; 0 in an SRQ"
  number u24 at 4.0 "The QP or the SRQ"
  count u8 at 7.0 "0 stands for 256"

layout mthca_cqe 32 be "The CQE of a request that succeeded"
  qpn u24 at 1.0
  source_qpn u24 at 9.0
  has_grh bool at 13.7
  source_lid u16 at 14.0 "0: the link has no LIDs"
  immediate u32 at 16.0 "Or else, in its high half, the P_Key index"
  length u32 at 20.0
  address u26 at 24.6 "Of the WQE"
  op u8 at 28.0 "An mthca_op; for a receive, a BTH opcode"
  is_send bool at 29.7
  owner bool at 31.7 "The engine clears it, and software sets it again"

layout mthca_error_cqe 32 be "The CQE of a request that failed"
  qpn u24 at 1.0
  syndrome u8 at 16.0 "A mellanox_syndrome"
  vendor_error u8 at 17.0 "0 from the engine"
  doorbells u16 at 18.0 "tavor: software also flushes the WQEs that are linked on, across this many DBD bits"
  address u26 at 24.6
  size u6 at 27.0 "0 from the engine; software notes the next WQE's here while it flushes"
  op u8 at 28.0 "MTHCA_SEND_ERROR or MTHCA_RECEIVE_ERROR"
  owner bool at 31.7

layout arbel_record 8 be "A doorbell record. The engine reads only the count, and only of an RQ, an SRQ or a CQ's consumer"
  count u32 at 0.0
  number u24 at 4.0
  arm_command u3 at 7.0 "In the record that arms a CQ: a mellanox_arm"
  arm_sequence u2 at 7.3
  kind u3 at 7.5 "An arbel_record_kind"

enum arbel_record_kind 3 "What a doorbell record belongs to"
  CQ_CONSUMER 1
  CQ_ARM 2
  SQ 3
  RQ 4
  SRQ 5
