/* The faults that the command line asks for. Each says so on standard error when it strikes. */
#ifndef VB_PLATFORM_FAULTS_H
#define VB_PLATFORM_FAULTS_H

#include "sim/sim.h"

/* These take the option's argument, and cut it up. */
void vb_faults_arm_command_timeout(char *text);
void vb_faults_arm_dma_error(char *text);
void vb_faults_arm_link_loss(char *text);

/* Each is asked once for every write, burst or frame. */
bool vb_faults_swallow_write(uint32_t address, uint64_t value);
bool vb_faults_fail_burst(const struct vb_burst *burst);
bool vb_faults_lose_frame(void);

void vb_faults_note_reset(void);

/* Refuses if one never struck, since the run has then not shown what it was meant to. */
void vb_faults_expect_all_struck(void);

#endif
