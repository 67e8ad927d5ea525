/* Work requests and completions. Every enum here is numbered as in libibverbs. */
#ifndef VB_DRIVER_WORK_H
#define VB_DRIVER_WORK_H

#include <stdbool.h>
#include <stdint.h>

enum vb_wr_opcode {
    VB_WR_WRITE = 0,
    VB_WR_WRITE_IMMEDIATE = 1,
    VB_WR_SEND = 2,
    VB_WR_SEND_IMMEDIATE = 3,
    VB_WR_READ = 4,
};

enum vb_wr_flag {
    VB_WR_FENCE = 1,
    VB_WR_SIGNALLED = 2,
    VB_WR_SOLICITED = 4,
    VB_WR_INLINE = 8,
};

struct vb_sge {
    uint64_t address; /* with VB_WR_INLINE, a pointer of the caller's, cast through uintptr_t */
    uint32_t length;
    uint32_t key;
};

struct vb_send_wr {
    const struct vb_send_wr *next;
    uint64_t id;
    enum vb_wr_opcode opcode;
    unsigned flags; /* vb_wr_flag bits */
    const struct vb_sge *sges;
    uint32_t sge_count;
    uint32_t immediate; /* in host order; its most significant byte is first on the wire */
    uint64_t remote_address;
    uint32_t remote_key;
};

struct vb_receive_wr {
    const struct vb_receive_wr *next;
    uint64_t id;
    const struct vb_sge *sges;
    uint32_t sge_count;
};

enum vb_wc_status {
    VB_WC_SUCCESS = 0,
    VB_WC_LOCAL_LENGTH = 1,
    VB_WC_LOCAL_QP_OP = 2,
    VB_WC_LOCAL_PROTECTION = 4,
    VB_WC_FLUSHED = 5,
    VB_WC_BAD_RESPONSE = 7,
    VB_WC_REMOTE_INVALID_REQUEST = 9,
    VB_WC_REMOTE_ACCESS = 10,
    VB_WC_REMOTE_OP = 11,
    VB_WC_RETRY_EXCEEDED = 12,
    VB_WC_RNR_RETRY_EXCEEDED = 13,
    VB_WC_FATAL = 19,
    VB_WC_GENERAL = 21, /* a code that the driver does not know */
};

enum vb_wc_opcode {
    VB_WC_SEND = 0,
    VB_WC_WRITE = 1,
    VB_WC_READ = 2,
    VB_WC_RECEIVE = 128,
    VB_WC_RECEIVE_WRITE_IMMEDIATE = 129,
};

struct vb_wc {
    uint64_t id;
    uint32_t qp_number;
    enum vb_wc_status status;
    bool is_send; /* which queue it came from, known even for an error */
    /* The rest is set only on success. */
    bool has_immediate;
    enum vb_wc_opcode opcode;
    uint32_t length;    /* of a receive or a read */
    uint32_t immediate; /* in host order */
};

#endif
