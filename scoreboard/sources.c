/* Outbound payload against the memory that it came from.
 *
 * Payloads are not copied at post: a packet is compared with memory as it leaves. The engine read
 * it earlier, so bytes that inbound payload has overwritten under a live reader go into a history,
 * which is consulted only when the comparison fails. */
#include "scoreboard/board.h"
#include "scoreboard/qp.h"

#include <string.h>

/* 2 MiB of overwritten bytes: far more than can land while one packet waits to leave. */
enum { HISTORY_ENTRIES = 1 << 16 };

struct sb_overwrite {
    uint64_t at;
    uint64_t address;
    struct sb_origin origin;
    uint32_t length;
    uint8_t old[SB_BEAT_BYTES];
};

void sb_remember_overwrite(struct vb_sb_engine *engine, const struct sb_page *page,
                           uint64_t address, uint32_t length, struct sb_origin origin)
{
    struct sb_memory *memory = &engine->memory;

    if (!page->readers)
        return;
    if (!memory->history)
        memory->history = sb_allocate(HISTORY_ENTRIES * sizeof *memory->history);
    while (length) {
        uint32_t part = (uint32_t)MIN(length, SB_BEAT_BYTES - address % SB_BEAT_BYTES);
        if (sb_has_reader(page, address)) {
            struct sb_overwrite *entry = &memory->history[memory->overwrites++ % HISTORY_ENTRIES];
            *entry = (struct sb_overwrite){engine->board->now, address, origin, part, {0}};
            engine->config.read_memory(engine->config.context, address, entry->old, part);
        }
        address += part;
        length -= part;
    }
}

/* The entry that is `age` entries old, counted from 1; NULL if it is older than `since`. */
static const struct sb_overwrite *recall(const struct sb_memory *memory, uint64_t age,
                                         uint64_t since)
{
    if (age > MIN(memory->overwrites, HISTORY_ENTRIES))
        return NULL;
    const struct sb_overwrite *entry =
        &memory->history[(memory->overwrites - age) % HISTORY_ENTRIES];
    return entry->at < since ? NULL : entry;
}

bool sb_was_overwritten(const struct sb_memory *memory, uint64_t address, uint32_t length,
                        uint64_t since)
{
    const struct sb_overwrite *entry;

    for (uint64_t age = 1; (entry = recall(memory, age, since)); age++)
        if (sb_overlap(entry->address, entry->length, address, length))
            return entry->origin.stream != NULL;
    return false;
}

enum verdict { OPEN, RIGHT, WRONG };

/* Judges the sent bytes that this entry overwrote. The value from before a write that the
 * source had to wait for is stale, and so are all older ones. */
static void consult(const struct sb_overwrite *entry, const struct sb_source *source,
                    const struct sb_run *run, const uint8_t *sent, uint8_t *verdicts)
{
    bool awaited =
        entry->origin.stream == source->after.stream && entry->origin.psn < source->after.psn;

    if (!sb_overlap(entry->address, entry->length, run->address, run->length))
        return;
    for (uint32_t i = 0; i < entry->length; i++) {
        uint64_t at = entry->address + i - run->address;
        if (at >= run->length || verdicts[at] != OPEN)
            continue;
        if (awaited)
            verdicts[at] = WRONG;
        else if (entry->old[i] == sent[at])
            verdicts[at] = RIGHT;
    }
}

/* Returns the first sent byte that memory did not hold at any allowed moment, or run->length. */
static uint32_t first_wrong_byte(const struct sb_memory *memory, const struct sb_source *source,
                                 const struct sb_run *run, const uint8_t *sent,
                                 const uint8_t *present)
{
    uint8_t verdicts[SB_PAGE_BYTES];
    const struct sb_overwrite *entry;

    for (uint32_t i = 0; i < run->length; i++)
        verdicts[i] = sent[i] == present[i] ? RIGHT : OPEN;
    for (uint64_t age = 1; (entry = recall(memory, age, source->since)); age++)
        consult(entry, source, run, sent, verdicts);

    uint32_t at = 0;
    while (at < run->length && verdicts[at] == RIGHT)
        at++;
    return at;
}

static bool check_run(const struct sb_subject *about, const struct sb_source *source,
                      const struct sb_run *run, const uint8_t *sent, uint64_t offset)
{
    const struct vb_sb_engine *engine = about->qp->engine;
    uint8_t present[SB_PAGE_BYTES];

    engine->config.read_memory(engine->config.context, run->address, present, run->length);
    if (memcmp(sent, present, run->length) == 0)
        return true;
    uint32_t at = first_wrong_byte(&engine->memory, source, run, sent, present);
    return at == run->length ||
           sb_fail(about, "byte %" PRIu64 " of the message is %#x, expected %#x from %#" PRIx64,
                   offset + at, sent[at], present[at], run->address + at);
}

bool sb_check_source(const struct sb_subject *about, const struct sb_source *source,
                     uint64_t offset)
{
    const struct sb_packet *packet = about->packet;

    for (uint32_t done = 0; done < packet->length;) {
        struct sb_run run;
        if (!sb_find_run(source->buffer, offset + done, packet->length - done, &run)) {
            uint32_t fetched = sb_count_revoked(source->buffer, offset + done);
            if (!fetched)
                return sb_fail(about,
                               "it carries byte %" PRIu64 " of the message, which no key allows",
                               offset + done);
            done += MIN(fetched, packet->length - done);
            continue;
        }
        if (!source->released &&
            !check_run(about, source, &run, packet->payload + done, offset + done))
            return false;
        done += run.length;
    }
    return true;
}

bool sb_check_inline(const struct sb_subject *about, const uint8_t *data, uint64_t offset)
{
    const struct sb_packet *packet = about->packet;

    for (uint32_t i = 0; i < packet->length; i++)
        if (packet->payload[i] != data[offset + i])
            return sb_fail(about, "byte %" PRIu64 " of the inline data is %#x, expected %#x",
                           offset + i, packet->payload[i], data[offset + i]);
    return true;
}
