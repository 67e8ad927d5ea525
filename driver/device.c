/* Bring-up, P_Keys, counters, doorbell pages and protection domains. */
#include "driver/format.h"

static bool config_is_in_range(const struct vb_device_config *config)
{
    return config->mac >> 48 == 0 && config->qp_log <= VB_MAX_QP_LOG &&
           config->cq_log <= VB_MAX_CQ_LOG && config->key_log <= VB_MAX_KEY_LOG &&
           config->command_log <= VB_MAX_CONTROL_RING_LOG &&
           config->event_log <= VB_MAX_CONTROL_RING_LOG &&
           config->extra_event_queues < VB_EVENT_QUEUES;
}

static int identify_engine(struct vb_device *device)
{
    uint8_t capabilities[VB_CAPABILITIES_REG_BYTES];

    for (uint32_t attempt = 0; !vb_get_status(device).ready; attempt++) {
        vb_wait_turn(device, attempt);
        if (device->failure)
            return device->failure;
    }
    if (vb_get_register(device, VB_REG_VERSION) != VB_INTERFACE_VERSION)
        return VB_ERROR_VERSION;
    vb_store_le(capabilities, vb_get_register(device, VB_REG_CAPABILITIES), sizeof capabilities);
    device->capabilities = vb_capabilities_reg_unpack(capabilities);
    return 0;
}

static bool create_directories(struct vb_device *device, const struct vb_device_config *config)
{
    uint32_t qps = 1U << config->qp_log;
    uint32_t keys = 1U << config->key_log;

    return vb_create_directory(device, &device->pages, VB_DOORBELL_PAGES) &&
           vb_create_directory(device, &device->pds, (uint32_t)vb_larger(qps, keys)) &&
           vb_create_directory(device, &device->cqs, 1U << config->cq_log) &&
           vb_create_directory(device, &device->qps, qps) &&
           vb_create_directory(device, &device->keys, keys);
}

static bool install_tables(struct vb_device *device, const struct vb_device_config *config)
{
    uint64_t qps = 1U << config->qp_log;
    uint64_t cqs = 1U << config->cq_log;
    const struct {
        struct vb_block *block;
        enum vb_block_purpose purpose;
        enum vb_reg address_register;
        uint64_t bytes;
    } tables[] = {
        {&device->tables[0], VB_BLOCK_QP_TABLE, VB_REG_QP_TABLE, VB_QP_TABLE_BYTES_PER_QP * qps},
        {&device->tables[1], VB_BLOCK_CQ_TABLE, VB_REG_CQ_TABLE, VB_CQ_CONTEXT_BYTES * cqs},
        {&device->tables[2], VB_BLOCK_KEY_TABLE, VB_REG_KEY_TABLE,
         (uint64_t)VB_KEY_CONTEXT_BYTES << config->key_log},
        {&device->tables[3], VB_BLOCK_LIST_TABLE, VB_REG_LIST_TABLE,
         VB_LIST_ENTRY_BYTES * (VB_WORK_LISTS * qps + cqs)},
        {&device->tables[4], VB_BLOCK_READ_TABLE, VB_REG_READ_TABLE,
         VB_READ_TABLE_BYTES_PER_QP * qps},
        {&device->commands, VB_BLOCK_COMMAND_RING, VB_REG_COMMAND_RING,
         (uint64_t)VB_COMMAND_BYTES << config->command_log},
    };

    for (size_t i = 0; i < sizeof tables / sizeof tables[0]; i++) {
        if (!vb_allocate_block(device, tables[i].block, tables[i].purpose, 0, tables[i].bytes))
            return false;
        vb_set_register(device, tables[i].address_register, tables[i].block->bus);
    }
    return true;
}

static bool install_event_queues(struct vb_device *device, const struct vb_device_config *config)
{
    for (uint32_t queue = 0; queue <= config->extra_event_queues; queue++) {
        struct vb_block *ring = &device->event_queues[queue].ring;
        uint32_t offset = queue * VB_EVENT_QUEUE_STRIDE;

        if (!vb_allocate_block(device, ring, VB_BLOCK_EVENT_RING, queue,
                               (uint64_t)VB_EVENT_ENTRY_BYTES << config->event_log))
            return false;
        vb_set_register(device, VB_REG_EVENT_RING + offset, ring->bus);
        vb_set_register(device, VB_REG_EVENT_LOG + offset, config->event_log);
    }
    return true;
}

