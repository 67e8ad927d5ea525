// Finds out whether a receive is posted, and only then fetches the WQE of a job that needs one:
// bytes read before a WQE was known to be valid may be stale.
module vb_probe
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_format_pkg::*;
(
    input logic clk_i,
    input logic rst_n_i,

    input  logic       admission_valid_i,
    output logic       admission_pop_o,
    input  admission_t admission_i,

    output page_miss_t miss_o,
    input  ring_page_t page_i,
    output read_req_t  read_o,
    input  read_rsp_t  read_i,

    // For vb_claimer.
    output logic       claims_o,
    output logic       passes_o,
    output admission_t head_o,
    output sighting_e  sighting_o,
    input  logic       claim_begins_i,
    input  logic       claim_done_i,
    input  claim_t     claim_i,

    output logic job_valid_o,
    input  logic job_pop_i,
    output job_t job_o,

    output logic   fetch_valid_o,
    input  logic   fetch_pop_i,
    output fetch_t fetch_o
);
  admission_t admission;
  job_t job;
  fetch_t fetch;
  ring_read_t ring_read;
  sighting_e sighting;
  logic can_wait, can_request, probes, has_admission, has_probed, jobs_ready, passes;
  logic unused_fetches_ready;

  assign can_request = admission_valid_i && can_wait && read_i.ready;
  assign probes = can_request && admission_i.probes;

  always_comb begin
    ring_read = '0;
    if (probes)
      ring_read = read_ring(
          page_i,
          probe_location(admission_i.ring, admission_i.job.cursor, admission_i.record_address),
          8'd1
      );
  end

  assign {miss_o, read_o.start, read_o.request} = ring_read;
  assign admission_pop_o = can_request && !miss_o.valid;

  vb_fifo #(.item_t(admission_t), .DEPTH(WAIT_DEPTH)) u_reading (
      .clk_i, .rst_n_i,
      .ready_o(can_wait), .push_i(admission_pop_o), .item_i(admission_i),
      .valid_o(has_admission), .pop_i(passes), .item_o(admission)
  );

  assign has_probed = has_admission && (!admission.probes || read_i.valid);
  assign passes = jobs_ready && (admission.claims ? claim_done_i : has_probed);
  assign read_o.take = admission.probes && (admission.claims ? claim_begins_i : passes);

  assign claims_o = has_probed && admission.claims;
  assign passes_o = passes;
  assign head_o = admission;

  always_comb begin
    sighting_o = SIGHTING_POSTED;
    if (has_probed && admission.probes)
      sighting_o = sighting_in(read_i.beat, admission.ring, admission.job.cursor,
                               admission.record_address);
  end

  assign sighting = admission.claims ? claim_i.sighting : sighting_o;

  always_comb begin
    job = admission.job;
    job.fetches &= sighting == SIGHTING_POSTED;
    if (sighting == SIGHTING_NONE) job.kind = JOB_KIND_DROP;
    else if (sighting == SIGHTING_MISSING) job.reply = REPLY_RNR;
    else if (sighting == SIGHTING_BUS_ERROR) job.status = STATUS_LOCAL_QP_OP;
    if (admission.claims) begin
      job.cursor = claim_i.cursor;
      job.owns_receive = sighting == SIGHTING_POSTED && claim_i.last;
    end

    fetch = '0;
    fetch.ring = admission.ring;
    fetch.qpn = qpn_t'(job.qpn);
    fetch.cursor = job.cursor;
    fetch.beats = admission.beats;
    fetch.single = 1'b1;
  end

  vb_fifo #(.item_t(job_t), .DEPTH(WAIT_DEPTH)) u_jobs (
      .clk_i, .rst_n_i,
      .ready_o(jobs_ready), .push_i(passes), .item_i(job),
      .valid_o(job_valid_o), .pop_i(job_pop_i), .item_o(job_o)
  );

  // Never full: each fetch leaves before its job does.
  vb_fifo #(.item_t(fetch_t), .DEPTH(WAIT_DEPTH), .PUSHES_BACK(1'b0)) u_fetches (
      .clk_i, .rst_n_i,
      .ready_o(unused_fetches_ready), .push_i(passes && job.fetches), .item_i(fetch),
      .valid_o(fetch_valid_o), .pop_i(fetch_pop_i), .item_o(fetch_o)
  );
endmodule
