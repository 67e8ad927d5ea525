/* The scoreboard: what verbs and its transports allow, given all that was observed so far.
 *
 * Tell it each observation when it happens. Only their order matters: it knows neither time nor
 * ring layouts. The first one that the rules forbid becomes its failure, and it ignores the rest.
 * It copies what it needs from every argument. Constants have libibverbs' values, where it has one.
 */
#ifndef VB_SCOREBOARD_H
#define VB_SCOREBOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

struct vb_scoreboard;
struct vb_sb_engine; /* One watched engine with its host memory. */

/* ---- The scoreboard and its verdict ---- */

struct vb_scoreboard *vb_sb_create(void);
void vb_sb_destroy(struct vb_scoreboard *board);

/* The first failure, naming the field, both values, the QP and the work request; or NULL. */
const char *vb_sb_failure(const struct vb_scoreboard *board);

/* Fails if anything is left over: a request, completion, response, write or event that is due.
 * Call it when engines and link are idle, no moderated event is held back, and every CQ and event
 * queue has been polled empty: at the end of a test, before its QPs are destroyed, and at any such
 * moment on the way. */
void vb_sb_check_quiet(struct vb_scoreboard *board);

/* For a hang report: prints up to `limit` outstanding requests, a line each, with what each waits
 * for. Returns how many are outstanding. Receives that no message has reached do not count. */
size_t vb_sb_print_outstanding(const struct vb_scoreboard *board, FILE *out, size_t limit);

/* Declares that ACK timeouts may be shorter than a round trip, so that retries can run out with
 * nothing lost. Retransmission alone needs no declaration. */
void vb_sb_allow_early_timeouts(struct vb_scoreboard *board);

/* ---- Engines ---- */

struct vb_sb_engine_config {
    const char *name;
    uint64_t mac;  /* The first byte on the wire is the most significant. */
    uint32_t ipv4; /* Likewise. */
    /* Copies host memory as it is now. The bytes never cross a multiple of 4 KiB. */
    void (*read_memory)(void *context, uint64_t address, void *bytes, size_t length);
    void *context;
};

struct vb_sb_engine *vb_sb_add_engine(struct vb_scoreboard *board,
                                      const struct vb_sb_engine_config *config);

/* The engine was reset: its objects, ranges and requests are gone, and its P_Keys are as at first.
 */
void vb_sb_reset_engine(struct vb_sb_engine *engine);

/* At first entry 0 is 0xffff and the others are 0. Change an entry only while no frame that it
 * concerns is inside the engine. */
enum { VB_SB_PKEYS = 4 };
void vb_sb_set_pkey(struct vb_sb_engine *engine, unsigned index, uint16_t pkey);

/* The engine has taken every doorbell that software has stored so far. Some formats tell it of
 * posted receives, or of polled completions, only by a doorbell. Until this call, or until all is
 * quiet, it need not know of those. */
void vb_sb_doorbells_arrived(struct vb_sb_engine *engine);

/* ---- Control ----
 *
 * Tell of a creation once the engine has accepted it. Other commands race with traffic, so they
 * have a begin (before the engine can see the command) and an end (once it has answered). Before
 * an end, pass on the events that the engine wrote ahead of its answer. Queries aside, an object
 * has one command at a time. */

/* formats.c says what each can express, and where it departs from verbs. */
enum vb_sb_format {
    VB_SB_IRDMA,
    VB_SB_MLX5,
    VB_SB_MLX4,
    VB_SB_TAVOR,
    VB_SB_ARBEL,
    VB_SB_HNS,
    VB_SB_FORMATS,
};

/* ---- Keys and address handles ---- */

enum vb_sb_right {
    VB_SB_LOCAL_WRITE = 1,
    VB_SB_REMOTE_WRITE = 2,
    VB_SB_REMOTE_READ = 4,
    VB_SB_REMOTE_ATOMIC = 8,
    VB_SB_MAY_BIND = 16,
};

/* All but a region are created free, and then only key, kind and pd count. */
enum vb_sb_key_kind { VB_SB_REGION, VB_SB_FAST, VB_SB_WINDOW_1, VB_SB_WINDOW_2 };

struct vb_sb_key {
    uint32_t key; /* Its index, and below that its key byte. */
    enum vb_sb_key_kind kind;
    uint32_t pd;
    unsigned rights;
    bool privileged;
    bool zero_based; /* Its first byte has address 0; start only places that in the first page. */
    uint64_t start;  /* Virtual address; the first page holds it. */
    uint64_t length;
    unsigned page_log;
    const uint64_t *pages; /* The bus address of each page that it touches; NULL if contiguous. */
    uint64_t bus_address;  /* Of the first byte, if it is contiguous. */
};

