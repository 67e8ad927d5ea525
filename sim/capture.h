/* A packet capture, whose clock runs at 250 MHz. */
#ifndef VB_SIM_CAPTURE_H
#define VB_SIM_CAPTURE_H

#include "sim/sim.h"

struct vb_capture;

struct vb_capture *vb_capture_open(const char *path, struct vb_sim_error *error);
void vb_capture_write(struct vb_capture *capture, uint64_t cycle, const uint8_t *bytes,
                      size_t length);
/* Frees the capture. Returns false and the cause if some of it was not written. */
bool vb_capture_close(struct vb_capture *capture, struct vb_sim_error *error);

#endif
