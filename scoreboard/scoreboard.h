/* The scoreboard: what verbs and the RC transport allow, given all that was observed so far.
 *
 * Tell it each observation when it happens. Only their order matters: it knows neither time nor
 * ring layouts. The first one that the rules forbid becomes its failure, and it ignores the rest.
 * It copies what it needs from every argument. Constants have libibverbs' values. */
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
 * Call it when engines and link are idle and every CQ and event queue has been polled empty: at
 * the end of a test, before its QPs are destroyed, and at any such moment on the way. */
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

/* The engine was reset: its objects, ranges and requests are gone. */
void vb_sb_reset_engine(struct vb_sb_engine *engine);

/* ---- Control ----
 *
 * Tell of a creation once the engine has accepted it. Other commands race with traffic, so they
 * have a begin (before the engine can see the command) and an end (once it has answered). Before
 * an end, pass on the events that the engine wrote ahead of its answer. Queries aside, an object
 * has one command at a time. */

enum vb_sb_format { VB_SB_IRDMA, VB_SB_MLX5, VB_SB_FORMATS };

enum vb_sb_right { VB_SB_LOCAL_WRITE = 1, VB_SB_REMOTE_WRITE = 2, VB_SB_REMOTE_READ = 4 };

struct vb_sb_key {
    uint32_t key; /* With its key byte. */
    uint32_t pd;
    unsigned rights;
    uint64_t start; /* Virtual address; the first page holds it. */
    uint64_t length;
    unsigned page_log;
    const uint64_t *pages; /* The bus address of each page that the region touches. */
};

void vb_sb_add_key(struct vb_sb_engine *engine, const struct vb_sb_key *key);
void vb_sb_begin_destroy_key(struct vb_sb_engine *engine, uint32_t key);
void vb_sb_end_destroy_key(struct vb_sb_engine *engine, uint32_t key);

/* `entries` is the granted size: that many unpolled completions always fit. */
void vb_sb_add_cq(struct vb_sb_engine *engine, uint32_t cqn, uint32_t entries);
void vb_sb_remove_cq(struct vb_sb_engine *engine, uint32_t cqn); /* After the answer. */

struct vb_sb_qp {
    uint32_t qpn;
    enum vb_sb_format format;
    uint32_t pd;
    uint32_t send_cq;
    uint32_t receive_cq;
};

enum vb_sb_qp_state { VB_SB_RESET, VB_SB_INIT, VB_SB_RTR, VB_SB_RTS, VB_SB_ERR = 6 };

/* Which attributes a modify sets. These are the bits of the engine's MODIFY_QP command. */
enum vb_sb_attribute {
    VB_SB_SET_STATE = 0x001,
    VB_SB_SET_ACCESS = 0x002,
    VB_SB_SET_PATH = 0x004,
    VB_SB_SET_RECEIVE_PSN = 0x008,
    VB_SB_SET_MAX_READS_IN = 0x010,
    VB_SB_SET_MIN_RNR_TIMER = 0x020,
    VB_SB_SET_SEND_PSN = 0x040,
    VB_SB_SET_TIMEOUT = 0x080,
    VB_SB_SET_RETRY_COUNT = 0x100,
    VB_SB_SET_RNR_RETRY = 0x200,
    VB_SB_SET_MAX_READS_OUT = 0x400,
};

struct vb_sb_path {
    uint64_t peer_mac;
    uint32_t peer_ipv4;
    uint32_t peer_qpn;
    uint32_t mtu; /* In bytes. */
    uint8_t traffic_class;
    uint8_t hop_limit;
};

struct vb_sb_qp_attributes {
    enum vb_sb_qp_state state;
    unsigned access;
    struct vb_sb_path path;
    uint32_t receive_psn;
    uint32_t send_psn;
    uint8_t max_reads_in;
    uint8_t max_reads_out;
    uint8_t min_rnr_timer;
    uint8_t timeout;
    uint8_t retry_count;
    uint8_t rnr_retry;
};

void vb_sb_add_qp(struct vb_sb_engine *engine, const struct vb_sb_qp *qp);

/* Like vb_sb_allow_early_timeouts, for one QP until it is reset or destroyed. */
void vb_sb_allow_early_timeouts_on(struct vb_sb_engine *engine, uint32_t qpn);

/* Tell of illegal moves too: the engine must refuse exactly those. Reaching RESET discards the
 * QP's requests and its unpolled completions, as destroying it does. */
void vb_sb_begin_modify_qp(struct vb_sb_engine *engine, uint32_t qpn, unsigned mask,
                           const struct vb_sb_qp_attributes *attributes);
void vb_sb_end_modify_qp(struct vb_sb_engine *engine, uint32_t qpn, bool accepted);

/* Of the answer's path, only peer_qpn and mtu are compared. */
void vb_sb_begin_query_qp(struct vb_sb_engine *engine, uint32_t qpn);
void vb_sb_end_query_qp(struct vb_sb_engine *engine, uint32_t qpn,
                        const struct vb_sb_qp_attributes *answer);

