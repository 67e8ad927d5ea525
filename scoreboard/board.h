/* The scoreboard, its engines, and how a check fails. */
#ifndef VB_SCOREBOARD_BOARD_H
#define VB_SCOREBOARD_BOARD_H

#include "scoreboard/backlog.h"
#include "scoreboard/formats.h"
#include "scoreboard/keys.h"
#include "scoreboard/map.h"
#include "scoreboard/memory.h"
#include "scoreboard/packet.h"
#include "scoreboard/scoreboard.h"

#include <inttypes.h>
#include <sys/queue.h>

#define SB_MAX_MESSAGE_BYTES 0x7fffffffU

/* Fields named ..._at hold a moment: the number of an observation. 0 means never. */
#define SB_STILL UINT64_MAX

struct vb_scoreboard {
    TAILQ_HEAD(, vb_sb_engine) engines;
    struct sb_coverage *coverage;
    uint64_t now;
    bool early_timeouts;
    bool failed;
    char failure[512];
};

struct vb_sb_engine {
    struct vb_scoreboard *board;
    TAILQ_ENTRY(vb_sb_engine) link;
    struct vb_sb_engine_config config;

    TAILQ_HEAD(, sb_qp) qps;
    LIST_HEAD(, sb_cq) cqs;
    LIST_HEAD(, sb_srq) srqs;
    LIST_HEAD(, sb_handle) handles;
    struct sb_map qp_by_number;
    struct sb_map qps_by_peer;
    struct sb_map cq_by_number;
    struct sb_map srq_by_number;
    struct sb_map handle_by_number;
    struct sb_keys keys;
    uint16_t pkeys[VB_SB_PKEYS];

    struct sb_backlog backlog;
    struct sb_memory memory;
    struct sb_owner tables;
    uint64_t quiet_at;
    uint64_t doorbells_arrived_at;
    bool stopped; /* It has raised its fatal interrupt. */
    bool qp_was_fatal;

    char name[];
};

/* What a failure is about. It needs an engine or a QP; the rest is optional. */
struct sb_subject {
    const struct vb_sb_engine *engine;
    const struct sb_qp *qp;
    const struct sb_request *request;
    const struct sb_receive *receive;
    const struct sb_packet *packet;
};

#define SB_ABOUT(...) (&(const struct sb_subject){__VA_ARGS__})

/* How many events of one kind may come, and whether one must. */
struct sb_debt {
    unsigned allowed;
    bool owed;
};

/* Starts an observation. False once a check has failed. */
static inline bool sb_observe(const struct vb_sb_engine *engine)
{
    engine->board->now++;
    return !engine->board->failed;
}

/* True if the engine may not have seen a doorbell that software stored at that moment. */
static inline bool sb_may_be_ringing(const struct vb_sb_engine *engine, uint64_t rung_at)
{
    return rung_at > MAX(engine->doorbells_arrived_at, engine->quiet_at);
}

static inline bool sb_has_table_fault(const struct vb_sb_engine *engine)
{
    return engine->tables.read_failed || engine->tables.write_failed;
}

/* Records the failure unless there is an earlier one. Returns false, for a check to pass on. */
bool sb_fail(const struct sb_subject *about, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

static inline bool sb_expect(const struct sb_subject *about, const char *field, uint64_t seen,
                             uint64_t expected)
{
    return seen == expected ||
           sb_fail(about, "%s is %#" PRIx64 ", expected %#" PRIx64, field, seen, expected);
}

/* A field to compare. */
struct sb_difference {
    const char *field;
    uint64_t seen;
    uint64_t expected;
};

/* Its field is NULL if all agree. */
static inline struct sb_difference sb_first_difference(const struct sb_difference *fields,
                                                       size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fields[i].seen != fields[i].expected)
            return fields[i];
    return (struct sb_difference){0};
}

bool sb_expect_opcode(const struct sb_subject *about, const struct sb_opcode *expected);

/* Writes "a: QP 0x12, send request 0x7 (RDMA write, 64 bytes): ". */
void sb_print_subject(FILE *out, const struct sb_subject *about);

#endif
