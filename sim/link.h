/* The switch between the engines: it routes whole frames, applies faults and writes the capture. */
#ifndef VB_SIM_LINK_H
#define VB_SIM_LINK_H

#include <sys/queue.h>

#include "sim/capture.h"
#include "sim/site.h"

struct vb_packet {
    TAILQ_ENTRY(vb_packet) next;
    uint64_t due_cycle;
    struct vb_random random;
    struct vb_link_frame frame;
    uint8_t bytes[];
};

struct vb_link_port {
    uint64_t mac;
    TAILQ_HEAD(vb_packet_list, vb_packet) arriving; /* in order of their due cycles */
    uint64_t last_due_cycle;                        /* no later frame is due before this */
    size_t beats_held;                              /* of the frames that this port has sent */
    struct vb_random random;
};

struct vb_link {
    struct vb_run *run;
    struct vb_link_config config;
    struct vb_capture *capture; /* or NULL */
    uint64_t frames_entered;
    size_t packets_held;
    unsigned port_count;
    struct vb_link_port *ports;
    bool keeps_outside_frames;
    struct vb_link_port outside;
};

/* Returns false if there is no memory. */
bool vb_link_init(struct vb_link *link, struct vb_run *run, const struct vb_sim_config *config,
                  struct vb_random random);
void vb_link_free(struct vb_link *link);

/* True if a port may begin a frame. The link holds 64 KiB for it, and what its latency takes. */
static inline bool vb_link_has_room(const struct vb_link *link, const struct vb_link_port *source)
{
    enum { BUFFER_BEATS = 64 * 1024 / VB_BEAT_BYTES };
    return source->beats_held < BUFFER_BEATS + (size_t)link->config.latency;
}

/* Takes a well-formed frame from the engine at this site. */
void vb_link_send(struct vb_link *link, struct vb_site *site, const uint8_t *bytes, size_t length);
/* Takes any frame for the engine at this site. */
void vb_link_inject(struct vb_link *link, struct vb_site *site, const uint8_t *bytes,
                    size_t length);

/* When the next packet is due at a port, or VB_NEVER. */
static inline uint64_t vb_link_next_arrival(const struct vb_link_port *port)
{
    return TAILQ_EMPTY(&port->arriving) ? VB_NEVER : TAILQ_FIRST(&port->arriving)->due_cycle;
}

/* Removes the next packet that is due at a port, if any. It is held until it is released. */
static inline struct vb_packet *vb_link_take(struct vb_link *link, struct vb_link_port *port)
{
    struct vb_packet *packet = TAILQ_FIRST(&port->arriving);
    if (!packet || packet->due_cycle > link->run->cycle)
        return NULL;
    TAILQ_REMOVE(&port->arriving, packet, next);
    return packet;
}

void vb_link_release(struct vb_link *link, struct vb_packet *packet);

#endif
