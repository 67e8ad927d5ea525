/* Ways to spoil bytes, whatever they mean. */
#include "tb/hostile/rogue.h"

enum { WORD_BYTES = 4, SEGMENT_BYTES = 16 };

enum harm {
    FLIP_BIT,
    FLIP_TWO_BITS,
    DRAW_BYTE,
    NUDGE_BYTE,
    EDGE_BYTE,
    EDGE_WORD,
    COPY_WORD,
    DRAW_SEGMENT,
    COPY_SEGMENT,
    DRAW_ALL,
    HARMS,
};

/* A power of two, or one beside it, or one of the largest values. */
uint32_t vb_draw_edge(struct vb_random *random)
{
    uint32_t power = (uint32_t)(1ULL << vb_random_below(random, 33));
    uint32_t edge = power + vb_random_below(random, 3) - 1;
    return vb_random_percent(random, 20) ? -edge : edge;
}

static uint8_t *draw_place(struct vb_random *random, uint8_t *bytes, size_t length, size_t unit)
{
    return bytes + vb_random_below(random, length / unit) * unit;
}

static void flip_bit(struct vb_random *random, uint8_t *bytes, size_t length)
{
    uint32_t bit = vb_random_below(random, 8 * length);
    bytes[bit / 8] ^= 1U << bit % 8;
}

static void store_edge(struct vb_random *random, uint8_t *word)
{
    uint32_t edge = vb_draw_edge(random);
    if (vb_random_percent(random, 50))
        edge = __builtin_bswap32(edge);
    memcpy(word, &edge, sizeof edge);
}

void vb_damage(struct vb_random *random, uint8_t *bytes, size_t length)
{
    static const uint8_t EDGES[] = {0, 1, 0x3f, 0x40, 0x7f, 0x80, 0xff};
    enum harm harm = vb_random_below(random, HARMS);
    size_t unit = harm >= DRAW_SEGMENT ? SEGMENT_BYTES : harm >= EDGE_WORD ? WORD_BYTES : 1;
    if (unit > length) {
        harm = FLIP_BIT;
        unit = 1;
    }
    uint8_t *place = draw_place(random, bytes, length, unit);

    switch (harm) {
    case FLIP_TWO_BITS:
        flip_bit(random, bytes, length);
        /* fall through */
    case FLIP_BIT:
        flip_bit(random, bytes, length);
        break;
    case DRAW_BYTE:
    case DRAW_SEGMENT:
        vb_random_fill(random, place, unit);
        break;
    case NUDGE_BYTE:
        *place += vb_random_percent(random, 50) ? 1 : -1;
        break;
    case EDGE_BYTE:
        *place = EDGES[vb_random_below(random, sizeof EDGES)];
        break;
    case EDGE_WORD:
        store_edge(random, place);
        break;
    case COPY_WORD:
    case COPY_SEGMENT:
        memmove(place, draw_place(random, bytes, length, unit), unit);
        break;
    default:
        vb_random_fill(random, bytes, length);
        break;
    }
}

/* The offset wraps, and the stretch stops at the block's end. */
void vb_damage_block(const struct vb_block *block, size_t offset, size_t length)
{
    if (block->bytes == 0)
        return;
    offset %= block->bytes;
    vb_damage(vb_stream(), block->host + offset,
              length < block->bytes - offset ? length : block->bytes - offset);
}
