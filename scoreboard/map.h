/* A hash map from 64-bit numbers to pointers. A zeroed one is empty. */
#ifndef VB_SCOREBOARD_MAP_H
#define VB_SCOREBOARD_MAP_H

#include <stddef.h>
#include <stdint.h>

struct sb_map {
    struct sb_map_slot *slots;
    size_t capacity;
    size_t count;
};

void *sb_map_get(const struct sb_map *map, uint64_t key);
void sb_map_put(struct sb_map *map, uint64_t key, void *value);
void sb_map_remove(struct sb_map *map, uint64_t key);
void sb_map_free(struct sb_map *map);

/* Zeroed memory. A checker that cannot remember has no verdict, so running out ends the program. */
void *sb_allocate(size_t bytes);
/* Moves the bytes to a larger block, whose rest is zeroed. */
void *sb_enlarge(void *block, size_t bytes, size_t new_bytes);

#endif
