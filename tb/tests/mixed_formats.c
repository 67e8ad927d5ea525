#include "tb/test.h"

static void exchange(void *pair)
{
    vb_exchange(*(struct vb_pair *)pair, 4 * VB_OPCODES, 3000);
}

static struct vb_end *make_end(struct vb_doorbell_page *page, struct vb_host *host)
{
    return vb_make_end(host, VB_QP(.page = page));
}

VB_TEST(mixed_formats, "Each engine serves QPs of two formats at once, and they talk to each other")
{
    struct vb_host *a = vb_host(0);
    struct vb_host *b = vb_host(1);
    struct vb_doorbell_page *other_a = vb_make_page(a, a->page.owner, vb_other_format(a->format));
    struct vb_doorbell_page *other_b = vb_make_page(b, b->page.owner, vb_other_format(b->format));
    struct vb_pair pairs[] = {
        vb_connect(make_end(&a->page, a), make_end(&b->page, b)),
        vb_connect(make_end(&a->page, a), make_end(other_b, b)),
        vb_connect(make_end(other_a, a), make_end(&b->page, b)),
        vb_connect(make_end(other_a, a), make_end(&a->page, a)),
    };
    struct vb_task *tasks[VB_COUNT(pairs)];

    VB_CHECK(other_a->format != a->format);
    for (unsigned i = 0; i < VB_COUNT(pairs); i++)
        tasks[i] = vb_spawn(exchange, &pairs[i]);
    for (unsigned i = 0; i < VB_COUNT(pairs); i++)
        vb_join(tasks[i]);
    for (unsigned i = 0; i < VB_COUNT(pairs); i++)
        VB_CHECK_EQUAL(pairs[i].a->qp.sq.completed + pairs[i].b->qp.sq.completed, 8 * VB_OPCODES);
}
