#include "sim/burst_queue.h"

#include <inttypes.h>
#include <stdlib.h>

#include "sim/dma.h"

enum { AXI_SIZE_32_BYTES = 5, AXI_BURST_INCR = 1 };

static enum vb_channel address_channel(const struct vb_burst_queue *queue)
{
    return queue->is_write ? VB_CHANNEL_MEM_AW : VB_CHANNEL_MEM_AR;
}

void vb_burst_queue_init(struct vb_burst_queue *queue, struct vb_site *site, bool is_write)
{
    *queue = (struct vb_burst_queue){
        .site = site,
        .is_write = is_write,
        .next_move_cycle = VB_NEVER,
        .next_answer_cycle = VB_NEVER,
    };
    struct vb_random channel = vb_random_child(site->random, address_channel(queue));
    for (unsigned id = 0; id < VB_AXI_IDS; id++) {
        STAILQ_INIT(&queue->lanes[id].transactions);
        queue->lanes[id].random = vb_random_child(channel, id);
    }
}

void vb_transaction_list_free(struct vb_transaction_list *list)
{
    while (!STAILQ_EMPTY(list)) {
        struct vb_transaction *first = STAILQ_FIRST(list);
        STAILQ_REMOVE_HEAD(list, next);
        free(first);
    }
}

void vb_burst_queue_clear(struct vb_burst_queue *queue)
{
    for (unsigned id = 0; id < VB_AXI_IDS; id++)
        vb_transaction_list_free(&queue->lanes[id].transactions);
    vb_burst_queue_init(queue, queue->site, queue->is_write);
}

static const char *broken_rule(const struct vb_axi_address *pins)
{
    if (pins->id >= VB_AXI_IDS)
        return "has an ID wider than its pins";
    if (pins->size_code != AXI_SIZE_32_BYTES)
        return "is not of whole beats";
    if (pins->burst_code != AXI_BURST_INCR)
        return "is not an INCR burst";
    if (pins->address % VB_BEAT_BYTES != 0)
        return "is not aligned to a beat";
    if (pins->address % VB_AXI_PAGE_BYTES / VB_BEAT_BYTES + pins->length_code >= VB_MAX_BURST_BEATS)
        return "crosses a 4 KiB boundary";
    return NULL;
}

static struct vb_transaction *allocate(struct vb_site *site, unsigned beats)
{
    size_t bytes_per_beat = VB_BEAT_BYTES + sizeof(uint32_t) + 2 * sizeof(uint8_t);
    struct vb_transaction *transaction =
        vb_site_allocate(site, sizeof *transaction + beats * bytes_per_beat);
    if (!transaction)
        return NULL;
    transaction->beats = beats;
    transaction->beats_moved = transaction->beats_on_bus = 0;
    transaction->first_lost_beat = transaction->end_lost_beat = 0;
    transaction->is_late = false;
    transaction->strobes = (uint32_t *)(transaction->bytes + beats * VB_BEAT_BYTES);
    transaction->order = (uint8_t *)(transaction->strobes + beats);
    transaction->responses = transaction->order + beats;
    memset(transaction->responses, VB_AXI_OKAY, beats);
    return transaction;
}

static void inject_fault(struct vb_transaction *transaction, enum vb_bus_fault fault)
{
    transaction->is_late = fault == VB_BUS_LATE;
    if (fault == VB_BUS_OK || fault == VB_BUS_LATE)
        return;
    transaction->end_lost_beat = transaction->beats;
    if (fault == VB_BUS_ERROR)
        return;
    transaction->split = true;
    transaction->first_lost_beat = vb_random_below(&transaction->random, transaction->beats);
    if (!transaction->burst.is_write)
        transaction->end_lost_beat = transaction->first_lost_beat + 1;
}

/* Of the two beats in a line of 64 bytes, the first moves first. */
static void keep_lines_in_order(struct vb_transaction *transaction)
{
    unsigned skipped = transaction->burst.address / VB_BEAT_BYTES % 2;
    bool is_begun[VB_MAX_BURST_BEATS / 2 + 1] = {skipped};

    for (unsigned place = 0; place < transaction->beats; place++) {
        unsigned line = (transaction->order[place] + skipped) / 2;

        transaction->order[place] = 2 * line + is_begun[line] - skipped;
        is_begun[line] = true;
    }
}

/* A write keeps to address order, and a read is shuffled. */
static void order_beats(struct vb_transaction *transaction)
{
    for (unsigned beat = 0; beat < transaction->beats; beat++) {
        unsigned place =
            transaction->burst.is_write ? beat : vb_random_below(&transaction->random, beat + 1);
        transaction->order[beat] = place == beat ? beat : transaction->order[place];
        transaction->order[place] = beat;
    }
    keep_lines_in_order(transaction);
}

