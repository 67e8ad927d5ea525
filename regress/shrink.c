#include "regress/shrink.h"

#include "regress/json.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_STEPS = 1000000 };

static int compare_steps(const void *left, const void *right)
{
    const struct vb_step *a = left;
    const struct vb_step *b = right;
    int order = strcmp(a->kind, b->kind);

    return order != 0 ? order : (a->number > b->number) - (a->number < b->number);
}

static bool read_step(FILE *log, struct vb_step *step)
{
    char number[24];

    return fscanf(log, "%31s %23s", step->kind, number) == 2 &&
           vb_parse_decimal(number, &step->number);
}

struct vb_steps vb_read_step_log(const char *path)
{
    struct vb_steps steps = {vb_allocated(malloc(MAX_STEPS * sizeof *steps.items)), 0};
    FILE *log = fopen(path, "re");

    if (log == NULL)
        return steps;
    while (steps.count < MAX_STEPS && read_step(log, &steps.items[steps.count]))
        steps.count++;
    if (!feof(log))
        steps.count = 0;
    fclose(log);
    qsort(steps.items, steps.count, sizeof *steps.items, compare_steps);
    return steps;
}

/* The index after the steps of one kind that start at first. */
static size_t end_of_kind(const struct vb_steps *steps, size_t first)
{
    size_t end = first;

    while (end < steps->count && strcmp(steps->items[end].kind, steps->items[first].kind) == 0)
        end++;
    return end;
}

static void print_ranges(FILE *text, const struct vb_step *first, const struct vb_step *end)
{
    for (const struct vb_step *step = first; step < end; step++) {
        const struct vb_step *from = step;
        while (step + 1 < end && step[1].number == step->number + 1)
            step++;
        fprintf(text, "%s%" PRIu64, from == first ? "" : ",", from->number);
        if (step != from)
            fprintf(text, "-%" PRIu64, step->number);
    }
}

char *vb_steps_as_setting(const struct vb_steps *steps)
{
    char *setting = NULL;
    size_t length;
    FILE *text = vb_allocated(open_memstream(&setting, &length));

    fputs(steps->count == 0 ? "steps=none" : "steps=", text);
    for (size_t first = 0; first < steps->count; first = end_of_kind(steps, first)) {
        fprintf(text, "%s%s:", first == 0 ? "" : "/", steps->items[first].kind);
        print_ranges(text, &steps->items[first], &steps->items[end_of_kind(steps, first)]);
    }
    fclose(text);
    return vb_allocated(setting);
}

json_t *vb_count_steps(const struct vb_steps *steps)
{
    json_t *counts = vb_allocated(json_object());

    for (size_t first = 0; first < steps->count; first = end_of_kind(steps, first))
        json_object_set_new(counts, steps->items[first].kind,
                            json_integer((json_int_t)(end_of_kind(steps, first) - first)));
    return counts;
}

struct search {
    struct vb_steps *steps;
    vb_try_steps *try_steps;
    void *context;
    bool is_out_of_time;
};

/* Leaves out the steps from first to end, and keeps it so if the run still fails. */
static bool leave_out(struct search *search, size_t first, size_t end)
{
    struct vb_steps *steps = search->steps;
    size_t size = sizeof *steps->items;
    struct vb_steps fewer = {vb_allocated(calloc(steps->count, size)),
                             steps->count - (end - first)};

    memcpy(fewer.items, steps->items, first * size);
    memcpy(fewer.items + first, steps->items + end, (steps->count - end) * size);
    enum vb_trial trial = search->try_steps(search->context, &fewer);
    search->is_out_of_time = trial == VB_OUT_OF_TIME;
    if (trial == VB_STILL_FAILS) {
        memcpy(steps->items, fewer.items, fewer.count * size);
        steps->count = fewer.count;
    }
    free(fewer.items);
    return trial == VB_STILL_FAILS;
}

/* The index of the first step that does not come before this one. */
static size_t place_of(const struct vb_steps *steps, const struct vb_step *step)
{
    size_t place = 0;

    while (place < steps->count && compare_steps(&steps->items[place], step) < 0)
        place++;
    return place;
}

/* Tries to leave out each stretch of so many steps of one kind. Returns how many of the kind stay.
 */
static size_t sweep(struct search *search, const char *kind, size_t stretch)
{
    const struct vb_steps *steps = search->steps;
    struct vb_step next = {0};
    size_t staying = 0;

    snprintf(next.kind, sizeof next.kind, "%s", kind);
    for (size_t first; !search->is_out_of_time && (first = place_of(steps, &next)) < steps->count &&
                       strcmp(steps->items[first].kind, kind) == 0;) {
        size_t left = end_of_kind(steps, first) - first;
        size_t end = first + (stretch < left ? stretch : left);
        next.number = steps->items[end - 1].number + 1;
        if (!leave_out(search, first, end))
            staying += end - first;
    }
    return staying;
}

/* All of a kind at once, then halves, and so on down to single steps. */
static void shrink_kind(struct search *search, const char *kind)
{
    for (size_t stretch = SIZE_MAX; stretch > 0;) {
        size_t staying = sweep(search, kind, stretch);
        stretch = (staying < stretch ? staying : stretch) / 2;
    }
}

/* A rare kind, such as pairs, is quick to search, and each of its steps may take many with it. */
static const char *rarest_kind(json_t *counts)
{
    const char *rarest = NULL;
    const char *kind;
    json_t *count;

    json_object_foreach(counts, kind, count)
    {
        if (rarest == NULL || (uint64_t)json_integer_value(count) < vb_number_at(counts, rarest))
            rarest = kind;
    }
    return rarest;
}

bool vb_shrink(struct vb_steps *steps, vb_try_steps *try_steps, void *context)
{
    struct search search = {steps, try_steps, context, false};

    for (size_t before = SIZE_MAX; steps->count < before && !search.is_out_of_time;) {
        json_t *counts = vb_count_steps(steps);
        before = steps->count;
        for (const char *kind; (kind = rarest_kind(counts)) != NULL; json_object_del(counts, kind))
            shrink_kind(&search, kind);
        json_decref(counts);
    }
    return !search.is_out_of_time;
}
