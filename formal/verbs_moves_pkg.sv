// What verbs lets MODIFY_QP do, for each type of QP: the InfiniBand table of state transitions, as
// Linux's ib_modify_qp_is_ok enforces it. The numbers are those of libibverbs, not the engine's.
package verbs_moves_pkg;
  typedef enum logic [2:0] {RESET, INIT, RTR, RTS, SQD, SQE, ERR} state_e;
  typedef enum logic [1:0] {RC, UC, UD, SPECIAL} service_e;
  typedef logic [31:0] mask_t;

  localparam mask_t NONE = 0, STATE = 1 << 0, CUR_STATE = 1 << 1, EN_SQD_ASYNC_NOTIFY = 1 << 2,
      ACCESS_FLAGS = 1 << 3, PKEY_INDEX = 1 << 4, PORT = 1 << 5, QKEY = 1 << 6, AV = 1 << 7,
      PATH_MTU = 1 << 8, TIMEOUT = 1 << 9, RETRY_CNT = 1 << 10, RNR_RETRY = 1 << 11,
      RQ_PSN = 1 << 12, MAX_QP_RD_ATOMIC = 1 << 13, ALT_PATH = 1 << 14, MIN_RNR_TIMER = 1 << 15,
      SQ_PSN = 1 << 16, MAX_DEST_RD_ATOMIC = 1 << 17, PATH_MIG_STATE = 1 << 18, DEST_QPN = 1 << 20;

  function automatic logic is_legal(state_e from, state_e to);
    case (from)
      RESET: return to inside {RESET, INIT};
      INIT: return to inside {RESET, ERR, INIT, RTR};
      RTR, SQE: return to inside {RESET, ERR, RTS};
      RTS, SQD: return to inside {RESET, ERR, RTS, SQD};
      ERR: return to inside {RESET, ERR};
      default: return 1'b0;
    endcase
  endfunction

  function automatic mask_t required_for(service_e service, state_e from, state_e to);
    case ({service, from, to})
      {RC, RESET, INIT}, {UC, RESET, INIT}: return PKEY_INDEX | PORT | ACCESS_FLAGS;
      {UD, RESET, INIT}: return PKEY_INDEX | PORT | QKEY;
      {SPECIAL, RESET, INIT}: return PKEY_INDEX | QKEY;
      {RC, INIT, RTR}:
      return AV | PATH_MTU | DEST_QPN | RQ_PSN | MAX_DEST_RD_ATOMIC | MIN_RNR_TIMER;
      {UC, INIT, RTR}: return AV | PATH_MTU | DEST_QPN | RQ_PSN;
      {RC, RTR, RTS}: return SQ_PSN | TIMEOUT | RETRY_CNT | RNR_RETRY | MAX_QP_RD_ATOMIC;
      {UC, RTR, RTS}, {UD, RTR, RTS}, {SPECIAL, RTR, RTS}: return SQ_PSN;
      default: return NONE;
    endcase
  endfunction

  function automatic mask_t optional_for(service_e service, state_e from, state_e to);
    case ({service, from, to})
      {RC, INIT, INIT}, {UC, INIT, INIT}: return PKEY_INDEX | PORT | ACCESS_FLAGS;
      {UD, INIT, INIT}: return PKEY_INDEX | PORT | QKEY;
      {SPECIAL, INIT, INIT}: return PKEY_INDEX | QKEY;

      {RC, INIT, RTR}, {UC, INIT, RTR}: return ALT_PATH | ACCESS_FLAGS | PKEY_INDEX;
      {UD, INIT, RTR}, {SPECIAL, INIT, RTR}: return PKEY_INDEX | QKEY;

      {RC, RTR, RTS}, {RC, RTS, RTS}, {RC, SQD, RTS}:
      return CUR_STATE | ALT_PATH | ACCESS_FLAGS | MIN_RNR_TIMER | PATH_MIG_STATE;
      {UC, RTR, RTS}, {UC, RTS, RTS}, {UC, SQD, RTS}:
      return CUR_STATE | ALT_PATH | ACCESS_FLAGS | PATH_MIG_STATE;
      {UC, SQE, RTS}: return CUR_STATE | ACCESS_FLAGS;
      {UD, RTR, RTS}, {UD, RTS, RTS}, {UD, SQD, RTS}, {UD, SQE, RTS},
      {SPECIAL, RTR, RTS}, {SPECIAL, RTS, RTS}, {SPECIAL, SQD, RTS}, {SPECIAL, SQE, RTS}:
      return CUR_STATE | QKEY;

      {RC, RTS, SQD}, {UC, RTS, SQD}, {UD, RTS, SQD}, {SPECIAL, RTS, SQD}:
      return EN_SQD_ASYNC_NOTIFY;

      {RC, SQD, SQD}:
      return PORT | AV | TIMEOUT | RETRY_CNT | RNR_RETRY | MAX_QP_RD_ATOMIC | MAX_DEST_RD_ATOMIC |
          ALT_PATH | ACCESS_FLAGS | PKEY_INDEX | MIN_RNR_TIMER | PATH_MIG_STATE;
      {UC, SQD, SQD}: return AV | ALT_PATH | ACCESS_FLAGS | PKEY_INDEX | PATH_MIG_STATE;
      {UD, SQD, SQD}, {SPECIAL, SQD, SQD}: return PKEY_INDEX | QKEY;
      default: return NONE;
    endcase
  endfunction

  function automatic logic mask_fits(service_e service, state_e from, state_e to, mask_t mask);
    mask_t required;
    required = required_for(service, from, to);
    return (mask & required) == required &&
        (mask & ~(required | optional_for(service, from, to) | STATE)) == NONE;
  endfunction
endpackage
