#include "regress/journal.h"

#include "regress/collect.h"
#include "regress/files.h"
#include "regress/json.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

static char *journal_path(const char *folder)
{
    return vb_text("%s/journal.jsonl", folder);
}

static bool write_line(json_t *line, FILE *file)
{
    bool written = json_dumpf(vb_allocated(line), file, JSON_COMPACT | JSON_REAL_PRECISION(9)) == 0;

    json_decref(line);
    return written && fputc('\n', file) != EOF;
}

bool vb_write_outcome(const struct vb_planned_run *run, double elapsed, FILE *file)
{
    return write_line(json_pack("{s:I, s:s, s:f, s:f, s:i, s:I, s:I, s:s*, s:s*, s:s*, s:s*}",
                                "run", (json_int_t)run->number, "status",
                                vb_outcome_name(run->outcome), "seconds", run->seconds, "elapsed",
                                elapsed, "lost_attempts", (int)run->lost_attempts, "cycles",
                                (json_int_t)run->cycles, "failure_cycle",
                                (json_int_t)run->failure_cycle, "digest", run->digest, "checker",
                                run->checker, "message", run->message, "hits", run->hits),
                      file);
}

static char *copy_at(json_t *object, const char *key)
{
    return vb_text_at(object, key) != NULL ? vb_printable(vb_text_at(object, key)) : NULL;
}

bool vb_take_outcome(struct vb_planned_run *run, json_t *line)
{
    const char *status = vb_text_at(line, "status");

    for (int outcome = VB_OUTCOME_PASS; status != NULL && outcome <= VB_OUTCOME_LOST; outcome++) {
        if (strcmp(status, vb_outcome_name(outcome)) != 0)
            continue;
        if (vb_text_at(line, outcome == VB_OUTCOME_PASS ? "digest" : "message") == NULL ||
            (outcome == VB_OUTCOME_FAIL && vb_text_at(line, "checker") == NULL))
            return false;
        vb_forget_outcome(run);
        run->outcome = outcome;
        run->seconds = json_number_value(json_object_get(line, "seconds"));
        run->cycles = vb_number_at(line, "cycles");
        run->failure_cycle = vb_number_at(line, "failure_cycle");
        run->digest = copy_at(line, "digest");
        run->checker = copy_at(line, "checker");
        run->message = copy_at(line, "message");
        run->hits = outcome == VB_OUTCOME_PASS ? copy_at(line, "hits") : NULL;
        return true;
    }
    return false;
}

/* The keys read as what differs, when a journal is refused. */
static json_t *describe_regression(const struct vb_plan *plan)
{
    const struct vb_selection *selection = &plan->selection;
    json_t *header =
        json_pack("{s:s, s:s?, s:s?, s:s, s:i, s:i, s:i, s:i}", "suite", selection->suite, "--test",
                  selection->test, "--config", selection->configuration, "--dut", selection->dut,
                  "--seeds", (int)selection->seeds, "--time-limit", (int)selection->time_limit,
                  "shard", (int)selection->shard, "count of shards", (int)selection->shards);

    json_object_set_new(header, "--no-code-coverage", json_integer(selection->no_code_coverage));
    json_object_set_new(header, "--seed", json_sprintf("%" PRIu64, selection->seed));
    json_object_set_new(header, "build", json_sprintf("%016" PRIx64, plan->build_digest));
    json_object_set_new(header, "list of runs", json_sprintf("%016" PRIx64, plan->runs_digest));
    return vb_allocated(header);
}

/* Returns the file after its first line, or NULL. */
static FILE *open_journal(const char *folder, json_t **header)
{
    char *path = journal_path(folder);
    FILE *file = fopen(path, "re");

    *header = NULL;
    if (file == NULL)
        vb_complain("cannot read '%s': %s", path, strerror(errno));
    else
        *header = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL);
    if (file != NULL && (fgetc(file) != '\n' || vb_text_at(*header, "--seed") == NULL ||
                         vb_number_at(*header, "shard") - 1 >= VB_MAX_RUNS)) {
        vb_complain("%s:1: not the start of a journal", path);
        json_decref(*header);
        fclose(file);
        file = NULL;
    }
    free(path);
    return file;
}

static void recall_text(const char **text, json_t *header, const char *key)
{
    if (*text == NULL)
        *text = vb_text_at(header, key);
}

static void recall_number(unsigned *number, json_t *header, const char *key)
{
    if (*number == 0)
        *number = (unsigned)vb_number_at(header, key);
}

