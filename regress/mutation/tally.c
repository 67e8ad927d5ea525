#include "regress/mutation/tally.h"

#include "regress/build.h"
#include "regress/json.h"

#include <inttypes.h>
#include <time.h>

enum { FORMAT_VERSION = 1 };

/* A simulator that crashes or does not end is no check of the design, so that is no catch. */
static bool is_caught(json_t *mutant, enum vb_mode mode)
{
    return vb_text_at(json_object_get(mutant, vb_mode_keys[mode]), "checker") != NULL;
}

static const char *fate_of(json_t *mutant)
{
    json_t *failure = json_object_get(mutant, vb_mode_keys[VB_WITH_LOCKSTEP]);

    if (failure != NULL)
        return is_caught(mutant, VB_WITH_LOCKSTEP) ? "caught" : "undecided";
    if (json_is_true(json_object_get(mutant, "proved")))
        return "proved_equivalent";
    return vb_text_at(mutant, "declared") != NULL ? "declared_equivalent" : "survived";
}

bool vb_is_survivor(json_t *mutant)
{
    return strcmp(vb_word_at(mutant, "fate"), "survived") == 0 ||
           strcmp(vb_word_at(mutant, "fate"), "undecided") == 0;
}

/* Then the declaration or the prover is wrong. */
static bool is_refuted(json_t *mutant)
{
    return is_caught(mutant, VB_WITH_LOCKSTEP) && (vb_text_at(mutant, "declared") != NULL ||
                                                   json_is_true(json_object_get(mutant, "proved")));
}

static void count_mutant(json_t *tally, json_t *mutant)
{
    vb_add_one(tally, "mutants");
    vb_add_one(tally, vb_word_at(mutant, "fate"));
    if (is_caught(mutant, VB_WITH_LOCKSTEP) || vb_is_survivor(mutant))
        vb_add_one(tally, "not_equivalent");
    if (is_caught(mutant, VB_WITH_LOCKSTEP) && is_caught(mutant, VB_WITHOUT_LOCKSTEP))
        vb_add_one(tally, "caught_without_lockstep");
}

static void count_checkers(json_t *checkers, json_t *mutant)
{
    for (enum vb_mode mode = 0; mode < VB_MODES; mode++) {
        json_t *failure = json_object_get(mutant, vb_mode_keys[mode]);
        if (is_caught(mutant, VB_WITH_LOCKSTEP) && is_caught(mutant, mode))
            vb_add_one(vb_object_at(checkers, vb_word_at(failure, "checker")), vb_mode_keys[mode]);
    }
}

static json_t *sorted(json_t *object)
{
    char *text = vb_allocated(json_dumps(object, JSON_SORT_KEYS));
    json_t *copy = json_loads(text, 0, NULL);

    free(text);
    json_decref(object);
    return copy;
}

json_t *vb_tally_mutants(struct vb_campaign *campaign)
{
    json_t *total = json_object(), *blocks = json_object(), *checkers = json_object();
    bool is_sound = true;
    char now[sizeof "YYYY-MM-DD hh:mm:ss"];

    for (size_t i = 0; i < json_array_size(campaign->mutants); i++) {
        json_t *mutant = json_array_get(campaign->mutants, i);
        json_object_set_new(mutant, "fate", json_string(fate_of(mutant)));
        count_mutant(total, mutant);
        count_mutant(vb_object_at(blocks, vb_word_at(mutant, "block")), mutant);
        count_checkers(checkers, mutant);
        is_sound &= !is_refuted(mutant);
    }
    strftime(now, sizeof now, "%F %T", gmtime(&(time_t){time(NULL)}));
    return vb_allocated(json_pack(
        "{s:i, s:s, s:s, s:s, s:O?, s:s, s:s, s:s, s:I, s:I, s:f, s:o, s:o, s:o, s:O}",
        "format_version", FORMAT_VERSION, "kind", "mutation", "commit", vb_build.commit,
        "configuration", vb_build.configuration, "formats",
        json_object_get(campaign->regression, "formats"), "finished", now, "status",
        is_sound ? "pass" : "fail", "suite", vb_word_at(campaign->regression, "suite"), "runs",
        (json_int_t)json_array_size(campaign->runs), "trials", (json_int_t)campaign->trials,
        "seconds", campaign->seconds, "total", total, "blocks", sorted(blocks), "checkers",
        sorted(checkers), "mutants", campaign->mutants));
}

