// The QP unit: the only block that touches QP contexts. Every other block sends it operations,
// which run one a cycle, in order. An operation is let in only with room promised for its answer,
// so the unit waits for nothing but memory, and receive never waits for transmit.
`include "vb_assert.svh"

module vb_qp_ctx
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_qp_rules_pkg::*;
(
    input logic             clk_i,
    input logic             rst_n_i,
    input settings_t        settings_i,
    input clear_t           clear_i,
    input logic      [31:0] ticks_i,

    // The sources, by qp_op_e, and what each offers.
    input  logic         [QP_OPS-1:0] valid_i,
    output logic         [QP_OPS-1:0] pop_o,
    input  command_t                  command_i,
    input  logic         [      23:0] command_number_i,
    input  doorbell_t                 doorbell_i,
    input  list_entry_t               list_heads_i    [LISTS],
    input  turn_report_t              report_i,
    input  tx_packet_t                tx_packet_i,
    input  descriptor_t               descriptor_i,
    input  rx_packet_t                rx_packet_i,
    input  collection_t               collected_i,
    input  placement_t                landed_i,
    input  qpn_t                      failed_qpn_i,
    input  departure_t                departure_i,
    input  claim_t                    claim_i,
    input  retirement_t               retirement_i,

    input  logic        [WORK_LISTS-1:0] lists_ready_i,
    output logic        [WORK_LISTS-1:0] lists_push_o,
    output list_entry_t                  list_entry_o,

    output logic            result_push_o,
    output command_result_t result_o,

    output logic       turn_valid_o,
    input  logic       turn_pop_i,
    output send_turn_t turn_o,

    output logic   send_fetch_valid_o,
    input  logic   send_fetch_pop_i,
    output fetch_t send_fetch_o,

    output logic   frame_valid_o,
    input  logic   frame_pop_i,
    output frame_t frame_o,

    output logic   retire_fetch_valid_o,
    input  logic   retire_fetch_pop_i,
    output fetch_t retire_fetch_o,

    output logic        completion_valid_o,
    input  logic        completion_pop_i,
    output completion_t completion_o,

    output logic       admission_valid_o,
    input  logic       admission_pop_i,
    output admission_t admission_o,

    output logic       gated_valid_o,
    input  logic       gated_pop_i,
    output placement_t gated_o,

    output logic      key_work_valid_o,
    input  logic      key_work_pop_i,
    output key_work_t key_work_o,

    output logic   claim_push_o,
    output claim_t claim_o,

    output logic    [STREAMS-1:0] entered_o,
    output logic    [STREAMS-1:0] left_o,
    output counts_t               counts_o,
    output logic                  has_timers_o,

    output read_req_t  read_o,
    input  read_rsp_t  read_i,
    output write_req_t write_o,
    input  write_rsp_t write_i
);
  typedef logic [QP_OPS-1:0] ops_t;

  // A bit for each queue of answers.
  typedef struct packed {
    logic turns;
    logic frames;
    logic retire_fetches;
    logic completions;
    logic admissions;
    logic gated;
    logic key_work;
  } outputs_t;

  function automatic outputs_t outputs_of(ops_t ops);
    return '{
        turns: ops[QP_OP_SEND_TURN],
        frames: ops[QP_OP_TX_GATE] || ops[QP_OP_ACK_TURN],
        retire_fetches: ops[QP_OP_RETIRE_TURN],
        completions: ops[QP_OP_RETIRE] || ops[QP_OP_COMMIT] || ops[QP_OP_KEY_DONE],
        admissions: ops[QP_OP_ADMIT],
        gated: ops[QP_OP_RX_GATE],
        key_work: ops[QP_OP_RETIRE]
    };
  endfunction

  // Letting operations in.

  typedef struct packed {
    logic [23:0]   number;
    qp_arguments_t arguments;
  } offer_t;

  ops_t requests;
  outputs_t has_room, promises;
  offer_t offered;
  qp_operation_t arriving;
  cache_lookup_t lookup;
  logic [$bits(qp_op_e)-1:0] winner;
  // Jobs let in to the receive gate, and not yet to their commit.
  logic [$clog2(ANSWER_DEPTH+WAIT_DEPTH+LINK_DEPTH)-1:0] uncommitted_q;
  logic [$clog2(LINK_DEPTH):0] doorbells_passed_q;  // let in while the present command waits
  logic [$clog2(DOORBELLS_HELD):0] doorbells_before_claim_q;  // likewise for the present claim
  logic [$clog2(DOORBELL_PACE)-1:0] doorbell_pause_q;  // cycles before the next may enter
  logic doorbell_missed_q;  // the last one to run
  logic cache_ready, doorbell_is_older, doorbell_may_post;

  // The doorbells that were rung before a command are at most a queue's worth.
  assign doorbell_is_older = valid_i[QP_OP_DOORBELL] && 32'(doorbells_passed_q) < LINK_DEPTH;
  // So are those that came before a claim's packet, and one of them may announce its receive.
  assign doorbell_may_post = valid_i[QP_OP_DOORBELL] &&
      32'(doorbells_before_claim_q) < DOORBELLS_HELD;

  always_comb begin
    requests = valid_i;
    if (has_room != '1) begin
      for (int unsigned op = 0; op < QP_OPS; op++) begin
        requests[op] &= (outputs_of(ops_t'(1 << op)) & ~has_room) == '0;
      end
    end
    requests[QP_OP_TIMER] &= timer_is_due(list_heads_i[TIMER_LIST], ticks_i);
    // Doorbells that miss bring new QPs into the cache. If they came in faster than the work that
    // they cause can be done, they would evict the QPs whose work is under way.
    requests[QP_OP_DOORBELL] &= doorbell_pause_q == '0;
    requests[QP_OP_COMMAND] &= !doorbell_is_older;
    requests[QP_OP_CLAIM] &= !doorbell_may_post;
    // An atomic follows all earlier commits, so that it cannot run behind a failed write.
    requests[QP_OP_RX_GATE] &= uncommitted_q == '0 || collected_i.job.kind != JOB_KIND_ATOMIC;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_n_i) uncommitted_q <= '0;
    else if (pop_o[QP_OP_RX_GATE]) uncommitted_q <= uncommitted_q + 1'b1;
    else if (pop_o[QP_OP_COMMIT]) uncommitted_q <= uncommitted_q - 1'b1;

    if (!rst_n_i || pop_o[QP_OP_COMMAND]) doorbells_passed_q <= '0;
    else if (pop_o[QP_OP_DOORBELL] && valid_i[QP_OP_COMMAND] && doorbell_is_older)
      doorbells_passed_q <= doorbells_passed_q + 1'b1;

    if (!rst_n_i || pop_o[QP_OP_CLAIM]) doorbells_before_claim_q <= '0;
    else if (pop_o[QP_OP_DOORBELL] && valid_i[QP_OP_CLAIM] && doorbell_may_post)
      doorbells_before_claim_q <= doorbells_before_claim_q + 1'b1;

    if (!rst_n_i) doorbell_pause_q <= '0;
    else if (doorbell_pause_q != '0) doorbell_pause_q <= doorbell_pause_q - 1'b1;
    else if (pop_o[QP_OP_DOORBELL] && doorbell_missed_q)
      doorbell_pause_q <= $bits(doorbell_pause_q)'(DOORBELL_PACE - 1);
  end

  vb_arbiter #(.CLIENTS(QP_OPS)) u_arbiter (
      .clk_i, .rst_n_i,
      .enable_i(cache_ready), .requests_i(requests), .grants_o(pop_o), .winner_o(winner)
  );

  always_comb begin
    case (winner)
      QP_OP_COMMAND: offered = '{command_number_i, '0};
      QP_OP_DOORBELL: offered = '{doorbell_i.number, qp_arguments_t'(doorbell_i)};
      QP_OP_SEND_TURN: offered = '{24'(list_heads_i[SEND_LIST].number), '0};
      QP_OP_SEND_END: offered = '{24'(report_i.qpn), qp_arguments_t'(report_i)};
      QP_OP_TX_GATE: offered = '{24'(tx_packet_i.qpn), qp_arguments_t'(tx_packet_i)};
      QP_OP_ACK_TURN: offered = '{24'(list_heads_i[ACK_LIST].number), '0};
      QP_OP_TIMER: offered = '{24'(list_heads_i[TIMER_LIST].number), '0};
      QP_OP_RETIRE_TURN: offered = '{24'(list_heads_i[RETIRE_LIST].number), '0};
      QP_OP_RETIRE: offered = '{24'(descriptor_i.qpn), qp_arguments_t'(descriptor_i)};
      QP_OP_ADMIT: offered = '{rx_packet_i.qpn, qp_arguments_t'(rx_packet_i)};
      QP_OP_RX_GATE: offered = '{collected_i.job.qpn, qp_arguments_t'(collected_i)};
      QP_OP_COMMIT: offered = '{landed_i.job.qpn, qp_arguments_t'(landed_i)};
      QP_OP_DEPARTED: offered = '{24'(departure_i.qpn), qp_arguments_t'(departure_i)};
      QP_OP_CLAIM: begin
        offered = '{24'(claim_i.qpn), qp_arguments_t'(claim_i)};
        if (claim_i.step == CLAIM_STEP_TAKE) offered.number = 24'(claim_i.srq);
      end
      QP_OP_KEY_DONE: offered = '{24'(retirement_i.qpn), qp_arguments_t'(retirement_i)};
      default: offered = '{24'(failed_qpn_i), '0};
    endcase
  end

  assign arriving = '{qp_op_e'(winner), qpn_t'(offered.number), offered.arguments};
  assign lookup = '{
          index: offered.number,
          writes: 1'b1,
          absent: offered.number >> settings_i.qp_log != '0
      };
  assign promises = outputs_of(pop_o);

  // Running them.

  qp_operation_t operation;
  qp_context_t qp, next_qp;
  ops_t running;
  outputs_t settles, pushes;
  qp_outcome_t outcome;
  descriptor_t retired;
  logic [MAX_QP_LOG:0] timers_q;  // QPs that stand in the timer list
  logic in_place, missed, runs, unused_fetches_ready;

  vb_cache #(
      .line_t(qp_context_t), .operation_t(qp_operation_t),
      .SETS(QP_CACHE_SETS), .QUEUE_DEPTH(QP_QUEUE_DEPTH)
  ) u_cache (
      .clk_i, .rst_n_i, .clear_i, .table_i(page_start(settings_i.qp_table)),
      .ready_o(cache_ready), .push_i(pop_o != '0), .lookup_i(lookup), .operation_i(arriving),
      .valid_o(in_place), .operation_o(operation), .line_o(qp), .missed_o(missed),
      .finish_i(runs), .line_i(next_qp),
      .read_o, .read_i, .write_o, .write_i
  );

  assign runs = in_place && lists_ready_i == '1;
  assign running = runs ? ops_t'(1) << operation.op : '0;
  assign settles = outputs_of(running);
  assign pushes = outcome.answers ? settles : '0;
  assign result_push_o = running[QP_OP_COMMAND];
  assign retired = operation.arguments[$bits(descriptor_t)-1:0];

  vb_qp_ops u_ops (
      .settings_i, .ticks_i, .command_i,
      .valid_i(runs), .operation_i(operation), .qp_i(qp), .outcome_o(outcome)
  );

  assign next_qp = outcome.qp;
  assign result_o = outcome.result;
  assign lists_push_o = outcome.enlists;
  assign claim_push_o = running[QP_OP_CLAIM];
  assign claim_o = outcome.claim;
  assign counts_o = outcome.counts;
  assign has_timers_o = timers_q != '0;

  always_ff @(posedge clk_i) begin
    if (!rst_n_i) timers_q <= '0;
    else if (lists_push_o[TIMER_LIST] != running[QP_OP_TIMER])
      timers_q <= lists_push_o[TIMER_LIST] ? timers_q + 1'b1 : timers_q - 1'b1;

    if (!rst_n_i) doorbell_missed_q <= 1'b0;
    else if (running[QP_OP_DOORBELL]) doorbell_missed_q <= missed;
  end

  assign list_entry_o.number = $bits(list_entry_o.number)'(operation.qpn);
  assign list_entry_o.wake = $bits(list_entry_o.wake)'(ticks_i +
      (settings_i.tick_cycles < SHORT_TICK_CYCLES ? SHORT_TICK_PERIOD_TICKS : TIMER_PERIOD_TICKS));

  always_comb begin
    entered_o = '0;
    entered_o[STREAM_SEND_TURNS] = pushes.turns;
    entered_o[STREAM_FRAMES] = pushes.frames && !outcome.frame.discard;
    entered_o[STREAM_DEPARTURES] = pushes.frames && outcome.frame.reported;
    entered_o[STREAM_JOBS] = pushes.admissions;
    entered_o[STREAM_RETIRE_TURNS] = pushes.retire_fetches;
    entered_o[STREAM_KEY_WORK] = outcome.changes_key;
    entered_o[STREAM_COMPLETIONS] = pushes.completions;

    left_o = '0;
    left_o[STREAM_SEND_TURNS] = running[QP_OP_SEND_END];
    left_o[STREAM_PACKETS] = running[QP_OP_TX_GATE];
    left_o[STREAM_DEPARTURES] = running[QP_OP_DEPARTED];
    left_o[STREAM_JOBS] = running[QP_OP_COMMIT];
    left_o[STREAM_RETIRE_TURNS] = running[QP_OP_RETIRE] && retired.last_of_fetch;
    left_o[STREAM_KEY_WORK] = running[QP_OP_KEY_DONE];
  end

  // The answers.

  vb_answer_fifo #(.item_t(send_turn_t), .DEPTH(WAIT_DEPTH)) u_turns (
      .clk_i, .rst_n_i, .can_promise_o(has_room.turns), .promise_i(promises.turns),
      .settle_i(settles.turns), .push_i(pushes.turns), .item_i(outcome.turn),
      .valid_o(turn_valid_o), .pop_i(turn_pop_i), .item_o(turn_o)
  );

  // Never full: each fetch leaves before its turn does.
  vb_fifo #(.item_t(fetch_t), .DEPTH(WAIT_DEPTH), .PUSHES_BACK(1'b0)) u_send_fetches (
      .clk_i, .rst_n_i,
      .ready_o(unused_fetches_ready), .push_i(pushes.turns), .item_i(outcome.fetch),
      .valid_o(send_fetch_valid_o), .pop_i(send_fetch_pop_i), .item_o(send_fetch_o)
  );

  vb_answer_fifo #(.item_t(frame_t)) u_frames (
      .clk_i, .rst_n_i, .can_promise_o(has_room.frames), .promise_i(promises.frames),
      .settle_i(settles.frames), .push_i(pushes.frames), .item_i(outcome.frame),
      .valid_o(frame_valid_o), .pop_i(frame_pop_i), .item_o(frame_o)
  );

  vb_answer_fifo #(.item_t(fetch_t), .DEPTH(WAIT_DEPTH)) u_retire_fetches (
      .clk_i, .rst_n_i,
      .can_promise_o(has_room.retire_fetches), .promise_i(promises.retire_fetches),
      .settle_i(settles.retire_fetches), .push_i(pushes.retire_fetches), .item_i(outcome.fetch),
      .valid_o(retire_fetch_valid_o), .pop_i(retire_fetch_pop_i), .item_o(retire_fetch_o)
  );

  vb_answer_fifo #(.item_t(completion_t)) u_completions (
      .clk_i, .rst_n_i, .can_promise_o(has_room.completions), .promise_i(promises.completions),
      .settle_i(settles.completions), .push_i(pushes.completions), .item_i(outcome.completion),
      .valid_o(completion_valid_o), .pop_i(completion_pop_i), .item_o(completion_o)
  );

  vb_answer_fifo #(.item_t(admission_t)) u_admissions (
      .clk_i, .rst_n_i, .can_promise_o(has_room.admissions), .promise_i(promises.admissions),
      .settle_i(settles.admissions), .push_i(pushes.admissions), .item_i(outcome.admission),
      .valid_o(admission_valid_o), .pop_i(admission_pop_i), .item_o(admission_o)
  );

  vb_answer_fifo #(.item_t(placement_t)) u_gated (
      .clk_i, .rst_n_i, .can_promise_o(has_room.gated), .promise_i(promises.gated),
      .settle_i(settles.gated), .push_i(pushes.gated), .item_i(outcome.placement),
      .valid_o(gated_valid_o), .pop_i(gated_pop_i), .item_o(gated_o)
  );

  vb_answer_fifo #(.item_t(key_work_t)) u_key_work (
      .clk_i, .rst_n_i, .can_promise_o(has_room.key_work), .promise_i(promises.key_work),
      .settle_i(settles.key_work), .push_i(outcome.changes_key), .item_i(outcome.key_work),
      .valid_o(key_work_valid_o), .pop_i(key_work_pop_i), .item_o(key_work_o)
  );

  `VB_ASSERT(psns_keep_their_order,
             runs && is_sending(next_qp.state),
             psn_distance(next_qp.retire_psn, next_qp.landed_psn) <=
             psn_distance(next_qp.retire_psn, next_qp.acked_psn) &&
             psn_distance(next_qp.retire_psn, next_qp.acked_psn) <=
             psn_distance(next_qp.retire_psn, next_qp.sent_psn))
  `VB_ASSERT(reads_out_fit_their_table,
             runs, 5'(next_qp.read_tail - next_qp.read_head) <= next_qp.max_reads_out)
  `VB_ASSERT(reads_in_fit_their_table,
             runs, 32'(16'(next_qp.inbound_tail - next_qp.inbound_head)) <= 2 * MAX_READS)
  `VB_ASSERT(sends_only_when_connected,
             pushes.frames && !outcome.frame.discard, is_replying(qp.state, qp.responder_phase))
  `VB_ASSERT(flushes_only_when_quiet,
             running[QP_OP_RETIRE] && outcome.answers &&
             outcome.completion.status != STATUS_SUCCESS,
             qp.packets_out == '0 && (outcome.completion.is_send || qp.packets_in == '0))
  `VB_ASSERT(shared_receive_is_flushed_in_error,
             running[QP_OP_COMMIT] && outcome.answers && !outcome.completion.alone &&
             outcome.completion.status != STATUS_SUCCESS,
             next_qp.state == QP_STATE_ERR)
  `VB_ASSERT(one_key_work_at_a_time, outcome.changes_key, !qp.key_work_open)
endmodule
