/*
 * The engine's driver: freestanding C, with no heap, behind driver/port.h.
 *
 * Calls marked "Waits" send a command and wait in the port for its answer; other coroutines may use
 * the device meanwhile, but not modify or destroy the same object. No other call ever waits.
 *
 * A result is 0 for success, a positive vb_command_status if the engine refused, or a negative
 * vb_error.
 */
#ifndef VB_DRIVER_H
#define VB_DRIVER_H

#include "driver/objects.h"
#include "driver/work.h"

enum vb_error {
    VB_ERROR_FATAL = -1,   /* the engine has stopped, and needs a reset */
    VB_ERROR_TIMEOUT = -2, /* the port gave up */
    VB_ERROR_VERSION = -3,
    VB_ERROR_NO_MEMORY = -4,
    VB_ERROR_NUMBER = -5, /* taken, reserved or outside its table, or none is free */
    VB_ERROR_BUSY = -6,
    VB_ERROR_FORMAT = -7,
    VB_ERROR_DEPTH = -8,
    VB_ERROR_SGES = -9,
    VB_ERROR_INLINE = -10,
    VB_ERROR_PAGES = -11,
    VB_ERROR_RANGE = -12,
    VB_ERROR_OPCODE = -13,
    VB_ERROR_STATE = -14,
    VB_ERROR_QUEUE_FULL = -15,
    VB_ERROR_FOREIGN_RING = -16,
    VB_ERROR_CQE_QP = -17, /* these three mean that the engine wrote a wrong CQE */
    VB_ERROR_CQE_INDEX = -18,
    VB_ERROR_CQE_OPCODE = -19,
    VB_ERROR_STRAY_ANSWER = -20,
    VB_ERROR_FEATURE = -21,      /* the ring format cannot express it */
    VB_ERROR_NOT_MODELLED = -22, /* the engine has no such thing on any format */
    VB_ERROR_BACKLOG = -23,
    VB_ERROR_ADDRESS = -24,
    VB_ERROR_CQE_RESIZE = -25,
    VB_ERROR_ON_SRQ = -26,
};

/* Any result, in words. */
const char *vb_result_text(int result);

/* In place of an object's number, lets the driver choose. It never chooses 0 or 1. */
#define VB_ANY_NUMBER UINT32_MAX

/* What a format can do. Asking for more gives VB_ERROR_FEATURE, or VB_ERROR_OPCODE for an opcode.
 */

enum vb_feature {
    VB_FEATURE_UC = 1 << 0,
    VB_FEATURE_SRQ = 1 << 1,
    VB_FEATURE_SQE = 1 << 2, /* without it, a failed UC or UD send puts the QP in ERR */
    VB_FEATURE_PUSH = 1 << 3,
    VB_FEATURE_WIDE_CQES = 1 << 4,
    VB_FEATURE_CQE_VERSION_0 = 1 << 5,
    VB_FEATURE_SOURCE_MAC = 1 << 6,     /* in the completion of a UD receive */
    VB_FEATURE_PKEY_INDEX = 1 << 7,     /* likewise */
    VB_FEATURE_MAPPED_ATOMICS = 1 << 8, /* a bind or a registration can grant REMOTE_ATOMIC */
    VB_FEATURE_ZERO_BASED_REGISTRATION = 1 << 9,
    VB_FEATURE_CONTIGUOUS_REGISTRATION = 1 << 10,
    VB_FEATURE_ANY_REGISTRATION_PAGE = 1 << 11, /* without it: 4 KiB, 2 MiB and 1 GiB */
    VB_FEATURE_ZERO_BASED_WINDOWS = 1 << 12,
    VB_FEATURE_LOCAL_FENCE = 1 << 13,
    VB_FEATURE_CQ_RESIZE = 1 << 14,
    VB_FEATURE_FILLERS = 1 << 15,           /* NOPs of several slots, and VB_WR_FLUSHABLE */
    VB_FEATURE_VECTORS_IN_MEMORY = 1 << 16, /* a UD send needs an address with in_memory */
    VB_FEATURE_SOFTWARE_HEADERS = 1 << 17,  /* on QPs 0 and 1, which then take no inline data */
    VB_FEATURE_ILLUMOS_SIZING = 1 << 18,
};

bool vb_format_has(enum vb_format format, enum vb_feature feature);
bool vb_format_has_opcode(enum vb_format format, enum vb_qp_type type, enum vb_wr_opcode opcode);

/* The device */

struct vb_device_config {
    uint64_t mac;
    uint32_t ipv4;
    uint32_t tick_cycles; /* 0 stops the protocol timers */
    /* log2 of the entries in each table and ring. */
    uint8_t qp_log;
    uint8_t cq_log;
    uint8_t key_log;
    uint8_t command_log;
    uint8_t event_log;
    uint8_t extra_event_queues; /* besides queue 0; each has 2^event_log entries */
};

