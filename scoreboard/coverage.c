/* Numbers, names and counts the bins of the coverage model. */
#include "scoreboard/coverage_model.h"

#include "scoreboard/qp.h"

#include <assert.h>
#include <fnmatch.h>
#include <string.h>

static size_t bins_of(const struct sb_group *group)
{
    size_t count = 1;

    for (size_t axis = 0; axis < SB_MAX_AXES && group->axes[axis]; axis++)
        count *= group->axes[axis]->count;
    return count;
}

size_t vb_sb_bin_count(void)
{
    size_t count = 0;

    for (size_t group = 0; group < SB_GROUPS; group++)
        count += bins_of(&sb_groups[group]);
    return count;
}

static void name_bin(struct vb_sb_bin *bin, const struct sb_group *group, size_t index)
{
    size_t stride = bins_of(group);

    snprintf(bin->name, sizeof bin->name, "%s", group->name);
    for (size_t i = 0; i < SB_MAX_AXES && group->axes[i]; i++) {
        const struct sb_axis *axis = group->axes[i];
        size_t used = strlen(bin->name);

        stride /= axis->count;
        snprintf(bin->name + used, sizeof bin->name - used, ".%s",
                 axis->values[index / stride % axis->count]);
    }
}

static bool matches(const struct vb_sb_bin *bin, const char *pattern)
{
    return fnmatch(pattern, bin->name + strlen(bin->group) + 1, FNM_EXTMATCH) == 0;
}

static unsigned formats_with(enum sb_feature feature)
{
    unsigned formats = 0;

    for (enum vb_sb_format format = 0; format < VB_SB_FORMATS; format++)
        formats |= (unsigned)sb_format_has(format, feature) << format;
    return formats;
}

static void apply_need(struct vb_sb_bin *bin, enum sb_feature feature)
{
    unsigned able = bin->formats & formats_with(feature);

    if (able) {
        bin->formats = able;
    } else if (!bin->reason) {
        bin->role = VB_SB_ILLEGAL;
        bin->reason = sb_explain_lack(feature);
    }
}

struct vb_sb_bin vb_sb_describe_bin(size_t number)
{
    const struct sb_group *group = sb_groups;

    while (number >= bins_of(group))
        number -= bins_of(group++);
    struct vb_sb_bin bin = {.group = group->name,
                            .group_description = group->description,
                            .formats = (1U << VB_SB_FORMATS) - 1};
    name_bin(&bin, group, number);
    if (group->axes[0] == sb_format_axis)
        bin.formats = 1U << number * VB_SB_FORMATS / bins_of(group);

    for (size_t i = 0; i < SB_MAX_EXCLUSIONS && group->exclusions[i].pattern && !bin.reason; i++) {
        if (matches(&bin, group->exclusions[i].pattern)) {
            bin.role = group->exclusions[i].role;
            bin.reason = group->exclusions[i].reason;
        }
    }
    for (size_t i = 0; i < SB_MAX_NEEDS && group->needs[i].pattern; i++)
        if (matches(&bin, group->needs[i].pattern))
            apply_need(&bin, group->needs[i].feature);
    return bin;
}

struct sb_coverage *sb_create_coverage(void)
{
    struct sb_coverage *coverage =
        sb_allocate(sizeof *coverage + vb_sb_bin_count() * sizeof *coverage->hits);

    for (size_t group = 1; group < SB_GROUPS; group++)
        coverage->first_bin[group] =
            coverage->first_bin[group - 1] + bins_of(&sb_groups[group - 1]);
    return coverage;
}

const uint64_t *vb_sb_bin_hits(const struct vb_scoreboard *board)
{
    return board->coverage->hits;
}

static void judge_first_hit(const struct sb_subject *about, size_t number)
{
    struct vb_sb_bin bin = vb_sb_describe_bin(number);

    if (bin.role != VB_SB_GOAL)
        sb_fail(about, "it hits the %s bin %s: %s",
                bin.role == VB_SB_ILLEGAL ? "illegal" : "impossible", bin.name, bin.reason);
}

void sb_count_sample(const struct sb_subject *about, enum sb_group_id group,
                     const unsigned values[SB_MAX_AXES])
{
    struct sb_coverage *coverage =
        about->qp ? about->qp->engine->board->coverage : about->engine->board->coverage;
    const struct sb_axis *const *axes = sb_groups[group].axes;
    size_t number = 0;

    for (size_t axis = 0; axis < SB_MAX_AXES && axes[axis]; axis++) {
        assert(values[axis] < axes[axis]->count);
        number = number * axes[axis]->count + values[axis];
    }
    number += coverage->first_bin[group];
    if (coverage->hits[number]++ == 0)
        judge_first_hit(about, number);
}
