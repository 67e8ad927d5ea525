# The engine's ports. In the RTL an input is <name>_i and an output <name>_o, beside clk_i.
# "when X" marks a payload pin: it has a meaning only while X is high.

const BEAT_BYTES 32 "Width of the host and frame buses"
const AXI_PAGE_BYTES 4096 "No burst crosses a multiple of this"

pins pins_in "Inputs, sampled at the rising clock edge"
  rst_n bool "Synchronous reset, active low; one cycle is enough"
  reg_awvalid bool "AXI4-Lite slave for registers and doorbell pages"
  reg_awaddr u24 when reg_awvalid
  reg_wvalid bool
  reg_wdata u64 when reg_wvalid
  reg_wstrb u8 when reg_wvalid "Registers take all 8 bytes; a doorbell may be 4 or 8"
  reg_bready bool
  reg_arvalid bool
  reg_araddr u24 when reg_arvalid
  reg_rready bool
  mem_arready bool "AXI4 master to host memory"
  mem_rvalid bool
  mem_rid u5 when mem_rvalid
  mem_rdata bytes32 when mem_rvalid
  mem_rresp u2 when mem_rvalid
  mem_rlast bool when mem_rvalid
  mem_awready bool
  mem_wready bool
  mem_bvalid bool
  mem_bid u5 when mem_bvalid
  mem_bresp u2 when mem_bvalid
  tx_tready bool "AXI4-Stream of Ethernet frames out"
  rx_tvalid bool "AXI4-Stream of Ethernet frames in, without FCS"
  rx_tdata bytes32 when rx_tvalid
  rx_tkeep u32 when rx_tvalid "All ones, but for the low bytes of a last beat"
  rx_tlast bool when rx_tvalid

pins pins_out "Outputs; each is a function of registers alone"
  reg_awready bool
  reg_wready bool
  reg_bvalid bool
  reg_bresp u2 when reg_bvalid "Always OKAY"
  reg_arready bool
  reg_rvalid bool
  reg_rdata u64 when reg_rvalid
  reg_rresp u2 when reg_rvalid "Always OKAY; an address with no register reads as 0"
  mem_arvalid bool
  mem_arid u5 when mem_arvalid "A read_client"
  mem_araddr u64 when mem_arvalid "A multiple of 32"
  mem_arlen u8 when mem_arvalid "Beats minus one; at most 127"
  mem_arsize u3 when mem_arvalid "Always 5: whole beats"
  mem_arburst u2 when mem_arvalid "Always INCR"
  mem_rready bool "Always high: a read is issued with its buffer space reserved"
  mem_awvalid bool
  mem_awid u5 when mem_awvalid "A write_client"
  mem_awaddr u64 when mem_awvalid "A multiple of 32"
  mem_awlen u8 when mem_awvalid "Beats minus one; at most 127"
  mem_awsize u3 when mem_awvalid "Always 5: whole beats"
  mem_awburst u2 when mem_awvalid "Always INCR"
  mem_wvalid bool
  mem_wdata bytes32 when mem_wvalid "Bytes outside the strobes are zero"
  mem_wstrb u32 when mem_wvalid
  mem_wlast bool when mem_wvalid
  mem_bready bool "Always high"
  tx_tvalid bool
  tx_tdata bytes32 when tx_tvalid "Bytes outside tx_tkeep are zero"
  tx_tkeep u32 when tx_tvalid
  tx_tlast bool when tx_tvalid
  rx_tready bool
  irq_event u4 "Bit N is high while event queue N holds entries that the driver has not consumed"
  irq_fatal bool "High from a fatal bus error until reset"

enum read_client 5 "AXI read IDs. Reads with one ID are answered in order"
  COMMAND 0 "The command ring"
  QP_CONTEXT 1
  CQ_CONTEXT 2
  KEY_CONTEXT 3
  LIST 4 "Spilled entries of the work lists"
  RING_PAGE 5 "The page lists of rings"
  SEND_WQE 6 "Send WQEs and inbound read requests, to make packets of them"
  RETIRE_WQE 7 "WQEs again, to complete or flush them"
  RECEIVE_PROBE 8 "The word that tells whether a receive is posted"
  SCATTER_WQE 9 "The WQE whose buffers take an inbound payload"
  GATHER_PAGE 10 "Page-table entries for outbound payload"
  SCATTER_PAGE 11 "Page-table entries for inbound payload"
  PAYLOAD 12 "And address vectors"
  CLAIM 13 "An SRQ's record, the links of receives, and second looks at whether a receive is posted"
  ATOMIC 14 "The target of an atomic, and the results saved for duplicates"
  SEND_EXTENSION 15 "What a send WQE keeps in a second ring"
  SCATTER_EXTENSION 16
  CQ_RECORD 17 "A CQ's consumer index and arm request"

enum write_client 5 "AXI write IDs"
  QP_CONTEXT 0
  CQ_CONTEXT 1
  KEY_CONTEXT 2
  LIST 3
  PAYLOAD 4 "Inbound payload and atomics, and requests on their way to the read table"
  CQE 5
  EVENT 6
