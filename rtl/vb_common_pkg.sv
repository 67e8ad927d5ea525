// The DMA ports' types, and arithmetic on beats and PSNs.
//
// Every function in the RTL takes values and returns one. Yosys refuses inout arguments and ignores
// writes through ref, and Verilator 5.006 may run a call's side effects on a branch not taken.
package vb_common_pkg;
  import vb_spec_pkg::*;

  localparam int unsigned READ_CLIENTS = 32'(READ_CLIENT_CQ_RECORD) + 1;
  localparam int unsigned WRITE_CLIENTS = 32'(WRITE_CLIENT_EVENT) + 1;
  localparam int unsigned BEAT_BITS = 8 * BEAT_BYTES;
  localparam int unsigned CLEAR_BITS = $clog2(CLEAR_CYCLES);

  // In the order of their rings in the list table.
  localparam int unsigned SEND_LIST = 0;
  localparam int unsigned RETIRE_LIST = 1;
  localparam int unsigned ACK_LIST = 2;
  localparam int unsigned TIMER_LIST = 3;
  localparam int unsigned CQ_TIMER_LIST = 4;

  typedef logic [BEAT_BITS-1:0] beat_t;
  typedef logic [8*COMMAND_BYTES-1:0] command_t;
  typedef logic [MAX_QP_LOG-1:0] qpn_t;
  typedef logic [23:0] psn_t;
  typedef logic [31:0] cursor_t;  // only its ring's format knows the meaning; a ring starts at 0
  typedef logic [15:0] row_t;
  typedef logic [STREAMS-1:0][15:0] tallies_t;
  typedef logic [COUNTERS-1:0] counts_t;

  // Counts through the rows of the on-chip tables after reset.
  typedef struct packed {
    logic active;
    logic [CLEAR_BITS-1:0] row;
  } clear_t;

  typedef struct packed {
    logic start;
    logic take;
    read_request_t request;
  } read_req_t;

  typedef struct packed {
    logic ready;
    logic valid;
    logic [3:0] level;  // beats that wait, up to the most that it can say
    read_beat_t beat;
  } read_rsp_t;

  typedef struct packed {
    logic push;
    logic take;
    write_beat_t beat;
  } write_req_t;

  typedef struct packed {
    logic ready;
    logic valid;
    logic error;
  } write_rsp_t;

  // The page that vb_ring_pages holds for a user, and the one that the user is waiting for.
  typedef struct packed {
    logic known;
    logic [63:0] entry_address;
    logic [51:0] frame;
  } ring_page_t;

  typedef struct packed {
    logic valid;
    logic [63:0] entry_address;
  } page_miss_t;

  // Entries of a work list that have reached some point on the way through memory.
  typedef logic [MAX_CQ_LOG:0] list_count_t;

  // What a work list wants of vb_spill.
  typedef struct packed {
    logic to_spill;
    logic to_request;
    list_entry_t arrival;
    list_count_t spilled;
    list_count_t requested;
  } list_needs_t;

  // The binder and the revoker both take a change to a key through these phases.
  typedef enum logic [1:0] {
    CHANGE_IDLE,
    CHANGE_ASKING,
    CHANGE_DRAINING,
    CHANGE_DONE
  } change_phase_e;

  // The slot of a CQ at its producer.
  typedef struct packed {
    logic [23:0] next_producer;
    logic [22:0] index;
    logic odd_lap;
  } cq_slot_t;

  function automatic int unsigned smaller(int unsigned a, int unsigned b);
    return a < b ? a : b;
  endfunction

  function automatic int unsigned larger(int unsigned a, int unsigned b);
    return a > b ? a : b;
  endfunction

  function automatic int unsigned low_bits(int unsigned value, logic [4:0] bits);
    return value & ~(32'hffff_ffff << bits);
  endfunction

  // How far one PSN lies ahead of another.
  function automatic psn_t psn_distance(psn_t from, psn_t to);
    return to - from;
  endfunction

  // Packets of a message; an empty one still takes a packet.
  function automatic psn_t packets_of(logic [30:0] length, logic [3:0] mtu_log);
    logic [30:0] last_byte;
    last_byte = length - 31'd1;
    return length == '0 ? 24'd1 : 24'(last_byte >> mtu_log) + 24'd1;
  endfunction

  function automatic logic [7:0] beats_covering(logic [4:0] lane, int unsigned length);
    return 8'((32'(lane) + length + BEAT_BYTES - 1) / BEAT_BYTES);
  endfunction

  function automatic int unsigned bytes_to_page_end(logic [63:0] address);
    return AXI_PAGE_BYTES - 32'(address[11:0]);
  endfunction

  function automatic logic [63:0] page_start(logic [51:0] page);
    return {page, 12'b0};
  endfunction

  function automatic location_t plain_location(logic [63:0] address);
    return '{address: address, offset: address[11:0], paged: 1'b0};
  endfunction

  // The place of a byte of a ring that is contiguous, or else reached through a page list.
  function automatic location_t locate(logic [63:0] ring_address, logic paged,
                                       int unsigned position);
    if (!paged) return plain_location(ring_address + 64'(position));
    return '{
        address: ring_address + 64'(position[31:12]) * PAGE_ENTRY_BYTES,
        offset: position[11:0],
        paged: 1'b1
    };
  endfunction

  function automatic page_miss_t miss_of(ring_page_t page, location_t location);
    return '{
        valid: location.paged && !(page.known && page.entry_address == location.address),
        entry_address: location.address
    };
  endfunction

  function automatic logic [63:0] bus_address(ring_page_t page, location_t location);
    return location.paged ? {page.frame, location.offset} : location.address;
  endfunction

  // Whether a counter of 16 bits has come up to a mark.
  function automatic logic has_reached(logic [15:0] count, logic [15:0] mark);
    logic [15:0] past;
    past = count - mark;
    return !past[15];
  endfunction

  // No timer is set further ahead than one period, so a tick that seems to be has passed.
  function automatic logic timer_is_due(list_entry_t entry, logic [31:0] ticks);
    logic [$bits(entry.wake)-1:0] ahead;
    ahead = entry.wake - $bits(ahead)'(ticks);
    return ahead == '0 || 32'(ahead) > SHORT_TICK_PERIOD_TICKS;
  endfunction

  // The first `length` bytes of a beat, and zeros.
  function automatic beat_t first_bytes(beat_t beat, logic [5:0] length);
    return beat & ~({BEAT_BITS{1'b1}} << {length, 3'b0});
  endfunction

  function automatic logic [31:0] first_lanes(logic [5:0] length);
    return ~(32'hffff_ffff << length);
  endfunction

  // The aligned 8 bytes of a beat that an address points to.
  function automatic logic [63:0] word_at(beat_t beat, logic [63:0] address);
    return beat[64*address[4:3]+:64];
  endfunction

  function automatic logic [31:0] half_word_at(beat_t beat, logic [63:0] address);
    return beat[32*address[4:2]+:32];
  endfunction

  function automatic logic [63:0] reversed(logic [63:0] word);
    logic [63:0] bytes;
    for (int unsigned index = 0; index < 8; index++) bytes[8*index+:8] = word[8*(7-index)+:8];
    return bytes;
  endfunction

  function automatic logic [47:0] reversed_mac(logic [47:0] mac);
    return 48'(reversed({mac, 16'b0}));
  endfunction

  function automatic read_request_t burst_at(logic [63:0] address, logic [7:0] beats);
    return '{address: {address[63:5], 5'b0}, beats: beats};
  endfunction

  // A read of a place in a ring: the burst, or else the page that it must wait for.
  typedef struct packed {
    page_miss_t miss;
    logic starts;
    read_request_t burst;
  } ring_read_t;

  function automatic ring_read_t read_ring(ring_page_t page, location_t place, logic [7:0] beats);
    page_miss_t miss;
    miss = miss_of(page, place);
    return '{miss: miss, starts: !miss.valid, burst: burst_at(bus_address(page, place), beats)};
  endfunction

  // Beat `index` of a burst, with every strobe set.
  function automatic write_beat_t beat_of_burst(logic [63:0] address, logic [7:0] index,
                                                logic [7:0] beats, beat_t data);
    return '{
        data: data,
        address: {address[63:5], 5'b0},
        strobes: '1,
        beats: beats,
        last: index + 8'd1 == beats
    };
  endfunction

  function automatic logic [63:0] read_table_of(settings_t settings, qpn_t qpn);
    return page_start(settings.read_table) + 64'(qpn) * READ_TABLE_BYTES_PER_QP;
  endfunction

  function automatic logic [63:0] saved_results_of(settings_t settings, qpn_t qpn);
    return read_table_of(settings, qpn) + (64'd1 << INBOUND_RING_LOG);
  endfunction

  function automatic logic is_duplicate(job_kind_e kind);
    return kind inside {JOB_KIND_DUPLICATE_READ, JOB_KIND_DUPLICATE_ATOMIC};
  endfunction

  function automatic command_opcode_e opcode_of(command_t command);
    command_header_t header;
    header = command[$bits(header)-1:0];
    return header.opcode;
  endfunction

  function automatic plain_result_t result_of(command_status_e status, logic drains);
    return '{status: status, drains: drains && status == COMMAND_STATUS_OK};
  endfunction
endpackage
