# The records that pass between the engine's blocks, and the depths of their queues.
# Queues and buffers are a power of two deep.

const LINK_DEPTH 2 "A queue that only joins two stages; two entries keep one moving each cycle"
const SINGLE_DEPTH 1 "A queue for items that come one at a time, or rarely"
const WAIT_DEPTH 128 "A queue of items that wait out a memory access"
const ANSWER_DEPTH 64 "A queue that takes the answers of a context unit"
const CACHE_QUEUE_DEPTH 64 "Operations between a lookup and their execution, in the key and CQ units"
const DOORBELL_PACE 26 "Cycles from one doorbell to the next, while doorbells miss the cache"
const SEGMENT_DEPTH 128 "More than the segments of any WQE"
const PLACED_DEPTH 256 "More than the spans of any packet"
const WRITE_RESPONSE_DEPTH 256 "Bursts that each write client may have in flight"
const SHORT_DEPTH 8 "A queue that a handful of items at most can wait in"
const DOORBELLS_HELD 4 "The most that the register port has taken and the QP unit has not: two queues of LINK_DEPTH"
const TX_BUFFER_ROWS 4096
const RX_BUFFER_ROWS 2048
const MAX_FRAME_ROWS 131 "Beats of the longest frame"

# Beats of read data that each read client may have in flight or waiting.
const COMMAND_READ_BEATS 16
const QP_CONTEXT_READ_BEATS 512
const EXTENSION_READ_BEATS 64
const WQE_READ_BEATS 512
const WORD_READ_BEATS 128 "CQ and key contexts, work lists, probes, page-table entries and CQ records"
const PAYLOAD_READ_BEATS 672 "Covers the memory's latency; more would queue ahead of WQEs and page tables"

const MIN_WINDOW_BEATS 8 "The least that a send turn fetches, if the ring holds that much"
const MAX_WINDOW_LOG 4 "Times that the window can double"
const MAX_FETCH_BEATS 128
const TURN_BYTES 32768 "Payload after which a QP gives way to the next"
const TX_ROWS_IN_FLIGHT 2816 "From the packetizer to the wire; more would only lengthen the wait of the next QP"
const TIMER_PERIOD_TICKS 4 "One period for all keeps the timer list sorted, and a short one finds the QP still cached"
const SHORT_TICK_CYCLES 64 "Below this, visits at that period would flood the QP unit"
const SHORT_TICK_PERIOD_TICKS 16 "The period then"
const PSN_WINDOW 0x800000
const INBOUND_RING_LOG 10 "A QP's part of the read table starts with a ring of requests; saved results follow"
const IP_HEADER_IN_GRH 20 "Where a UD receive takes the IP header"

# Counts of which only differences matter start just short of their wrap, so that most runs cross it.
const TICKS_AT_RESET 0xfffffc00
const COUNT_AT_RESET 0xfffffffc "All others, cut to their widths"

const LISTS 5 "The WORK_LISTS of QPs, and the CQs' timers"

# Host memory

record read_request "A burst"
  address u64
  beats u8

record read_beat "A beat of read data"
  data bytes32
  error bool

record write_beat "A beat of a burst; address and beats count on the first"
  data bytes32
  address u64
  strobes u32
  beats u8
  last bool

record location "A place in a ring, which may be reached through a page list"
  address u64 "If paged, that of the list's entry"
  offset u12 "Within the page"
  paged bool

enum ring_user 3 "The blocks that reach rings; each holds the address of one page"
  SEND_READER 0
  RETIRE_READER 1
  SCATTER_READER 2
  PROBE 3
  CLAIM 4
  CQE 5
  SEND_EXTENSION 6
  SCATTER_EXTENSION 7

const RING_USERS 8

# Control

record settings "The registers that the driver writes. A table or ring is given by its first page"
  scratch u64
  qp_table u52
  cq_table u52
  key_table u52
  list_table u52
  read_table u52
  command_ring u52
  event_ring u52[4]
  pkey_table u64
  mac u48
  ipv4 u32
  tick_cycles u32
  command_producer u32
  event_consumer u32[4]
  qp_log u5
  cq_log u5
  key_log u5
  command_log u5
  event_log u5[4]
  enabled bool

