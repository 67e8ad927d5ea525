# Commands and events. Commands run one at a time, in order, and each is answered by a
# COMMAND_DONE event. Every command starts with a command_header.

const COMMAND_BYTES 64

enum command_opcode 8 "What a command does. Those marked 'drains' are answered only after work in flight has left the engine"
  NOP 0
  CREATE_QP 1 "create_qp_command. The QP starts in RESET"
  MODIFY_QP 2 "modify_qp_command. Drains on the way to RESET or ERR; flush CQEs may follow the answer"
  QUERY_QP 3 "The answer carries a qp_report"
  DESTROY_QP 4 "Drains. No DMA, frame or CQE of the QP follows the answer"
  FLUSH_QP 5 "flush_qp_command. Flushes requests posted to a QP in ERR; receives have no doorbell to do it"
  CREATE_CQ 6 "create_cq_command"
  DESTROY_CQ 7 "Drains. Destroy its QPs first"
  CREATE_KEY 8 "create_key_command"
  DESTROY_KEY 9 "Drains. No DMA through the key follows the answer"

enum command_status 8 "How a command ended; a refused command changes nothing"
  OK 0
  BAD_OPCODE 1
  BAD_NUMBER 2 "The number lies outside its table"
  IN_USE 3 "An object with this number exists"
  NO_OBJECT 4
  BAD_TRANSITION 5 "The QP cannot make this move, or is not in ERR for FLUSH_QP"
  BAD_ATTRIBUTES 6 "A required attribute is missing, or one is not allowed on this move"
  BAD_VALUE 7 "A size, alignment, format or limit is out of range"

enum qp_state 3 "QP states, numbered as in libibverbs"
  RESET 0 "Leaving it restarts both rings at their first slot"
  INIT 1
  RTR 2
  RTS 3
  ERR 6

enum qp_attribute 16 "Bits of modify_qp_command.attributes"
  STATE 0x001 "Without it the QP stays in its state"
  ACCESS 0x002 "Required for RESET to INIT; optional from INIT to INIT or RTR, and to RTS"
  PATH 0x004 "peer_mac, peer_ipv4, peer_qpn, mtu_log, traffic_class and hop_limit. Required for RTR"
  RECEIVE_PSN 0x008 "Required for RTR"
  MAX_READS_IN 0x010 "Required for RTR"
  MIN_RNR_TIMER 0x020 "Required for RTR; optional to RTS"
  SEND_PSN 0x040 "Required for RTR to RTS"
  TIMEOUT 0x080 "Required for RTR to RTS"
  RETRY_COUNT 0x100 "Required for RTR to RTS"
  RNR_RETRY 0x200 "Required for RTR to RTS"
  MAX_READS_OUT 0x400 "Required for RTR to RTS"

enum right 4 "Access rights, with libibverbs' bit values. Local read is always granted"
  LOCAL_WRITE 1
  REMOTE_WRITE 2
  REMOTE_READ 4

layout command_header 8 le "The start of every command"
  opcode command_opcode at 0.0
  number u32 at 4.0 "The QP, the CQ, or the key's index (key >> 8)"

layout create_qp_command 64 le "CREATE_QP"
  opcode command_opcode at 0.0
  format format at 1.0
  owner u8 at 2.0 "Of the doorbell pages that may ring it"
  number u32 at 4.0
  sq_address u64 at 8.0 "Both rings are contiguous and start at a multiple of 32"
  rq_address u64 at 16.0
  record_address u64 at 24.0 "mlx5: the doorbell record, a multiple of 8. irdma: unused"
  user_tag u64 at 32.0 "Returned in CQEs. irdma: the completion context. mlx5: the user index, or 0 for CQE version 0"
  pd u24 at 40.0
  send_cq u24 at 44.0
  receive_cq u24 at 48.0
  sq_log u5 at 52.0 "log2 of the SQ's bytes, or 0 for no SQ. irdma: 12 to 20. mlx5: 6 to 21"
  rq_log u5 at 53.0 "log2 of the RQ's bytes, or 0 for no RQ. At most 2^15 quanta (irdma) or WQEs (mlx5)"
  rq_stride_log u4 at 54.0 "log2 of a receive WQE's bytes. irdma: 5 to 8. mlx5: 4 to 9"

