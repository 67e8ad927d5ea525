/* The failures in index.html. */
#include "regress/json.h"
#include "regress/keep.h"
#include "regress/markup.h"

#include <inttypes.h>

enum { LOST_RUNS_SHOWN = 100 };

/* Returns the place for the value. */
static xmlNode *add_fact(xmlNode *facts, const char *label)
{
    vb_add_text(facts, "dt", vb_text("%s", label));
    return vb_add_element(facts, "dd");
}

/* These two free the text. */
static void add_words(xmlNode *facts, const char *label, char *text)
{
    vb_add_text(add_fact(facts, label), "span", text);
}

static void add_command(xmlNode *facts, const char *label, char *text)
{
    vb_add_text(add_fact(facts, label), "code", text);
}

static void add_files(xmlNode *facts, json_t *files)
{
    xmlNode *links = json_object_size(files) > 0 ? add_fact(facts, "Files") : NULL;
    const char *kind;
    json_t *file;

    json_object_foreach(files, kind, file)
    {
        const char *path = json_string_value(file);
        vb_add_link(links, vb_text("%s", path), vb_text("%s", strrchr(path, '/') + 1));
    }
}

/* A run as it was, or shrunk. `option` makes `verbatim waves` choose it. */
static void add_case(xmlNode *facts, const struct vb_plan *plan, json_t *findings, size_t number,
                     const char *option)
{
    json_t *files = json_object_get(findings, "files");

    add_command(facts, "Repeat", vb_text("%s", vb_word_at(findings, "reproduce")));
    add_command(facts, "Kept program", vb_text("%s", vb_word_at(findings, "reproduce_kept")));
    if (json_object_get(files, "waves") != NULL) {
        char *command = vb_group_command(plan, "waves", number);
        add_command(facts, "Waves", vb_text("%s%s", command, option));
        free(command);
    }
    add_files(facts, files);
    if (vb_text_at(findings, "note") != NULL)
        add_words(facts, "Note", vb_text("%s", vb_word_at(findings, "note")));
}

static void add_shrunk(xmlNode *card, const struct vb_plan *plan, json_t *findings, size_t number)
{
    json_t *shrunk = json_object_get(findings, "shrunk");
    char *before = vb_counts_text(json_object_get(findings, "steps"));
    char *after = vb_counts_text(json_object_get(shrunk, "steps"));
    bool is_minimal = json_is_true(json_object_get(shrunk, "is_minimal"));

    vb_add_text(
        card, "h4",
        vb_text("Shrunk to %s, failing at cycle %" PRIu64, after, vb_number_at(shrunk, "cycle")));
    xmlNode *facts = vb_add_element(card, "dl");
    add_words(facts, "From",
              vb_text("%s%s", before, is_minimal ? "" : "; the triage limit ended the search"));
    add_case(facts, plan, shrunk, number, " --shrunk");
    add_command(facts, "Pin", vb_group_command(plan, "pin", number));
    free(before);
    free(after);
}

static void add_tests(xmlNode *list, json_t *counts)
{
    const char *test;
    json_t *count;

    json_object_foreach(counts, test, count)
    {
        vb_add_classed(list, "span", "tag", vb_text("%s × %lld", test, json_integer_value(count)));
    }
}

static void add_past(xmlNode *facts, json_t *findings)
{
    json_t *last_passed = json_object_get(findings, "last_passed");
    json_t *first_seen = json_object_get(findings, "first_seen");

    add_tests(add_fact(facts, "Runs"), json_object_get(findings, "tests"));
    add_words(facts, "Last passed",
              last_passed != NULL ? vb_night_text(last_passed) : vb_text("never, in this history"));
    if (first_seen != NULL)
        add_words(facts, "First seen", vb_night_text(first_seen));
}

static void add_group(xmlNode *body, const struct vb_plan *plan,
                      const struct vb_failure_group *group, size_t number)
{
    xmlNode *card = vb_add_box(body, "details", vb_is_known(group) ? "group known" : "group new");
    xmlNode *summary = vb_add_element(card, "summary");
    char *name = vb_run_name(plan, group->shortest);
    char *cause = vb_run_cause(group->shortest);

    if (number == 1 && !vb_is_known(group))
        vb_set_attribute(card, "open", vb_text("open"));
    vb_add_classed(summary, "span", "badge", vb_text("%zu", number));
    vb_add_text(summary, "span", vb_group_heading(group));
    add_past(vb_add_element(card, "dl"), group->findings);
    vb_add_text(card, "h4", vb_text("Shortest: %s; %s", name, cause));
    vb_add_text(card, "pre", vb_text("%s", group->shortest->message));
    add_case(vb_add_element(card, "dl"), plan, group->findings, number, "");
    if (json_object_get(group->findings, "shrunk") != NULL)
        add_shrunk(card, plan, group->findings, number);
    free(name);
    free(cause);
}

static void add_absent(xmlNode *body, json_t *absent)
{
    json_t *last_seen = json_object_get(absent, "last_seen");
    bool is_fixed = strcmp(vb_word_at(absent, "status"), "fixed") == 0;
    xmlNode *card = vb_add_box(body, "div", is_fixed ? "group fixed" : "group");

    vb_add_text(card, "span", vb_absence_text(absent));
    if (last_seen != NULL) {
        char *night = vb_night_text(last_seen);
        vb_add_classed(card, "span", "idle", vb_text(" (last seen at %s)", night));
        free(night);
    }
}

void vb_add_failure_groups(xmlNode *body, const struct vb_report *report)
{
    const struct vb_triage *triage = report->triage;

    for (size_t i = 0; i < triage->group_count; i++)
        add_group(body, report->plan, &triage->groups[i], i + 1);
    for (size_t i = 0; i < json_array_size(triage->absent); i++)
        add_absent(body, json_array_get(triage->absent, i));
    if (triage->group_count == 0)
        return;

    xmlNode *facts = vb_add_element(body, "dl");
    xmlNode *scripts = add_fact(facts, "Repeat all");
    vb_add_link(scripts, vb_text("rerun.sh"), vb_text("rerun.sh"));
    vb_add_link(scripts, vb_kept_name(report->plan, "rerun.sh"),
                vb_text("rerun.sh with the kept programs"));
    if (vb_local_changes[0] != '\0')
        vb_add_link(add_fact(facts, "Local changes"), vb_kept_name(report->plan, "local.diff"),
                    vb_text("local.diff"));
}

void vb_add_lost_runs(xmlNode *body, const struct vb_plan *plan)
{
    static const char *const headings[] = {"Run", "Cause", NULL};
    xmlNode *table = vb_add_table(body, "lost", headings);
    size_t count = 0;

    for (const struct vb_planned_run *run = plan->runs; run < plan->runs + plan->run_count; run++) {
        if (run->outcome != VB_OUTCOME_LOST || ++count > LOST_RUNS_SHOWN)
            continue;
        xmlNode *line = vb_add_element(table, "tr");
        vb_add_text(line, "td", vb_run_name(plan, run));
        vb_add_text(line, "td", vb_text("%s", run->message));
    }
    if (count > LOST_RUNS_SHOWN)
        vb_add_text(body, "p", vb_text("results.json has the other %zu.", count - LOST_RUNS_SHOWN));
}
