#include "scoreboard/map.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 16 };

struct sb_map_slot {
    uint64_t key;
    void *value; /* NULL in a free slot. */
};

void *sb_allocate(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory) {
        fputs("scoreboard: out of memory\n", stderr);
        abort();
    }
    return memory;
}

static size_t home_of(const struct sb_map *map, uint64_t key)
{
    return (size_t)((key * 0x9e3779b97f4a7c15U) >> 32) & (map->capacity - 1);
}

/* The slot that holds the key, or the free one where it belongs. */
static struct sb_map_slot *slot_of(const struct sb_map *map, uint64_t key)
{
    size_t index = home_of(map, key);
    while (map->slots[index].value && map->slots[index].key != key)
        index = (index + 1) & (map->capacity - 1);
    return &map->slots[index];
}

static void grow(struct sb_map *map)
{
    struct sb_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    map->slots = sb_allocate(map->capacity * sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value)
            *slot_of(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

void *sb_map_get(const struct sb_map *map, uint64_t key)
{
    return map->count ? slot_of(map, key)->value : NULL;
}

void sb_map_put(struct sb_map *map, uint64_t key, void *value)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    struct sb_map_slot *slot = slot_of(map, key);
    if (!slot->value)
        map->count++;
    *slot = (struct sb_map_slot){key, value};
}

void sb_map_remove(struct sb_map *map, uint64_t key)
{
    if (!sb_map_get(map, key))
        return;
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(slot_of(map, key) - map->slots);

    /* Later entries move up into the hole unless that would put them before their home. */
    for (size_t next = (hole + 1) & mask; map->slots[next].value; next = (next + 1) & mask) {
        size_t from_home = (next - home_of(map, map->slots[next].key)) & mask;
        if (from_home >= ((next - hole) & mask)) {
            map->slots[hole] = map->slots[next];
            hole = next;
        }
    }
    map->slots[hole].value = NULL;
    map->count--;
}

void sb_map_free(struct sb_map *map)
{
    free(map->slots);
    *map = (struct sb_map){0};
}

void *sb_enlarge(void *block, size_t bytes, size_t new_bytes)
{
    void *larger = sb_allocate(new_bytes);

    if (bytes)
        memcpy(larger, block, bytes);
    free(block);
    return larger;
}