/* Rounded down, so that a shortfall never reads as enough. */
char *vb_share_text(json_t *tally, const char *key)
{
    uint64_t part = vb_number_at(tally, key), whole = vb_number_at(tally, "not_equivalent");
    uint64_t thousandths = whole > 0 ? 1000 * part / whole : 0;

    return whole == 0 ? vb_text("-")
                      : vb_text("%" PRIu64 " of %" PRIu64 " (%.1f%%)", part, whole,
                                (double)thousandths / 10);
}

static void print_tally(const char *name, json_t *tally, FILE *file)
{
    char *caught = vb_share_text(tally, "caught");
    char *without = vb_share_text(tally, "caught_without_lockstep");

    fprintf(
        file, "%-22s %7" PRIu64 " %10" PRIu64 "  %-20s %s\n", name, vb_number_at(tally, "mutants"),
        vb_number_at(tally, "mutants") - vb_number_at(tally, "not_equivalent"), caught, without);
    free(without);
    free(caught);
}

static void print_mutants(json_t *mutants, FILE *file)
{
    for (size_t i = 0; i < json_array_size(mutants); i++) {
        json_t *mutant = json_array_get(mutants, i);
        json_t *failure = json_object_get(mutant, vb_mode_keys[VB_WITH_LOCKSTEP]);
        if (!vb_is_survivor(mutant) && !is_refuted(mutant))
            continue;
        fprintf(file, "Mutant %zu %s: %s\n    %s\n", i + 1,
                is_refuted(mutant) ? "is held to be equivalent, but was caught"
                : failure          ? "is undecided"
                                   : "survived",
                vb_word_at(mutant, "name"), vb_word_at(mutant, "text"));
        if (failure != NULL)
            fprintf(file, "    %s\n    %s\n", vb_word_at(failure, "message"),
                    vb_word_at(failure, "reproduce"));
    }
}

void vb_print_mutation(json_t *report, FILE *file)
{
    json_t *total = json_object_get(report, "total");
    const char *name;
    json_t *tally;

    fputc('\n', file);
    print_mutants(json_object_get(report, "mutants"), file);
    fprintf(file, "\n%-22s %7s %10s  %-20s %s\n", "Block", "Mutants", "Equivalent", "Caught",
            "Without lockstep");
    json_object_foreach(json_object_get(report, "blocks"), name, tally)
    {
        print_tally(name, tally, file);
    }
    print_tally("All", total, file);
    fprintf(file, "\n%-22s %7s  %s\n", "First checker to fail", "Caught", "Without lockstep");
    json_object_foreach(json_object_get(report, "checkers"), name, tally)
    {
        fprintf(file, "%-22s %7" PRIu64 "  %" PRIu64 "\n", name,
                vb_number_at(tally, vb_mode_keys[VB_WITH_LOCKSTEP]),
                vb_number_at(tally, vb_mode_keys[VB_WITHOUT_LOCKSTEP]));
    }
    fprintf(file,
            "\n%" PRIu64 " proved and %" PRIu64 " declared equivalent, %" PRIu64
            " undecided; %" PRIu64 " trials of %" PRIu64 " runs took %.0f s\n",
            vb_number_at(total, "proved_equivalent"), vb_number_at(total, "declared_equivalent"),
            vb_number_at(total, "undecided"), vb_number_at(report, "trials"),
            vb_number_at(report, "runs"), json_number_value(json_object_get(report, "seconds")));
}
