# Contexts: what the engine keeps in host memory. The driver zeroes the tables once and never
# touches them again. A cursor is a place in a ring; only that ring's format knows its meaning.

enum status 4 "How a work request ended"
  SUCCESS 0
  LOCAL_LENGTH 1
  LOCAL_QP_OP 2
  LOCAL_PROTECTION 3
  FLUSHED 4
  BAD_RESPONSE 5
  REMOTE_INVALID_REQUEST 6
  REMOTE_ACCESS 7
  REMOTE_OP 8
  RETRY_EXCEEDED 9
  RNR_RETRY_EXCEEDED 10
  WINDOW_BIND 11 "Any failure to bind, register or invalidate a key"
  LOCAL_ACCESS 12 "The key of a UC write with an immediate failed its check"

enum operation 4 "What a descriptor or a packet is part of"
  NONE 0
  SEND 1
  WRITE 2
  READ 3
  READ_RESPONSE 4
  ACKNOWLEDGE 5
  COMPARE_SWAP 6
  FETCH_ADD 7
  ATOMIC_RESPONSE 8
  NOP 9 "This and the rest are local: they send nothing and take no PSN"
  BIND 10
  REGISTER 11
  INVALIDATE 12

enum halt 3 "Why a requester has stopped sending"
  NONE 0
  LOCAL_ERROR 1 "A WQE failed here; those before it are still being acknowledged"
  RNR_WAIT 2
  REWIND 3 "It goes back once everything acknowledged is retired"
  FAILED 4 "It enters ERR or SQE once everything acknowledged is retired"
  PAUSED 5 "In SQD, it has come to a WQE that had not begun; those before it are still being acknowledged"
  RECOVERING 6 "It has left SQE, and starts afresh"

enum responder_phase 2 "How far a responder has got with a fatal error"
  OPEN 0
  CLOSING 1 "The faulty packet has passed the gate; later ones are dropped"
  CLOSED 2 "The QP is in ERR, but still owes the answers to earlier reads, and the NAK"
  ENDED 3

enum reply 3 "The acknowledgement that a responder owes"
  NONE 0
  ACK 1
  RNR 2
  SEQUENCE 3
  INVALID_REQUEST 4
  REMOTE_ACCESS 5
  REMOTE_OP 6

enum flush 2 "The flush that a queue owes"
  NONE 0
  POSTED 1 "Of whatever its ring holds"
  FORCED 2 "Also, on formats that flush in software, one CQE whatever the ring holds"

