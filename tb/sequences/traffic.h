/* Ready-made loads, and the facts that it takes to aim one. */
#ifndef VB_TB_SEQUENCES_TRAFFIC_H
#define VB_TB_SEQUENCES_TRAFFIC_H

#include "tb/sequences/work.h"

#define VB_OPCODES (VB_WR_READ + 1U) /* the first ones: writes, sends and the read */
#define VB_LAST_PSN 0xffffffU

/* Long enough for an idle engine to have acted, and shorter than the default ACK timeout. */
enum { VB_QUIET_CYCLES = 2500 };

/* The PSN of the end's packet with this number, counted from 0 on its connection. */
uint32_t vb_nth_psn(const struct vb_end *end, uint32_t packet);

/* vb_start of each of those that the end's type has in turn, with random lengths and lists. */
void vb_start_mix(struct vb_end *from, unsigned requests, uint32_t max_length);

/* Such a mix from both ends at once. All must succeed. */
void vb_exchange(struct vb_pair pair, unsigned requests, uint32_t max_length);

/* Leaves both ends with every kind of request outstanding, and thousands of cycles of work. */
void vb_make_busy(struct vb_pair pair);

/* The longest lists and inline data that a format grants, each asked for alone. */
struct vb_qp_caps vb_largest_lists(enum vb_format format);

/* UC if both hosts have it, else UD: where a loop over the unreliable types starts. */
enum vb_qp_type vb_first_unreliable_type(void);

/* Gives the host's memory this latency, with no stalls. */
void vb_fix_latency(struct vb_host *host, uint32_t cycles);

#endif
