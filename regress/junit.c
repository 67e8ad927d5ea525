/* junit.xml. */
#include "regress/json.h"
#include "regress/markup.h"

#include <inttypes.h>

/* The heading of each group, by its signature. */
static json_t *list_headings(const struct vb_triage *triage)
{
    json_t *headings = vb_allocated(json_object());

    for (size_t i = 0; i < triage->group_count; i++)
        json_object_set_new(headings, triage->groups[i].signature,
                            vb_json_text(vb_group_heading(&triage->groups[i])));
    return headings;
}

static void add_test_case(xmlNode *suite, const struct vb_plan *plan, json_t *headings,
                          const struct vb_planned_run *run)
{
    xmlNode *test = vb_add_element(suite, "testcase");

    vb_set_attribute(test, "classname",
                     vb_text("%s.%s", plan->selection.suite, run->invocation.test));
    vb_set_attribute(test, "name", vb_run_name(plan, run));
    vb_set_attribute(test, "time", vb_text("%.3f", run->seconds));
    if (run->outcome == VB_OUTCOME_PASS)
        return;

    char *line = vb_invocation_line(&run->invocation);
    char *signature = vb_signature(run);
    char *cause = vb_run_cause(run);
    xmlNode *problem = vb_add_text(test, run->outcome == VB_OUTCOME_FAIL ? "failure" : "error",
                                   vb_text("%s\n%s\n%s", cause, run->message, line));
    vb_set_attribute(problem, "type", vb_text("%s", vb_outcome_name(run->outcome)));
    vb_set_attribute(problem, "message",
                     vb_text("%s", vb_has_failed(run) ? vb_word_at(headings, signature) : cause));
    free(cause);
    free(signature);
    free(line);
}

/* The bench has a case only if it fails, so that the count of cases is otherwise that of the runs.
 */
static void add_failed_bench(xmlNode *suite, const struct vb_plan *plan, const char *message)
{
    xmlNode *test = vb_add_element(suite, "testcase");

    vb_set_attribute(test, "classname", vb_text("%s.bench", plan->selection.suite));
    vb_set_attribute(test, "name", vb_text("bench"));
    vb_add_text(test, "failure", vb_text("%s", message));
}

/* Frees both texts. */
static void add_property(xmlNode *properties, char *name, char *value)
{
    xmlNode *property = vb_add_element(properties, "property");

    vb_set_attribute(property, "name", name);
    vb_set_attribute(property, "value", value);
}

static void add_properties(xmlNode *properties, const struct vb_plan *plan)
{
    add_property(properties, vb_text("verbatim"), vb_text(VB_VERSION));
    add_property(properties, vb_text("commit"), vb_text("%s", vb_build.commit));
    add_property(properties, vb_text("compiler"), vb_text("%s", vb_build.compiler));
    add_property(properties, vb_text("verilator"), vb_text("%s", vb_build.verilator));
    add_property(properties, vb_text("seed"), vb_text("%" PRIu64, plan->selection.seed));
    for (size_t i = 0; i < plan->testplan.testpoint_count; i++) {
        const struct vb_testpoint *point = &plan->testplan.testpoints[i];
        struct vb_tally tally = vb_tally_testpoint(plan, point);
        add_property(properties, vb_text("testpoint.%s", point->name), vb_pass_rate(&tally));
    }
}

bool vb_write_junit(const struct vb_report *report, FILE *file)
{
    const struct vb_plan *plan = report->plan;
    const char *bench = vb_text_at(json_object_get(report->results, "performance"), "failure");
    json_t *headings = list_headings(report->triage);
    xmlDoc *document = vb_allocated(xmlNewDoc(BAD_CAST "1.0"));
    xmlNode *suite = vb_add_element(vb_add_root(document, "testsuites"), "testsuite");
    size_t failures = vb_count_outcome(plan, VB_OUTCOME_FAIL);
    size_t errors = plan->run_count - failures - vb_count_outcome(plan, VB_OUTCOME_PASS);

    vb_set_attribute(suite, "name", vb_text("%s", plan->selection.suite));
    vb_set_attribute(suite, "tests", vb_text("%zu", plan->run_count + (bench != NULL)));
    vb_set_attribute(suite, "failures", vb_text("%zu", failures + (bench != NULL)));
    vb_set_attribute(suite, "errors", vb_text("%zu", errors));
    vb_set_attribute(suite, "time", vb_text("%.3f", plan->seconds));
    add_properties(vb_add_element(suite, "properties"), plan);
    for (size_t i = 0; i < plan->run_count; i++)
        add_test_case(suite, plan, headings, &plan->runs[i]);
    if (bench != NULL)
        add_failed_bench(suite, plan, bench);
    json_decref(headings);

    bool written = xmlDocFormatDump(file, document, 1) >= 0;
    xmlFreeDoc(document);
    return written;
}