enum doorbell_kind 3 "What a store to a doorbell page asks for"
  NONE 0
  SEND 1
  RECEIVE 2
  ARM 3
  CONSUME 4 "CQEs have been polled"

record arm_request "What software asks for when it arms a CQ"
  consumer u24 "Where it had polled to"
  solicited_only bool

record doorbell "A decoded doorbell"
  store bytes8 "As it came; what it posts depends on the ring"
  arm arm_request "On formats whose doorbell gives it; for CONSUME, the consumer alone"
  number u24
  owner u8
  format format
  kind doorbell_kind

record plain_result "A context unit's answer to the current command"
  status command_status
  drains bool

record command_result extends plain_result "That of the QP unit, which can be queried"
  report bytes16

record command_answer "What a COMMAND_DONE event tells"
  report bytes16
  number u32
  status command_status

record notice "An event of a QP or a CQ"
  number u24
  event_type event_type
  event_queue u2

enum stream 4 "The streams that a draining command waits for, in order; each may feed a later one"
  SEND_TURNS 0
  PACKETS 1 "From the packetizer to the transmit gate"
  FRAMES 2 "From the transmit gate to the wire"
  DEPARTURES 3 "From the transmit gate, past the wire and back to the QP unit"
  JOBS 4 "From admission to commit"
  RETIRE_TURNS 5
  KEY_WORK 6 "Through the binder and back"
  COMPLETIONS 7 "From the QP unit to the CQ unit"
  CQ_ITEMS 8 "Through the CQ unit"

const STREAMS 9

# Caches

record cache_lookup "A request for a context"
  index u24
  writes bool
  absent bool "There is no context to fetch; the operation only keeps its place in the order"

record cache_access "A lookup's outcome"
  victim u24
  line u16
  absent bool
  miss bool
  write_back bool

# WQEs

enum ring_kind 2 "What a ring holds"
  SEND 0
  RECEIVE 1
  INBOUND 2 "inbound_read entries"
  SHARED 3 "The receives of an SRQ"

enum qp_role 2 "The numbers that set a UD QP apart"
  PLAIN 0
  SMI 1
  GSI 2

record ring "A ring in host memory"
  address u64 "If paged, that of its page list"
  first_beat u7 "If paged, where it starts in its first page"
  slots u16 "On formats with rings of any depth; else 0, and size_log tells"
  size_log u5
  stride_log u4
  extension_log u5 "Of the ring that follows it, or 0"
  format format
  kind ring_kind
  role qp_role
  paged bool
  datagrams bool "It is the SQ of a UD QP"

enum link_state 2 "What a linked_cursor knows of its WQE"
  DETACHED 0 "Not even its position; the next doorbell will tell"
  UNLINKED 1 "It was not posted when its predecessor was read, whose link will tell"
  LINKED 2

layout linked_cursor 4 le "A cursor of tavor or arbel, whose WQEs are described by their predecessors"
  position u16 "arbel: a count. tavor: the slot, with the lap in the top bit"
  op u5
  fence bool
  size u6
  state link_state
  opens_post bool "tavor: it has a doorbell of its own"

enum purpose 3 "Why a reader fetches"
  TRANSFER 0 "To gather or scatter; the rest are the retire reader's"
  RETIRE 1
  FLUSH_SQ 2
  FLUSH_RQ 3
  EVENT 4 "It fetches nothing; the turn carries a QP's event"

record fetch "A stretch of a ring to decode"
  ring ring
  qpn u18
  cursor u32
  producer u32 "Of an SQ, when the fetch began"
  beats u8
  purpose purpose
  forced bool "See flush"
  bounded bool "The stretch ends where the posted work does"
  single bool "Stop after one WQE"
  probe bool "It reads only the word that tells which receives are posted. If that is in a record, ring.address points to it"

enum found 3 "What a reader found at a cursor"
  WQE 0
  PADDING 1
  MALFORMED 2
  NOTHING 3 "No more work is posted"
  MORE 4 "The fetch ends before the work does"
  BUS_ERROR 5

layout atomic_operands 16 le "The operands of an atomic"
  swap_or_add u64
  compare u64

layout path 16 le "The operands of a UD send"
  peer_mac u48
  traffic_class u8
  hop_limit u8
  peer_ipv4 u32

