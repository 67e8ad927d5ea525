/* Opening a context, and what the device says of itself. */
#include "verbs/provider.h"

#include <endian.h>

enum {
    CAP_AUTO_PATH_MIG = 1 << 4,
    CAP_CURR_QP_STATE_MOD = 1 << 7,
    CAP_SYS_IMAGE_GUID = 1 << 11,
    CAP_RC_RNR_NAK_GEN = 1 << 12,
    CAP_MEM_WINDOW = 1 << 17,
    CAP_MEM_MGT_EXTENSIONS = 1 << 21,
    CAP_MEM_WINDOW_TYPE_2B = 1 << 24,
    ATOMIC_WITHIN_DEVICE = 1,
    PORT_CAP_IP_BASED_GIDS = 1 << 26,
    PORT_ACTIVE = 4,
    PORT_LINK_UP = 5,
    LINK_INFINIBAND = 1,
    LINK_ETHERNET = 2,
    WIDTH_4X = 2,
    SPEED_14_GBPS = 16,
    RESERVED_NUMBERS = 2 /* the driver never chooses 0 or 1 */
};

/* The EUI-64 of the MAC address. */
uint64_t vb_guid_of(uint32_t ipv4)
{
    uint64_t mac = vb_mac_of(ipv4);

    return (mac >> 24 ^ 0x020000) << 40 | UINT64_C(0xfffe) << 24 | (mac & 0xffffff);
}

static bool owner_is_taken(const struct vb_kernel *kernel, unsigned owner)
{
    const struct vb_context *context;

    LIST_FOREACH (context, &kernel->contexts, next)
        if (context->is_set_up && context->page.owner == owner)
            return true;
    return false;
}

/* Each context owns one page, so that its doorbells reach no other's queues. */
static int open_page(struct vb_context *context)
{
    struct vb_kernel *kernel = context->kernel;

    for (unsigned owner = 0; owner < VB_DOORBELL_PAGES; owner++)
        if (!owner_is_taken(kernel, owner))
            return vb_errno_of(vb_open_doorbell_page(&kernel->adapter.device, &context->page, owner,
                                                     owner, kernel->provider->format));
    return ENOMEM;
}

int vb_on_get_context(struct vb_call *call)
{
    struct ib_uverbs_get_context_resp *response = call->response;
    struct vb_context *context = call->context;

    /* A provider may ask several times before one succeeds. */
    uint32_t created = context->kernel->contexts_created;

    context->takes_other_way = vb_takes_other_way(&created);

    int error = context->kernel->provider->open_context(call);

    if (error == 0)
        error = open_page(context);
    if (error)
        return error;
    call->file =
        vb_open_event_file(&context->async_events, sizeof(struct ib_uverbs_async_event_desc));
    if (call->file < 0) {
        vb_close_doorbell_page(&context->page);
        return EMFILE;
    }
    context->is_set_up = true;
    response->num_comp_vectors = VB_EVENT_QUEUES;
    context->kernel->contexts_created = created;
    return 0;
}

static struct ib_uverbs_query_device_resp describe_device(const struct vb_kernel *kernel)
{
    const struct vb_provider *provider = kernel->provider;
    uint64_t guid = htobe64(vb_guid_of(kernel->adapter.network.ipv4));
    bool has_atomics = vb_format_has_opcode(provider->format, VB_QP_TYPE_RC, VB_WR_FETCH_ADD);
    bool has_windows = vb_format_has_opcode(provider->format, VB_QP_TYPE_RC, VB_WR_BIND);
    bool has_srqs = provider->describe_srq != NULL;
    uint32_t keys =
        (1 << VB_ADAPTER_KEY_LOG) - (provider->has_lid ? VB_LAST_LID + 1 : RESERVED_NUMBERS);

