/* Address handles. Each has an entry in the engine, since a WQE of any format may name it. */
#include "driver/format.h"

enum {
    MAC_BITS = 48,
    MAC_GROUP_BIT = 40,
    FIRST_PRESET_LID = 2,
    SERVICE_LEVELS = 16,
    FLOW_LABELS = 1 << 20,
};

static bool is_multicast(const struct vb_address_config *config)
{
    bool is_group_lid = config->number >= VB_FIRST_MULTICAST_LID && config->number <= UINT16_MAX;

    return config->ipv4 >> 28 == 0xe || (config->mac >> MAC_GROUP_BIT & 1) ||
           (config->by_lid && is_group_lid);
}

static int check_config(const struct vb_address_config *config)
{
    if (config->mac >> MAC_BITS != 0 || config->pd >= VB_PD_LIMIT ||
        config->service_level >= SERVICE_LEVELS || config->flow_label >= FLOW_LABELS)
        return VB_ERROR_RANGE;
    if ((config->without_gid && !config->by_lid) || (config->by_gid && config->by_lid))
        return VB_ERROR_ADDRESS;
    if (is_multicast(config))
        return VB_ERROR_NOT_MODELLED;
    /* In a WQE, a MAC of 0 means that the LID counts. */
    return config->mac == 0 || (config->by_lid && config->number == 0) ? VB_ERROR_ADDRESS : 0;
}

static int run_create(const struct vb_address *address)
{
    struct vb_create_address_command create = {
        .opcode = VB_COMMAND_OPCODE_CREATE_ADDRESS,
        .any_pd = address->by_lid || address->by_gid,
        .number = address->number,
        .peer_mac = address->mac,
        .traffic_class = address->traffic_class,
        .hop_limit = address->hop_limit,
        .peer_ipv4 = address->ipv4,
        .pd = address->pd,
    };
    uint8_t command[VB_COMMAND_BYTES];

    vb_create_address_command_pack(&create, command);
    return vb_run_command(address->device, command, NULL);
}

/* The driver prefers a number that is also a LID, since some formats can name no other. */
static bool claim_number(struct vb_device *device, struct vb_address *address,
                         const struct vb_address_config *config, uint32_t *number)
{
    *number = config->by_gid ? config->ipv4 & UINT16_MAX : config->number;
    return vb_claim_number_below(&device->keys, VB_FIRST_MULTICAST_LID, number, address) ||
           (!config->by_lid &&
            vb_claim_number_below(&device->keys, 1 << VB_MAX_ADDRESS_LOG, number, address));
}

static int keep_vector(struct vb_address *address)
{
    struct vb_block *vector = &address->vector;

    if (!vb_allocate_block(address->device, vector, VB_BLOCK_ADDRESS_VECTOR, address->number,
                           VB_ADDRESS_VECTOR_BYTES))
        return VB_ERROR_NO_MEMORY;
    vb_pack_address_vector(address, vector->host);

    struct vb_key_config config = {
        .index = VB_ANY_NUMBER,
        .pd = address->pd,
        .start = vector->bus,
        .length = VB_ADDRESS_VECTOR_BYTES,
        .bus_address = vector->bus,
        .contiguous = true,
    };
    int result = vb_create_key(address->device, &address->key, &config);

    if (result)
        vb_release_block(address->device, vector);
    address->vector_key = address->key.value;
    address->vector_address = vector->bus;
    return result;
}

static int drop_vector(struct vb_address *address)
{
    int result = address->vector.bytes > 0 ? vb_destroy_key(&address->key) : 0;

    if (vb_engine_let_go(result))
        vb_release_block(address->device, &address->vector);
    return result;
}

int vb_create_address(struct vb_device *device, struct vb_address *address,
                      const struct vb_address_config *config)
{
    uint32_t number;
    int result = check_config(config);

    if (result)
        return result;
    if (!claim_number(device, address, config, &number))
        return VB_ERROR_NUMBER;
    *address = (struct vb_address){
        .number = number,
        .pd = config->pd,
        .by_lid = config->by_lid,
        .without_gid = config->without_gid,
        .by_gid = config->by_gid,
        .mac = config->mac,
        .ipv4 = config->ipv4,
        .traffic_class = config->traffic_class,
        .hop_limit = config->hop_limit,
        .service_level = config->service_level,
        .flow_label = config->flow_label,
        .device = device,
    };
    if (config->in_memory)
        result = keep_vector(address);
    if (result == 0)
        result = run_create(address);
    if (result) {
        drop_vector(address);
        vb_free_number(&device->keys, number);
    }
    return result;
}

int vb_destroy_address(struct vb_address *address)
{
    int result = drop_vector(address);

    if (vb_engine_let_go(result))
        result = vb_run_short_command(address->device, VB_COMMAND_OPCODE_DESTROY_KEY,
                                      address->number, NULL);
    if (vb_engine_let_go(result))
        vb_free_number(&address->device->keys, address->number);
    return result;
}

static bool lids_are_free(const struct vb_device *device)
{
    for (uint32_t lid = FIRST_PRESET_LID; lid < VB_FIRST_MULTICAST_LID; lid++)
        if (lid >= device->keys.size || vb_find_object(&device->keys, lid))
            return false;
    return true;
}

int vb_preset_lids(struct vb_device *device, uint64_t mac_base, uint32_t ipv4_base,
                   uint8_t hop_limit)
{
    uint8_t *table = device->tables[VB_BLOCK_KEY_TABLE - VB_BLOCK_QP_TABLE].host;

    if (!lids_are_free(device))
        return VB_ERROR_NUMBER;
    for (uint32_t lid = FIRST_PRESET_LID; lid < VB_FIRST_MULTICAST_LID; lid++) {
        struct vb_key_context handle = {
            .kind = VB_KEY_KIND_ADDRESS,
            .any_pd = true,
            .peer_mac = mac_base + lid,
            .peer_ipv4 = ipv4_base + lid,
            .hop_limit = hop_limit,
        };

        vb_claim_number(&device->keys, &lid, device);
        vb_key_context_pack(&handle, table + (size_t)lid * VB_KEY_CONTEXT_BYTES);
    }
    return 0;
}
