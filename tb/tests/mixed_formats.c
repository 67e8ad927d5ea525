#include "tb/test.h"

enum { REQUESTS = 2 * VB_OPCODES };

static void exchange(void *pair)
{
    vb_exchange(*(struct vb_pair *)pair, REQUESTS, 3000);
}

static struct vb_end *make_end(struct vb_host *host, enum vb_format format)
{
    return vb_make_end(host, VB_QP(.page = vb_make_page(host, host->page.owner, format)));
}

VB_TEST(mixed_formats, "Each engine serves QPs of all formats at once, and they talk to each other")
{
    struct vb_host *a = vb_host(0);
    struct vb_host *b = vb_host(1);
    struct vb_pair pairs[VB_FORMAT_COUNT + 1];
    struct vb_task *tasks[VB_COUNT(pairs)];
    enum vb_format near = a->format;
    enum vb_format far = b->format;
    unsigned count = 0;

    do {
        far = vb_next_format(far);
        struct vb_end *end = make_end(a, near);
        pairs[count++] = vb_connect(end, make_end(b, far));
        near = vb_next_format(near);
    } while (near != a->format);
    struct vb_end *end = make_end(a, near);
    pairs[count++] = vb_connect(end, make_end(a, vb_next_format(near)));

    for (unsigned i = 0; i < count; i++)
        tasks[i] = vb_spawn(exchange, &pairs[i]);
    for (unsigned i = 0; i < count; i++)
        vb_join(tasks[i]);
    for (unsigned i = 0; i < count; i++)
        VB_CHECK_EQUAL(pairs[i].a->qp.sq.completed + pairs[i].b->qp.sq.completed, 2 * REQUESTS);
}