layout vector_place 16 le "The operands of a UD send whose address vector is in memory"
  address u64
  key u32

record route "What an address vector comes to"
  path bytes16
  handle u17

record vector "An address vector, as read"
  data bytes32
  failed bool

layout key_operands 16 le "The operands of a bind or a registration"
  source u64 "The first byte's address in the parent; or the page table"
  length u48
  rights u5
  page_log u5
  contiguous bool
  big_endian bool
  type_2 bool
  unfit bool "The WQE asks for what a key cannot hold"

record outline "What it takes to place a payload in a WQE's buffers"
  length u31
  qpn u18
  segments u7 "Entries of the segment queue that belong to it"
  found found
  operation operation

record descriptor extends outline "A WQE of any format, less its segments"
  operands bytes16 "One of the four layouts above"
  remote_address u64 "UD: the peer's QP. A key's first address. The value in an atomic's answer"
  remote_key u32 "UD: the Q_Key. The key that a local WQE changes"
  immediate u32 "Or a key to invalidate, a parent key, a registration's offset in its first page, or a response's MSN"
  handle u17 "UD: the address handle"
  psn u24 "Of an inbound read"
  cursor u32
  next_cursor u32
  code u8 "The format's own opcode, for the CQE"
  beats_log u3 "log2 of the beats that hold it"
  purpose purpose
  too_long bool "length has saturated"
  has_immediate bool
  signalled bool
  solicited bool
  fenced bool "It waits for earlier reads and atomics"
  waits_for_all bool
  invalidates bool
  by_handle bool "The handle gives the path; only its MAC, if the operands have an address"
  by_vector bool
  duplicate bool
  unanswered bool
  forced bool
  first_of_fetch bool
  last_of_fetch bool

record rx_segment "A buffer; never empty"
  address u64
  key u32
  length u31

record segment extends rx_segment "Or up to 16 bytes of inline data"
  is_inline bool
  data bytes16

# Keys and pages

enum piece_kind 2 "Where a piece's bytes are"
  EMPTY 0
  MEMORY 1
  INLINE 2
  ADDRESS 3 "It has none: it looks up an address handle, and its span brings the path"

enum fault 2 "Why bytes could not be reached"
  NONE 0
  KEY 1
  BUS 2
  ADDRESS 3

record key_user "The QP on whose behalf a key is used"
  qpn u18
  pd u24
  privileged bool

# The receive path has no inline data and no addresses, so the RTL carries only the rx_ records there.

record rx_piece "The part of a packet's payload that lies in one buffer. Every packet has at least one"
  address u64
  key u32
  reach u31 "Bytes from address that the key must cover"
  user key_user
  length u13
  right u5
  kind piece_kind
  last bool

record piece extends rx_piece
  is_vector bool "It is no payload, and goes back to the packetizer"
  data bytes16

record rx_span "The part of a piece that lies in one 4 KiB page"
  address u64 "A bus address; before translation, an offset from the key's first page"
  length u13
  kind piece_kind
  fault fault
  last bool

record span extends rx_span
  is_vector bool
  data bytes16

record mapping "How a key finds its pages"
  page_table u64
  page_log u5
  contiguous bool "The span has its bus address already"
  big_endian bool

record rx_checked_piece extends mapping "A piece after its key check"
  span rx_span

record checked_piece extends mapping
  span span

enum key_step 2 "What a key_change does next"
  PIN 0 "Check the parent of a window, count the window in it, and copy its translation"
  BIND 1
  REGISTER 2
  INVALIDATE 3

record revocation "What it takes to invalidate a key, on its way to the key unit and back"
  key u32
  user key_user
  failed bool

record key_change extends revocation "Any change that a work request makes to a key"
  operands key_operands "After PIN, the source is the parent's page table"
  start u64
  offset u64 "Of the first byte from the start of the first page"
  parent_key u32
  step key_step

record retirement "What it takes to complete a send WQE"
  length u31
  qpn u18
  cursor u32
  next_cursor u32
  code u8
  operation operation
  signalled bool
  failed bool "Its key_change did"

record key_work "A WQE that changes a key before it completes"
  change key_change
  retirement retirement

