// The AXI4-Lite slave: registers, doorbell pages and the tick of the protocol timers.
`include "vb_assert.svh"

module vb_registers
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_format_pkg::*;
(
    input logic clk_i,
    input logic rst_n_i,

    input  logic        awvalid_i,
    output logic        awready_o,
    input  logic [23:0] awaddr_i,
    input  logic        wvalid_i,
    output logic        wready_o,
    input  logic [63:0] wdata_i,
    input  logic [ 7:0] wstrb_i,
    output logic        bvalid_o,
    input  logic        bready_i,
    input  logic        arvalid_i,
    output logic        arready_o,
    input  logic [23:0] araddr_i,
    output logic        rvalid_o,
    input  logic        rready_i,
    output logic [63:0] rdata_o,

    input  logic             fatal_i,
    input  logic             has_timers_i,
    input  counts_t          counts_i,
    output settings_t        settings_o,
    output clear_t           clear_o,
    output logic      [31:0] ticks_o,

    output logic      qp_doorbell_valid_o,
    input  logic      qp_doorbell_pop_i,
    output doorbell_t qp_doorbell_o,

    output logic      cq_doorbell_valid_o,
    input  logic      cq_doorbell_pop_i,
    output doorbell_t cq_doorbell_o
);
  typedef logic [23:0] address_t;
  typedef logic [63:0] word_t;

  typedef struct packed {
    logic [7:0] strobes;
    word_t data;
  } store_t;

  typedef struct packed {
    logic enabled;
    format_e format;
    logic [7:0] owner;
  } page_t;

  settings_t settings_q;
  clear_t clear_q;
  logic [31:0] tick_phase_q, ticks_q;
  logic [COUNTERS-1:0][31:0] counters_q;
  logic [$bits(page_t)-1:0] pages_q[DOORBELL_PAGES];

  assign settings_o = settings_q;
  assign clear_o = clear_q;
  assign ticks_o = ticks_q;

  always_ff @(posedge clk_i) begin
    if (!rst_n_i) begin
      clear_q <= '{active: 1'b1, row: '0};
      tick_phase_q <= '0;
      ticks_q <= TICKS_AT_RESET;
    end else begin
      if (clear_q.active) clear_q <= '{active: clear_q.row != '1, row: clear_q.row + 1'b1};
      if (settings_q.tick_cycles != '0) begin
        tick_phase_q <= tick_phase_q + 32'd1;
        if (tick_phase_q + 32'd1 >= settings_q.tick_cycles) begin
          tick_phase_q <= '0;
          ticks_q <= ticks_q + 32'd1;
        end
      end
    end
  end

  // An address within the window's first page, as if it were event queue 0's; and whose it is.
  typedef struct packed {
    logic [11:0] offset;
    logic [$clog2(EVENT_QUEUES)-1:0] owner;
  } register_t;

  function automatic register_t register_at(logic [11:0] offset);
    int unsigned queue;
    queue = (32'(offset) - 32'(REG_EVENT_RING)) / EVENT_QUEUE_STRIDE;
    if (queue >= EVENT_QUEUES) return '{offset, '0};
    return '{offset - 12'(queue * EVENT_QUEUE_STRIDE), $clog2(EVENT_QUEUES)'(queue)};
  endfunction

  // COUNTERS or more if the address is not a counter's.
  function automatic int unsigned counter_at(address_t address);
    return (32'(address) - 32'(REG_COUNTERS)) / 8;
  endfunction

  // Reads.

  function automatic word_t read_register(address_t address);
    status_reg_t status;
    capabilities_reg_t capabilities;
    register_t register;
    int unsigned counter;
    register = register_at(address[11:0]);
    counter = counter_at(address);
    status = '0;
    status.ready = !clear_q.active;
    status.fatal = fatal_i;
    status.timers = has_timers_i;
    capabilities = '{
        formats: 8'(FORMATS_BUILT),
        cache_ways: 8'(CACHE_WAYS),
        qp_cache_sets: 16'(QP_CACHE_SETS),
        cq_cache_sets: 16'(CQ_CACHE_SETS),
        key_cache_sets: 16'(KEY_CACHE_SETS)
    };

    if (address[23:12] != '0) return '0;
    case (register.offset)
      REG_VERSION: return 64'(INTERFACE_VERSION);
      REG_STATUS: return status;
      REG_CAPABILITIES: return capabilities;
      REG_SCRATCH: return settings_q.scratch;
      REG_ENABLE: return 64'(settings_q.enabled);
      REG_MAC: return 64'(settings_q.mac);
      REG_IPV4: return 64'(settings_q.ipv4);
      REG_TICK_CYCLES: return 64'(settings_q.tick_cycles);
      REG_QP_TABLE: return page_start(settings_q.qp_table);
      REG_QP_LOG: return 64'(settings_q.qp_log);
      REG_CQ_TABLE: return page_start(settings_q.cq_table);
      REG_CQ_LOG: return 64'(settings_q.cq_log);
      REG_KEY_TABLE: return page_start(settings_q.key_table);
      REG_KEY_LOG: return 64'(settings_q.key_log);
      REG_LIST_TABLE: return page_start(settings_q.list_table);
      REG_READ_TABLE: return page_start(settings_q.read_table);
      REG_COMMAND_RING: return page_start(settings_q.command_ring);
      REG_COMMAND_LOG: return 64'(settings_q.command_log);
      REG_COMMAND_PRODUCER: return 64'(settings_q.command_producer);
      REG_PKEY_TABLE: return settings_q.pkey_table;
      REG_EVENT_RING: return page_start(settings_q.event_ring[register.owner]);
      REG_EVENT_LOG: return 64'(settings_q.event_log[register.owner]);
      REG_EVENT_CONSUMER: return 64'(settings_q.event_consumer[register.owner]);
      default: return counter < COUNTERS ? 64'(counters_q[counter]) : '0;
    endcase
  endfunction

  address_t read_address;
  word_t read_data;
  logic has_read, r_ready, reads;

  assign reads = has_read && r_ready;

  always_comb begin
    read_data = '0;
    if (reads) read_data = read_register(read_address);
  end

  vb_fifo #(.item_t(address_t)) u_ar (
      .clk_i, .rst_n_i,
      .ready_o(arready_o), .push_i(arvalid_i && arready_o), .item_i({araddr_i[23:3], 3'b0}),
      .valid_o(has_read), .pop_i(reads), .item_o(read_address)
  );

  vb_fifo #(.item_t(word_t)) u_r (
      .clk_i, .rst_n_i,
      .ready_o(r_ready), .push_i(reads), .item_i(read_data),
      .valid_o(rvalid_o), .pop_i(rvalid_o && rready_i), .item_o(rdata_o)
  );

  // Writes.

  address_t write_address, doorbell_address;
  store_t store;
  doorbell_page_reg_t new_page;
  page_t page;
  doorbell_t doorbell;
  register_t written;
  logic has_address, has_store, b_ready, qp_ready, cq_ready, unused_response;
  logic is_doorbell, writes, writes_register;

  function automatic logic [4:0] log_up_to(word_t value, int unsigned limit);
    return 5'(smaller(32'(value[4:0]), limit));
  endfunction

  assign doorbell_address = write_address - address_t'(DOORBELL_BASE);
  assign is_doorbell = 32'(doorbell_address) < DOORBELL_PAGES * DOORBELL_PAGE_BYTES;
  assign writes = has_address && has_store && b_ready && !clear_q.active &&
      (!is_doorbell || (qp_ready && cq_ready));
  assign writes_register = writes && write_address[23:12] == '0 && store.strobes == '1;
  assign written = register_at(write_address[11:0]);
  assign new_page = store.data;
  assign page = pages_q[doorbell_address[12+:$clog2(DOORBELL_PAGES)]];

  always_comb begin
    doorbell = '0;
    doorbell.store = store.data;
    doorbell.owner = page.owner;
    doorbell.format = page.format;
    if (writes && is_doorbell && settings_q.enabled && page.enabled)
      doorbell = decode_doorbell(doorbell, doorbell_address[11:0], store.strobes);
  end

  always_ff @(posedge clk_i) begin
    if (clear_q.active) pages_q[clear_q.row[$clog2(DOORBELL_PAGES)-1:0]] <= '0;
    else if (writes_register && write_address[11:0] == REG_DOORBELL_PAGE)
      pages_q[new_page.page] <= {new_page.enabled, new_page.format, new_page.owner};
  end

  always_ff @(posedge clk_i) begin
    if (!rst_n_i) begin
      settings_q <= '0;
      settings_q.tick_cycles <= TICK_CYCLES_AT_RESET;
      settings_q.pkey_table <= 64'(PKEYS_AT_RESET);
    end else if (writes_register) begin
      case (written.offset)
        REG_SCRATCH: settings_q.scratch <= store.data;
        REG_ENABLE: settings_q.enabled <= store.data[0];
        REG_MAC: settings_q.mac <= store.data[47:0];
        REG_IPV4: settings_q.ipv4 <= store.data[31:0];
        REG_TICK_CYCLES: settings_q.tick_cycles <= store.data[31:0];
        REG_QP_TABLE: settings_q.qp_table <= store.data[63:12];
        REG_QP_LOG: settings_q.qp_log <= log_up_to(store.data, MAX_QP_LOG);
        REG_CQ_TABLE: settings_q.cq_table <= store.data[63:12];
        REG_CQ_LOG: settings_q.cq_log <= log_up_to(store.data, MAX_CQ_LOG);
        REG_KEY_TABLE: settings_q.key_table <= store.data[63:12];
        REG_KEY_LOG: settings_q.key_log <= log_up_to(store.data, MAX_KEY_LOG);
        REG_LIST_TABLE: settings_q.list_table <= store.data[63:12];
        REG_READ_TABLE: settings_q.read_table <= store.data[63:12];
        REG_COMMAND_RING: settings_q.command_ring <= store.data[63:12];
        REG_COMMAND_LOG: settings_q.command_log <= log_up_to(store.data, MAX_CONTROL_RING_LOG);
        REG_COMMAND_PRODUCER: settings_q.command_producer <= store.data[31:0];
        REG_PKEY_TABLE: settings_q.pkey_table <= store.data;
        REG_EVENT_RING: settings_q.event_ring[written.owner] <= store.data[63:12];
        REG_EVENT_LOG:
        settings_q.event_log[written.owner] <= log_up_to(store.data, MAX_CONTROL_RING_LOG);
        REG_EVENT_CONSUMER: settings_q.event_consumer[written.owner] <= store.data[31:0];
        default: ;
      endcase
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_n_i) begin
      counters_q <= '0;
    end else if (counts_i != '0 || writes_register) begin
      for (int unsigned counter = 0; counter < COUNTERS; counter++) begin
        if (writes_register && counter_at(write_address) == counter)
          counters_q[counter] <= store.data[31:0];
        else if (counts_i[counter]) counters_q[counter] <= counters_q[counter] + 32'd1;
      end
    end
  end

  vb_fifo #(.item_t(address_t)) u_aw (
      .clk_i, .rst_n_i,
      .ready_o(awready_o), .push_i(awvalid_i && awready_o), .item_i({awaddr_i[23:3], 3'b0}),
      .valid_o(has_address), .pop_i(writes), .item_o(write_address)
  );

  vb_fifo #(.item_t(store_t)) u_w (
      .clk_i, .rst_n_i,
      .ready_o(wready_o), .push_i(wvalid_i && wready_o), .item_i({wstrb_i, wdata_i}),
      .valid_o(has_store), .pop_i(writes), .item_o(store)
  );

  vb_fifo u_b (
      .clk_i, .rst_n_i,
      .ready_o(b_ready), .push_i(writes), .item_i(1'b0),
      .valid_o(bvalid_o), .pop_i(bvalid_o && bready_i), .item_o(unused_response)
  );

  vb_fifo #(.item_t(doorbell_t)) u_qp_doorbells (
      .clk_i, .rst_n_i,
      .ready_o(qp_ready), .item_i(doorbell),
      .push_i(doorbell.kind inside {DOORBELL_KIND_SEND, DOORBELL_KIND_RECEIVE}),
      .valid_o(qp_doorbell_valid_o), .pop_i(qp_doorbell_pop_i), .item_o(qp_doorbell_o)
  );

  vb_fifo #(.item_t(doorbell_t)) u_cq_doorbells (
      .clk_i, .rst_n_i,
      .ready_o(cq_ready), .item_i(doorbell),
      .push_i(doorbell.kind inside {DOORBELL_KIND_ARM, DOORBELL_KIND_CONSUME}),
      .valid_o(cq_doorbell_valid_o), .pop_i(cq_doorbell_pop_i), .item_o(cq_doorbell_o)
  );

  `VB_ASSERT_NEXT(b_holds, bvalid_o && !bready_i, bvalid_o)
  `VB_ASSERT_NEXT(r_holds, rvalid_o && !rready_i, rvalid_o && $stable(rdata_o))
endmodule
