#include "tb/port.h"
#include "tb/sequences/internal.h"

static struct vb_sb_address judged_address(const struct vb_address *address)
{
    return (struct vb_sb_address){.mac = address->mac,
                                  .ipv4 = address->ipv4,
                                  .traffic_class = address->traffic_class,
                                  .hop_limit = address->hop_limit};
}

struct vb_address *vb_make_address(struct vb_host *host, const struct vb_address_config *options)
{
    struct vb_address *address = vb_allocate(sizeof *address);
    struct vb_address_config config = *options;
    config.pd = vb_pd_of(host, options->pd);
    vb_demand(host, vb_create_address(&host->device, address, &config), "create an address handle");
    vb_sb_add_handle(vb_judge_of(host), &(struct vb_sb_handle){.number = address->number,
                                                               .pd = config.pd,
                                                               .any_pd = config.by_lid,
                                                               .address = judged_address(address)});
    VB_TRACE(host, "create", "address handle %#x, PD %u", address->number, config.pd);
    return address;
}

void vb_remove_address(struct vb_host *host, struct vb_address *address)
{
    uint32_t number = address->number;
    vb_demand(host, vb_destroy_address(address), "destroy an address handle");
    vb_sb_remove_handle(vb_judge_of(host), number);
    VB_TRACE(host, "destroy", "address handle %#x", number);
    vb_free(address);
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
    /* An mlx5 WQE holds the address itself, unless that is a LID. */
    wording->judged.destination = (struct vb_sb_destination){
        .by_handle = address->by_lid || vb_format_of(end) != VB_FORMAT_MLX5,
        .handle = address->number,
        .address = judged_address(address),
        .qpn = qpn,
        .qkey = qkey};
}
