# Commands and events. Commands run one at a time, in order, and each is answered by a
# COMMAND_DONE event. Every command starts with a command_header.

const COMMAND_BYTES 64
const PORT_NUMBER 1 "Of the only port"
const SMI_QPN 0 "This QP is UD, and checks neither P_Key nor Q_Key"
const GSI_QPN 1 "This QP is UD, takes any P_Key of the table, and always has GSI_QKEY"
const GSI_QKEY 0x80010000
const MAX_ADDRESS_LOG 17 "Address handles are the first entries of the key table"

enum command_opcode 8 "What a command does. Those marked 'drains' are answered only after work in flight has left the engine"
  NOP 0x00
  CREATE_QP 0x10 "create_qp_command. The QP starts in RESET. Also creates SRQs, which share the QP table"
  MODIFY_QP 0x11 "modify_qp_command. Drains on the way to RESET, SQD or ERR; flush CQEs may follow the answer. From SQE to RTS it is refused with BUSY until the flush is over"
  QUERY_QP 0x12 "query_qp_command, for a QP or an SRQ"
  DESTROY_QP 0x13 "Drains. No DMA, frame or CQE of the QP follows the answer. Destroy an SRQ after its QPs"
  FLUSH_QP 0x14 "flush_qp_command. Flushes requests posted to a QP in ERR; only on tavor do receives have a doorbell to do it"
  MODIFY_SRQ 0x15 "modify_srq_command"
  CREATE_CQ 0x20 "create_cq_command"
  MODIFY_CQ 0x21 "modify_cq_command"
  RESIZE_CQ 0x22 "create_cq_command, of which only the ring's fields count. Drains. The old ring is not written after the answer. hns has no resize"
  DESTROY_CQ 0x23 "Drains. Destroy its QPs first"
  CREATE_KEY 0x30 "create_key_command"
  CREATE_ADDRESS 0x31 "create_address_command"
  DESTROY_KEY 0x32 "A key or an address handle. Drains. No DMA through the key follows the answer"

enum command_status 8 "How a command ended; a refused command changes nothing"
  OK 0
  BAD_OPCODE 1
  BAD_NUMBER 2 "The number lies outside its table"
  IN_USE 3 "An object with this number exists"
  NO_OBJECT 4 "Or the object is of another kind"
  BAD_TRANSITION 5 "The QP cannot make this move, is still draining, or is not in ERR for FLUSH_QP"
  BAD_ATTRIBUTES 6 "A required attribute is missing, or one is not allowed on this move"
  BAD_VALUE 7 "A size, alignment, format or limit is out of range"
  BUSY 8 "The key has windows bound to it, the CQ holds more than the new ring would, or the QP is still flushing in SQE"
  FAILED 9 "The CQ or SRQ has met an error"

enum qp_type 2 "What an entry of the QP table is"
  RC 0
  UC 1
  UD 2
  SRQ 3 "A shared receive queue"

enum qp_state 3 "QP states, numbered as in libibverbs"
  RESET 0 "Leaving it restarts both rings at their first slot"
  INIT 1
  RTR 2
  RTS 3
  SQD 4 "Requests that have begun are finished, and no other begins"
  SQE 5 "A send on a UC or UD QP has failed. The SQ is flushed, and receives go on"
  ERR 6

enum migration 2 "States of automatic path migration, numbered as in libibverbs"
  MIGRATED 0
  REARM 1 "It has an alternate path, and waits to hear that its peer has one"
  ARMED 2

enum qp_attribute 24 "Bits of modify_qp_command.attributes, with libibverbs' values"
  STATE 0x1 "Without it the QP stays in its state"
  CURRENT_STATE 0x2 "The command is refused unless the QP is in current_state"
  NOTIFY_DRAINED 0x4
  ACCESS 0x8
  PKEY_INDEX 0x10
  PORT 0x20
  QKEY 0x40
  PATH 0x80 "peer_mac, peer_ipv4, traffic_class and hop_limit"
  MTU 0x100
  TIMEOUT 0x200
  RETRY_COUNT 0x400
  RNR_RETRY 0x800
  RECEIVE_PSN 0x1000
  MAX_READS_OUT 0x2000
  ALTERNATE_PATH 0x4000 "The fields that start with alternate_"
  MIN_RNR_TIMER 0x8000
  SEND_PSN 0x10000
  MAX_READS_IN 0x20000
  MIGRATION 0x40000
  PEER_QPN 0x100000

