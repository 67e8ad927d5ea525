# The records that pass between the engine's blocks, and the depths of their queues.
# Queues and buffers are a power of two deep.

const LINK_DEPTH 2 "A queue that only joins two stages; two entries keep one moving each cycle"
const WAIT_DEPTH 128 "A queue of items that wait out a memory access"
const ANSWER_DEPTH 64 "A queue that takes the answers of a context unit"
const CACHE_QUEUE_DEPTH 64 "Operations between a cache's lookup and their execution"
const EVICTION_ROWS_PER_LINE 4 "Size of the table of write-backs in flight"
const SEGMENT_DEPTH 128 "More than the segments of any WQE"
const PLACED_DEPTH 256 "More than the spans of any packet"
const WRITE_RESPONSE_DEPTH 256 "Bursts that each write client may have in flight"
const TX_BUFFER_ROWS 1024
const RX_BUFFER_ROWS 2048
const MAX_FRAME_ROWS 131 "Beats of the longest frame"

# Beats of read data that each read client may have in flight or waiting.
const COMMAND_READ_BEATS 16
const QP_CONTEXT_READ_BEATS 512
const SMALL_READ_BEATS 64 "CQ and key contexts, and work lists"
const WQE_READ_BEATS 512
const WORD_READ_BEATS 128 "Probes, page-table entries and CQ records"
const PAYLOAD_READ_BEATS 672 "Covers the memory's latency; more would queue ahead of WQEs and page tables"

const MIN_WINDOW_BEATS 8 "The least that a send turn fetches, if the ring holds that much"
const MAX_WINDOW_LOG 4 "Times that the window can double"
const MAX_FETCH_BEATS 128
const TURN_BYTES 32768 "Payload after which a QP gives way to the next"
const TX_BYTES_IN_FLIGHT 61440 "More would only lengthen the wait of the next QP"
const TIMER_PERIOD_TICKS 16 "One period for all keeps the timer list sorted"
const PSN_WINDOW 0x800000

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

# Control

record settings "The registers that the driver writes"
  scratch u64
  qp_table u64
  cq_table u64
  key_table u64
  list_table u64
  read_table u64
  command_ring u64
  event_ring u64
  mac u48
  ipv4 u32
  tick_cycles u32
  command_producer u32
  event_consumer u32
  qp_log u5
  cq_log u5
  key_log u5
  command_log u5
  event_log u5
  enabled bool

enum doorbell_kind 2 "What a store to a doorbell page asks for"
  NONE 0
  SEND 1
  ARM 2

record arm_request "What software asks for when it arms a CQ"
  consumer u24 "Where it had polled to"
  solicited_only bool

record doorbell "A decoded doorbell"
  arm arm_request "On formats whose doorbell gives it"
  number u24
  producer u16
  owner u8
  format format
  kind doorbell_kind

record command_result "A context unit's answer to the current command"
  report bytes16
  status command_status
  drains bool

record notice "An event of a QP or a CQ"
  number u24
  event_type event_type

enum stream 3 "The streams that a draining command waits for, in order; each may feed a later one"
  SEND_TURNS 0
  PACKETS 1 "From the packetizer to the transmit gate"
  FRAMES 2 "From the transmit gate to the wire"
  JOBS 3 "From admission to commit"
  RETIRE_TURNS 4
  COMPLETIONS 5 "From the QP unit to the CQ unit"
  CQ_ITEMS 6 "Through the CQ unit"

const STREAMS 7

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

record ring "A ring in host memory"
  address u64
  size_log u5
  stride_log u4
  format format
  kind ring_kind

enum purpose 2 "Why the retire reader fetches"
  RETIRE 0
  FLUSH_SQ 1
  FLUSH_RQ 2
  EVENT 3 "It fetches nothing; the turn carries a QP's event"

record fetch "A stretch of a ring to decode"
  ring ring
  qpn u24
  cursor u16
  beats u8
  purpose purpose
  forced bool "See flush"
  bounded bool "The stretch ends where the posted work does"
  single bool "Stop after one WQE"
  probe bool "ring.address is that of the word that tells which receives are posted"

enum found 3 "What a reader found at a cursor"
  WQE 0
  PADDING 1
  MALFORMED 2
  NOTHING 3 "No more work is posted"
  MORE 4 "The fetch ends before the work does"
  BUS_ERROR 5

record descriptor "A WQE of any format, less its segments"
  remote_address u64
  remote_key u32
  immediate u32 "For a read response, the MSN"
  length u31
  psn u24 "Of an inbound read"
  qpn u24
  cursor u16
  next_cursor u16
  code u8 "The format's own opcode, for the CQE"
  segments u7 "Entries of the segment queue that belong to it"
  beats_log u3 "log2 of the beats that hold it"
  found found
  operation operation
  purpose purpose
  too_long bool "length has saturated"
  has_immediate bool
  signalled bool
  solicited bool
  fenced bool
  duplicate bool
  forced bool
  first_of_fetch bool
  last_of_fetch bool

record segment "A buffer, or up to 16 bytes of inline data; never empty"
  data bytes16
  address u64
  key u32
  length u31
  is_inline bool

# Keys and pages

enum piece_kind 2 "Where a piece's bytes are"
  EMPTY 0
  MEMORY 1
  INLINE 2

enum fault 2 "Why bytes could not be reached"
  NONE 0
  KEY 1
  BUS 2

