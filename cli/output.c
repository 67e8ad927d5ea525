#include "cli/cli.h"

#include <inttypes.h>

void vb_print_failure(const struct vb_failure *failure, const char *reproduce)
{
    printf("%s at cycle %" PRIu64 "\n%s\nTo repeat it:\n  %s\n", failure->checker, failure->cycle,
           failure->message, reproduce);
}

json_t *vb_failure_as_json(const struct vb_failure *failure, const char *reproduce)
{
    char *message = vb_printable(failure->message);
    char *command = vb_printable(reproduce);
    json_t *object =
        json_pack("{s:s, s:I, s:s, s:s}", "checker", failure->checker, "cycle",
                  (json_int_t)failure->cycle, "message", message, "reproduce", command);

    free(message);
    free(command);
    return vb_allocated(object);
}

void vb_print_json(json_t *value, size_t flags)
{
    json_dumpf(vb_allocated(value), stdout, flags | JSON_REAL_PRECISION(9));
    json_decref(value);
}