    return (struct ib_uverbs_query_device_resp){
        .fw_ver = (uint64_t)VB_INTERFACE_VERSION << 32,
        .node_guid = guid,
        .sys_image_guid = guid,
        .max_mr_size = VB_MAX_WINDOW_BYTES,
        .page_size_cap = VB_AXI_PAGE_BYTES | VB_WINDOW_ALIGNMENT,
        .vendor_id = provider->pci_vendor,
        .vendor_part_id = provider->pci_device,
        .hw_ver = provider->hardware_version,
        .max_qp = (1 << VB_ADAPTER_QP_LOG) - RESERVED_NUMBERS,
        .max_qp_wr = provider->max_requests,
        .device_cap_flags = CAP_AUTO_PATH_MIG | CAP_CURR_QP_STATE_MOD | CAP_SYS_IMAGE_GUID |
                            CAP_RC_RNR_NAK_GEN |
                            (has_windows ? CAP_MEM_WINDOW | CAP_MEM_MGT_EXTENSIONS : 0) |
                            (provider->has_type_2_windows ? CAP_MEM_WINDOW_TYPE_2B : 0),
        .max_sge = provider->max_sges,
        .max_sge_rd = provider->max_sges,
        .max_cq = (1 << VB_ADAPTER_CQ_LOG) - RESERVED_NUMBERS,
        .max_cqe = provider->max_cqes,
        .max_mr = keys,
        .max_pd = (1 << VB_ADAPTER_KEY_LOG) - RESERVED_NUMBERS,
        .max_qp_rd_atom = VB_MAX_READS,
        .max_res_rd_atom = VB_MAX_READS << VB_ADAPTER_QP_LOG,
        .max_qp_init_rd_atom = VB_MAX_READS,
        .atomic_cap = has_atomics ? ATOMIC_WITHIN_DEVICE : 0,
        .max_mw = has_windows ? keys : 0,
        .max_ah = (1 << VB_MAX_ADDRESS_LOG) - RESERVED_NUMBERS,
        .max_srq = has_srqs ? (1 << VB_ADAPTER_QP_LOG) - RESERVED_NUMBERS : 0,
        .max_srq_wr = has_srqs ? provider->max_requests - 1 : 0,
        .max_srq_sge = provider->max_srq_sges,
        .max_pkeys = 1,
        .phys_port_cnt = vb_port_count(provider),
    };
}

int vb_on_query_device(struct vb_call *call)
{
    const struct ib_uverbs_ex_query_device *request = call->request;
    struct ib_uverbs_ex_query_device_resp *response = call->response;

    if (call->is_extended && (request->comp_mask || request->reserved))
        return EINVAL;
    response->base = describe_device(call->context->kernel);
    response->response_length =
        call->response_bytes < sizeof *response ? call->response_bytes : sizeof *response;
    response->cq_moderation_caps.max_cq_moderation_count = UINT16_MAX;
    response->cq_moderation_caps.max_cq_moderation_period = UINT16_MAX;
    response->device_cap_flags_ex = response->base.device_cap_flags;
    return 0;
}

int vb_on_query_port(struct vb_call *call)
{
    const struct ib_uverbs_query_port *request = call->request;
    struct ib_uverbs_query_port_resp *response = call->response;
    const struct vb_kernel *kernel = call->context->kernel;

    if (!vb_has_port(kernel->provider, request->port_num))
        return EINVAL;
    *response = (struct ib_uverbs_query_port_resp){
        .port_cap_flags = PORT_CAP_IP_BASED_GIDS,
        .max_msg_sz = VB_MAX_MESSAGE_BYTES,
        .gid_tbl_len = VB_GID_SLOTS,
        .pkey_tbl_len = 1,
        .state = PORT_ACTIVE,
        .max_mtu = VB_IBV_MTU_4096,
        .active_mtu = VB_IBV_MTU_4096,
        .max_vl_num = 1,
        .active_width = WIDTH_4X,
        .active_speed = SPEED_14_GBPS,
        .phys_state = PORT_LINK_UP,
        .link_layer = LINK_ETHERNET,
        .flags = IB_UVERBS_QPF_GRH_REQUIRED,
    };
    if (vb_port_has_lid(kernel->provider, request->port_num)) {
        response->link_layer = LINK_INFINIBAND;
        response->lid = vb_lid_of(kernel->adapter.network.ipv4);
        response->port_cap_flags = response->flags = 0;
    }
    return 0;
}
