#include "sim/instruments/internal.h"

#include <string.h>

const struct vb_carried_file *vb_find_carried_file(const char *path)
{
    for (const struct vb_carried_file *file = vb_carried_files; file->path != NULL; file++) {
        if (strcmp(basename(file->path), basename(path)) == 0)
            return file;
    }
    return NULL;
}

bool vb_has_instruments(void)
{
    return true;
}

void vb_start_instruments(bool with_toggles)
{
    vb_start_counting_rtl(with_toggles);
    vb_start_counting_model();
}

bool vb_read_instruments(vb_code_visitor *visit, void *context, struct vb_sim_error *error)
{
    return vb_read_rtl_points(visit, context, error) && vb_read_model_points(visit, context, error);
}