/* A destroy goes by the key's index alone. It must be refused just while windows are bound. */
void vb_sb_add_key(struct vb_sb_engine *engine, const struct vb_sb_key *key);
void vb_sb_begin_destroy_key(struct vb_sb_engine *engine, uint32_t key);
void vb_sb_end_destroy_key(struct vb_sb_engine *engine, uint32_t key, bool accepted);

/* Where frames go. */
struct vb_sb_address {
    uint64_t mac;
    uint32_t ipv4;
    uint8_t traffic_class;
    uint8_t hop_limit;
};

struct vb_sb_handle {
    uint32_t number;
    uint32_t pd;
    bool any_pd;
    struct vb_sb_address address;
};

/* As in verbs, a handle must outlive the sends that name it. */
void vb_sb_add_handle(struct vb_sb_engine *engine, const struct vb_sb_handle *handle);
void vb_sb_remove_handle(struct vb_sb_engine *engine, uint32_t number); /* After the answer. */

/* ---- CQs ---- */

struct vb_sb_cq {
    uint32_t cqn;
    uint32_t entries; /* The granted size: that many unpolled completions always fit. */
    unsigned event_queue;
};

void vb_sb_add_cq(struct vb_sb_engine *engine, const struct vb_sb_cq *cq);
void vb_sb_remove_cq(struct vb_sb_engine *engine, uint32_t cqn); /* After the answer. */

/* Tell only of a resize that reaches the engine with a size that it supports. Declare the new ring
 * before the begin; after the end, withdraw the ring that the engine no longer has. */
void vb_sb_begin_resize_cq(struct vb_sb_engine *engine, uint32_t cqn, uint32_t entries);
void vb_sb_end_resize_cq(struct vb_sb_engine *engine, uint32_t cqn, bool accepted);

/* After the answer. `period` is in ticks. */
void vb_sb_moderate_cq(struct vb_sb_engine *engine, uint32_t cqn, unsigned count, unsigned period);

/* ---- Shared receive queues ---- */

struct vb_sb_srq {
    uint32_t number;
    enum vb_sb_format format;
    uint32_t pd;
};

void vb_sb_add_srq(struct vb_sb_engine *engine, const struct vb_sb_srq *srq);
void vb_sb_remove_srq(struct vb_sb_engine *engine, uint32_t number); /* After the answer. */

void vb_sb_begin_modify_srq(struct vb_sb_engine *engine, uint32_t number, uint32_t limit);
void vb_sb_end_modify_srq(struct vb_sb_engine *engine, uint32_t number, bool accepted);

/* No modify may race with a query. */
void vb_sb_begin_query_srq(struct vb_sb_engine *engine, uint32_t number);
void vb_sb_end_query_srq(struct vb_sb_engine *engine, uint32_t number, uint32_t limit);

/* ---- QPs ---- */

enum vb_sb_qp_type { VB_SB_RC, VB_SB_UC, VB_SB_UD, VB_SB_QP_TYPES };

struct vb_sb_qp {
    uint32_t qpn; /* A UD QP with number 0 is the SMI QP, and one with number 1 the GSI QP. */
    enum vb_sb_format format;
    enum vb_sb_qp_type type;
    uint32_t pd;
    uint32_t send_cq;
    uint32_t receive_cq;
    bool on_srq;
    uint32_t srq;
    bool privileged;
    bool signal_all;
};

enum vb_sb_qp_state {
    VB_SB_RESET,
    VB_SB_INIT,
    VB_SB_RTR,
    VB_SB_RTS,
    VB_SB_SQD,
    VB_SB_SQE,
    VB_SB_ERR,
};

enum vb_sb_migration { VB_SB_MIGRATED, VB_SB_REARM, VB_SB_ARMED };

/* Which attributes a modify sets. */
enum vb_sb_attribute {
    VB_SB_SET_STATE = 0x1,
    VB_SB_SET_CURRENT_STATE = 0x2,
    VB_SB_SET_NOTIFY_DRAINED = 0x4,
    VB_SB_SET_ACCESS = 0x8,
    VB_SB_SET_PKEY_INDEX = 0x10,
    VB_SB_SET_PORT = 0x20,
    VB_SB_SET_QKEY = 0x40,
    VB_SB_SET_PATH = 0x80, /* path.address */
    VB_SB_SET_MTU = 0x100,
    VB_SB_SET_TIMEOUT = 0x200,
    VB_SB_SET_RETRY_COUNT = 0x400,
    VB_SB_SET_RNR_RETRY = 0x800,
    VB_SB_SET_RECEIVE_PSN = 0x1000,
    VB_SB_SET_MAX_READS_OUT = 0x2000,
    VB_SB_SET_ALTERNATE_PATH = 0x4000, /* All of alternate. */
    VB_SB_SET_MIN_RNR_TIMER = 0x8000,
    VB_SB_SET_SEND_PSN = 0x10000,
    VB_SB_SET_MAX_READS_IN = 0x20000,
    VB_SB_SET_MIGRATION = 0x40000,
    VB_SB_SET_PEER_QPN = 0x100000,
};

