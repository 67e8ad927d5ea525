/* Functional coverage: how often the scoreboard observed each bin of coverage_model.c.
 *
 * Every scoreboard samples, so a verdict never depends on whether anyone asks for the counts. */
#ifndef VB_SCOREBOARD_COVERAGE_H
#define VB_SCOREBOARD_COVERAGE_H

#include "scoreboard/scoreboard.h"

enum vb_sb_bin_role {
    VB_SB_GOAL,
    VB_SB_ILLEGAL,    /* The rules forbid it. A hit fails the run. */
    VB_SB_IMPOSSIBLE, /* Its values contradict each other. A hit fails the run too. */
};

struct vb_sb_bin {
    char name[128]; /* The group and a value of each of its axes, joined by dots. */
    const char *group;
    const char *group_description;
    enum vb_sb_bin_role role;
    const char *reason; /* Why it is no goal. */
    /* Bit N is set if it concerns vb_sb_format N. A build with none of them has no such bin. */
    unsigned formats;
};

/* Bins are numbered from 0, group after group. */
size_t vb_sb_bin_count(void);
struct vb_sb_bin vb_sb_describe_bin(size_t number);

/* A count for each bin. It lasts as long as the scoreboard. */
const uint64_t *vb_sb_bin_hits(const struct vb_scoreboard *board);

/* The most entries that a ring holds, however small they are: once more have been polled, it has
 * wrapped. Tell of them after the creation; without that, wraps are not sampled. */
void vb_sb_set_qp_slots(struct vb_sb_engine *engine, uint32_t qpn, uint32_t send_slots,
                        uint32_t receive_slots);
void vb_sb_set_cq_slots(struct vb_sb_engine *engine, uint32_t cqn, uint32_t slots);

#endif
