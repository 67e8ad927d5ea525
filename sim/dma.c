#include "sim/dma.h"

static bool is_lost(const struct vb_transaction *transaction, unsigned beat)
{
    return beat >= transaction->first_lost_beat && beat < transaction->end_lost_beat;
}

static void fail_run(struct vb_site *site, struct vb_transaction *transaction, unsigned offset,
                     struct vb_dma *dma)
{
    dma->kind = VB_DMA_ERROR;
    dma->bytes = NULL;
    uint8_t *responses = &transaction->responses[offset / VB_BEAT_BYTES];
    uint8_t response = dma->injected ? VB_AXI_SLVERR : VB_AXI_DECERR;
    if (transaction->burst.is_write) {
        /* A write has one response. */
        transaction->responses[0] = response;
    } else {
        memset(responses, response, dma->length / VB_BEAT_BYTES);
        vb_random_fill(&site->noise, transaction->bytes + offset, dma->length);
    }
}

static void move_run(struct vb_site *site, struct vb_transaction *transaction, unsigned offset,
                     unsigned length)
{
    const struct vb_memory *memory = &site->config.memory;
    bool is_write = transaction->burst.is_write;
    uint8_t *bytes = transaction->bytes + offset;
    struct vb_dma dma = {
        .kind = is_write ? VB_DMA_COMMIT : VB_DMA_SAMPLE,
        .burst = transaction->burst,
        .address = transaction->burst.address + offset,
        .length = length,
        .bytes = bytes,
        .injected = is_lost(transaction, offset / VB_BEAT_BYTES),
    };
    bool moved =
        !dma.injected && (is_write ? memory->write(memory->context, dma.address, bytes, length)
                                   : memory->read(memory->context, dma.address, bytes, length));
    if (!moved)
        fail_run(site, transaction, offset, &dma);

    const struct vb_observer *observer = &site->config.observer;
    if (observer->dma)
        observer->dma(observer->context, &dma);
}

/* The first byte from the offset on whose strobe is as wanted, or else the end. */
static unsigned find_strobe(const uint32_t *strobes, unsigned offset, unsigned end, bool wanted)
{
    while (offset < end) {
        unsigned lane = offset % VB_BEAT_BYTES;
        uint32_t beat = strobes[offset / VB_BEAT_BYTES];
        uint32_t matches = (wanted ? beat : ~beat) >> lane;
        if (matches != 0)
            return offset + __builtin_ctz(matches);
        offset += VB_BEAT_BYTES - lane;
    }
    return end;
}

static void commit(struct vb_site *site, struct vb_transaction *transaction, unsigned offset,
                   unsigned end)
{
    unsigned start = find_strobe(transaction->strobes, offset, end, true);
    /* An injected error is reported even if it costs no byte. */
    if (start == end && is_lost(transaction, offset / VB_BEAT_BYTES))
        move_run(site, transaction, offset, 0);
    while (start < end) {
        unsigned stop = find_strobe(transaction->strobes, start, end, false);
        move_run(site, transaction, start, stop - start);
        start = find_strobe(transaction->strobes, stop, end, true);
    }
}

void vb_dma_move(struct vb_site *site, struct vb_transaction *transaction, unsigned first_beat,
                 unsigned beats)
{
    unsigned offset = first_beat * VB_BEAT_BYTES;
    unsigned length = beats * VB_BEAT_BYTES;
    if (transaction->burst.is_write)
        commit(site, transaction, offset, offset + length);
    else
        move_run(site, transaction, offset, length);
}
