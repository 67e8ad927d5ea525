/* The waiver file: a YAML list of points by name, each with its reason. */
#include "regress/coverage/internal.h"
#include "regress/yaml_file.h"

#include <fnmatch.h>

/* On one line, with single spaces between its words. */
static char *tidy_copy(const char *text)
{
    static const char blanks[] = " \t\r\n";
    char *copy = vb_printable(text);
    char *to = copy;

    for (const char *from = copy + strspn(copy, blanks); *from != '\0';) {
        size_t blank = strspn(from, blanks);
        if (blank == 0)
            *to++ = *from++;
        else if (*(from += blank) != '\0')
            *to++ = ' ';
    }
    *to = '\0';
    return copy;
}

static char *read_text(struct vb_yaml *yaml, const yaml_node_t *waiver, const char *key)
{
    char *text = tidy_copy(vb_yaml_text(yaml, vb_yaml_optional(yaml, waiver, key)));

    if (vb_yaml_is_null(text))
        vb_yaml_reject(yaml, waiver, "this waiver has no %s", key);
    return text;
}

bool vb_cov_read_waivers(struct vb_cov_waivers *waivers, const char *path)
{
    static const char *const keys[] = {"name", "reason", NULL};
    struct vb_yaml yaml;
    const yaml_node_t *list = vb_yaml_load(&yaml, path);
    size_t count = vb_yaml_length(&yaml, list);

    *waivers = (struct vb_cov_waivers){path, .list = cov_array(count, sizeof *waivers->list)};
    while (waivers->count < count && !yaml.failed) {
        const yaml_node_t *node = vb_yaml_item(&yaml, list, waivers->count);
        struct vb_cov_waiver *waiver = &waivers->list[waivers->count++];

        vb_yaml_check_keys(&yaml, node, keys);
        waiver->line = node->start_mark.line + 1;
        waiver->pattern = read_text(&yaml, node, "name");
        waiver->reason = read_text(&yaml, node, "reason");
    }
    vb_yaml_free(&yaml);
    return !yaml.failed;
}

static void match(struct vb_cov_waiver *waiver, const struct vb_coverage *coverage,
                  const char **reasons)
{
    for (size_t point = 0; point < coverage->point_count; point++) {
        if (fnmatch(waiver->pattern, coverage->points[point].name, 0) != 0)
            continue;
        if (coverage->points[point].hits == 0) {
            waiver->holes++;
            reasons[point] = waiver->reason;
        } else if (waiver->covered++ == 0) {
            waiver->first_covered = point;
        }
    }
}

struct vb_cov_waivers vb_cov_apply_waivers(const struct vb_cov_waivers *waivers,
                                           const struct vb_coverage *coverage)
{
    struct vb_cov_waivers applied = {
        .path = waivers->path,
        .list = cov_array(waivers->count, sizeof *applied.list),
        .count = waivers->count,
        .reasons = cov_array(coverage->point_count, sizeof *applied.reasons),
    };

    for (size_t i = 0; i < waivers->count; i++) {
        applied.list[i].pattern = vb_text("%s", waivers->list[i].pattern);
        applied.list[i].reason = vb_text("%s", waivers->list[i].reason);
        applied.list[i].line = waivers->list[i].line;
        match(&applied.list[i], coverage, applied.reasons);
    }
    return applied;
}

static bool is_stale(const struct vb_cov_waiver *waiver)
{
    return waiver->holes == 0 || waiver->covered > 0;
}

char *vb_cov_staleness(const struct vb_coverage *coverage, const struct vb_cov_waivers *waivers,
                       size_t index)
{
    const struct vb_cov_waiver *waiver = &waivers->list[index];

    if (!is_stale(waiver))
        return NULL;
    if (waiver->covered == 0)
        return vb_text("%s:%zu: %s matches nothing", waivers->path, waiver->line, waiver->pattern);
    return vb_text("%s:%zu: %s matches %zu covered, such as %s", waivers->path, waiver->line,
                   waiver->pattern, waiver->covered, coverage->points[waiver->first_covered].name);
}

size_t vb_cov_count_stale(const struct vb_cov_waivers *waivers)
{
    size_t stale = 0;

    for (size_t i = 0; i < waivers->count; i++)
        stale += is_stale(&waivers->list[i]);
    return stale;
}

void vb_cov_free_waivers(struct vb_cov_waivers *waivers)
{
    for (size_t i = 0; i < waivers->count; i++) {
        free(waivers->list[i].pattern);
        free(waivers->list[i].reason);
    }
    free(waivers->list);
    free(waivers->reasons);
    *waivers = (struct vb_cov_waivers){0};
}
