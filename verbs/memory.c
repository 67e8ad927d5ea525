/* Protection domains, memory regions and memory windows. */
#include "verbs/provider.h"

#include <stdlib.h>

enum {
    SMALL_PAGE_LOG = 12,
    LARGE_PAGE_LOG = 21,
    LARGE_REGION_BYTES = 1 << 26,
    NEEDS_LOCAL_WRITE = IB_UVERBS_ACCESS_REMOTE_WRITE | IB_UVERBS_ACCESS_REMOTE_ATOMIC,
    KNOWN_ACCESS = (2 * IB_UVERBS_ACCESS_HUGETLB - 1) | IB_UVERBS_ACCESS_OPTIONAL_RANGE,
    RIGHTS = VB_RIGHT_LOCAL_WRITE | VB_RIGHT_REMOTE_WRITE | VB_RIGHT_REMOTE_READ |
             VB_RIGHT_REMOTE_ATOMIC | VB_RIGHT_BIND
};

_Static_assert(VB_WINDOW_ALIGNMENT == 1 << LARGE_PAGE_LOG, "a window must be cut into pages");

static int retire_pd(struct vb_object *object)
{
    vb_free_pd(&object->context->kernel->adapter.device, ((struct vb_pd_object *)object)->number);
    return 0;
}

static int retire_key(struct vb_object *object)
{
    return vb_destroy_key(&((struct vb_mr_object *)object)->key);
}

const struct vb_object_type vb_pd_type = {sizeof(struct vb_pd_object), retire_pd};
const struct vb_object_type vb_mr_type = {sizeof(struct vb_mr_object), retire_key};
static const struct vb_object_type window_type = {sizeof(struct vb_mr_object), retire_key};
const struct vb_object_type vb_ring_memory_type = {sizeof(struct vb_mr_object), NULL};

int vb_on_alloc_pd(struct vb_call *call)
{
    struct ib_uverbs_alloc_pd_resp *response = call->response;
    struct vb_kernel *kernel = call->context->kernel;
    uint32_t number;
    int error = vb_errno_of(vb_allocate_pd(&kernel->adapter.device, &number));

    if (error)
        return error;

    struct vb_pd_object *pd = vb_new_object(call->context, &vb_pd_type);

    pd->number = number;
    response->pd_handle = pd->object.handle;
    kernel->provider->answer_pd(call, number);
    return 0;
}

int vb_on_dealloc_pd(struct vb_call *call)
{
    const struct ib_uverbs_dealloc_pd *request = call->request;

    return vb_destroy_object(vb_object_of(call->context, &vb_pd_type, request->pd_handle));
}

static int check_region(const struct ib_uverbs_reg_mr *request)
{
    uint32_t access = request->access_flags;

    if ((request->start ^ request->hca_va) % VB_AXI_PAGE_BYTES != 0 || request->length == 0 ||
        (access & ~KNOWN_ACCESS) ||
        ((access & NEEDS_LOCAL_WRITE) && !(access & IB_UVERBS_ACCESS_LOCAL_WRITE)))
        return EINVAL;
    return access & IB_UVERBS_ACCESS_ON_DEMAND ? EOPNOTSUPP : 0;
}

static int create_key(struct vb_kernel *kernel, struct vb_key *key, struct vb_key_config config,
                      uint64_t bus)
{
    config.page_log = config.length < LARGE_REGION_BYTES ? SMALL_PAGE_LOG : LARGE_PAGE_LOG;

    uint64_t first_page = bus >> config.page_log;
    uint32_t count = ((bus + config.length - 1) >> config.page_log) - first_page + 1;
    uint64_t *pages = vb_resize(NULL, count, sizeof *pages);

    for (uint32_t i = 0; i < count; i++)
        pages[i] = (first_page + i) << config.page_log;
    config.pages = pages;
    config.page_count = count;

    int result = vb_create_key(&kernel->adapter.device, key, &config);

    free(pages);
    return vb_errno_of(result);
}