# Transmit

record send_turn "What the packetizer needs of a QP's context"
  user key_user
  wqe_psn u24
  psn u24
  retire_psn u24
  cursor u32
  epoch u8
  reads_out u5
  max_reads u5
  mtu_log u4
  qp_type qp_type
  format format
  responds bool

enum turn_end 3 "Why a send turn ended"
  NONE 0
  IDLE 1 "Nothing more can be sent"
  WINDOW 2 "Its fetch ran out"
  BUDGET 3
  BLOCKED 4 "By a fence, the read limit or the PSN window"
  LOCAL 5 "It has come to a local WQE"
  EXACT 6 "Its fetch and its budget ran out together"

record turn_report "Where a send turn got to"
  qpn u18
  wqe_psn u24
  psn u24
  cursor u32
  packets u9
  epoch u8
  reads u5
  beats_log u3 "Of a WQE that is local, or did not fit the fetch"
  reason turn_end
  responds bool

record transport "The transport headers of an outbound packet; the first fields are a descriptor's"
  operands bytes16
  remote_address u64
  remote_key u32
  remote_length u31
  immediate u32
  psn u24
  msn u24
  length u13
  opcode u8
  aeth_kind u3
  aeth_code u5
  solicited bool
  ack_request bool

record tx_packet "An outbound packet before the transmit gate"
  transport transport
  qpn u18
  wqe_psn u24
  psns u24 "PSNs that it takes: more than one for a read request"
  cursor u32
  epoch u8
  rows u8 "Of the transmit buffer"
  beats_log u3
  status status "Not SUCCESS if its WQE is at fault"
  fault fault
  responds bool
  duplicate bool
  unanswered bool

record frame "An outbound packet after the transmit gate"
  transport transport
  peer_mac u48
  peer_ipv4 u32
  peer_qpn u24
  qpn u18
  pkey u16
  traffic_class u8
  hop_limit u8
  rows u8
  migrated bool
  reported bool "It ends an unreliable message, which is finished once it has left"
  discard bool

record departure "A frame that is reported to its QP"
  qpn u18
  psn u24

record wire_beat "A beat of a frame"
  data bytes32
  keep u32
  last bool
  reported bool

# Receive

record rx_packet "An inbound packet whose ICRC is right"
  address u64 "UD: the source MAC. The value in an atomic's answer"
  key u32 "UD: the Q_Key"
  remote_length u32 "UD: the source QP"
  immediate u32 "Or the key to invalidate"
  source_ipv4 u32
  qpn u24
  psn u24
  pkey u16
  row u16 "Where its frame starts in the receive buffer"
  length u13
  rows u8
  opcode u8
  aeth_kind u3
  aeth_code u5
  solicited bool
  ack_request bool
  migrated bool

enum job_kind 4 "What an admitted packet has to do"
  DROP 0 "Only free its rows"
  REQUEST 1 "Place a send or write"
  READ 2 "Enter the read table"
  DUPLICATE_READ 3
  REPLY 4 "Note an ACK or NAK as owed"
  RESPONSE 5 "Place read data, or the value that an atomic found"
  PROGRESS 6 "Note an acknowledgement, behind the read data that came before it"
  ATOMIC 7 "Run an atomic, and put its answer in the read table"
  DUPLICATE_ATOMIC 8
  SPOILED 9 "Complete the receive of an unreliable message that failed"

record job "An inbound packet after admission"
  address u64 "UD: the source MAC. The value in an atomic's answer"
  key u32 "UD: the source QP"
  reach u31 "Bytes from address to the end of the message"
  offset u31 "Within the message"
  immediate u32
  qpn u24 "As the packet had it; only a DROP can lie outside the table"
  pd u24
  psn u24
  cursor u32
  row u16
  length u13
  rows u8
  opcode u8
  kind job_kind
  reply reply
  status status "For the local work request"
  fault fault
  pkey_index u2
  epoch bool
  privileged bool
  barrier bool "It invalidates a key, so no later job is checked until it has committed"
  owns_receive bool "It has claimed a receive, and must complete it"
  counted bool "In its QP's packets_in"
  fetches bool "Its buffers are in a WQE"
  solicited bool
  ack_request bool

