/* The list of ring formats, and the steps that they share. */
#include "driver/format.h"

const struct vb_ring_format *vb_find_ring_format(unsigned format)
{
    static const struct vb_ring_format *const formats[] = {
        [VB_FORMAT_IRDMA] = &vb_irdma_ring_format,
        [VB_FORMAT_MLX5] = &vb_mlx5_ring_format,
    };

    return format < sizeof formats / sizeof formats[0] ? formats[format] : NULL;
}

void vb_ring_doorbell(const struct vb_doorbell_page *page, uint32_t offset, const uint8_t *bytes,
                      unsigned count)
{
    const struct vb_port *port = &page->device->port;

    vb_dma_barrier(page->device);
    port->write_register(port->context, page->address + offset, vb_load_le(bytes, count), count);
}

void vb_store_record(const struct vb_block *record, const uint8_t *bytes, size_t count)
{
    volatile uint32_t *words = (volatile uint32_t *)record->host;

    for (size_t i = 0; i < count / sizeof *words; i++) {
        uint32_t word;

        memcpy(&word, bytes + i * sizeof word, sizeof word);
        words[i] = word;
    }
}

void vb_read_inline(struct vb_inline_reader *reader, uint8_t *destination, uint32_t bytes)
{
    while (bytes > 0) {
        uint32_t left = reader->sge->length - reader->offset;
        uint32_t piece = left < bytes ? left : bytes;

        if (piece == 0) {
            reader->sge++;
            reader->offset = 0;
            continue;
        }
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): verbs passes inline buffers as integers. */
        memcpy(destination, (const void *)(uintptr_t)(reader->sge->address + reader->offset),
               piece);
        reader->offset += piece;
        destination += piece;
        bytes -= piece;
    }
}
