/* A saved model is a header and then an image of the engine's state, which holds no pointer. */
#include "model/engine.h"

#include <libdeflate.h>
#include <string.h>

/* Goes up with every release that changes the state, which must then convert the older images. */
enum { SAVED_VERSION = 1 };

static const char MAGIC[8] = "VBMODEL";
static const size_t STATE_START = offsetof(struct vb_model, clock);
static const size_t STATE_BYTES = sizeof(struct vb_model) - offsetof(struct vb_model, clock);

struct header {
    char magic[sizeof MAGIC];
    uint32_t version;
    uint32_t layout; /* a checksum of the declarations of the state, configuration included */
    uint32_t crc;
};

size_t vb_model_saved_size(void)
{
    return sizeof(struct header) + STATE_BYTES;
}

void vb_model_save(const struct vb_model *model, void *bytes)
{
    const char *state = (const char *)model + STATE_START;
    struct header header = {
        .version = SAVED_VERSION,
        .layout = VB_MODEL_LAYOUT,
        .crc = libdeflate_crc32(0, state, STATE_BYTES),
    };

    memcpy(header.magic, MAGIC, sizeof MAGIC);
    memcpy(bytes, &header, sizeof header);
    memcpy((char *)bytes + sizeof header, state, STATE_BYTES);
}

const char *vb_model_restore(struct vb_model *model, const void *bytes, size_t size)
{
    struct header header;

    if (size < sizeof header || memcmp(bytes, MAGIC, sizeof MAGIC) != 0)
        return "it is not a saved model";
    memcpy(&header, bytes, sizeof header);
    if (header.version != SAVED_VERSION)
        return "it was saved in another version of the format";
    if (header.layout != VB_MODEL_LAYOUT)
        return "it was saved by another engine or configuration";
    if (size != vb_model_saved_size())
        return "it is cut short, or has more bytes after it";

    const char *state = (const char *)bytes + sizeof header;
    if (header.crc != libdeflate_crc32(0, state, STATE_BYTES))
        return "it is damaged";
    memcpy((char *)model + STATE_START, state, STATE_BYTES);
    return NULL;
}
