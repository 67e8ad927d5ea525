#include "model/wqe.h"

#include <string.h>

static bool reads_record(const struct vb_fetch *fetch)
{
    return fetch->probe && announcement_of(&fetch->ring) == ANNOUNCED_BY_RECORD;
}

static uint32_t start_offset(const struct vb_fetch *fetch)
{
    return reads_record(fetch) ? 0 : decoder_of(&fetch->ring)->offset(&fetch->ring, fetch->cursor);
}

/* Asks for one burst: up to the end of the fetch, of the ring or of the page. */
static void request_burst(struct wqe_reader *reader, const struct reader_ports *ports,
                          struct dma *dma, struct ring_pages *pages, struct clock *clock)
{
    const struct vb_fetch *fetch = FRONT(&reader->fetches);

    if (!CAN_PUSH(&reader->waiting, clock) || !can_read(dma, ports->client, clock))
        return;
    if (fetch->beats) {
        uint32_t offset = reader->beats_requested ? reader->next_offset
                                                  : (uint32_t)beat_address(start_offset(fetch));
        struct vb_location start = locate_in(&fetch->ring, offset);
        uint32_t to_end = ring_bytes(&fetch->ring) - offset;
        uint32_t room = smaller(to_end, bytes_to_page_end(beat_address(start.offset)));
        unsigned beats = smaller(fetch->beats - reader->beats_requested, room / VB_BEAT_BYTES);

        if (!reach_page(pages, ports->user, &start))
            return;
        start_read(dma, ports->client, bus_address(pages, ports->user, &start), beats, clock);
        reader->beats_requested += beats;
        reader->next_offset = beats * VB_BEAT_BYTES == to_end ? 0 : offset + beats * VB_BEAT_BYTES;
    }
    if (reader->beats_requested == fetch->beats) {
        reader->beats_requested = 0;
        *PUSH(&reader->waiting, clock) = *POP(&reader->fetches, clock);
    }
}

static void begin_wqe(struct wqe_reader *reader, const struct vb_fetch *fetch, cursor_t cursor,
                      bool first)
{
    reader->wqe = (struct wqe){
        .descriptor = {.qpn = fetch->qpn,
                       .cursor = cursor,
                       .purpose = fetch->purpose,
                       .forced = fetch->forced,
                       .first_of_fetch = first},
    };
}

static void end_fetch(struct wqe_reader *reader, enum vb_found found, struct clock *clock)
{
    reader->wqe.descriptor.found = (uint8_t)found;
    reader->wqe.descriptor.last_of_fetch = true;
    *PUSH(&reader->descriptors, clock) = reader->wqe.descriptor;
    reader->phase = READER_DISCARDING;
}

/* Retiring has no use for the reason that a fetch ends, so its last WQE can end it. */
static void end_wqe(struct wqe_reader *reader, const struct vb_fetch *fetch, struct clock *clock)
{
    const struct vb_descriptor *descriptor = &reader->wqe.descriptor;

    if ((fetch->single && descriptor->found != VB_FOUND_PADDING) ||
        (fetch->purpose == VB_PURPOSE_RETIRE && reader->beats_left == 0)) {
        end_fetch(reader, descriptor->found, clock);
        return;
    }
    *PUSH(&reader->descriptors, clock) = *descriptor;
    begin_wqe(reader, fetch, descriptor->next_cursor, false);
}

/* Gives one descriptor, with no segments, for each receive that the probed word shows. */
static void count_receive(struct wqe_reader *reader, const struct vb_fetch *fetch,
                          const uint8_t *beat, struct clock *clock)
{
    const struct receives *receives = receives_of(&fetch->ring);
    struct vb_descriptor *descriptor = &reader->wqe.descriptor;
    const uint8_t *word = beat + (reads_record(fetch) ? beat_offset(fetch->ring.address) : 0);

    if (!receives->is_posted(&fetch->ring, descriptor->cursor, word)) {
        end_fetch(reader, VB_FOUND_NOTHING, clock);
        return;
    }
    descriptor->next_cursor = receives->next(&fetch->ring, descriptor->cursor, 0);
    end_wqe(reader, fetch, clock);
}

static bool takes_payload(const struct vb_descriptor *opened, const struct vb_ring *ring)
{
    return opened->found == VB_FOUND_WQE &&
           (ring->kind != VB_RING_KIND_SEND || awaits_data(opened->operation));
}

