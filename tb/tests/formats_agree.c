#include "tb/test.h"

enum { REQUESTS = 24, ROOM = 1024, MTU = 256, QP_NUMBER = 77, MOST_SGES = 3, MOST_INLINE = 64 };

/* Each request has ROOM bytes of its own on both hosts. */
enum { MEMORY_BYTES = (REQUESTS + 1) * ROOM };

/* A part of the workload. It is compared among the formats that can express it. */
static const struct part {
    const char *name;
    enum vb_qp_type type;
    enum vb_wr_opcode first, last;
    bool on_srq;
} parts[] = {
    {"RC", VB_QP_TYPE_RC, VB_WR_WRITE, VB_WR_READ, false},
    {"UD", VB_QP_TYPE_UD, VB_WR_SEND, VB_WR_SEND_IMMEDIATE, false},
    {"UC", VB_QP_TYPE_UC, VB_WR_WRITE, VB_WR_SEND_IMMEDIATE, false},
    {"atomics on an SRQ", VB_QP_TYPE_RC, VB_WR_SEND, VB_WR_FETCH_ADD, true},
};

/* All that software sees of one run. */
struct outcome {
    enum vb_format format;
    unsigned counts[VB_HOSTS];
    struct vb_wc completions[VB_HOSTS][REQUESTS + 2];
    uint8_t memory[VB_HOSTS][MEMORY_BYTES];
};

struct run {
    struct vb_random random; /* apart from the task's, which formats draw on unequally */
    struct vb_region *const *regions;
    struct vb_pair pair;
    const struct vb_address *address;
    struct outcome *outcome;
};

static uint32_t draw(struct run *run, uint32_t low, uint32_t high)
{
    return low + vb_random_below(&run->random, high - low + 1);
}

/* Cuts the length into entries with gaps between them, and returns how many there are. */
static uint32_t draw_list(struct run *run, unsigned host, uint64_t offset, uint32_t length,
                          uint32_t most, struct vb_sge *list)
{
    uint32_t count = draw(run, 1, most);

    for (uint32_t i = 0; i < count; i++) {
        offset += draw(run, 0, 40);
        list[i] =
            vb_slice(run->regions[host], offset, i + 1 < count ? draw(run, 0, length) : length);
        offset += list[i].length;
        length -= list[i].length;
    }
    return count;
}

static void post_request(struct run *run, const struct part *part, uint32_t number)
{
    struct vb_work work =
        *VB_WORK(.opcode = draw(run, part->first, part->last), .address = run->address);
    const bool is_atomic = vb_has_trait(work.opcode, VB_IS_ATOMIC);
    struct vb_sge lists[VB_HOSTS][MOST_SGES];

    work.is_inline = draw(run, 0, 3) == 0 && vb_has_trait(work.opcode, VB_GATHERS);
    uint32_t length =
        is_atomic ? VB_ATOMIC_BYTES : draw(run, 0, work.is_inline ? MOST_INLINE : 3 * MTU);
    work.local = lists[0];
    work.sges = draw_list(run, 0, number * ROOM, length, is_atomic ? 1 : MOST_SGES, lists[0]);
    work.remote = vb_slice(run->regions[1], number * ROOM, length);
    work.immediate = (uint32_t)vb_random_next(&run->random);
    work.operand = vb_random_next(&run->random);
    work.compare = vb_load_word(run->regions[1], number * ROOM) + draw(run, 0, 1);
    work.unsignalled = draw(run, 0, 3) == 0 && number + 1 < REQUESTS;
    work.no_doorbell = draw(run, 0, 2) == 0 && number + 1 < REQUESTS;
    work.solicited = draw(run, 0, 3) == 0;
    work.fence = draw(run, 0, 7) == 0;
    if (vb_needs_receive(work.opcode)) {
        uint32_t sges =
            draw_list(run, 1, number * ROOM, length + VB_GRH_BYTES, MOST_SGES, lists[1]);
        vb_receive(run->pair.b, VB_WORK(.local = lists[1], .sges = sges));
    }
    vb_post(run->pair.a, &work);
}

/* A send with a bad key, one that is flushed behind it, and a flushed receive. */
static void end_in_errors(const struct run *run)
{
    const struct vb_sge slice = vb_slice(run->regions[0], REQUESTS * ROOM, 8);

    vb_post(run->pair.a, VB_WORK(VB_LOCAL(slice), .bad_local_key = true, .address = run->address));
    vb_post(run->pair.a, VB_WORK(VB_LOCAL(slice), .address = run->address));
    if (!run->pair.b->options.srq)
        vb_receive(run->pair.b, VB_WORK(VB_LOCAL(vb_slice(run->regions[1], REQUESTS * ROOM, 8))));
    vb_move(run->pair.b, VB_QP_STATE_ERR);
}

