// A WQE reader: it fetches stretches of rings and turns them into descriptors and segments.
// A WQE's segments are queued before its descriptor, which therefore knows the total length.
// Every fetch ends with a descriptor that is marked as its last.
`include "vb_assert.svh"

module vb_wqe
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
  import vb_wqe_pkg::*;
  import vb_format_pkg::*;
#(
    parameter ring_user_e USER = RING_USER_SEND_READER,
    parameter type kept_descriptor_t = descriptor_t,
    parameter type kept_segment_t = segment_t
) (
    input logic clk_i,
    input logic rst_n_i,

    input  logic   fetch_valid_i,
    output logic   fetch_pop_o,
    input  fetch_t fetch_i,

    output page_miss_t miss_o,
    input  ring_page_t page_i,
    output read_req_t  read_o,
    input  read_rsp_t  read_i,

    output page_miss_t extension_miss_o,
    input  ring_page_t extension_page_i,
    output read_req_t  extension_read_o,
    input  read_rsp_t  extension_read_i,

    output logic             descriptor_valid_o,
    input  logic             descriptor_pop_i,
    output kept_descriptor_t descriptor_o,

    input  logic          segment_pop_i,
    output kept_segment_t segment_o
);
  // The retire reader alone probes for receives. It has no use for segments or an extension.
  localparam bit RETIRES = USER == RING_USER_RETIRE_READER;
  // The scatter reader takes one receive, read or atomic from each fetch, and refuses all else.
  localparam bit SCATTERS = USER == RING_USER_SCATTER_READER;

  function automatic int unsigned start_offset(fetch_t stretch);
    if (RETIRES && stretch.probe && announcement_of(stretch.ring) == ANNOUNCED_BY_RECORD) return 0;
    return ring_offset(stretch.ring, stretch.cursor);
  endfunction

  // Requests: each burst runs to the end of the fetch, of the ring or of the page.

  typedef struct packed {
    location_t start;
    logic [31:0] next_offset;
    logic [7:0] beats;
  } burst_t;

  function automatic burst_t next_burst(fetch_t stretch, logic [7:0] beats_requested,
                                        int unsigned offset);
    int unsigned to_end, room, bytes;
    location_t start;
    if (beats_requested == '0) offset = start_offset(stretch) / BEAT_BYTES * BEAT_BYTES;
    start = locate_in(stretch.ring, offset);
    to_end = ring_bytes(stretch.ring) - offset;
    room = smaller(to_end, bytes_to_page_end(64'({start.offset[11:5], 5'b0})));
    bytes = smaller((32'(stretch.beats) - 32'(beats_requested)) * BEAT_BYTES, room);
    return '{start, bytes == to_end ? '0 : offset + bytes, 8'(bytes / BEAT_BYTES)};
  endfunction

  logic [7:0] beats_requested_q;
  int unsigned next_offset_q;  // once a burst of the fetch has been requested
  burst_t burst;
  ring_read_t ring_read;
  fetch_t waiting, fetch;
  logic can_wait, can_request, reads, has_fetch, finishes;

  assign can_request = fetch_valid_i && can_wait && read_i.ready;
  assign reads = can_request && fetch_i.beats != '0;

  always_comb begin
    burst = '0;
    ring_read = '0;
    if (reads) begin
      burst = next_burst(fetch_i, beats_requested_q, next_offset_q);
      ring_read = read_ring(page_i, burst.start, burst.beats);
    end
  end

  assign {miss_o, read_o.start, read_o.request} = ring_read;
  assign fetch_pop_o = can_request && !miss_o.valid &&
      beats_requested_q + burst.beats == fetch_i.beats;

  always_ff @(posedge clk_i) begin
    if (!rst_n_i || fetch_pop_o) beats_requested_q <= '0;
    else if (read_o.start) beats_requested_q <= beats_requested_q + burst.beats;
    if (read_o.start) next_offset_q <= burst.next_offset;
  end

  vb_fifo #(.item_t(fetch_t), .DEPTH(WAIT_DEPTH)) u_waiting (
      .clk_i, .rst_n_i,
      .ready_o(can_wait), .push_i(fetch_pop_o), .item_i(fetch_i),
      .valid_o(has_fetch), .pop_i(finishes), .item_o(waiting)
  );

  // What never varies for a reader, so that synthesis drops the decoding that it has no use for.
  always_comb begin
    fetch = waiting;
    fetch.single = RETIRES ? waiting.single : SCATTERS;
    fetch.bounded &= !SCATTERS;
    fetch.ring.datagrams &= !SCATTERS;
    fetch.ring.role = SCATTERS ? QP_ROLE_PLAIN : waiting.ring.role;
  end

  // Decoding.

  typedef enum logic [1:0] {
    IDLE,
    DECODING,
    DISCARDING,
    EXTENDING
  } phase_e;

  // What a cycle of decoding comes to.
  typedef struct packed {
    logic takes_unit;
    logic ends_wqe;
    logic ends_fetch;
    segment_t segment;
    wqe_t wqe;
  } step_t;

  phase_e phase_q;
  wqe_t wqe_q;
  step_t step;
  logic [7:0] beats_left_q, beats_left;
  logic second_unit_q;
  logic descriptors_ready, segments_ready, decodes, extending;
  read_beat_t beat;
  logic second_entry;  // of its beat, in the extension
  logic [6:0] entries_requested_q;  // of the extension, and not yet decoded

  function automatic wqe_t wqe_at(cursor_t cursor, logic first);
    wqe_t fresh;
    fresh = '0;
    fresh.descriptor.qpn = fetch.qpn;
    fresh.descriptor.cursor = cursor;
    fresh.descriptor.purpose = fetch.purpose;
    fresh.descriptor.forced = fetch.forced;
    fresh.descriptor.first_of_fetch = first;
    return fresh;
  endfunction

  function automatic step_t end_fetch(wqe_t wqe, found_e found);
    wqe.descriptor.found = found;
    return '{takes_unit: 1'b0, ends_wqe: 1'b0, ends_fetch: 1'b1, segment: '0, wqe: wqe};
  endfunction

  // Gives one descriptor, with no segments, for each receive that the probed word shows.
  function automatic step_t count_receive(wqe_t wqe);
    if (sighting_in(read_i.beat, fetch.ring, wqe.descriptor.cursor, fetch.ring.address) !=
        SIGHTING_POSTED)
      return end_fetch(wqe, FOUND_NOTHING);
    wqe.descriptor.next_cursor = next_receive(fetch.ring, wqe.descriptor.cursor, '0);
    return '{takes_unit: 1'b0, ends_wqe: 1'b1, ends_fetch: 1'b0, segment: '0, wqe: wqe};
  endfunction

  function automatic step_t take_unit(unit_t read);
    wqe_t wqe;
    int unsigned length;
    wqe = read.wqe;
    length = 32'(wqe.descriptor.length) + 32'(read.segment.length);

    if (wqe.descriptor.found == FOUND_NOTHING) return end_fetch(wqe, FOUND_NOTHING);
    wqe.descriptor.too_long |= length > MAX_MESSAGE_BYTES;
    wqe.descriptor.length = 31'(smaller(length, MAX_MESSAGE_BYTES));
    wqe.descriptor.segments += 7'(!RETIRES && read.segment.length != '0);
    wqe.unit += 7'd1;
    if (RETIRES && wqe.unit == wqe.units && wqe.extension_units != '0)
      wqe.descriptor.length = wqe.stated_length[30:0];
    return '{
        takes_unit: 1'b1,
        ends_wqe: wqe.unit == wqe.units + (RETIRES ? '0 : wqe.extension_units),
        ends_fetch: 1'b0,
        segment: read.segment,
        wqe: wqe
    };
  endfunction

  function automatic logic takes_payload(descriptor_t opened);
    return opened.found == FOUND_WQE &&
        (fetch.ring.kind != RING_KIND_SEND || awaits_data(opened.operation));
  endfunction

  // Changes nothing of a WQE that takes payload, and tells synthesis that there is no other.
  function automatic wqe_t as_taker(wqe_t wqe);
    wqe.inline_left = '0;
    wqe.descriptor.code = '0;
    wqe.descriptor.operation = awaits_data(wqe.descriptor.operation) ?
        wqe.descriptor.operation : OPERATION_NONE;
    return wqe;
  endfunction

  // The fetch ends at a WQE that does not lie wholly in it.
  function automatic step_t decode_unit(wqe_t wqe);
    beat_t bytes;
    wqe_t opened;
    unit_t read;
    int unsigned beats;
    bytes = (extending ? second_entry : second_unit_q) ? beat.data >> UNIT_BITS : beat.data;

    if (wqe.unit == '0) begin
      call_open_wqe(wqe, fetch, bytes, opened);
      if (SCATTERS && !takes_payload(opened.descriptor)) return end_fetch(wqe, FOUND_MALFORMED);
      if (opened.descriptor.found == FOUND_NOTHING) return end_fetch(opened, FOUND_NOTHING);
      wqe = opened;
      beats = (32'(wqe.units) + UNITS_PER_BEAT - 1) / UNITS_PER_BEAT;
      for (int unsigned log = 0; 1 << log < MAX_FETCH_BEATS; log++) begin
        if (beats > 1 << log) wqe.descriptor.beats_log = 3'(log + 1);
      end
      if (beats > 32'(beats_left_q))
        return end_fetch(wqe, fetch.bounded ? FOUND_MALFORMED : FOUND_MORE);
    end
    call_read_unit(SCATTERS ? as_taker(wqe) : wqe, fetch.ring, bytes, read);
    return take_unit(read);
  endfunction

  function automatic step_t decode(wqe_t wqe);
    if (!extending && beats_left_q == '0)
      return end_fetch(wqe, fetch.bounded ? FOUND_NOTHING : FOUND_MORE);
    if (!extending && beat.error) return end_fetch(wqe, FOUND_BUS_ERROR);
    if (beat.error) wqe.descriptor.found = FOUND_BUS_ERROR;
    if (RETIRES && fetch.probe) return count_receive(wqe);
    return decode_unit(wqe);
  endfunction

  assign extending = !RETIRES && phase_q == EXTENDING;
  assign beat = extending ? extension_read_i.beat : read_i.beat;
  assign decodes = descriptors_ready && segments_ready &&
      (extending ? extension_read_i.valid :
       phase_q == DECODING && (beats_left_q == '0 || read_i.valid));

  always_comb begin
    step = '0;
    if (decodes) begin
      step = decode(wqe_q);
      step.ends_fetch |= step.ends_wqe && fetch.single &&
          (SCATTERS || step.wqe.descriptor.found != FOUND_PADDING);
      // Retiring has no use for the reason that a fetch ends, so its last WQE can end it.
      if (RETIRES && fetch.purpose == PURPOSE_RETIRE && beats_left_q == 8'd1)
        step.ends_fetch |= step.ends_wqe && second_unit_q;
      step.wqe.descriptor.last_of_fetch = step.ends_fetch;
    end
  end

  assign read_o.take = phase_q == DISCARDING ? read_i.valid :
      step.takes_unit && second_unit_q && !extending;
  assign beats_left = beats_left_q - 8'(read_o.take);
  assign finishes = (step.ends_fetch || phase_q == DISCARDING) && beats_left == '0;

  always_ff @(posedge clk_i) begin
    if (!rst_n_i || finishes) phase_q <= IDLE;
    else if (step.ends_fetch) phase_q <= DISCARDING;
    else if ((phase_q == IDLE && has_fetch) || step.ends_wqe) phase_q <= DECODING;
    else if (step.takes_unit && step.wqe.unit == step.wqe.units) phase_q <= EXTENDING;
  end

  always_ff @(posedge clk_i) begin
    if (phase_q == IDLE && has_fetch) begin
      wqe_q <= wqe_at(fetch.cursor, 1'b1);
      beats_left_q <= fetch.beats;
      second_unit_q <= start_offset(fetch) % BEAT_BYTES >= UNIT_BYTES;
    end else begin
      if (step.ends_wqe) wqe_q <= wqe_at(step.wqe.descriptor.next_cursor, 1'b0);
      else if (decodes) wqe_q <= step.wqe;
      beats_left_q  <= beats_left;
      second_unit_q <= second_unit_q ^ (step.takes_unit && !extending);
    end
  end

  // The extension: a burst runs to the WQE's last entry, or the end of the extension or the page.

  location_t entries_start;
  ring_read_t extension_read;
  logic [6:0] entries, entries_done;
  int unsigned entry_offset;
  logic wants_entries;

  assign entries_done = wqe_q.unit - wqe_q.units;
  assign entry_offset = low_bits((32'(wqe_q.first_entry) + 32'(entries_done)) * UNIT_BYTES,
                                 fetch.ring.extension_log);
  assign second_entry = entry_offset % BEAT_BYTES != 0;
  assign wants_entries = extending && entries_requested_q == '0 && extension_read_i.ready;

  always_comb begin
    entries_start = '0;
    entries = '0;
    extension_read = '0;
    if (wants_entries) begin
      entries_start = locate_in(fetch.ring, (32'd1 << fetch.ring.size_log) + entry_offset);
      entries = 7'(smaller(
          32'(wqe_q.extension_units) - 32'(entries_done),
          smaller((32'd1 << fetch.ring.extension_log) - entry_offset,
                  bytes_to_page_end(64'(entries_start.offset))) / UNIT_BYTES
      ));
      extension_read = read_ring(extension_page_i, entries_start,
                                 beats_covering(entry_offset[4:0], 32'(entries) * UNIT_BYTES));
    end
  end

  assign {extension_miss_o, extension_read_o.start, extension_read_o.request} = extension_read;
  assign extension_read_o.take = extending && decodes &&
      (entries_requested_q == 7'd1 || second_entry);

  always_ff @(posedge clk_i) begin
    if (!rst_n_i) entries_requested_q <= '0;
    else if (extension_read_o.start) entries_requested_q <= entries;
    else if (extending && decodes) entries_requested_q <= entries_requested_q - 7'd1;
  end

  vb_fifo #(.item_t(kept_descriptor_t)) u_descriptors (
      .clk_i, .rst_n_i,
      .ready_o(descriptors_ready), .push_i(step.ends_wqe || step.ends_fetch),
      .item_i(kept_descriptor_t'(step.wqe.descriptor)),
      .valid_o(descriptor_valid_o), .pop_i(descriptor_pop_i), .item_o(descriptor_o)
  );

  if (!RETIRES) begin : g_segments
    logic unused_valid;

    vb_fifo #(.item_t(kept_segment_t), .DEPTH(SEGMENT_DEPTH)) u_segments (
        .clk_i, .rst_n_i,
        .ready_o(segments_ready), .push_i(step.segment.length != '0),
        .item_i(kept_segment_t'(step.segment)),
        .valid_o(unused_valid), .pop_i(segment_pop_i), .item_o(segment_o)
    );
  end else begin : g_no_segments
    logic unused_pop;

    assign unused_pop = segment_pop_i;
    assign segments_ready = 1'b1;
    assign segment_o = '0;
  end

  `VB_ASSERT(scatters_nothing_inline, SCATTERS && step.segment.length != '0, !step.segment.is_inline)
  `VB_ASSERT(fetch_suits_the_reader, has_fetch, fetch == waiting)
  `VB_ASSERT(takes_only_its_own_beats, read_o.take, beats_left_q != '0)
endmodule
