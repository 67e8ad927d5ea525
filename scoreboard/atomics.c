#include "scoreboard/atomics.h"

#include "scoreboard/coverage_samples.h"
#include "scoreboard/qp.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#define NOWHERE UINT64_MAX

enum { SAVED_RESULTS = 16 };

struct sb_step {
    TAILQ_ENTRY(sb_step) link;
    uint64_t address;
    uint64_t at;
    uint64_t before;
    uint64_t after;
    bool raced;   /* A plain write came between the atomic's read and this. */
    bool excused; /* It may be that of an atomic that will never be answered. */
};

static uint64_t result_of(const struct sb_atomic *atomic, uint64_t original)
{
    if (!atomic->compares)
        return original + atomic->swap_or_add;
    return original == atomic->compare ? atomic->swap_or_add : original;
}

static bool writes(const struct sb_atomic *atomic, uint64_t original)
{
    return !atomic->compares || original == atomic->compare;
}

/* Where its key led, even if that is gone now. */
static uint64_t address_of(struct sb_atomic *atomic)
{
    struct sb_run run;

    if (sb_find_atomic_run(&atomic->remote, &run))
        atomic->address = run.address;
    return atomic->address;
}

static bool may_have_made(struct sb_atomic *atomic, const struct sb_step *step, uint64_t original)
{
    return step->at > atomic->delivered_at && step->address == address_of(atomic) &&
           (step->raced || step->before == original) && writes(atomic, original) &&
           step->after == result_of(atomic, original);
}

static bool explains(struct sb_atomic *atomic, const struct sb_step *step)
{
    return may_have_made(atomic, step,
                         atomic->compares ? atomic->compare : step->after - atomic->swap_or_add);
}

static void free_step(struct sb_memory *memory, struct sb_step *step)
{
    TAILQ_REMOVE(&memory->steps, step, link);
    free(step);
}

/* ---- Requests ---- */

static void free_atomic(struct sb_atomic *atomic)
{
    struct sb_memory *memory = &atomic->qp->engine->memory;

    if (!atomic->answered) {
        struct sb_step *step = TAILQ_FIRST(&memory->steps);
        while (step && (step->excused || !explains(atomic, step)))
            step = TAILQ_NEXT(step, link);
        if (step)
            step->excused = true;
        TAILQ_REMOVE(&memory->atomics, atomic, engine_link);
    }
    sb_close_buffer(&atomic->remote);
    TAILQ_REMOVE(&atomic->qp->responder.atomics, atomic, link);
    free(atomic);
}

/* An engine keeps only its latest results, and has surely run those that were acknowledged. */
static void forget_old_results(struct sb_responder *responder)
{
    struct sb_atomic *atomic = TAILQ_LAST(&responder->atomics, sb_atomics);

    for (unsigned newer = 0; atomic;) {
        struct sb_atomic *older = TAILQ_PREV(atomic, sb_atomics, link);
        /* Twice as many, since a replay may be on its way out as later ones run. */
        if (atomic->psn < responder->answered_end && ++newer > 2 * SAVED_RESULTS)
            free_atomic(atomic);
        atomic = older;
    }
}

struct sb_atomic *sb_add_atomic(struct sb_qp *qp, const struct sb_packet *packet, int64_t psn)
{
    struct sb_atomic *atomic = sb_allocate(sizeof *atomic);

    forget_old_results(&qp->responder);
    atomic->qp = qp;
    atomic->psn = psn;
    atomic->delivered_at = sb_now(qp);
    atomic->deliveries = 1;
    atomic->compares = packet->opcode->variant == SB_COMPARE;
    atomic->compare = packet->atomic.compare;
    atomic->swap_or_add = packet->atomic.swap_or_add;
    sb_describe_remote(qp, packet, &atomic->remote, &atomic->remote_span, VB_SB_REMOTE_ATOMIC);
    sb_open_buffer(&atomic->remote, &qp->responder);
    atomic->address = NOWHERE;
    address_of(atomic);
    TAILQ_INSERT_TAIL(&qp->responder.atomics, atomic, link);
    TAILQ_INSERT_TAIL(&qp->engine->memory.atomics, atomic, engine_link);
    return atomic;
}

