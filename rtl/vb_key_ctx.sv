// The key unit: checks each piece of payload against its key, and makes every change to a key.
`include "vb_assert.svh"

module vb_key_ctx
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_key_rules_pkg::*;
#(
    localparam int unsigned USERS   = 32'(KEY_OP_SCATTER) + 1,
    localparam int unsigned SOURCES = 32'(KEY_OP_RELEASE)
) (
    input logic      clk_i,
    input logic      rst_n_i,
    input settings_t settings_i,
    input clear_t    clear_i,

    // The sources, by key_op_e, and what each offers.
    input  logic        [SOURCES-1:0] valid_i,
    output logic        [SOURCES-1:0] pop_o,
    input  piece_t                    gather_piece_i,
    input  rx_piece_t                 scatter_piece_i,
    input  command_t                  command_i,
    input  logic        [       23:0] command_number_i,
    input  key_change_t               binder_change_i,
    input  revocation_t               revocation_i,

    output logic          result_push_o,
    output plain_result_t result_o,

    output logic        binder_push_o,
    output logic        revoker_push_o,
    output key_change_t changed_o,

    output logic              [USERS-1:0] checked_valid_o,
    input  logic              [USERS-1:0] checked_pop_i,
    output checked_piece_t                gather_checked_o,
    output rx_checked_piece_t             scatter_checked_o,

    output read_req_t  read_o,
    input  read_rsp_t  read_i,
    output write_req_t write_o,
    input  write_rsp_t write_i
);
  localparam int unsigned GATHER = 32'(KEY_OP_GATHER);
  localparam int unsigned SCATTER = 32'(KEY_OP_SCATTER);

  typedef logic [larger($bits(piece_t), $bits(key_change_t))-1:0] arguments_t;
  typedef logic [23:0] index_t;

  typedef struct packed {
    key_op_e op;
    arguments_t arguments;
  } operation_t;

  // Letting operations in.

  operation_t arriving;
  cache_lookup_t lookup;
  piece_t piece;
  key_change_t change;
  index_t released;
  logic [USERS-1:0] has_room;
  logic [KEY_OPS-1:0] requests, grants;
  logic [$bits(key_op_e)-1:0] winner;
  logic cache_ready, has_release;

  // Releases go first: so they are few, and a parent is free before software can hear of it.
  always_comb begin
    requests = {has_release, has_release ? SOURCES'(0) : valid_i};
    requests[USERS-1:0] &= has_room;
  end

  vb_arbiter #(.CLIENTS(KEY_OPS)) u_arbiter (
      .clk_i, .rst_n_i,
      .enable_i(cache_ready), .requests_i(requests), .grants_o(grants), .winner_o(winner)
  );

  assign pop_o = grants[SOURCES-1:0];
  assign piece = winner == KEY_OP_GATHER ? gather_piece_i : piece_t'(scatter_piece_i);

  always_comb begin
    change = key_change_t'(revocation_i);
    change.step = KEY_STEP_INVALIDATE;
    if (winner == KEY_OP_BINDER) change = binder_change_i;
  end

  always_comb begin
    arriving = '{op: key_op_e'(winner), arguments: '0};
    lookup = '{index: command_number_i, writes: 1'b1, absent: 1'b0};
    if (winner <= KEY_OP_SCATTER) begin
      arriving.arguments = arguments_t'(piece);
      lookup.index = piece.key[31:8];
      lookup.writes = 1'b0;
      lookup.absent = piece.kind inside {PIECE_KIND_EMPTY, PIECE_KIND_INLINE};
    end else if (winner inside {KEY_OP_BINDER, KEY_OP_REVOKER}) begin
      arriving.arguments = arguments_t'(change);
      lookup.index = change.step == KEY_STEP_PIN ? change.parent_key[31:8] : change.key[31:8];
    end else if (winner == KEY_OP_RELEASE) begin
      lookup.index = released;
    end
    lookup.absent |= lookup.index >> settings_i.key_log != '0;
  end

  // Running them.

  operation_t operation;
  key_context_t line, next_line;
  key_outcome_t outcome;
  checked_piece_t checked;
  logic [USERS-1:0] checks;
  logic runs, unused_missed, unused_releases_ready;

  vb_cache #(.line_t(key_context_t), .operation_t(operation_t), .SETS(KEY_CACHE_SETS)) u_cache (
      .clk_i, .rst_n_i, .clear_i, .table_i(page_start(settings_i.key_table)),
      .ready_o(cache_ready), .push_i(grants != '0), .lookup_i(lookup), .operation_i(arriving),
      .valid_o(runs), .operation_o(operation), .line_o(line), .missed_o(unused_missed),
      .finish_i(runs), .line_i(next_line),
      .read_o, .read_i, .write_o, .write_i
  );

  assign result_push_o = runs && operation.op == KEY_OP_COMMAND;
  assign binder_push_o = runs && operation.op == KEY_OP_BINDER;
  assign revoker_push_o = runs && operation.op == KEY_OP_REVOKER;

  always_comb begin
    outcome = '0;
    outcome.key = line;
    checked = '0;
    if (result_push_o) outcome = run_key_command(line, command_i);
    else if (binder_push_o || revoker_push_o)
      outcome = change_key(line, operation.arguments[$bits(key_change_t)-1:0]);
    else if (runs && operation.op == KEY_OP_RELEASE) outcome.key.windows -= 25'd1;
    else if (runs) checked = check_piece(line, operation.arguments[$bits(piece_t)-1:0]);
  end

  assign next_line = outcome.key;
  assign result_o  = outcome.result;
  assign changed_o = outcome.change;

  vb_fifo #(.item_t(index_t), .DEPTH(SHORT_DEPTH), .PUSHES_BACK(1'b0)) u_releases (
      .clk_i, .rst_n_i,
      .ready_o(unused_releases_ready), .push_i(outcome.releases), .item_i(outcome.parent),
      .valid_o(has_release), .pop_i(grants[KEY_OP_RELEASE]), .item_o(released)
  );

  assign checks = runs ? USERS'(1) << operation.op : '0;

  vb_answer_fifo #(.item_t(checked_piece_t)) u_gather_checked (
      .clk_i, .rst_n_i, .can_promise_o(has_room[GATHER]), .promise_i(pop_o[GATHER]),
      .settle_i(checks[GATHER]), .push_i(checks[GATHER]), .item_i(checked),
      .valid_o(checked_valid_o[GATHER]), .pop_i(checked_pop_i[GATHER]), .item_o(gather_checked_o)
  );

  vb_answer_fifo #(.item_t(rx_checked_piece_t)) u_scatter_checked (
      .clk_i, .rst_n_i, .can_promise_o(has_room[SCATTER]), .promise_i(pop_o[SCATTER]),
      .settle_i(checks[SCATTER]), .push_i(checks[SCATTER]), .item_i(rx_checked_piece_t'(checked)),
      .valid_o(checked_valid_o[SCATTER]), .pop_i(checked_pop_i[SCATTER]), .item_o(scatter_checked_o)
  );

  `VB_ASSERT(parent_had_the_window, runs && operation.op == KEY_OP_RELEASE, line.windows != '0)
endmodule
