/* Delivered payload on its way to memory. A packet's bytes are kept until they have landed, as
 * pieces that hang on the pages where they belong. Each byte may be written once. */
#include "scoreboard/board.h"
#include "scoreboard/qp.h"

#include <stdlib.h>
#include <string.h>

/* Copies of one packet can differ when its source was written in between. */
struct sb_copy {
    struct sb_copy *next;
    uint8_t bytes[];
};

struct sb_payload {
    TAILQ_ENTRY(sb_payload) link;
    LIST_HEAD(, sb_piece) pieces;
    struct sb_stream *stream;
    struct sb_target *target;
    struct sb_copy *copies;
    uint64_t delivered_at;
    int64_t psn;
    uint64_t offset; /* In its message. */
    uint32_t length;
    uint32_t placed; /* Bytes that have been made into pieces. */
    bool last;
    bool fully_placed;
};

struct sb_piece {
    TAILQ_ENTRY(sb_piece) page_link;
    LIST_ENTRY(sb_piece) payload_link;
    struct sb_page *page;
    struct sb_payload *payload;
    struct sb_run run;
    uint32_t offset; /* In its payload. */
};

void sb_init_stream(struct sb_stream *stream, struct sb_qp *qp)
{
    *stream = (struct sb_stream){.qp = qp};
    TAILQ_INIT(&stream->payloads);
}

static struct sb_piece *new_piece(struct sb_payload *payload, struct sb_run run, uint32_t offset)
{
    struct sb_piece *piece = sb_allocate(sizeof *piece);
    piece->page = sb_need_page(&payload->stream->qp->engine->memory, run.address);
    piece->payload = payload;
    run.span->placed = true;
    piece->run = run;
    piece->offset = offset;
    LIST_INSERT_HEAD(&payload->pieces, piece, payload_link);
    return piece;
}

static void free_piece(struct sb_piece *piece)
{
    LIST_REMOVE(piece, payload_link);
    TAILQ_REMOVE(&piece->page->pieces, piece, page_link);
    sb_free_page_if_unused(&piece->payload->stream->qp->engine->memory, piece->page);
    free(piece);
}

/* Returns the payload after it. */
static struct sb_payload *free_payload(struct sb_payload *payload)
{
    struct sb_stream *stream = payload->stream;
    struct sb_payload *next = TAILQ_NEXT(payload, link);

    for (struct sb_piece *piece = LIST_FIRST(&payload->pieces), *after; piece; piece = after) {
        after = LIST_NEXT(piece, payload_link);
        free_piece(piece);
    }
    while (payload->copies) {
        struct sb_copy *copy = payload->copies;
        payload->copies = copy->next;
        free(copy);
    }
    if (stream->unplaced == payload)
        stream->unplaced = next;
    if (stream->recent == payload)
        stream->recent = NULL;
    payload->target->payloads--;
    TAILQ_REMOVE(&stream->payloads, payload, link);
    free(payload);
    return next;
}

static bool place(struct sb_payload *payload)
{
    const struct sb_target *target = payload->target;
    struct sb_run run;

    if (!target->may_start || (payload->last && !target->may_end))
        return false;
    if (target->is_atomic && !sb_find_atomic_run(target->buffer, &run))
        return false;
    while (payload->placed < payload->length) {
        if (!sb_find_run(target->buffer, payload->offset + payload->placed,
                         payload->length - payload->placed, &run))
            return false;
        struct sb_piece *piece = new_piece(payload, run, payload->placed);
        TAILQ_INSERT_TAIL(&piece->page->pieces, piece, page_link);
        payload->placed += run.length;
    }
    payload->fully_placed = true;
    return true;
}

static bool follows_a_loss(const struct sb_payload *payload)
{
    const struct sb_payload *before = TAILQ_PREV(payload, sb_payloads, link);
    return payload->target->lost ||
           (before && before->target == payload->target && !before->fully_placed);
}

/* Packets take effect in order, so nothing is placed behind one that cannot be. In a lossy stream
 * that holds only within a message. */
static void place_from(struct sb_stream *stream, struct sb_payload *payload)
{
    while (payload) {
        bool placed = !(stream->lossy && follows_a_loss(payload)) && place(payload);
        if (!placed && !stream->unplaced)
            stream->unplaced = payload;
        if (!placed && !stream->lossy)
            return;
        payload = placed && !payload->length ? free_payload(payload) : TAILQ_NEXT(payload, link);
    }
}

void sb_place_payloads(struct sb_stream *stream)
{
    struct sb_payload *payload = stream->unplaced;

    stream->unplaced = NULL;
    place_from(stream, payload);
}

bool sb_is_placed(const struct sb_stream *stream, int64_t psn)
{
    return !stream->unplaced || stream->unplaced->psn > psn;
}

