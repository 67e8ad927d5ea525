/* A rogue's doorbells: those of its driver, and changed copies of them. */
#include "tb/hostile/rogue.h"

enum { STORE_BYTES = 8, HALF_STORE_BYTES = 4 };

static void store(struct vb_rogue *rogue, uint32_t page_address, struct vb_store store)
{
    rogue->host->doorbell_stores++;
    vb_node_write(rogue->host->node, page_address + store.offset, store.value, store.bytes);
}

/* Finds a number of the rogue's in either byte order, so it needs no format's layout. */
static struct vb_cell *find_number(struct vb_rogue *rogue, struct vb_store store, unsigned *shift,
                                   bool *is_swapped)
{
    for (*shift = 0; *shift + 16 <= 8 * store.bytes; *shift += 8) {
        for (unsigned swaps = 0; swaps < 2; swaps++) {
            uint16_t half = (uint16_t)(store.value >> *shift);
            uint16_t number = swaps ? __builtin_bswap16(half) : half;
            *is_swapped = swaps;
            if (number > VB_GSI_QPN && vb_find_cell(rogue, number))
                return vb_find_cell(rogue, number);
        }
    }
    return NULL;
}

static void aim_at_neighbour(struct vb_rogue *rogue, struct vb_store *store)
{
    uint16_t number =
        vb_neighbour_number(rogue, vb_random_below(&rogue->random, VB_NEIGHBOUR_QUEUES));
    unsigned shift;
    bool is_swapped;
    if (!find_number(rogue, *store, &shift, &is_swapped))
        return;
    store->value &= ~((uint64_t)UINT16_MAX << shift);
    store->value |= (uint64_t)(is_swapped ? __builtin_bswap16(number) : number) << shift;
}

static void spoil(struct vb_rogue *rogue, struct vb_store original)
{
    struct vb_random *random = &rogue->random;
    struct vb_store spoiled = original;
    uint32_t page = rogue->page->address;
    uint32_t choice = vb_random_below(random, 100);

    if (choice < 45)
        aim_at_neighbour(rogue, &spoiled);
    if (choice >= 35 && choice < 75) {
        vb_damage(random, (uint8_t *)&spoiled.value, spoiled.bytes);
    } else if (choice >= 75 && choice < 82) {
        spoiled.offset ^= STORE_BYTES << vb_random_below(random, 9);
    } else if (choice >= 82 && choice < 88) {
        spoiled.bytes = STORE_BYTES + HALF_STORE_BYTES - spoiled.bytes;
        spoiled.offset -= spoiled.offset % spoiled.bytes;
    } else if (choice >= 88 && choice < 94) {
        page = rogue->other_page->address;
    }
    store(rogue, page, spoiled);
}

/* A spoiled copy goes before the store, or in its place. */
bool vb_take_rogue_store(struct vb_warden *warden, uint32_t address, uint64_t value, unsigned bytes)
{
    struct vb_rogue *rogue = (struct vb_rogue *)warden;
    struct vb_store original = {address - rogue->page->address, bytes, value};
    unsigned shift;
    bool is_swapped;
    if (original.offset >= VB_DOORBELL_PAGE_BYTES)
        return false;
    struct vb_cell *cell = find_number(rogue, original, &shift, &is_swapped);
    if (!cell)
        return false;

    rogue->stores[rogue->stores_seen++ % VB_STORES_KEPT] = original;
    if (!vb_misbehaves(cell, VB_ABUSE_DOORBELL))
        return false;
    spoil(rogue, original);
    return vb_random_percent(&rogue->random, 10);
}

/* An old store again, or any value anywhere in one of its pages. */
void vb_rogue_ring(struct vb_cell *cell)
{
    struct vb_rogue *rogue = cell->rogue;
    if (!vb_misbehaves(cell, VB_ABUSE_DOORBELL))
        return;
    struct vb_store old = rogue->stores[vb_between(0, VB_STORES_KEPT - 1)];
    if (old.bytes > 0 && vb_chance(70)) {
        spoil(rogue, old);
        return;
    }
    struct vb_store wild = {.bytes = vb_chance(50) ? STORE_BYTES : HALF_STORE_BYTES};
    wild.offset = vb_between(0, VB_DOORBELL_PAGE_BYTES / wild.bytes - 1) * wild.bytes;
    wild.value = vb_chance(50) ? old.value : vb_random_next(vb_stream());
    store(rogue, (vb_chance(70) ? rogue->page : rogue->other_page)->address, wild);
}
