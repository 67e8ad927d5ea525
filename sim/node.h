/* An engine with its agents. */
#ifndef VB_SIM_NODE_H
#define VB_SIM_NODE_H

#include "sim/engine.h"
#include "sim/frame_agent.h"
#include "sim/pins.h"
#include "sim/read_agent.h"
#include "sim/recording.h"
#include "sim/register_agent.h"
#include "sim/write_agent.h"

struct vb_node {
    struct vb_sim *sim;
    struct vb_site site;
    struct vb_engine engine;
    bool reset_is_due;
    unsigned irq_event; /* as the observer last saw them */
    bool irq_fatal;
    struct vb_stability stability;
    struct vb_recording recording;
    struct vb_register_agent registers;
    struct vb_read_agent reads;
    struct vb_write_agent writes;
    struct vb_frame_agent frames;
};

/* For a zeroed node whose site has its run, index, random streams and configuration. */
void vb_node_init_agents(struct vb_node *node, struct vb_link *link);
void vb_node_free(struct vb_node *node);

/* All of a cycle but its clock edge. */
void vb_node_step(struct vb_node *node);

/* For a model alone: how many of the next cycles, up to `most`, would change nothing but time. */
uint64_t vb_node_idle_cycles(const struct vb_node *node, uint64_t most);

bool vb_node_is_quiet(const struct vb_node *node);

#endif
