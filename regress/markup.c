/* junit.xml and index.html. Both are built as trees, so libxml2 does all the escaping. */
#include "regress/report.h"
#include "regress/text.h"

#include <inttypes.h>
#include <libxml/HTMLtree.h>
#include <stdlib.h>

static const char style[] = "body { font-family: sans-serif; margin: 2em; color: #222 }"
                            "table { border-collapse: collapse }"
                            "th, td { padding: .2em 1em; border-bottom: 1px solid #ddd }"
                            "th { text-align: left } .number { text-align: right }"
                            "pre { background: #f4f4f4; padding: .7em; white-space: pre-wrap }"
                            ".pass { color: #176b2c } .fail { color: #b3261e; font-weight: bold }";

static xmlNode *add_element(xmlNode *parent, const char *name)
{
    return vb_allocated(xmlNewChild(parent, NULL, BAD_CAST name, NULL));
}

/* Frees the text. */
static xmlNode *add_text(xmlNode *parent, const char *name, char *text)
{
    char *printable = vb_printable(text);
    xmlNode *element = xmlNewTextChild(parent, NULL, BAD_CAST name, BAD_CAST printable);

    free(printable);
    free(text);
    return vb_allocated(element);
}

/* Frees the text. */
static void set_attribute(xmlNode *element, const char *name, char *text)
{
    char *printable = vb_printable(text);

    vb_allocated(xmlNewProp(element, BAD_CAST name, BAD_CAST printable));
    free(printable);
    free(text);
}

static xmlNode *add_root(xmlDoc *document, const char *name)
{
    xmlNode *root = vb_allocated(xmlNewDocNode(document, NULL, BAD_CAST name, NULL));

    xmlDocSetRootElement(document, root);
    return root;
}

/* Rounded down, so that only a clean sheet is 100%. */
static char *pass_rate(const struct vb_tally *tally)
{
    if (tally->runs == 0)
        return vb_text("not run");
    return vb_text("%zu/%zu (%zu%%)", tally->passed, tally->runs,
                   100 * tally->passed / tally->runs);
}

/* ---- JUnit ---- */

static void add_test_case(xmlNode *suite, const struct vb_plan *plan,
                          const struct vb_planned_run *run)
{
    xmlNode *test = add_element(suite, "testcase");

    set_attribute(test, "classname", vb_text("%s.%s", plan->selection.suite, run->invocation.test));
    set_attribute(test, "name", vb_run_name(plan, run));
    set_attribute(test, "time", vb_text("%.3f", run->seconds));
    if (run->outcome == VB_OUTCOME_PASS)
        return;

    char *line = vb_invocation_line(&run->invocation);
    xmlNode *problem = add_text(test, run->outcome == VB_OUTCOME_FAIL ? "failure" : "error",
                                vb_text("%s\n%s", run->message, line));
    set_attribute(problem, "type", vb_text("%s", vb_outcome_name(run->outcome)));
    set_attribute(problem, "message", vb_run_cause(run));
    free(line);
}

/* Frees both texts. */
static void add_property(xmlNode *properties, char *name, char *value)
{
    xmlNode *property = add_element(properties, "property");

    set_attribute(property, "name", name);
    set_attribute(property, "value", value);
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
        add_property(properties, vb_text("testpoint.%s", point->name), pass_rate(&tally));
    }
}

bool vb_write_junit(const struct vb_plan *plan, const struct vb_triage *triage, FILE *file)
{
    xmlDoc *document = vb_allocated(xmlNewDoc(BAD_CAST "1.0"));
    xmlNode *suite = add_element(add_root(document, "testsuites"), "testsuite");
    size_t failures = vb_count_outcome(plan, VB_OUTCOME_FAIL);
    size_t errors = plan->run_count - failures - vb_count_outcome(plan, VB_OUTCOME_PASS);

    (void)triage;
    set_attribute(suite, "name", vb_text("%s", plan->selection.suite));
    set_attribute(suite, "tests", vb_text("%zu", plan->run_count));
    set_attribute(suite, "failures", vb_text("%zu", failures));
    set_attribute(suite, "errors", vb_text("%zu", errors));
    set_attribute(suite, "time", vb_text("%.3f", plan->seconds));
    add_properties(add_element(suite, "properties"), plan);
    for (size_t i = 0; i < plan->run_count; i++)
        add_test_case(suite, plan, &plan->runs[i]);

    bool written = xmlDocFormatDump(file, document, 1) >= 0;
    xmlFreeDoc(document);
    return written;
}

/* ---- HTML ---- */

static void add_classed(xmlNode *parent, const char *name, const char *class, char *text)
{
    set_attribute(add_text(parent, name, text), "class", vb_text("%s", class));
}

