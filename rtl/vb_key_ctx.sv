// The key unit: checks each piece of payload against its key, and runs the key commands.
module vb_key_ctx
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
#(
    localparam int unsigned USERS = KEY_OPS - 1
) (
    input logic      clk_i,
    input logic      rst_n_i,
    input settings_t settings_i,
    input clear_t    clear_i,

    // The sources, by key_op_e, and what each offers.
    input  logic     [KEY_OPS-1:0] valid_i,
    output logic     [KEY_OPS-1:0] pop_o,
    input  piece_t                 gather_piece_i,
    input  piece_t                 scatter_piece_i,
    input  command_t               command_i,
    input  logic     [       23:0] command_number_i,

    output logic            result_push_o,
    output command_result_t result_o,

    output logic           [USERS-1:0] checked_valid_o,
    input  logic           [USERS-1:0] checked_pop_i,
    output checked_piece_t             checked_o      [USERS],

    output read_req_t  read_o,
    input  read_rsp_t  read_i,
    output write_req_t write_o,
    input  write_rsp_t write_i
);
  localparam logic [4:0] MIN_PAGE_LOG = 5'd12;

  typedef struct packed {
    key_op_e op;
    piece_t  piece;
  } operation_t;

  function automatic logic allows(key_context_t key, piece_t piece);
    logic [63:0] offset;
    offset = piece.address - key.start;
    return key.exists && key.key_byte == piece.key[7:0] && key.pd == piece.pd &&
        (key.rights & piece.right) == piece.right && offset <= 64'(key.length) &&
        offset + 64'(piece.reach) <= 64'(key.length);
  endfunction

  function automatic checked_piece_t check(key_context_t key, piece_t piece);
    checked_piece_t outcome;
    outcome = '0;
    outcome.span.data = piece.data;
    outcome.span.length = piece.length;
    outcome.span.kind = piece.kind;
    outcome.span.last = piece.last;
    if (piece.kind != PIECE_KIND_MEMORY) return outcome;

    if (!allows(key, piece)) outcome.span.fault = FAULT_KEY;
    if (outcome.span.fault != FAULT_NONE || piece.length == '0) begin
      outcome.span.kind = PIECE_KIND_EMPTY;
    end else begin
      outcome.span.address = piece.address - key.start +
          64'(low_bits(key.start[31:0], key.page_log));
      outcome.page_table = key.page_table;
      outcome.page_log = key.page_log;
    end
    return outcome;
  endfunction

  function automatic command_status_e judge(key_context_t key, create_key_command_t command);
    logic wraps;
    wraps = command.length != '0 && command.start + 64'(command.length) - 64'd1 < command.start;
    if (command.opcode == COMMAND_OPCODE_DESTROY_KEY)
      return key.exists ? COMMAND_STATUS_OK : COMMAND_STATUS_NO_OBJECT;
    if (key.exists) return COMMAND_STATUS_IN_USE;
    if (command.page_log < MIN_PAGE_LOG || wraps ||
        command.page_table % 64'(PAGE_ENTRY_BYTES) != '0)
      return COMMAND_STATUS_BAD_VALUE;
    return COMMAND_STATUS_OK;
  endfunction

  function automatic key_context_t new_key(create_key_command_t command);
    key_context_t key;
    key = '0;
    key.start = command.start;
    key.page_table = command.page_table;
    key.length = command.length;
    key.pd = command.pd;
    key.key_byte = command.key_byte;
    key.rights = command.rights;
    key.page_log = command.page_log;
    key.exists = 1'b1;
    return key;
  endfunction

  operation_t arriving, operation;
  cache_lookup_t lookup;
  key_context_t line, next_line;
  checked_piece_t checked;
  logic [USERS-1:0] has_room;
  logic [$bits(key_op_e)-1:0] winner;
  logic cache_ready, runs, destroys;

  vb_arbiter #(.CLIENTS(KEY_OPS)) u_arbiter (
      .clk_i, .rst_n_i,
      .enable_i(cache_ready), .requests_i(valid_i & {1'b1, has_room}),
      .grants_o(pop_o), .winner_o(winner)
  );

  always_comb begin
    arriving.op = key_op_e'(winner);
    arriving.piece = winner == KEY_OP_GATHER ? gather_piece_i : scatter_piece_i;
    lookup.writes = winner == KEY_OP_COMMAND;
    lookup.index = lookup.writes ? command_number_i : arriving.piece.key[31:8];
    lookup.absent = !lookup.writes &&
        (arriving.piece.kind != PIECE_KIND_MEMORY || lookup.index >> settings_i.key_log != '0);
  end

  vb_cache #(.line_t(key_context_t), .operation_t(operation_t), .SETS(KEY_CACHE_SETS)) u_cache (
      .clk_i, .rst_n_i, .clear_i, .table_i(settings_i.key_table),
      .ready_o(cache_ready), .push_i(pop_o != '0), .lookup_i(lookup), .operation_i(arriving),
      .valid_o(runs), .operation_o(operation), .line_o(line), .finish_i(runs), .line_i(next_line),
      .read_o, .read_i, .write_o, .write_i
  );

  assign result_push_o = runs && operation.op == KEY_OP_COMMAND;
  assign destroys = opcode_of(command_i) == COMMAND_OPCODE_DESTROY_KEY;

  always_comb begin
    next_line = line;
    result_o  = '0;
    checked   = '0;
    if (result_push_o) begin
      result_o = result_of(judge(line, command_i), destroys);
      if (destroys) next_line.exists = 1'b0;
      else if (result_o.status == COMMAND_STATUS_OK) next_line = new_key(command_i);
    end else if (runs) begin
      checked = check(line, operation.piece);
    end
  end

  for (genvar user = 0; user < USERS; user++) begin : g_user
    logic answers;

    assign answers = runs && operation.op == key_op_e'(user);

    vb_answer_fifo #(.item_t(checked_piece_t)) u_checked (
        .clk_i, .rst_n_i, .can_promise_o(has_room[user]), .promise_i(pop_o[user]),
        .settle_i(answers), .push_i(answers), .item_i(checked),
        .valid_o(checked_valid_o[user]), .pop_i(checked_pop_i[user]), .item_o(checked_o[user])
    );
  end
endmodule
