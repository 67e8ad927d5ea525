# The irdma (GEN2) rings, as rdma-core 44's provider writes and reads them.

const IRDMA_QUANTUM_BYTES 32
const IRDMA_CHUNK_QUANTA 8 "A send WQE never crosses a multiple of this"
const IRDMA_FIRST_INLINE_BYTES 8 "Inline bytes in a WQE's first quantum"
const IRDMA_NEXT_INLINE_BYTES 31 "In each later quantum; its last byte holds the valid bit"
const IRDMA_SQ_DOORBELL 0x00 "Page offset; takes the QP number in 4 bytes"
const IRDMA_ARM_DOORBELL 0x40 "Page offset; takes the CQ number in 4 bytes"
const IRDMA_FLUSH_MAJOR 1 "Major error of a CQE that software expands over the whole queue"

enum irdma_op 6 "Operation of a send WQE and of its CQE"
  WRITE 0x00
  READ 0x01
  SEND 0x03
  SEND_SOLICITED 0x05
  NOP 0x0c
  WRITE_SOLICITED 0x0d

enum irdma_flush 16 "Minor error of a flush CQE"
  GENERAL 1
  PROTECTION 2
  REMOTE_ACCESS 3
  LOCAL_QP_OP 4
  REMOTE_OP 5
  LOCAL_LENGTH 6
  FATAL 7 "Also stands for a bad response, which has no code"
  RETRY_EXCEEDED 8 "Also stands for RNR retries exceeded, which has no code"
  REMOTE_INVALID_REQUEST 10

layout irdma_wqe 32 le "First quantum of a send or receive WQE. Bytes 0 to 15 hold a fragment, or an immediate and inline data"
  immediate u32 at 0.0
  remote_address u64 at 16.0
  remote_key u32 at 24.0
  op u6 at 28.0 "An irdma_op"
  extra_fragments u4 at 28.6 "Fragments after the first quantum"
  has_immediate bool at 29.7
  inline_length u8 at 30.0
  is_inline bool at 31.1
  read_fence bool at 31.4
  local_fence bool at 31.5
  signalled bool at 31.6
  valid bool at 31.7 "1 on the first lap. Every later quantum has its own in the same place"

layout irdma_fragment 16 le "A gather or scatter entry"
  address u64 at 0.0
  key u32 at 8.0
  length u31 at 12.0
  valid bool at 15.7

layout irdma_cqe 32 le "A CQE"
  length u32 at 0.0
  user_tag u64 at 8.0
  qpn u24 at 20.0
  minor_error u16 at 24.0
  major_error u16 at 26.0
  wqe_index u15 at 28.0 "In quanta, for the RQ too"
  extended bool at 30.2 "An irdma_cqe_extension takes the next slot"
  solicited bool at 30.6
  error bool at 30.7
  op u6 at 31.0 "SQ: an irdma_op. RQ: the BTH opcode of an 'only' packet of the same kind"
  is_send bool at 31.6
  valid bool at 31.7 "1 on the first lap"

layout irdma_cqe_extension 32 le "Second slot of an extended CQE"
  immediate u32 at 0.0
  has_immediate bool at 31.6
  valid bool at 31.7 "Follows the lap of its own slot"

layout irdma_cq_shadow 64 le "A CQ's shadow area"
  consumer u20 at 0.0 "The next slot that software will poll"
  arm_any bool at 33.6
  arm_solicited bool at 33.7
  arm_sequence u2 at 34.0

layout irdma_doorbell 4 le "Either doorbell"
  number u24 at 0.0
  beyond_any_table u8 at 3.0 "The doorbell is dropped unless these bits are zero"
