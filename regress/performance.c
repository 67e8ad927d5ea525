#include "regress/performance.h"

#include "regress/json.h"
#include "regress/process.h"

/* The figures of single loads and formats have dots in their keys. */
static json_t *headlines_of(json_t *bench)
{
    json_t *figures = vb_allocated(json_object());
    const char *key;
    json_t *value;

    json_object_foreach(bench, key, value)
    {
        if (json_is_number(value) && strchr(key, '.') == NULL)
            json_object_set(figures, key, value);
    }
    return figures;
}

static void take_result(json_t *performance, const struct vb_remains *remains)
{
    rewind(remains->output);
    json_t *bench = json_loadf(remains->output, 0, NULL);
    json_t *message = json_object_get(json_object_get(bench, "failure"), "message");

    if (!remains->timed_out && remains->wait_status == 0 &&
        strcmp(vb_word_at(bench, "status"), "pass") == 0)
        json_object_set_new(performance, "figures", headlines_of(bench));
    else if (json_is_string(message))
        json_object_set(performance, "failure", message);
    else
        json_object_set_new(
            performance, "failure",
            vb_json_text(vb_with_last_words(vb_text("it gave no result"), remains)));
    json_decref(bench);
}

json_t *vb_measure_performance(const struct vb_plan *plan)
{
    /* The first configuration is the product's. The others exist to reach corners. */
    const struct vb_program *program = &plan->programs[0];
    char *words[] = {program->name, "bench", "--engine", "--json", NULL};
    struct vb_process process;

    if (!plan->testplan.suites[plan->suite].performance || program->name == NULL ||
        plan->selection.test != NULL || plan->selection.shards > 1)
        return NULL;
    json_t *performance =
        vb_allocated(json_pack("{s:s}", "configuration", vb_build.configurations[0]));
    if (vb_run_process(&process, program->path, words,
                       plan->testplan.suites[plan->suite].time_limit))
        take_result(performance, &process.remains);
    else
        json_object_set_new(performance, "failure", json_string("it could not be started"));
    vb_release_process(&process);
    return performance;
}