struct sb_atomic *sb_find_atomic(const struct sb_qp *qp, int64_t psn)
{
    struct sb_atomic *atomic = TAILQ_LAST(&qp->responder.atomics, sb_atomics);

    while (atomic && atomic->psn != psn)
        atomic = TAILQ_PREV(atomic, sb_atomics, link);
    return atomic;
}

bool sb_repeat_atomic(struct sb_qp *qp, int64_t psn)
{
    struct sb_atomic *atomic = sb_find_atomic(qp, psn);
    unsigned later = 0;

    if (!atomic)
        return false;
    atomic->deliveries++;
    while ((atomic = TAILQ_NEXT(atomic, link)))
        later++;
    return later < SAVED_RESULTS;
}

void sb_close_atomics(struct sb_qp *qp)
{
    struct sb_atomic *atomic;

    TAILQ_FOREACH (atomic, &qp->responder.atomics, link)
        sb_close_buffer(&atomic->remote);
}

void sb_clear_atomics(struct sb_qp *qp)
{
    for (struct sb_atomic *atomic = TAILQ_FIRST(&qp->responder.atomics), *next; atomic;
         atomic = next) {
        next = TAILQ_NEXT(atomic, link);
        free_atomic(atomic);
    }
}

/* ---- Writes ---- */

static size_t count_steps(const struct sb_memory *memory, uint64_t address)
{
    const struct sb_step *step;
    size_t count = 0;

    TAILQ_FOREACH (step, &memory->steps, link)
        count += step->address == address && !step->excused;
    return count;
}

static bool may_run(struct sb_atomic *atomic)
{
    int64_t missing;

    return atomic->remote_span.mapping &&
           sb_has_landed(&atomic->qp->responder.request_data, atomic->psn + 1, &missing);
}

/* Each atomic runs once, so there are never more steps than atomics that wait. */
static bool has_maker(struct sb_memory *memory, struct sb_step *step, bool allow_race)
{
    size_t needed = count_steps(memory, step->address) + 1;
    size_t waiting = 0;
    bool explained = false;
    struct sb_atomic *atomic;

    TAILQ_FOREACH (atomic, &memory->atomics, engine_link) {
        if (address_of(atomic) != step->address)
            continue;
        if (!explained) {
            step->raced = allow_race && sb_was_overwritten(memory, step->address, SB_ATOMIC_BYTES,
                                                           atomic->delivered_at);
            explained = explains(atomic, step) && may_run(atomic);
        }
        if (++waiting >= needed && explained)
            return true;
    }
    return false;
}

uint32_t sb_land_atomic(struct vb_sb_engine *engine, struct sb_page *page, uint64_t address,
                        const uint8_t *bytes, uint32_t length)
{
    struct sb_memory *memory = &engine->memory;
    uint64_t before;
    uint64_t after;

    if (length < SB_ATOMIC_BYTES || !sb_has_reader(page, address))
        return 0;
    engine->config.read_memory(engine->config.context, address, &before, sizeof before);
    memcpy(&after, bytes, sizeof after);

    struct sb_step step = {.address = address,
                           .at = engine->board->now,
                           .before = le64toh(before),
                           .after = le64toh(after)};
    if (!has_maker(memory, &step, false) && !has_maker(memory, &step, true))
        return 0;
    struct sb_step *kept = memcpy(sb_allocate(sizeof step), &step, sizeof step);
    TAILQ_INSERT_TAIL(&memory->steps, kept, link);
    sb_remember_overwrite(engine, page, address, SB_ATOMIC_BYTES, (struct sb_origin){0});
    return SB_ATOMIC_BYTES;
}

void sb_reject_atomic_write(struct vb_sb_engine *engine, uint64_t address)
{
    struct sb_atomic *atomic;

    TAILQ_FOREACH (atomic, &engine->memory.atomics, engine_link)
        if (address_of(atomic) == address)
            sb_fail(SB_ABOUT(.qp = atomic->qp),
                    "the write at %#" PRIx64 " is not the result of the atomic with PSN %#x or a "
                    "later one, run once, in its turn, on the value in memory",
                    address, sb_wire_psn(atomic->psn));
}