record admission "A job, and where its WQE is"
  job job
  ring ring
  record_address u64
  beats u8
  opens bool "It is the first packet that needs its receive"
  probes bool "See whether the receive at its cursor is posted"
  claims bool "Its receive is not settled at admission, which cannot be taken back on this QP"

enum claim_step 3 "What a claim needs next"
  ASK 0 "A visit to its QP"
  TAKE 1 "A visit to the SRQ"
  PROBE 2 "A look at the QP's own RQ"
  COUNT 3 "The count in the SRQ's record"
  LINK 4 "The link that leads on from the first receive"
  DONE 5

enum sighting 2 "What is known of the receive at a claim's cursor"
  NONE 0
  POSTED 1
  MISSING 2
  BUS_ERROR 3

record claim "A job's search for its receive, back and forth between the QP unit and memory"
  record_address u64
  qpn u18
  srq u18
  cursor u32
  count u16
  link u16
  step claim_step
  sighting sighting "NONE at the end if the job is to be dropped"
  epoch bool
  opens bool
  last bool
  has_count bool
  has_link bool
  from_srq bool "The SRQ has answered"

record collection "A job whose spans are known"
  job job
  count u8 "Its spans; once they are written, its bursts"

record placement extends collection "A job after the receive gate"
  msn u24
  slot u5 "In the QP's part of the read table"
  result_slot u4 "For an atomic, where its result goes; for a duplicate, where the next will"
  results u5

# Completions

record completion "A CQE of any format; or, if event_type is set, a QP's event"
  user_tag u64
  source_mac u48
  immediate u32 "Or the key that was invalidated"
  length u31
  source_qpn u24
  qpn u18
  cqn u24
  wqe_index u20
  followers u16 "Of a counted flush: the later posts that it stands for"
  code u8
  event_type event_type
  status status
  operation operation
  format format
  pkey_index u2
  is_send bool
  has_immediate bool
  invalidated bool
  datagram bool
  solicited bool
  alone bool "Its error does not fail the queue"
  ends_ring bool "It is no completion, but marks a resize"

record cq_record "What software has told the engine of a CQ"
  consumer u24
  resizes u14
  arm arm_request

enum cq_errand 3 "Why a cq_item comes to its CQ"
  COMPLETE 0
  ARM 1
  RESIZE 2
  TIMER 3
  CONSUME 4

record cq_item "An errand on its two passes through the CQ contexts"
  completion completion
  record_address u64
  record cq_record
  owner u8
  record_beats u2 "0 if the CQ is known to have room, or the doorbell said all"
  errand cq_errand
  refused bool "The CQ does not exist, has failed or is not the sender's"
  bus_error bool

record cqe_write "What a cq_item comes to"
  completion completion "Its event_type is now that of any event to raise"
  slot location
  second_slot location
  slots u2
  event_queue u2
  wide bool
  lap bool
  second_lap bool
  lost bool "The CQE could not be written"

record cqe_landing "A cqe_write that waits for its write responses"
  qpn u18
  cqn u24
  event_type event_type
  event_queue u2
  bursts u2
  of_qp bool
  lost bool

# The QP unit

enum qp_op 4 "Operations on a QP's context, in the order of their arbiter"
  COMMAND 0
  DOORBELL 1
  SEND_TURN 2
  SEND_END 3
  TX_GATE 4
  ACK_TURN 5
  TIMER 6
  RETIRE_TURN 7
  RETIRE 8
  ADMIT 9
  RX_GATE 10
  COMMIT 11
  CQE_LOST 12
  DEPARTED 13
  CLAIM 14
  KEY_DONE 15

const QP_OPS 16

enum cq_op 3 "Operations on a CQ's context, in the order of their arbiter"
  COMMAND 0
  COMPLETE 1
  DOORBELL 2
  APPEND 3 "The second pass of a cq_item"
  FAIL 4
  RESIZE 5
  TIMER 6

const CQ_OPS 7

enum key_op 3 "Operations on a key's context, in the order of their arbiter"
  GATHER 0
  SCATTER 1
  COMMAND 2
  BINDER 3
  REVOKER 4
  RELEASE 5 "A window has left its parent. This goes before all others"

const KEY_OPS 6
