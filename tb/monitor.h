/* Serves an engine's DMA, and passes all that crosses its pins to the scoreboard and the trace. */
#ifndef VB_TB_MONITOR_H
#define VB_TB_MONITOR_H

#include "tb/state.h"

struct vb_memory vb_memory_of(struct vb_machine *machine);
struct vb_observer vb_observer_of(struct vb_machine *machine);

/* Gives the scoreboard the machine's engine. */
void vb_start_judging(struct vb_machine *machine);

struct vb_area *vb_area_of_block(const struct vb_machine *machine, const struct vb_block *block);
uint64_t vb_block_address(const struct vb_machine *machine, const struct vb_block *block,
                          size_t offset);

/* Declares one of the driver's blocks to the scoreboard, unless it is empty. */
void vb_declare_block(struct vb_machine *machine, const struct vb_block *block,
                      enum vb_sb_owner owner, uint32_t number);

/* The same in two steps, for a block that may be gone by the time that it is withdrawn. */
struct vb_ranges {
    size_t count;
    struct vb_sb_range list[];
};

struct vb_ranges *vb_ranges_of_block(const struct vb_machine *machine, const struct vb_block *block,
                                     enum vb_sb_owner owner, uint32_t number);
void vb_declare_ranges(struct vb_machine *machine, const struct vb_ranges *ranges);
void vb_withdraw_ranges(struct vb_machine *machine, const struct vb_ranges *ranges);

#endif
