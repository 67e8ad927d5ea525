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
    vb_allocated(xmlNewProp(element, BAD_CAST name, BAD_CAST text));
    free(text);
}

static xmlNode *add_root(xmlDoc *document, const char *name)
{
    xmlNode *root = vb_allocated(xmlNewDocNode(document, NULL, BAD_CAST name, NULL));

    xmlDocSetRootElement(document, root);
    return root;
}

/* ---- JUnit ---- */

static void add_test_case(xmlNode *suite, const struct vb_plan *plan,
                          const struct vb_planned_run *run)
{
    xmlNode *test = add_element(suite, "testcase");

    set_attribute(test, "classname", vb_text("%s.%s", plan->options->suite, run->invocation.test));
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

bool vb_write_junit(const struct vb_plan *plan, FILE *file)
{
    xmlDoc *document = vb_allocated(xmlNewDoc(BAD_CAST "1.0"));
    xmlNode *suite = add_element(add_root(document, "testsuites"), "testsuite");
    size_t failures = vb_count_outcome(plan, VB_OUTCOME_FAIL);
    size_t errors = plan->run_count - failures - vb_count_outcome(plan, VB_OUTCOME_PASS);

    set_attribute(suite, "name", vb_text("%s", plan->options->suite));
    set_attribute(suite, "tests", vb_text("%zu", plan->run_count));
    set_attribute(suite, "failures", vb_text("%zu", failures));
    set_attribute(suite, "errors", vb_text("%zu", errors));
    set_attribute(suite, "time", vb_text("%.3f", plan->seconds));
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

    add_text(line, "th", vb_text("Test"));
    add_text(line, "th", vb_text("DUT"));
    for (unsigned i = 0; i < plan->pairing_count; i++)
        add_text(line, "th", vb_text("%s", plan->pairings[i].name));
    add_classed(line, "th", "number", vb_text("Cycles"));
    add_classed(line, "th", "number", vb_text("Seconds"));

    for (size_t first = 0; first < plan->run_count; first = vb_end_of_test(plan, first)) {
        struct vb_row row = vb_row_at(plan, first);
        line = add_element(table, "tr");
        add_text(line, "td", vb_text("%s", row.first->invocation.test));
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
    add_text(body, "h3", vb_run_name(plan, run));
    add_classed(body, "p", "fail", vb_run_cause(run));
    add_text(body, "pre", vb_text("%s", run->message));
    add_text(body, "pre", vb_invocation_line(&run->invocation));
}

static void add_body(xmlNode *body, const struct vb_plan *plan)
{
    const struct vb_regress_options *options = plan->options;
    size_t passed = vb_count_outcome(plan, VB_OUTCOME_PASS);
    size_t failed = plan->run_count - passed;

    add_classed(body, "h1", failed > 0 ? "fail" : "pass",
                vb_text("%s: %zu passed, %zu failed", options->suite, passed, failed));
    add_text(body, "p",
             vb_text("Verbatim " VB_VERSION ", from seed %" PRIu64 ", in %.1f s.",
                     options->first_seed, plan->seconds));
    add_table(body, plan);
    if (failed > 0)
        add_text(body, "h2", vb_text("Failures"));
    for (size_t i = 0; i < plan->run_count; i++) {
        if (plan->runs[i].outcome != VB_OUTCOME_PASS)
            add_failure(body, plan, &plan->runs[i]);
    }
}

bool vb_write_html(const struct vb_plan *plan, FILE *file)
{
    xmlDoc *document = vb_allocated(htmlNewDocNoDtD(NULL, NULL));
    xmlCreateIntSubset(document, BAD_CAST "html", NULL, NULL);
    xmlNode *html = add_root(document, "html");
    xmlNode *head = add_element(html, "head");

    set_attribute(html, "lang", vb_text("en"));
    add_text(head, "title", vb_text("Verbatim: %s suite", plan->options->suite));
    add_text(head, "style", vb_text("%s", style));
    htmlSetMetaEncoding(document, BAD_CAST "UTF-8");
    add_body(add_element(html, "body"), plan);

    bool written = htmlDocDump(file, document) >= 0;
    xmlFreeDoc(document);
    return written;
}