void vb_sb_begin_destroy_qp(struct vb_sb_engine *engine, uint32_t qpn);
void vb_sb_end_destroy_qp(struct vb_sb_engine *engine, uint32_t qpn);

/* ---- Rings and tables ---- */

/* The owner decides how long a range lives and what a bus error in it may cause. */
enum vb_sb_owner {
    VB_SB_OWNER_ENGINE, /* Contexts, lists, the read table, commands and events. */
    VB_SB_OWNER_QP,     /* SQ, RQ and doorbell record. */
    VB_SB_OWNER_CQ,     /* The ring, and the record or shadow area. */
    VB_SB_OWNER_KEY,    /* The page table. */
};

enum vb_sb_direction { VB_SB_ENGINE_READS = 1, VB_SB_ENGINE_WRITES = 2 };

struct vb_sb_range {
    enum vb_sb_owner owner;
    uint32_t number; /* The owner's QP number, CQ number or key. It must have been added. */
    unsigned directions;
    uint64_t address;
    uint64_t length;
};

/* The range lasts until its owner is destroyed or the engine is reset. */
void vb_sb_declare_range(struct vb_sb_engine *engine, const struct vb_sb_range *range);

/* ---- Work requests ----
 *
 * Tell of a request that the driver accepts before any cycle in which the engine could see it. A
 * receive must be in its ring by the next cycle. Ids must differ among a queue's outstanding
 * requests. Software leaves a request's buffers alone until it, or a later one, is polled. */

enum vb_sb_operation {
    VB_SB_WRITE,
    VB_SB_WRITE_IMMEDIATE,
    VB_SB_SEND,
    VB_SB_SEND_IMMEDIATE,
    VB_SB_READ,
};

struct vb_sb_sge {
    uint64_t address;
    uint32_t length;
    uint32_t key;
};

struct vb_sb_send {
    uint64_t id;
    enum vb_sb_operation operation;
    bool signalled;
    bool solicited;
    bool fence;
    bool malformed;     /* The test spoiled the WQE: it must end in a local QP operation error. */
    uint32_t immediate; /* As a number: its most significant byte is first on the wire. */
    uint64_t remote_address;
    uint32_t remote_key;
    const struct vb_sb_sge *sges;
    size_t sge_count;
    const void *inline_data; /* If not NULL, the payload; the SGEs are then ignored. */
    size_t inline_length;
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

/* ---- Completions and events ---- */

enum vb_sb_status {
    VB_SB_SUCCESS = 0,
    VB_SB_LOCAL_LENGTH = 1,
    VB_SB_LOCAL_QP_OPERATION = 2,
    VB_SB_LOCAL_PROTECTION = 4,
    VB_SB_FLUSHED = 5,
    VB_SB_BAD_RESPONSE = 7,
    VB_SB_REMOTE_INVALID_REQUEST = 9,
    VB_SB_REMOTE_ACCESS = 10,
    VB_SB_REMOTE_OPERATION = 11,
    VB_SB_RETRY_EXCEEDED = 12,
    VB_SB_RNR_RETRY_EXCEEDED = 13,
    VB_SB_FATAL = 19,
};

enum vb_sb_completed {
    VB_SB_COMPLETED_SEND = 0,
    VB_SB_COMPLETED_WRITE = 1,
    VB_SB_COMPLETED_READ = 2,
    VB_SB_COMPLETED_RECEIVE = 128,
    VB_SB_COMPLETED_RECEIVE_WRITE_IMMEDIATE = 129,
};

struct vb_sb_completion {
    uint64_t id;
    uint32_t qpn;
    bool is_receive; /* Which queue it comes from; needed with an error too. */
    enum vb_sb_status status;
    /* As in verbs, the rest counts only on success, and length only for reads and receives. */
    enum vb_sb_completed opcode;
    uint32_t length;
    bool has_immediate;
    uint32_t immediate;
};

enum vb_sb_event {
    VB_SB_EVENT_COMPLETION, /* The number is a CQ's. */
    VB_SB_EVENT_CQ_ERROR,
    VB_SB_EVENT_QP_FAILED, /* The number is a QP's. The cause is in a completion. */
    VB_SB_EVENT_QP_FATAL,
    VB_SB_EVENT_QP_REQUEST_ERROR,
    VB_SB_EVENT_QP_ACCESS_ERROR,
    VB_SB_EVENT_ENGINE_FATAL, /* The fatal interrupt; it has no number. */
};

/* Tell of an arm before its doorbell. */
void vb_sb_arm_cq(struct vb_sb_engine *engine, uint32_t cqn, bool solicited_only);
void vb_sb_polled(struct vb_sb_engine *engine, uint32_t cqn,
                  const struct vb_sb_completion *completion);
void vb_sb_event(struct vb_sb_engine *engine, enum vb_sb_event event, uint32_t number);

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
