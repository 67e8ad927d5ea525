/* What an engine may do to host memory, indexed by page so that a DMA costs one look-up. */
#ifndef VB_SCOREBOARD_MEMORY_H
#define VB_SCOREBOARD_MEMORY_H

#include "scoreboard/map.h"
#include "scoreboard/scoreboard.h"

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

struct sb_memory {
    struct sb_map pages;
    LIST_HEAD(, sb_span) keyless_spans;
    struct sb_overwrite *history;
    uint64_t overwrites;
    uint64_t spare_bytes; /* See sb_has_landed. */
};

/* ---- pages.c: a page is kept only while something may touch it ---- */

struct sb_page {
    uint64_t number;
    LIST_HEAD(, sb_range_link) ranges;
    TAILQ_HEAD(, sb_piece) pieces; /* Payload that may be written, oldest first. */
    uint64_t written_at;           /* By payload. */
    uint64_t readers;              /* Runs of live requests that may be read. */
    uint64_t whole_readers;        /* Those that cover the page. */
    uint32_t *beat_readers;        /* The others, counted for each beat. */
};

struct sb_page *sb_find_page(const struct sb_memory *memory, uint64_t address);
struct sb_page *sb_need_page(struct sb_memory *memory, uint64_t address);
void sb_free_page_if_unused(struct sb_memory *memory, struct sb_page *page);
void sb_count_reader(struct sb_memory *memory, uint64_t address, uint32_t length, int change);
void sb_free_memory(struct sb_memory *memory);

static inline bool sb_has_reader(const struct sb_page *page, uint64_t address)
{
    return page->whole_readers ||
           (page->beat_readers && page->beat_readers[address % SB_PAGE_BYTES / SB_BEAT_BYTES]);
}

/* ---- ranges.c: rings and tables ---- */

/* The part of an engine, QP, CQ or key that owns ranges. */
struct sb_owner {
    struct sb_range *ranges;
    uint64_t written_at;
    bool read_failed;
    bool write_failed;
};

/* Returns how many bytes from `address` on lie in one range, or 0. A read covers whole beats. */
uint64_t sb_access_range(struct vb_sb_engine *engine, struct sb_page *page,
                         enum vb_sb_direction direction, uint64_t address);
/* Tells the owners of a bus error. False if it hit no range. */
bool sb_fail_ranges(struct sb_page *page, enum vb_sb_direction direction, uint64_t address,
                    uint32_t length);
void sb_free_ranges(struct vb_sb_engine *engine, struct sb_owner *owner);

/* ---- keys.c: keys, and the buffers that requests name through them ---- */

struct sb_key {
    LIST_ENTRY(sb_key) link;
    struct vb_sb_key config;
    struct sb_owner page_table;
    LIST_HEAD(, sb_span) spans;
    bool dying;
    uint64_t pages[];
};

/* An SGE, or the range in a RETH. */
struct sb_span {
    LIST_ENTRY(sb_span) link;
    struct sb_qp *qp;
    struct vb_sb_sge sge;
    unsigned right;        /* What the key must grant; 0 to read locally. */
    struct sb_key *key;    /* NULL while no byte may move. */
    uint32_t usable_start; /* The bytes that the key covers. */
    uint32_t usable_end;
    bool listed;
    bool key_trouble; /* A key check may fail, or have failed. */
    bool bus_error;
};

struct sb_buffer {
    struct sb_span *spans;
    size_t count;
    uint64_t length;
};

/* Bytes of a buffer that are contiguous within one page. */
struct sb_run {
    struct sb_span *span;
    uint64_t address;
    uint32_t length;
};

void sb_free_key(struct vb_sb_engine *engine, struct sb_key *key);

/* Lets the engine use the buffer until it is closed. `spans` is zeroed room for `count`. */
void sb_open_buffer(struct sb_buffer *buffer, struct sb_span *spans, struct sb_qp *qp,
                    const struct vb_sb_sge *sges, size_t count, unsigned right);
void sb_close_buffer(struct sb_buffer *buffer);

/* Finds up to `length` bytes at `offset`. False if the buffer or its keys do not reach there. */
bool sb_find_run(const struct sb_buffer *buffer, uint64_t offset, uint32_t length,
                 struct sb_run *run);

/* These look only at spans that start within the first `reach` bytes. */
bool sb_has_key_trouble(const struct sb_buffer *buffer, uint64_t reach);
bool sb_has_bus_error(const struct sb_buffer *buffer, uint64_t reach);

/* Marks every buffer that is read from these bytes. */
void sb_fail_readers(struct vb_sb_engine *engine, uint64_t address, uint32_t length);

/* ---- placement.c: delivered payload on its way to memory ---- */

/* The payload of a QP's inbound requests, or of its read responses, that has yet to land. */
struct sb_stream {
    TAILQ_HEAD(, sb_payload) payloads;
    struct sb_payload *unplaced; /* The first that may not yet be written whole. */
    struct sb_payload *recent;   /* Where the search for a duplicate starts. */
    struct sb_qp *qp;
};

/* Where a message's payload goes, and whether it may go there yet. */
struct sb_target {
    struct sb_buffer *buffer;
    const struct sb_request *request; /* Either is named in a failure. */
    const struct sb_receive *receive;
    bool may_start;
    bool may_end;
};

struct sb_packet;

void sb_init_stream(struct sb_stream *stream, struct sb_qp *qp);
void sb_add_payload(struct sb_stream *stream, const struct sb_packet *packet, int64_t psn,
                    const struct sb_target *target, uint64_t offset);
/* The engine may have dropped the first copy of a packet and keep this one. */
void sb_add_duplicate(struct sb_stream *stream, const struct sb_packet *packet, int64_t psn);
/* Call it when a target or a key has come to allow more. */
void sb_place_payloads(struct sb_stream *stream);
void sb_drop_payloads(struct sb_stream *stream);
/* True if every payload before `end_psn` is in memory; else gives the PSN of one that is not. */
bool sb_has_landed(struct sb_stream *stream, int64_t end_psn, int64_t *missing_psn);

/* Returns how many of these bytes are the next of some payload, or 0. */
uint32_t sb_land(struct vb_sb_engine *engine, struct sb_page *page, uint64_t address,
                 const uint8_t *bytes, uint32_t length);
/* Fails for a write that sb_land did not take. */
void sb_reject_write(struct vb_sb_engine *engine, const struct sb_page *page, uint64_t address,
                     const uint8_t *bytes, uint32_t length);
/* Marks every buffer that is written at these bytes. False if there is none. */
bool sb_fail_writers(struct sb_page *page, uint64_t address, uint32_t length);

/* ---- sources.c: outbound payload against the memory that it came from ---- */

/* Names a packet of a stream. */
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
/* These check the payload of about->packet, which starts at `offset` in its message. */
bool sb_check_source(const struct sb_subject *about, const struct sb_source *source,
                     uint64_t offset);
bool sb_check_inline(const struct sb_subject *about, const uint8_t *data, uint64_t offset);

#endif
