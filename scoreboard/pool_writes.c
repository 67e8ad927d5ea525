/* What is written into open receives, against the messages that have a claim on them. */
#include "scoreboard/pool.h"
#include "scoreboard/qp.h"

#include <stdlib.h>
#include <string.h>

/* Bytes of an open receive, hung on their page. */
struct sb_opening {
    TAILQ_ENTRY(sb_opening) page_link;
    struct sb_opening *next; /* Of the same receive. */
    struct sb_page *page;
    struct sb_pool *pool;
    struct sb_receive *receive;
    struct sb_run run;
    uint64_t offset;
};

struct sb_resend {
    struct sb_resend *next;
    uint64_t offset;
    uint32_t length;
    uint8_t bytes[];
};

/* ---- The bytes of a claim ---- */

/* A datagram leaves alone the part of the GRH that an IPv4 header does not fill. */
static uint64_t first_byte(const struct sb_message *message)
{
    return message->claim.qp->config.type == VB_SB_UD ? SB_GRH_BYTES - SB_IP_HEADER_BYTES : 0;
}

static uint64_t end_byte(const struct sb_message *message)
{
    return message->kind == SB_SEND ? message->length : 0;
}

void sb_add_claim_bytes(struct sb_message *message, const uint8_t *bytes, uint32_t length)
{
    struct sb_claim *claim = &message->claim;
    struct sb_pool *pool = claim->qp->pool;
    uint64_t end = message->length + length;

    if (!length)
        return;
    if (end > claim->capacity) {
        claim->capacity = MAX(end, 2 * claim->capacity);
        claim->bytes = sb_enlarge(claim->bytes, message->length, claim->capacity);
    }
    memcpy(claim->bytes + message->length, bytes, length);
    if (end > pool->reach) {
        pool->reach = 2 * end;
        sb_extend_openings(pool);
    }
}

static bool has_bytes(const struct sb_message *message, uint64_t offset, const uint8_t *bytes,
                      uint64_t length)
{
    if (offset < first_byte(message) || offset + length > end_byte(message))
        return false;
    if (memcmp(message->claim.bytes + offset, bytes, length) == 0)
        return true;
    for (const struct sb_resend *copy = message->claim.resends; copy; copy = copy->next)
        if (offset >= copy->offset && offset + length <= copy->offset + copy->length &&
            memcmp(copy->bytes + (offset - copy->offset), bytes, length) == 0)
            return true;
    return false;
}

void sb_add_claim_resend(struct sb_message *message, const struct sb_packet *packet, int64_t psn)
{
    uint64_t offset = (uint64_t)(psn - message->first_psn) * message->claim.qp->attributes.mtu;

    if (!packet->length || has_bytes(message, offset, packet->payload, packet->length))
        return;
    struct sb_resend *copy = sb_allocate(sizeof *copy + packet->length);
    *copy = (struct sb_resend){message->claim.resends, offset, packet->length};
    memcpy(copy->bytes, packet->payload, packet->length);
    message->claim.resends = copy;
}

void sb_free_claim_bytes(struct sb_message *message)
{
    struct sb_claim *claim = &message->claim;

    if (claim->guess)
        claim->guess->guess = NULL;
    free(claim->bytes);
    while (claim->resends) {
        struct sb_resend *copy = claim->resends;
        claim->resends = copy->next;
        free(copy);
    }
}

static void pair(struct sb_receive *receive, struct sb_message *message)
{
    if (receive->guess == message)
        return;
    if (receive->guess)
        receive->guess->claim.guess = NULL;
    if (message->claim.guess)
        message->claim.guess->guess = NULL;
    receive->guess = message;
    message->claim.guess = receive;
    message->claim.verified = 0;
}

/* ---- Openings ---- */

void sb_open_receive(struct sb_pool *pool, struct sb_receive *receive)
{
    struct sb_run run;

    while (receive->opened_end < pool->reach) {
        if (!sb_find_run(&receive->buffer, receive->opened_end, SB_PAGE_BYTES, &run)) {
            if (receive->opened_end >= SB_GRH_BYTES - SB_IP_HEADER_BYTES)
                return;
            receive->opened_end++; /* A datagram starts after these bytes. */
            continue;
        }
        struct sb_opening *opening = sb_allocate(sizeof *opening);
        *opening =
            (struct sb_opening){.next = receive->openings,
                                .page = sb_need_page(&pool->user.engine->memory, run.address),
                                .pool = pool,
                                .receive = receive,
                                .run = run,
                                .offset = receive->opened_end};
        TAILQ_INSERT_TAIL(&opening->page->openings, opening, page_link);
        receive->openings = opening;
        receive->opened_end += run.length;
        run.span->placed = true;
    }
}