bool sb_fail_atomics(struct vb_sb_engine *engine, uint64_t address, uint32_t length)
{
    struct sb_atomic *atomic;
    bool hit = false;

    TAILQ_FOREACH (atomic, &engine->memory.atomics, engine_link) {
        if (atomic->remote_span.mapping &&
            sb_overlap(address_of(atomic), SB_ATOMIC_BYTES, address, length)) {
            atomic->remote_span.bus_error = true;
            hit = true;
        }
    }
    return hit;
}

/* ---- Answers ---- */

static bool check_value_held(const struct sb_subject *about, const struct sb_atomic *atomic)
{
    uint64_t value = htole64(about->packet->atomic.original);
    struct sb_packet packet = *about->packet;
    struct sb_source source =
        sb_remote_source(atomic->qp, &atomic->remote, atomic->delivered_at, atomic->psn);

    packet.payload = (const uint8_t *)&value;
    packet.length = sizeof value;
    return sb_check_source(SB_ABOUT(.qp = about->qp, .packet = &packet), &source, 0);
}

static bool check_first_answer(const struct sb_subject *about, struct sb_atomic *atomic)
{
    struct sb_responder *responder = &atomic->qp->responder;
    struct sb_memory *memory = &atomic->qp->engine->memory;
    uint64_t original = about->packet->atomic.original;
    uint64_t after = atomic->psn > responder->last_step.psn ? responder->last_step.at : 0;
    struct sb_step *step = TAILQ_FIRST(&memory->steps);

    while (step && (step->at < after || !may_have_made(atomic, step, original)))
        step = TAILQ_NEXT(step, link);
    if (!step && result_of(atomic, original) != original)
        return sb_fail(about,
                       "the original value is %#" PRIx64 ", but in its turn nothing changed that "
                       "to %#" PRIx64,
                       original, result_of(atomic, original));
    if ((!step || step->raced) && !check_value_held(about, atomic))
        return false;
    /* A write that changes nothing may be that of any like it, and so shows no order. */
    if (step && step->before != step->after && atomic->psn > responder->last_step.psn)
        responder->last_step = (struct sb_moment){step->at, atomic->psn};
    if (step)
        free_step(memory, step);
    return true;
}

bool sb_check_atomic_answer(const struct sb_subject *about, struct sb_atomic *atomic)
{
    uint64_t original = about->packet->atomic.original;

    if (!atomic->deliveries--)
        return sb_fail(about, "the atomic is answered more often than it was delivered");
    if (atomic->answered ? !sb_expect(about, "the replayed value", original, atomic->original)
                         : !check_first_answer(about, atomic))
        return false;
    sb_cover_atomic(atomic, original);
    if (!atomic->answered)
        TAILQ_REMOVE(&atomic->qp->engine->memory.atomics, atomic, engine_link);
    atomic->answered = true;
    atomic->original = original;
    sb_close_buffer(&atomic->remote);
    return true;
}

void sb_check_steps_quiet(struct vb_sb_engine *engine)
{
    struct sb_memory *memory = &engine->memory;

    for (struct sb_step *step = TAILQ_FIRST(&memory->steps), *next; step; step = next) {
        struct sb_atomic *atomic = TAILQ_FIRST(&memory->atomics);

        next = TAILQ_NEXT(step, link);
        while (atomic && !explains(atomic, step))
            atomic = TAILQ_NEXT(atomic, engine_link);
        if (!atomic && !step->excused)
            sb_fail(SB_ABOUT(.engine = engine),
                    "an atomic changed %#" PRIx64 " to %#" PRIx64 " at %#" PRIx64
                    ", but no answer accounts for that",
                    step->before, step->after, step->address);
        if (!atomic)
            free_step(memory, step);
    }
}

void sb_forget_steps(struct sb_memory *memory)
{
    for (struct sb_step *step = TAILQ_FIRST(&memory->steps), *next; step; step = next) {
        next = TAILQ_NEXT(step, link);
        free_step(memory, step);
    }
}
