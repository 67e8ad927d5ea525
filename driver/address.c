/* Address handles. Each has an entry in the engine, since a WQE of any format may name it. */
#include "driver/internal.h"

enum {
    MAC_BITS = 48,
    MAC_GROUP_BIT = 40,
    FIRST_MULTICAST_LID = 0xc000,
    SERVICE_LEVELS = 16,
    FLOW_LABELS = 1 << 20,
};

static bool is_multicast(const struct vb_address_config *config)
{
    bool is_group_lid = config->number >= FIRST_MULTICAST_LID && config->number <= UINT16_MAX;

    return config->ipv4 >> 28 == 0xe || (config->mac >> MAC_GROUP_BIT & 1) ||
           (config->by_lid && is_group_lid);
}

static int check_config(const struct vb_address_config *config)
{
    if (config->mac >> MAC_BITS != 0 || config->pd >= VB_PD_LIMIT ||
        config->service_level >= SERVICE_LEVELS || config->flow_label >= FLOW_LABELS)
        return VB_ERROR_RANGE;
    if (is_multicast(config))
        return VB_ERROR_NOT_MODELLED;
    /* In a WQE, a MAC of 0 means that the LID counts. */
    return config->mac == 0 || (config->by_lid && config->number == 0) ? VB_ERROR_ADDRESS : 0;
}

static int run_create(const struct vb_address *address, uint32_t pd)
{
    struct vb_create_address_command create = {
        .opcode = VB_COMMAND_OPCODE_CREATE_ADDRESS,
        .any_pd = address->by_lid,
        .number = address->number,
        .peer_mac = address->mac,
        .traffic_class = address->traffic_class,
        .hop_limit = address->hop_limit,
        .peer_ipv4 = address->ipv4,
        .pd = pd,
    };
    uint8_t command[VB_COMMAND_BYTES];

    vb_create_address_command_pack(&create, command);
    return vb_run_command(address->device, command, NULL);
}

int vb_create_address(struct vb_device *device, struct vb_address *address,
                      const struct vb_address_config *config)
{
    uint32_t limit = config->by_lid ? FIRST_MULTICAST_LID : 1 << VB_MAX_ADDRESS_LOG;
    uint32_t number = config->number;
    int result = check_config(config);

    if (result)
        return result;
    if (!vb_claim_number_below(&device->keys, limit, &number, address))
        return VB_ERROR_NUMBER;
    *address = (struct vb_address){
        .number = number,
        .by_lid = config->by_lid,
        .mac = config->mac,
        .ipv4 = config->ipv4,
        .traffic_class = config->traffic_class,
        .hop_limit = config->hop_limit,
        .service_level = config->service_level,
        .flow_label = config->flow_label,
        .device = device,
    };
    result = run_create(address, config->pd);
    if (result)
        vb_free_number(&device->keys, number);
    return result;
}

int vb_destroy_address(struct vb_address *address)
{
    int result =
        vb_run_short_command(address->device, VB_COMMAND_OPCODE_DESTROY_KEY, address->number, NULL);

    if (vb_engine_let_go(result))
        vb_free_number(&address->device->keys, address->number);
    return result;
}
