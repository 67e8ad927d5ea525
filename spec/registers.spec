# The register window. Every register is 8 bytes wide and resets to 0 unless it says otherwise.

const INTERFACE_VERSION 1 "Value of the VERSION register"
const DOORBELL_BASE 0x100000 "Address of doorbell page 0"
const DOORBELL_PAGE_BYTES 4096
const DOORBELL_PAGES 256
const TICK_CYCLES_AT_RESET 1024 "4.096 us at 250 MHz"

const MAX_QP_LOG 18
const MAX_CQ_LOG 19
const MAX_KEY_LOG 24
const MAX_CONTROL_RING_LOG 20 "Largest command ring or event queue, in entries"
const MAX_READS 16 "Outstanding reads and atomics of a QP, in each direction"
const MAX_MESSAGE_BYTES 0x7fffffff

const PKEYS 4 "Entries of the P_Key table"
const PKEYS_AT_RESET 0xffff "The default P_Key, and three empty entries"
const EVENT_QUEUES 4 "Queue 0 takes answers and asynchronous events; any takes completion events"
const EVENT_QUEUE_STRIDE 0x20 "From the registers of one event queue to those of the next"

const WORK_LISTS 4 "Of QPs: send, retire, ACK and timer"
const QP_TABLE_BYTES_PER_QP 512 "A qp_context, and padding"
const READ_TABLE_BYTES_PER_QP 2048 "Room for 2 * MAX_READS inbound requests, and MAX_READS results of atomics"

enum reg 12 "Register addresses. Tables and rings are contiguous; an address drops its low 12 bits, and a size stops at its limit"
  VERSION 0x00 "Read only: INTERFACE_VERSION"
  STATUS 0x08 "Read only: see status_reg. After reset, writes stall until ready is set"
  CAPABILITIES 0x10 "Read only: see capabilities_reg"
  SCRATCH 0x18 "Holds any value; the engine does not use it"
  ENABLE 0x20 "Bit 0. Set it after the addresses and sizes; until then nothing is fetched and frames and doorbells are dropped"
  MAC 0x28 "48 bits: the port's address, first byte on the wire most significant"
  IPV4 0x30 "32 bits, likewise"
  TICK_CYCLES 0x38 "32 bits: cycles in a tick, the 4.096 us unit of protocol timers; 0 stops the timers"
  QP_TABLE 0x40 "Address of QP_TABLE_BYTES_PER_QP * 2^QP_LOG zeroed bytes"
  QP_LOG 0x48 "5 bits"
  CQ_TABLE 0x50 "Address of 2^CQ_LOG zeroed cq_context entries"
  CQ_LOG 0x58 "5 bits"
  KEY_TABLE 0x60 "Address of 2^KEY_LOG zeroed key_context entries"
  KEY_LOG 0x68 "5 bits"
  LIST_TABLE 0x70 "Address of LIST_ENTRY_BYTES * (WORK_LISTS * 2^QP_LOG + 2^CQ_LOG) bytes for work lists that outgrow the chip"
  READ_TABLE 0x78 "Address of READ_TABLE_BYTES_PER_QP * 2^QP_LOG bytes for inbound reads and atomics"
  COMMAND_RING 0x80 "Address of 2^COMMAND_LOG commands"
  COMMAND_LOG 0x88 "5 bits"
  COMMAND_PRODUCER 0x90 "32 bits: commands written since reset"
  PKEY_TABLE 0x98 "PKEYS entries of 16 bits, entry 0 lowest; PKEYS_AT_RESET after reset"
  DOORBELL_PAGE 0xb0 "Write only: see doorbell_page_reg"
  EVENT_RING 0x100 "Address of 2^EVENT_LOG zeroed event entries. This and the next two are queue 0's; see EVENT_QUEUE_STRIDE"
  EVENT_LOG 0x108 "5 bits"
  EVENT_CONSUMER 0x110 "32 bits: events consumed since reset. All events wait while the next one's ring is full"
  COUNTERS 0x200 "The first of COUNTERS registers of 32 bits; see counter. A write sets one, and it counts on from there"

enum counter 4 "What the counters count since reset. They wrap"
  PACKETS_SENT 0
  PACKETS_RECEIVED 1 "Whole RoCEv2 packets for this port"
  FRAMES_REFUSED 2 "All other frames"
  RETRIES 3 "Times that a requester went back, after a timeout or a NAK"
  NAKS_SENT 4 "RNR NAKs too"
  NAKS_RECEIVED 5
  PKEY_VIOLATIONS 6
  QKEY_VIOLATIONS 7
  RECEIVES_MISSING 8 "Messages that found no receive posted"
  DOORBELLS_DROPPED 9 "Send doorbells for a QP that could not take them"
  CQES 10
  ERROR_CQES 11 "Those with a status other than success"
  QP_CACHE_MISSES 12
  CQ_CACHE_MISSES 13
  KEY_CACHE_MISSES 14

const COUNTERS 15

enum format 3 "Ring formats"
  IRDMA 0 "Intel E810 (GEN2)"
  MLX5 1 "Mellanox ConnectX-4 and later"
  MLX4 2 "Mellanox ConnectX to ConnectX-3"
  TAVOR 3 "Mellanox InfiniHost"
  ARBEL 4 "Mellanox InfiniHost III in mem-free mode"
  HNS 5 "HiSilicon HIP09"

layout status_reg 8 le "The STATUS register"
  ready bool at 0.0 "The on-chip tables are clear"
  fatal bool at 0.1 "A bus error hit the engine's own tables or rings. It has stopped its DMA and needs a reset"
  timers bool at 0.2 "A QP or a CQ waits for a tick"

layout capabilities_reg 8 le "The CAPABILITIES register. An object's cache set is its number modulo the count of sets"
  formats u8 at 0.0 "Bit N is set if format N is built in"
  cache_ways u8 at 1.0
  qp_cache_sets u16 at 2.0
  cq_cache_sets u16 at 4.0
  key_cache_sets u16 at 6.0

layout doorbell_page_reg 8 le "The DOORBELL_PAGE register: a write sets up one page"
  page u8 at 0.0
  owner u8 at 1.0 "The page reaches only queues with this owner and this format"
  format format at 2.0
  enabled bool at 3.0