json_t *vb_recall_selection(struct vb_selection *selection, const char *folder)
{
    json_t *header;
    FILE *file = open_journal(folder, &header);

    if (file == NULL)
        return NULL;
    fclose(file);
    recall_text(&selection->testplan, header, "--testplan");
    recall_text(&selection->suite, header, "suite");
    recall_text(&selection->test, header, "--test");
    recall_text(&selection->configuration, header, "--config");
    recall_text(&selection->dut, header, "--dut");
    recall_number(&selection->seeds, header, "--seeds");
    recall_number(&selection->time_limit, header, "--time-limit");
    recall_number(&selection->shard, header, "shard");
    recall_number(&selection->shards, header, "count of shards");
    recall_number(&selection->no_code_coverage, header, "--no-code-coverage");
    if (!selection->has_seed)
        selection->seed = strtoull(vb_text_at(header, "--seed"), NULL, 10);
    selection->has_seed = true;
    return header;
}

static bool is_same_regression(const struct vb_plan *plan, json_t *header, const char *folder)
{
    json_t *ours = describe_regression(plan);
    const char *key;
    json_t *value;
    bool same = true;

    if (plan->options->merge != NULL) {
        json_object_del(ours, "shard");
        json_object_del(ours, "count of shards");
    }
    json_object_foreach(ours, key, value)
    {
        if (same && !json_equal(value, json_object_get(header, key))) {
            vb_complain("the results in '%s' are of another %s, so they cannot be used", folder,
                        key);
            same = false;
        }
    }
    json_decref(ours);
    return same;
}

static bool take_line(struct vb_plan *plan, json_t *line)
{
    size_t number = vb_number_at(line, "run");
    size_t index = number / plan->selection.shards;

    if (!json_is_integer(json_object_get(line, "run")) || index >= plan->run_count ||
        plan->runs[index].number != number)
        return false;

    struct vb_planned_run *run = &plan->runs[index];
    const char *status = vb_text_at(line, "status");
    /* If two folders hold the same run, a pass must not hide a failure. */
    if (vb_has_failed(run) ||
        (status != NULL && strcmp(status, vb_outcome_name(VB_OUTCOME_LOST)) == 0))
        return true;
    run->lost_attempts = (unsigned)vb_number_at(line, "lost_attempts");

    double elapsed = json_number_value(json_object_get(line, "elapsed"));
    plan->seconds = elapsed > plan->seconds ? elapsed : plan->seconds;
    return vb_take_outcome(run, line) && vb_has_usable_hits(plan, run);
}

/* A last line with no end was being written when the runner stopped, and is left out. */
static bool take_lines(struct vb_plan *plan, FILE *file, const char *folder)
{
    char *text = NULL;
    size_t room = 0;
    size_t line_number = 1;
    bool taken = true;

    for (ssize_t length;
         taken && (length = getline(&text, &room, file)) > 0 && text[length - 1] == '\n';) {
        json_t *line = json_loadb(text, (size_t)length, 0, NULL);
        taken = take_line(plan, line);
        json_decref(line);
        line_number++;
    }
    free(text);
    if (taken && !ferror(file))
        return true;
    vb_complain("%s/journal.jsonl:%zu: cannot read the outcome of a run", folder, line_number);
    return false;
}

bool vb_read_journal(struct vb_plan *plan, const char *folder)
{
    json_t *header;
    FILE *file = open_journal(folder, &header);

    if (file == NULL)
        return false;
    bool read = is_same_regression(plan, header, folder) && take_lines(plan, file, folder);
    json_decref(header);
    fclose(file);
    return read;
}

static bool write_journal(const struct vb_plan *plan, FILE *file)
{
    json_t *header = describe_regression(plan);
    char *testplan =
        plan->selection.testplan != NULL ? realpath(plan->selection.testplan, NULL) : NULL;

    json_object_set_new(header, "--testplan", json_string(testplan));
    free(testplan);
    bool written = write_line(header, file);
    for (size_t i = 0; written && i < plan->run_count; i++) {
        if (plan->runs[i].outcome != VB_OUTCOME_PENDING)
            written = vb_write_outcome(&plan->runs[i], plan->seconds, file);
    }
    return written && fflush(file) == 0 && fdatasync(fileno(file)) == 0;
}

FILE *vb_start_journal(const struct vb_plan *plan)
{
    struct vb_draft draft;

    if (!vb_begin_draft(&draft, journal_path(plan->options->folder), 0666) ||
        !vb_end_draft(&draft, write_journal(plan, draft.file)))
        return NULL;

    char *path = journal_path(plan->options->folder);
    FILE *journal = fopen(path, "ae");
    if (journal == NULL)
        vb_complain("cannot write '%s': %s", path, strerror(errno));
    free(path);
    return journal;
}

bool vb_extend_journal(FILE *journal, const struct vb_plan *plan, const struct vb_planned_run *run)
{
    if (vb_write_outcome(run, plan->seconds, journal) && fflush(journal) == 0 &&
        fdatasync(fileno(journal)) == 0)
        return true;
    vb_complain("cannot write '%s/journal.jsonl': %s", plan->options->folder, strerror(errno));
    return false;
}