/* What a migration exchanges. */
struct vb_sb_path {
    struct vb_sb_address address;
    uint8_t pkey_index;
    uint8_t timeout;
};

struct vb_sb_qp_attributes {
    enum vb_sb_qp_state state;
    enum vb_sb_qp_state current_state; /* Only in a modify, like the port. */
    uint8_t port;
    bool notify_drained;
    bool draining; /* Only in a query's answer. */
    unsigned access;
    uint32_t qkey;
    struct vb_sb_path path;
    struct vb_sb_path alternate;
    enum vb_sb_migration migration;
    uint32_t peer_qpn;
    uint32_t mtu; /* In bytes. */
    uint32_t receive_psn;
    uint32_t send_psn;
    uint8_t max_reads_in;
    uint8_t max_reads_out;
    uint8_t min_rnr_timer;
    uint8_t retry_count;
    uint8_t rnr_retry;
};

void vb_sb_add_qp(struct vb_sb_engine *engine, const struct vb_sb_qp *qp);

/* Like vb_sb_allow_early_timeouts, for one QP until it is reset or destroyed. */
void vb_sb_allow_early_timeouts_on(struct vb_sb_engine *engine, uint32_t qpn);

/* An idle QP's MSN has been put ahead, as if it had taken so many more messages. */
void vb_sb_skip_messages(struct vb_sb_engine *engine, uint32_t qpn, uint32_t count);

/* Tell of illegal moves too: the engine must refuse exactly those. Reaching RESET discards the
 * QP's requests and its unpolled completions, as destroying it does. */
void vb_sb_begin_modify_qp(struct vb_sb_engine *engine, uint32_t qpn, unsigned mask,
                           const struct vb_sb_qp_attributes *attributes);
void vb_sb_end_modify_qp(struct vb_sb_engine *engine, uint32_t qpn, bool accepted);

/* A query is whole: it begins before the command for its first part and ends after the last. */
void vb_sb_begin_query_qp(struct vb_sb_engine *engine, uint32_t qpn);
void vb_sb_end_query_qp(struct vb_sb_engine *engine, uint32_t qpn,
                        const struct vb_sb_qp_attributes *answer);

void vb_sb_begin_destroy_qp(struct vb_sb_engine *engine, uint32_t qpn);
void vb_sb_end_destroy_qp(struct vb_sb_engine *engine, uint32_t qpn);

/* ---- Rings and tables ---- */

/* The owner decides how long a range lives and what a bus error in it may cause. */
enum vb_sb_owner {
    VB_SB_OWNER_ENGINE, /* Contexts, lists, the read table, commands and events. */
    VB_SB_OWNER_QP,     /* SQ, its extension, RQ, their page lists, and the doorbell record. */
    VB_SB_OWNER_CQ,     /* The ring, its page list, and the record or shadow area. */
    VB_SB_OWNER_KEY,    /* A region's page table. */
    VB_SB_OWNER_SRQ,    /* The ring, its page list, and the record or index ring. */
};

enum vb_sb_direction { VB_SB_ENGINE_READS = 1, VB_SB_ENGINE_WRITES = 2 };

struct vb_sb_range {
    enum vb_sb_owner owner;
    uint32_t number; /* The owner's number, or the key. It must have been added. */
    unsigned directions;
    uint64_t address;
    uint64_t length;
    bool is_page_list; /* Of a ring. A bus error in it counts as one in the engine's tables. */
};

/* The range lasts until its owner is destroyed or the engine is reset. */
void vb_sb_declare_range(struct vb_sb_engine *engine, const struct vb_sb_range *range);

/* Ends it sooner. Owner, number and address say which. */
void vb_sb_withdraw_range(struct vb_sb_engine *engine, const struct vb_sb_range *range);

/* ---- Work requests ----
 *
 * Tell of a request that the driver accepts before any cycle in which the engine could see it. A
 * receive must be in its ring, and any doorbell for it stored, by the next cycle. Ids must differ
 * among a queue's outstanding requests. Software leaves a request's buffers and address vector
 * alone until it, or a later one, is polled. */