enum right 5 "Access rights, with libibverbs' bit values. A region always grants local read"
  LOCAL_WRITE 1
  REMOTE_WRITE 2
  REMOTE_READ 4
  REMOTE_ATOMIC 8
  BIND 16 "Windows may be bound to it"

enum key_kind 3 "What an entry of the key table is"
  NONE 0
  REGION 1 "Valid from its creation until it is destroyed"
  FAST 2 "Free until a privileged QP registers it; it can be invalidated"
  WINDOW_1 3 "Free until it is bound. It serves every QP of its PD; a bind of no length frees it"
  WINDOW_2 4 "Free until it is bound. It serves the QP that bound it, and can be invalidated"
  ADDRESS 5 "An address handle"

layout command_header 8 le "The start of every command"
  opcode command_opcode at 0.0
  number u32 at 4.0 "The QP, SRQ, CQ or address handle, or the key's index (key >> 8)"

layout create_qp_command 64 le "CREATE_QP. For an SRQ only format, owner, qp_type, record_address and the rq_ fields count"
  opcode command_opcode at 0.0
  format format at 1.0
  owner u8 at 2.0 "Of the doorbell pages that may ring it"
  qp_type qp_type at 3.0
  privileged bool at 3.2 "It may register keys and use privileged ones"
  signal_all bool at 3.3
  on_srq bool at 3.4 "It receives from the SRQ `srq`, whose rq_ fields must be repeated here"
  sq_paged bool at 3.5 "sq_address is that of a list of page_entry, one for each 4 KiB"
  rq_paged bool at 3.6
  number u32 at 4.0
  sq_address u64 at 8.0 "A multiple of 32; of 8 if it is a page list. An mlx4 SQ starts at a multiple of 64"
  rq_address u64 at 16.0
  record_address u64 at 24.0 "The RQ's or SRQ's doorbell record, aligned to its size; for an hns SRQ, its index ring. irdma and tavor: unused"
  user_tag u64 at 32.0 "For CQEs. irdma: the completion context. mlx5: the user index; for CQE version 0, the SRQ's number or 0. tavor and arbel: mthca_ring_names"
  pd u24 at 40.0
  send_cq u24 at 43.0
  receive_cq u24 at 46.0
  srq u24 at 49.0
  srq_pd u24 at 52.0 "The PD of the keys in the SRQ's receives"
  sq_slots u16 at 55.0 "tavor: the SQ's WQEs, of which there may be any number. Else 0"
  rq_slots u16 at 57.0
  sq_first_beat u7 at 59.0 "If paged: where the ring starts in its first page, in units of 32 bytes"
  rq_first_beat u7 at 59.7
  sq_log u5 at 60.6 "log2 of the SQ's bytes, rounded up, or 0 for no SQ. A ring has at most 2^15 slots"
  rq_log u5 at 61.3 "Likewise for the RQ"
  sq_stride_log u4 at 62.0 "log2 of a send slot's bytes on mlx4, tavor and arbel: 6 to 10. Else unused"
  rq_stride_log u4 at 62.4 "log2 of a receive WQE's bytes"
  extension_log u5 at 63.0 "hns: log2 of the bytes of the extension, a ring of SGEs that follows the SQ, also in its page list; or 0"

