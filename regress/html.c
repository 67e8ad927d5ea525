/* index.html. It has no script, and refers to nothing outside its folder. */
#include "regress/markup.h"
#include "regress/text.h"

#include <inttypes.h>
#include <libxml/HTMLtree.h>
#include <stdlib.h>
#include <string.h>

static const char style[] =
    "body { font: 15px/1.4 sans-serif; max-width: 84em; margin: 2em auto; padding: 0 1.5em; color: "
    "#222 }"
    "h2 { margin-top: 2em; border-bottom: 2px solid #ccc }"
    "p { margin: .4em 0 } .contents { margin: 1em 0 } .contents a { margin-right: 1.5em }"
    "table { border-collapse: collapse }"
    "th, td { padding: .25em .8em; border-bottom: 1px solid #ddd; text-align: left; "
    "vertical-align: baseline }"
    "th { background: #f4f4f4 } .number { text-align: right }"
    "pre { background: #f4f4f4; padding: .7em; white-space: pre-wrap }"
    "pre, code { font-size: 13px; overflow-wrap: anywhere }"
    ".pass { color: #176b2c } .fail { color: #b3261e; font-weight: bold }"
    ".idle { color: #666 } .stale { color: #8a5300 }"
    ".holes, .bins { width: 100% } .holes td:last-child { width: 100% }"
    ".holes code { display: inline-block; min-width: calc(50% - 1.5em); margin-right: 1.5em }"
    ".bins { margin: .5em 0 1.5em } .bins td:first-child code { white-space: nowrap }"
    "progress { accent-color: #176b2c; width: 9em; margin: 0 1em }"
    "summary { padding: .25em 0; border-bottom: 1px solid #ddd; cursor: pointer }"
    "summary b { display: inline-block; width: 10em }"
    "summary .number { display: inline-block; width: 7.5em }"
    "summary .idle { margin-left: 1.5em }";

static void add_tests(xmlNode *body, const struct vb_plan *plan)
{
    xmlNode *table = vb_add_element(body, "table");
    xmlNode *line = vb_add_element(table, "tr");

    vb_set_attribute(table, "id", vb_text("tests"));
    vb_add_text(line, "th", vb_text("Test"));
    vb_add_text(line, "th", vb_text("Configuration"));
    vb_add_text(line, "th", vb_text("DUT"));
    for (unsigned i = 0; i < plan->pairing_count; i++)
        vb_add_text(line, "th", vb_text("%s", plan->pairings[i].name));
    vb_add_classed(line, "th", "number", vb_text("Cycles"));
    vb_add_classed(line, "th", "number", vb_text("Seconds"));

    for (size_t first = 0; first < plan->run_count; first = vb_end_of_test(plan, first)) {
        struct vb_row row = vb_row_at(plan, first);
        line = vb_add_element(table, "tr");
        vb_add_text(line, "td", vb_text("%s", row.first->invocation.test));
        vb_add_text(line, "td", vb_text("%s", vb_build.configurations[row.first->configuration]));
        vb_add_text(line, "td", vb_text("%s", row.first->invocation.dut));
        for (unsigned i = 0; i < plan->pairing_count; i++) {
            struct vb_cell cell = vb_cell_of(&row, i);
            vb_add_classed(line, "td", cell.failed ? "fail" : "pass", vb_text("%s", cell.text));
        }
        vb_add_classed(line, "td", "number", vb_text("%" PRIu64, row.cycles));
        vb_add_classed(line, "td", "number", vb_text("%.1f", row.seconds));
    }
}

static void add_failure(xmlNode *body, const struct vb_plan *plan, const struct vb_planned_run *run)
{
    vb_add_text(body, "h4", vb_run_name(plan, run));
    vb_add_classed(body, "p", "fail", vb_run_cause(run));
    vb_add_text(body, "pre", vb_text("%s", run->message));
    vb_add_text(body, "pre", vb_invocation_line(&run->invocation));
}

static void add_testpoints(xmlNode *body, const struct vb_plan *plan)
{
    static const char *const headings[] = {"Testpoint", "Stage", "Passed", "Description", NULL};
    xmlNode *table = vb_add_table(body, "testpoints", headings);

    for (size_t i = 0; i < plan->testplan.testpoint_count; i++) {
        const struct vb_testpoint *point = &plan->testplan.testpoints[i];
        struct vb_tally tally = vb_tally_testpoint(plan, point);
        const char *class = tally.runs == 0 ? "idle" : tally.passed == tally.runs ? "pass" : "fail";
        xmlNode *line = vb_add_element(table, "tr");
        vb_add_text(line, "td", vb_text("%s", point->name));
        vb_add_text(line, "td", vb_text("%s", point->stage));
        vb_add_classed(line, "td", class, vb_pass_rate(&tally));
        vb_add_text(line, "td", vb_text("%s", point->description));
    }
}

