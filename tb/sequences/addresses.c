#include "tb/port.h"
#include "tb/sequences/internal.h"

static struct vb_sb_address judged_address(const struct vb_address *address)
{
    return (struct vb_sb_address){.mac = address->mac,
                                  .ipv4 = address->ipv4,
                                  .traffic_class = address->traffic_class,
                                  .hop_limit = address->hop_limit};
}

/* The driver makes this key itself. */
static void announce_vector(struct vb_host *host, const struct vb_address *address)
{
    vb_sb_add_key(vb_judge_of(host), &(struct vb_sb_key){.key = address->vector_key,
                                                         .pd = address->pd,
                                                         .start = address->vector_address,
                                                         .length = VB_MTHCA_VECTOR_BYTES,
                                                         .bus_address = address->vector.bus});
}

struct vb_address *vb_make_address(struct vb_host *host, const struct vb_address_config *options)
{
    struct vb_address *address = vb_allocate(sizeof *address);
    struct vb_address_config config = *options;
    config.pd = vb_pd_of(host, options->pd);
    config.in_memory |= vb_format_has(host->format, VB_FEATURE_VECTORS_IN_MEMORY);
    vb_demand(host, vb_create_address(&host->device, address, &config), "create an address handle");
    vb_sb_add_handle(vb_judge_of(host),
                     &(struct vb_sb_handle){.number = address->number,
                                            .pd = config.pd,
                                            .any_pd = config.by_lid || config.by_gid,
                                            .address = judged_address(address)});
    if (config.in_memory)
        announce_vector(host, address);
    VB_TRACE(host, "create", "address handle %#x, PD %u", address->number, config.pd);
    return address;
}

void vb_remove_address(struct vb_host *host, struct vb_address *address)
{
    uint32_t number = address->number;
    uint32_t key = address->vector_key;
    bool has_vector = address->vector.bytes > 0;
    if (has_vector)
        vb_sb_begin_destroy_key(vb_judge_of(host), key);
    vb_demand(host, vb_destroy_address(address), "destroy an address handle");
    if (has_vector)
        vb_sb_end_destroy_key(vb_judge_of(host), key, true);
    vb_sb_remove_handle(vb_judge_of(host), number);
    VB_TRACE(host, "destroy", "address handle %#x", number);
    vb_free(address);
}

/* What the end's WQE says of the address, which is as much as its format has room for. */
static struct vb_sb_destination judged_destination(const struct vb_end *end,
                                                   const struct vb_address *address)
{
    enum vb_format format = vb_format_of(end);
    bool has_lids = vb_format_has_trait(format, VB_CARRIES_LID);
    bool has_lone_gids = vb_format_has_trait(format, VB_CARRIES_LONE_GID);
    bool lacks_grh = vb_builds_headers(end) && end->qp.number == VB_SMI_QPN;
    struct vb_sb_destination destination = {.address = judged_address(address)};

    if (address->by_gid && has_lone_gids) {
        destination.by_handle = destination.has_gid = true;
    } else if ((address->by_lid && has_lids) || !vb_format_has_trait(format, VB_CARRIES_MAC)) {
        destination.by_handle = true;
        destination.handle = address->number;
        destination.has_gid = has_lone_gids && !address->without_gid && !lacks_grh;
    }
    if (vb_format_has(format, VB_FEATURE_VECTORS_IN_MEMORY) && !vb_builds_headers(end))
        destination.vector =
            (struct vb_sb_sge){address->vector_address, VB_MTHCA_VECTOR_BYTES, address->vector_key};
    return destination;
}

bool vb_names_handle(const struct vb_end *end, const struct vb_address *address)
{
    return judged_destination(end, address).by_handle;
}

struct vb_address vb_keep_address(struct vb_host *host, const struct vb_address *address)
{
    struct vb_address copy = *address;
    if (address->vector.bytes == 0)
        return copy;
    struct vb_region *region =
        vb_make_region(host, VB_REGION(.length = VB_MTHCA_VECTOR_BYTES, .page_offset = 0));
    memcpy(region->bytes, address->vector.host, VB_MTHCA_VECTOR_BYTES);
    copy.vector.host = region->bytes;
    copy.vector_key = region->key.value;
    copy.vector_address = region->start;
    return copy;
}

void vb_word_destination(const struct vb_end *end, const struct vb_work *work,
                         struct vb_wording *wording)
{
    const struct vb_address *address = work->address ? work->address : vb_state_of(end)->address;
    if (!address)
        vb_fail("QP %#x has no peer, so its datagrams need .to and .address", end->qp.number);
    uint32_t qpn = work->to ? work->to->qp.number : end->path.qpn;
    uint32_t their_qkey = work->to ? work->to->options.qkey : end->path.qkey;
    uint32_t qkey = work->qkey == VB_DRAWN ? their_qkey : work->qkey;

    wording->posted.destination = (struct vb_destination){address, qpn, qkey};
    struct vb_sb_destination *judged = &wording->judged.destination;
    *judged = judged_destination(end, address);
    judged->qpn = qpn;
    judged->qkey = qkey;
    wording->judged.malformed |= judged->vector.address % VB_MTHCA_VECTOR_BYTES != 0;
}