static void add_copy(struct sb_payload *payload, const uint8_t *bytes)
{
    struct sb_copy *copy = sb_allocate(sizeof *copy + payload->length);
    memcpy(copy->bytes, bytes, payload->length);
    copy->next = payload->copies;
    payload->copies = copy;
}

static bool has_copy(const struct sb_payload *payload, uint32_t offset, const uint8_t *bytes,
                     uint32_t length)
{
    for (const struct sb_copy *copy = payload->copies; copy; copy = copy->next)
        if (memcmp(copy->bytes + offset, bytes, length) == 0)
            return true;
    return false;
}

void sb_add_payload(struct sb_stream *stream, const struct sb_packet *packet, int64_t psn,
                    struct sb_target *target, uint64_t offset)
{
    struct sb_payload *payload = sb_allocate(sizeof *payload);
    payload->stream = stream;
    payload->target = target;
    payload->delivered_at = stream->qp->engine->board->now;
    payload->psn = psn;
    payload->offset = offset;
    payload->length = packet->length;
    payload->last = packet->opcode->last;
    add_copy(payload, packet->payload);

    TAILQ_INSERT_TAIL(&stream->payloads, payload, link);
    target->payloads++;
    if (stream->lossy || !stream->unplaced)
        place_from(stream, payload);
}

void sb_add_placeholder(struct sb_stream *stream, const struct sb_packet *packet, int64_t psn,
                        struct sb_target *target)
{
    struct sb_packet empty = {.opcode = packet->opcode, .payload = packet->payload};
    sb_add_payload(stream, &empty, psn, target, 0);
}

void sb_add_duplicate(struct sb_stream *stream, const struct sb_packet *packet, int64_t psn)
{
    struct sb_payload *payload = stream->recent;

    if (!payload || payload->psn > psn)
        payload = TAILQ_FIRST(&stream->payloads);
    while (payload && payload->psn < psn)
        payload = TAILQ_NEXT(payload, link);
    if (!payload || payload->psn != psn || payload->length != packet->length)
        return;
    stream->recent = payload;
    if (!has_copy(payload, 0, packet->payload, packet->length))
        add_copy(payload, packet->payload);
}

void sb_drop_payloads(struct sb_stream *stream)
{
    struct sb_payload *payload = TAILQ_FIRST(&stream->payloads);
    while (payload)
        payload = free_payload(payload);
}

/* Returns how many bytes the payload still had to write, or 0 unless memory holds them all. */
static uint32_t bytes_already_present(const struct sb_payload *payload)
{
    const struct vb_sb_engine_config *host = &payload->stream->qp->engine->config;
    const struct sb_piece *piece;
    uint8_t present[SB_PAGE_BYTES];
    uint32_t total = 0;

    if (!payload->fully_placed)
        return 0;
    LIST_FOREACH (piece, &payload->pieces, payload_link) {
        if (piece->page->written_at < payload->delivered_at)
            return 0;
        host->read_memory(host->context, piece->run.address, present, piece->run.length);
        if (!has_copy(payload, piece->offset, present, piece->run.length))
            return 0;
        total += piece->run.length;
    }
    return total;
}

bool sb_seems_landed(const struct sb_stream *stream, const struct sb_target *target)
{
    const struct sb_payload *payload = TAILQ_FIRST(&stream->payloads);

    for (size_t left = target->payloads; left; payload = TAILQ_NEXT(payload, link)) {
        if (payload->target != target)
            continue;
        if (!bytes_already_present(payload))
            return false;
        left--;
    }
    return true;
}

static bool may_be_lost(const struct sb_payload *payload)
{
    const struct sb_target *target = payload->target;

    return payload->stream->lossy &&
           (target->may_be_lost || (payload->last && target->end_may_be_lost) ||
            sb_has_key_trouble(target->buffer, SB_WHOLE));
}

void sb_drop_lost_payloads(struct sb_stream *stream, uint64_t delivered_before)
{
    struct sb_payload *payload = TAILQ_FIRST(&stream->payloads);

    while (payload && payload->delivered_at < delivered_before && may_be_lost(payload)) {
        payload->target->lost = true;
        payload = free_payload(payload);
    }
}

/* When two QPs bring equal bytes to one address, a write may have been credited to the wrong one.
 * So a payload that memory already holds has landed too, and the twin's write is still to come. */
bool sb_has_landed(struct sb_stream *stream, int64_t end_psn, int64_t *missing_psn)
{
    struct sb_payload *payload = TAILQ_FIRST(&stream->payloads);

    while (payload && payload->psn < end_psn) {
        uint32_t present = bytes_already_present(payload);
        if (!present && !may_be_lost(payload)) {
            *missing_psn = payload->psn;
            return false;
        }
        payload->target->lost |= !present;
        stream->qp->engine->memory.spare_bytes += present;
        payload = free_payload(payload);
    }
    return true;
}