static void add_triage(xmlNode *body, const struct vb_plan *plan, const struct vb_triage *triage)
{
    for (size_t i = 0; i < triage->group_count; i++) {
        vb_add_text(body, "h3", vb_group_heading(&triage->groups[i]));
        add_failure(body, plan, triage->groups[i].shortest);
    }
    for (const struct vb_known_failure *known = triage->known;
         known < triage->known + triage->known_count; known++) {
        if (!known->was_seen)
            vb_add_text(
                body, "p",
                vb_text("Not seen, so perhaps fixed (%s): %s", known->ticket, known->signature));
    }
}

static void add_lost(xmlNode *body, const struct vb_plan *plan)
{
    for (size_t i = 0; i < plan->run_count; i++) {
        if (plan->runs[i].outcome == VB_OUTCOME_LOST)
            add_failure(body, plan, &plan->runs[i]);
    }
}

/* Adds a heading to the body, and a link to it. Frees the name, which is its ID too. */
static void start_section(xmlNode *contents, char *name, const char *more)
{
    char *id = vb_text("%s", name);

    for (char *blank; (blank = strchr(id, ' ')) != NULL;)
        *blank = '-';
    xmlNode *heading = vb_add_text(contents->parent, "h2", vb_text("%s%s", name, more));
    vb_set_attribute(vb_add_text(contents, "a", name), "href", vb_text("#%s", id));
    vb_set_attribute(heading, "id", id);
}

static void add_sections(xmlNode *body, const struct vb_plan *plan, const struct vb_triage *triage)
{
    xmlNode *contents = vb_add_element(body, "div");

    vb_set_attribute(contents, "class", vb_text("contents"));
    vb_add_coverage_totals(body, plan);
    if (triage->group_count + triage->known_count > 0) {
        start_section(contents, vb_text("Failures"), ", with the shortest run of each kind");
        add_triage(body, plan, triage);
    }
    start_section(contents, vb_text("Testplan"), "");
    add_testpoints(body, plan);
    for (unsigned i = 0; i < plan->coverage_count; i++) {
        start_section(contents, vb_text("Coverage of %s", plan->coverage[i].configuration), "");
        vb_add_coverage(body, plan, &plan->coverage[i]);
    }
    start_section(contents, vb_text("Tests"), "");
    add_tests(body, plan);
    if (vb_count_outcome(plan, VB_OUTCOME_LOST) > 0) {
        start_section(contents, vb_text("Lost runs"), ", which say nothing of the design");
        add_lost(body, plan);
    }
}

static void add_body(xmlNode *body, const struct vb_plan *plan, const struct vb_triage *triage)
{
    const struct vb_selection *selection = &plan->selection;
    struct vb_tally tally = vb_tally_plan(plan);
    char *summary = vb_tally_text(&tally);

    vb_add_classed(body, "h1", tally.passed < tally.runs ? "fail" : "pass",
                   vb_text("%s: %s", selection->suite, summary));
    free(summary);
    if (selection->shards > 1)
        vb_add_text(body, "p",
                    vb_text("This is shard %u of %u.", selection->shard, selection->shards));
    vb_add_text(body, "p",
                vb_text("Commit %s, from seed %" PRIu64 ", in %.1f s.", vb_build.commit,
                        selection->seed, plan->seconds));
    vb_add_text(body, "p",
                vb_text("Verbatim " VB_VERSION "; %s; %s.", vb_build.compiler, vb_build.verilator));
    add_sections(body, plan, triage);
}

bool vb_write_html(const struct vb_plan *plan, const struct vb_triage *triage, FILE *file)
{
    xmlDoc *document = vb_allocated(htmlNewDocNoDtD(NULL, NULL));
    xmlCreateIntSubset(document, BAD_CAST "html", NULL, NULL);
    xmlNode *html = vb_add_root(document, "html");
    xmlNode *head = vb_add_element(html, "head");

    vb_set_attribute(html, "lang", vb_text("en"));
    vb_add_text(head, "title", vb_text("Verbatim: %s suite", plan->selection.suite));
    vb_add_text(head, "style", vb_text("%s", style));
    htmlSetMetaEncoding(document, BAD_CAST "UTF-8");
    add_body(vb_add_element(html, "body"), plan, triage);

    bool written = htmlDocDump(file, document) >= 0;
    xmlFreeDoc(document);
    return written;
}
