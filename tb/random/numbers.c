#include "tb/random/random.h"

enum { FIRST_NUMBER = 2, COLLIDERS_BEYOND_WAYS = 2 };

static const struct {
    enum vb_reg table;
    enum vb_read_client client;
    uint32_t context_bytes;
} CACHES[VB_CACHES] = {
    [VB_QP_CACHE] = {VB_REG_QP_TABLE, VB_READ_CLIENT_QP_CONTEXT, VB_QP_TABLE_BYTES_PER_QP},
    [VB_CQ_CACHE] = {VB_REG_CQ_TABLE, VB_READ_CLIENT_CQ_CONTEXT, VB_CQ_CONTEXT_BYTES},
    [VB_KEY_CACHE] = {VB_REG_KEY_TABLE, VB_READ_CLIENT_KEY_CONTEXT, VB_KEY_CONTEXT_BYTES},
};

/* No other number is given out between the colliders, so one rule can count their fetches. */
static uint32_t span_of(const struct vb_numbers *numbers)
{
    return (numbers->colliders - 1) * numbers->sets + 1;
}

void vb_plan_numbers(struct vb_numbers *numbers, struct vb_host *host, enum vb_cache cache,
                     unsigned table_log)
{
    const struct vb_capabilities_reg *capabilities = &host->device.capabilities;
    const uint32_t sets[VB_CACHES] = {[VB_QP_CACHE] = capabilities->qp_cache_sets,
                                      [VB_CQ_CACHE] = capabilities->cq_cache_sets,
                                      [VB_KEY_CACHE] = capabilities->key_cache_sets};
    *numbers = (struct vb_numbers){.table_size = 1U << table_log,
                                   .sets = sets[cache],
                                   .colliders = capabilities->cache_ways + COLLIDERS_BEYOND_WAYS};
    if (span_of(numbers) > numbers->table_size / 2)
        vb_fail("a cache of %u sets is too large for a table of %u", numbers->sets,
                numbers->table_size);
    /* In the upper half, away from the low numbers that the driver chooses by itself. */
    numbers->first_collider =
        vb_between(numbers->table_size / 2, numbers->table_size - span_of(numbers));
    numbers->next = vb_between(0, numbers->table_size - 1);

    uint64_t bytes = CACHES[cache].context_bytes;
    uint64_t table = vb_read_register(host, CACHES[cache].table);
    numbers->fetches =
        vb_on_bursts(host, VB_BURSTS(.client = CACHES[cache].client,
                                     .address = table + numbers->first_collider * bytes,
                                     .length = span_of(numbers) * bytes));
}

uint32_t vb_next_number(struct vb_numbers *numbers)
{
    uint32_t index = numbers->given++;
    if (index < numbers->colliders)
        return numbers->first_collider + index * numbers->sets;
    return vb_next_uncontested_number(numbers);
}

uint32_t vb_next_uncontested_number(struct vb_numbers *numbers)
{
    do {
        numbers->next = (numbers->next + 1) % numbers->table_size;
    } while (numbers->next < FIRST_NUMBER ||
             numbers->next - numbers->first_collider < span_of(numbers));
    return numbers->next;
}