struct vb_transaction *vb_burst_queue_open(struct vb_burst_queue *queue,
                                           const struct vb_axi_address *pins)
{
    struct vb_site *site = queue->site;
    const char *rule = broken_rule(pins);
    if (rule) {
        vb_site_fail(site, "axi", "the %s %s at 0x%" PRIx64 " (len %u, size %u, burst %u) %s",
                     queue->is_write ? vb_write_client_name(pins->id)
                                     : vb_read_client_name(pins->id),
                     queue->is_write ? "write" : "read", pins->address, pins->length_code,
                     pins->size_code, pins->burst_code, rule);
        return NULL;
    }
    vb_site_digest(site, address_channel(queue), pins->id << 8 | pins->length_code, &pins->address,
                   sizeof pins->address);

    struct vb_transaction *transaction = allocate(site, pins->length_code + 1);
    if (!transaction)
        return NULL;
    queue->open++;
    transaction->burst = (struct vb_burst){
        .is_write = queue->is_write,
        .id = pins->id,
        .address = pins->address,
        .length = transaction->beats * VB_BEAT_BYTES,
    };
    transaction->random.state = vb_random_next(&queue->lanes[pins->id].random);
    transaction->split = vb_random_percent(&transaction->random, site->config.timing.split_percent);

    const struct vb_memory *memory = &site->config.memory;
    if (memory->choose_fault)
        inject_fault(transaction, memory->choose_fault(memory->context, &transaction->burst));
    if (transaction->split)
        order_beats(transaction);
    return transaction;
}

static void draw_cycles(struct vb_transaction *transaction, const struct vb_bus_timing *timing,
                        uint64_t now)
{
    struct vb_random *random = &transaction->random;
    bool varies = timing->max_latency > timing->min_latency;
    uint32_t latency = timing->min_latency + (transaction->is_late ? VB_LATE_CYCLES : 0);
    if (varies)
        latency += vb_random_below(random, timing->max_latency - timing->min_latency + 1);
    if (vb_random_percent(random, timing->slow_percent))
        latency += vb_random_below(random, timing->slow_latency + 1);

    transaction->answer_cycle = now + latency;
    transaction->move_cycle = transaction->answer_cycle;
    if (varies || transaction->split)
        transaction->move_cycle = now + vb_random_below(random, latency + 1);
}

void vb_burst_queue_schedule(struct vb_burst_queue *queue, struct vb_transaction *transaction)
{
    draw_cycles(transaction, &queue->site->config.timing, queue->site->run->cycle);

    unsigned id = transaction->burst.id;
    struct vb_burst_lane *lane = &queue->lanes[id];
    if (!lane->to_move) {
        lane->to_move = transaction;
        queue->ids_to_move |= 1U << id;
        if (transaction->move_cycle < queue->next_move_cycle)
            queue->next_move_cycle = transaction->move_cycle;
    }
    if (STAILQ_EMPTY(&lane->transactions)) {
        queue->ids_to_answer |= 1U << id;
        if (transaction->answer_cycle < queue->next_answer_cycle) {
            queue->next_answer_cycle = transaction->answer_cycle;
            queue->next_answer_id = id;
        }
    }
    STAILQ_INSERT_TAIL(&lane->transactions, transaction, next);
}

/* Moves all of a burst, or the next beat of a split one, whose last is still due by its answer. */
static void move_some(struct vb_site *site, struct vb_transaction *transaction)
{
    if (!transaction->split) {
        vb_dma_move(site, transaction, 0, transaction->beats);
        transaction->beats_moved = transaction->beats;
        return;
    }
    vb_dma_move(site, transaction, transaction->order[transaction->beats_moved++], 1);
    uint32_t beats_left = transaction->beats - transaction->beats_moved;
    uint32_t cycles_left = transaction->answer_cycle - transaction->move_cycle;
    if (beats_left != 0)
        transaction->move_cycle +=
            vb_random_below(&transaction->random, cycles_left / beats_left + 1);
}

void vb_burst_queue_move(struct vb_burst_queue *queue)
{
    uint64_t now = queue->site->run->cycle;
    queue->next_move_cycle = VB_NEVER;
    for (uint32_t ids = queue->ids_to_move; ids != 0; ids &= ids - 1) {
        unsigned id = __builtin_ctz(ids);
        struct vb_transaction *transaction = queue->lanes[id].to_move;
        while (transaction && transaction->move_cycle <= now) {
            move_some(queue->site, transaction);
            if (transaction->beats_moved == transaction->beats)
                transaction = STAILQ_NEXT(transaction, next);
        }
        queue->lanes[id].to_move = transaction;
        if (!transaction)
            queue->ids_to_move &= ~(1U << id);
        else if (transaction->move_cycle < queue->next_move_cycle)
            queue->next_move_cycle = transaction->move_cycle;
    }
}

static void find_next_answer(struct vb_burst_queue *queue)
{
    queue->next_answer_cycle = VB_NEVER;
    for (uint32_t ids = queue->ids_to_answer; ids != 0; ids &= ids - 1) {
        unsigned id = __builtin_ctz(ids);
        uint64_t cycle = STAILQ_FIRST(&queue->lanes[id].transactions)->answer_cycle;
        if (cycle < queue->next_answer_cycle) {
            queue->next_answer_cycle = cycle;
            queue->next_answer_id = id;
        }
    }
}

void vb_burst_queue_postpone(struct vb_burst_queue *queue, struct vb_transaction *transaction,
                             uint32_t cycles)
{
    transaction->answer_cycle = queue->site->run->cycle + cycles;
    find_next_answer(queue);
}

void vb_burst_queue_close(struct vb_burst_queue *queue, struct vb_transaction *transaction)
{
    struct vb_transaction_list *list = &queue->lanes[transaction->burst.id].transactions;
    STAILQ_REMOVE_HEAD(list, next);
    if (STAILQ_EMPTY(list))
        queue->ids_to_answer &= ~(1U << transaction->burst.id);
    free(transaction);
    queue->open--;
    find_next_answer(queue);
}