/* Brings up an engine that has just been reset. Waits. */
int vb_open_device(struct vb_device *device, const struct vb_port *port,
                   const struct vb_device_config *config);

/* Releases the tables and control rings, without a bus access. Reset or stop the engine first. */
void vb_close_device(struct vb_device *device);

/*
 * Empties the event queues: answers waiting commands, notes failed QPs, and calls the port's
 * on_event. Call it when an event interrupt is raised. Returns the number of events.
 */
unsigned vb_process_events(struct vb_device *device);
/* The same for one queue, as the handler of its interrupt would. A call that waits empties all. */
unsigned vb_process_event_queue(struct vb_device *device, unsigned queue);

/* Sets an entry of the P_Key table; device->pkeys has them all. */
int vb_set_pkey(struct vb_device *device, unsigned index, uint16_t pkey);

/* Reads a register, so it may switch coroutines. */
int vb_read_counter(struct vb_device *device, enum vb_counter counter, uint32_t *count);

/*
 * Sends any VB_COMMAND_BYTES as a command, and returns the engine's status. answer may be NULL.
 * The driver's objects learn nothing of what it did. Waits.
 */
int vb_run_command(struct vb_device *device, const uint8_t *command, struct vb_event_entry *answer);

/* Doorbell pages and protection domains */

/* Queues made on a page take its owner and format. It must outlive them. */
int vb_open_doorbell_page(struct vb_device *device, struct vb_doorbell_page *page, uint32_t number,
                          uint8_t owner, enum vb_format format);
void vb_close_doorbell_page(struct vb_doorbell_page *page);

/* A PD is only a number that QPs and keys must share; a caller may also pick its own below 2^24. */
int vb_allocate_pd(struct vb_device *device, uint32_t *pd);
void vb_free_pd(struct vb_device *device, uint32_t pd);

/* Memory keys */

/* The length of a contiguous key that spans all memory; its start and bus_address are 0. */
#define VB_ALL_MEMORY UINT64_MAX

struct vb_key_config {
    uint32_t index; /* or VB_ANY_NUMBER. The key VB_MELLANOX_END_KEY is reserved */
    uint32_t pd;
    enum vb_key_kind kind; /* 0 means REGION. FAST, WINDOW_1 and WINDOW_2 take no rights or range */
    uint8_t key_byte;
    uint8_t rights;  /* vb_right bits */
    bool zero_based; /* the first byte has address 0; start only says where it lies */
    bool privileged; /* only privileged QPs may use it */
    uint64_t start;
    uint64_t length;
    /* Either */
    uint64_t bus_address; /* of the first byte */
    bool contiguous;
    /* or */
    uint8_t page_log;
    uint32_t page_count;   /* at least those that the range touches */
    const uint64_t *pages; /* bus addresses, from the page that holds start; they are copied */
};

/* Both wait. The engine refuses to destroy a key while windows are bound to it. */
int vb_create_key(struct vb_device *device, struct vb_key *key, const struct vb_key_config *config);
int vb_destroy_key(struct vb_key *key);

/*
 * The pages of a fast registration, in the byte order of the doorbell page's format. The engine
 * reads the list in place, so release it only after the key has been invalidated or destroyed.
 */
int vb_list_key_pages(const struct vb_doorbell_page *page, struct vb_page_list *list, uint32_t key,
                      const uint64_t *pages, uint32_t count);
/*
 * The 4 KiB pages of a ring that the caller built: give list->block.bus as the ring's address.
 * purpose is VB_BLOCK_QP_PAGE_LIST or VB_BLOCK_CQ_PAGE_LIST; it and object go only to the port.
 */
int vb_list_ring_pages(struct vb_device *device, struct vb_page_list *list,
                       enum vb_block_purpose purpose, uint32_t object, const uint64_t *pages,
                       uint32_t count);
void vb_release_page_list(struct vb_page_list *list);

/* Address handles, for UD sends on any format. They take numbers of the key table. */

struct vb_address_config {
    uint32_t number; /* below 2^VB_MAX_ADDRESS_LOG, or VB_ANY_NUMBER */
    uint32_t pd;
    bool by_lid;      /* number is a unicast LID, which WQEs then carry. It serves every PD */
    bool without_gid; /* with by_lid: WQEs carry the LID alone */
    /*
     * WQEs carry the GID alone, if their format allows. The number is then the low 16 bits of ipv4,
     * whatever was asked for, and the handle serves every PD.
     */
    bool by_gid;
    bool in_memory; /* also keeps an address vector in memory, under a key of its own in pd */
    uint64_t mac;
    uint32_t ipv4; /* the GID is ::ffff:ipv4. Multicast is not modelled */
    uint8_t traffic_class;
    uint8_t hop_limit;
    uint8_t service_level; /* these two go into a WQE that has room for them, and no further */
    uint32_t flow_label;
};

