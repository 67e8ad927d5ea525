#include "sim/link.h"

#include <stdlib.h>

#include "sim/wire.h"

enum { MAC_BYTES = 6, MILLION = 1000000, DEFAULT_MAX_WAIT = 256 };

static struct vb_link_port *port_of(struct vb_link *link, int index)
{
    return index == VB_OUTSIDE ? &link->outside : &link->ports[index];
}

bool vb_link_init(struct vb_link *link, struct vb_run *run, const struct vb_sim_config *config,
                  struct vb_random random)
{
    *link = (struct vb_link){.run = run, .config = config->link};
    link->ports = calloc(config->node_count, sizeof *link->ports);
    if (!link->ports)
        return false;
    link->port_count = config->node_count;
    for (int index = VB_OUTSIDE; index < (int)link->port_count; index++) {
        struct vb_link_port *port = port_of(link, index);
        port->mac = index == VB_OUTSIDE ? 0 : config->nodes[index].mac;
        port->random = vb_random_child(random, index);
        TAILQ_INIT(&port->arriving);
    }
    return true;
}

void vb_link_free(struct vb_link *link)
{
    for (int index = VB_OUTSIDE; index < (int)link->port_count; index++) {
        struct vb_packet *packet = TAILQ_FIRST(&port_of(link, index)->arriving);
        while (packet) {
            struct vb_packet *following = TAILQ_NEXT(packet, next);
            free(packet);
            packet = following;
        }
    }
    free(link->ports);
}

static size_t beats_of(const struct vb_link_frame *frame)
{
    return (frame->length + VB_BEAT_BYTES - 1) / VB_BEAT_BYTES;
}

void vb_link_release(struct vb_link *link, struct vb_packet *packet)
{
    port_of(link, packet->frame.source)->beats_held -= beats_of(&packet->frame);
    link->packets_held--;
    free(packet);
}

static void insert_by_due_cycle(struct vb_link_port *port, struct vb_packet *packet)
{
    struct vb_packet *before = TAILQ_LAST(&port->arriving, vb_packet_list);
    while (before && before->due_cycle > packet->due_cycle)
        before = TAILQ_PREV(before, vb_packet_list, next);
    if (before)
        TAILQ_INSERT_AFTER(&port->arriving, before, packet, next);
    else
        TAILQ_INSERT_HEAD(&port->arriving, packet, next);
}

/* Queues a copy of the frame at its destination. Returns NULL after a failure. */
static struct vb_packet *hold(struct vb_link *link, struct vb_site *site,
                              const struct vb_link_frame *frame, uint64_t due_cycle,
                              struct vb_random *random)
{
    size_t beats = beats_of(frame);
    struct vb_packet *packet = vb_site_allocate(site, sizeof *packet + beats * VB_BEAT_BYTES);
    if (!packet)
        return NULL;
    packet->due_cycle = due_cycle;
    packet->random.state = vb_random_next(random);
    packet->frame = *frame;
    packet->frame.bytes = packet->bytes;
    /* The lanes after a frame's end carry noise. */
    vb_fill_with_noise(packet->bytes + (beats - 1) * VB_BEAT_BYTES,
                       vb_random_next(&packet->random));
    memcpy(packet->bytes, frame->bytes, frame->length);

    insert_by_due_cycle(port_of(link, frame->destination), packet);
    port_of(link, frame->source)->beats_held += beats;
    link->packets_held++;
    return packet;
}

/* Returns the due cycle of a frame that keeps its place in a port's line. */
static uint64_t join_line(struct vb_link_port *port, uint64_t earliest_cycle)
{
    if (earliest_cycle > port->last_due_cycle)
        port->last_due_cycle = earliest_cycle;
    return port->last_due_cycle;
}

static void flip_a_bit(struct vb_packet *packet)
{
    uint32_t bit;
    do
        bit = vb_random_below(&packet->random, packet->frame.length * 8);
    while (!vb_wire_icrc_covers(bit / 8));
    packet->bytes[bit / 8] ^= 1U << bit % 8;
}

