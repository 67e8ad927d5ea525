/* The list of ring formats, and the steps that they share. */
#include "driver/format.h"

enum {
    MELLANOX_FEATURES = VB_FEATURE_UC | VB_FEATURE_SRQ | VB_FEATURE_SQE | VB_FEATURE_PKEY_INDEX |
                        VB_FEATURE_CQ_RESIZE,
    CONNECTX_FEATURES = MELLANOX_FEATURES | VB_FEATURE_PUSH | VB_FEATURE_MAPPED_ATOMICS |
                        VB_FEATURE_ZERO_BASED_WINDOWS | VB_FEATURE_LOCAL_FENCE,

    IRDMA_FEATURES = VB_FEATURE_PUSH | VB_FEATURE_WIDE_CQES | VB_FEATURE_SOURCE_MAC |
                     VB_FEATURE_ZERO_BASED_REGISTRATION | VB_FEATURE_CONTIGUOUS_REGISTRATION |
                     VB_FEATURE_ZERO_BASED_WINDOWS | VB_FEATURE_LOCAL_FENCE | VB_FEATURE_CQ_RESIZE,
    MLX5_FEATURES = CONNECTX_FEATURES | VB_FEATURE_CQE_VERSION_0 | VB_FEATURE_ANY_REGISTRATION_PAGE,
    MLX4_FEATURES = CONNECTX_FEATURES | VB_FEATURE_WIDE_CQES | VB_FEATURE_FILLERS,
    ARBEL_FEATURES = MELLANOX_FEATURES | VB_FEATURE_SOFTWARE_HEADERS,
    TAVOR_FEATURES = ARBEL_FEATURES | VB_FEATURE_VECTORS_IN_MEMORY | VB_FEATURE_ILLUMOS_SIZING,
    HNS_FEATURES = VB_FEATURE_SRQ | VB_FEATURE_SQE | VB_FEATURE_WIDE_CQES | VB_FEATURE_SOURCE_MAC |
                   VB_FEATURE_MAPPED_ATOMICS | VB_FEATURE_LOCAL_FENCE,
};

static const struct vb_ring_format formats[] = {
    [VB_FORMAT_IRDMA] = {IRDMA_FEATURES, &vb_irdma_posting, &vb_irdma_polling},
    [VB_FORMAT_MLX5] = {MLX5_FEATURES, &vb_mlx5_posting, &vb_mlx5_polling},
    [VB_FORMAT_MLX4] = {MLX4_FEATURES, &vb_mlx4_posting, &vb_mlx4_polling},
    [VB_FORMAT_TAVOR] = {TAVOR_FEATURES, &vb_tavor_posting, &vb_tavor_polling},
    [VB_FORMAT_ARBEL] = {ARBEL_FEATURES, &vb_arbel_posting, &vb_arbel_polling},
    [VB_FORMAT_HNS] = {HNS_FEATURES, &vb_hns_posting, &vb_hns_polling},
};

const struct vb_ring_format *vb_find_ring_format(unsigned format)
{
    return format < sizeof formats / sizeof formats[0] ? &formats[format] : NULL;
}

bool vb_format_has(enum vb_format format, enum vb_feature feature)
{
    const struct vb_ring_format *found = vb_find_ring_format(format);

    return found && (found->features & feature) == feature;
}

void vb_ring_doorbell(const struct vb_doorbell_page *page, uint32_t offset, const uint8_t *bytes,
                      unsigned count)
{
    const struct vb_port *port = &page->device->port;
    unsigned width = count < sizeof(uint64_t) ? count : sizeof(uint64_t);

    vb_dma_barrier(page->device);
    for (unsigned at = 0; at < count; at += width)
        port->write_register(port->context, page->address + offset + at,
                             vb_load_le(bytes + at, width), width);
}

void vb_store_words(uint8_t *place, const uint8_t *bytes, size_t count)
{
    volatile uint32_t *words = (volatile uint32_t *)place;

    for (size_t i = 0; i < count / sizeof *words; i++) {
        uint32_t word;

        memcpy(&word, bytes + i * sizeof word, sizeof word);
        words[i] = word;
    }
}

void vb_store_record(const struct vb_device *device, const struct vb_block *record, size_t offset,
                     const uint8_t *bytes, size_t count)
{
    vb_dma_barrier(device);
    vb_store_words(record->host + offset, bytes, count);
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

void vb_pack_gid(const struct vb_address *address, uint8_t *bytes)
{
    struct vb_gid gid = {.mapping = VB_GID_MAPS_IPV4, .peer_ipv4 = address->ipv4};

    vb_gid_pack(address->without_gid ? &(struct vb_gid){0} : &gid, bytes);
}
