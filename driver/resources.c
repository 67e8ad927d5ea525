/* Memory from the port, and the numbers of objects. */
#include "driver/internal.h"

enum {
    TABLE_ALIGNMENT = 4096,
    QUEUE_ALIGNMENT = 64,
    FIRST_CHOSEN_NUMBER = 2, /* verbs reserves QPs 0 and 1, and mlx5 a key of index 1 */
};

bool vb_allocate_block(struct vb_device *device, struct vb_block *block,
                       enum vb_block_purpose purpose, uint32_t object, uint64_t bytes)
{
    bool is_table = purpose >= VB_BLOCK_QP_TABLE && purpose <= VB_BLOCK_EVENT_RING;
    uint64_t whole_beats = vb_round_up(bytes, VB_BEAT_BYTES);
    struct vb_block wanted = {
        .purpose = purpose,
        .object = object,
        .bytes = (size_t)whole_beats,
        .alignment = is_table ? TABLE_ALIGNMENT : QUEUE_ALIGNMENT,
    };

    if (bytes > 0 &&
        (wanted.bytes != whole_beats || !device->port.allocate(device->port.context, &wanted)))
        return false;
    *block = wanted;
    return true;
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

static uint32_t choose_number(struct vb_directory *directory)
{
    for (uint32_t tries = 0; tries < directory->size; tries++) {
        uint32_t number = directory->next;

        directory->next = (number + 1) % directory->size;
        if (number >= FIRST_CHOSEN_NUMBER && !objects_of(directory)[number])
            return number;
    }
    return VB_ANY_NUMBER;
}

bool vb_claim_number(struct vb_directory *directory, uint32_t *number, void *object)
{
    if (*number == VB_ANY_NUMBER)
        *number = choose_number(directory);
    if (*number >= directory->size || objects_of(directory)[*number])
        return false;
    objects_of(directory)[*number] = object;
    return true;
}

void vb_free_number(struct vb_directory *directory, uint32_t number)
{
    if (number < directory->size)
        objects_of(directory)[number] = NULL;
}

void *vb_find_object(const struct vb_directory *directory, uint32_t number)
{
    return number < directory->size ? objects_of(directory)[number] : NULL;
}
