/* Counters, with which a test shows that the situation it aims at came about. */
#ifndef VB_TB_SEQUENCES_COUNTERS_H
#define VB_TB_SEQUENCES_COUNTERS_H

#include "tb/faults.h"
#include "tb/sequences/ends.h"

/* Rules with no fault. With a NULL end they count the frames of every QP. */
struct vb_rule *vb_count_frames(const struct vb_end *from, uint32_t opcode);
struct vb_rule *vb_count_naks(const struct vb_end *from, enum vb_nak_code code);
struct vb_rule *vb_count_rnr_naks(const struct vb_end *from);
struct vb_rule *vb_count_cqe_writes(struct vb_host *host);

/* Whether a QP or a CQ stands in a timer list, by the STATUS register. */
bool vb_has_timers(struct vb_host *host);

/* Lets everything settle, and takes the completion events of the end's receive CQ. */
unsigned vb_count_notifications(struct vb_end *end);

#endif
