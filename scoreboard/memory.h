/* What an engine may do to host memory, indexed by page so that a DMA costs one look-up. */
#ifndef VB_SCOREBOARD_MEMORY_H
#define VB_SCOREBOARD_MEMORY_H

#include "scoreboard/map.h"
#include "scoreboard/scoreboard.h"

#include <sys/param.h>
#include <sys/queue.h>

enum { SB_PAGE_BYTES = 4096, SB_BEAT_BYTES = 32, SB_PAGE_BEATS = SB_PAGE_BYTES / SB_BEAT_BYTES };

static inline uint32_t sb_rest_of_page(uint64_t address, uint64_t length)
{
    uint32_t rest = SB_PAGE_BYTES - address % SB_PAGE_BYTES;
    return length < rest ? (uint32_t)length : rest;
}

static inline bool sb_overlap(uint64_t a, uint64_t a_length, uint64_t b, uint64_t b_length)
{
    return a < b + b_length && b < a + a_length;
}

struct sb_buffer;

struct sb_memory {
    struct sb_map pages;
    TAILQ_HEAD(, sb_atomic) atomics; /* Delivered, and not yet answered. */
    TAILQ_HEAD(, sb_step) steps;     /* What they have written. */
    struct sb_overwrite *history;
    uint64_t overwrites;
    uint64_t spare_bytes; /* See sb_has_landed. */
};

/* ---- pages.c: a page is kept only while something may touch it ---- */

struct sb_page {
    uint64_t number;
    LIST_HEAD(, sb_range_link) ranges;
    TAILQ_HEAD(, sb_piece) pieces;     /* Payload that may be written, oldest first. */
    TAILQ_HEAD(, sb_opening) openings; /* Receives that a claim may have taken, likewise. */
    uint64_t written_at;               /* By payload. */
    uint64_t readers;                  /* Runs of live requests that may be read. */
    uint64_t whole_readers;            /* Those that cover the page. */
    uint32_t *beat_readers;            /* The others, counted for each beat. */
};

struct sb_page *sb_find_page(const struct sb_memory *memory, uint64_t address);
struct sb_page *sb_need_page(struct sb_memory *memory, uint64_t address);
void sb_free_page_if_unused(struct sb_memory *memory, struct sb_page *page);
void sb_count_reader(struct sb_memory *memory, uint64_t address, uint32_t length, int change);
void sb_init_memory(struct sb_memory *memory);
void sb_free_memory(struct sb_memory *memory);

static inline bool sb_has_reader(const struct sb_page *page, uint64_t address)
{
    return page->whole_readers ||
           (page->beat_readers && page->beat_readers[address % SB_PAGE_BYTES / SB_BEAT_BYTES]);
}

/* ---- ranges.c: rings and tables ---- */

/* The part of an engine, QP, CQ, SRQ or mapping that owns ranges. */
struct sb_owner {
    struct sb_range *ranges;
    uint64_t written_at;
    bool read_failed;
    bool write_failed;
};

void sb_add_range(struct vb_sb_engine *engine, struct sb_owner *owner,
                  const struct vb_sb_range *range);
/* Returns how many bytes from `address` on lie in one range, or 0. A read covers whole beats. */
uint64_t sb_access_range(struct vb_sb_engine *engine, struct sb_page *page,
                         enum vb_sb_direction direction, uint64_t address);
/* Tells the owners of a bus error. False if it hit no range. */
bool sb_fail_ranges(struct sb_page *page, enum vb_sb_direction direction, uint64_t address,
                    uint32_t length);
void sb_free_ranges(struct vb_sb_engine *engine, struct sb_owner *owner);

/* ---- placement.c: delivered payload on its way to memory ---- */

/* The payload of a QP's inbound requests, or of its read responses, that has yet to land. */
struct sb_stream {
    TAILQ_HEAD(sb_payloads, sb_payload) payloads;
    struct sb_payload *unplaced; /* The first that may not yet be written whole. */
    struct sb_payload *recent;   /* Where the search for a duplicate starts. */
    struct sb_qp *qp;
    bool lossy; /* UC: a message that cannot be written holds up no other. */
};

