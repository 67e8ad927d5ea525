/* Memory keys and their page tables. */
#include "driver/internal.h"

enum { PAGED_LENGTH_BITS = 48 };

static bool is_region(const struct vb_key_config *config)
{
    return config->kind == VB_KEY_KIND_NONE || config->kind == VB_KEY_KIND_REGION;
}

static bool wraps(uint64_t start, uint64_t length)
{
    return length > 0 && start + (length - 1) < start;
}

static bool config_is_in_range(const struct vb_key_config *config)
{
    if (config->pd >= VB_PD_LIMIT || (unsigned)config->kind > VB_KEY_KIND_WINDOW_2)
        return false;
    if (!is_region(config))
        return true;
    if (config->rights > VB_ALL_RIGHTS || wraps(config->start, config->length))
        return false;
    if (config->contiguous)
        return !wraps(config->bus_address, config->length);
    return config->page_log >= VB_MIN_PAGE_LOG && config->page_log <= VB_MAX_PAGE_LOG &&
           config->length >> PAGED_LENGTH_BITS == 0;
}

static int build_page_table(struct vb_key *key, const struct vb_key_config *config)
{
    struct vb_block wanted = {.purpose = VB_BLOCK_PAGE_TABLE, .object = key->value >> 8};
    uint64_t pages = vb_pages_touched(config->start, config->length, config->page_log);

    if (pages > config->page_count)
        return VB_ERROR_PAGES;
    return vb_write_page_list(key->device, &key->page_table, wanted, config->pages, pages, false);
}

static int run_create(const struct vb_key *key, const struct vb_key_config *config)
{
    struct vb_create_key_command create = {
        .opcode = VB_COMMAND_OPCODE_CREATE_KEY,
        .number = key->value >> 8,
        .key_byte = config->key_byte,
        .pd = config->pd,
        .kind = is_region(config) ? VB_KEY_KIND_REGION : config->kind,
        .rights = config->rights,
        .start = config->start,
        .length = config->length,
        .page_log = config->contiguous ? VB_MIN_PAGE_LOG : config->page_log,
        .page_table = config->contiguous ? config->bus_address : key->page_table.bus,
        .zero_based = config->zero_based,
        .contiguous = config->contiguous,
        .privileged = config->privileged,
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
    if ((index << 8 | config->key_byte) == VB_MELLANOX_END_KEY ||
        !vb_claim_number(&device->keys, &index, key))
        return VB_ERROR_NUMBER;
    *key = (struct vb_key){.value = index << 8 | config->key_byte, .device = device};

    int result = is_region(config) && !config->contiguous ? build_page_table(key, config) : 0;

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
