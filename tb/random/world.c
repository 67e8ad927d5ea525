/* The hosts, CQs, regions and pairs of `random`, each of a random shape. */
#include "tb/random/random.h"

enum {
    MIN_TABLE_LOG = 12,
    POOL_REGION_BYTES = 1 << 16,
    MAX_UNCONTESTED_REGIONS = 12,
    RECEIVE_BUFFER_BYTES = 1 << 16,
    SMALL_CACHE_ENTRIES = 16,
    SMALL_CACHE_SLOWDOWN = 5,
    SPARE_CQ_ENTRIES = 16,
    MAX_SGES_ASKED = 32,
    MAX_INLINE_ASKED = 512,
    SRQ_DEPTH = 63,
    SRQ_RECEIVE_BYTES = 5000,
    PAGED_PERCENT = 20,
};

/*
 * The longest round trips are those behind a full receive buffer whose packets all miss the caches.
 * Single timeouts may expire before that, and are meant to; eight in a row must not, for the
 * scoreboard would find no cause. This leaves them about three times the longest trip seen.
 */
static uint32_t safe_tick_cycles(const struct vb_world *world, const struct vb_host *host)
{
    const struct vb_capabilities_reg *caches = &host->device.capabilities;
    uint64_t latency = vb_knob("latency") + vb_knob("jitter") / 2 + 2 * vb_knob("slow");
    uint64_t cycles = (4000 + 300ULL * world->workers) * (100 + 5 * vb_knob("stall")) / 100 +
                      250 * latency + vb_knob("link_latency");
    /* The link queues all that the receiver has no room for. */
    cycles *= (1 + world->workers / 16) * (1 + world->max_length / RECEIVE_BUFFER_BYTES);
    if ((uint32_t)caches->qp_cache_sets * caches->cache_ways < world->workers + SMALL_CACHE_ENTRIES)
        cycles *= SMALL_CACHE_SLOWDOWN;
    return vb_at_most((cycles >> VB_SAFE_TIMEOUT) + 1, UINT32_MAX);
}

static void set_timers(const struct vb_world *world, struct vb_host *host)
{
    uint64_t tick = safe_tick_cycles(world, host);
    vb_set_tick(host, tick);
    /* Using up every retry must not pass for a hang. */
    uint64_t all_retries = 9 * tick << VB_SAFE_TIMEOUT;
    if (all_retries > vb_knob("patience"))
        vb_set_patience(all_retries);
}

/* The receives of one burst may be polled only in the next. */
uint32_t vb_cq_entries_for(uint32_t depth)
{
    return 3 * depth + SPARE_CQ_ENTRIES;
}

static struct vb_cq *make_cq(struct vb_random_host *site, uint32_t entries)
{
    struct vb_cq_options options = *VB_CQ(.entries = entries);
    options.number = vb_next_number(&site->numbers[VB_CQ_CACHE]);
    options.event_queue = vb_between(0, site->event_queues - 1);
    options.paged = vb_chance(PAGED_PERCENT);
    options.wide_slots = vb_chance(30) && vb_format_has(site->host->format, VB_FEATURE_WIDE_CQES);
    return vb_make_cq(site->host, &options);
}

bool vb_cq_is_shared(const struct vb_world *world, const struct vb_end *end, const struct vb_cq *cq)
{
    for (unsigned index = 0; index < VB_SHARED_CQS; index++)
        if (cq == world->hosts[end->host->index].shared_cqs[index])
            return true;
    return false;
}

static struct vb_shared *make_srq(struct vb_random_host *site)
{
    struct vb_srq_options options = *VB_SRQ(.depth = SRQ_DEPTH, .receive_bytes = SRQ_RECEIVE_BYTES);
    options.number = vb_next_uncontested_number(&site->numbers[VB_QP_CACHE]);
    options.sges = vb_between(1, vb_chance(70) ? 6 : MAX_SGES_ASKED);
    options.paged = vb_chance(2 * PAGED_PERCENT);
    return vb_make_srq(site->host, &options);
}

static void fill_pool(struct vb_random_host *site)
{
    struct vb_numbers *keys = &site->numbers[VB_KEY_CACHE];
    uint32_t regions = keys->colliders + vb_between(0, MAX_UNCONTESTED_REGIONS);
    while (keys->given < regions) {
        struct vb_region_options options = *VB_REGION(.length = POOL_REGION_BYTES);
        options.index = vb_next_number(keys);
        options.page_log = vb_chance(70) ? 12 : vb_between(13, 21);
        options.contiguous = vb_chance(15);
        vb_add_to_pool(vb_make_region(site->host, &options));
    }
}

