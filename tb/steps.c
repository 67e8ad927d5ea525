#include "tb/steps.h"

#include "tb/knobs.h"
#include "tb/state.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

struct vb_step_range {
    uint64_t kind; /* the hash of its name */
    uint64_t first;
    uint64_t last;
};

struct vb_random vb_stream_for(const char *name, uint64_t number)
{
    struct vb_random named =
        vb_random_child(vb_seeded_stream(VB_STREAM_STEPS), XXH3_64bits(name, strlen(name)));
    return vb_random_child(named, number);
}

void vb_draw_for(const char *name, uint64_t number)
{
    *vb_stream() = vb_stream_for(name, number);
}

static bool skip(const char **text, char mark)
{
    bool is_there = **text == mark;
    *text += is_there;
    return is_there;
}

static bool read_number(const char **text, uint64_t *number)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    errno = 0;
    *number = strtoull(*text, &end, 10);
    *text = end;
    return errno == 0;
}

static bool read_range(const char **text, struct vb_step_range *range)
{
    if (!read_number(text, &range->first))
        return false;
    range->last = range->first;
    return !skip(text, '-') || (read_number(text, &range->last) && range->last >= range->first);
}

/* Counts the ranges, and stores them unless `ranges` is NULL. On a mistake, *text is left there. */
static bool read_steps(const char **text, struct vb_step_range *ranges, size_t *count)
{
    *count = 0;
    if (strcmp(*text, "none") == 0)
        return true;
    do {
        size_t length = strspn(*text, "abcdefghijklmnopqrstuvwxyz_");
        struct vb_step_range range = {.kind = XXH3_64bits(*text, length)};
        *text += length;
        if (length == 0 || !skip(text, ':'))
            return false;
        do {
            if (!read_range(text, &range))
                return false;
            if (ranges)
                ranges[*count] = range;
            ++*count;
        } while (skip(text, ','));
    } while (skip(text, '/'));
    return **text == '\0';
}

bool vb_check_steps(const char *text, struct vb_sim_error *error)
{
    const char *rest = text;
    size_t count;
    return read_steps(&rest, NULL, &count) ||
           vb_reject(error,
                     "the knob steps takes none, or a list such as pair:2/request:7,40-43; "
                     "'%.64s' goes wrong at character %td",
                     text, rest - text + 1);
}

void vb_choose_steps(const char *text)
{
    const char *rest = text;
    read_steps(&rest, NULL, &vb_tb.chosen_step_count);
    vb_tb.chosen_steps = vb_allocate(vb_tb.chosen_step_count * sizeof *vb_tb.chosen_steps);
    read_steps(&text, vb_tb.chosen_steps, &vb_tb.chosen_step_count);
}

bool vb_steps_are_chosen(void)
{
    return vb_tb.chosen_steps != NULL;
}

static bool is_chosen(const char *kind, uint64_t number)
{
    uint64_t hash = XXH3_64bits(kind, strlen(kind));
    for (size_t index = 0; index < vb_tb.chosen_step_count; index++) {
        const struct vb_step_range *range = &vb_tb.chosen_steps[index];
        if (range->kind == hash && range->first <= number && number <= range->last)
            return true;
    }
    return false;
}

bool vb_take_step(const char *kind, uint64_t number)
{
    if (vb_steps_are_chosen() && !is_chosen(kind, number))
        return false;
    if (vb_tb.options->step_log)
        fprintf(vb_tb.options->step_log, "%s %" PRIu64 "\n", kind, number);
    return true;
}
