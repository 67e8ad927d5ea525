/* Paths, and the address handles of UD sends. */
#include "verbs/provider.h"

#include <endian.h>
#include <string.h>

struct address_object {
    struct vb_object object;
    struct vb_address address;
};

static const uint8_t IPV4_PREFIX[12] = {[10] = 0xff, [11] = 0xff};

/* Without a GRH there is no hop limit, but the link needs one. */
enum { LID_HOP_LIMIT = 64 };

int vb_offer_lids(struct vb_kernel *kernel)
{
    if (!kernel->provider->has_lid)
        return 0;
    return vb_preset_lids(&kernel->adapter.device, vb_mac_of(VB_SUBNET), VB_SUBNET, LID_HOP_LIMIT);
}

uint8_t vb_hop_limit_of(const struct ib_uverbs_qp_dest *path)
{
    return path->is_global ? path->hop_limit : LID_HOP_LIMIT;
}

/* RoCE needs a GRH. A GRH needs a destination of the source GID's family, which is IPv4. */
int vb_resolve_path(const struct vb_kernel *kernel, const struct ib_uverbs_qp_dest *path,
                    uint32_t *ipv4)
{
    if (!vb_has_port(kernel->provider, path->port_num))
        return EINVAL;
    if (!path->is_global && vb_port_has_lid(kernel->provider, path->port_num)) {
        *ipv4 = VB_SUBNET | path->dlid;
        return 0;
    }
    if (!path->is_global || path->sgid_index >= VB_GID_SLOTS)
        return EINVAL;
    if (path->sgid_index != 0)
        return ENODATA;
    if (memcmp(path->dgid, IPV4_PREFIX, sizeof IPV4_PREFIX) != 0)
        return EINVAL;
    memcpy(ipv4, path->dgid + sizeof IPV4_PREFIX, sizeof *ipv4);
    *ipv4 = be32toh(*ipv4);
    return 0;
}

void vb_report_path(const struct vb_kernel *kernel, struct ib_uverbs_qp_dest *path,
                    const struct vb_path_report *report)
{
    uint32_t ipv4 = htobe32(report->peer_ipv4_or_qkey);

    if (report->peer_mac == 0)
        return;
    if (path->port_num == 0)
        path->port_num = VB_PORT_NUMBER;
    if (!path->is_global && vb_port_has_lid(kernel->provider, path->port_num)) {
        path->dlid = vb_lid_of(report->peer_ipv4_or_qkey);
        return;
    }
    memcpy(path->dgid, IPV4_PREFIX, sizeof IPV4_PREFIX);
    memcpy(path->dgid + sizeof IPV4_PREFIX, &ipv4, sizeof ipv4);
    path->hop_limit = report->hop_limit;
    path->traffic_class = report->traffic_class;
    path->is_global = true;
}

static int retire_address(struct vb_object *object)
{
    return vb_destroy_address(&((struct address_object *)object)->address);
}

static const struct vb_object_type address_type = {sizeof(struct address_object), retire_address};

static int describe(const struct vb_kernel *kernel, const struct ib_uverbs_ah_attr *attributes,
                    struct vb_address_config *config)
{
    struct ib_uverbs_qp_dest path = {.sgid_index = attributes->grh.sgid_index,
                                     .is_global = attributes->is_global,
                                     .port_num = attributes->port_num};

    memcpy(path.dgid, attributes->grh.dgid, sizeof path.dgid);

    int error = vb_resolve_path(kernel, &path, &config->ipv4);

    config->mac = vb_mac_of(config->ipv4);
    config->traffic_class = attributes->grh.traffic_class;
    config->hop_limit = attributes->grh.hop_limit;
    return error;
}

int vb_on_create_ah(struct vb_call *call)
{
    const struct ib_uverbs_create_ah *request = call->request;
    struct ib_uverbs_create_ah_resp *response = call->response;
    struct vb_kernel *kernel = call->context->kernel;
    struct vb_pd_object *pd = vb_object_of(call->context, &vb_pd_type, request->pd_handle);
    struct vb_address_config config = {.number = VB_ANY_NUMBER};
    int error = pd ? describe(kernel, &request->attr, &config) : EINVAL;

    if (error)
        return error;

    struct address_object *handle = vb_new_object(call->context, &address_type);

    vb_add_parent(&handle->object, &pd->object);
    config.pd = pd->number;
    error = vb_errno_of(vb_create_address(&kernel->adapter.device, &handle->address, &config));
    if (error)
        return vb_abandon_object(&handle->object, error);
    response->ah_handle = handle->object.handle;
    if (kernel->provider->answer_address)
        kernel->provider->answer_address(call, &handle->address);
    return 0;
}

int vb_on_destroy_ah(struct vb_call *call)
{
    const struct ib_uverbs_destroy_ah *request = call->request;

    return vb_destroy_object(vb_object_of(call->context, &address_type, request->ah_handle));
}