static void add_table(xmlNode *body, const struct vb_plan *plan)
{
    xmlNode *table = add_element(body, "table");
    xmlNode *line = add_element(table, "tr");

    set_attribute(table, "id", vb_text("tests"));
    add_text(line, "th", vb_text("Test"));
    add_text(line, "th", vb_text("Configuration"));
    add_text(line, "th", vb_text("DUT"));
    for (unsigned i = 0; i < plan->pairing_count; i++)
        add_text(line, "th", vb_text("%s", plan->pairings[i].name));
    add_classed(line, "th", "number", vb_text("Cycles"));
    add_classed(line, "th", "number", vb_text("Seconds"));

    for (size_t first = 0; first < plan->run_count; first = vb_end_of_test(plan, first)) {
        struct vb_row row = vb_row_at(plan, first);
        line = add_element(table, "tr");
        add_text(line, "td", vb_text("%s", row.first->invocation.test));
        add_text(line, "td", vb_text("%s", vb_build.configurations[row.first->configuration]));
        add_text(line, "td", vb_text("%s", row.first->invocation.dut));
        for (unsigned i = 0; i < plan->pairing_count; i++) {
            struct vb_cell cell = vb_cell_of(&row, i);
            add_classed(line, "td", cell.failed ? "fail" : "pass", vb_text("%s", cell.text));
        }
        add_classed(line, "td", "number", vb_text("%" PRIu64, row.cycles));
        add_classed(line, "td", "number", vb_text("%.1f", row.seconds));
    }
}

static void add_failure(xmlNode *body, const struct vb_plan *plan, const struct vb_planned_run *run)
{
    add_text(body, "h4", vb_run_name(plan, run));
    add_classed(body, "p", "fail", vb_run_cause(run));
    add_text(body, "pre", vb_text("%s", run->message));
    add_text(body, "pre", vb_invocation_line(&run->invocation));
}

static void add_testpoints(xmlNode *body, const struct vb_plan *plan)
{
    static const char *const columns[] = {"Testpoint", "Stage", "Passed", "Description"};
    xmlNode *table = add_element(body, "table");
    xmlNode *line = add_element(table, "tr");

    set_attribute(table, "id", vb_text("testpoints"));
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++)
        add_text(line, "th", vb_text("%s", columns[i]));
    for (size_t i = 0; i < plan->testplan.testpoint_count; i++) {
        const struct vb_testpoint *point = &plan->testplan.testpoints[i];
        struct vb_tally tally = vb_tally_testpoint(plan, point);
        const char *class = tally.runs == 0 ? "idle" : tally.passed == tally.runs ? "pass" : "fail";
        line = add_element(table, "tr");
        add_text(line, "td", vb_text("%s", point->name));
        add_text(line, "td", vb_text("%s", point->stage));
        add_classed(line, "td", class, pass_rate(&tally));
        add_text(line, "td", vb_text("%s", point->description));
    }
}

static void add_triage(xmlNode *body, const struct vb_plan *plan, const struct vb_triage *triage)
{
    if (triage->group_count + triage->known_count > 0)
        add_text(body, "h2", vb_text("Failures, with the shortest run of each kind"));
    for (size_t i = 0; i < triage->group_count; i++) {
        add_text(body, "h3", vb_group_heading(&triage->groups[i]));
        add_failure(body, plan, triage->groups[i].shortest);
    }
    for (const struct vb_known_failure *known = triage->known;
         known < triage->known + triage->known_count; known++) {
        if (!known->was_seen)
            add_text(
                body, "p",
                vb_text("Not seen, so perhaps fixed (%s): %s", known->ticket, known->signature));
    }
}

static void add_lost(xmlNode *body, const struct vb_plan *plan)
{
    add_text(body, "h2", vb_text("Lost runs, which say nothing of the design"));
    for (size_t i = 0; i < plan->run_count; i++) {
        if (plan->runs[i].outcome == VB_OUTCOME_LOST)
            add_failure(body, plan, &plan->runs[i]);
    }
}

static void add_body(xmlNode *body, const struct vb_plan *plan, const struct vb_triage *triage)
{
    const struct vb_selection *selection = &plan->selection;
    struct vb_tally tally = vb_tally_plan(plan);
    char *summary = vb_tally_text(&tally);

    add_classed(body, "h1", tally.passed < tally.runs ? "fail" : "pass",
                vb_text("%s: %s", selection->suite, summary));
    free(summary);
    if (selection->shards > 1)
        add_text(body, "p",
                 vb_text("This is shard %u of %u.", selection->shard, selection->shards));
    add_text(body, "p",
             vb_text("Commit %s, from seed %" PRIu64 ", in %.1f s.", vb_build.commit,
                     selection->seed, plan->seconds));
    add_text(body, "p",
             vb_text("Verbatim " VB_VERSION "; %s; %s.", vb_build.compiler, vb_build.verilator));
    add_triage(body, plan, triage);
    add_text(body, "h2", vb_text("Testplan"));
    add_testpoints(body, plan);
    add_text(body, "h2", vb_text("Tests"));
    add_table(body, plan);
    if (tally.lost > 0)
        add_lost(body, plan);
}

bool vb_write_html(const struct vb_plan *plan, const struct vb_triage *triage, FILE *file)
{
    xmlDoc *document = vb_allocated(htmlNewDocNoDtD(NULL, NULL));
    xmlCreateIntSubset(document, BAD_CAST "html", NULL, NULL);
    xmlNode *html = add_root(document, "html");
    xmlNode *head = add_element(html, "head");

    set_attribute(html, "lang", vb_text("en"));
    add_text(head, "title", vb_text("Verbatim: %s suite", plan->selection.suite));
    add_text(head, "style", vb_text("%s", style));
    htmlSetMetaEncoding(document, BAD_CAST "UTF-8");
    add_body(add_element(html, "body"), plan, triage);

    bool written = htmlDocDump(file, document) >= 0;
    xmlFreeDoc(document);
    return written;
}
