#include "regress/mutation/campaign.h"

#include "regress/build.h"
#include "regress/files.h"
#include "regress/json.h"
#include "regress/mutation/sample.h"
#include "regress/report.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>
#include <xxhash.h>

enum { JOURNAL_VERSION = 1 };

const char *const vb_mode_keys[VB_MODES] = {"with_lockstep", "without_lockstep"};

static bool runs_on_rtl(const struct vb_simulator *simulator, json_t *run)
{
    for (size_t i = 0; i < simulator->test_count; i++) {
        if (strcmp(simulator->tests[i].name, vb_word_at(run, "test")) == 0)
            return !simulator->tests[i].model_only;
    }
    return true;
}

/* Short runs go first, since most mutants fall to one of the first few. */
static int compare_runs(const void *left, const void *right)
{
    json_t *const *runs[] = {left, right};
    static const char *const keys[] = {"cycles", "position"};

    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        uint64_t first = vb_number_at(*runs[0], keys[i]), second = vb_number_at(*runs[1], keys[i]);
        if (first != second)
            return first < second ? -1 : 1;
    }
    return 0;
}

static bool choose_runs(struct vb_campaign *campaign)
{
    json_t *all = json_object_get(campaign->regression, "runs");
    json_t **chosen = vb_allocated(calloc(json_array_size(all) + 1, sizeof(json_t *)));
    size_t count = 0;

    for (size_t i = 0; i < json_array_size(all); i++) {
        json_t *run = json_array_get(all, i);
        json_object_del(run, "seconds"); /* the rest is the same each time */
        json_object_set_new(run, "position", json_integer((json_int_t)i));
        if (strcmp(vb_word_at(run, "configuration"), vb_build.configuration) == 0 &&
            runs_on_rtl(campaign->options->simulator, run))
            chosen[count++] = run;
    }
    qsort(chosen, count, sizeof(json_t *), compare_runs);
    for (size_t i = 0; i < count; i++)
        json_array_append(campaign->runs, chosen[i]);
    free(chosen);

    bool is_usable = count > 0 && strcmp(vb_word_at(campaign->regression, "status"), "pass") == 0;
    if (!is_usable)
        vb_complain("the regression in '%s' did not pass, or has no run for this RTL",
                    campaign->options->runs);
    return is_usable;
}

/*
 * So what another build or another suite found is neither used nor lost. The program is known by
 * the sums of its parts, which leave out its commit: one that only declares equivalents changes no
 * fate.
 */
static bool find_journals(struct vb_campaign *campaign)
{
    char *parts = vb_text("%s/parts", campaign->options->sample);
    uint64_t digest;
    bool is_known = vb_digest_file(parts, parts, &digest);

    free(parts);
    if (!is_known)
        return false;
    json_t *identity = json_pack("[O, O, i]", campaign->runs, campaign->mutants,
                                 (int)campaign->options->time_limit);
    char *text = vb_allocated(json_dumps(identity, JSON_SORT_KEYS));
    campaign->journals = vb_text("%s/journals-%d-%016" PRIx64, campaign->options->sample,
                                 JOURNAL_VERSION, XXH3_64bits_withSeed(text, strlen(text), digest));
    free(text);
    json_decref(identity);

    bool is_made = vb_make_folders(campaign->journals);
    if (!is_made)
        vb_complain("cannot make '%s': %s", campaign->journals, strerror(errno));
    return is_made;
}

bool vb_open_campaign(struct vb_campaign *campaign, const struct vb_mutation_options *options)
{
    *campaign = (struct vb_campaign){options, .runs = json_array(), .offsets = json_object()};
    campaign->mutants = vb_read_sample(options->sample, options->sources);
    campaign->regression = campaign->mutants != NULL ? vb_load_results(options->runs) : NULL;
    if (campaign->regression == NULL)
        return false;
    while (options->first > 0 && json_array_size(campaign->mutants) > options->first)
        json_array_remove(campaign->mutants, json_array_size(campaign->mutants) - 1);
    return choose_runs(campaign) && find_journals(campaign) &&
           (options->equivalents == NULL ||
            vb_read_equivalents(campaign->mutants, options->equivalents)) &&
           vb_catch_up(campaign);
}

void vb_close_campaign(struct vb_campaign *campaign)
{
    json_decref(campaign->regression);
    json_decref(campaign->runs);
    json_decref(campaign->mutants);
    json_decref(campaign->offsets);
    free(campaign->journals);
}

/* A line that was cut short when its worker stopped is no entry, and its work is done again. */
static void take_entry(struct vb_campaign *campaign, json_t *entry)
{
    json_t *mutant = json_array_get(campaign->mutants, vb_number_at(entry, "mutant") - 1);
    json_t *run = json_array_get(campaign->runs, vb_number_at(entry, "run"));

    campaign->seconds += json_number_value(json_object_get(entry, "seconds"));
    campaign->trials += vb_number_at(entry, "trials");
    if (json_is_integer(json_object_get(entry, "run")))
        json_object_set_new(run, "done", json_true());
    json_object_update_missing(mutant, json_object_get(entry, "found"));
}

static bool read_journal(struct vb_campaign *campaign, const char *name)
{
    char *path = vb_text("%s/%s", campaign->journals, name);
    FILE *file = fopen(path, "re");
    long offset = (long)vb_number_at(campaign->offsets, name);
    bool is_read = file != NULL && fseek(file, offset, SEEK_SET) == 0;
    char *line = NULL;
    size_t room = 0;

    for (ssize_t length;
         is_read && (length = getline(&line, &room, file)) > 0 && line[length - 1] == '\n';) {
        json_t *entry = json_loadb(line, (size_t)length, 0, NULL);
        take_entry(campaign, entry);
        json_decref(entry);
        offset += length;
    }
    json_object_set_new(campaign->offsets, name, json_integer(offset));
    if (!is_read)
        vb_complain("cannot read '%s': %s", path, strerror(errno));
    if (file != NULL)
        fclose(file);
    free(line);
    free(path);
    return is_read;
}

bool vb_catch_up(struct vb_campaign *campaign)
{
    struct dirent **files = NULL;
    int count = scandir(campaign->journals, &files, NULL, alphasort);
    bool is_read = count >= 0;

    if (!is_read)
        vb_complain("cannot read '%s': %s", campaign->journals, strerror(errno));
    for (int i = 0; i < count; i++) {
        is_read =
            is_read && (files[i]->d_name[0] == '.' || read_journal(campaign, files[i]->d_name));
        free(files[i]);
    }
    free(files);
    return is_read;
}

/* The first newline ends any line that was cut short. */
bool vb_add_to_journal(struct vb_campaign *campaign, const char *journal, json_t *entry)
{
    char *path = vb_text("%s/%s.jsonl", campaign->journals, journal);
    char *line = vb_allocated(json_dumps(entry, JSON_COMPACT | JSON_REAL_PRECISION(6)));
    FILE *file = fopen(path, "ae");
    bool is_written = file != NULL && fprintf(file, "\n%s\n", line) > 0;

    is_written = file != NULL && fclose(file) == 0 && is_written;
    if (!is_written)
        vb_complain("cannot write '%s': %s", path, strerror(errno));
    free(line);
    free(path);
    json_decref(entry);
    return is_written && vb_catch_up(campaign);
}