enum vb_sb_operation {
    VB_SB_WRITE,
    VB_SB_WRITE_IMMEDIATE,
    VB_SB_SEND,
    VB_SB_SEND_IMMEDIATE,
    VB_SB_READ,
    VB_SB_COMPARE_SWAP,
    VB_SB_FETCH_ADD,
    VB_SB_LOCAL_INVALIDATE,
    VB_SB_BIND,
    VB_SB_SEND_INVALIDATE,
    VB_SB_READ_INVALIDATE, /* A read that then invalidates the key of its first SGE. */
    VB_SB_FAST_REGISTER,
    VB_SB_NOP, /* Unless it is signalled itself or flushable, it is padding, and ignored. */
    VB_SB_OPERATIONS,
};

struct vb_sb_sge {
    uint64_t address;
    uint32_t length;
    uint32_t key;
};

/* Where a UD send goes. */
struct vb_sb_destination {
    bool by_handle; /* The WQE has no MAC. A LID is the number of a handle. */
    uint32_t handle;
    /* With by_handle: the WQE has a GID, so the handle gives only the MAC, and `address` the rest.
     * Handle 0 then stands for the low 16 bits of the IPv4 address. */
    bool has_gid;
    struct vb_sb_address address; /* One that is not IPv4 is a malformed WQE. */
    uint32_t qpn;
    uint32_t qkey;
    /* Unless its length is 0, the address vector in memory that the engine reads the above from.
     * Do not declare it. */
    struct vb_sb_sge vector;
};

struct vb_sb_bind {
    uint32_t key;             /* The window's index, with the key byte that it is to take. */
    enum vb_sb_key_kind kind; /* The type that the WQE names. */
    uint32_t parent;
    unsigned rights;
    bool zero_based;
    uint64_t start; /* An address of the parent. */
    uint64_t length;
};

struct vb_sb_registration {
    /* As the engine will have it, with any rights that the format adds. Kind, pd and privileged
     * do not count. */
    struct vb_sb_key key;
    /* The page list, which the engine may read until the key is invalidated. Do not declare it. */
    uint64_t list_address;
    uint64_t list_bytes;
};

struct vb_sb_send {
    uint64_t id;
    enum vb_sb_operation operation;
    bool signalled;
    bool solicited;
    bool fence;         /* It waits for earlier reads and atomics. */
    bool local_fence;   /* It waits until all earlier requests have completed. */
    bool malformed;     /* The test spoiled the WQE: it must end in a local QP operation error. */
    uint32_t immediate; /* As a number: its most significant byte is first on the wire. */
    uint64_t remote_address;
    uint32_t remote_key;
    const struct vb_sb_sge *sges;
    size_t sge_count;
    const void *inline_data; /* If not NULL, the payload; the SGEs are then ignored. */
    size_t inline_length;

    /* Each of these counts only for the operations that need it. */
    bool flushable; /* A NOP that is a request like any other, though unsignalled. */
    uint64_t compare;
    uint64_t swap_or_add;
    uint32_t invalidate_key; /* Of a local invalidate or a send with invalidate. */
    struct vb_sb_destination destination;
    struct vb_sb_bind bind;
    struct vb_sb_registration registration;
};

struct vb_sb_receive {
    uint64_t id;
    bool malformed;
    const struct vb_sb_sge *sges;
    size_t sge_count;
};

void vb_sb_post_send(struct vb_sb_engine *engine, uint32_t qpn, const struct vb_sb_send *send);
void vb_sb_post_receive(struct vb_sb_engine *engine, uint32_t qpn,
                        const struct vb_sb_receive *receive);
void vb_sb_post_srq_receive(struct vb_sb_engine *engine, uint32_t number,
                            const struct vb_sb_receive *receive);

/* ---- Completions and events ---- */

enum vb_sb_status {
    VB_SB_SUCCESS = 0,
    VB_SB_LOCAL_LENGTH = 1,
    VB_SB_LOCAL_QP_OPERATION = 2,
    VB_SB_LOCAL_PROTECTION = 4,
    VB_SB_FLUSHED = 5,
    VB_SB_WINDOW_BIND = 6,
    VB_SB_BAD_RESPONSE = 7,
    VB_SB_LOCAL_ACCESS = 8,
    VB_SB_REMOTE_INVALID_REQUEST = 9,
    VB_SB_REMOTE_ACCESS = 10,
    VB_SB_REMOTE_OPERATION = 11,
    VB_SB_RETRY_EXCEEDED = 12,
    VB_SB_RNR_RETRY_EXCEEDED = 13,
    VB_SB_FATAL = 19,
    VB_SB_GENERAL = 21,
};

