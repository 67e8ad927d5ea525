/* Cuts checked pieces at page boundaries and looks up each page's bus address. */
#include "model/engine.h"

static void request_page(struct paging_span *paging, const struct vb_checked_piece *piece,
                         enum vb_read_client client, struct dma *dma, struct clock *clock)
{
    uint64_t offset = paging->span.address;
    uint64_t entry = piece->page_table + (offset >> piece->page_log) * VB_PAGE_ENTRY_BYTES;

    start_read(dma, client, entry, 1, clock);
    paging->span.address = low_bits(offset, piece->page_log);
    paging->lane = (uint8_t)(beat_offset(entry) / VB_PAGE_ENTRY_BYTES);
    paging->awaits_page = true;
    paging->big_endian = piece->big_endian;
}

static void split(struct translate *translate, enum vb_read_client client, struct dma *dma,
                  struct clock *clock)
{
    const struct vb_checked_piece *piece = FRONT(&translate->checked);

    if (!CAN_PUSH(&translate->paging, clock) || !can_read(dma, client, clock))
        return;

    struct paging_span *paging = PUSH(&translate->paging, clock);
    *paging = (struct paging_span){.span = piece->span};
    if (piece->span.kind == VB_PIECE_KIND_MEMORY) {
        uint64_t offset = piece->span.address + translate->bytes_split;

        paging->span.address = offset;
        if (!piece->contiguous)
            request_page(paging, piece, client, dma, clock);
        paging->span.length = (uint16_t)smaller(piece->span.length - translate->bytes_split,
                                                bytes_to_page_end(offset));
        translate->bytes_split += paging->span.length;
        if (translate->bytes_split < piece->span.length) {
            paging->span.last = false;
            return;
        }
    }
    translate->bytes_split = 0;
    DROP(&translate->checked, clock);
}

static void resolve(struct translate *translate, enum vb_read_client client, struct dma *dma,
                    struct clock *clock)
{
    const struct paging_span *paging = FRONT(&translate->paging);

    if ((paging->awaits_page && !has_beat(dma, client, clock)) ||
        !CAN_PUSH(&translate->spans, clock))
        return;

    struct vb_span *span = PUSH(&translate->spans, clock);
    *span = paging->span;
    DROP(&translate->paging, clock);
    if (!paging->awaits_page)
        return;

    const struct vb_read_beat *beat = take_beat(dma, client, clock);
    uint64_t entry = little_endian_word(beat->data + (size_t)paging->lane * VB_PAGE_ENTRY_BYTES);
    uint64_t page = paging->big_endian ? __builtin_bswap64(entry) : entry;
    if (beat->error) {
        span->kind = VB_PIECE_KIND_EMPTY;
        span->fault = VB_FAULT_BUS;
    } else {
        span->address += page - page % VB_AXI_PAGE_BYTES;
    }
}

void vb_translate_step(struct translate *translate, enum vb_read_client client, struct dma *dma,
                       struct clock *clock)
{
    if (CAN_POP(&translate->checked, clock))
        split(translate, client, dma, clock);
    if (CAN_POP(&translate->paging, clock))
        resolve(translate, client, dma, clock);
}
