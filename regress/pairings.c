#include "regress/pairings.h"

#include "regress/text.h"

/* Like with like comes first. */
void vb_list_pairings(struct vb_plan *plan)
{
    const struct vb_simulator *simulator = &plan->options->simulator;
    const char *const *names = simulator->formats;
    unsigned built[VB_MAX_FORMATS];
    unsigned formats = 0;

    for (unsigned format = 0; format < simulator->format_count; format++) {
        if (!(simulator->formats_left_out >> format & 1))
            built[formats++] = format;
    }
    unsigned distances = plan->testplan.suites[plan->suite].mixed_formats ? formats : 1;
    plan->like_pairings = formats;
    plan->pairings = vb_allocated(calloc(distances * formats + 1, sizeof *plan->pairings));
    for (unsigned distance = 0; distance < distances; distance++) {
        for (unsigned i = 0; i < formats; i++) {
            unsigned format = built[i];
            unsigned peer = built[(i + distance) % formats];
            char *name = format == peer ? vb_text("%s", names[format])
                                        : vb_text("%s+%s", names[format], names[peer]);
            plan->pairings[plan->pairing_count++] = (struct vb_pairing){format, peer, name};
        }
    }
}

bool vb_testpoint_wants(const struct vb_plan *plan, const struct vb_testpoint *point,
                        const struct vb_planned_run *run)
{
    const struct vb_pairing *pairing = &plan->pairings[run->pairing];
    unsigned formats = point->formats & plan->options->simulator.tests[run->test].formats;

    return point->has_test[run->test] && point->seeds[plan->suite] > 0 &&
           (point->configurations >> run->configuration & 1) && (formats >> pairing->format & 1) &&
           (formats >> pairing->peer & 1);
}

bool vb_is_wanted(const struct vb_plan *plan, const struct vb_planned_run *run)
{
    for (size_t i = 0; i < plan->testplan.testpoint_count; i++) {
        if (vb_testpoint_wants(plan, &plan->testplan.testpoints[i], run))
            return true;
    }
    return false;
}

/* Those of a range of pairings that one testpoint takes for one test. */
struct choices {
    unsigned pairings[VB_MAX_FORMATS * VB_MAX_FORMATS];
    size_t count;
    uint64_t turn; /* it differs from test to test and from night to night */
};

static void find_choices(struct choices *choices, const struct vb_plan *plan,
                         const struct vb_testpoint *point, struct vb_planned_run run, bool mixed)
{
    unsigned end = mixed ? plan->pairing_count : plan->like_pairings;

    choices->count = 0;
    choices->turn = plan->selection.seed + run.test + run.configuration * (end / 2);
    for (run.pairing = mixed ? plan->like_pairings : 0; run.pairing < end; run.pairing++) {
        if (vb_testpoint_wants(plan, point, &run))
            choices->pairings[choices->count++] = run.pairing;
    }
}

/* Hands out so many shares in turn. Testpoints that name the same test share its runs. */
static void deal(const struct choices *choices, size_t shares, size_t runs_in_share, size_t *counts)
{
    for (size_t i = 0; i < choices->count; i++) {
        size_t place = (choices->turn % choices->count + i) % choices->count;
        size_t *count = &counts[choices->pairings[place]];
        size_t runs = (shares / choices->count + (i < shares % choices->count)) * runs_in_share;
        *count = runs > *count ? runs : *count;
    }
}

static void deal_for(const struct vb_plan *plan, const struct vb_testpoint *point,
                     const struct vb_planned_run *run, size_t *counts)
{
    unsigned limit = point->formats_per_test > 0
                         ? point->formats_per_test
                         : plan->testplan.suites[plan->suite].formats_per_test;
    struct choices choices;

    find_choices(&choices, plan, point, *run, false);
    deal(&choices, limit < choices.count ? limit : choices.count, point->seeds[plan->suite],
         counts);
    find_choices(&choices, plan, point, *run, true);
    deal(&choices, point->mixed_runs, 1, counts);
}

size_t vb_deal_runs(const struct vb_plan *plan, size_t test, unsigned configuration, size_t *counts)
{
    struct vb_planned_run run = {.test = test, .configuration = configuration};
    size_t total = 0;

    if (plan->selection.seeds > 0) {
        for (run.pairing = 0; run.pairing < plan->pairing_count; run.pairing++) {
            if (vb_is_wanted(plan, &run))
                total = counts[run.pairing] = plan->selection.seeds;
        }
        return total;
    }
    for (size_t i = 0; i < plan->testplan.testpoint_count; i++)
        deal_for(plan, &plan->testplan.testpoints[i], &run, counts);
    for (unsigned pairing = 0; pairing < plan->pairing_count; pairing++)
        total += counts[pairing];
    return total;
}
