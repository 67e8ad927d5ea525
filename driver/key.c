/* Memory keys and their page tables. */
#include "driver/internal.h"

enum {
    MIN_PAGE_LOG = 12,
    MAX_PAGE_LOG = 31,
    LENGTH_BITS = 48,
    PAGE_ENTRY_BYTES = 8,
};

static bool config_is_in_range(const struct vb_key_config *config)
{
    bool wraps = config->length > 0 && config->start + (config->length - 1) < config->start;

    return config->page_log >= MIN_PAGE_LOG && config->page_log <= MAX_PAGE_LOG &&
           config->length >> LENGTH_BITS == 0 && !wraps && config->pd < VB_PD_LIMIT;
}

static uint64_t pages_touched(const struct vb_key_config *config)
{
    uint64_t last = config->start + config->length - 1;

    if (config->length == 0)
        return 0;
    return (last >> config->page_log) - (config->start >> config->page_log) + 1;
}

static int build_page_table(struct vb_key *key, const struct vb_key_config *config)
{
    uint64_t pages = pages_touched(config);

    if (pages > config->page_count)
        return VB_ERROR_PAGES;
    if (!vb_allocate_block(key->device, &key->page_table, VB_BLOCK_PAGE_TABLE, key->value >> 8,
                           pages * PAGE_ENTRY_BYTES))
        return VB_ERROR_NO_MEMORY;
    for (size_t i = 0; i < pages; i++) {
        if (config->pages[i] % (1U << MIN_PAGE_LOG) != 0)
            return VB_ERROR_PAGES;
        vb_store_le(key->page_table.host + i * PAGE_ENTRY_BYTES, config->pages[i],
                    PAGE_ENTRY_BYTES);
    }
    return 0;
}

static int run_create(const struct vb_key *key, const struct vb_key_config *config)
{
    struct vb_create_key_command create = {
        .opcode = VB_COMMAND_OPCODE_CREATE_KEY,
        .number = key->value >> 8,
        .key_byte = config->key_byte,
        .rights = config->rights,
        .page_log = config->page_log,
        .start = config->start,
        .length = config->length,
        .page_table = key->page_table.bus,
        .pd = config->pd,
    };
    uint8_t command[VB_COMMAND_BYTES];

    vb_create_key_command_pack(&create, command);
    return vb_run_command(key->device, command, NULL);
}

static void release_key(struct vb_key *key)
{
    vb_release_block(key->device, &key->page_table);
    vb_free_number(&key->device->keys, key->value >> 8);
}

int vb_create_key(struct vb_device *device, struct vb_key *key, const struct vb_key_config *config)
{
    uint32_t index = config->index;

    if (!config_is_in_range(config))
        return VB_ERROR_RANGE;
    if ((index << 8 | config->key_byte) == VB_MLX5_END_KEY ||
        !vb_claim_number(&device->keys, &index, key))
        return VB_ERROR_NUMBER;
    *key = (struct vb_key){.value = index << 8 | config->key_byte, .device = device};

    int result = build_page_table(key, config);

    if (result == 0)
        result = run_create(key, config);
    if (result)
        release_key(key);
    return result;
}

int vb_destroy_key(struct vb_key *key)
{
    int result =
        vb_run_short_command(key->device, VB_COMMAND_OPCODE_DESTROY_KEY, key->value >> 8, NULL);

    if (vb_engine_let_go(result))
        release_key(key);
    return result;
}