static int register_region(struct vb_call *call, struct vb_mr_object *mr, uint32_t pd)
{
    const struct ib_uverbs_reg_mr *request = call->request;
    struct vb_kernel *kernel = call->context->kernel;
    bool is_writable = request->access_flags & IB_UVERBS_ACCESS_LOCAL_WRITE;
    struct vb_window window = {
        .kind = is_writable ? VB_WINDOW_WRITABLE : VB_WINDOW_READ_ONLY,
        .address = request->start,
        .length = request->length,
        .phase = request->hca_va % VB_WINDOW_ALIGNMENT,
    };
    struct vb_key_config config = {
        .index = VB_ANY_NUMBER,
        .key_byte = kernel->next_key_byte++,
        .pd = pd,
        .rights = request->access_flags & RIGHTS,
        .zero_based = request->access_flags & IB_UVERBS_ACCESS_ZERO_BASED,
        .start = request->hca_va,
        .length = request->length,
    };
    uint64_t bus;
    int error = vb_map_for_object(call, &mr->object, window, &bus);

    return error ? error : create_key(kernel, &mr->key, config, bus);
}

int vb_on_reg_mr(struct vb_call *call)
{
    const struct ib_uverbs_reg_mr *request = call->request;
    struct ib_uverbs_reg_mr_resp *response = call->response;
    const struct vb_provider *provider = call->context->kernel->provider;
    struct vb_pd_object *pd = vb_object_of(call->context, &vb_pd_type, request->pd_handle);
    int error = pd ? check_region(request) : EINVAL;

    if (error)
        return error;

    struct vb_mr_object *mr = vb_new_object(call->context, &vb_mr_type);

    vb_add_parent(&mr->object, &pd->object);
    mr->address = request->start;
    mr->bytes = request->length;
    if (provider->is_ring_memory && provider->is_ring_memory(call))
        mr->object.type = &vb_ring_memory_type;
    else
        error = register_region(call, mr, pd->number);
    if (error)
        return vb_abandon_object(&mr->object, error);
    response->mr_handle = mr->object.handle;
    response->lkey = response->rkey = mr->key.value;
    return 0;
}

int vb_on_dereg_mr(struct vb_call *call)
{
    const struct ib_uverbs_dereg_mr *request = call->request;
    struct vb_object *mr = vb_object_of(call->context, &vb_mr_type, request->mr_handle);

    return vb_destroy_object(
        mr ? mr : vb_object_of(call->context, &vb_ring_memory_type, request->mr_handle));
}

int vb_on_alloc_mw(struct vb_call *call)
{
    const struct ib_uverbs_alloc_mw *request = call->request;
    struct ib_uverbs_alloc_mw_resp *response = call->response;
    struct vb_kernel *kernel = call->context->kernel;
    struct vb_pd_object *pd = vb_object_of(call->context, &vb_pd_type, request->pd_handle);

    if (!pd || (request->mw_type != VB_IBV_MW_TYPE_1 && request->mw_type != VB_IBV_MW_TYPE_2))
        return EINVAL;

    struct vb_mr_object *window = vb_new_object(call->context, &window_type);
    struct vb_key_config config = {
        .index = VB_ANY_NUMBER,
        .key_byte = kernel->next_key_byte++,
        .pd = pd->number,
        .kind = request->mw_type == VB_IBV_MW_TYPE_1 ? VB_KEY_KIND_WINDOW_1 : VB_KEY_KIND_WINDOW_2,
    };
    int error = vb_errno_of(vb_create_key(&kernel->adapter.device, &window->key, &config));

    if (error)
        return vb_abandon_object(&window->object, error);
    vb_add_parent(&window->object, &pd->object);
    response->mw_handle = window->object.handle;
    response->rkey = window->key.value;
    return 0;
}

int vb_on_dealloc_mw(struct vb_call *call)
{
    const struct ib_uverbs_dealloc_mw *request = call->request;

    return vb_destroy_object(vb_object_of(call->context, &window_type, request->mw_handle));
}
