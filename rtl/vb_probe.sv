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

    output read_req_t read_o,
    input  read_rsp_t read_i,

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
  logic can_wait, has_admission, jobs_ready, passes, unused_fetches_ready;

  assign admission_pop_o = admission_valid_i && can_wait && read_i.ready;
  assign read_o.start = admission_pop_o && admission_i.probes;
  assign read_o.request = burst_at(admission_i.probe_address, 8'd1);

  vb_fifo #(.item_t(admission_t), .DEPTH(WAIT_DEPTH)) u_reading (
      .clk_i, .rst_n_i,
      .ready_o(can_wait), .push_i(admission_pop_o), .item_i(admission_i),
      .valid_o(has_admission), .pop_i(passes), .item_o(admission)
  );

  assign passes = has_admission && jobs_ready && (!admission.probes || read_i.valid);
  assign read_o.take = passes && admission.probes;

  always_comb begin
    job = admission.job;
    if (read_o.take) begin
      if (read_i.beat.error) begin
        job.status  = STATUS_LOCAL_QP_OP;
        job.fetches = 1'b0;
      end else if (!receive_is_posted(admission.ring, job.cursor, admission.probe_address,
                                      read_i.beat.data)) begin
        job.reply   = REPLY_RNR;
        job.fetches = 1'b0;
      end
    end

    fetch = '0;
    fetch.ring = admission.ring;
    fetch.qpn = job.qpn;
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
  vb_fifo #(.item_t(fetch_t), .DEPTH(WAIT_DEPTH)) u_fetches (
      .clk_i, .rst_n_i,
      .ready_o(unused_fetches_ready), .push_i(passes && job.fetches), .item_i(fetch),
      .valid_o(fetch_valid_o), .pop_i(fetch_pop_i), .item_o(fetch_o)
  );
endmodule
