// The CQ unit. A completion passes its CQ's context twice: first to learn whether the consumer
// index must be read, then to take its slot. So that read holds up no other work.
`include "vb_assert.svh"

module vb_cq_ctx
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_format_pkg::*;
(
    input logic      clk_i,
    input logic      rst_n_i,
    input settings_t settings_i,
    input clear_t    clear_i,

    // The sources, by cq_op_e, and what each offers.
    input  logic        [CQ_OPS-1:0] valid_i,
    output logic        [CQ_OPS-1:0] pop_o,
    input  command_t                 command_i,
    input  logic        [      23:0] command_number_i,
    input  completion_t              completion_i,
    input  doorbell_t                doorbell_i,
    input  cq_item_t                 recorded_i,
    input  logic        [      23:0] failed_cqn_i,

    output logic            result_push_o,
    output command_result_t result_o,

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
  localparam logic [22:0] NO_SOLICITED_CQE = '1;

  typedef struct packed {
    cq_op_e   op;
    cq_item_t item;
  } operation_t;

  // A context after each pass, and what the pass gives.
  typedef struct packed {
    cq_item_t item;
    cq_context_t cq;
  } looked_t;

  typedef struct packed {
    cqe_write_t  cqe;
    cq_context_t cq;
  } appended_t;

  function automatic looked_t look(cq_context_t cq, cq_item_t item);
    item.refused = !cq.exists || cq.failed || cq.format != item.completion.format ||
        (item.arms && cq.owner != item.owner);
    if (item.refused) return '{item, cq};

    item.record_address = cq.record_address;
    if (item.arms) begin
      item.record_beats = arm_record_beats(cq.format);
    end else begin
      cq.promised += 10'(cqe_slots(item.completion));
      item.record_beats = 2'(32'(cq.used) + 32'(cq.promised) >= 32'(cq.slots));
    end
    return '{item, cq};
  endfunction

  function automatic appended_t fail(cq_context_t cq, cqe_write_t cqe);
    cq.failed = 1'b1;
    cqe.completion.event_type = EVENT_TYPE_CQ_ERROR;
    return '{cqe, cq};
  endfunction

  function automatic appended_t notify_if(logic is_due, cq_context_t cq, cqe_write_t cqe);
    if (is_due) begin
      cq.armed_any = 1'b0;
      cq.armed_solicited = 1'b0;
      cqe.completion.event_type = EVENT_TYPE_COMPLETION;
    end
    return '{cqe, cq};
  endfunction

  // A CQE that software had not polled when it armed may have come while the doorbell travelled.
  function automatic appended_t arm(cq_context_t cq, arm_request_t request, cqe_write_t cqe);
    logic [23:0] ignored;
    ignored = request.solicited_only ? 24'(cq.since_solicited) : '0;
    cq.armed_solicited = 1'b1;
    cq.armed_any |= !request.solicited_only;
    return notify_if(cq_backlog(cq, request.consumer) > ignored, cq, cqe);
  endfunction

  function automatic logic [63:0] slot_address(cq_context_t cq, cq_slot_t slot);
    return cq.ring_address + (64'(slot.index) * BEAT_BYTES << (cq_slot_beats(cq.format) - 2'd1));
  endfunction

  function automatic appended_t add_cqe(cq_context_t cq, cq_item_t item, cqe_write_t cqe);
    cq_slot_t slot;
    logic [1:0] slots;
    logic solicits;
    slots = cqe_slots(item.completion);
    solicits = item.completion.solicited || item.completion.status != STATUS_SUCCESS;

    cq.promised -= 10'(slots);
    // A consumer index can only free slots; one that runs ahead of the producer is ignored.
    if (item.record_beats != '0)
      cq.used = 23'(smaller(32'(cq.used), 32'(cq_backlog(cq, item.record.consumer))));
    if (32'(cq.used) + 32'(slots) >= 32'(cq.slots)) return fail(cq, cqe);

    cqe.lost = 1'b0;
    cqe.slots = slots;
    slot = next_cq_slot(cq);
    cqe.address = slot_address(cq, slot);
    cqe.lap = slot.odd_lap;
    cq.producer = slot.next_producer;
    if (slots > 2'd1) begin
      slot = next_cq_slot(cq);
      cqe.second_address = slot_address(cq, slot);
      cqe.second_lap = slot.odd_lap;
      cq.producer = slot.next_producer;
    end
    cq.used += 23'(slots);
    cq.since_solicited = solicits ? '0 :
        23'(smaller(32'(cq.since_solicited) + 32'(slots), 32'(NO_SOLICITED_CQE)));
    return notify_if(cq.armed_any || (cq.armed_solicited && solicits), cq, cqe);
  endfunction

  function automatic appended_t append(cq_context_t cq, cq_item_t item);
    cqe_write_t cqe;
    cqe = '0;
    cqe.completion = item.completion;
    cqe.lost = !item.arms && item.completion.event_type == EVENT_TYPE_NONE;

    if (item.refused || !cq.exists || cq.failed) return '{cqe, cq};
    if (item.bus_error) return fail(cq, cqe);
    if (item.arms) return arm(cq, item.record.arm, cqe);
    return add_cqe(cq, item, cqe);
  endfunction

  function automatic command_status_e judge(cq_context_t cq, create_cq_command_t command);
    if (command.opcode == COMMAND_OPCODE_DESTROY_CQ)
      return cq.exists ? COMMAND_STATUS_OK : COMMAND_STATUS_NO_OBJECT;
    if (cq.exists) return COMMAND_STATUS_IN_USE;
    if (!accepts_cq(command) || command.ring_address[5:0] != '0) return COMMAND_STATUS_BAD_VALUE;
    return COMMAND_STATUS_OK;
  endfunction

  function automatic cq_context_t new_cq(create_cq_command_t command);
    cq_context_t cq;
    cq = '0;
    cq.ring_address = command.ring_address;
    cq.record_address = command.record_address;
    cq.slots = command.slots;
    cq.since_solicited = NO_SOLICITED_CQE;
    cq.owner = command.owner;
    cq.format = command.format;
    cq.exists = 1'b1;
    return cq;
  endfunction

  // Letting operations in.

  operation_t arriving;
  cache_lookup_t lookup;
  logic [CQ_OPS-1:0] requests;
  logic [$bits(cq_op_e)-1:0] winner;
  logic cache_ready, can_look, can_append;

  always_comb begin
    requests = valid_i;
    requests[CQ_OP_COMPLETE] &= can_look;
    requests[CQ_OP_ARM] &= can_look;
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
      CQ_OP_ARM: begin
        arriving.item.completion.cqn = doorbell_i.number;
        arriving.item.completion.format = doorbell_i.format;
        arriving.item.record.arm = doorbell_i.arm;
        arriving.item.owner = doorbell_i.owner;
        arriving.item.arms = 1'b1;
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
  appended_t appended;
  logic runs, looks, appends, destroys;

  vb_cache #(.line_t(cq_context_t), .operation_t(operation_t), .SETS(CQ_CACHE_SETS)) u_cache (
      .clk_i, .rst_n_i, .clear_i, .table_i(settings_i.cq_table),
      .ready_o(cache_ready), .push_i(pop_o != '0), .lookup_i(lookup), .operation_i(arriving),
      .valid_o(runs), .operation_o(operation), .line_o(line), .finish_i(runs), .line_i(next_line),
      .read_o, .read_i, .write_o, .write_i
  );

  assign looks = runs && operation.op inside {CQ_OP_COMPLETE, CQ_OP_ARM};
  assign appends = runs && operation.op == CQ_OP_APPEND;
  assign result_push_o = runs && operation.op == CQ_OP_COMMAND;
  assign destroys = opcode_of(command_i) == COMMAND_OPCODE_DESTROY_CQ;

  always_comb begin
    next_line = line;
    looked = '0;
    appended = '0;
    result_o = '0;
    if (looks) begin
      looked = look(line, operation.item);
      next_line = looked.cq;
    end else if (appends) begin
      appended  = append(line, operation.item);
      next_line = appended.cq;
    end else if (result_push_o) begin
      result_o = result_of(judge(line, command_i), destroys);
      if (destroys) next_line.exists = 1'b0;
      else if (result_o.status == COMMAND_STATUS_OK) next_line = new_cq(command_i);
    end else begin
      next_line.failed = 1'b1;
    end
  end

  vb_answer_fifo #(.item_t(cq_item_t)) u_looked (
      .clk_i, .rst_n_i,
      .can_promise_o(can_look), .promise_i(pop_o[CQ_OP_COMPLETE] || pop_o[CQ_OP_ARM]),
      .settle_i(looks), .push_i(looks), .item_i(looked.item),
      .valid_o(looked_valid_o), .pop_i(looked_pop_i), .item_o(looked_o)
  );

  vb_answer_fifo #(.item_t(cqe_write_t)) u_writes (
      .clk_i, .rst_n_i, .can_promise_o(can_append), .promise_i(pop_o[CQ_OP_APPEND]),
      .settle_i(appends), .push_i(appends), .item_i(appended.cqe),
      .valid_o(cqe_valid_o), .pop_i(cqe_pop_i), .item_o(cqe_o)
  );

  `VB_ASSERT(one_slot_stays_free, runs && next_line.exists, next_line.used < next_line.slots)
endmodule
