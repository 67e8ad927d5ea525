/* The switches have no default, so that a new opcode or status does not build until it is here. */
#include "tb/operations.h"

struct vb_opcode_facts vb_facts_of(enum vb_wr_opcode opcode)
{
    enum {
        SEND = VB_GATHERS | VB_USES_RECEIVE,
        WRITE = VB_GATHERS | VB_HAS_TARGET,
        READ = VB_SCATTERS | VB_HAS_TARGET,
    };
    typedef struct vb_opcode_facts row;

    switch (opcode) {
    case VB_WR_WRITE:
        return (row){"write", VB_SB_WRITE, WRITE};
    case VB_WR_WRITE_IMMEDIATE:
        return (row){"write with immediate", VB_SB_WRITE_IMMEDIATE, WRITE | VB_USES_RECEIVE};
    case VB_WR_SEND:
        return (row){"send", VB_SB_SEND, SEND};
    case VB_WR_SEND_IMMEDIATE:
        return (row){"send with immediate", VB_SB_SEND_IMMEDIATE, SEND};
    case VB_WR_READ:
        return (row){"read", VB_SB_READ, READ};
    case VB_WR_COMPARE_SWAP:
        return (row){"compare-and-swap", VB_SB_COMPARE_SWAP, READ | VB_IS_ATOMIC};
    case VB_WR_FETCH_ADD:
        return (row){"fetch-and-add", VB_SB_FETCH_ADD, READ | VB_IS_ATOMIC};
    case VB_WR_LOCAL_INVALIDATE:
        return (row){"local invalidate", VB_SB_LOCAL_INVALIDATE, VB_CHANGES_KEY};
    case VB_WR_BIND:
        return (row){"bind", VB_SB_BIND, VB_CHANGES_KEY};
    case VB_WR_SEND_INVALIDATE:
        return (row){"send with invalidate", VB_SB_SEND_INVALIDATE, SEND | VB_CHANGES_KEY};
    case VB_WR_READ_INVALIDATE:
        return (row){"read with invalidate", VB_SB_READ_INVALIDATE, READ | VB_CHANGES_KEY};
    case VB_WR_FAST_REGISTER:
        return (row){"fast registration", VB_SB_FAST_REGISTER, VB_CHANGES_KEY};
    case VB_WR_NOP:
        return (row){"NOP", VB_SB_NOP, 0};
    }
    return (row){0};
}

enum vb_sb_completed vb_judged_completion(enum vb_wc_opcode opcode)
{
    switch (opcode) {
    case VB_WC_FAST_REGISTER:
        return VB_SB_COMPLETED_FAST_REGISTER;
    case VB_WC_NOP:
        return VB_SB_COMPLETED_NOP;
    case VB_WC_SEND:
    case VB_WC_WRITE:
    case VB_WC_READ:
    case VB_WC_COMPARE_SWAP:
    case VB_WC_FETCH_ADD:
    case VB_WC_BIND:
    case VB_WC_LOCAL_INVALIDATE:
    case VB_WC_RECEIVE:
    case VB_WC_RECEIVE_WRITE_IMMEDIATE:
        break; /* both sides number these as libibverbs does */
    }
    return (enum vb_sb_completed)opcode;
}

const char *vb_wc_status_name(enum vb_wc_status status)
{
    switch (status) {
    case VB_WC_SUCCESS:
        return "success";
    case VB_WC_LOCAL_LENGTH:
        return "local length error";
    case VB_WC_LOCAL_QP_OP:
        return "local QP operation error";
    case VB_WC_LOCAL_PROTECTION:
        return "local protection error";
    case VB_WC_FLUSHED:
        return "flushed";
    case VB_WC_WINDOW_BIND:
        return "window bind error";
    case VB_WC_BAD_RESPONSE:
        return "bad response";
    case VB_WC_LOCAL_ACCESS:
        return "local access error";
    case VB_WC_REMOTE_INVALID_REQUEST:
        return "remote invalid request";
    case VB_WC_REMOTE_ACCESS:
        return "remote access error";
    case VB_WC_REMOTE_OP:
        return "remote operation error";
    case VB_WC_RETRY_EXCEEDED:
        return "retries exceeded";
    case VB_WC_RNR_RETRY_EXCEEDED:
        return "RNR retries exceeded";
    case VB_WC_FATAL:
        return "fatal error";
    case VB_WC_GENERAL:
        break;
    }
    return "general error";
}