static void enable_engine(struct vb_device *device, const struct vb_device_config *config)
{
    vb_set_register(device, VB_REG_QP_LOG, config->qp_log);
    vb_set_register(device, VB_REG_CQ_LOG, config->cq_log);
    vb_set_register(device, VB_REG_KEY_LOG, config->key_log);
    vb_set_register(device, VB_REG_COMMAND_LOG, config->command_log);
    vb_set_register(device, VB_REG_MAC, config->mac);
    vb_set_register(device, VB_REG_IPV4, config->ipv4);
    vb_set_register(device, VB_REG_TICK_CYCLES, config->tick_cycles);
    vb_dma_barrier(device);
    vb_set_register(device, VB_REG_ENABLE, 1);
}

int vb_open_device(struct vb_device *device, const struct vb_port *port,
                   const struct vb_device_config *config)
{
    *device = (struct vb_device){.port = *port, .ipv4 = config->ipv4, .pkeys = {VB_PKEYS_AT_RESET}};
    if (!config_is_in_range(config))
        return VB_ERROR_RANGE;

    int result = identify_engine(device);

    if (result)
        return result;
    if (!create_directories(device, config) || !install_tables(device, config) ||
        !install_event_queues(device, config)) {
        vb_close_device(device);
        return VB_ERROR_NO_MEMORY;
    }
    device->command_slots = 1U << config->command_log;
    device->event_slots = 1U << config->event_log;
    enable_engine(device, config);
    return 0;
}

void vb_close_device(struct vb_device *device)
{
    struct vb_directory *directories[] = {&device->pages, &device->pds, &device->cqs, &device->qps,
                                          &device->keys};

    for (size_t i = 0; i < sizeof directories / sizeof directories[0]; i++) {
        vb_release_block(device, &directories[i]->block);
        directories[i]->size = 0;
    }
    for (size_t i = 0; i < VB_DEVICE_TABLES; i++)
        vb_release_block(device, &device->tables[i]);
    vb_release_block(device, &device->commands);
    for (size_t i = 0; i < VB_EVENT_QUEUES; i++)
        vb_release_block(device, &device->event_queues[i].ring);
}

int vb_set_pkey(struct vb_device *device, unsigned index, uint16_t pkey)
{
    uint64_t table = 0;

    if (index >= VB_PKEYS)
        return VB_ERROR_RANGE;
    device->pkeys[index] = pkey;
    for (unsigned i = VB_PKEYS; i-- > 0;)
        table = table << 16 | device->pkeys[i];
    vb_set_register(device, VB_REG_PKEY_TABLE, table);
    return 0;
}

int vb_read_counter(struct vb_device *device, enum vb_counter counter, uint32_t *count)
{
    if ((unsigned)counter >= VB_COUNTERS)
        return VB_ERROR_RANGE;
    *count = (uint32_t)vb_get_register(device, VB_REG_COUNTERS + counter * sizeof(uint64_t));
    return 0;
}

static void configure_page(const struct vb_doorbell_page *page, bool enabled)
{
    struct vb_doorbell_page_reg setting = {
        .page = (uint8_t)page->number,
        .owner = page->owner,
        .format = page->format,
        .enabled = enabled,
    };
    uint8_t bytes[VB_DOORBELL_PAGE_REG_BYTES];

    vb_doorbell_page_reg_pack(&setting, bytes);
    vb_set_register(page->device, VB_REG_DOORBELL_PAGE, vb_load_le(bytes, sizeof bytes));
}

int vb_open_doorbell_page(struct vb_device *device, struct vb_doorbell_page *page, uint32_t number,
                          uint8_t owner, enum vb_format format)
{
    if (!vb_find_ring_format(format) || !(device->capabilities.formats >> format & 1))
        return VB_ERROR_FORMAT;
    if (!vb_claim_number(&device->pages, &number, page))
        return VB_ERROR_NUMBER;
    *page = (struct vb_doorbell_page){
        .number = number,
        .address = VB_DOORBELL_BASE + number * VB_DOORBELL_PAGE_BYTES,
        .owner = owner,
        .format = format,
        .device = device,
    };
    configure_page(page, true);
    return 0;
}

void vb_close_doorbell_page(struct vb_doorbell_page *page)
{
    configure_page(page, false);
    vb_free_number(&page->device->pages, page->number);
}

int vb_allocate_pd(struct vb_device *device, uint32_t *pd)
{
    *pd = VB_ANY_NUMBER;
    return vb_claim_number(&device->pds, pd, device) ? 0 : VB_ERROR_NUMBER;
}

void vb_free_pd(struct vb_device *device, uint32_t pd)
{
    vb_free_number(&device->pds, pd);
}