layout modify_qp_command 64 le "MODIFY_QP"
  opcode command_opcode at 0.0
  state qp_state at 1.0
  attributes u16 at 2.0 "qp_attribute bits"
  number u32 at 4.0
  peer_mac u48 at 8.0
  traffic_class u8 at 14.0
  hop_limit u8 at 15.0
  peer_ipv4 u32 at 16.0 "Frames for the QP from another address are dropped"
  peer_qpn u24 at 20.0
  mtu_log u4 at 23.0 "8 to 12"
  send_psn u24 at 24.0
  access u4 at 27.0 "REMOTE_WRITE and REMOTE_READ rights"
  receive_psn u24 at 28.0
  min_rnr_timer u5 at 31.0 "The InfiniBand code"
  timeout u5 at 32.0 "The ACK timeout is 2^timeout ticks; 0 waits for ever"
  retry_count u3 at 33.0
  rnr_retry u3 at 34.0 "7 retries for ever"
  max_reads_out u5 at 35.0 "0 to MAX_READS"
  max_reads_in u5 at 36.0 "0 to MAX_READS"

layout flush_qp_command 64 le "FLUSH_QP. On irdma each named queue gets one flush CQE, even if it is empty"
  opcode command_opcode at 0.0
  sq bool at 1.0
  rq bool at 1.1
  number u32 at 4.0

layout create_cq_command 64 le "CREATE_CQ"
  opcode command_opcode at 0.0
  format format at 1.0 "Only QPs of this format can complete into it"
  owner u8 at 2.0
  number u32 at 4.0
  ring_address u64 at 8.0 "A multiple of 64"
  record_address u64 at 16.0 "irdma: the shadow area, a multiple of 64. mlx5: the doorbell record, a multiple of 8"
  slots u23 at 24.0 "One always stays free. irdma: 4 to 2^20, of 32 bytes. mlx5: a power of two from 2 to 2^22, of 64 bytes"

layout create_key_command 64 le "CREATE_KEY"
  opcode command_opcode at 0.0
  key_byte u8 at 1.0 "The low 8 bits of the key"
  rights u4 at 2.0
  page_log u5 at 3.0 "log2 of the page size, 12 to 31"
  number u32 at 4.0
  start u64 at 8.0 "First virtual address"
  length u48 at 16.0
  page_table u64 at 24.0 "Address, a multiple of 8, of little-endian 8-byte page addresses. The first page holds start; pages are aligned to 4 KiB"
  pd u24 at 32.0

enum event_type 8 "What an event reports. A QP that enters ERR by itself raises one of the four QP events"
  NONE 0 "Never written"
  COMMAND_DONE 1 "number is that of the command's object"
  COMPLETION 2 "An armed CQ got a CQE, or held an unpolled one when it was armed. The CQ is no longer armed"
  CQ_ERROR 3 "The CQ overflowed or met a bus error. It takes no more CQEs, and a QP that completes into it fails"
  QP_FAILED 4 "The cause is in a CQE, so verbs has no asynchronous event for it"
  QP_FATAL 5 "IBV_EVENT_QP_FATAL. Also raised when a bus error stops a flush; FLUSH_QP resumes it"
  QP_REQUEST_ERROR 6 "IBV_EVENT_QP_REQ_ERR"
  QP_ACCESS_ERROR 7 "IBV_EVENT_QP_ACCESS_ERR"

layout event_entry 32 le "An entry of the event queue"
  event_type event_type at 0.0
  status command_status at 1.0 "For COMMAND_DONE"
  number u32 at 4.0 "The CQ, QP or key"
  report bytes16 at 8.0 "A qp_report after QUERY_QP, else zero"
  phase bool at 31.7 "1 on the first lap of the ring, and flipped on each"

layout qp_report 16 le "The answer to QUERY_QP"
  send_psn u24 at 0.0 "Of the next packet to be sent"
  state qp_state at 3.0
  access u4 at 3.4
  receive_psn u24 at 4.0 "Of the next request expected"
  mtu_log u4 at 7.0
  peer_qpn u24 at 8.0
  min_rnr_timer u5 at 11.0
  timeout u5 at 12.0
  retry_count u3 at 12.5
  max_reads_out u5 at 13.0
  rnr_retry u3 at 13.5
  max_reads_in u5 at 14.0
