#include "tb/port.h"
#include "tb/sequences/internal.h"

void vb_forge_doorbells(const struct vb_doorbell_page *page, const struct vb_end *end)
{
    struct vb_host *other = vb_host(VB_HOSTS - 1 - end->host->index);
    struct vb_machine *machine = vb_machine_of(other);
    struct vb_doorbell_page *twin_page = vb_make_page(other, page->owner, page->format);
    struct vb_cq *cq = vb_make_cq(other, VB_CQ(.number = end->send_cq->number, .page = twin_page));
    struct vb_end *twin =
        vb_make_own_peer(other, VB_QP(.number = end->qp.number, .page = twin_page, .send_cq = cq));
    for (uint32_t posted = 1; posted < end->qp.sq.posted; posted++)
        vb_transfer(twin, VB_WORK());

    vb_post(twin, VB_WORK(.no_doorbell = true));
    machine->diverted_to = vb_machine_of(end->host);
    machine->other_page = page;
    vb_ring(twin);
    vb_arm(cq, false);
    machine->diverted_to = NULL;

    vb_destroy_end(twin);
    vb_remove_cq(cq);
    vb_close_doorbell_page(twin_page);
}

struct vb_store vb_catch_ring(struct vb_end *end)
{
    struct vb_store caught = {0};

    end->host->doorbell_trap = &caught;
    vb_ring_send(&end->qp);
    end->host->doorbell_trap = NULL;
    return caught;
}

struct vb_store vb_catch_arm(struct vb_host *host, struct vb_cq *cq)
{
    struct vb_store caught = {0};

    host->doorbell_trap = &caught;
    vb_demand(host, vb_arm_cq(cq, false), "arm a CQ");
    host->doorbell_trap = NULL;
    return caught;
}

void vb_store_doorbell(struct vb_host *host, struct vb_store store)
{
    host->doorbell_stores++;
    vb_node_write(host->node, host->page.address + store.offset, store.value, store.bytes);
}
