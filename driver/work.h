/* Work requests and completions. What libibverbs also has is numbered as it is there. */
#ifndef VB_DRIVER_WORK_H
#define VB_DRIVER_WORK_H

#include "driver/objects.h"

/* vb_format_has_opcode tells which of these a format and a QP type have. */
enum vb_wr_opcode {
    VB_WR_WRITE = 0,
    VB_WR_WRITE_IMMEDIATE = 1,
    VB_WR_SEND = 2,
    VB_WR_SEND_IMMEDIATE = 3,
    VB_WR_READ = 4,
    VB_WR_COMPARE_SWAP = 5,
    VB_WR_FETCH_ADD = 6,
    VB_WR_LOCAL_INVALIDATE = 7,
    VB_WR_BIND = 8,
    VB_WR_SEND_INVALIDATE = 9,
    VB_WR_READ_INVALIDATE = 16, /* invalidates its first SGE's key once the data has landed */
    VB_WR_FAST_REGISTER = 17,
    VB_WR_NOP = 18, /* without VB_WR_SIGNALLED it is padding: it never completes, nor is flushed */
};

enum { VB_WR_OPCODE_LIMIT = VB_WR_NOP + 1 };

enum vb_wr_flag {
    VB_WR_FENCE = 1, /* it starts after earlier reads and atomics have completed */
    VB_WR_SIGNALLED = 2,
    VB_WR_SOLICITED = 4,
    VB_WR_INLINE = 8,       /* sends and writes only */
    VB_WR_LOCAL_FENCE = 32, /* it starts after all earlier requests have completed */
    VB_WR_FLUSHABLE = 64,   /* an unsignalled NOP is no padding, but a request like any other */
};

struct vb_sge {
    uint64_t address; /* with VB_WR_INLINE, a pointer of the caller's, cast through uintptr_t */
    uint32_t length;
    uint32_t key;
};

/* Where a UD send goes. */
struct vb_destination {
    const struct vb_address *address; /* it must exist until the request completes */
    uint32_t qp_number;
    uint32_t qkey; /* with its top bit set, the QP's own */
};

/* What a bind or a fast registration makes of a key. */
struct vb_mapping {
    uint32_t key;     /* the window or the FAST key, with its present key byte */
    uint8_t key_byte; /* the one that it takes */
    uint8_t rights;   /* vb_right bits */
    bool zero_based;  /* the first byte gets address 0; start then only says where it lies */
    uint64_t start;
    uint64_t length;
    /* A bind: */
    enum vb_key_kind window_kind; /* WINDOW_1 or WINDOW_2 */
    uint32_t parent_key;
    /* A fast registration: */
    uint8_t page_log;
    const struct vb_page_list *pages; /* from vb_list_key_pages; NULL if they are contiguous */
    uint64_t first_page;              /* if contiguous, the bus address of the page with start */
};

struct vb_send_wr {
    const struct vb_send_wr *next;
    uint64_t id;
    enum vb_wr_opcode opcode;
    unsigned flags;            /* vb_wr_flag bits */
    const struct vb_sge *sges; /* binds, registrations, local invalidations and NOPs ignore them */
    uint32_t sge_count;
    uint32_t immediate;      /* in host order; its most significant byte is first on the wire */
    uint64_t remote_address; /* of a write, read or atomic */
    uint32_t remote_key;
    uint32_t invalidate_key; /* of a local invalidate or a send with invalidate */
    uint64_t compare;
    uint64_t swap_or_add;
    struct vb_destination destination;
    struct vb_mapping mapping;
    uint32_t filler_slots; /* of a NOP; 0 means 1. At most 1 KiB, and not past the ring's end */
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
    VB_WC_WINDOW_BIND = 6,
    VB_WC_BAD_RESPONSE = 7,
    VB_WC_LOCAL_ACCESS = 8,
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
    VB_WC_READ = 2, /* also a read with local invalidate */
    VB_WC_COMPARE_SWAP = 3,
    VB_WC_FETCH_ADD = 4,
    VB_WC_BIND = 5,
    VB_WC_LOCAL_INVALIDATE = 6,
    VB_WC_FAST_REGISTER = 17,
    VB_WC_NOP = 18,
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
    bool has_invalidated_key;
    enum vb_wc_opcode opcode;
    uint32_t length;    /* of a receive, a read or an atomic */
    uint32_t immediate; /* in host order */
    uint32_t invalidated_key;
    /* Of a UD receive, whose length includes the 40 bytes for the GRH: */
    bool has_grh;
    uint16_t pkey_index; /* with VB_FEATURE_PKEY_INDEX, if there is no immediate */
    uint32_t source_qp;
    uint64_t source_mac; /* with VB_FEATURE_SOURCE_MAC */
};

#endif