layout modify_qp_command 64 le "MODIFY_QP"
  opcode command_opcode at 0.0
  state qp_state at 1.0
  current_state qp_state at 1.4
  migration migration at 2.0 "MIGRATED, which moves an armed QP to its alternate path, or REARM"
  notify_drained bool at 2.4 "Raise SQ_DRAINED"
  port u8 at 3.0 "PORT_NUMBER"
  number u32 at 4.0
  peer_mac u48 at 8.0
  traffic_class u8 at 14.0
  hop_limit u8 at 15.0
  peer_ipv4 u32 at 16.0 "Frames for a connected QP from another address are dropped"
  peer_qpn u24 at 20.0
  mtu_log u4 at 23.0 "8 to 12"
  send_psn u24 at 24.0
  access u4 at 27.0 "The remote rights"
  receive_psn u24 at 28.0
  min_rnr_timer u5 at 31.0 "The InfiniBand code"
  timeout u5 at 32.0 "The ACK timeout is 2^timeout ticks; 0 waits for ever"
  retry_count u3 at 33.0
  rnr_retry u3 at 34.0 "7 retries for ever"
  max_reads_out u5 at 35.0 "Reads and atomics: 0 to MAX_READS"
  max_reads_in u5 at 36.0 "0 to MAX_READS"
  pkey_index u8 at 37.0 "Below PKEYS"
  alternate_pkey_index u8 at 38.0
  alternate_timeout u5 at 39.0
  alternate_mac u48 at 40.0
  alternate_traffic_class u8 at 46.0
  alternate_hop_limit u8 at 47.0
  alternate_ipv4 u32 at 48.0
  qkey u32 at 52.0
  attributes u32 at 56.0 "qp_attribute bits"

enum query_part 2 "What QUERY_QP answers with"
  ATTRIBUTES 0 "A qp_report"
  PATH 1 "A path_report"
  ALTERNATE_PATH 2 "A path_report"
  SRQ 3 "An srq_report; the only part that an SRQ has"

layout query_qp_command 64 le "QUERY_QP"
  opcode command_opcode at 0.0
  part query_part at 1.0
  number u32 at 4.0

layout flush_qp_command 64 le "FLUSH_QP. On irdma each named queue gets one flush CQE, even if it is empty"
  opcode command_opcode at 0.0
  sq bool at 1.0
  rq bool at 1.1
  number u32 at 4.0

layout modify_srq_command 64 le "MODIFY_SRQ"
  opcode command_opcode at 0.0
  limit u16 at 2.0 "SRQ_LIMIT is raised once a receive is taken and fewer than this are left; 0 disarms. Below the count of WQEs"
  number u32 at 4.0

layout create_cq_command 64 le "CREATE_CQ and RESIZE_CQ"
  opcode command_opcode at 0.0
  format format at 1.0 "Only QPs of this format can complete into it"
  owner u8 at 2.0
  event_queue u2 at 3.0 "Takes its COMPLETION events; it must have a ring"
  wide_slots bool at 3.2 "irdma, mlx4 and hns: each CQE has a slot of 64 bytes"
  ring_paged bool at 3.3 "ring_address is that of a list of page_entry; the ring starts its first page"
  number u32 at 4.0
  ring_address u64 at 8.0 "A multiple of 64; of 8 if it is a page list"
  record_address u64 at 16.0 "irdma: the shadow area, a multiple of 64. tavor: unused. Else the doorbell record with the consumer index, aligned to its size"
  slots u23 at 24.0 "One always stays free, but on hns. irdma: 4 to 2^20. Else a power of two from 2 to 2^22"

layout modify_cq_command 64 le "MODIFY_CQ: holds an armed CQ's event back until either limit is reached. An error CQE ends the wait"
  opcode command_opcode at 0.0
  number u32 at 4.0
  count u16 at 8.0 "CQEs of the kind that it is armed for; 0 or 1 holds nothing back"
  period u16 at 10.0 "Ticks from the first of them; 0 holds nothing back"

layout create_key_command 64 le "CREATE_KEY. Of a kind other than REGION, only key_byte and pd count"
  opcode command_opcode at 0.0
  key_byte u8 at 1.0 "The low 8 bits of the key"
  rights u5 at 2.0
  page_log u5 at 3.0 "log2 of the page size, 12 to 31"
  number u32 at 4.0
  start u64 at 8.0 "First virtual address"
  length u64 at 16.0
  page_table u64 at 24.0 "Address, a multiple of 8, of a list of page_entry. The first page holds start"
  pd u24 at 32.0
  kind key_kind at 36.0
  zero_based bool at 37.0 "Its first byte has address 0; start only says where that lies in the first page"
  contiguous bool at 37.1 "page_table is the bus address of the first byte. With start and page_table 0 and the greatest length, the key spans all memory"
  privileged bool at 37.2 "Only privileged QPs may use it"

