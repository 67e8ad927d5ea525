/* Every DMA belongs to a declared range or to a live request. */
#include "scoreboard/atomics.h"
#include "scoreboard/pool.h"

#include <string.h>

static bool check_read(struct vb_sb_engine *engine, uint64_t address, uint32_t length)
{
    struct sb_page *page = sb_find_page(&engine->memory, address);
    uint64_t end = address + length;

    if (page && page->whole_readers)
        return true;
    for (uint64_t beat = address - address % SB_BEAT_BYTES; beat < end;) {
        uint64_t allowed = 0;
        if (page && sb_has_reader(page, beat))
            allowed = SB_BEAT_BYTES;
        else if (page)
            allowed = sb_access_range(engine, page, VB_SB_ENGINE_READS, beat);
        if (!allowed)
            return sb_fail(SB_ABOUT(.engine = engine),
                           "DMA read of %u bytes at %#" PRIx64 ": the beat at %#" PRIx64
                           " belongs to no readable ring or table and to no live request",
                           length, address, beat);
        beat += allowed;
    }
    return true;
}

void vb_sb_dma_read(struct vb_sb_engine *engine, uint64_t address, size_t length)
{
    while (length && sb_observe(engine)) {
        uint32_t part = sb_rest_of_page(address, length);
        check_read(engine, address, part);
        address += part;
        length -= part;
    }
}

/* A write that changes nothing, in place of one that was taken for its twin: see sb_has_landed. */
static uint32_t take_spare(struct vb_sb_engine *engine, uint64_t address, const uint8_t *bytes,
                           uint32_t length)
{
    uint8_t present[SB_PAGE_BYTES];

    length = (uint32_t)MIN(length, engine->memory.spare_bytes);
    if (!length)
        return 0;
    engine->config.read_memory(engine->config.context, address, present, length);
    if (memcmp(present, bytes, length) != 0)
        return 0;
    engine->memory.spare_bytes -= length;
    return length;
}

/* Returns how many of the bytes, which lie in one page, are accounted for. */
static uint32_t check_write(struct vb_sb_engine *engine, uint64_t address, const uint8_t *bytes,
                            uint32_t length)
{
    struct sb_page *page = sb_find_page(&engine->memory, address);
    uint64_t taken = 0;

    if (page)
        taken = sb_access_range(engine, page, VB_SB_ENGINE_WRITES, address);
    if (page && !taken)
        taken = sb_land(engine, page, address, bytes, length);
    if (page && !taken)
        taken = sb_land_in_pool(engine, page, address, bytes, length);
    if (page && !taken)
        taken = sb_land_atomic(engine, page, address, bytes, length);
    if (!taken)
        taken = take_spare(engine, address, bytes, length);
    if (!taken && page) {
        sb_reject_pool_write(engine, page, address);
        sb_reject_atomic_write(engine, address);
    }
    if (!taken)
        sb_reject_write(engine, page, address, bytes, length);
    return (uint32_t)MIN(taken, length);
}

void vb_sb_dma_write(struct vb_sb_engine *engine, uint64_t address, const uint8_t *bytes,
                     size_t length)
{
    while (length && sb_observe(engine)) {
        uint32_t taken = check_write(engine, address, bytes, sb_rest_of_page(address, length));
        address += taken;
        bytes += taken;
        length -= taken;
    }
}

static void note_failed_read(struct vb_sb_engine *engine, uint64_t address, uint32_t length)
{
    struct sb_page *page = sb_find_page(&engine->memory, address);
    if (!page)
        return;
    sb_fail_ranges(page, VB_SB_ENGINE_READS, address, length);
    if (page->readers)
        sb_fail_readers(engine, address, length);
}

static void note_failed_write(struct vb_sb_engine *engine, uint64_t address, uint32_t length)
{
    struct sb_page *page = sb_find_page(&engine->memory, address);
    bool hit = sb_fail_atomics(engine, address, length);

    if (page) {
        hit |= sb_fail_ranges(page, VB_SB_ENGINE_WRITES, address, length);
        hit |= sb_fail_writers(page, address, length);
        hit |= sb_fail_openings(page, address, length);
    }
    if (!hit)
        sb_fail(SB_ABOUT(.engine = engine),
                "failed DMA write of %u bytes at %#" PRIx64
                " belongs to no writable ring or table and to no delivered packet",
                length, address);
}

void vb_sb_dma_failed(struct vb_sb_engine *engine, bool is_write, uint64_t address, size_t length)
{
    while (length && sb_observe(engine)) {
        uint32_t part = sb_rest_of_page(address, length);
        if (is_write)
            note_failed_write(engine, address, part);
        else
            note_failed_read(engine, address, part);
        address += part;
        length -= part;
    }
}
