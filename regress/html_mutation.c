/* The part of index.html that shows what `make mutate` found. */
#include "regress/json.h"
#include "regress/markup.h"
#include "regress/mutation/tally.h"

#include <inttypes.h>

static void add_number(xmlNode *line, uint64_t number)
{
    vb_add_classed(line, "td", "number", vb_text("%" PRIu64, number));
}

static void add_block(xmlNode *table, const char *name, json_t *tally)
{
    xmlNode *line = vb_add_element(table, "tr");

    vb_add_text(line, "td", vb_text("%s", name));
    add_number(line, vb_number_at(tally, "mutants"));
    add_number(line, vb_number_at(tally, "mutants") - vb_number_at(tally, "not_equivalent"));
    vb_add_classed(line, "td", "number", vb_share_text(tally, "caught"));
    vb_add_classed(line, "td", "number", vb_share_text(tally, "caught_without_lockstep"));
}

static void add_blocks(xmlNode *body, json_t *mutation)
{
    static const char *const headings[] = {"Block",   "#Mutants",          "#Equivalent",
                                           "#Caught", "#Without lockstep", NULL};
    const char *name;
    json_t *tally;

    add_block(vb_add_table(body, "mutation", headings), "All", json_object_get(mutation, "total"));
    xmlNode *details = vb_add_element(body, "details");
    vb_add_text(details, "summary", vb_text("By block"));
    xmlNode *table = vb_add_table(details, "mutation", headings);
    json_object_foreach(json_object_get(mutation, "blocks"), name, tally)
    {
        add_block(table, name, tally);
    }
}

static void add_checkers(xmlNode *body, json_t *mutation)
{
    static const char *const headings[] = {"First checker to fail", "#Caught", "#Without lockstep",
                                           NULL};
    xmlNode *table = vb_add_table(body, "checkers", headings);
    const char *name;
    json_t *tally;

    json_object_foreach(json_object_get(mutation, "checkers"), name, tally)
    {
        xmlNode *line = vb_add_element(table, "tr");
        vb_add_text(line, "td", vb_text("%s", name));
        for (enum vb_mode mode = 0; mode < VB_MODES; mode++)
            add_number(line, vb_number_at(tally, vb_mode_keys[mode]));
    }
}

static void add_survivors(xmlNode *body, json_t *mutants)
{
    static const char *const headings[] = {"#Mutant", "Fate", "Source line", "Fault", NULL};
    xmlNode *table = NULL;

    for (size_t i = 0; i < json_array_size(mutants); i++) {
        json_t *mutant = json_array_get(mutants, i);
        if (!vb_is_survivor(mutant))
            continue;
        table = table != NULL ? table : vb_add_table(body, "survivors", headings);
        xmlNode *line = vb_add_element(table, "tr");
        add_number(line, vb_number_at(mutant, "number"));
        vb_add_classed(line, "td", "caution", vb_text("%s", vb_word_at(mutant, "fate")));
        vb_add_text(vb_add_element(line, "td"), "code", vb_text("%s", vb_word_at(mutant, "text")));
        vb_add_text(line, "td", vb_text("%s", vb_word_at(mutant, "name")));
    }
}

void vb_add_mutation(xmlNode *body, json_t *mutation, const char *commit)
{
    bool is_stale = strcmp(vb_word_at(mutation, "commit"), commit) != 0;

    if (vb_text_at(mutation, "unusable") != NULL) {
        vb_add_classed(body, "p", "caution", vb_text("%s", vb_word_at(mutation, "unusable")));
        return;
    }
    vb_add_classed(body, "p", is_stale ? "caution" : "idle",
                   vb_text("The %s suite on commit %s%s, finished %s UTC",
                           vb_word_at(mutation, "suite"), vb_word_at(mutation, "commit"),
                           is_stale ? ", which is not this regression's" : "",
                           vb_word_at(mutation, "finished")));
    add_blocks(body, mutation);
    add_checkers(body, mutation);
    add_survivors(body, json_object_get(mutation, "mutants"));
}
