/* Shrinking, against made-up failures whose causes are known. */
#include "regress/shrink.h"
#include "sim/random.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <stdlib.h>

enum { PER_KIND = 1000, KINDS = 3, MAX_CAUSES = 5 };

static const char *const kinds[KINDS] = {"fault", "mishap", "request"};

/* It shows whenever all of its causes are there. */
struct failure {
    struct vb_step causes[MAX_CAUSES];
    size_t cause_count;
    unsigned trials;
    unsigned trial_limit;
};

static bool has(const struct vb_step *steps, size_t count, const struct vb_step *step)
{
    for (size_t i = 0; i < count; i++) {
        if (steps[i].number == step->number && strcmp(steps[i].kind, step->kind) == 0)
            return true;
    }
    return false;
}

static bool shows(const struct failure *failure, const struct vb_steps *steps)
{
    for (size_t i = 0; i < failure->cause_count; i++) {
        if (!has(steps->items, steps->count, &failure->causes[i]))
            return false;
    }
    return true;
}

static enum vb_trial try_steps(void *context, struct vb_steps *steps)
{
    struct failure *failure = context;

    if (++failure->trials > failure->trial_limit)
        return VB_OUT_OF_TIME;
    return shows(failure, steps) ? VB_STILL_FAILS : VB_FAILS_NO_MORE;
}

static struct vb_steps all_steps(struct vb_step items[KINDS * PER_KIND])
{
    for (unsigned i = 0; i < KINDS * PER_KIND; i++) {
        items[i] = (struct vb_step){.number = 3ULL * (i % PER_KIND)};
        snprintf(items[i].kind, sizeof items[i].kind, "%s", kinds[i / PER_KIND]);
    }
    return (struct vb_steps){items, (size_t)KINDS * PER_KIND};
}

static void exactly_the_causes_are_left_after_few_trials(void **state)
{
    static struct vb_step items[KINDS * PER_KIND];
    struct vb_random random = {1};

    (void)state;
    for (unsigned round = 0; round < 200; round++) {
        struct vb_steps steps = all_steps(items);
        struct failure failure = {.trial_limit = 40 * MAX_CAUSES};
        for (unsigned left = vb_random_below(&random, MAX_CAUSES + 1); left > 0; left--) {
            const struct vb_step *cause = &items[vb_random_below(&random, KINDS * PER_KIND)];
            if (!has(failure.causes, failure.cause_count, cause))
                failure.causes[failure.cause_count++] = *cause;
        }
        assert_true(vb_shrink(&steps, try_steps, &failure));
        assert_true(shows(&failure, &steps));
        assert_int_equal(steps.count, failure.cause_count);
    }
}

static void what_is_left_when_time_runs_out_still_fails(void **state)
{
    static struct vb_step items[KINDS * PER_KIND];
    struct vb_steps steps = all_steps(items);
    struct failure failure = {{items[1234], items[2999]}, .cause_count = 2, .trial_limit = 6};

    (void)state;
    assert_false(vb_shrink(&steps, try_steps, &failure));
    assert_int_equal(failure.trials, 7);
    assert_true(shows(&failure, &steps));
    assert_in_range(steps.count, 3, 2 * PER_KIND);
}

static void steps_are_written_as_ranges(void **state)
{
    struct vb_step items[] = {{"pair", 6}, {"request", 7}, {"request", 40}, {"request", 41}};
    char *setting = vb_steps_as_setting(&(struct vb_steps){items, 4});

    (void)state;
    assert_string_equal(setting, "steps=pair:6/request:7,40-41");
    free(setting);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exactly_the_causes_are_left_after_few_trials),
        cmocka_unit_test(what_is_left_when_time_runs_out_still_fails),
        cmocka_unit_test(steps_are_written_as_ranges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
