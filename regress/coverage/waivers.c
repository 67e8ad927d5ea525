/* The waiver file: a YAML list of points by name or source text, each with its reason. */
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

/* "" if the key is missing or has no value. */
static char *read_text(struct vb_yaml *yaml, const yaml_node_t *waiver, const char *key)
{
    char *text = tidy_copy(vb_yaml_text(yaml, vb_yaml_optional(yaml, waiver, key)));

    if (vb_yaml_is_null(text))
        *text = '\0';
    if (*text == '\0' && vb_yaml_optional(yaml, waiver, key) != NULL)
        vb_yaml_reject(yaml, waiver, "this waiver has no %s", key);
    return text;
}

static void read_waiver(struct vb_yaml *yaml, const yaml_node_t *node, struct vb_cov_waiver *waiver)
{
    static const char *const keys[] = {"name", "source", "reason", NULL};

    vb_yaml_check_keys(yaml, node, keys);
    waiver->line = node->start_mark.line + 1;
    waiver->pattern = read_text(yaml, node, "name");
    waiver->source = read_text(yaml, node, "source");
    waiver->reason = read_text(yaml, node, "reason");
    if (*waiver->pattern == '\0' && *waiver->source == '\0')
        vb_yaml_reject(yaml, node, "this waiver has no name, and no source");
    if (*waiver->reason == '\0')
        vb_yaml_reject(yaml, node, "this waiver has no reason");
    if (fnmatch("*:[0-9]*", waiver->pattern, 0) == 0)
        vb_yaml_reject(yaml, node, "lines move: write :* for the number, and its text as 'source'");
}

bool vb_cov_read_waivers(struct vb_cov_waivers *waivers, const char *path)
{
    struct vb_yaml yaml;
    const yaml_node_t *list = vb_yaml_load(&yaml, path);
    size_t count = vb_yaml_length(&yaml, list);

    *waivers = (struct vb_cov_waivers){path, .list = cov_array(count, sizeof *waivers->list)};
    while (waivers->count < count && !yaml.failed) {
        const yaml_node_t *node = vb_yaml_item(&yaml, list, waivers->count);
        read_waiver(&yaml, node, &waivers->list[waivers->count++]);
    }
    vb_yaml_free(&yaml);
    return !yaml.failed;
}

/* For each point its line of source, tidied. Neighbours on one line share it. */
static char **list_source_texts(const struct vb_coverage *coverage)
{
    char **texts = cov_array(coverage->point_count, sizeof *texts);

    for (size_t i = 0; i < coverage->group_count; i++) {
        const struct vb_cov_group *group = &coverage->groups[i];
        const struct vb_cov_point *points = coverage->points;

        for (size_t point = group->first;
             group->kind != VB_COV_FUNCTIONAL && point < group->first + group->count; point++)
            texts[point] = point > group->first && points[point].line == points[point - 1].line
                               ? texts[point - 1]
                               : tidy_copy(vb_cov_source_line(&coverage->sources[group->source],
                                                              points[point].line));
    }
    return texts;
}

static bool matches(const struct vb_cov_waiver *waiver, const char *name, const char *text)
{
    if (*waiver->source != '\0' && (text == NULL || strstr(text, waiver->source) == NULL))
        return false;
    return *waiver->pattern == '\0' || fnmatch(waiver->pattern, name, 0) == 0;
}

static void match(struct vb_cov_waiver *waiver, const struct vb_coverage *coverage, char **texts,
                  const char **reasons)
{
    for (size_t point = 0; point < coverage->point_count; point++) {
        if (!matches(waiver, coverage->points[point].name, texts[point]))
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
    char **texts = list_source_texts(coverage);

    for (size_t i = 0; i < waivers->count; i++) {
        applied.list[i].pattern = vb_text("%s", waivers->list[i].pattern);
        applied.list[i].source = vb_text("%s", waivers->list[i].source);
        applied.list[i].reason = vb_text("%s", waivers->list[i].reason);
        applied.list[i].line = waivers->list[i].line;
        match(&applied.list[i], coverage, texts, applied.reasons);
    }
    for (size_t point = 0; point < coverage->point_count; point++) {
        if (point + 1 == coverage->point_count || texts[point] != texts[point + 1])
            free(texts[point]);
    }
    free(texts);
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

    char *what = *waiver->source == '\0'
                     ? vb_text("%s", waiver->pattern)
                     : vb_text("%s%s'%s'", waiver->pattern, *waiver->pattern != '\0' ? " at " : "",
                               waiver->source);
    char *line =
        waiver->covered == 0
            ? vb_text("%s:%zu: %s matches nothing", waivers->path, waiver->line, what)
            : vb_text("%s:%zu: %s matches %zu covered, such as %s", waivers->path, waiver->line,
                      what, waiver->covered, coverage->points[waiver->first_covered].name);
    free(what);
    return line;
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
        free(waivers->list[i].source);
        free(waivers->list[i].reason);
    }
    free(waivers->list);
    free(waivers->reasons);
    *waivers = (struct vb_cov_waivers){0};
}