record piece "The part of a packet's payload that lies in one buffer. Every packet has at least one"
  data bytes16
  address u64
  key u32
  reach u31 "Bytes from address that the key must cover"
  pd u24
  length u13
  right u4
  kind piece_kind
  last bool

record span "The part of a piece that lies in one 4 KiB page"
  data bytes16
  address u64 "A bus address; before translation, an offset from the key's first page"
  length u13
  kind piece_kind
  fault fault
  last bool

record checked_piece "A piece after its key check"
  span span
  page_table u64
  page_log u5

record paging_span "A span that waits for its page's address"
  span span
  lane u2 "Which 8 bytes of the beat hold the entry"

# Transmit

record send_turn "What the packetizer needs of a QP's context"
  qpn u24
  pd u24
  wqe_psn u24
  psn u24
  retire_psn u24
  cursor u16
  epoch u8
  reads_out u5
  max_reads u5
  mtu_log u4
  responds bool

enum turn_end 3 "Why a send turn ended"
  NONE 0
  IDLE 1 "Nothing more can be sent"
  WINDOW 2 "Its fetch ran out"
  BUDGET 3
  BLOCKED 4 "By a fence, the read limit or the PSN window"

record turn_report "Where a send turn got to"
  qpn u24
  wqe_psn u24
  psn u24
  cursor u16
  packets u16
  epoch u8
  reads u5
  beats_log u3 "Of the WQE that did not fit the fetch"
  reason turn_end
  responds bool

record transport "The transport headers of an outbound packet"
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
  qpn u24
  wqe_psn u24
  psns u24 "PSNs that it takes: more than one for a read request"
  cursor u16
  epoch u8
  rows u8 "Of the transmit buffer"
  beats_log u3
  status status "Not SUCCESS if its WQE is at fault"
  fault fault
  responds bool
  duplicate bool

record frame "An outbound packet after the transmit gate"
  transport transport
  peer_mac u48
  peer_ipv4 u32
  peer_qpn u24
  qpn u24
  traffic_class u8
  hop_limit u8
  rows u8
  discard bool

record wire_beat "A beat of a frame"
  data bytes32
  keep u32
  last bool

# Receive

record rx_packet "An inbound packet whose ICRC is right"
  address u64
  key u32
  remote_length u32
  immediate u32
  source_ipv4 u32
  qpn u24
  psn u24
  row u16 "Where its frame starts in the receive buffer"
  length u13
  rows u8
  opcode u8
  aeth_kind u3
  aeth_code u5
  solicited bool
  ack_request bool

enum job_kind 3 "What an admitted packet has to do"
  DROP 0 "Only free its rows"
  REQUEST 1 "Place a send or write"
  READ 2 "Enter the read table"
  DUPLICATE_READ 3
  REPLY 4 "Note an ACK or NAK as owed"
  RESPONSE 5 "Place read data"
  PROGRESS 6 "Note an acknowledgement, behind the read data that came before it"

record job "An inbound packet after admission"
  address u64
  key u32
  reach u31 "Bytes from address to the end of the message"
  offset u31 "Within the message"
  immediate u32
  qpn u24
  pd u24
  psn u24
  msn u24
  cursor u16
  row u16
  length u13
  rows u8
  opcode u8
  kind job_kind
  reply reply
  status status "For the local work request"
  fault fault
  epoch bool
  counted bool "In its QP's packets_in"
  fetches bool "Its buffers are in a WQE"
  solicited bool
  ack_request bool

record admission "A job, and where its WQE is"
  job job
  ring ring
  probe_address u64
  beats u8
  probes bool "It takes a receive, which may not be posted"

record placement "A job around the receive gate and its writes"
  job job
  count u8 "Its spans; once they are written, its bursts"
  slot u5 "In the QP's part of the read table"

# Completions

record completion "A CQE of any format; or, if event_type is set, a QP's event"
  user_tag u64
  immediate u32
  length u31
  qpn u24
  cqn u24
  wqe_index u16
  code u8
  event_type event_type
  status status
  operation operation
  format format
  is_send bool
  has_immediate bool
  solicited bool

record cq_record "What software has told the engine of a CQ"
  consumer u24
  arm arm_request

record cq_item "A completion or an arm request on its two passes through the CQ contexts"
  completion completion
  record_address u64
  record cq_record
  owner u8
  record_beats u2 "0 if the CQ is known to have room, or the doorbell said all"
  arms bool
  refused bool "The CQ does not exist, has failed or is not the sender's"
  bus_error bool

record cqe_write "What a cq_item comes to"
  completion completion "Its event_type is now that of any event to raise"
  address u64
  second_address u64 "Of a CQE's second slot"
  slots u2
  lap bool
  second_lap bool
  lost bool "The CQE could not be written"

record cqe_landing "A cqe_write that waits for its write responses"
  qpn u24
  cqn u24
  event_type event_type
  bursts u2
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

const QP_OPS 13

enum cq_op 3 "Operations on a CQ's context, in the order of their arbiter"
  COMMAND 0
  COMPLETE 1
  ARM 2
  APPEND 3 "The second pass of a completion or an arm request"
  FAIL 4

const CQ_OPS 5

enum key_op 2 "Operations on a key's context, in the order of their arbiter"
  GATHER 0
  SCATTER 1
  COMMAND 2

const KEY_OPS 3
