// Finds the value that answers an atomic: in its target, once every earlier write has landed; or,
// for a duplicate, among the results that its QP has saved. The writer does the rest.
module vb_atomic
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
(
    input logic      clk_i,
    input logic      rst_n_i,
    input settings_t settings_i,

    // The job at the head of the writer's queue, and its span.
    input  logic              gated_valid_i,
    input  logic              gated_pop_i,
    input  placement_t        gated_i,
    input  logic       [63:0] target_i,
    input  logic              all_landed_i,
    output logic              holds_o,
    output logic              found_o,
    output logic       [63:0] original_o,

    output read_req_t read_o,
    input  read_rsp_t read_i
);
  typedef logic [$clog2(MAX_READS)-1:0] slot_t;

  typedef enum logic [1:0] {
    IDLE,
    READING,
    DONE
  } phase_e;

  phase_e phase_q;
  slot_t beats_taken_q, age_q, age;  // of a saved result; 0 is the newest
  logic [63:0] original_q;
  logic found_q;

  inbound_read_t saved;
  logic searches, looks_up, is_best;

  assign searches = gated_i.job.kind == JOB_KIND_DUPLICATE_ATOMIC;
  assign looks_up = gated_valid_i && (searches || gated_i.job.kind == JOB_KIND_ATOMIC);
  assign holds_o = looks_up && phase_q != DONE;
  assign found_o = found_q;
  assign original_o = original_q;

  always_comb begin
    read_o = '0;
    read_o.take = phase_q == READING && read_i.valid;
    read_o.start = looks_up && phase_q == IDLE && all_landed_i && read_i.ready;
    if (read_o.start)
      read_o.request = searches ?
          burst_at(saved_results_of(settings_i, qpn_t'(gated_i.job.qpn)), 8'(MAX_READS)) :
          burst_at(target_i, 8'd1);
  end

  // PSNs wrap, so of two results with the same one the newer counts.
  assign saved = read_i.beat.data;
  assign age = gated_i.result_slot - 1'b1 - beats_taken_q;
  assign is_best = !read_i.beat.error && 5'(age) < gated_i.results &&
      saved.psn == gated_i.job.psn && (!found_q || age < age_q);

  always_ff @(posedge clk_i) begin
    if (!rst_n_i || gated_pop_i) begin
      phase_q <= IDLE;
    end else if (read_o.start) begin
      phase_q <= READING;
      beats_taken_q <= '0;
      original_q <= '0;
      found_q <= 1'b0;
    end else if (read_o.take && searches) begin
      if (is_best) begin
        original_q <= saved.address;
        found_q <= 1'b1;
        age_q <= age;
      end
      beats_taken_q <= beats_taken_q + 1'b1;
      if (beats_taken_q == '1) phase_q <= DONE;
    end else if (read_o.take) begin
      original_q <= word_at(read_i.beat.data, target_i);
      found_q <= !read_i.beat.error;
      phase_q <= DONE;
    end
  end
endmodule