/* Both wait. */
int vb_create_address(struct vb_device *device, struct vb_address *address,
                      const struct vb_address_config *config);
int vb_destroy_address(struct vb_address *address);

/*
 * Gives each unicast LID from 2 up a handle for good, as a subnet manager would: its MAC and IPv4
 * address are the bases plus the LID. They go straight into the key table, with no command, so call
 * it before the first key, address handle or QP is created.
 */
int vb_preset_lids(struct vb_device *device, uint64_t mac_base, uint32_t ipv4_base,
                   uint8_t hop_limit);

/* Completion queues */

struct vb_cq_config {
    uint32_t number;     /* or VB_ANY_NUMBER */
    uint32_t entries;    /* completions that it must hold */
    uint8_t event_queue; /* for its COMPLETION events */
    bool wide_slots;     /* a slot of 64 bytes for each CQE */
    bool paged;          /* the engine reaches the ring through a page list */
};

/* The slots that vb_create_cq would give the ring, or why it would refuse. */
int vb_size_cq(enum vb_format format, const struct vb_cq_config *config, uint32_t *slots);

/* Waits. */
int vb_create_cq(struct vb_doorbell_page *page, struct vb_cq *cq,
                 const struct vb_cq_config *config);

/* On a ring that the caller built and polls. rings->number may be VB_ANY_NUMBER. Waits. */
int vb_create_cq_on_ring(struct vb_device *device, struct vb_cq *cq,
                         const struct vb_create_cq_command *rings);

/*
 * Keeps every unpolled completion, in order. If there are more than entries, the result is
 * VB_ERROR_BACKLOG, or the engine's BUSY if they came meanwhile, and nothing changes. Waits; other
 * coroutines may go on polling, and find nothing until it is over.
 */
int vb_resize_cq(struct vb_cq *cq, uint32_t entries);

/* Only ring_address, ring_paged and slots count. The caller sees to the old ring's CQEs. Waits. */
int vb_resize_cq_on_ring(struct vb_cq *cq, const struct vb_create_cq_command *ring);

/* Holds an event back for count CQEs, or for period ticks. A 0 for either turns it off. Waits. */
int vb_moderate_cq(struct vb_cq *cq, uint16_t count, uint16_t period);

/* Refused while a QP uses it. Waits. */
int vb_destroy_cq(struct vb_cq *cq);

/*
 * Returns the number of completions, up to limit. A wrong CQE gives an error, after the good ones
 * before it have been returned, and stays in the ring.
 */
int vb_poll_cq(struct vb_cq *cq, struct vb_wc *completions, unsigned limit);

/* Asks for one COMPLETION event. */
int vb_arm_cq(struct vb_cq *cq, bool solicited_only);

/* Shared receive queues. They take numbers of the QP table. */

struct vb_srq_config {
    uint32_t number; /* or VB_ANY_NUMBER */
    uint32_t pd;     /* of the keys in its receives */
    uint32_t wrs;    /* asked for; srq->shape has the answer */
    uint32_t sges;
    bool paged;
};

int vb_size_srq(enum vb_format format, const struct vb_srq_config *config,
                struct vb_srq_shape *shape);

/* All of these wait. */
int vb_create_srq(struct vb_doorbell_page *page, struct vb_srq *srq,
                  const struct vb_srq_config *config);
/* ring->number may be VB_ANY_NUMBER. format, owner, pd, record_address and the rq_ fields count. */
int vb_create_srq_on_ring(struct vb_device *device, struct vb_srq *srq,
                          const struct vb_create_qp_command *ring);
/* Asks for one SRQ_LIMIT event, when fewer than limit receives are left; 0 withdraws that. */
int vb_modify_srq(struct vb_srq *srq, uint32_t limit);
int vb_query_srq(struct vb_srq *srq, struct vb_srq_report *report);
int vb_destroy_srq(struct vb_srq *srq); /* refused while a QP uses it */

/* Posts as vb_post_receive does. A slot is free again once its completion is polled or purged. */
int vb_post_srq_receive(struct vb_srq *srq, const struct vb_receive_wr *chain,
                        const struct vb_receive_wr **refused);

/* Queue pairs */