static void forward(struct vb_link *link, struct vb_site *site, struct vb_link_frame frame,
                    struct vb_random *random)
{
    unsigned faults = frame.fate.faults;
    uint64_t wait = frame.fate.wait_cycles;
    /* Never in this very cycle, which the destination may already have had. */
    uint64_t arrival = link->run->cycle + (link->config.latency ? link->config.latency : 1);
    uint64_t due = join_line(port_of(link, frame.destination),
                             faults & VB_FRAME_DELAY ? arrival + wait : arrival);
    if (faults & VB_FRAME_REORDER)
        due += wait;

    struct vb_packet *packet = hold(link, site, &frame, due, random);
    if (packet && faults & VB_FRAME_CORRUPT)
        flip_a_bit(packet);
    if (faults & VB_FRAME_DUPLICATE) {
        frame.is_copy = true;
        frame.fate.faults &= ~VB_FRAME_CORRUPT;
        hold(link, site, &frame, due + wait, random);
    }
}

static int route(const struct vb_link *link, const uint8_t *bytes)
{
    uint64_t mac = 0;
    for (unsigned at = 0; at < MAC_BYTES; at++)
        mac = mac << 8 | bytes[at];
    for (unsigned index = 0; index < link->port_count; index++)
        if (link->ports[index].mac == mac)
            return (int)index;
    return VB_OUTSIDE;
}

static unsigned draw_fault(struct vb_random *random, uint32_t per_million, unsigned fault)
{
    return vb_random_below(random, MILLION) < per_million ? fault : 0;
}

/* It draws the same numbers whatever the rates, so that changing one leaves the other faults. */
struct vb_frame_fate vb_link_draw_fate(const struct vb_link_config *config,
                                       struct vb_random *random)
{
    uint32_t max_wait = config->max_wait_cycles ? config->max_wait_cycles : DEFAULT_MAX_WAIT;
    struct vb_frame_fate fate = {.wait_cycles = 1 + vb_random_below(random, max_wait)};
    fate.faults |= draw_fault(random, config->delay_per_million, VB_FRAME_DELAY);
    fate.faults |= draw_fault(random, config->drop_per_million, VB_FRAME_DROP);
    fate.faults |= draw_fault(random, config->duplicate_per_million, VB_FRAME_DUPLICATE);
    fate.faults |= draw_fault(random, config->reorder_per_million, VB_FRAME_REORDER);
    fate.faults |= draw_fault(random, config->corrupt_per_million, VB_FRAME_CORRUPT);
    return fate;
}

static struct vb_link_frame enter(struct vb_link *link, const uint8_t *bytes, size_t length,
                                  int source, int destination)
{
    if (link->capture)
        vb_capture_write(link->capture, link->run->cycle, bytes, length);
    return (struct vb_link_frame){
        .bytes = bytes,
        .length = length,
        .serial = link->frames_entered++,
        .source = source,
        .destination = destination,
    };
}

void vb_link_send(struct vb_link *link, struct vb_site *site, const uint8_t *bytes, size_t length)
{
    struct vb_link_frame frame = enter(link, bytes, length, (int)site->index, route(link, bytes));
    struct vb_random random = {vb_random_next(&link->ports[site->index].random)};
    frame.fate = vb_link_draw_fate(&link->config, &random);
    if (link->config.choose_fate)
        frame.fate = link->config.choose_fate(link->config.context, &frame);

    bool has_receiver = frame.destination != VB_OUTSIDE || link->keeps_outside_frames;
    if (has_receiver && !(frame.fate.faults & VB_FRAME_DROP))
        forward(link, site, frame, &random);

    const struct vb_observer *observer = &site->config.observer;
    if (observer->frame_sent)
        observer->frame_sent(observer->context, &frame);
}

void vb_link_inject(struct vb_link *link, struct vb_site *site, const uint8_t *bytes, size_t length)
{
    if (length == 0 || length > VB_MAX_FRAME_BYTES) {
        vb_site_fail(site, "harness", "an injected frame has %zu bytes, not 1 to %d", length,
                     VB_MAX_FRAME_BYTES);
        return;
    }
    struct vb_link_frame frame = enter(link, bytes, length, VB_OUTSIDE, (int)site->index);
    uint64_t due = join_line(&link->ports[site->index], link->run->cycle);
    hold(link, site, &frame, due, &link->outside.random);
}
