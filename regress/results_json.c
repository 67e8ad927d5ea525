/* results.json. Seeds are strings, since many readers of JSON round numbers above 2^53. */
#include "regress/report.h"
#include "regress/text.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

/* Goes up when a key is removed or changes its meaning. */
enum { FORMAT_VERSION = 1 };

static json_t *describe_failure(const struct vb_planned_run *run)
{
    char *line = vb_invocation_line(&run->invocation);
    char *reproduce = vb_printable(line);
    json_t *cycle = run->checker != NULL ? json_integer((json_int_t)run->failure_cycle) : NULL;
    json_t *failure = json_pack("{s:s*, s:o*, s:s, s:s}", "checker", run->checker, "cycle", cycle,
                                "message", run->message, "reproduce", reproduce);

    free(reproduce);
    free(line);
    return vb_allocated(failure);
}

static json_t *describe_run(const struct vb_planned_run *run)
{
    const struct vb_invocation *invocation = &run->invocation;
    json_t *object = vb_allocated(json_object());

    json_object_set_new(object, "test", json_string(invocation->test));
    json_object_set_new(object, "seed", json_sprintf("%" PRIu64, invocation->seed));
    json_object_set_new(object, "format", json_string(invocation->format));
    json_object_set_new(
        object, "peer",
        json_string(invocation->peer != NULL ? invocation->peer : invocation->format));
    json_object_set_new(object, "dut", json_string(invocation->dut));
    json_object_set_new(object, "status", json_string(vb_outcome_name(run->outcome)));
    json_object_set_new(object, "seconds", json_real(run->seconds));
    if (run->digest != NULL) {
        json_object_set_new(object, "cycles", json_integer((json_int_t)run->cycles));
        json_object_set_new(object, "digest", json_string(run->digest));
    }
    if (run->outcome != VB_OUTCOME_PASS)
        json_object_set_new(object, "failure", describe_failure(run));
    return object;
}

bool vb_write_results_json(const struct vb_plan *plan, FILE *file)
{
    const struct vb_regress_options *options = plan->options;
    size_t passed = vb_count_outcome(plan, VB_OUTCOME_PASS);
    json_t *results = vb_allocated(json_object());
    json_t *runs = vb_allocated(json_array());

    for (size_t i = 0; i < plan->run_count; i++)
        json_array_append_new(runs, describe_run(&plan->runs[i]));
    json_object_set_new(results, "format_version", json_integer(FORMAT_VERSION));
    json_object_set_new(results, "verbatim", json_string(VB_VERSION));
    json_object_set_new(results, "suite", json_string(options->suite));
    json_object_set_new(results, "dut", json_string(options->dut));
    json_object_set_new(results, "seed", json_sprintf("%" PRIu64, options->first_seed));
    json_object_set_new(results, "status",
                        json_string(passed == plan->run_count ? "pass" : "fail"));
    json_object_set_new(results, "passed", json_integer((json_int_t)passed));
    json_object_set_new(results, "failed", json_integer((json_int_t)(plan->run_count - passed)));
    json_object_set_new(results, "seconds", json_real(plan->seconds));
    json_object_set_new(results, "runs", runs);

    bool written = json_dumpf(results, file, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) == 0 &&
                   fputc('\n', file) != EOF;
    json_decref(results);
    return written;
}
