/* Compares model and RTL at the queues between their blocks, which are nearer to the cause of a
 * mismatch than the pins are. */
#ifndef VB_SIM_BOUNDARIES_H
#define VB_SIM_BOUNDARIES_H

#include "sim/engine.h"

struct vb_field_place {
    const char *name;
    size_t offset; /* in the model's struct */
    unsigned bit;  /* in the RTL's */
    unsigned width;
};

/* A queue of the model and its vb_fifo, or an array of such. */
struct vb_boundary {
    const char *instance; /* below vb_engine, with * for the index */
    size_t state_offset;  /* in struct vb_model */
    size_t items_offset;
    size_t item_bytes;
    const struct vb_field_place *fields; /* the last has no name */
    unsigned depth;
    unsigned count;
    size_t stride;
};

extern const struct vb_boundary vb_boundaries[];
extern const size_t vb_boundary_count;

/* A field that may hold anything while another, of one bit, is 0. The last has no fields. */
extern const struct vb_guarded_field {
    const struct vb_field_place *fields;
    const char *name;
    const char *guard;
} vb_guarded_fields[];

/* For the start of a cycle. A difference is a failure of the checker "boundary". */
void vb_check_boundaries(struct vb_engine *engine);

#endif
