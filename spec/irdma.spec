# The irdma (GEN2) rings, as rdma-core 44's provider writes and reads them.

const IRDMA_QUANTUM_BYTES 32
const IRDMA_CHUNK_QUANTA 8 "A send WQE never crosses a multiple of this"
const IRDMA_FIRST_INLINE_BYTES 8 "Inline bytes in a WQE's first quantum"
const IRDMA_NEXT_INLINE_BYTES 31 "In each later quantum; its last byte holds the valid bit"
const IRDMA_SQ_DOORBELL 0x00 "Page offset; takes the QP number in 4 bytes"
const IRDMA_ARM_DOORBELL 0x40 "Page offset; takes the CQ number in 4 bytes"
const IRDMA_PUSH_DOORBELL 0x400 "Page offset; takes an irdma_push_doorbell, and acts as the SQ doorbell"
const IRDMA_PUSH_WINDOW 0x800 "Page offset of 256 bytes for pushed WQEs. The engine reads the ring instead"
const IRDMA_FLUSH_MAJOR 1 "Major error of a CQE that software expands over the whole queue"
const IRDMA_LONE_MAJOR 2 "Major error of a CQE that fails one receive and leaves the QP running"

enum irdma_op 6 "Operation of a send WQE and of its CQE"
  WRITE 0x00
  READ 0x01
  SEND 0x03
  SEND_INVALIDATE 0x04
  SEND_SOLICITED 0x05
  SEND_SOLICITED_INVALIDATE 0x06
  BIND 0x08
  FAST_REGISTER 0x09
  LOCAL_INVALIDATE 0x0a "Of the key in the first fragment"
  READ_INVALIDATE 0x0b "Invalidates the key of its first fragment once the data has landed"
  NOP 0x0c
  WRITE_SOLICITED 0x0d

enum irdma_flush 16 "Minor error of an error CQE"
  GENERAL 1
  PROTECTION 2 "Also stands for a local access error"
  REMOTE_ACCESS 3
  LOCAL_QP_OP 4
  REMOTE_OP 5
  LOCAL_LENGTH 6
  FATAL 7 "Also stands for a bad response, which has no code"
  RETRY_EXCEEDED 8 "Also stands for RNR retries exceeded, which has no code"
  WINDOW_BIND 9
  REMOTE_INVALID_REQUEST 10

enum irdma_right 5 "Rights in a bind or a fast registration"
  LOCAL_READ 0x01
  LOCAL_WRITE 0x02
  REMOTE_READ 0x04
  REMOTE_WRITE 0x08
  BIND 0x10

enum irdma_page_size 2 "Of a fast registration"
  4_KIB 0
  2_MIB 1
  1_GIB 2

layout irdma_wqe 32 le "First quantum of a send or receive WQE. Bytes 0 to 15 hold a fragment, or an immediate and inline data"
  immediate u32 at 0.0
  remote_address u64 at 16.0
  remote_key u32 at 24.0 "Or the key that a send invalidates"
  op u6 at 28.0 "An irdma_op"
  extra_fragments u4 at 28.6 "Fragments after the first quantum"
  has_immediate bool at 29.7
  inline_length u8 at 30.0
  pushed bool at 31.0
  is_inline bool at 31.1
  read_fence bool at 31.4
  local_fence bool at 31.5
  signalled bool at 31.6
  valid bool at 31.7 "1 on the first lap. Every later quantum has its own in the same place"

layout irdma_datagram 32 le "The fields that a UD send has in place of a remote address and key"
  qkey u32 at 16.0
  peer_qpn u24 at 20.0
  address_handle u17 at 24.0

layout irdma_bind 32 le "A bind. Bytes 28 to 31 also hold the op and flags of an irdma_wqe"
  address u64 at 0.0 "Of the first byte, in the parent"
  window_key u32 at 8.0 "The new key"
  parent_key u32 at 12.0
  length u64 at 16.0
  rights u5 at 30.0 "irdma_right bits"
  by_address bool at 30.5 "Else the window is zero-based"
  type_1 bool at 30.6

layout irdma_fast_register 32 le "A fast registration. Bytes 28 to 31 also hold the op and flags of an irdma_wqe"
  address u64 at 0.0 "Of the first byte; if zero-based, its offset in the first page"
  frame u52 at 9.4 "The address of the list of page_entry, or of the first page, less its low 12 bits"
  length u41 at 16.0
  key u32 at 24.0 "The new key"
  copies_list bool at 29.3
  list_levels u2 at 29.4 "0 if the pages are contiguous, 1 for a list"
  page_size u2 at 29.6 "An irdma_page_size"
  rights u5 at 30.0 "irdma_right bits"
  by_address bool at 30.5

layout irdma_fragment 16 le "A gather or scatter entry"
  address u64 at 0.0
  key u32 at 8.0
  length u31 at 12.0
  valid bool at 15.7

layout irdma_cqe 32 le "A CQE"
  length u32 at 0.0
  user_tag u64 at 8.0
  key_or_source_qpn u32 at 16.0 "The key that was invalidated; on a UD QP, the sender"
  qpn u24 at 20.0
  minor_error u16 at 24.0
  major_error u16 at 26.0
  wqe_index u15 at 28.0 "In quanta, for the RQ too"
  extended bool at 30.2 "An irdma_cqe_extension takes the next slot, or the second half of a wide one"
  has_key_or_ipv4 bool at 30.5 "A key was invalidated; on a UD QP, the packet was IPv4"
  solicited bool at 30.6
  error bool at 30.7
  op u6 at 31.0 "SQ: an irdma_op. RQ: the BTH opcode of an 'only' packet of the same kind"
  is_send bool at 31.6
  valid bool at 31.7 "1 on the first lap"

layout irdma_cqe_extension 32 le "Second slot of an extended CQE"
  immediate u32 at 0.0
  source_mac u48 at 16.0
  has_source_mac bool at 31.5
  has_immediate bool at 31.6
  valid bool at 31.7 "Follows the lap of its own slot"

layout irdma_cq_shadow 64 le "A CQ's shadow area"
  consumer u20 at 0.0 "The next slot that software will poll"
  resizes u14 at 32.0 "Those after which software has moved on to the new ring"
  arm_any bool at 33.6
  arm_solicited bool at 33.7
  arm_sequence u2 at 34.0

layout irdma_push_doorbell 4 le "The doorbell of a pushed WQE"
  number u20 at 0.0
  chunk u12 at 2.4 "The WQE's first quantum, over IRDMA_CHUNK_QUANTA"

layout irdma_doorbell 4 le "The SQ or arm doorbell"
  number u24 at 0.0
  beyond_any_table u8 at 3.0 "The doorbell is dropped unless these bits are zero"