/* Returns false, having ended the fetch, unless the whole of a WQE lies in what was fetched. */
static bool open_wqe(struct wqe_reader *reader, const struct reader_ports *ports,
                     const struct vb_fetch *fetch, const uint8_t *bytes, struct clock *clock)
{
    struct wqe *wqe = &reader->wqe;

    decoder_of(&fetch->ring)->open(wqe, fetch, bytes);
    /* Only software that rewrites a live WQE can give the scatter reader another. */
    if (ports->user == VB_RING_USER_SCATTER_READER &&
        !takes_payload(&wqe->descriptor, &fetch->ring)) {
        wqe->descriptor.operation = VB_OPERATION_NONE;
        end_fetch(reader, VB_FOUND_MALFORMED, clock);
        return false;
    }
    if (wqe->descriptor.found == VB_FOUND_NOTHING) {
        end_fetch(reader, VB_FOUND_NOTHING, clock);
        return false;
    }

    unsigned beats = (wqe->units + UNITS_PER_BEAT - 1U) / UNITS_PER_BEAT;
    while (1U << wqe->descriptor.beats_log < beats)
        wqe->descriptor.beats_log++;
    if (beats > reader->beats_left) {
        end_fetch(reader, fetch->bounded ? VB_FOUND_MALFORMED : VB_FOUND_MORE, clock);
        return false;
    }
    return true;
}

static void add_segment(struct wqe_reader *reader, const struct vb_segment *segment, bool keeps,
                        struct clock *clock)
{
    struct vb_descriptor *descriptor = &reader->wqe.descriptor;

    descriptor->too_long |= descriptor->length + segment->length > VB_MAX_MESSAGE_BYTES;
    descriptor->length = smaller(descriptor->length + segment->length, VB_MAX_MESSAGE_BYTES);
    if (segment->length && keeps) {
        *PUSH(&reader->segments, clock) = *segment;
        descriptor->segments++;
    }
}

/* After the last unit that lies in the ring itself. */
static void leave_ring(struct wqe_reader *reader, const struct reader_ports *ports,
                       const struct vb_fetch *fetch, struct clock *clock)
{
    struct wqe *wqe = &reader->wqe;

    if (wqe->extension_units && ports->keeps_segments) {
        reader->phase = READER_EXTENDING;
        return;
    }
    if (wqe->extension_units)
        wqe->descriptor.length = wqe->stated_length & VB_MAX_MESSAGE_BYTES;
    end_wqe(reader, fetch, clock);
}

static void decode_unit(struct wqe_reader *reader, const struct reader_ports *ports,
                        struct dma *dma, const struct vb_fetch *fetch, struct clock *clock)
{
    const uint8_t *bytes =
        peek_beat(dma, ports->client)->data + (size_t)reader->unit_in_beat * UNIT_BYTES;
    struct wqe *wqe = &reader->wqe;
    struct vb_segment segment = {0};

    if (wqe->unit == 0 && !open_wqe(reader, ports, fetch, bytes, clock))
        return;
    decoder_of(&fetch->ring)->read_unit(wqe, &fetch->ring, bytes, &segment);
    if (wqe->descriptor.found == VB_FOUND_NOTHING) {
        end_fetch(reader, VB_FOUND_NOTHING, clock);
        return;
    }
    add_segment(reader, &segment, ports->keeps_segments, clock);
    if (++reader->unit_in_beat == UNITS_PER_BEAT) {
        reader->unit_in_beat = 0;
        reader->beats_left--;
        take_beat(dma, ports->client, clock);
    }
    if (++wqe->unit == wqe->units)
        leave_ring(reader, ports, fetch, clock);
}

static bool has_room(const struct wqe_reader *reader, struct clock *clock)
{
    return CAN_PUSH(&reader->descriptors, clock) && CAN_PUSH(&reader->segments, clock);
}

static void decode(struct wqe_reader *reader, const struct reader_ports *ports, struct dma *dma,
                   const struct vb_fetch *fetch, struct clock *clock)
{
    if ((reader->beats_left && !has_beat(dma, ports->client, clock)) || !has_room(reader, clock))
        return;
    if (reader->beats_left == 0)
        end_fetch(reader, fetch->bounded ? VB_FOUND_NOTHING : VB_FOUND_MORE, clock);
    else if (peek_beat(dma, ports->client)->error)
        end_fetch(reader, VB_FOUND_BUS_ERROR, clock);
    else if (fetch->probe)
        count_receive(reader, fetch, peek_beat(dma, ports->client)->data, clock);
    else
        decode_unit(reader, ports, dma, fetch, clock);
}

/* Where in the extension the next unit lies. */
static uint32_t entry_offset(const struct wqe *wqe, const struct vb_ring *ring)
{
    uint32_t entry = wqe->first_entry + wqe->unit - wqe->units;

    return (uint32_t)low_bits((uint64_t)entry * UNIT_BYTES, ring->extension_log);
}

