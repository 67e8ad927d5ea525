// One copy of each function of the format seam, with free inputs, so that synthesis can count the
// gates of a format. It is no part of the engine.
module vb_seam_decoder
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_wqe_pkg::*;
  import vb_format_pkg::*;
(
    input  wqe_t   wqe_i,
    input  fetch_t fetch_i,
    input  beat_t  bytes_i,
    output unit_t  unit_o,
    output logic [31:0] offset_o
);
  assign offset_o = ring_offset(fetch_i.ring, fetch_i.cursor);
  assign unit_o = read_unit(wqe_i.unit == '0 ? open_wqe(wqe_i, fetch_i, bytes_i) : wqe_i,
                            fetch_i.ring, bytes_i);
endmodule

module vb_seam_queues
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_wqe_pkg::*;
  import vb_format_pkg::*;
(
    input create_qp_command_t command_i,
    input doorbell_t doorbell_i,
    input fetch_t fetch_i,
    input read_beat_t beat_i,
    input logic [63:0] word_i,

    output logic accepts_o,
    output doorbell_t doorbell_o,
    output posting_t posting_o,
    output logic [31:0] posted_beats_o,
    output sighting_e sighting_o,
    output cursor_t followed_o,
    output cursor_t next_receive_o,
    output logic [15:0] receives_o,
    output logic [19:0] wqe_index_o,
    output route_t route_o
);
  ring_t ring;

  assign ring = fetch_i.ring;
  assign accepts_o = accepts_qp(command_i);
  assign doorbell_o = decode_doorbell(doorbell_i, word_i[11:0], word_i[19:12]);
  assign posting_o = take_doorbell(ring, word_i, fetch_i.producer, doorbell_i.store);
  assign posted_beats_o = posted_beats(ring, fetch_i.cursor, fetch_i.producer);
  assign sighting_o = sighting_in(beat_i, ring, fetch_i.cursor, word_i);
  assign followed_o = follow(ring.format, fetch_i.cursor, fetch_i.producer);
  assign next_receive_o = next_receive(ring, fetch_i.cursor, read_link(ring, word_i, beat_i.data));
  assign receives_o = receives_between(ring, fetch_i.cursor[15:0], fetch_i.producer[15:0]);
  assign wqe_index_o = wqe_index_of(ring, fetch_i.cursor);
  assign route_o = read_vector(ring.format, beat_i.data);
endmodule

module vb_seam_cq
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_format_cq_pkg::*;
(
    input create_cq_command_t command_i,
    input cq_context_t cq_i,
    input cq_item_t item_i,
    input beat_t beat_i,
    input logic second_i,

    output logic accepts_o,
    output cq_record_t record_o,
    output logic [23:0] backlog_o,
    output logic [23:0] unpolled_o,
    output cq_slot_t slot_o,
    output beat_t cqe_o
);
  assign accepts_o = accepts_cq(command_i);
  assign record_o =
      read_cq_record(item_i.record, cq_i.format, item_i.record_address, second_i, beat_i);
  assign backlog_o = cq_backlog(cq_i, item_i.record.consumer);
  assign unpolled_o = cq_unpolled(cq_i, item_i.record.arm.consumer);
  assign slot_o = next_cq_slot(cq_i);
  assign cqe_o = cqe_beat(item_i.completion, cq_i.wide_slots, second_i, slot_o.odd_lap);
endmodule