enum vb_sb_completed {
    VB_SB_COMPLETED_SEND = 0,
    VB_SB_COMPLETED_WRITE = 1,
    VB_SB_COMPLETED_READ = 2, /* With or without invalidate. */
    VB_SB_COMPLETED_COMPARE_SWAP = 3,
    VB_SB_COMPLETED_FETCH_ADD = 4,
    VB_SB_COMPLETED_BIND = 5,
    VB_SB_COMPLETED_LOCAL_INVALIDATE = 6,
    VB_SB_COMPLETED_FAST_REGISTER = 64,
    VB_SB_COMPLETED_NOP = 65,
    VB_SB_COMPLETED_RECEIVE = 128,
    VB_SB_COMPLETED_RECEIVE_WRITE_IMMEDIATE = 129,
};

struct vb_sb_completion {
    uint64_t id;
    uint32_t qpn;
    bool is_receive; /* Which queue it comes from; needed with an error too. */
    enum vb_sb_status status;
    /* As in verbs, the rest counts only on success, and length only for reads, atomics and
     * receives. */
    enum vb_sb_completed opcode;
    uint32_t length;
    bool has_immediate;
    uint32_t immediate;
    bool has_invalidated;
    uint32_t invalidated_key;

    /* These are for UD receives. The deviation table says which formats give the last two. */
    bool has_grh;
    uint32_t source_qpn;
    uint16_t pkey_index; /* Only on the GSI QP. */
    uint64_t source_mac;
};

enum vb_sb_event {
    VB_SB_EVENT_COMPLETION, /* The number is a CQ's. */
    VB_SB_EVENT_CQ_ERROR,
    VB_SB_EVENT_QP_FAILED, /* The number is a QP's. The cause is in a completion. */
    VB_SB_EVENT_QP_FATAL,
    VB_SB_EVENT_QP_REQUEST_ERROR,
    VB_SB_EVENT_QP_ACCESS_ERROR,
    VB_SB_EVENT_ESTABLISHED,
    VB_SB_EVENT_MIGRATED,
    VB_SB_EVENT_MIGRATION_ERROR,
    VB_SB_EVENT_SQ_FAILED,
    VB_SB_EVENT_SQ_DRAINED,
    VB_SB_EVENT_LAST_WQE,
    VB_SB_EVENT_SRQ_LIMIT, /* The number is an SRQ's. */
    VB_SB_EVENT_SRQ_ERROR,
    VB_SB_EVENT_ENGINE_FATAL, /* The fatal interrupt; it has no number. */
};

/* Tell of an arm before its doorbell. */
void vb_sb_arm_cq(struct vb_sb_engine *engine, uint32_t cqn, bool solicited_only);
void vb_sb_polled(struct vb_sb_engine *engine, uint32_t cqn,
                  const struct vb_sb_completion *completion);

/* `queue` is the event queue that held it; 0 for the fatal interrupt. Before the removal of a CQ,
 * pass on what its event queue holds. */
void vb_sb_event(struct vb_sb_engine *engine, unsigned queue, enum vb_sb_event event,
                 uint32_t number);

/* ---- The wire ----
 *
 * Frames are whole, from the Ethernet header to the ICRC. A frame is sent when its last beat
 * leaves the engine, and delivered when the engine takes its last beat. Delivered frames may come
 * from anywhere: another engine, this one, or the test. */

void vb_sb_frame_sent(struct vb_sb_engine *engine, const uint8_t *frame, size_t length);
void vb_sb_frame_delivered(struct vb_sb_engine *engine, const uint8_t *frame, size_t length);

/* The link drops, corrupts, duplicates, reorders or holds back this frame, given as it was sent. */
void vb_sb_link_fault(struct vb_scoreboard *board, const uint8_t *frame, size_t length);

/* ---- Host memory ---- */

/* A read burst, best when memory takes its address. */
void vb_sb_dma_read(struct vb_sb_engine *engine, uint64_t address, size_t length);

/* A run of strobed bytes, as short or long as suits, just BEFORE it commits: read_memory must
 * still give the old bytes. */
void vb_sb_dma_write(struct vb_sb_engine *engine, uint64_t address, const uint8_t *bytes,
                     size_t length);

/* These bytes or whole beats did not move, and the engine is going to get a bus error. */
void vb_sb_dma_failed(struct vb_sb_engine *engine, bool is_write, uint64_t address, size_t length);

#endif