/* Asks for one burst: up to the WQE's last entry, or the end of the extension or of the page. */
static void request_entries(struct wqe_reader *reader, const struct reader_ports *ports,
                            struct dma *dma, struct ring_pages *pages, const struct vb_ring *ring,
                            struct clock *clock)
{
    const struct wqe *wqe = &reader->wqe;
    uint32_t offset = entry_offset(wqe, ring);
    struct vb_location start = locate_in(ring, (1U << ring->size_log) + offset);
    uint32_t room = smaller((1U << ring->extension_log) - offset, bytes_to_page_end(start.offset));

    if (!can_read(dma, ports->extension_client, clock) ||
        !reach_page(pages, ports->extension_user, &start))
        return;
    reader->entries_requested =
        smaller(wqe->units + wqe->extension_units - wqe->unit, room / UNIT_BYTES);
    start_read(dma, ports->extension_client, bus_address(pages, ports->extension_user, &start),
               beats_covering(offset, reader->entries_requested * UNIT_BYTES), clock);
}

static void decode_entry(struct wqe_reader *reader, enum vb_read_client client, struct dma *dma,
                         const struct vb_fetch *fetch, struct clock *clock)
{
    const struct vb_read_beat *beat = peek_beat(dma, client);
    struct wqe *wqe = &reader->wqe;
    unsigned lane = beat_offset(entry_offset(wqe, &fetch->ring));
    struct vb_segment segment = {0};

    if (beat->error)
        wqe->descriptor.found = VB_FOUND_BUS_ERROR;
    decoder_of(&fetch->ring)->read_unit(wqe, &fetch->ring, beat->data + lane, &segment);
    add_segment(reader, &segment, true, clock);
    if (--reader->entries_requested == 0 || lane)
        take_beat(dma, client, clock);
    if (++wqe->unit == wqe->units + wqe->extension_units) {
        reader->phase = READER_DECODING;
        end_wqe(reader, fetch, clock);
    }
}

static void follow_fetch(struct wqe_reader *reader, const struct reader_ports *ports,
                         struct dma *dma, struct ring_pages *pages, struct clock *clock)
{
    const struct vb_fetch *fetch = FRONT(&reader->waiting);

    if (reader->phase == READER_IDLE) {
        reader->phase = READER_DECODING;
        reader->beats_left = fetch->beats;
        reader->unit_in_beat = beat_offset(start_offset(fetch)) / UNIT_BYTES;
        begin_wqe(reader, fetch, fetch->cursor, true);
    } else if (reader->phase == READER_DECODING) {
        decode(reader, ports, dma, fetch, clock);
    } else if (reader->phase == READER_EXTENDING) {
        if (!reader->entries_requested)
            request_entries(reader, ports, dma, pages, &fetch->ring, clock);
        else if (has_beat(dma, ports->extension_client, clock) && has_room(reader, clock))
            decode_entry(reader, ports->extension_client, dma, fetch, clock);
    } else if (has_beat(dma, ports->client, clock)) {
        take_beat(dma, ports->client, clock);
        reader->beats_left--;
    }
    if (reader->phase == READER_DISCARDING && reader->beats_left == 0) {
        reader->phase = READER_IDLE;
        DROP(&reader->waiting, clock);
    }
}

void vb_wqe_step(struct wqe_reader *reader, const struct reader_ports *ports, struct dma *dma,
                 struct ring_pages *pages, struct clock *clock)
{
    if (CAN_POP(&reader->fetches, clock))
        request_burst(reader, ports, dma, pages, clock);
    if (CAN_POP(&reader->waiting, clock))
        follow_fetch(reader, ports, dma, pages, clock);
}

bool vb_wqe_cut_piece(struct wqe_reader *reader, struct segment_walk *walk, uint32_t wanted,
                      struct vb_piece *piece, struct clock *clock)
{
    const struct vb_segment *segment = FRONT(&reader->segments);
    bool cuts = walk->offset < segment->length;

    if (cuts) {
        piece->length = (uint16_t)smaller(wanted, segment->length - walk->offset);
        piece->reach = piece->length;
        piece->kind = segment->is_inline ? VB_PIECE_KIND_INLINE : VB_PIECE_KIND_MEMORY;
        piece->address = segment->address + walk->offset;
        piece->key = segment->key;
        if (segment->is_inline)
            memcpy(piece->data, segment->data + walk->offset, piece->length);
        walk->offset += piece->length;
    }
    if (walk->offset >= segment->length) {
        walk->offset -= segment->length;
        walk->segments_left--;
        DROP(&reader->segments, clock);
    }
    return cuts;
}

bool vb_wqe_close(struct wqe_reader *reader, struct segment_walk *walk, struct clock *clock)
{
    if (walk->segments_left) {
        walk->segments_left--;
        DROP(&reader->segments, clock);
    }
    if (walk->segments_left)
        return false;
    DROP(&reader->descriptors, clock);
    return true;
}
