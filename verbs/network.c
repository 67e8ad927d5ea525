#include "verbs/network.h"

#include "sim/run.h"
#include "verbs/local_socket.h"
#include "verbs/protocol.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    LIDS = VB_LAST_LID - VB_FIRST_LID + 1,
    MAC_BYTES = 6,
    ADDRESSES_TO_TRY = 1024,
    MAX_FRAMES_UNDELIVERED = 16,
    NAME_BYTES = 16
};

struct vb_peer {
    LIST_ENTRY(vb_peer) next;
    struct vb_network *network;
    int connection;
    uint64_t mac;      /* of a receiver */
    uint64_t frames;   /* on this connection so far */
    uint64_t finished; /* as last announced */
    bool is_backed_up; /* the connection had no room for what we last tried to send */
};

uint64_t vb_mac_of(uint32_t ipv4)
{
    return (uint64_t)VB_MAC_PREFIX << 32 | ipv4;
}

static const char *name_of(uint32_t ipv4, char name[NAME_BYTES])
{
    snprintf(name, NAME_BYTES, "link/%08x", ipv4);
    return name;
}

bool vb_open_network(struct vb_network *network, struct vb_sim_error *error)
{
    char name[NAME_BYTES];

    /* Process ids are not soon used again, so a newcomer gets no frames meant for the dead. */
    for (uint32_t attempt = 0; attempt < ADDRESSES_TO_TRY; attempt++) {
        network->ipv4 = VB_SUBNET + VB_FIRST_LID + (getpid() + attempt) % LIDS;
        network->listener = vb_local_listen(name_of(network->ipv4, name));
        if (network->listener >= 0)
            return true;
    }
    return vb_sim_error_set(error, "cannot join the link: %s", strerror(errno));
}

static struct vb_peer *new_peer(struct vb_network *network, int connection, uint64_t mac)
{
    struct vb_peer *peer = vb_resize(NULL, 1, sizeof *peer);

    *peer = (struct vb_peer){.network = network, .connection = connection, .mac = mac};
    return peer;
}

static void forget(struct vb_peer *peer)
{
    LIST_REMOVE(peer, next);
    close(peer->connection);
    free(peer);
}

static void forget_from(struct vb_peer *peer)
{
    for (struct vb_peer *following; peer; peer = following) {
        following = LIST_NEXT(peer, next);
        forget(peer);
    }
}

void vb_close_network(struct vb_network *network)
{
    close(network->listener);
    forget_from(LIST_FIRST(&network->senders));
    forget_from(LIST_FIRST(&network->receivers));
}

/* Returns a packet's length, or 0 if there is none or the peer has gone and is forgotten. */
static size_t receive(struct vb_peer *peer, void *bytes, size_t size)
{
    ssize_t length = recv(peer->connection, bytes, size, MSG_DONTWAIT);

    /* A reset is reported ahead of the packets that the peer sent before it went. */
    if (length == 0 || (length < 0 && errno != EAGAIN && errno != ECONNRESET))
        forget(peer);
    return length > 0 ? (size_t)length : 0;
}

/* False if it should be tried again. What is sent to the dead is lost, as on a wire. */
static bool try_to_send(struct vb_peer *peer, const void *bytes, size_t length)
{
    peer->is_backed_up =
        send(peer->connection, bytes, length, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 && errno == EAGAIN;
    return !peer->is_backed_up;
}

static void accept_sender(void *context, short events)
{
    struct vb_network *network = context;
    int connection = vb_local_accept(network->listener);

    (void)events;
    if (connection < 0)
        return;
    struct vb_peer *sender = new_peer(network, connection, 0);

    LIST_INSERT_HEAD(&network->senders, sender, next);
}

static void take_frames(void *context, short events)
{
    struct vb_peer *sender = context;
    struct vb_network *network = sender->network;
    uint8_t frame[VB_MAX_FRAME_BYTES];
    size_t length;

    (void)events;
    do {
        length = receive(sender, frame, sizeof frame);
        if (length == 0)
            return;
        sender->frames++;
        vb_node_inject_frame(vb_sim_node(network->sim, 0), frame, length);
    } while (++network->frames_undelivered < MAX_FRAMES_UNDELIVERED);
}

static void take_counts(void *context, short events)
{
    struct vb_peer *receiver = context;
    uint64_t finished;

    (void)events;
    while (receive(receiver, &finished, sizeof finished) == sizeof finished)
        receiver->finished = finished;
}

static short events_for(const struct vb_peer *peer)
{
    return peer->is_backed_up ? POLLIN | POLLOUT : POLLIN;
}

void vb_watch_network(struct vb_network *network, struct vb_watch_list *list)
{
    struct vb_peer *peer;

    vb_watch(list, network->listener, POLLIN, accept_sender, network);
    LIST_FOREACH (peer, &network->receivers, next)
        vb_watch(list, peer->connection, events_for(peer), take_counts, peer);
    if (network->frames_undelivered < MAX_FRAMES_UNDELIVERED && !network->is_deaf)
        LIST_FOREACH (peer, &network->senders, next)
            vb_watch(list, peer->connection, events_for(peer), take_frames, peer);
}

/* NULL if no engine has the frame's destination. */
static struct vb_peer *find_receiver(struct vb_network *network, const uint8_t *frame)
{
    struct vb_peer *receiver;
    char name[NAME_BYTES];
    uint64_t mac = 0;

    for (unsigned at = 0; at < MAC_BYTES; at++)
        mac = mac << 8 | frame[at];
    LIST_FOREACH (receiver, &network->receivers, next)
        if (receiver->mac == mac)
            return receiver;

    int connection = vb_local_connect(name_of((uint32_t)mac, name));

    if (connection < 0)
        return NULL;
    receiver = new_peer(network, connection, mac);
    LIST_INSERT_HEAD(&network->receivers, receiver, next);
    return receiver;
}

bool vb_send_frames(struct vb_network *network)
{
    for (bool any = false;; any = true, network->held_length = 0) {
        if (network->held_length == 0)
            network->held_length = vb_sim_take_outside_frame(network->sim, network->held);
        if (network->held_length == 0)
            return any;

        struct vb_peer *receiver = find_receiver(network, network->held);

        if (!receiver || network->is_mute)
            continue;
        if (!try_to_send(receiver, network->held, network->held_length))
            return any;
        receiver->frames++;
    }
}

bool vb_network_is_stalled(const struct vb_network *network)
{
    return network->held_length != 0;
}

void vb_announce_idle(struct vb_network *network)
{
    struct vb_peer *sender;

    LIST_FOREACH (sender, &network->senders, next)
        if (sender->finished != sender->frames &&
            try_to_send(sender, &sender->frames, sizeof sender->frames))
            sender->finished = sender->frames;
}

bool vb_peers_are_idle(const struct vb_network *network)
{
    const struct vb_peer *receiver;

    LIST_FOREACH (receiver, &network->receivers, next)
        if (receiver->finished != receiver->frames)
            return false;
    return !vb_network_is_stalled(network);
}
