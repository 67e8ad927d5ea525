// A set-associative write-back cache of contexts, whose operations run strictly in order.
//
// A lookup changes the tags at once and starts the refill; the line itself changes hands only when
// that operation reaches the head of the queue, after every earlier user of the victim. So nothing
// is ever pinned, many misses overlap, and progress depends on memory alone.
`include "vb_assert.svh"

module vb_cache
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
#(
    parameter type line_t = key_context_t,
    parameter type operation_t = logic,
    parameter int unsigned SETS = KEY_CACHE_SETS,
    parameter int unsigned QUEUE_DEPTH = CACHE_QUEUE_DEPTH
) (
    input logic          clk_i,
    input logic          rst_n_i,
    input clear_t        clear_i,
    input logic   [63:0] table_i,

    output logic          ready_o,
    input  logic          push_i,
    input  cache_lookup_t lookup_i,
    input  operation_t    operation_i,

    // The oldest operation, once its line is in place. An absent line reads as zero.
    output logic       valid_o,
    output operation_t operation_o,
    output line_t      line_o,
    output logic       missed_o,
    input  logic       finish_i,
    input  line_t      line_i,

    output read_req_t  read_o,
    input  read_rsp_t  read_i,
    output write_req_t write_o,
    input  write_rsp_t write_i
);
  localparam int unsigned LINES = SETS * CACHE_WAYS;
  localparam int unsigned SET_BITS = $clog2(SETS);
  localparam int unsigned LINE_BYTES = $bits(line_t) / 8;
  localparam int unsigned STRIDE = 2 ** $clog2(LINE_BYTES);  // in host memory
  localparam logic [7:0] LINE_BEATS = 8'(LINE_BYTES / BEAT_BYTES);

  typedef logic [23-SET_BITS:0] tag_t;
  typedef logic [SET_BITS-1:0] set_number_t;
  typedef logic [$clog2(CACHE_WAYS)-1:0] way_number_t;
  typedef logic [$clog2(LINES)-1:0] line_number_t;
  typedef logic [$clog2(LINE_BEATS+1)-1:0] beat_count_t;

  typedef struct packed {
    logic valid;
    logic dirty;
    way_number_t age;  // other ways that have been used since
    tag_t tag;
  } way_t;

  typedef way_t [CACHE_WAYS-1:0] set_t;

  // The last write-back of the contexts that share a row of the table.
  typedef struct packed {
    logic is_shared;  // an earlier one was still in flight when it began
    logic [15:0] number;
    logic [23:0] index;
  } eviction_t;

  logic [$bits(set_t)-1:0] sets_q[SETS];
  logic [$bits(eviction_t)-1:0] evictions_q[LINES];
  logic [$bits(line_t)-1:0] lines_q[LINES];
  logic [15:0] write_backs_started_q, write_backs_done_q;
  beat_count_t beats_swapped_q;

  logic lookups_ready, operations_ready, has_lookup, has_access;
  logic unused_has_operation, unused_accesses_ready;
  cache_lookup_t lookup;
  cache_access_t found, access;

  assign ready_o = lookups_ready && operations_ready;

  vb_fifo #(.item_t(operation_t), .DEPTH(QUEUE_DEPTH)) u_operations (
      .clk_i, .rst_n_i,
      .ready_o(operations_ready), .push_i, .item_i(operation_i),
      .valid_o(unused_has_operation), .pop_i(finish_i), .item_o(operation_o)
  );

  // Lookup.

  tag_t tag;
  set_number_t set_number;
  way_number_t way, age;
  set_t ways;
  logic may_be_leaving, looks_up;

  vb_fifo #(.item_t(cache_lookup_t)) u_lookups (
      .clk_i, .rst_n_i,
      .ready_o(lookups_ready), .push_i, .item_i(lookup_i),
      .valid_o(has_lookup), .pop_i(looks_up), .item_o(lookup)
  );

  function automatic logic is_in_flight(eviction_t eviction);
    return eviction.number - write_backs_done_q - 16'd1 <
        write_backs_started_q - write_backs_done_q;
  endfunction

  // A refill must not overtake the write-back of the same context. A false alarm only waits.
  function automatic logic may_hold_lookup(eviction_t last);
    return is_in_flight(last) && (last.index == lookup.index || last.is_shared);
  endfunction

  assign {tag, set_number} = lookup.index;

  always_comb begin
    ways = '0;
    way = '0;
    age = '0;
    may_be_leaving = 1'b0;
    found = '0;
    found.absent = lookup.absent;
    if (has_lookup && !lookup.absent) begin
      ways = sets_q[set_number];
      found.miss = 1'b1;
      // The way that holds the context, or else the first of the oldest.
      for (int unsigned other = 0; other < CACHE_WAYS; other++) begin
        if (ways[other].valid && ways[other].tag == tag) begin
          {way, age} = {way_number_t'(other), ways[other].age};
          found.miss = 1'b0;
        end else if (found.miss && ways[other].age > age) begin
          {way, age} = {way_number_t'(other), ways[other].age};
        end
      end
      if (found.miss) begin
        may_be_leaving = may_hold_lookup(evictions_q[line_number_t'(lookup.index)]);
        found.victim = {ways[way].tag, set_number};
        found.write_back = ways[way].dirty;
      end
      // Ways that have never been used are of one age.
      for (int unsigned other = 0; other < CACHE_WAYS; other++) begin
        if (ways[other].age <= age) ways[other].age += 1'b1;
      end
      ways[way] = '{
          valid: 1'b1, dirty: lookup.writes || (ways[way].dirty && !found.miss), age: '0, tag: tag
      };
      found.line = 16'({set_number, way});
    end
  end

  assign looks_up = has_lookup && (!found.miss || (read_i.ready && !may_be_leaving));
  assign read_o.start = looks_up && found.miss;
  assign read_o.request = burst_at(table_i + 64'(lookup.index) * STRIDE, LINE_BEATS);

  always_ff @(posedge clk_i) begin
    if (clear_i.active) sets_q[set_number_t'(clear_i.row)] <= '0;
    else if (looks_up && !found.absent) sets_q[set_number] <= ways;

    if (clear_i.active) evictions_q[line_number_t'(clear_i.row)] <= '0;
    else if (looks_up && found.write_back)
      evictions_q[line_number_t'(found.victim)] <= eviction_t'{
          is_shared: is_in_flight(evictions_q[line_number_t'(found.victim)]),
          number: write_backs_started_q + 16'd1,
          index: found.victim
      };
  end

  // Never full: the queue of operations is as deep, and fills first.
  vb_fifo #(.item_t(cache_access_t), .DEPTH(QUEUE_DEPTH), .PUSHES_BACK(1'b0)) u_accesses (
      .clk_i, .rst_n_i,
      .ready_o(unused_accesses_ready), .push_i(looks_up), .item_i(found),
      .valid_o(has_access), .pop_i(finish_i), .item_o(access)
  );

  // The head of the queue: a miss moves one beat of the victim out and one of its context in.

  line_number_t line_number;
  int unsigned swapped_bit;
  logic swaps;

  assign line_number = line_number_t'(access.line);
  assign swapped_bit = BEAT_BITS * (32'(beats_swapped_q) % 32'(LINE_BEATS));
  assign valid_o = has_access && (!access.miss || 8'(beats_swapped_q) == LINE_BEATS);
  assign missed_o = access.miss;

  always_comb begin
    line_o = '0;
    if (has_access && !access.absent) line_o = lines_q[line_number];
  end

  // The whole refill comes first, so that the write burst never waits for a read.
  assign swaps = has_access && !valid_o && 8'(read_i.level) + 8'(beats_swapped_q) >= LINE_BEATS &&
      (!access.write_back || write_i.ready);
  assign read_o.take = swaps;

  always_comb begin
    write_o = '0;
    write_o.take = write_i.valid;
    if (swaps && access.write_back) begin
      write_o.push = 1'b1;
      write_o.beat = beat_of_burst(table_i + 64'(access.victim) * STRIDE, 8'(beats_swapped_q),
                                   LINE_BEATS, line_o[swapped_bit+:BEAT_BITS]);
    end
  end

  always_ff @(posedge clk_i) begin
    if (swaps) lines_q[line_number][swapped_bit+:BEAT_BITS] <= read_i.beat.data;
    else if (finish_i && !access.absent) lines_q[line_number] <= line_i;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_n_i) begin
      write_backs_started_q <= 16'(COUNT_AT_RESET);
      write_backs_done_q <= 16'(COUNT_AT_RESET);
      beats_swapped_q <= '0;
    end else begin
      write_backs_started_q <= write_backs_started_q + 16'(looks_up && found.write_back);
      write_backs_done_q <= write_backs_done_q + 16'(write_i.valid);
      beats_swapped_q <= finish_i ? '0 : beats_swapped_q + beat_count_t'(swaps);
    end
  end

  if (LINES > CLEAR_CYCLES) begin : g_too_large
    $error("CLEAR_CYCLES is too small for this cache");
  end

  `VB_ASSERT(finishes_in_place, finish_i, valid_o)
  `VB_ASSERT(idle_while_clearing, clear_i.active, !has_lookup)
endmodule
