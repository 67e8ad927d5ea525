#include "regress/performance.h"

#include "regress/json.h"
#include "regress/process.h"

/* The RTL takes about this much longer than the model, for which a suite's limit is enough. */
enum { RTL_SLOWDOWN = 20 };

/* A sweep's keys are such as rate_by_size.256.irdma, in rising order of the number. */
static void take_point(json_t *sweeps, const char *key, json_t *rate)
{
    char *parts = vb_text("%s", key);
    char *format = parts;
    const char *sweep = strsep(&format, ".");
    const char *number = strsep(&format, ".");
    uint64_t at;

    if (format != NULL && vb_parse_decimal(number, &at) && at > 0) {
        json_t *formats = vb_object_at(sweeps, sweep);
        if (json_object_get(formats, format) == NULL)
            json_object_set_new(formats, format, json_array());
        json_array_append_new(json_object_get(formats, format),
                              json_pack("{s:I, s:O}", "at", (json_int_t)at, "rate", rate));
    }
    free(parts);
}

/* Only the headlines have no dots in their keys. */
static void take_figures(json_t *performance, json_t *bench)
{
    const char *key;
    json_t *value;

    json_object_foreach(bench, key, value)
    {
        if (!json_is_number(value))
            continue;
        if (strchr(key, '.') == NULL)
            json_object_set(vb_object_at(performance, "figures"), key, value);
        else if (strncmp(key, "rate_by_", strlen("rate_by_")) == 0)
            take_point(vb_object_at(performance, "sweeps"), key, value);
    }
}

static void take_result(json_t *performance, const struct vb_remains *remains)
{
    rewind(remains->output);
    json_t *bench = json_loadf(remains->output, 0, NULL);
    json_t *message = json_object_get(json_object_get(bench, "failure"), "message");
    bool passed = !remains->timed_out && remains->wait_status == 0 &&
                  strcmp(vb_word_at(bench, "status"), "pass") == 0;
    const char *silence = remains->timed_out ? "it ran out of time" : "it gave no result";

    take_figures(performance, bench);
    json_object_set(performance, "shortfalls", json_object_get(bench, "shortfalls"));
    if (json_is_string(message))
        json_object_set(performance, "failure", message);
    else if (!passed)
        json_object_set_new(performance, "failure",
                            vb_json_text(vb_with_last_words(vb_text("%s", silence), remains)));
    json_decref(bench);
}

static void run_bench(json_t *performance, const struct vb_program *program,
                      const struct vb_suite *suite, bool on_rtl)
{
    enum { OTHER_WORDS = 9 };
    const char *words[OTHER_WORDS + 2 * VB_MAX_FIGURE_PATTERNS] = {
        program->name, "bench", "--json", "--check", "--dut", vb_word_at(performance, "dut")};
    size_t count = 0;
    struct vb_process process;

    while (words[count] != NULL)
        count++;
    if (suite->accepted_figures != NULL) {
        words[count++] = "--against";
        words[count++] = suite->accepted_figures;
    }
    for (size_t i = 0; i < suite->figure_pattern_count; i++) {
        words[count++] = "--only";
        words[count++] = suite->figure_patterns[i];
    }
    if (vb_run_process(&process, program->path, (char *const *)words,
                       (double)suite->time_limit * (on_rtl ? RTL_SLOWDOWN : 1)))
        take_result(performance, &process.remains);
    else
        json_object_set_new(performance, "failure", json_string("it could not be started"));
    vb_release_process(&process);
}

json_t *vb_measure_performance(const struct vb_plan *plan)
{
    const struct vb_suite *suite = &plan->testplan.suites[plan->suite];
    /* The first configuration is the product's. The others exist to reach corners. */
    const struct vb_program *program = &plan->programs[0];
    /* Lockstep holds the RTL to the model's cycles. Without it, the model says nothing of them. */
    bool on_rtl = strcmp(plan->selection.dut, "rtl") == 0;

    if (!suite->performance || program->name == NULL || plan->selection.test != NULL ||
        plan->selection.shards > 1)
        return NULL;
    json_t *performance =
        vb_allocated(json_pack("{s:s, s:s}", "configuration", vb_build.configurations[0], "dut",
                               on_rtl ? "rtl" : "model"));
    run_bench(performance, program, suite, on_rtl);
    return performance;
}