static void take_outcome(const struct run *run, uint64_t id_before)
{
    struct vb_end *const ends[VB_HOSTS] = {run->pair.a, run->pair.b};
    struct outcome *outcome = run->outcome;

    for (unsigned host = 0; host < VB_HOSTS; host++) {
        struct vb_wc completion;
        for (outcome->counts[host] = 0; vb_take_completion(ends[host], &completion);) {
            completion.id -= id_before;
            outcome->completions[host][outcome->counts[host]++] = completion;
        }
        memcpy(outcome->memory[host], run->regions[host]->bytes, MEMORY_BYTES);
    }
}

static struct vb_end *make_end(struct vb_host *host, const struct part *part, enum vb_format format)
{
    struct vb_doorbell_page *page = vb_make_page(host, host->page.owner, format);
    struct vb_shared *srq =
        part->on_srq && host->index > 0 ? vb_make_srq(host, VB_SRQ(.page = page)) : NULL;

    return vb_make_end(
        host, VB_QP(.type = part->type, .number = QP_NUMBER, .page = page, .srq = srq, .mtu = MTU));
}

static void play(struct run run, const struct part *part, enum vb_format format)
{
    struct vb_end *a = make_end(vb_host(0), part, format);

    vb_note("%s on %s", part->name, vb_format_option(format));
    run.pair = vb_connect(a, make_end(vb_host(1), part, format));
    run.outcome->format = format;
    for (unsigned host = 0; host < VB_HOSTS; host++)
        vb_random_fill(&run.random, run.regions[host]->bytes, MEMORY_BYTES);
    const uint64_t id_before = vb_last_id();
    for (uint32_t number = 0; number < REQUESTS; number++)
        post_request(&run, part, number);
    vb_settle();
    end_in_errors(&run);
    vb_settle();
    take_outcome(&run, id_before);
    vb_destroy_pair(run.pair);
}

/* Only some formats' CQEs have room for the source's MAC and the index of the P_Key. */
static bool are_alike(const struct vb_wc *a, const struct vb_wc *b)
{
    if (a->id != b->id || a->qp_number != b->qp_number || a->status != b->status ||
        a->is_send != b->is_send)
        return false;
    return a->status != VB_WC_SUCCESS ||
           (a->opcode == b->opcode && a->has_immediate == b->has_immediate &&
            (!a->has_immediate || a->immediate == b->immediate) && a->length == b->length &&
            a->has_invalidated_key == b->has_invalidated_key && a->has_grh == b->has_grh &&
            a->source_qp == b->source_qp);
}

static void compare(const struct part *part, const struct outcome *first,
                    const struct outcome *other)
{
    const char *names[] = {vb_format_option(first->format), vb_format_option(other->format)};

    for (unsigned host = 0; host < VB_HOSTS; host++) {
        VB_CHECK(first->counts[host] > 0);
        VB_CHECK_EQUAL(other->counts[host], first->counts[host]);
        for (unsigned i = 0; i < first->counts[host]; i++)
            if (!are_alike(&first->completions[host][i], &other->completions[host][i]))
                vb_fail("%s: completion %u on host %s differs between %s and %s", part->name, i,
                        vb_host(host)->name, names[0], names[1]);
        if (memcmp(first->memory[host], other->memory[host], MEMORY_BYTES) != 0)
            vb_fail("%s: the memory of host %s differs between %s and %s", part->name,
                    vb_host(host)->name, names[0], names[1]);
    }
}

static bool can_express(enum vb_format format, const struct part *part)
{
    return vb_format_has_opcode(format, part->type, part->last) &&
           (part->type != VB_QP_TYPE_UC || vb_format_has(format, VB_FEATURE_UC)) &&
           (!part->on_srq || vb_format_has(format, VB_FEATURE_SRQ));
}

VB_TEST(formats_agree, "One seeded workload gives the same completions and memory on every format")
{
    static struct outcome outcomes[2];
    struct vb_region *regions[VB_HOSTS];

    for (unsigned host = 0; host < VB_HOSTS; host++)
        regions[host] =
            vb_make_region(vb_host(host), VB_REGION(.length = MEMORY_BYTES, .page_offset = 0));
    struct run run = {.regions = regions,
                      .address =
                          vb_make_address(vb_host(0), VB_ADDRESS(vb_host(1), .in_memory = true))};

    for (const struct part *part = parts; part < parts + VB_COUNT(parts); part++) {
        enum vb_format format = vb_host(0)->format;
        run.random = (struct vb_random){vb_random_next(vb_stream())};
        run.outcome = &outcomes[0];
        do {
            if (can_express(format, part)) {
                play(run, part, format);
                compare(part, &outcomes[0], run.outcome);
                run.outcome = &outcomes[1];
            }
            format = vb_next_format(format);
        } while (format != vb_host(0)->format);
    }
}
