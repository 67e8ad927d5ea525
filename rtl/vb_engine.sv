// The queue engine of an RDMA adapter. spec/pins.spec describes the ports, and
// docs/architecture.md draws how the blocks are joined.
module vb_engine
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
(
    input logic clk_i,
    input logic rst_n_i,

    input  logic        reg_awvalid_i,
    output logic        reg_awready_o,
    input  logic [23:0] reg_awaddr_i,
    input  logic        reg_wvalid_i,
    output logic        reg_wready_o,
    input  logic [63:0] reg_wdata_i,
    input  logic [ 7:0] reg_wstrb_i,
    output logic        reg_bvalid_o,
    input  logic        reg_bready_i,
    output logic [ 1:0] reg_bresp_o,
    input  logic        reg_arvalid_i,
    output logic        reg_arready_o,
    input  logic [23:0] reg_araddr_i,
    output logic        reg_rvalid_o,
    input  logic        reg_rready_i,
    output logic [63:0] reg_rdata_o,
    output logic [ 1:0] reg_rresp_o,

    output logic         mem_arvalid_o,
    input  logic         mem_arready_i,
    output logic [  4:0] mem_arid_o,
    output logic [ 63:0] mem_araddr_o,
    output logic [  7:0] mem_arlen_o,
    output logic [  2:0] mem_arsize_o,
    output logic [  1:0] mem_arburst_o,
    input  logic         mem_rvalid_i,
    output logic         mem_rready_o,
    input  logic [  4:0] mem_rid_i,
    input  logic [255:0] mem_rdata_i,
    input  logic [  1:0] mem_rresp_i,
    input  logic         mem_rlast_i,
    output logic         mem_awvalid_o,
    input  logic         mem_awready_i,
    output logic [  4:0] mem_awid_o,
    output logic [ 63:0] mem_awaddr_o,
    output logic [  7:0] mem_awlen_o,
    output logic [  2:0] mem_awsize_o,
    output logic [  1:0] mem_awburst_o,
    output logic         mem_wvalid_o,
    input  logic         mem_wready_i,
    output logic [255:0] mem_wdata_o,
    output logic [ 31:0] mem_wstrb_o,
    output logic         mem_wlast_o,
    input  logic         mem_bvalid_i,
    output logic         mem_bready_o,
    input  logic [  4:0] mem_bid_i,
    input  logic [  1:0] mem_bresp_i,

    output logic         tx_tvalid_o,
    input  logic         tx_tready_i,
    output logic [255:0] tx_tdata_o,
    output logic [ 31:0] tx_tkeep_o,
    output logic         tx_tlast_o,

    input  logic         rx_tvalid_i,
    output logic         rx_tready_o,
    input  logic [255:0] rx_tdata_i,
    input  logic [ 31:0] rx_tkeep_i,
    input  logic         rx_tlast_i,

    output logic [3:0] irq_event_o,
    output logic       irq_fatal_o
);
  localparam logic [1:0] AXI_OKAY = 2'd0;
  localparam logic [1:0] AXI_BURST_INCR = 2'd1;
  localparam logic [2:0] AXI_SIZE_BEAT = 3'($clog2(BEAT_BYTES));

  settings_t settings;
  clear_t clear;
  logic [31:0] ticks;

  read_req_t read_req[READ_CLIENTS];
  read_rsp_t read_rsp[READ_CLIENTS];
  write_req_t write_req[WRITE_CLIENTS];
  write_rsp_t write_rsp[WRITE_CLIENTS];

  // The handshakes of the context units' sources, by the operation that each asks for.
  logic [QP_OPS-1:0] qp_valid, qp_pop;
  logic [CQ_OPS-1:0] cq_valid, cq_pop;
  logic [KEY_OPS-2:0] key_valid, key_pop;  // releases come from within

  page_miss_t page_misses[RING_USERS];
  ring_page_t ring_pages[RING_USERS];

  // Host memory.

  logic read_is_fatal, write_is_fatal, fatal_q, unused_rlast;

  assign unused_rlast = mem_rlast_i;
  assign {mem_rready_o, mem_bready_o} = '1;
  assign {mem_arsize_o, mem_awsize_o} = {2{AXI_SIZE_BEAT}};
  assign {mem_arburst_o, mem_awburst_o} = {2{AXI_BURST_INCR}};
  assign irq_fatal_o = fatal_q;

  always_ff @(posedge clk_i) begin
    fatal_q <= rst_n_i && (fatal_q || read_is_fatal || write_is_fatal);
  end

  vb_dma_read u_dma_read (
      .clk_i, .rst_n_i,
      .clients_i(read_req), .clients_o(read_rsp), .stopped_i(fatal_q), .fatal_o(read_is_fatal),
      .arvalid_o(mem_arvalid_o), .arready_i(mem_arready_i), .arid_o(mem_arid_o),
      .araddr_o(mem_araddr_o), .arlen_o(mem_arlen_o),
      .rvalid_i(mem_rvalid_i), .rid_i(mem_rid_i), .rdata_i(mem_rdata_i), .rresp_i(mem_rresp_i)
  );

  vb_dma_write u_dma_write (
      .clk_i, .rst_n_i,
      .clients_i(write_req), .clients_o(write_rsp), .stopped_i(fatal_q), .fatal_o(write_is_fatal),
      .awvalid_o(mem_awvalid_o), .awready_i(mem_awready_i), .awid_o(mem_awid_o),
      .awaddr_o(mem_awaddr_o), .awlen_o(mem_awlen_o),
      .wvalid_o(mem_wvalid_o), .wready_i(mem_wready_i), .wdata_o(mem_wdata_o),
      .wstrb_o(mem_wstrb_o), .wlast_o(mem_wlast_o),
      .bvalid_i(mem_bvalid_i), .bid_i(mem_bid_i), .bresp_i(mem_bresp_i)
  );

  // Control.

  doorbell_t qp_doorbell, cq_doorbell;
  command_t command;
  command_result_t qp_result;
  plain_result_t cq_result, key_result;
  command_answer_t answer;
  notice_t notice;
  logic [23:0] command_number;
  logic [STREAMS-1:0] qp_entered, qp_left, entered, left;
  logic qp_answers, cq_answers, key_answers, answer_valid, answer_pop, notice_valid, notice_pop;
  tallies_t entered_so_far, left_so_far;
  counts_t qp_counts, parser_counts, cqe_counts, counts;
  logic packet_started, cq_item_enters, cq_item_done, command_ends, qp_has_timers, cq_has_timers;

  assign {reg_bresp_o, reg_rresp_o} = {2{AXI_OKAY}};

  always_comb begin
    entered = qp_entered;
    entered[STREAM_PACKETS] = packet_started;
    entered[STREAM_CQ_ITEMS] = cq_item_enters;

    left = qp_left;
    left[STREAM_FRAMES] = tx_tvalid_o && tx_tready_i && tx_tlast_o;
    left[STREAM_COMPLETIONS] = cq_pop[CQ_OP_COMPLETE];
    left[STREAM_CQ_ITEMS] = cq_item_done;

    counts = qp_counts | parser_counts | cqe_counts;
    counts[COUNTER_PACKETS_SENT] = left[STREAM_FRAMES];
    counts[COUNTER_QP_CACHE_MISSES] = read_req[32'(READ_CLIENT_QP_CONTEXT)].start;
    counts[COUNTER_CQ_CACHE_MISSES] = read_req[32'(READ_CLIENT_CQ_CONTEXT)].start;
    counts[COUNTER_KEY_CACHE_MISSES] = read_req[32'(READ_CLIENT_KEY_CONTEXT)].start;
  end

  vb_registers u_registers (
      .clk_i, .rst_n_i,
      .awvalid_i(reg_awvalid_i), .awready_o(reg_awready_o), .awaddr_i(reg_awaddr_i),
      .wvalid_i(reg_wvalid_i), .wready_o(reg_wready_o), .wdata_i(reg_wdata_i),
      .wstrb_i(reg_wstrb_i), .bvalid_o(reg_bvalid_o), .bready_i(reg_bready_i),
      .arvalid_i(reg_arvalid_i), .arready_o(reg_arready_o), .araddr_i(reg_araddr_i),
      .rvalid_o(reg_rvalid_o), .rready_i(reg_rready_i), .rdata_o(reg_rdata_o),
      .fatal_i(fatal_q), .has_timers_i(qp_has_timers || cq_has_timers), .counts_i(counts),
      .settings_o(settings), .clear_o(clear), .ticks_o(ticks),
      .qp_doorbell_valid_o(qp_valid[QP_OP_DOORBELL]),
      .qp_doorbell_pop_i(qp_pop[QP_OP_DOORBELL]), .qp_doorbell_o(qp_doorbell),
      .cq_doorbell_valid_o(cq_valid[CQ_OP_DOORBELL]),
      .cq_doorbell_pop_i(cq_pop[CQ_OP_DOORBELL]), .cq_doorbell_o(cq_doorbell)
  );

  vb_control u_control (
      .clk_i, .rst_n_i, .settings_i(settings),
      .read_o(read_req[32'(READ_CLIENT_COMMAND)]), .read_i(read_rsp[32'(READ_CLIENT_COMMAND)]),
      .command_o(command), .number_o(command_number),
      .for_qp_o(qp_valid[QP_OP_COMMAND]), .for_cq_o(cq_valid[CQ_OP_COMMAND]),
      .resizes_o(cq_valid[CQ_OP_RESIZE]), .for_key_o(key_valid[KEY_OP_COMMAND]),
      .taken_i(qp_pop[QP_OP_COMMAND] || cq_pop[CQ_OP_COMMAND] || cq_pop[CQ_OP_RESIZE] ||
               key_pop[KEY_OP_COMMAND]),
      .ends_o(command_ends),
      .result_push_i(qp_answers || cq_answers || key_answers),
      .result_i(qp_result | command_result_t'(plain_result_t'(cq_result | key_result))),
      .entered_i(entered), .left_i(left), .entered_o(entered_so_far), .left_o(left_so_far),
      .answer_valid_o(answer_valid), .answer_pop_i(answer_pop), .answer_o(answer)
  );

  vb_event_queue u_event_queue (
      .clk_i, .rst_n_i, .settings_i(settings),
      .notice_valid_i(notice_valid), .notice_pop_o(notice_pop), .notice_i(notice),
      .answer_valid_i(answer_valid), .answer_pop_o(answer_pop), .answer_i(answer),
      .write_o(write_req[32'(WRITE_CLIENT_EVENT)]),
      .write_i(write_rsp[32'(WRITE_CLIENT_EVENT)]),
      .irq_o(irq_event_o)
  );

  vb_ring_pages u_ring_pages (
      .clk_i, .rst_n_i, .forget_i(command_ends), .misses_i(page_misses), .pages_o(ring_pages),
      .read_o(read_req[32'(READ_CLIENT_RING_PAGE)]), .read_i(read_rsp[32'(READ_CLIENT_RING_PAGE)])
  );

  // Work lists.

  list_entry_t enlisted_qp, enlisted_cq, returned_entry, list_heads[LISTS];
  list_needs_t list_needs[LISTS];
  logic [LISTS-1:0] lists_ready, lists_push, lists_valid, lists_pop;
  logic [LISTS-1:0] lists_spill, lists_stored, lists_request, lists_return;

  assign {cq_valid[CQ_OP_TIMER], qp_valid[QP_OP_TIMER], qp_valid[QP_OP_ACK_TURN],
          qp_valid[QP_OP_RETIRE_TURN], qp_valid[QP_OP_SEND_TURN]} = lists_valid;
  assign lists_pop = {cq_pop[CQ_OP_TIMER], qp_pop[QP_OP_TIMER], qp_pop[QP_OP_ACK_TURN],
                      qp_pop[QP_OP_RETIRE_TURN], qp_pop[QP_OP_SEND_TURN]};

  for (genvar list = 0; list < LISTS; list++) begin : g_list
    vb_work_list u_work_list (
        .clk_i, .rst_n_i,
        .ready_o(lists_ready[list]), .push_i(lists_push[list]),
        .entry_i(list == CQ_TIMER_LIST ? enlisted_cq : enlisted_qp),
        .valid_o(lists_valid[list]), .pop_i(lists_pop[list]), .entry_o(list_heads[list]),
        .needs_o(list_needs[list]), .spills_i(lists_spill[list]), .stored_i(lists_stored[list]),
        .requests_i(lists_request[list]), .returns_i(lists_return[list]),
        .returned_i(returned_entry)
    );
  end

  vb_spill u_spill (
      .clk_i, .rst_n_i, .settings_i(settings),
      .needs_i(list_needs), .spills_o(lists_spill), .stored_o(lists_stored),
      .requests_o(lists_request), .returns_o(lists_return), .returned_o(returned_entry),
      .read_o(read_req[32'(READ_CLIENT_LIST)]), .read_i(read_rsp[32'(READ_CLIENT_LIST)]),
      .write_o(write_req[32'(WRITE_CLIENT_LIST)]), .write_i(write_rsp[32'(WRITE_CLIENT_LIST)])
  );

  // QP and key contexts.

  turn_report_t report;
  tx_packet_t packed_packet;
  descriptor_t retire_wqe;
  rx_packet_t rx_packet;
  collection_t collected;
  placement_t gated, landed;
  qpn_t failed_qpn;
  send_turn_t turn;
  fetch_t send_fetch, retire_fetch;
  frame_t frame;
  completion_t completion;
  admission_t admission;
  departure_t departure;
  claim_t visiting_claim, visited_claim;
  key_work_t key_work;
  retirement_t retirement;
  logic claim_visited, key_work_valid, key_work_pop;
  logic turn_valid, turn_pop, send_fetch_valid, send_fetch_pop, frame_valid, frame_pop;
  logic retire_fetch_valid, retire_fetch_pop;
  logic admission_valid, admission_pop, gated_valid, gated_pop;

  piece_t gather_piece;
  rx_piece_t scatter_piece;
  checked_piece_t gather_checked;
  rx_checked_piece_t scatter_checked;
  key_change_t binder_change, key_changed;
  revocation_t revocation;
  logic [1:0] checked_valid, checked_pop;
  logic binder_answered, revoker_answered;

  vb_qp_ctx u_qp_ctx (
      .clk_i, .rst_n_i, .settings_i(settings), .clear_i(clear), .ticks_i(ticks),
      .valid_i(qp_valid), .pop_o(qp_pop),
      .command_i(command), .command_number_i(command_number), .doorbell_i(qp_doorbell),
      .list_heads_i(list_heads), .report_i(report), .tx_packet_i(packed_packet),
      .descriptor_i(retire_wqe), .rx_packet_i(rx_packet), .collected_i(collected),
      .landed_i(landed), .failed_qpn_i(failed_qpn), .departure_i(departure),
      .claim_i(visiting_claim), .retirement_i(retirement),
      .lists_ready_i(lists_ready[WORK_LISTS-1:0]), .lists_push_o(lists_push[WORK_LISTS-1:0]),
      .list_entry_o(enlisted_qp),
      .result_push_o(qp_answers), .result_o(qp_result),
      .turn_valid_o(turn_valid), .turn_pop_i(turn_pop), .turn_o(turn),
      .send_fetch_valid_o(send_fetch_valid), .send_fetch_pop_i(send_fetch_pop),
      .send_fetch_o(send_fetch),
      .frame_valid_o(frame_valid), .frame_pop_i(frame_pop), .frame_o(frame),
      .retire_fetch_valid_o(retire_fetch_valid), .retire_fetch_pop_i(retire_fetch_pop),
      .retire_fetch_o(retire_fetch),
      .completion_valid_o(cq_valid[CQ_OP_COMPLETE]), .completion_pop_i(cq_pop[CQ_OP_COMPLETE]),
      .completion_o(completion),
      .admission_valid_o(admission_valid), .admission_pop_i(admission_pop), .admission_o(admission),
      .gated_valid_o(gated_valid), .gated_pop_i(gated_pop), .gated_o(gated),
      .key_work_valid_o(key_work_valid), .key_work_pop_i(key_work_pop), .key_work_o(key_work),
      .claim_push_o(claim_visited), .claim_o(visited_claim),
      .entered_o(qp_entered), .left_o(qp_left), .counts_o(qp_counts), .has_timers_o(qp_has_timers),
      .read_o(read_req[32'(READ_CLIENT_QP_CONTEXT)]),
      .read_i(read_rsp[32'(READ_CLIENT_QP_CONTEXT)]),
      .write_o(write_req[32'(WRITE_CLIENT_QP_CONTEXT)]),
      .write_i(write_rsp[32'(WRITE_CLIENT_QP_CONTEXT)])
  );

  vb_key_ctx u_key_ctx (
      .clk_i, .rst_n_i, .settings_i(settings), .clear_i(clear),
      .valid_i(key_valid), .pop_o(key_pop),
      .gather_piece_i(gather_piece), .scatter_piece_i(scatter_piece),
      .command_i(command), .command_number_i(command_number),
      .binder_change_i(binder_change), .revocation_i(revocation),
      .result_push_o(key_answers), .result_o(key_result),
      .binder_push_o(binder_answered), .revoker_push_o(revoker_answered), .changed_o(key_changed),
      .checked_valid_o(checked_valid), .checked_pop_i(checked_pop),
      .gather_checked_o(gather_checked), .scatter_checked_o(scatter_checked),
      .read_o(read_req[32'(READ_CLIENT_KEY_CONTEXT)]),
      .read_i(read_rsp[32'(READ_CLIENT_KEY_CONTEXT)]),
      .write_o(write_req[32'(WRITE_CLIENT_KEY_CONTEXT)]),
      .write_i(write_rsp[32'(WRITE_CLIENT_KEY_CONTEXT)])
  );

  vb_binder u_binder (
      .clk_i, .rst_n_i, .entered_i(entered_so_far), .left_i(left_so_far),
      .work_valid_i(key_work_valid), .work_pop_o(key_work_pop), .work_i(key_work),
      .change_valid_o(key_valid[KEY_OP_BINDER]), .change_pop_i(key_pop[KEY_OP_BINDER]),
      .change_o(binder_change), .changed_push_i(binder_answered), .changed_i(key_changed),
      .finished_valid_o(qp_valid[QP_OP_KEY_DONE]), .finished_pop_i(qp_pop[QP_OP_KEY_DONE]),
      .finished_o(retirement)
  );

  // Transmit.

  descriptor_t send_wqe;
  segment_t send_segment;
  tx_packet_t cut_packet;
  span_t gather_span;
  vector_t vector;
  row_t tx_oldest_row, tx_read_row;
  beat_t tx_row_data;
  logic [15:0] packets_packed;
  logic send_wqe_valid, send_wqe_pop, send_segment_pop, cut_packet_pop;
  logic gather_span_valid, gather_span_pop, vector_valid, vector_pop;

  vb_wqe u_send_reader (
      .clk_i, .rst_n_i,
      .fetch_valid_i(send_fetch_valid), .fetch_pop_o(send_fetch_pop), .fetch_i(send_fetch),
      .miss_o(page_misses[RING_USER_SEND_READER]), .page_i(ring_pages[RING_USER_SEND_READER]),
      .read_o(read_req[32'(READ_CLIENT_SEND_WQE)]), .read_i(read_rsp[32'(READ_CLIENT_SEND_WQE)]),
      .extension_miss_o(page_misses[RING_USER_SEND_EXTENSION]),
      .extension_page_i(ring_pages[RING_USER_SEND_EXTENSION]),
      .extension_read_o(read_req[32'(READ_CLIENT_SEND_EXTENSION)]),
      .extension_read_i(read_rsp[32'(READ_CLIENT_SEND_EXTENSION)]),
      .descriptor_valid_o(send_wqe_valid), .descriptor_pop_i(send_wqe_pop), .descriptor_o(send_wqe),
      .segment_pop_i(send_segment_pop), .segment_o(send_segment)
  );

  vb_packetizer u_packetizer (
      .clk_i, .rst_n_i,
      .turn_valid_i(turn_valid), .turn_pop_o(turn_pop), .turn_i(turn),
      .wqe_valid_i(send_wqe_valid), .wqe_pop_o(send_wqe_pop), .wqe_i(send_wqe),
      .segment_pop_o(send_segment_pop), .segment_i(send_segment),
      .oldest_row_i(tx_oldest_row), .packet_gated_i(qp_pop[QP_OP_TX_GATE]),
      .packet_started_o(packet_started),
      .piece_valid_o(key_valid[KEY_OP_GATHER]), .piece_pop_i(key_pop[KEY_OP_GATHER]),
      .piece_o(gather_piece),
      .vector_valid_i(vector_valid), .vector_pop_o(vector_pop), .vector_i(vector),
      .packet_pop_i(cut_packet_pop), .packet_o(cut_packet),
      .report_valid_o(qp_valid[QP_OP_SEND_END]), .report_pop_i(qp_pop[QP_OP_SEND_END]),
      .report_o(report)
  );

  vb_translate u_gather_translate (
      .clk_i, .rst_n_i,
      .piece_valid_i(checked_valid[32'(KEY_OP_GATHER)]),
      .piece_pop_o(checked_pop[32'(KEY_OP_GATHER)]), .piece_i(gather_checked),
      .read_o(read_req[32'(READ_CLIENT_GATHER_PAGE)]),
      .read_i(read_rsp[32'(READ_CLIENT_GATHER_PAGE)]),
      .span_valid_o(gather_span_valid), .span_pop_i(gather_span_pop), .span_o(gather_span)
  );

  vb_gather u_gather (
      .clk_i, .rst_n_i,
      .span_valid_i(gather_span_valid), .span_pop_o(gather_span_pop), .span_i(gather_span),
      .packet_pop_o(cut_packet_pop), .packet_i(cut_packet), .packets_packed_o(packets_packed),
      .read_o(read_req[32'(READ_CLIENT_PAYLOAD)]), .read_i(read_rsp[32'(READ_CLIENT_PAYLOAD)]),
      .packed_valid_o(qp_valid[QP_OP_TX_GATE]), .packed_pop_i(qp_pop[QP_OP_TX_GATE]),
      .packed_o(packed_packet),
      .vector_valid_o(vector_valid), .vector_pop_i(vector_pop), .vector_o(vector),
      .read_row_i(tx_read_row), .row_data_o(tx_row_data)
  );

  vb_framer u_framer (
      .clk_i, .rst_n_i, .settings_i(settings),
      .frame_valid_i(frame_valid), .frame_pop_o(frame_pop), .frame_i(frame),
      .oldest_row_o(tx_oldest_row), .read_row_o(tx_read_row), .row_data_i(tx_row_data),
      .departure_valid_o(qp_valid[QP_OP_DEPARTED]), .departure_pop_i(qp_pop[QP_OP_DEPARTED]),
      .departure_o(departure),
      .tvalid_o(tx_tvalid_o), .tready_i(tx_tready_i), .tdata_o(tx_tdata_o),
      .tkeep_o(tx_tkeep_o), .tlast_o(tx_tlast_o)
  );

  // Receive.

  job_t job;
  fetch_t scatter_fetch;
  outline_t scatter_wqe;
  rx_segment_t scatter_segment;
  rx_span_t scatter_span, placed;
  row_t rx_oldest_row, rx_read_row;
  logic [2*BEAT_BITS-1:0] rx_rows_data;
  logic job_valid, job_pop, scatter_fetch_valid, scatter_fetch_pop;
  logic scatter_wqe_valid, scatter_wqe_pop, scatter_segment_pop;
  logic scatter_span_valid, scatter_span_pop, placed_pop;

  admission_t probed;
  sighting_e sighting;
  claim_t claim;
  logic [63:0] atomic_original;
  logic probed_claims, probed_pop, claim_begins, claim_done;
  logic revoker_holds, revoker_refused, atomic_holds, atomic_found, all_landed;

  vb_parser u_parser (
      .clk_i, .rst_n_i, .settings_i(settings),
      .tvalid_i(rx_tvalid_i), .tready_o(rx_tready_o), .tdata_i(rx_tdata_i),
      .tkeep_i(rx_tkeep_i), .tlast_i(rx_tlast_i),
      .packet_valid_o(qp_valid[QP_OP_ADMIT]), .packet_pop_i(qp_pop[QP_OP_ADMIT]),
      .packet_o(rx_packet), .counts_o(parser_counts),
      .oldest_row_i(rx_oldest_row), .read_row_i(rx_read_row), .rows_data_o(rx_rows_data)
  );

  vb_probe u_probe (
      .clk_i, .rst_n_i,
      .admission_valid_i(admission_valid), .admission_pop_o(admission_pop), .admission_i(admission),
      .miss_o(page_misses[RING_USER_PROBE]), .page_i(ring_pages[RING_USER_PROBE]),
      .read_o(read_req[32'(READ_CLIENT_RECEIVE_PROBE)]),
      .read_i(read_rsp[32'(READ_CLIENT_RECEIVE_PROBE)]),
      .claims_o(probed_claims), .passes_o(probed_pop), .head_o(probed), .sighting_o(sighting),
      .claim_begins_i(claim_begins), .claim_done_i(claim_done), .claim_i(claim),
      .job_valid_o(job_valid), .job_pop_i(job_pop), .job_o(job),
      .fetch_valid_o(scatter_fetch_valid), .fetch_pop_i(scatter_fetch_pop), .fetch_o(scatter_fetch)
  );

  vb_claimer u_claimer (
      .clk_i, .rst_n_i,
      .admission_valid_i(probed_claims), .admission_pop_i(probed_pop), .admission_i(probed),
      .sighting_i(sighting), .begins_o(claim_begins), .done_o(claim_done), .claim_o(claim),
      .visit_valid_o(qp_valid[QP_OP_CLAIM]), .visit_pop_i(qp_pop[QP_OP_CLAIM]),
      .visit_o(visiting_claim), .visited_push_i(claim_visited), .visited_i(visited_claim),
      .miss_o(page_misses[RING_USER_CLAIM]), .page_i(ring_pages[RING_USER_CLAIM]),
      .read_o(read_req[32'(READ_CLIENT_CLAIM)]), .read_i(read_rsp[32'(READ_CLIENT_CLAIM)])
  );

  vb_wqe #(
      .USER(RING_USER_SCATTER_READER), .kept_descriptor_t(outline_t), .kept_segment_t(rx_segment_t)
  ) u_scatter_reader (
      .clk_i, .rst_n_i,
      .fetch_valid_i(scatter_fetch_valid), .fetch_pop_o(scatter_fetch_pop), .fetch_i(scatter_fetch),
      .miss_o(page_misses[RING_USER_SCATTER_READER]), .page_i(ring_pages[RING_USER_SCATTER_READER]),
      .read_o(read_req[32'(READ_CLIENT_SCATTER_WQE)]),
      .read_i(read_rsp[32'(READ_CLIENT_SCATTER_WQE)]),
      .extension_miss_o(page_misses[RING_USER_SCATTER_EXTENSION]),
      .extension_page_i(ring_pages[RING_USER_SCATTER_EXTENSION]),
      .extension_read_o(read_req[32'(READ_CLIENT_SCATTER_EXTENSION)]),
      .extension_read_i(read_rsp[32'(READ_CLIENT_SCATTER_EXTENSION)]),
      .descriptor_valid_o(scatter_wqe_valid), .descriptor_pop_i(scatter_wqe_pop),
      .descriptor_o(scatter_wqe),
      .segment_pop_i(scatter_segment_pop), .segment_o(scatter_segment)
  );

  vb_scatter u_scatter (
      .clk_i, .rst_n_i,
      .job_valid_i(job_valid), .job_pop_o(job_pop), .job_i(job),
      .barrier_ends_i(qp_pop[QP_OP_COMMIT] && landed.job.barrier),
      .wqe_valid_i(scatter_wqe_valid), .wqe_pop_o(scatter_wqe_pop), .wqe_i(scatter_wqe),
      .segment_pop_o(scatter_segment_pop), .segment_i(scatter_segment),
      .piece_valid_o(key_valid[KEY_OP_SCATTER]), .piece_pop_i(key_pop[KEY_OP_SCATTER]),
      .piece_o(scatter_piece),
      .span_valid_i(scatter_span_valid), .span_pop_o(scatter_span_pop), .span_i(scatter_span),
      .collected_valid_o(qp_valid[QP_OP_RX_GATE]), .collected_pop_i(qp_pop[QP_OP_RX_GATE]),
      .collected_o(collected),
      .placed_pop_i(placed_pop), .placed_o(placed)
  );

  vb_translate #(.checked_t(rx_checked_piece_t), .part_t(rx_span_t)) u_scatter_translate (
      .clk_i, .rst_n_i,
      .piece_valid_i(checked_valid[32'(KEY_OP_SCATTER)]),
      .piece_pop_o(checked_pop[32'(KEY_OP_SCATTER)]), .piece_i(scatter_checked),
      .read_o(read_req[32'(READ_CLIENT_SCATTER_PAGE)]),
      .read_i(read_rsp[32'(READ_CLIENT_SCATTER_PAGE)]),
      .span_valid_o(scatter_span_valid), .span_pop_i(scatter_span_pop), .span_o(scatter_span)
  );

  vb_revoker u_revoker (
      .clk_i, .rst_n_i,
      .packets_cut_i(entered_so_far[STREAM_PACKETS]), .packets_packed_i(packets_packed),
      .job_valid_i(gated_valid), .job_pop_i(gated_pop), .job_i(gated.job),
      .holds_o(revoker_holds), .refused_o(revoker_refused),
      .change_valid_o(key_valid[KEY_OP_REVOKER]), .change_pop_i(key_pop[KEY_OP_REVOKER]),
      .change_o(revocation), .changed_push_i(revoker_answered), .changed_i(key_changed)
  );

  vb_atomic u_atomic (
      .clk_i, .rst_n_i, .settings_i(settings),
      .gated_valid_i(gated_valid), .gated_pop_i(gated_pop), .gated_i(gated),
      .target_i(placed.address), .all_landed_i(all_landed),
      .holds_o(atomic_holds), .found_o(atomic_found), .original_o(atomic_original),
      .read_o(read_req[32'(READ_CLIENT_ATOMIC)]), .read_i(read_rsp[32'(READ_CLIENT_ATOMIC)])
  );

  vb_writer u_writer (
      .clk_i, .rst_n_i, .settings_i(settings),
      .gated_valid_i(gated_valid), .gated_pop_o(gated_pop), .gated_i(gated),
      .span_pop_o(placed_pop), .span_i(placed),
      .held_i(revoker_holds || atomic_holds), .refused_i(revoker_refused),
      .found_i(atomic_found), .original_i(atomic_original), .all_landed_o(all_landed),
      .oldest_row_o(rx_oldest_row), .read_row_o(rx_read_row), .rows_data_i(rx_rows_data),
      .write_o(write_req[32'(WRITE_CLIENT_PAYLOAD)]),
      .write_i(write_rsp[32'(WRITE_CLIENT_PAYLOAD)]),
      .landed_valid_o(qp_valid[QP_OP_COMMIT]), .landed_pop_i(qp_pop[QP_OP_COMMIT]),
      .landed_o(landed)
  );

  // Completion.

  segment_t unused_segment;
  page_miss_t unused_miss;
  read_req_t unused_read;
  cq_item_t looked, recorded;
  cqe_write_t cqe;
  logic [23:0] failed_cqn;
  logic looked_valid, looked_pop, cqe_valid, cqe_pop;

  vb_wqe #(.USER(RING_USER_RETIRE_READER)) u_retire_reader (
      .clk_i, .rst_n_i,
      .fetch_valid_i(retire_fetch_valid), .fetch_pop_o(retire_fetch_pop), .fetch_i(retire_fetch),
      .miss_o(page_misses[RING_USER_RETIRE_READER]), .page_i(ring_pages[RING_USER_RETIRE_READER]),
      .read_o(read_req[32'(READ_CLIENT_RETIRE_WQE)]),
      .read_i(read_rsp[32'(READ_CLIENT_RETIRE_WQE)]),
      .extension_miss_o(unused_miss), .extension_page_i('0),
      .extension_read_o(unused_read), .extension_read_i('0),
      .descriptor_valid_o(qp_valid[QP_OP_RETIRE]), .descriptor_pop_i(qp_pop[QP_OP_RETIRE]),
      .descriptor_o(retire_wqe),
      .segment_pop_i(1'b0), .segment_o(unused_segment)
  );

  vb_cq_ctx u_cq_ctx (
      .clk_i, .rst_n_i, .settings_i(settings), .clear_i(clear), .ticks_i(ticks),
      .valid_i(cq_valid), .pop_o(cq_pop),
      .command_i(command), .command_number_i(command_number), .completion_i(completion),
      .doorbell_i(cq_doorbell), .recorded_i(recorded), .failed_cqn_i(failed_cqn),
      .timer_i(list_heads[CQ_TIMER_LIST]), .list_ready_i(lists_ready[CQ_TIMER_LIST]),
      .list_push_o(lists_push[CQ_TIMER_LIST]), .list_entry_o(enlisted_cq),
      .has_timers_o(cq_has_timers),
      .result_push_o(cq_answers), .result_o(cq_result), .item_enters_o(cq_item_enters),
      .looked_valid_o(looked_valid), .looked_pop_i(looked_pop), .looked_o(looked),
      .cqe_valid_o(cqe_valid), .cqe_pop_i(cqe_pop), .cqe_o(cqe),
      .read_o(read_req[32'(READ_CLIENT_CQ_CONTEXT)]),
      .read_i(read_rsp[32'(READ_CLIENT_CQ_CONTEXT)]),
      .write_o(write_req[32'(WRITE_CLIENT_CQ_CONTEXT)]),
      .write_i(write_rsp[32'(WRITE_CLIENT_CQ_CONTEXT)])
  );

  vb_cqe u_cqe (
      .clk_i, .rst_n_i,
      .looked_valid_i(looked_valid), .looked_pop_o(looked_pop), .looked_i(looked),
      .recorded_valid_o(cq_valid[CQ_OP_APPEND]), .recorded_pop_i(cq_pop[CQ_OP_APPEND]),
      .recorded_o(recorded),
      .cqe_valid_i(cqe_valid), .cqe_pop_o(cqe_pop), .cqe_i(cqe), .item_done_o(cq_item_done),
      .counts_o(cqe_counts),
      .notice_valid_o(notice_valid), .notice_pop_i(notice_pop), .notice_o(notice),
      .failed_cq_valid_o(cq_valid[CQ_OP_FAIL]), .failed_cq_pop_i(cq_pop[CQ_OP_FAIL]),
      .failed_cqn_o(failed_cqn),
      .failed_qp_valid_o(qp_valid[QP_OP_CQE_LOST]), .failed_qp_pop_i(qp_pop[QP_OP_CQE_LOST]),
      .failed_qpn_o(failed_qpn),
      .miss_o(page_misses[RING_USER_CQE]), .page_i(ring_pages[RING_USER_CQE]),
      .read_o(read_req[32'(READ_CLIENT_CQ_RECORD)]), .read_i(read_rsp[32'(READ_CLIENT_CQ_RECORD)]),
      .write_o(write_req[32'(WRITE_CLIENT_CQE)]),
      .write_i(write_rsp[32'(WRITE_CLIENT_CQE)])
  );
endmodule