struct vb_qp_config {
    uint32_t number;      /* or VB_ANY_NUMBER. VB_SMI_QPN and VB_GSI_QPN must be UD */
    enum vb_qp_type type; /* RC, UC or UD */
    uint32_t pd;
    struct vb_cq *send_cq;
    struct vb_cq *receive_cq;
    struct vb_srq *srq;     /* if not NULL, the QP has no RQ */
    struct vb_qp_caps caps; /* asked for; qp->shape.granted has the answer */
    bool signal_all;
    bool privileged;     /* it may register keys and use privileged ones */
    bool paged;          /* the engine reaches the rings through page lists */
    bool push;           /* a WQE posted alone also goes to the doorbell page: push or BlueFlame */
    bool cqe_version_0;  /* mlx5: CQEs carry the SRQ's number, or 0, in place of user_tag */
    bool illumos_sizing; /* in place of mthca's */
    bool
        exact_depths; /* grants no more requests than are asked for, and keeps records of no more */
    uint8_t service_level; /* it goes into a doorbell that has room for it, and no further */
    uint64_t user_tag;     /* polling checks it in each CQE, as far as the format has room for it */
};

/* A format's sizing rule alone: what vb_create_qp would grant, or why it would refuse. */
int vb_size_qp(enum vb_format format, enum vb_qp_type type, const struct vb_qp_caps *asked,
               struct vb_qp_shape *shape);
/* The same for a QP on an SRQ, a special one or illumos's sizing. The CQs may be NULL. */
int vb_size_configured_qp(enum vb_format format, const struct vb_qp_config *config,
                          struct vb_qp_shape *shape);

/*
 * For rings that the caller builds: these fill in the sizes, strides and counts of slots, and a
 * user tag that names the rings. The shape must come from the format's sizing rule.
 */
void vb_describe_qp_shape(enum vb_format format, const struct vb_qp_shape *shape,
                          struct vb_create_qp_command *rings);
void vb_describe_srq_shape(enum vb_format format, const struct vb_srq_shape *shape,
                           struct vb_create_qp_command *ring);

/* Waits. */
int vb_create_qp(struct vb_doorbell_page *page, struct vb_qp *qp,
                 const struct vb_qp_config *config);

/*
 * On rings that the caller built and posts to. rings->number may be VB_ANY_NUMBER. With on_srq and
 * the number of a vb_srq, the driver fills in srq_pd, and the rq_ fields. Waits.
 */
int vb_create_qp_on_rings(struct vb_device *device, struct vb_qp *qp,
                          const struct vb_create_qp_command *rings);

/*
 * The driver fills in opcode and number. A move to RESET, like vb_destroy_qp, forgets outstanding
 * requests and removes the QP's unpolled CQEs. All of these wait.
 */
int vb_modify_qp(struct vb_qp *qp, const struct vb_modify_qp_command *change);
int vb_move_qp(struct vb_qp *qp, enum vb_qp_state state); /* with no other attribute */
int vb_query_qp(struct vb_qp *qp, struct vb_qp_report *report);
int vb_destroy_qp(struct vb_qp *qp);

struct vb_full_qp_report {
    struct vb_qp_report attributes;
    struct vb_path_report path; /* with the P_Key index, the timeout, and a UD QP's Q_Key */
    struct vb_path_report alternate_path;
};

/* Three commands, between which the QP may change. Waits. */
int vb_query_qp_fully(struct vb_qp *qp, struct vb_full_qp_report *report);

/* FLUSH_QP, for rings that the caller built; on its own rings the driver sees to that. Waits. */
int vb_flush_qp(struct vb_qp *qp, bool sq, bool rq);

/*
 * Posts a chain, as far as the first request that is refused; *refused, unless NULL, then names it.
 * Receives need any state but RESET. Sends need RTS, or SQD, where they wait, or SQE or ERR, where
 * they are flushed.
 */
int vb_post_send(struct vb_qp *qp, const struct vb_send_wr *chain,
                 const struct vb_send_wr **refused);
int vb_post_receive(struct vb_qp *qp, const struct vb_receive_wr *chain,
                    const struct vb_receive_wr **refused);

/*
 * vb_post_send in two steps, for tests that delay the doorbell or damage a WQE. Staging also works
 * in INIT and RTR. A busy engine may find a staged irdma or mlx4 WQE without a doorbell, so do the
 * damage before time passes.
 */
int vb_stage_send(struct vb_qp *qp, const struct vb_send_wr *chain,
                  const struct vb_send_wr **refused);
void vb_ring_send(struct vb_qp *qp);

/* How many slots lie between the SQ's next and its end, that one included. */
uint32_t vb_slots_to_sq_end(const struct vb_qp *qp);

/* The first slot of the WQE staged last, and a way to give it any raw opcode before its doorbell.
 */
uint8_t *vb_last_wqe(const struct vb_qp *qp);
void vb_replace_last_opcode(struct vb_qp *qp, uint8_t opcode);

#endif