static uint32_t payload_offset(const struct sb_piece *piece, uint64_t address)
{
    return piece->offset + (uint32_t)(address - piece->run.address);
}

static void check_order(const struct sb_piece *piece, uint64_t address, uint32_t length)
{
    const struct sb_payload *payload = piece->payload;

    for (const struct sb_piece *older = TAILQ_FIRST(&piece->page->pieces); older != piece;
         older = TAILQ_NEXT(older, page_link))
        if (older->payload->stream == payload->stream && older->payload->psn < payload->psn &&
            !older->run.span->bus_error &&
            sb_overlap(older->run.address, older->run.length, address, length) &&
            !may_be_lost(older->payload))
            sb_fail(SB_ABOUT(.qp = payload->stream->qp),
                    "the payload of PSN %#x lands at %#" PRIx64 " before that of PSN %#x",
                    sb_wire_psn(payload->psn), address, sb_wire_psn(older->payload->psn));
}

static void cut_out(struct sb_piece *piece, uint64_t address, uint32_t length)
{
    struct sb_payload *payload = piece->payload;
    uint32_t before = (uint32_t)(address - piece->run.address);

    if (before) {
        struct sb_run run = {piece->run.span, piece->run.address, before};
        struct sb_piece *front = new_piece(payload, run, piece->offset);
        TAILQ_INSERT_BEFORE(piece, front, page_link);
    }
    piece->run.address += before + length;
    piece->run.length -= before + length;
    piece->offset += before + length;
    if (piece->run.length)
        return;
    free_piece(piece);
    if (payload->fully_placed && LIST_EMPTY(&payload->pieces))
        free_payload(payload);
}

uint32_t sb_land(struct vb_sb_engine *engine, struct sb_page *page, uint64_t address,
                 const uint8_t *bytes, uint32_t length)
{
    struct sb_piece *piece;

    TAILQ_FOREACH (piece, &page->pieces, page_link) {
        const struct sb_payload *payload = piece->payload;
        uint32_t part = sb_bytes_from(&piece->run, address, length);
        if (!part || !piece->run.span->mapping ||
            !has_copy(payload, payload_offset(piece, address), bytes, part))
            continue;
        check_order(piece, address, part);
        sb_remember_overwrite(engine, page, address, part,
                              (struct sb_origin){payload->stream, payload->psn});
        page->written_at = engine->board->now;
        cut_out(piece, address, part);
        return part;
    }
    return 0;
}

static void reject_for_piece(const struct sb_piece *piece, uint64_t address, const uint8_t *bytes,
                             uint32_t length)
{
    const struct sb_payload *payload = piece->payload;
    const struct sb_subject *about =
        SB_ABOUT(.qp = payload->stream->qp, .request = payload->target->request,
                 .receive = payload->target->receive);
    if (!piece->run.span->mapping) {
        sb_fail(about,
                "DMA write at %#" PRIx64
                " after key %#x was destroyed or invalidated, or the work had ended",
                address, piece->run.span->sge.key);
        return;
    }

    const uint8_t *expected = payload->copies->bytes + payload_offset(piece, address);
    uint32_t at = 0;
    while (at + 1 < length && bytes[at] == expected[at])
        at++;
    sb_fail(about,
            "the byte written at %#" PRIx64 " is %#x, expected %#x (byte %" PRIu64
            " of the message, PSN %#x)",
            address + at, bytes[at], expected[at],
            payload->offset + payload_offset(piece, address) + at, sb_wire_psn(payload->psn));
}

void sb_reject_write(struct vb_sb_engine *engine, const struct sb_page *page, uint64_t address,
                     const uint8_t *bytes, uint32_t length)
{
    const struct sb_piece *piece = page ? TAILQ_FIRST(&page->pieces) : NULL;

    while (piece && !sb_bytes_from(&piece->run, address, length))
        piece = TAILQ_NEXT(piece, page_link);
    if (piece)
        reject_for_piece(piece, address, bytes, sb_bytes_from(&piece->run, address, length));
    else
        sb_fail(SB_ABOUT(.engine = engine),
                "DMA write of %u bytes at %#" PRIx64
                " belongs to no writable ring or table, and no delivered packet is due there",
                length, address);
}

bool sb_fail_writers(struct sb_page *page, uint64_t address, uint32_t length)
{
    bool hit = false;
    struct sb_piece *piece;

    TAILQ_FOREACH (piece, &page->pieces, page_link) {
        if (sb_overlap(piece->run.address, piece->run.length, address, length)) {
            piece->run.span->bus_error = true;
            hit = true;
        }
    }
    return hit;
}
