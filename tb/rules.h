/* The side of tb/faults.h that only the testbench sees. */
#ifndef VB_TB_RULES_H
#define VB_TB_RULES_H

#include "tb/state.h"

enum vb_bus_fault vb_apply_burst_rules(struct vb_machine *machine, const struct vb_burst *burst);
/* The random part of its fate, which the rules then add to. */
struct vb_frame_fate vb_draw_frame_fate(const struct vb_link_frame *frame);
struct vb_frame_fate vb_apply_frame_rules(void *context, const struct vb_link_frame *frame);

/* Fails the test if it aimed a fault that never hit, since it then did not test what it meant to.
 */
void vb_check_faults_hit(void);

#endif
