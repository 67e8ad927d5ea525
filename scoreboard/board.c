#include "scoreboard/board.h"

#include "scoreboard/atomics.h"
#include "scoreboard/coverage_model.h"
#include "scoreboard/cq.h"
#include "scoreboard/qp.h"
#include "scoreboard/srq.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const uint16_t first_pkeys[VB_SB_PKEYS] = {0xffff};

struct vb_scoreboard *vb_sb_create(void)
{
    struct vb_scoreboard *board = sb_allocate(sizeof *board);
    TAILQ_INIT(&board->engines);
    board->coverage = sb_create_coverage();
    return board;
}

struct vb_sb_engine *vb_sb_add_engine(struct vb_scoreboard *board,
                                      const struct vb_sb_engine_config *config)
{
    size_t name_bytes = strlen(config->name) + 1;
    struct vb_sb_engine *engine = sb_allocate(sizeof *engine + name_bytes);

    engine->board = board;
    engine->config = *config;
    memcpy(engine->name, config->name, name_bytes);
    TAILQ_INIT(&engine->qps);
    STAILQ_INIT(&engine->backlog.packets);
    sb_init_memory(&engine->memory);
    memcpy(engine->pkeys, first_pkeys, sizeof first_pkeys);
    TAILQ_INSERT_TAIL(&board->engines, engine, link);
    return engine;
}

void vb_sb_reset_engine(struct vb_sb_engine *engine)
{
    while (!TAILQ_EMPTY(&engine->qps))
        sb_free_qp(TAILQ_FIRST(&engine->qps));
    while (!LIST_EMPTY(&engine->cqs))
        sb_free_cq(engine, LIST_FIRST(&engine->cqs));
    while (!LIST_EMPTY(&engine->srqs))
        sb_free_srq(LIST_FIRST(&engine->srqs));
    sb_free_keys(engine);
    sb_free_handles(engine);
    sb_forget_steps(&engine->memory);
    sb_free_ranges(engine, &engine->tables);

    sb_map_free(&engine->qp_by_number);
    sb_map_free(&engine->qps_by_peer);
    sb_map_free(&engine->cq_by_number);
    sb_map_free(&engine->srq_by_number);
    sb_free_memory(&engine->memory);
    sb_clear_backlog(&engine->backlog);
    memcpy(engine->pkeys, first_pkeys, sizeof first_pkeys);
    engine->stopped = false;
    engine->qp_was_fatal = false;
}

void vb_sb_set_pkey(struct vb_sb_engine *engine, unsigned index, uint16_t pkey)
{
    if (index < VB_SB_PKEYS)
        engine->pkeys[index] = pkey;
    else
        sb_fail(SB_ABOUT(.engine = engine), "the P_Key table has no entry %u", index);
}

void vb_sb_doorbells_arrived(struct vb_sb_engine *engine)
{
    if (sb_observe(engine))
        engine->doorbells_arrived_at = engine->board->now;
}

void vb_sb_destroy(struct vb_scoreboard *board)
{
    if (!board)
        return;
    struct vb_sb_engine *engine = TAILQ_FIRST(&board->engines);
    while (engine) {
        struct vb_sb_engine *next = TAILQ_NEXT(engine, link);
        vb_sb_reset_engine(engine);
        free(engine);
        engine = next;
    }
    free(board->coverage);
    free(board);
}

void vb_sb_allow_early_timeouts(struct vb_scoreboard *board)
{
    board->early_timeouts = true;
}

const char *vb_sb_failure(const struct vb_scoreboard *board)
{
    return board->failed ? board->failure : NULL;
}

static const struct vb_sb_engine *engine_of(const struct sb_subject *about)
{
    return about->qp ? about->qp->engine : about->engine;
}

void sb_print_subject(FILE *out, const struct sb_subject *about)
{
    const struct sb_request *request = about->request;

    fputs(engine_of(about)->name, out);
    if (about->qp)
        fprintf(out, ": QP %#x", about->qp->config.qpn);
    if (request)
        fprintf(out, ", send request %#" PRIx64 " (%s, %" PRIu64 " bytes)", request->id,
                request->operation->name, request->length);
    if (about->receive)
        fprintf(out, ", receive %#" PRIx64, about->receive->id);
    if (about->packet)
        fprintf(out, ", %s with PSN %#x", about->packet->opcode->name, about->packet->psn);
    fputs(": ", out);
}

bool sb_fail(const struct sb_subject *about, const char *format, ...)
{
    struct vb_scoreboard *board = engine_of(about)->board;
    if (board->failed)
        return false;
    board->failed = true;

    FILE *out = fmemopen(board->failure, sizeof board->failure - 1, "w");
    if (!out)
        return false;
    va_list arguments;
    va_start(arguments, format);
    sb_print_subject(out, about);
    vfprintf(out, format, arguments);
    va_end(arguments);
    fclose(out);
    return false;
}

bool sb_expect_opcode(const struct sb_subject *about, const struct sb_opcode *expected)
{
    const struct sb_opcode *seen = about->packet->opcode;
    return seen == expected ||
           sb_fail(about, "opcode is %s, expected %s", seen->name, expected->name);
}
