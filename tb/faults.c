#include "tb/faults.h"

#include "tb/rules.h"
#include "tb/sequences/ends.h"

enum { SOURCE_PORT_QPNS = 1 << 14 };

struct watch {
    struct vb_rule rule;
    uint32_t skip;
    uint32_t count;
    struct vb_signal hit;
    bool is_for_frames;
};

struct vb_frame_watch {
    struct watch watch;
    struct vb_frame_rule match;
    /* Of match.from, which may be destroyed first. */
    int source;
    uint16_t source_port;
    uint32_t peer_qpn;
    LIST_ENTRY(vb_frame_watch) link;
};

struct vb_burst_watch {
    struct watch watch;
    struct vb_burst_rule match;
    LIST_ENTRY(vb_burst_watch) link;
};

void vb_set_link_faults(const struct vb_link_faults *faults)
{
    vb_tb.link.delay_per_million = faults->delay;
    vb_tb.link.drop_per_million = faults->drop;
    vb_tb.link.duplicate_per_million = faults->duplicate;
    vb_tb.link.reorder_per_million = faults->reorder;
    vb_tb.link.corrupt_per_million = faults->corrupt;
    vb_tb.link.max_wait_cycles = faults->max_wait_cycles;
    vb_sim_set_link(vb_tb.sim, &vb_tb.link);
}

void vb_allow_early_timeouts(void)
{
    vb_sb_allow_early_timeouts(vb_tb.board);
}

void vb_allow_early_timeouts_on(const struct vb_end *end)
{
    vb_sb_allow_early_timeouts_on(vb_machine_of(end->host)->judge, end->qp.number);
}

struct vb_rule *vb_on_frames(const struct vb_frame_rule *match)
{
    struct vb_frame_watch *frames = vb_allocate(sizeof *frames);
    frames->watch =
        (struct watch){.skip = match->skip, .count = match->count, .is_for_frames = true};
    frames->match = *match;
    const struct vb_end *from = match->from;
    if (from) {
        frames->source = (int)from->host->index;
        frames->source_port = VB_ROCE_SOURCE_PORT_BASE + from->qp.number % SOURCE_PORT_QPNS;
        frames->peer_qpn =
            from->path.mac && from->qp.type != VB_QP_TYPE_UD ? from->path.qpn : VB_ALL;
    }
    LIST_INSERT_HEAD(&vb_tb.frame_watches, frames, link);
    return &frames->watch.rule;
}

struct vb_rule *vb_on_bursts(struct vb_host *host, const struct vb_burst_rule *match)
{
    struct vb_burst_watch *bursts = vb_allocate(sizeof *bursts);
    bursts->watch = (struct watch){.skip = match->skip, .count = match->count};
    bursts->match = *match;
    LIST_INSERT_HEAD(&vb_machine_of(host)->burst_watches, bursts, link);
    return &bursts->watch.rule;
}

struct vb_rule *vb_drop_next(const struct vb_end *from, uint32_t opcode)
{
    return vb_on_frames(&(struct vb_frame_rule){
        .from = from, .opcode = opcode, .psn = VB_ALL, .count = 1, .faults = VB_FRAME_DROP});
}

struct vb_rule *vb_fail_next_read(struct vb_host *host, enum vb_read_client client)
{
    return vb_on_bursts(
        host, &(struct vb_burst_rule){.client = client, .count = 1, .fault = VB_BUS_ERROR});
}

struct vb_rule *vb_fail_next_write(struct vb_host *host, enum vb_write_client client)
{
    struct vb_burst_rule match = {
        .is_write = true, .client = client, .count = 1, .fault = VB_BUS_ERROR};
    return vb_on_bursts(host, &match);
}

void vb_wait_for_hits(struct vb_rule *rule, uint32_t hits)
{
    struct watch *watch = (struct watch *)rule;
    VB_WAIT(&watch->hit, rule->hits >= hits,
            watch->is_for_frames ? "a frame that matches a rule" : "a burst that matches a rule");
    vb_tb.checks++;
}

