/*
 * Steps: the parts of a random test that a run can leave out, so that a failure can be shrunk.
 * A step has a kind, which is any lower-case word, and a number. Its number and all that it draws
 * must be the same whichever other steps are taken, and whenever they finish.
 */
#ifndef VB_TB_STEPS_H
#define VB_TB_STEPS_H

#include "sim/random.h"
#include "sim/sim.h"

/* False if the knob `steps` leaves it out. Ask once for each step. */
bool vb_take_step(const char *kind, uint64_t number);

/* Gives the task a stream that depends on the seed, the name and the number alone. */
void vb_draw_for(const char *name, uint64_t number);

/* True if the knob `steps` is set. Limits and checks on the run's totals then do not apply. */
bool vb_steps_are_chosen(void);

/* ---- For the testbench ---- */

/* The stream that vb_draw_for gives. */
struct vb_random vb_stream_for(const char *name, uint64_t number);

/* Both take the knob's text, such as "pair:2/request:7,40-43". */
bool vb_check_steps(const char *text, struct vb_sim_error *error);
void vb_choose_steps(const char *text);

#endif
