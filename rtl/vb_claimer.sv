// Finds the receive for a job that admission could not give one. It carries one claim back and
// forth between the QP unit, which has the rules (vb_receives_pkg), and memory. Later jobs wait.
module vb_claimer
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
  import vb_format_pkg::*;
(
    input logic clk_i,
    input logic rst_n_i,

    // The admission at the head of the probe's queue, once what it probed has come.
    input  logic       admission_valid_i,
    input  logic       admission_pop_i,
    input  admission_t admission_i,
    input  sighting_e  sighting_i,
    output logic       begins_o,
    output logic       done_o,
    output claim_t     claim_o,

    output logic   visit_valid_o,
    input  logic   visit_pop_i,
    output claim_t visit_o,
    input  logic   visited_push_i,
    input  claim_t visited_i,

    output page_miss_t miss_o,
    input  ring_page_t page_i,
    output read_req_t  read_o,
    input  read_rsp_t  read_i
);
  typedef enum logic [2:0] {
    IDLE,
    VISITING,
    ADDRESSING,
    READING,
    DONE
  } phase_e;

  phase_e phase_q;
  claim_t claim_q, claim, answer;
  location_t word;
  ring_read_t ring_read;
  logic answered, can_read, visits;

  function automatic claim_t new_claim();
    claim_t fresh;
    fresh = '0;
    fresh.qpn = qpn_t'(admission_i.job.qpn);
    fresh.cursor = admission_i.job.cursor;
    fresh.step = CLAIM_STEP_ASK;
    fresh.sighting = admission_i.probes ? sighting_i : SIGHTING_NONE;
    fresh.epoch = admission_i.job.epoch;
    fresh.opens = admission_i.opens;
    fresh.last = ends_message(admission_i.job.opcode);
    return fresh;
  endfunction

  function automatic location_t wanted_word();
    if (claim_q.step == CLAIM_STEP_PROBE)
      return probe_location(admission_i.ring, claim_q.cursor, admission_i.record_address);
    if (claim_q.step == CLAIM_STEP_COUNT) return plain_location(claim_q.record_address);
    return link_location(admission_i.ring, claim_q.cursor, claim_q.record_address);
  endfunction

  function automatic claim_t with_word(claim_t read, read_beat_t beat);
    if (read.step == CLAIM_STEP_PROBE) begin
      read.sighting = sighting_in(beat, admission_i.ring, read.cursor, admission_i.record_address);
    end else if (beat.error) begin
      read.sighting = SIGHTING_BUS_ERROR;
    end else if (read.step == CLAIM_STEP_COUNT) begin
      read.count = 16'(record_count(admission_i.ring.format, read.record_address, beat.data));
      read.has_count = 1'b1;
    end else begin
      read.link = read_link(admission_i.ring, word.address, beat.data);
      read.has_link = 1'b1;
    end
    read.step = read.from_srq ? CLAIM_STEP_TAKE : CLAIM_STEP_ASK;
    return read;
  endfunction

  assign begins_o = phase_q == IDLE && admission_valid_i;
  assign done_o = phase_q == DONE;
  assign claim_o = claim_q;
  assign can_read = phase_q == ADDRESSING && read_i.ready;

  always_comb begin
    word = '0;
    if (can_read || phase_q == READING) word = wanted_word();
    ring_read = '0;
    if (can_read) ring_read = read_ring(page_i, word, 8'd1);
  end

  assign {miss_o, read_o.start, read_o.request} = ring_read;
  assign read_o.take = phase_q == READING && read_i.valid;

  always_comb begin
    claim = claim_q;
    if (begins_o) claim = new_claim();
    else if (answered) claim = answer;
    else if (read_o.take) claim = with_word(claim_q, read_i.beat);
  end

  assign visits = begins_o || read_o.take || (answered && answer.step <= CLAIM_STEP_TAKE);

  always_ff @(posedge clk_i) begin
    claim_q <= claim;
    if (!rst_n_i || admission_pop_i) phase_q <= IDLE;
    else if (visits) phase_q <= VISITING;
    else if (answered) phase_q <= answer.step == CLAIM_STEP_DONE ? DONE : ADDRESSING;
    else if (read_o.start) phase_q <= READING;
  end

  vb_errand #(.item_t(claim_t)) u_errand (
      .clk_i, .rst_n_i,
      .ask_i(visits), .question_i(claim), .answered_o(answered), .answer_o(answer),
      .valid_o(visit_valid_o), .pop_i(visit_pop_i), .item_o(visit_o),
      .push_i(visited_push_i), .item_i(visited_i)
  );
endmodule
