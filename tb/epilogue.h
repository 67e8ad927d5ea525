/*
 * A context reaches the pins only when it leaves its cache, and a counter when it is read. So a run
 * ends by pushing out the contexts that were fetched last and reading the counters, for lockstep.
 */
#ifndef VB_TB_EPILOGUE_H
#define VB_TB_EPILOGUE_H

#include "sim/sim.h"
#include "tb/contexts.h"

enum { VB_FETCHES_KEPT = 6 };

struct vb_fetches {
    uint64_t addresses[VB_FETCHES_KEPT];
    uint64_t count;
};

struct vb_machine;

void vb_note_fetch(struct vb_machine *machine, const struct vb_burst *read);

/* For a task with a vb_machine, when all is at rest. It ends the host's bus faults, and lets a
 * stopped engine be. */
void vb_show_state(void *argument);

#endif
