/* Memory from the port, and the numbers of objects. */
#include "driver/internal.h"

enum {
    TABLE_ALIGNMENT = 4096,
    QUEUE_ALIGNMENT = 64,
    FIRST_CHOSEN_NUMBER = 2, /* verbs reserves QPs 0 and 1, and mlx5 a key of index 1 */
    MIN_ROTATION = 4096,
};

bool vb_allocate_like(struct vb_device *device, struct vb_block *block, struct vb_block wanted,
                      uint64_t bytes)
{
    uint64_t whole_beats = vb_round_up(bytes, VB_BEAT_BYTES);

    wanted.bytes = (size_t)whole_beats;
    if (wanted.alignment == 0)
        wanted.alignment = QUEUE_ALIGNMENT;
    if (bytes > 0 &&
        (wanted.bytes != whole_beats || !device->port.allocate(device->port.context, &wanted)))
        return false;
    *block = wanted;
    return true;
}

bool vb_allocate_block(struct vb_device *device, struct vb_block *block,
                       enum vb_block_purpose purpose, uint32_t object, uint64_t bytes)
{
    bool is_table = purpose >= VB_BLOCK_QP_TABLE && purpose <= VB_BLOCK_EVENT_RING;
    struct vb_block wanted = {
        .purpose = purpose,
        .object = object,
        .alignment = is_table ? TABLE_ALIGNMENT : QUEUE_ALIGNMENT,
    };

    return vb_allocate_like(device, block, wanted, bytes);
}

void vb_release_block(struct vb_device *device, struct vb_block *block)
{
    if (block->bytes > 0)
        device->port.release(device->port.context, block);
    *block = (struct vb_block){0};
}

static void **objects_of(const struct vb_directory *directory)
{
    return (void **)directory->block.host;
}

bool vb_create_directory(struct vb_device *device, struct vb_directory *directory, uint32_t size)
{
    directory->size = size;
    return vb_allocate_block(device, &directory->block, VB_BLOCK_DRIVER_STATE, 0,
                             (uint64_t)size * sizeof(void *));
}

/*
 * Numbers take turns, so that a stale one stays unused for long. They do so in a range that follows
 * the count of objects, or all of a large table would come to be touched.
 */
static uint32_t choose_number(struct vb_directory *directory, uint32_t limit)
{
    uint64_t rotation = vb_larger(MIN_ROTATION, 2 * (uint64_t)directory->count);

    if (limit > rotation)
        limit = (uint32_t)rotation;
    for (uint32_t tries = 0; tries < limit; tries++) {
        uint32_t number = directory->next % limit;

        directory->next = number + 1;
        if (number >= FIRST_CHOSEN_NUMBER && !objects_of(directory)[number])
            return number;
    }
    return VB_ANY_NUMBER;
}

bool vb_claim_number_below(struct vb_directory *directory, uint32_t limit, uint32_t *number,
                           void *object)
{
    if (limit > directory->size)
        limit = directory->size;
    if (*number == VB_ANY_NUMBER)
        *number = choose_number(directory, limit);
    if (*number >= limit || objects_of(directory)[*number])
        return false;
    objects_of(directory)[*number] = object;
    directory->count++;
    return true;
}

bool vb_claim_number(struct vb_directory *directory, uint32_t *number, void *object)
{
    return vb_claim_number_below(directory, directory->size, number, object);
}

void vb_free_number(struct vb_directory *directory, uint32_t number)
{
    if (!vb_find_object(directory, number))
        return;
    objects_of(directory)[number] = NULL;
    directory->count--;
}

void *vb_find_object(const struct vb_directory *directory, uint32_t number)
{
    return number < directory->size ? objects_of(directory)[number] : NULL;
}

static void *find_in_qp_table(const struct vb_device *device, uint32_t number, bool is_srq)
{
    enum vb_qp_type *type = vb_find_object(&device->qps, number);

    return type && (*type == VB_QP_TYPE_SRQ) == is_srq ? type : NULL;
}

struct vb_qp *vb_find_qp(const struct vb_device *device, uint32_t number)
{
    return find_in_qp_table(device, number, false);
}

struct vb_srq *vb_find_srq(const struct vb_device *device, uint32_t number)
{
    return find_in_qp_table(device, number, true);
}
