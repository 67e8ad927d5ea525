#include "model/ring_pages.h"

void vb_ring_pages_step(struct ring_pages *pages, struct dma *dma, struct clock *clock)
{
    if (pages->forgets)
        pages->known = 0;
    pages->forgets = false;
    if (!pages->busy)
        return;

    if (pages->wanted && can_read(dma, VB_READ_CLIENT_RING_PAGE, clock)) {
        unsigned user = next_in_turn(pages->wanted, 0);

        start_read(dma, VB_READ_CLIENT_RING_PAGE, pages->entry_address[user], 1, clock);
        *PUSH(&pages->asked, clock) = (uint8_t)user;
        pages->wanted &= ~(1U << user);
    }
    if (has_beat(dma, VB_READ_CLIENT_RING_PAGE, clock)) {
        unsigned user = *POP(&pages->asked, clock);
        const uint8_t *beat = take_beat(dma, VB_READ_CLIENT_RING_PAGE, clock)->data;

        pages->frame[user] =
            vb_page_entry_unpack(beat + beat_offset(pages->entry_address[user])).frame;
        pages->known |= 1U << user;
        pages->busy &= ~(1U << user);
    }
    pages->wanted |= pages->missed;
    pages->missed = 0;
}