uint32_t vb_remove_rule(struct vb_rule *rule)
{
    uint32_t hits = rule->hits;
    if (((struct watch *)rule)->is_for_frames)
        LIST_REMOVE((struct vb_frame_watch *)rule, link);
    else
        LIST_REMOVE((struct vb_burst_watch *)rule, link);
    vb_free(rule);
    return hits;
}

/* Counts a match, and says whether it is one of those to hit. */
static bool hits(struct watch *watch)
{
    if (watch->skip > 0) {
        watch->skip--;
        return false;
    }
    if (watch->rule.hits == watch->count)
        return false;
    watch->rule.hits++;
    watch->rule.last_cycle = vb_now();
    vb_raise(&watch->hit);
    return true;
}

static bool allows(uint32_t wanted, uint32_t value)
{
    return wanted == VB_ALL || wanted == value;
}

static bool frame_matches(const struct vb_frame_watch *frames, int source,
                          const struct vb_packet *packet)
{
    const struct vb_frame_rule *match = &frames->match;
    const struct vb_roce_header *header = &packet->header;
    if (match->from && (source != frames->source || header->source_port != frames->source_port ||
                        !allows(frames->peer_qpn, header->qpn)))
        return false;
    if (match->psn != VB_ALL && vb_psn(match->psn) != header->psn)
        return false;
    return allows(match->opcode, header->opcode) &&
           (!match->filter || match->filter(packet, match->context));
}

struct vb_frame_fate vb_apply_frame_rules(void *context, const struct vb_link_frame *frame)
{
    (void)context;
    struct vb_frame_fate fate = vb_draw_frame_fate(frame);
    struct vb_packet packet;
    if (LIST_EMPTY(&vb_tb.frame_watches) || !vb_parse_packet(frame->bytes, frame->length, &packet))
        return fate;

    struct vb_frame_watch *frames;
    LIST_FOREACH (frames, &vb_tb.frame_watches, link) {
        if (!frame_matches(frames, frame->source, &packet) || !hits(&frames->watch))
            continue;
        frames->watch.rule.last_packet = packet;
        frames->watch.rule.last_packet.payload = NULL;
        fate.faults |= frames->match.faults;
        if (frames->match.faults)
            fate.wait_cycles = frames->match.wait_cycles;
    }
    return fate;
}

static bool burst_matches(const struct vb_machine *machine, const struct vb_burst_rule *match,
                          const struct vb_burst *burst)
{
    if (match->is_write != burst->is_write || !allows(match->client, burst->id))
        return false;
    if (match->length > 0 && (burst->address + burst->length <= match->address ||
                              match->address + match->length <= burst->address))
        return false;
    if (!match->spares_engine)
        return true;
    const struct vb_area *area = vb_locate(&machine->memory, burst->address, burst->length).area;
    return area && !vb_area_is_the_engines(area);
}

enum vb_bus_fault vb_apply_burst_rules(struct vb_machine *machine, const struct vb_burst *burst)
{
    enum vb_bus_fault fault = VB_BUS_OK;
    struct vb_burst_watch *bursts;
    LIST_FOREACH (bursts, &machine->burst_watches, link) {
        bool is_hit = burst_matches(machine, &bursts->match, burst) && hits(&bursts->watch);
        if (is_hit && bursts->match.fault != VB_BUS_OK)
            fault = bursts->match.fault;
    }
    return fault;
}

void vb_check_faults_hit(void)
{
    const struct vb_frame_watch *frames;
    LIST_FOREACH (frames, &vb_tb.frame_watches, link) {
        if (frames->match.faults && frames->watch.rule.hits == 0)
            vb_fail("a fault that the test aimed at a frame never hit one");
    }
    for (unsigned index = 0; index < VB_HOSTS; index++) {
        const struct vb_burst_watch *bursts;
        LIST_FOREACH (bursts, &vb_tb.machines[index].burst_watches, link) {
            if (bursts->match.fault != VB_BUS_OK && bursts->watch.rule.hits == 0)
                vb_fail("a bus fault that the test aimed at host %s never hit a burst",
                        vb_tb.machines[index].host.name);
        }
    }
}