void sb_extend_openings(struct sb_pool *pool)
{
    struct sb_receive *receive = TAILQ_FIRST(&pool->receives);

    for (size_t i = 0; i < pool->open; i++, receive = TAILQ_NEXT(receive, link))
        sb_open_receive(pool, receive);
}

void sb_close_receive(struct sb_pool *pool, struct sb_receive *receive)
{
    while (receive->openings) {
        struct sb_opening *opening = receive->openings;
        receive->openings = opening->next;
        TAILQ_REMOVE(&opening->page->openings, opening, page_link);
        sb_free_page_if_unused(&pool->user.engine->memory, opening->page);
        free(opening);
    }
    if (receive->guess)
        receive->guess->claim.guess = NULL;
    free(receive->bytes);
    free(receive->written);
    receive->guess = NULL;
    receive->bytes = receive->written = NULL;
    receive->capacity = receive->opened_end = 0;
}

/* ---- Writes ---- */

struct write {
    uint64_t offset;
    const uint8_t *bytes;
    uint32_t length;
    bool again; /* It lands on bytes that were written before. */
};

static int64_t psn_at(const struct sb_message *message, uint64_t offset)
{
    uint32_t mtu = message->claim.qp->attributes.mtu;
    return message->first_psn + (mtu ? (int64_t)(offset / mtu) : 0);
}

static bool may_write(const struct sb_message *message, const struct write *write)
{
    const struct sb_qp *qp = message->claim.qp;

    if (!has_bytes(message, write->offset, write->bytes, write->length) || qp->life.stopped ||
        qp->life.gave_back_receives)
        return false;
    /* Only UC uses a receive again, and only RC holds a message up behind another. */
    if (write->again && qp->config.type != VB_SB_UC)
        return false;
    return qp->config.type != VB_SB_RC ||
           sb_is_placed(&qp->responder.request_data, psn_at(message, write->offset));
}

/* Claims are mostly written in their order, so the search goes on from the last one found. */
static struct sb_message *find_writer(struct sb_pool *pool, const struct write *write)
{
    struct sb_message *start = pool->next_guess ? pool->next_guess : TAILQ_FIRST(&pool->claims);
    struct sb_message *message = start;

    while (message) {
        struct sb_message *next = TAILQ_NEXT(message, claim.pool_link);
        if (may_write(message, write)) {
            pool->next_guess = next;
            return message;
        }
        message = next ? next : TAILQ_FIRST(&pool->claims);
        if (message == start)
            break;
    }
    return NULL;
}

static bool any_written(const struct sb_receive *receive, uint64_t offset, uint64_t end)
{
    end = MIN(end, receive->capacity);
    return offset < end && memchr(receive->written + offset, true, end - offset);
}

static void record(struct sb_receive *receive, const struct write *write)
{
    uint64_t end = write->offset + write->length;

    if (end > receive->capacity) {
        size_t capacity = MAX(receive->guess->length, 2 * receive->capacity);
        receive->bytes = sb_enlarge(receive->bytes, receive->capacity, capacity);
        receive->written = sb_enlarge(receive->written, receive->capacity, capacity);
        receive->capacity = capacity;
    }
    memcpy(receive->bytes + write->offset, write->bytes, write->length);
    memset(receive->written + write->offset, true, write->length);
}

/* Receives may share a buffer, so the likeliest reading of a write is tried on them all first. */
enum reading { GOES_ON, FITS_ANOTHER, OVERWRITES, READINGS };

