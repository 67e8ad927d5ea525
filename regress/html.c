/* index.html. It has no script, and refers to nothing outside its folder. */
#include "regress/embed.h"
#include "regress/evidence.h"
#include "regress/json.h"
#include "regress/markup.h"
#include "regress/signoff.h"

#include <inttypes.h>
#include <libxml/HTMLtree.h>

VB_EMBED(vb_report_style, "regress/report.css");

static void add_tests(xmlNode *body, const struct vb_plan *plan)
{
    xmlNode *table = vb_add_element(body, "table");
    xmlNode *line = vb_add_element(table, "tr");

    vb_set_attribute(table, "id", vb_text("tests"));
    vb_add_text(line, "th", vb_text("Test"));
    vb_add_text(line, "th", vb_text("Configuration"));
    vb_add_text(line, "th", vb_text("DUT"));
    for (unsigned i = 0; i < vb_column_count(plan); i++)
        vb_add_text(line, "th", vb_text("%s", vb_column_name(plan, i)));
    vb_add_classed(line, "th", "number", vb_text("Cycles"));
    vb_add_classed(line, "th", "number", vb_text("Seconds"));

    for (size_t first = 0; first < plan->run_count; first = vb_end_of_test(plan, first)) {
        struct vb_row row = vb_row_at(plan, first);
        line = vb_add_element(table, "tr");
        vb_add_text(line, "td", vb_text("%s", row.first->invocation.test));
        vb_add_text(line, "td", vb_text("%s", vb_build.configurations[row.first->configuration]));
        vb_add_text(line, "td", vb_text("%s", row.first->invocation.dut));
        for (unsigned i = 0; i < vb_column_count(plan); i++) {
            struct vb_cell cell = vb_cell_of(plan, &row, i);
            vb_add_classed(line, "td",
                           cell.failed           ? "fail"
                           : cell.text[0] == '-' ? "idle"
                                                 : "pass",
                           vb_text("%s", cell.text));
        }
        vb_add_classed(line, "td", "number", vb_text("%" PRIu64, row.cycles));
        vb_add_classed(line, "td", "number", vb_text("%.1f", row.seconds));
    }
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

static void add_list(xmlNode *parent, json_t *texts)
{
    xmlNode *list = json_array_size(texts) > 0 ? vb_add_element(parent, "ul") : NULL;

    for (size_t i = 0; i < json_array_size(texts); i++)
        vb_add_text(list, "li", vb_text("%s", json_string_value(json_array_get(texts, i))));
}

static void add_signoff(xmlNode *body, json_t *signoff, json_t *results, const char *configuration)
{
    json_t *gates = json_object_get(signoff, "gates");
    bool has_shown_next = false;

    vb_add_classed(body, "p", "idle", vb_configuration_text(results, configuration));
    if (json_array_size(json_object_get(signoff, "obstacles")) > 0)
        vb_add_classed(body, "p", "caution", vb_text("This regression cannot meet any gate:"));
    add_list(body, json_object_get(signoff, "obstacles"));
    for (size_t i = 0; i < json_array_size(gates); i++) {
        json_t *gate = json_array_get(gates, i);
        size_t missing = json_array_size(json_object_get(gate, "missing"));
        bool is_met = json_is_true(json_object_get(gate, "is_met"));
        xmlNode *details = vb_add_box(body, "details", "gate");
        xmlNode *summary = vb_add_element(details, "summary");
        vb_add_text(summary, "b", vb_text("%s", vb_word_at(gate, "stage")));
        vb_add_classed(summary, "span", is_met ? "pass" : "caution",
                       is_met        ? vb_text("met")
                       : missing > 0 ? vb_text("%zu missing", missing)
                                     : vb_text("held up by what is above"));
        add_list(details, json_object_get(gate, "missing"));
        if (missing > 0 && !has_shown_next)
            vb_set_attribute(details, "open", vb_text("open"));
        has_shown_next |= missing > 0;
    }
}

/* Frees both texts. */
static void add_card(xmlNode *cards, const char *class, char *figure, char *meaning)
{
    xmlNode *card = vb_add_element(cards, "div");

    vb_add_classed(card, "b", class, figure);
    vb_add_text(card, "span", meaning);
}

static size_t count_status(json_t *list, const char *status)
{
    size_t count = 0;

    for (size_t i = 0; i < json_array_size(list); i++)
        count += strcmp(vb_word_at(json_array_get(list, i), "status"), status) == 0;
    return count;
}

static void add_cards(xmlNode *cards, const struct vb_report *report, json_t *signoff)
{
    json_t *groups = json_object_get(report->results, "failure_groups");
    json_t *coverage = json_array_get(json_object_get(report->results, "coverage"), 0);
    struct vb_tally tally = vb_tally_plan(report->plan);
    size_t thousandths = 1000 * tally.passed / tally.runs;
    size_t fresh = count_status(groups, "new");
    size_t known = count_status(groups, "known");
    size_t fixed = count_status(report->triage->absent, "fixed");
    const char *kind;
    json_t *figures;

    add_card(cards, tally.passed == tally.runs ? "pass" : "fail",
             vb_text("%.1f%%", (double)thousandths / 10),
             vb_text("of %zu runs passed", tally.runs));
    add_card(cards, fresh > 0 ? "fail" : "idle", vb_text("%zu", fresh), vb_text("new failures"));
    add_card(cards, known > 0 ? "caution" : "idle", vb_text("%zu", known), vb_text("known"));
    add_card(cards, fixed > 0 ? "pass" : "idle", vb_text("%zu", fixed), vb_text("fixed"));
    json_object_foreach(json_object_get(coverage, "kinds"), kind, figures)
    {
        add_card(
            cards, "figure",
            vb_text("%.1f%%", json_number_value(json_object_get(figures, "percent_with_waivers"))),
            vb_text("%s coverage", kind));
    }
    if (signoff != NULL) {
        const char *reached = vb_text_at(signoff, "reached");
        add_card(cards, reached != NULL ? "pass" : "idle",
                 vb_text("%s", reached != NULL ? reached : "none"), vb_text("gate met"));
    }
}

/* Adds a heading to the body, and a link to it. Frees the name, which is its ID too. */
static void start_section(xmlNode *contents, char *name, const char *more)
{
    char *id = vb_text("%s", name);

    for (char *blank; (blank = strchr(id, ' ')) != NULL;)
        *blank = '-';
    xmlNode *heading = vb_add_text(contents->parent, "h2", vb_text("%s%s", name, more));
    vb_add_link(contents, vb_text("#%s", id), name);
    vb_set_attribute(heading, "id", id);
}

static void add_sections(xmlNode *body, const struct vb_report *report, json_t *signoff,
                         json_t *mutation)
{
    const struct vb_plan *plan = report->plan;
    json_t *performance = json_object_get(report->results, "performance");
    const char *bench = vb_text_at(performance, "failure");
    xmlNode *contents = vb_add_box(body, "div", "contents");

    if (report->triage->group_count + json_array_size(report->triage->absent) > 0) {
        start_section(contents, vb_text("Failures"), "");
        vb_add_failure_groups(body, report);
    }
    if (bench != NULL) {
        start_section(contents, vb_text("Bench"), ", which failed");
        vb_add_text(body, "pre", vb_text("%s", bench));
    }
    if (signoff != NULL) {
        start_section(contents, vb_text("Sign-off of %s", plan->coverage[0].configuration), "");
        add_signoff(body, signoff, report->results, plan->coverage[0].configuration);
    }
    if (json_object_get(performance, "sweeps") != NULL) {
        start_section(contents, vb_text("Performance"), "");
        vb_add_sweeps(body, json_object_get(performance, "sweeps"));
    }
    start_section(contents, vb_text("History"), "");
    vb_add_plots(body, report->trends);
    start_section(contents, vb_text("Testplan"), "");
    add_testpoints(body, plan);
    start_section(contents, vb_text("Coverage"), "");
    vb_add_coverage_totals(body, plan);
    for (unsigned i = 0; i < plan->coverage_count; i++) {
        start_section(contents, vb_text("Coverage of %s", plan->coverage[i].configuration), "");
        vb_add_coverage(body, plan, &plan->coverage[i]);
    }
    if (mutation != NULL) {
        start_section(contents, vb_text("Mutation"), "");
        vb_add_mutation(body, mutation, vb_build.commit);
    }
    start_section(contents, vb_text("Tests"), "");
    add_tests(body, plan);
    if (vb_count_outcome(plan, VB_OUTCOME_LOST) > 0) {
        start_section(contents, vb_text("Lost runs"), ", which say nothing of the design");
        vb_add_lost_runs(body, plan);
    }
}

static void add_banner(xmlNode *body, const struct vb_report *report)
{
    const struct vb_selection *selection = &report->plan->selection;
    const char *status = vb_word_at(report->results, "status");
    struct vb_tally tally = vb_tally_plan(report->plan);
    char *summary = vb_tally_text(&tally);
    char *narrowing = vb_narrowing(selection);
    xmlNode *banner = vb_add_box(body, "div", "banner");

    vb_set_attribute(banner, "data-status", vb_text("%s", status));
    vb_add_classed(banner, "b", "verdict", vb_text("%s", status));
    vb_add_text(banner, "h1", vb_text("%s: %s", selection->suite, summary));
    vb_add_text(banner, "p",
                vb_text("Commit %s, finished %s UTC after %.0f s, with --dut %s --seed %" PRIu64
                        "%s",
                        vb_build.commit, vb_word_at(report->results, "finished"),
                        report->plan->seconds, selection->dut, selection->seed, narrowing));
    vb_add_text(banner, "p",
                vb_text("Verbatim " VB_VERSION "; %s; %s", vb_build.compiler, vb_build.verilator));
    free(narrowing);
    free(summary);
}

static void add_body(xmlNode *body, const struct vb_report *report)
{
    const struct vb_plan *plan = report->plan;
    bool has_gates =
        strcmp(vb_word_at(plan->testplan.signoff, "suite"), plan->selection.suite) == 0;
    json_t *evidence = vb_load_evidence(plan->options->folder);
    json_t *signoff =
        has_gates ? vb_judge_signoff(report->results, evidence, plan->coverage[0].configuration)
                  : NULL;

    add_banner(body, report);
    add_cards(vb_add_box(body, "div", "cards"), report, signoff);
    add_sections(body, report, signoff, json_object_get(evidence, "mutation"));
    json_decref(signoff);
    json_decref(evidence);
}

bool vb_write_html(const struct vb_report *report, FILE *file)
{
    xmlDoc *document = vb_allocated(htmlNewDocNoDtD(NULL, NULL));
    xmlCreateIntSubset(document, BAD_CAST "html", NULL, NULL);
    xmlNode *html = vb_add_root(document, "html");
    xmlNode *head = vb_add_element(html, "head");

    vb_set_attribute(html, "lang", vb_text("en"));
    vb_add_text(head, "title", vb_text("Verbatim: %s suite", report->plan->selection.suite));
    vb_add_text(head, "style", vb_text("%s", vb_report_style));
    htmlSetMetaEncoding(document, BAD_CAST "UTF-8");
    add_body(vb_add_element(html, "body"), report);

    bool written = htmlDocDump(file, document) >= 0;
    xmlFreeDoc(document);
    return written;
}
