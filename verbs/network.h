/*
 * The link among one user's engines. Each listens under the name of its own IPv4 address, and
 * connects to another when it first has a frame for it. Frames go one way on a connection. The
 * other way goes a count of those that the receiver has finished with, each time that it is idle.
 */
#ifndef VB_VERBS_NETWORK_H
#define VB_VERBS_NETWORK_H

#include "sim/sim.h"
#include "verbs/watch.h"

#include <sys/queue.h>

struct vb_network {
    uint32_t ipv4;
    struct vb_sim *sim;
    unsigned frames_undelivered; /* injected into the simulation; its observer counts them down */
    /* For the end of a run, which no peer may hold up: */
    bool is_deaf; /* it takes no frames */
    bool is_mute; /* it drops those that it should send */
    /* Private. */
    int listener;
    LIST_HEAD(, vb_peer) senders;
    LIST_HEAD(, vb_peer) receivers;
    size_t held_length; /* of a frame that its receiver has no room for, or 0 */
    uint8_t held[VB_MAX_FRAME_BYTES];
};

/* An engine's IPv4 address is this plus its LID. A LID of 1 would have the number of a reserved
 * key. */
enum { VB_SUBNET = 10 << 24, VB_FIRST_LID = 2, VB_LAST_LID = 0xbfff };

static inline uint16_t vb_lid_of(uint32_t ipv4)
{
    return (uint16_t)ipv4;
}

/* There is no address resolution: a MAC address is 02:00 and the IPv4 address. */
uint64_t vb_mac_of(uint32_t ipv4);

/* Takes an address that no other engine of this user has. */
bool vb_open_network(struct vb_network *network, struct vb_sim_error *error);
void vb_close_network(struct vb_network *network);

void vb_watch_network(struct vb_network *network, struct vb_watch_list *list);
/* Passes on the frames that have left the engine. True if there were any. */
bool vb_send_frames(struct vb_network *network);
bool vb_network_is_stalled(const struct vb_network *network);

void vb_announce_idle(struct vb_network *network);
/* True if each peer has finished with all our frames, or is gone. */
bool vb_peers_are_idle(const struct vb_network *network);

#endif