static void build_host(struct vb_world *world, unsigned index)
{
    unsigned least_log = MIN_TABLE_LOG;
    while (least_log < VB_MAX_QP_LOG && 4ULL * world->couple_count > 1U << least_log)
        least_log++;
    struct vb_host_options options = *VB_HOST();
    options.qp_log = vb_between(least_log, VB_MAX_QP_LOG);
    options.cq_log = vb_between(least_log, VB_MAX_CQ_LOG);
    options.key_log = vb_between(MIN_TABLE_LOG, VB_MAX_KEY_LOG);
    options.command_log = vb_between(1, 6);
    options.event_log = vb_between(1, 6);
    options.extra_event_queues = vb_between(0, VB_EVENT_QUEUES - 1);

    struct vb_random_host *site = &world->hosts[index];
    site->host = vb_open_host(index, &options);
    site->event_queues = 1 + options.extra_event_queues;
    set_timers(world, site->host);
    for (unsigned entry = 0; entry < VB_PKEYS; entry++)
        vb_set_host_pkey(site->host, entry, VB_PKEY_FULL_MEMBER | world->partitions[entry]);
    vb_plan_numbers(&site->numbers[VB_QP_CACHE], site->host, VB_QP_CACHE, options.qp_log);
    vb_plan_numbers(&site->numbers[VB_CQ_CACHE], site->host, VB_CQ_CACHE, options.cq_log);
    vb_plan_numbers(&site->numbers[VB_KEY_CACHE], site->host, VB_KEY_CACHE, options.key_log);
    fill_pool(site);
    for (unsigned shared = 0; shared < VB_SHARED_CQS; shared++)
        site->shared_cqs[shared] =
            make_cq(site, 2 * world->workers * vb_cq_entries_for(VB_MAX_BURST));
    for (unsigned srq = 0; srq < VB_SRQS && vb_format_has(site->host->format, VB_FEATURE_SRQ);
         srq++)
        site->srqs[srq] = make_srq(site);
}

static void build_second_host(void *world)
{
    build_host(world, 1);
}

/* Each lies in its own part of the range, so they differ. Which entry has which part is drawn. */
static void draw_partitions(struct vb_world *world)
{
    const uint32_t part = VB_PKEY_FULL_MEMBER / VB_PKEYS;
    uint32_t turn = vb_between(0, VB_PKEYS - 1);
    for (unsigned entry = 0; entry < VB_PKEYS; entry++)
        world->partitions[entry] = (entry + turn) % VB_PKEYS * part + vb_between(1, part - 1);
}

void vb_build_hosts(struct vb_world *world)
{
    draw_partitions(world);
    struct vb_task *second = vb_spawn(build_second_host, world);
    build_host(world, 0);
    vb_join(second);
}

static uint32_t draw_sge_limit(void)
{
    return vb_between(1, vb_chance(70) ? 6 : MAX_SGES_ASKED);
}

/* Asks for much and then for less, so that each format's own limits are reached. */
static void draw_caps(struct vb_qp_options *options, enum vb_format format, bool is_roomy)
{
    options->illumos_sizing = vb_chance(30) && vb_format_has(format, VB_FEATURE_ILLUMOS_SIZING);
    struct vb_qp_config config = {.number = VB_ANY_NUMBER,
                                  .type = options->type,
                                  .illumos_sizing = options->illumos_sizing,
                                  .caps = {.send_wrs = options->send_depth,
                                           .receive_wrs = options->receive_depth,
                                           .send_sges = 1,
                                           .receive_sges = 1}};
    struct vb_qp_caps *caps = &config.caps;
    uint32_t *const limits[] = {&caps->send_sges, &caps->receive_sges, &caps->inline_bytes};
    uint32_t wishes[VB_COUNT(limits)];
    wishes[0] = draw_sge_limit();
    wishes[1] = draw_sge_limit();
    wishes[2] = vb_between(0, vb_chance(50) ? 100 : MAX_INLINE_ASKED);
    for (size_t index = 0; index < VB_COUNT(limits) && is_roomy; index++) {
        struct vb_qp_shape shape;
        *limits[index] = wishes[index];
        while (*limits[index] > 0 && vb_size_configured_qp(format, &config, &shape) != 0)
            --*limits[index];
    }
    options->send_sges = caps->send_sges;
    options->receive_sges = caps->receive_sges;
    options->inline_bytes = caps->inline_bytes;
    options->exact_depths = !is_roomy;
    options->signal_all = vb_chance(15);
    options->privileged = vb_chance(60);
    options->paged = vb_chance(PAGED_PERCENT) && is_roomy;
    options->push = vb_chance(20) && vb_format_has(format, VB_FEATURE_PUSH);
    options->cqe_version_0 = vb_chance(30) && vb_format_has(format, VB_FEATURE_CQE_VERSION_0);
    options->by_lid = vb_chance(40);
    options->without_gid = vb_chance(50) && options->by_lid;
}

