#include "cli/code_coverage.h"

#include "cli/cli.h"
#include "sim/instruments.h"

#include <string.h>

struct found {
    enum vb_cov_kind kind;
    const struct vb_carried_file *file;
    unsigned line;
    size_t order;
    char *name;
    char *lines;
    bool hit;
};

struct findings {
    struct found *list;
    size_t count;
    size_t room;
    json_t *seen; /* by name: for the model its index in the list, else how often it came */
};

/* a[2].b[7] becomes a.2.b.7, since a waiver's pattern would take brackets for a set. */
static void drop_brackets(char *name)
{
    char *to = name;

    for (const char *from = name; *from != '\0'; from++) {
        if (*from != ']')
            *to++ = (char)(*from == '[' ? '.' : *from);
    }
    *to = '\0';
}

static char *name_of(const struct vb_code_point *point, enum vb_cov_kind kind)
{
    const char *dot = *point->instance != '\0' ? "." : "";
    const char *prefix = vb_cov_kinds[kind].name;
    char *name = kind == VB_COV_COVER || kind == VB_COV_TOGGLE
                     ? vb_text("%s.%s%s%s", prefix, point->instance, dot, point->what)
                     : vb_text("%s.%s%s%s@%s:%u", prefix, point->instance, dot, point->what,
                               basename(point->file->path), point->line);

    drop_brackets(name);
    return name;
}

/* A line of a header is compiled into many files of the model, and is one point. In the RTL, what
 * a generate loop repeats stays apart. Returns false if the point needs no entry of its own. */
static bool tell_apart(struct findings *findings, struct found *found)
{
    if (found->kind == VB_COV_TOGGLE)
        return true;

    json_t *seen = json_object_get(findings->seen, found->name);
    json_int_t value = json_integer_value(seen);
    if (seen == NULL) {
        json_object_set_new(
            findings->seen, found->name,
            json_integer(found->kind == VB_COV_MODEL ? (json_int_t)found->order : 1));
        return true;
    }
    if (found->kind == VB_COV_MODEL) {
        findings->list[value].hit |= found->hit;
        return false;
    }

    char *numbered = vb_text("%s#%lld", found->name, value + 1);
    json_integer_set(seen, value + 1);
    free(found->name);
    found->name = numbered;
    return true;
}

static void take_point(void *context, const struct vb_code_point *point)
{
    static const enum vb_cov_kind kinds[VB_CODE_KINDS] = {
        [VB_CODE_COVER] = VB_COV_COVER,   [VB_CODE_LINE] = VB_COV_LINE,
        [VB_CODE_BRANCH] = VB_COV_BRANCH, [VB_CODE_MODEL] = VB_COV_MODEL,
        [VB_CODE_TOGGLE] = VB_COV_TOGGLE,
    };
    struct findings *findings = context;
    struct found found = {kinds[point->kind],
                          point->file,
                          point->line,
                          findings->count,
                          name_of(point, kinds[point->kind]),
                          .hit = point->hit};

    if (!tell_apart(findings, &found)) {
        free(found.name);
        return;
    }
    if (findings->count == findings->room) {
        findings->room = 2 * findings->room + 1;
        findings->list = vb_allocated(reallocarray(findings->list, findings->room, sizeof found));
    }
    found.lines = vb_allocated(strdup(point->lines));
    findings->list[findings->count++] = found;
}

static int by_place(const void *first, const void *second)
{
    const struct found *a = first;
    const struct found *b = second;

    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (a->file != b->file)
        return strcmp(a->file->path, b->file->path);
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

uint64_t *vb_add_code_coverage(struct vb_coverage *coverage)
{
    struct findings findings = {.seen = vb_allocated(json_object())};
    struct vb_sim_error error;

    if (!vb_read_instruments(take_point, &findings, &error))
        VB_REFUSE("%s", error.message);
    if (findings.count > 0)
        qsort(findings.list, findings.count, sizeof *findings.list, by_place);

    uint64_t *hits = vb_allocated(calloc(coverage->point_count + findings.count, sizeof *hits));
    for (size_t i = 0; i < findings.count; i++) {
        const struct found *found = &findings.list[i];

        if (i == 0 || found->kind != found[-1].kind || found->file != found[-1].file)
            vb_cov_add_code_group(
                coverage, found->kind,
                vb_cov_add_source(coverage, found->file->path, found->file->bytes));
        hits[coverage->point_count] = found->hit;
        vb_cov_add_code_point(coverage, found->name, found->line, found->lines);
        free(found->name);
        free(found->lines);
    }
    vb_cov_seal_model(coverage);
    json_decref(findings.seen);
    free(findings.list);
    return hits;
}
