// What the key unit does to one entry of the key table.
package vb_key_rules_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;

  localparam logic [4:0] MIN_PAGE_LOG = 5'd12;
  localparam logic [4:0] REMOTE_CHANGES = RIGHT_REMOTE_WRITE | RIGHT_REMOTE_ATOMIC;
  localparam logic [4:0] REMOTE_RIGHTS = REMOTE_CHANGES | RIGHT_REMOTE_READ;

  // An entry after an operation, the answer, and any parent that then has one window fewer.
  typedef struct packed {
    logic releases;
    logic [23:0] parent;
    plain_result_t result;
    key_change_t change;
    key_context_t key;
  } key_outcome_t;

  function automatic logic is_window(key_kind_e kind);
    return kind inside {KEY_KIND_WINDOW_1, KEY_KIND_WINDOW_2};
  endfunction

  function automatic logic serves_another_qp(key_context_t key, key_user_t user);
    return key.kind == KEY_KIND_WINDOW_2 && key.valid && key.qpn != user.qpn;
  endfunction

  function automatic logic allows(key_context_t key, key_user_t user, logic [7:0] key_byte,
                                  logic [63:0] address, logic [63:0] length, logic [4:0] rights);
    logic [63:0] offset;
    offset = address - key.start;
    return key.valid && key.key_byte == key_byte && key.pd == user.pd &&
        (!key.privileged || user.privileged) && (key.rights & rights) == rights &&
        (!is_window(key.kind) || rights != '0) && !serves_another_qp(key, user) &&
        offset <= key.length && length <= key.length - offset;
  endfunction

  function automatic span_t look_up_address(key_context_t key, key_user_t user, span_t span);
    path_t path;
    path = '0;
    path.peer_mac = key.peer_mac;
    path.traffic_class = key.traffic_class;
    path.hop_limit = key.hop_limit;
    path.peer_ipv4 = key.peer_ipv4;
    if (key.kind == KEY_KIND_ADDRESS && (key.any_pd || key.pd == user.pd)) span.data = path;
    else span.fault = FAULT_ADDRESS;
    return span;
  endfunction

  function automatic checked_piece_t check_piece(key_context_t key, piece_t piece);
    checked_piece_t checked;
    logic [63:0] address;
    address = piece.address - key.start + key.offset + (key.contiguous ? key.page_table : '0);
    checked = '0;
    checked.span.data = piece.data;
    checked.span.length = piece.length;
    checked.span.kind = piece.kind;
    checked.span.is_vector = piece.is_vector;
    checked.span.last = piece.last;
    if (piece.kind == PIECE_KIND_ADDRESS)
      checked.span = look_up_address(key, piece.user, checked.span);
    if (piece.kind != PIECE_KIND_MEMORY) return checked;

    if (!allows(key, piece.user, piece.key[7:0], piece.address, 64'(piece.reach), piece.right) ||
        (piece.right == RIGHT_REMOTE_ATOMIC && address[2:0] != '0) ||
        (piece.is_vector && address[4:0] != '0))
      checked.span.fault = FAULT_KEY;
    if (checked.span.fault != FAULT_NONE || piece.length == '0) begin
      checked.span.kind = PIECE_KIND_EMPTY;
    end else begin
      checked.span.address = address;
      checked.page_table = key.page_table;
      checked.page_log = key.page_log;
      checked.contiguous = key.contiguous;
      checked.big_endian = key.big_endian;
    end
    return checked;
  endfunction

  function automatic logic wraps(logic [63:0] start, logic [63:0] length);
    return length != '0 && start + length - 64'd1 < start;
  endfunction

  function automatic logic can_map(key_context_t key, key_change_t change, key_kind_e kind);
    return key.kind == kind && key.pd == change.user.pd &&
        (!key.valid || kind == KEY_KIND_WINDOW_1) && !change.operands.unfit &&
        !wraps(change.start, 64'(change.operands.length));
  endfunction

  function automatic logic can_change(key_context_t key, key_change_t change);
    key_operands_t operands;
    logic [4:0] parent_rights;
    operands = change.operands;
    parent_rights = RIGHT_BIND |
        ((operands.rights & REMOTE_CHANGES) != '0 ? RIGHT_LOCAL_WRITE : 5'b0);
    case (change.step)
      KEY_STEP_PIN:
      return allows(key, change.user, change.parent_key[7:0], operands.source,
                    64'(operands.length), parent_rights);
      KEY_STEP_BIND:
      return can_map(key, change, operands.type_2 ? KEY_KIND_WINDOW_2 : KEY_KIND_WINDOW_1) &&
          (!operands.type_2 || operands.length != '0);
      KEY_STEP_REGISTER:
      return can_map(key, change, KEY_KIND_FAST) && change.user.privileged &&
          operands.page_log >= MIN_PAGE_LOG && operands.source[2:0] == '0;
      default:
      return key.kind inside {KEY_KIND_FAST, KEY_KIND_WINDOW_2} &&
          key.key_byte == change.key[7:0] && key.pd == change.user.pd &&
          !serves_another_qp(key, change.user) && key.windows == '0;
    endcase
  endfunction

  function automatic key_change_t pinned(key_context_t parent, key_change_t change);
    change.offset = change.operands.source - parent.start + parent.offset;
    change.operands.source = parent.page_table;
    change.operands.page_log = parent.page_log;
    change.operands.contiguous = parent.contiguous;
    change.operands.big_endian = parent.big_endian;
    return change;
  endfunction

  function automatic key_context_t mapped(key_context_t key, key_change_t change);
    key.start = change.start;
    key.length = 64'(change.operands.length);
    key.page_table = change.operands.source;
    key.offset = change.offset;
    key.key_byte = change.key[7:0];
    key.rights = change.operands.rights;
    key.page_log = change.operands.page_log;
    key.contiguous = change.operands.contiguous;
    key.big_endian = change.operands.big_endian;
    key.valid = 1'b1;
    if (change.step == KEY_STEP_BIND) begin
      key.rights &= REMOTE_RIGHTS;
      key.valid = change.operands.length != '0;
      key.parent = change.parent_key[31:8];
      key.qpn = change.user.qpn;
    end
    return key;
  endfunction

  function automatic key_outcome_t change_key(key_context_t key, key_change_t change);
    key_outcome_t outcome;
    outcome = '0;
    change.failed = !can_change(key, change);
    if (change.failed) begin
      // The parent has been counted for nothing.
      outcome.releases = change.step == KEY_STEP_BIND && change.operands.length != '0;
      outcome.parent   = change.parent_key[31:8];
    end else begin
      outcome.releases = is_window(key.kind) && key.valid;
      outcome.parent   = key.parent;
      if (change.step == KEY_STEP_PIN) begin
        change = pinned(key, change);
        key.windows += 25'd1;
      end else if (change.step == KEY_STEP_INVALIDATE) begin
        key.valid = 1'b0;
      end else begin
        key = mapped(key, change);
      end
    end
    outcome.change = change;
    outcome.key = key;
    return outcome;
  endfunction

  function automatic key_context_t new_key(create_key_command_t command);
    key_context_t key;
    key = '0;
    key.start = command.zero_based ? '0 : command.start;
    key.length = command.length;
    key.page_table = command.page_table;
    key.offset = command.contiguous ? '0 : 64'(low_bits(command.start[31:0], command.page_log));
    key.pd = command.pd;
    key.key_byte = command.key_byte;
    key.rights = command.rights;
    key.page_log = command.page_log;
    key.kind = command.kind;
    key.valid = command.kind == KEY_KIND_REGION;
    key.contiguous = command.contiguous;
    key.privileged = key.valid && command.privileged;
    return key;
  endfunction

  function automatic key_context_t new_address(create_address_command_t command);
    key_context_t key;
    key = '0;
    key.peer_mac = command.peer_mac;
    key.traffic_class = command.traffic_class;
    key.hop_limit = command.hop_limit;
    key.peer_ipv4 = command.peer_ipv4;
    key.pd = command.pd;
    key.kind = KEY_KIND_ADDRESS;
    key.any_pd = command.any_pd;
    return key;
  endfunction

  function automatic command_status_e judge_key_command(key_context_t key,
                                                        create_key_command_t command);
    logic region_fits;
    region_fits = !wraps(command.zero_based ? '0 : command.start, command.length) &&
        (command.contiguous || (command.page_log >= MIN_PAGE_LOG && command.page_table[2:0] == '0));

    if (command.opcode == COMMAND_OPCODE_DESTROY_KEY) begin
      if (key.kind == KEY_KIND_NONE) return COMMAND_STATUS_NO_OBJECT;
      return key.windows != '0 ? COMMAND_STATUS_BUSY : COMMAND_STATUS_OK;
    end
    if (key.kind != KEY_KIND_NONE) return COMMAND_STATUS_IN_USE;
    if (command.opcode == COMMAND_OPCODE_CREATE_ADDRESS)
      return command.number >> MAX_ADDRESS_LOG != '0 ? COMMAND_STATUS_BAD_NUMBER :
          COMMAND_STATUS_OK;
    if (command.kind == KEY_KIND_NONE || command.kind > KEY_KIND_WINDOW_2 ||
        (command.kind == KEY_KIND_REGION && !region_fits))
      return COMMAND_STATUS_BAD_VALUE;
    return COMMAND_STATUS_OK;
  endfunction

  function automatic key_outcome_t run_key_command(key_context_t key, command_t command);
    key_outcome_t outcome;
    logic destroys;
    destroys = opcode_of(command) == COMMAND_OPCODE_DESTROY_KEY;
    outcome = '0;
    outcome.result = result_of(judge_key_command(key, command), destroys);
    outcome.releases = destroys && is_window(key.kind) && key.valid;
    outcome.parent = key.parent;

    if (outcome.result.status != COMMAND_STATUS_OK) outcome.key = key;
    else if (opcode_of(command) == COMMAND_OPCODE_CREATE_KEY) outcome.key = new_key(command);
    else if (!destroys) outcome.key = new_address(command);
    return outcome;
  endfunction
endpackage