static uint32_t land_in(struct sb_opening *opening, enum reading reading, uint64_t address,
                        const uint8_t *bytes, uint32_t length)
{
    struct sb_receive *receive = opening->receive;
    struct write write = {opening->offset + (address - opening->run.address), bytes,
                          sb_bytes_from(&opening->run, address, length), reading == OVERWRITES};

    if (!write.length || !opening->run.span->mapping ||
        write.again != any_written(receive, write.offset, write.offset + write.length))
        return 0;
    struct sb_message *message = receive->guess;
    if (!message || !may_write(message, &write))
        message = message && reading == GOES_ON ? NULL : find_writer(opening->pool, &write);
    if (!message)
        return 0;
    pair(receive, message);
    record(receive, &write);
    opening->pool->taken_end = MAX(opening->pool->taken_end, receive->number + 1);
    return write.length;
}

uint32_t sb_land_in_pool(struct vb_sb_engine *engine, struct sb_page *page, uint64_t address,
                         const uint8_t *bytes, uint32_t length)
{
    struct sb_opening *opening;

    for (enum reading reading = GOES_ON; reading < READINGS; reading++) {
        TAILQ_FOREACH (opening, &page->openings, page_link) {
            uint32_t part = land_in(opening, reading, address, bytes, length);
            if (!part)
                continue;
            const struct sb_message *message = opening->receive->guess;
            uint64_t offset = opening->offset + (address - opening->run.address);
            struct sb_origin origin = {&message->claim.qp->responder.request_data,
                                       psn_at(message, offset)};
            sb_remember_overwrite(engine, page, address, part, origin);
            return part;
        }
    }
    return 0;
}

void sb_reject_pool_write(struct vb_sb_engine *engine, const struct sb_page *page, uint64_t address)
{
    const struct sb_opening *opening;

    TAILQ_FOREACH (opening, &page->openings, page_link) {
        if (!sb_bytes_from(&opening->run, address, 1))
            continue;
        uint64_t offset = opening->offset + (address - opening->run.address);
        const char *reason = "no message that may take it has these bytes there";
        if (!opening->run.span->mapping)
            reason = "its key was destroyed or invalidated, or the work had ended";
        else if (any_written(opening->receive, offset, offset + 1))
            reason = "it was written there before";
        sb_fail(
            SB_ABOUT(.engine = engine, .qp = opening->pool->user.qp, .receive = opening->receive),
            "DMA write at %#" PRIx64 ", its byte %" PRIu64 ", but %s", address, offset, reason);
    }
}

bool sb_fail_openings(struct sb_page *page, uint64_t address, uint32_t length)
{
    struct sb_opening *opening;
    bool hit = false;

    TAILQ_FOREACH (opening, &page->openings, page_link) {
        if (sb_overlap(opening->run.address, opening->run.length, address, length)) {
            opening->run.span->bus_error = true;
            hit = true;
        }
    }
    return hit;
}

/* ---- Has a message landed? ---- */

static bool holds_part(const struct sb_receive *receive, const struct sb_message *message,
                       uint64_t offset, uint64_t end)
{
    uint64_t packet = message->claim.resends ? message->claim.qp->attributes.mtu : end;

    if (offset >= end)
        return true;
    if (end > receive->capacity || memchr(receive->written + offset, false, end - offset))
        return false;
    for (; offset < end; offset += packet)
        if (!has_bytes(message, offset, receive->bytes + offset, MIN(packet, end - offset)))
            return false;
    return true;
}

bool sb_receive_holds(const struct sb_receive *receive, const struct sb_message *message)
{
    /* An abandoned UC message may have left more behind. */
    bool has_more = message->claim.qp->config.type != VB_SB_UC &&
                    (any_written(receive, 0, first_byte(message)) ||
                     any_written(receive, end_byte(message), SB_WHOLE));

    return !has_more && holds_part(receive, message, first_byte(message), end_byte(message));
}

bool sb_claim_has_landed(struct sb_message *message, uint64_t end)
{
    struct sb_claim *claim = &message->claim;
    struct sb_pool *pool = claim->qp->pool;
    struct sb_receive *receive = claim->guess;

    end = MIN(end, end_byte(message));
    if (!end)
        return true;
    if (!receive || !holds_part(receive, message, claim->verified, end)) {
        receive = TAILQ_FIRST(&pool->receives);
        while (receive != pool->unused && !holds_part(receive, message, 0, end))
            receive = TAILQ_NEXT(receive, link);
        if (receive == pool->unused)
            return false;
        pair(receive, message);
    }
    claim->verified = end;
    return true;
}