/* Where a message's payload goes, and whether it may go there yet. */
struct sb_target {
    struct sb_buffer *buffer;
    const struct sb_request *request; /* Either is named in a failure. */
    const struct sb_receive *receive;
    bool may_start;
    bool may_end;
    bool is_atomic; /* It brings no bytes, but needs its key. */

    /* For a lossy stream. */
    bool may_be_lost;
    bool end_may_be_lost;
    bool lost; /* A part of it never landed. */
    size_t payloads;
};

struct sb_packet;

void sb_init_stream(struct sb_stream *stream, struct sb_qp *qp);
void sb_add_payload(struct sb_stream *stream, const struct sb_packet *packet, int64_t psn,
                    struct sb_target *target, uint64_t offset);
/* Keeps the turn of a packet whose bytes are judged elsewhere. */
void sb_add_placeholder(struct sb_stream *stream, const struct sb_packet *packet, int64_t psn,
                        struct sb_target *target);
/* True if no packet up to this one is held up. */
bool sb_is_placed(const struct sb_stream *stream, int64_t psn);
/* The engine may have dropped the first copy of a packet and keep this one. */
void sb_add_duplicate(struct sb_stream *stream, const struct sb_packet *packet, int64_t psn);
/* Call it when a target or a key has come to allow more. */
void sb_place_payloads(struct sb_stream *stream);
void sb_drop_payloads(struct sb_stream *stream);
/* Forgets the oldest payloads of a lossy stream, as far as the engine was free to lose them. */
void sb_drop_lost_payloads(struct sb_stream *stream, uint64_t delivered_before);
/* True if every payload before `end_psn` is in memory; else gives the PSN of one that is not. */
bool sb_has_landed(struct sb_stream *stream, int64_t end_psn, int64_t *missing_psn);
/* True if memory holds what is left of this message, perhaps through a write credited to its twin.
 */
bool sb_seems_landed(const struct sb_stream *stream, const struct sb_target *target);

/* Returns how many of these bytes are the next of some payload, or 0. */
uint32_t sb_land(struct vb_sb_engine *engine, struct sb_page *page, uint64_t address,
                 const uint8_t *bytes, uint32_t length);
/* Fails for a write that sb_land did not take. */
void sb_reject_write(struct vb_sb_engine *engine, const struct sb_page *page, uint64_t address,
                     const uint8_t *bytes, uint32_t length);
/* Marks every buffer that is written at these bytes. False if there is none. */
bool sb_fail_writers(struct sb_page *page, uint64_t address, uint32_t length);

/* ---- sources.c: outbound payload against the memory that it came from ---- */

/* Names a packet of a stream. What an atomic writes has no stream. */
struct sb_origin {
    const struct sb_stream *stream;
    int64_t psn;
};

/* The engine may have read a source at any moment after `since`, but only once the packets
 * before `after` had landed. */
struct sb_source {
    const struct sb_buffer *buffer;
    uint64_t since;
    struct sb_origin after;
    bool released; /* Software may have reused it, so any bytes are right. */
};

struct sb_subject;

void sb_remember_overwrite(struct vb_sb_engine *engine, const struct sb_page *page,
                           uint64_t address, uint32_t length, struct sb_origin origin);
/* True if a payload, and no atomic after it, has overwritten these bytes since then. */
bool sb_was_overwritten(const struct sb_memory *memory, uint64_t address, uint32_t length,
                        uint64_t since);
/* These check the payload of about->packet, which starts at `offset` in its message. */
bool sb_check_source(const struct sb_subject *about, const struct sb_source *source,
                     uint64_t offset);
bool sb_check_inline(const struct sb_subject *about, const uint8_t *data, uint64_t offset);

#endif