layout qp_context 352 le "A queue pair, or an SRQ"
  # Set by commands.
  sq_address u64
  rq_address u64
  record_address u64
  user_tag u64
  peer_mac u48
  traffic_class u8
  hop_limit u8
  peer_ipv4 u32
  alternate_mac u48
  alternate_traffic_class u8
  alternate_hop_limit u8
  alternate_ipv4 u32
  qkey u32
  peer_qpn u24
  owner u8
  pd u24
  receive_pd u24
  srq u18
  send_cq u19
  receive_cq u19
  exists bool
  qp_type qp_type
  privileged bool
  signal_all bool
  on_srq bool
  state qp_state
  format format
  sq_paged bool
  rq_paged bool
  sq_first_beat u7
  rq_first_beat u7
  sq_slots u16
  rq_slots u16
  sq_log u5
  rq_log u5
  extension_log u5
  sq_stride_log u4
  rq_stride_log u4
  mtu_log u4
  access u4
  timeout u5
  retry_count u3
  rnr_retry u3
  min_rnr_timer u5
  max_reads_out u5
  max_reads_in u5
  pkey_index u2
  alternate_pkey_index u2
  alternate_timeout u5
  has_alternate bool
  migration migration
  notify_drained bool
  # Work in flight. These outlive the QP, since its number may still stand in a list.
  on_send_list bool "Or its send turn is under way"
  on_retire_list bool "Or its retire turn is under way"
  on_ack_list bool
  on_timer_list bool
  send_turn_open bool
  key_work_open bool "Its oldest WQE is with the binder"
  packets_out u16 "Cut, and not yet at the transmit gate"
  packets_in u16 "Admitted, and not yet committed"
  # Requester.
  sq_producer u32 "A cursor, on formats whose doorbell gives one"
  send_cursor u32
  send_wqe_psn u24 "First PSN of the WQE at send_cursor"
  send_psn u24 "Next PSN to cut"
  sent_psn u24 "Next PSN to pass the transmit gate"
  highest_psn u24 "The most that sent_psn has been"
  send_epoch u8 "Advances to discard the packets in flight"
  window_log u3 "log2 of the beats that a send turn fetches"
  largest_wqe_log u3 "log2 of the beats that hold any WQE seen so far"
  reads_out u5 "Cut and not yet retired"
  send_wanted bool "The SQ may hold work"
  send_blocked bool "The next WQE waits for an earlier one to retire"
  send_at_local bool "The next WQE is local, so the retire path runs it"
  draining bool
  retired_since_turn bool
  responded_last bool "Turns alternate between requests and read responses"
  # Completer.
  acked_psn u24 "First PSN not acknowledged"
  landed_psn u24 "First PSN not acknowledged, or whose read data is not yet in memory"
  retire_cursor u32
  retire_psn u24 "First PSN of the WQE at retire_cursor"
  retire_packets u24 "PSNs of that WQE, or 0 if it has not been seen"
  deadline u32 "In ticks: the ACK timeout or the end of the RNR wait"
  halt halt
  sq_status status "For the first WQE that is flushed"
  retries_used u3
  rnr_retries_used u3
  resending bool "Answers to the packets sent before a retry may still arrive"
  read_head u5
  read_tail u5
  read_cursor u32[16] "Outstanding reads and atomics, oldest at read_head"
  read_psn u24[16] "Their first PSNs"
  sq_flush flush
  rq_flush flush
  posts u16 "On formats that count a flush: doorbells whose first WQE is not retired"
  event_owed event_type "For entering ERR"
  notices_owed u8 "A bit for each event from ESTABLISHED on"
  # Responder.
  message_address u64 "Where the next packet of a write goes"
  message_key u32
  message_left u31 "Bytes that the write still has to bring"
  message_bytes u31 "Bytes admitted so far"
  message operation "The message under way"
  expected_psn u24 "At admission"
  committed_psn u24 "First PSN whose effects are not yet in memory"
  msn u24 "At the gate"
  committed_msn u24
  rq_cursor u16 "At admission; only a guess on a QP whose receives are claimed"
  rq_claimed u32 "The next receive to be claimed; from an SRQ, the one that is held"
  rq_committed u16
  rq_producer u16 "From the last doorbell; or from an SRQ's record, when that was last read"
  rq_status status "For the first receive that is flushed"
  message_status status "Not SUCCESS once a packet of an unreliable message has failed at the gate"
  holds_receive bool "It has taken a receive from its SRQ, and no message has ended in it"
  message_refused bool "The message under way found no receive"
  established bool
  receive_epoch bool "Flips at an RNR to discard the packets admitted behind it"
  nak_sent bool "Packets ahead of expected_psn are dropped in silence"
  responder_phase responder_phase
  reply_owed reply
  inbound_head u16 "Cursors into the QP's part of the read table: next to pass the transmit gate"
  inbound_cursor u16 "Next to cut"
  inbound_written u16
  inbound_tail u16
  inbound_packets u24 "Responses already cut at inbound_cursor"
  inbound_end_psn u24 "PSN after the last request in the table"
  reads_in u5 "Requests in the table, duplicates aside"
  result_slot u4 "Where the result of the next atomic is saved"
  results u5 "How many are saved"
  # SRQ. The first WQE of its list is at rq_claimed, and it has failed if its state is ERR.
  srq_taken u16
  srq_limit u16
  limit_is_new bool "It was set after the count that a claim holds was read, so that claim counts as earlier"

layout inbound_read 32 le "A read request or an atomic's answer that waits in the read table; or a saved result"
  address u64 "For an atomic, the value that it found"
  key u32
  length u31
  duplicate bool
  psn u24
  msn u24
  atomic bool
  unanswered bool "A duplicate atomic whose result is not saved"

layout cq_context 64 le "A completion queue"
  ring_address u64
  record_address u64
  producer u24 "A cursor"
  used u23 "Slots in use, by the last consumer index that was read"
  slots u23
  since_solicited u23 "Slots written after the last solicited CQE; saturates"
  promised u10 "Slots for completions that are on their way"
  owner u8
  format format
  exists bool
  failed bool
  armed_any bool
  armed_solicited bool
  ring_paged bool
  wide_slots bool
  event_queue u2
  resizes u14
  moderation_count u16
  moderation_period u16
  held u16 "CQEs whose event is being held back"
  deadline u32 "In ticks, for that event"
  on_timer_list bool "Outlives the CQ"

layout key_context 64 le "A memory key, or an address handle"
  start u64
  length u64
  page_table u64 "If contiguous, the bus address of the first page"
  offset u64 "Of the first byte from the start of the first page"
  peer_mac u48
  traffic_class u8
  hop_limit u8
  peer_ipv4 u32
  pd u24
  parent u24 "Of a window that is bound"
  windows u25 "Bound to it"
  qpn u18 "Of a window of type 2"
  key_byte u8
  rights u5
  page_log u5
  kind key_kind
  valid bool
  contiguous bool
  big_endian bool "Of its page table"
  privileged bool
  any_pd bool

layout page_entry 8 le "An entry of the page list of a key or a ring"
  frame u52 at 1.4 "The page's address, less its low 12 bits"

layout list_entry 4 le "An entry of a work list"
  number u19 "Of the QP or CQ"
  wake u13 "Timer lists: the low bits of the tick at which to look at it"