static void draw_attributes(struct vb_qp_options *options, struct vb_qp_options *peer)
{
    options->access = VB_REMOTE_RIGHTS;
    options->qkey = vb_between(0, VB_CONTROLLED_QKEY - 1);
    options->rnr_retry = 7;
    options->min_rnr_timer = vb_between(1, 10);
    options->timeout = vb_between(VB_SAFE_TIMEOUT - 1, VB_SAFE_TIMEOUT);
    options->retry_count = 7;
    options->max_reads_out = vb_between(1, vb_chance(50) ? 3 : VB_MAX_READS);
    peer->max_reads_in =
        vb_chance(60) ? options->max_reads_out : vb_between(options->max_reads_out, VB_MAX_READS);
}

static void draw_connection(struct vb_couple *couple)
{
    struct vb_qp_options *a = &couple->ends[0]->options;
    struct vb_qp_options *b = &couple->ends[1]->options;
    a->mtu = 256U << vb_between(0, 4);
    b->mtu = a->mtu;
    a->pkey_index = vb_between(0, VB_PKEYS - 1);
    b->pkey_index = a->pkey_index;
    draw_attributes(a, b);
    draw_attributes(b, a);
}

static struct vb_end *make_end(struct vb_world *world, unsigned host,
                               const struct vb_couple *couple, enum vb_qp_type type)
{
    struct vb_random_host *site = &world->hosts[host];
    const uint32_t depth = couple->depth;
    struct vb_qp_options options =
        *VB_QP(.type = type, .send_depth = depth, .receive_depth = depth);
    struct vb_shared *srq = site->srqs[vb_between(0, VB_SRQS - 1)];
    if (vb_chance(world->shared_receives) && couple - world->couples < VB_COUPLES_ON_SRQS)
        options.srq = srq;
    options.number = vb_next_number(&site->numbers[VB_QP_CACHE]);
    draw_caps(&options, site->host->format, couple->is_roomy);

    struct vb_cq *shared = site->shared_cqs[vb_between(0, VB_SHARED_CQS - 1)];
    struct vb_cq *first = vb_chance(couple->is_roomy ? 30 : 95)
                              ? site->shared_cqs[vb_between(0, VB_SHARED_CQS - 1)]
                              : make_cq(site, vb_cq_entries_for(depth));
    options.send_cq = vb_chance(15) ? shared : first;
    options.receive_cq = options.send_cq == first && vb_chance(15) ? shared : first;
    return vb_make_end(site->host, &options);
}

static enum vb_qp_type draw_type(const struct vb_world *world, unsigned first, unsigned second)
{
    bool is_unreliable = vb_chance(world->unreliable);
    bool is_uc = vb_chance(50) && vb_format_has(vb_host(first)->format, VB_FEATURE_UC) &&
                 vb_format_has(vb_host(second)->format, VB_FEATURE_UC);
    if (!is_unreliable)
        return VB_QP_TYPE_RC;
    return is_uc ? VB_QP_TYPE_UC : VB_QP_TYPE_UD;
}

void vb_build_couple(struct vb_world *world, struct vb_couple *couple)
{
    unsigned first = vb_between(0, VB_HOSTS - 1);
    unsigned second = vb_chance(world->loopback) ? first : VB_HOSTS - 1 - first;
    enum vb_qp_type type = draw_type(world, first, second);
    couple->ends[0] = make_end(world, first, couple, type);
    couple->ends[1] = make_end(world, second, couple, type);
    draw_connection(couple);
    vb_connect(couple->ends[0], couple->ends[1]);
}

void vb_reset_couple(struct vb_couple *couple)
{
    unsigned first = vb_between(0, 1);
    vb_release_srqs(couple);
    draw_connection(couple);
    vb_reconnect((struct vb_pair){couple->ends[first], couple->ends[1 - first]});
}

void vb_replace_couple(struct vb_couple *couple)
{
    unsigned first = vb_between(0, 1);
    vb_release_srqs(couple);
    for (unsigned turn = 0; turn < 2; turn++) {
        struct vb_end **end = &couple->ends[first ^ turn];
        struct vb_host *host = (*end)->host;
        struct vb_qp_options options = (*end)->options;
        vb_destroy_end(*end);
        draw_caps(&options, host->format, couple->is_roomy);
        *end = vb_make_end(host, &options);
    }
    draw_connection(couple);
    vb_connect(couple->ends[0], couple->ends[1]);
}