layout create_address_command 64 le "CREATE_ADDRESS: where the UD sends that name this handle go"
  opcode command_opcode at 0.0
  any_pd bool at 1.0 "It stands for a LID, which is its number, and serves every PD. A WQE with a GID but no MAC or LID takes the address's low 16 bits as the LID"
  number u32 at 4.0 "Below 2^MAX_ADDRESS_LOG"
  peer_mac u48 at 8.0
  traffic_class u8 at 14.0
  hop_limit u8 at 15.0
  peer_ipv4 u32 at 16.0
  pd u24 at 32.0

enum event_type 8 "What an event reports. A QP that enters ERR by itself raises one of QP_FAILED to QP_ACCESS_ERROR"
  NONE 0 "Never written"
  COMMAND_DONE 1 "number is that of the command's object"
  COMPLETION 2 "An armed CQ got a CQE, or held an unpolled one when it was armed. The CQ is no longer armed"
  CQ_ERROR 3 "The CQ overflowed or met a bus error. It takes no more CQEs, and a QP that completes into it fails"
  QP_FAILED 4 "The cause is in a CQE, so verbs has no asynchronous event for it"
  QP_FATAL 5 "IBV_EVENT_QP_FATAL. Also raised when a bus error stops a flush; FLUSH_QP resumes it"
  QP_REQUEST_ERROR 6 "IBV_EVENT_QP_REQ_ERR"
  QP_ACCESS_ERROR 7 "IBV_EVENT_QP_ACCESS_ERR"
  ESTABLISHED 8 "IBV_EVENT_COMM_EST: the first packet has come to a connected QP in RTR"
  MIGRATED 9 "IBV_EVENT_PATH_MIG"
  MIGRATION_ERROR 10 "IBV_EVENT_PATH_MIG_ERR: a packet asked an armed QP to migrate, and did not match the alternate path"
  SQ_FAILED 11 "The QP has entered SQE. The cause is in a CQE, so verbs has no asynchronous event for it"
  SQ_DRAINED 12 "IBV_EVENT_SQ_DRAINED"
  LAST_WQE 13 "IBV_EVENT_QP_LAST_WQE_REACHED: a QP in ERR has given back all that it took from its SRQ"
  SRQ_LIMIT 14 "IBV_EVENT_SRQ_LIMIT_REACHED. The limit is 0 again"
  SRQ_ERROR 15 "IBV_EVENT_SRQ_ERR: a bus error hit its record or its links. A QP that needs a receive from it fails"

layout event_entry 32 le "An entry of an event queue"
  event_type event_type at 0.0
  status command_status at 1.0 "For COMMAND_DONE"
  number u32 at 4.0 "The CQ, QP, SRQ or key"
  report bytes16 at 8.0 "After QUERY_QP, else zero"
  phase bool at 31.7 "1 on the first lap of the ring, and flipped on each"

layout qp_report 16 le "A QP's attributes"
  send_psn u24 at 0.0 "Of the next packet to be sent"
  state qp_state at 3.0
  draining bool at 3.3 "In SQD, and requests are still under way"
  access u4 at 3.4
  receive_psn u24 at 4.0 "Of the next request expected"
  mtu_log u4 at 7.0
  migration migration at 7.4
  notify_drained bool at 7.6
  peer_qpn u24 at 8.0
  min_rnr_timer u5 at 11.0
  retry_count u3 at 11.5
  max_reads_out u5 at 12.0
  rnr_retry u3 at 12.5
  max_reads_in u5 at 13.0

layout path_report 16 le "One of a QP's paths"
  peer_mac u48 at 0.0
  traffic_class u8 at 6.0
  hop_limit u8 at 7.0
  peer_ipv4_or_qkey u32 at 8.0 "A UD QP has no path, and its Q_Key stands here"
  timeout u5 at 12.0
  pkey_index u2 at 13.0

layout srq_report 16 le "An SRQ's attributes"
  limit u16 at 0.0
  taken u16 at 2.0 "Receives that QPs have taken; wraps"
