// The CQ unit. A completion passes its CQ's context twice: first to learn whether the consumer
// index must be read, then to take its slot. So that read holds up no other work.
`include "vb_assert.svh"

module vb_cq_ctx
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_format_cq_pkg::*;
  import vb_cq_rules_pkg::*;
(
    input logic             clk_i,
    input logic             rst_n_i,
    input settings_t        settings_i,
    input clear_t           clear_i,
    input logic      [31:0] ticks_i,

    // The sources, by cq_op_e, and what each offers.
    input  logic        [CQ_OPS-1:0] valid_i,
    output logic        [CQ_OPS-1:0] pop_o,
    input  command_t                 command_i,
    input  logic        [      23:0] command_number_i,
    input  completion_t              completion_i,
    input  doorbell_t                doorbell_i,
    input  cq_item_t                 recorded_i,
    input  logic        [      23:0] failed_cqn_i,
    input  list_entry_t              timer_i,

    input  logic        list_ready_i,
    output logic        list_push_o,
    output list_entry_t list_entry_o,
    output logic        has_timers_o,

    output logic          result_push_o,
    output plain_result_t result_o,

    output logic     item_enters_o,
    output logic     looked_valid_o,
    input  logic     looked_pop_i,
    output cq_item_t looked_o,

    output logic       cqe_valid_o,
    input  logic       cqe_pop_i,
    output cqe_write_t cqe_o,

    output read_req_t  read_o,
    input  read_rsp_t  read_i,
    output write_req_t write_o,
    input  write_rsp_t write_i
);
  typedef logic [CQ_OPS-1:0] ops_t;

  localparam ops_t FIRST_PASSES =
      ops_t'(1 << CQ_OP_COMPLETE | 1 << CQ_OP_DOORBELL | 1 << CQ_OP_RESIZE | 1 << CQ_OP_TIMER);

  typedef struct packed {
    cq_op_e   op;
    cq_item_t item;
  } operation_t;

  // Letting operations in.

  operation_t arriving;
  cache_lookup_t lookup;
  ops_t requests;
  logic [$bits(cq_op_e)-1:0] winner;
  logic cache_ready, can_look, can_append;

  always_comb begin
    requests = can_look ? valid_i : valid_i & ~FIRST_PASSES;
    requests[CQ_OP_TIMER] &= timer_is_due(timer_i, ticks_i);
    requests[CQ_OP_APPEND] &= can_append;
  end

  vb_arbiter #(.CLIENTS(CQ_OPS)) u_arbiter (
      .clk_i, .rst_n_i,
      .enable_i(cache_ready), .requests_i(requests), .grants_o(pop_o), .winner_o(winner)
  );

  always_comb begin
    arriving = '{op: cq_op_e'(winner), item: '0};
    case (winner)
      CQ_OP_COMMAND: arriving.item.completion.cqn = command_number_i;
      CQ_OP_COMPLETE: arriving.item.completion = completion_i;
      CQ_OP_DOORBELL: begin
        arriving.item.completion.cqn = doorbell_i.number;
        arriving.item.completion.format = doorbell_i.format;
        arriving.item.record.arm = doorbell_i.arm;
        arriving.item.owner = doorbell_i.owner;
        arriving.item.errand =
            doorbell_i.kind == DOORBELL_KIND_ARM ? CQ_ERRAND_ARM : CQ_ERRAND_CONSUME;
      end
      CQ_OP_RESIZE: begin
        arriving.item.completion.cqn = command_number_i;
        arriving.item.errand = CQ_ERRAND_RESIZE;
      end
      CQ_OP_TIMER: begin
        arriving.item.completion.cqn = 24'(timer_i.number);
        arriving.item.errand = CQ_ERRAND_TIMER;
      end
      CQ_OP_APPEND: arriving.item = recorded_i;
      default: arriving.item.completion.cqn = failed_cqn_i;
    endcase

    lookup.index = arriving.item.completion.cqn;
    lookup.writes = 1'b1;
    lookup.absent = arriving.item.completion.event_type != EVENT_TYPE_NONE ||
        lookup.index >> settings_i.cq_log != '0;
  end

  // Running them.

  operation_t operation;
  cq_context_t line, next_line;
  looked_t looked;
  cq_outcome_t outcome;
  logic [MAX_CQ_LOG:0] timers_q;  // CQs that stand in the timer list
  logic in_place, runs, looks, appends, commands, delists, unused_missed;

  vb_cache #(.line_t(cq_context_t), .operation_t(operation_t), .SETS(CQ_CACHE_SETS)) u_cache (
      .clk_i, .rst_n_i, .clear_i, .table_i(page_start(settings_i.cq_table)),
      .ready_o(cache_ready), .push_i(pop_o != '0), .lookup_i(lookup), .operation_i(arriving),
      .valid_o(in_place), .operation_o(operation), .line_o(line), .missed_o(unused_missed),
      .finish_i(runs), .line_i(next_line),
      .read_o, .read_i, .write_o, .write_i
  );

  assign runs = in_place && list_ready_i;
  assign looks = runs && FIRST_PASSES[operation.op];
  assign appends = runs && operation.op == CQ_OP_APPEND;
  assign commands = runs && operation.op == CQ_OP_COMMAND;
  assign delists = appends && operation.item.errand == CQ_ERRAND_TIMER;

  always_comb begin
    looked = '0;
    outcome = '0;
    if (looks) begin
      looked = look_at_cq(line, operation.item);
      outcome.cq = looked.cq;
    end else if (appends) begin
      outcome = append_to_cq(line, operation.item, command_i, ticks_i);
    end else if (commands) begin
      outcome = run_cq_command(line, command_i, settings_i);
    end else if (runs) begin
      outcome.cq = line;
      outcome.cq.failed = 1'b1;
    end
  end

  // A CQ that holds an event back is looked at on every tick.
  always_comb begin
    next_line = outcome.cq;
    next_line.on_timer_list &= !delists;
    list_push_o = appends && next_line.held != '0 && cq_is_usable(next_line) &&
        !next_line.on_timer_list;
    next_line.on_timer_list |= list_push_o;

    list_entry_o.number = $bits(list_entry_o.number)'(operation.item.completion.cqn);
    list_entry_o.wake = $bits(list_entry_o.wake)'(ticks_i + 32'd1);
  end

  always_ff @(posedge clk_i) begin
    if (!rst_n_i) timers_q <= '0;
    else if (list_push_o != delists) timers_q <= list_push_o ? timers_q + 1'b1 : timers_q - 1'b1;
  end

  assign has_timers_o = timers_q != '0;
  assign item_enters_o = (pop_o & FIRST_PASSES) != '0;
  assign result_push_o = commands || (appends && operation.item.errand == CQ_ERRAND_RESIZE);
  assign result_o = outcome.result;

  vb_answer_fifo #(.item_t(cq_item_t)) u_looked (
      .clk_i, .rst_n_i,
      .can_promise_o(can_look), .promise_i(item_enters_o),
      .settle_i(looks), .push_i(looks), .item_i(looked.item),
      .valid_o(looked_valid_o), .pop_i(looked_pop_i), .item_o(looked_o)
  );

  vb_answer_fifo #(.item_t(cqe_write_t)) u_writes (
      .clk_i, .rst_n_i, .can_promise_o(can_append), .promise_i(pop_o[CQ_OP_APPEND]),
      .settle_i(appends), .push_i(appends), .item_i(outcome.cqe),
      .valid_o(cqe_valid_o), .pop_i(cqe_pop_i), .item_o(cqe_o)
  );

  `VB_ASSERT(never_overfull, runs && next_line.exists,
             next_line.used < next_line.slots + 23'(fills_every_slot(next_line.format)))
endmodule
