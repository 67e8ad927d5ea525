/* A few bytes of a file can stand for much memory, so its model is measured before it is built. */
#include "regress/coverage/internal.h"

#include <limits.h>

enum {
    MOST_SOURCES = 1 << 12,
    MOST_SOURCE_LINES = 1 << 20,
    MOST_GROUPS = 1 << 15,
    MOST_POINTS = 1 << 22,
    MOST_NAME_BYTES = 1 << 27,
};

static const char *measure_sources(const json_t *sources)
{
    size_t lines = 0;

    if (json_array_size(sources) > MOST_SOURCES)
        return "4,096 sources";
    for (size_t i = 0; i < json_array_size(sources); i++) {
        const json_t *source = json_array_get(sources, i);
        const char *text = json_string_value(json_object_get(source, "text"));

        if (json_string_length(json_object_get(source, "path")) > PATH_MAX)
            return "4,096 bytes in a path";
        for (; text != NULL && (text = strchr(text, '\n')) != NULL; text++)
            lines++;
    }
    return lines > MOST_SOURCE_LINES ? "2^20 lines of source" : NULL;
}

static const char *measure_points(const json_t *list, size_t *points, size_t *name_bytes)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *point = json_array_get(list, i);
        json_int_t bits = json_integer_value(json_array_get(point, 3));
        size_t count = bits > 1 ? (size_t)bits : 1;

        if (count > MOST_POINTS - *points)
            return "2^22 points";
        *points += count;
        *name_bytes += count * json_string_length(json_array_get(point, 0));
        if (*name_bytes > MOST_NAME_BYTES)
            return "128 MiB of names";
    }
    return NULL;
}

const char *cov_exceeded_limit(const json_t *model)
{
    const json_t *groups = json_object_get(model, "groups");
    const char *limit = json_array_size(groups) > MOST_GROUPS
                            ? "32,768 groups"
                            : measure_sources(json_object_get(model, "sources"));
    size_t points = 0;
    size_t name_bytes = 0;

    for (size_t i = 0; limit == NULL && i < json_array_size(groups); i++)
        limit = measure_points(json_object_get(json_array_get(groups, i), "points"), &points,
                               &name_bytes);
    return limit;
}
