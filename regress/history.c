#include "regress/history.h"

#include "regress/embed.h"
#include "regress/files.h"
#include "regress/json.h"

#include <inttypes.h>
#include <sqlite3.h>
#include <stdarg.h>

enum { VERSION = 1, BUSY_MILLISECONDS = 60000, NIGHTS_PLOTTED = 60 };

VB_EMBED(vb_history_schema, "regress/history.sql");

/* After the first error, nothing more is done. */
static void check(struct vb_history *history, bool succeeded)
{
    if (!succeeded && !history->failed)
        vb_complain("cannot use the history '%s': %s", history->path,
                    sqlite3_errmsg(history->database));
    history->failed |= !succeeded;
}

static void execute(struct vb_history *history, const char *sql)
{
    check(history, !history->failed && sqlite3_exec(history->database, sql, 0, 0, 0) == SQLITE_OK);
}

static void bind_value(sqlite3_stmt *statement, int place, json_t *value)
{
    if (json_is_string(value))
        sqlite3_bind_text(statement, place, json_string_value(value), -1, SQLITE_STATIC);
    else if (json_is_integer(value))
        sqlite3_bind_int64(statement, place, json_integer_value(value));
    else if (json_is_real(value))
        sqlite3_bind_double(statement, place, json_real_value(value));
}

static json_t *row_of(sqlite3_stmt *statement)
{
    json_t *row = vb_allocated(json_object());

    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        const char *name = sqlite3_column_name(statement, i);
        int type = sqlite3_column_type(statement, i);
        if (type == SQLITE_INTEGER)
            json_object_set_new(row, name, json_integer(sqlite3_column_int64(statement, i)));
        else if (type == SQLITE_FLOAT)
            json_object_set_new(row, name, json_real(sqlite3_column_double(statement, i)));
        else if (type == SQLITE_TEXT)
            json_object_set_new(row, name, json_string((char *)sqlite3_column_text(statement, i)));
    }
    return row;
}

/* Returns the rows as objects. ?1 is this regression; ?2 and so on are an array for json_pack. */
static json_t *query(struct vb_history *history, const char *sql, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *values = vb_allocated(json_vpack_ex(NULL, 0, format, arguments));
    va_end(arguments);

    json_t *rows = vb_allocated(json_array());
    sqlite3_stmt *statement = NULL;
    int status = SQLITE_ERROR;
    if (!history->failed &&
        sqlite3_prepare_v2(history->database, sql, -1, &statement, NULL) == SQLITE_OK) {
        sqlite3_bind_int64(statement, 1, history->id);
        for (size_t i = 0; i < json_array_size(values); i++)
            bind_value(statement, (int)i + 2, json_array_get(values, i));
        while ((status = sqlite3_step(statement)) == SQLITE_ROW)
            json_array_append_new(rows, row_of(statement));
    }
    check(history, status == SQLITE_DONE);
    sqlite3_finalize(statement);
    json_decref(values);
    return rows;
}

/* These two drop the rest of the rows. The first gives NULL if there is none. */
static json_t *first_of(json_t *rows)
{
    json_t *row = json_incref(json_array_get(rows, 0));

    json_decref(rows);
    return row;
}

static int64_t number_of(json_t *rows, const char *column)
{
    int64_t number = (int64_t)vb_number_at(json_array_get(rows, 0), column);

    json_decref(rows);
    return number;
}

static void check_version(struct vb_history *history)
{
    int64_t version = number_of(query(history, "PRAGMA user_version", "[]"), "user_version");

    if (number_of(query(history, "SELECT count(*) n FROM sqlite_master", "[]"), "n") == 0) {
        execute(history, vb_history_schema);
    } else if (version != VERSION) {
        vb_complain("'%s' is not a history of version %d: move it, or give another with --history",
                    history->path, VERSION);
        history->failed = true;
    }
}

bool vb_open_history(struct vb_history *history, const struct vb_regress_options *options)
{
    *history = (struct vb_history){.path = options->history != NULL
                                               ? vb_text("%s", options->history)
                                               : vb_text("%s/history.sqlite", options->folder)};
    /* SQLite gives some relative names, such as :memory:, a meaning of its own. */
    char *file = vb_text("%s%s", history->path[0] == '/' ? "" : "./", history->path);
    char *folder = vb_text("%.*s", (int)(strrchr(file, '/') - file), file);

    vb_make_folders(folder);
    free(folder);
    check(history, sqlite3_open(file, &history->database) == SQLITE_OK);
    free(file);
    sqlite3_busy_timeout(history->database, BUSY_MILLISECONDS);
    execute(history, "PRAGMA foreign_keys = ON; BEGIN IMMEDIATE");
    check_version(history);
    execute(history, "COMMIT");
    return !history->failed;
}

void vb_close_history(struct vb_history *history)
{
    sqlite3_close(history->database);
    free(history->path);
}

/* A build that lacks formats has a past of its own. The caller frees it. */
static char *narrowing_of(const struct vb_plan *plan)
{
    char *options = vb_narrowing(&plan->selection);

    if (plan->options->simulator.formats_left_out == 0)
        return options;
    char *narrowing = vb_text("%s FORMATS='%s'", options, vb_build.formats);
    free(options);
    return narrowing;
}

static void record_regression(struct vb_history *history, const struct vb_plan *plan)
{
    const struct vb_selection *selection = &plan->selection;
    char *digest = vb_text("%016" PRIx64 "%016" PRIx64, plan->build_digest, plan->runs_digest);
    char *narrowing = narrowing_of(plan);
    json_t *earlier =
        first_of(query(history,
                       "DELETE FROM regressions WHERE ?2 AND id = (SELECT max(id) "
                       "FROM regressions WHERE (digest, dut, selection) = (?3, ?4, ?5))"
                       " RETURNING id, finished",
                       "[isss]", plan->options->resume, digest, selection->dut, narrowing));

    json_decref(query(history,
                      "INSERT INTO regressions VALUES (?2, coalesce(?3, datetime()), "
                      "?4, ?5, ?6, ?7, ?8, ?9)",
                      "[O?O?ssssos]", json_object_get(earlier, "id"),
                      json_object_get(earlier, "finished"), vb_build.commit, selection->suite,
                      selection->dut, narrowing, json_sprintf("%" PRIu64, selection->seed),
                      digest));
    history->id = sqlite3_last_insert_rowid(history->database);
    json_decref(earlier);
    free(narrowing);
    free(digest);
}

static void record_test(struct vb_history *history, const struct vb_planned_run *first,
                        const struct vb_planned_run *end)
{
    const char *test = first->invocation.test;
    const char *configuration = vb_build.configurations[first->configuration];
    json_int_t passed = 0;

    for (const struct vb_planned_run *run = first; run < end; run++) {
        passed += run->outcome == VB_OUTCOME_PASS;
        if (vb_has_failed(run))
            json_decref(query(history, "INSERT OR IGNORE INTO failures VALUES (?1, ?2, ?3, ?4)",
                              "[oss]", vb_json_text(vb_signature(run)), test, configuration));
    }
    json_decref(query(history, "INSERT INTO tests VALUES (?1, ?2, ?3, ?4, ?5)", "[ssII]", test,
                      configuration, (json_int_t)(end - first), passed));
}

void vb_record_runs(struct vb_history *history, const struct vb_plan *plan)
{
    execute(history, "BEGIN IMMEDIATE");
    record_regression(history, plan);
    for (size_t first = 0; first < plan->run_count; first = vb_end_of_test(plan, first))
        record_test(history, &plan->runs[first], &plan->runs[vb_end_of_test(plan, first)]);
    execute(history, "COMMIT");
}

/* What passed on the model alone, or in a smaller suite, says little of this one. */
#define WITH_ALIKE                                                                                 \
    "WITH alike AS (SELECT other.* FROM regressions other JOIN regressions own USING (suite, dut)" \
    " WHERE own.id = ?1 AND other.id <= ?1) "
#define WHEN "SELECT commit_id 'commit', finished FROM alike "
#define SAME_SELECTION "selection = (SELECT selection FROM regressions WHERE id = ?1) "

static void date_group(struct vb_history *history, const struct vb_failure_group *group)
{
    json_t *last_pass = first_of(query(
        history,
        WITH_ALIKE WHEN "WHERE (selection = '' OR " SAME_SELECTION ") AND NOT EXISTS ("
                        "SELECT 1 FROM failures f LEFT JOIN tests t ON t.regression = alike.id AND "
                        "(t.test, t.configuration) = (f.test, f.configuration) WHERE "
                        "(f.regression, signature) = (?1, ?2) AND (runs IS NULL OR passed < runs)) "
                        "ORDER BY id DESC LIMIT 1",
        "[s]", group->signature));
    json_t *first_seen =
        first_of(query(history,
                       WITH_ALIKE WHEN "JOIN failures ON regression = id WHERE "
                                       "signature = ?2 AND id < ?1 ORDER BY id LIMIT 1",
                       "[s]", group->signature));

    json_object_set_new(group->findings, "last_passed", last_pass);
    json_object_set_new(group->findings, "first_seen", first_seen);
}

/* A signature may be absent only because its tests did not run, or failed earlier in another way.
 */
static void add_absent(struct vb_history *history, const struct vb_plan *plan,
                       struct vb_triage *triage, const char *signature, const char *ticket)
{
    json_t *last_seen = first_of(
        query(history,
              "SELECT commit_id 'commit', finished, "
              "sum(runs IS NULL OR passed < runs OR (suite, dut) != (?3, ?4)) doubts "
              "FROM regressions JOIN failures f ON f.regression = id LEFT JOIN tests t ON "
              "t.regression = ?1 AND (t.test, t.configuration) = (f.test, f.configuration) "
              "WHERE signature = ?2 AND id < ?1 GROUP BY id "
              "ORDER BY (suite, dut) = (?3, ?4) DESC, id DESC LIMIT 1",
              "[sss]", signature, plan->selection.suite, plan->selection.dut));
    char *narrowing = narrowing_of(plan);
    bool is_fixed = last_seen != NULL
                        ? vb_number_at(last_seen, "doubts") == 0
                        : narrowing[0] == '\0' && vb_tally_plan(plan).passed == plan->run_count;

    json_object_del(last_seen, "doubts");
    json_array_append_new(triage->absent,
                          json_pack("{s:s, s:s, s:s*, s:o*}", "signature", signature, "status",
                                    is_fixed ? "fixed" : "not seen", "ticket", ticket, "last_seen",
                                    last_seen));
    free(narrowing);
}

void vb_consult_history(struct vb_history *history, const struct vb_plan *plan,
                        struct vb_triage *triage)
{
    json_t *listed = vb_allocated(json_object());
    json_t *gone = query(history,
                         WITH_ALIKE "SELECT signature FROM failures WHERE regression = (SELECT "
                                    "max(id) FROM alike WHERE id < ?1 AND " SAME_SELECTION ") "
                                    "EXCEPT SELECT signature FROM failures WHERE regression = ?1",
                         "[]");

    for (size_t i = 0; i < triage->group_count; i++)
        date_group(history, &triage->groups[i]);
    for (size_t i = 0; i < triage->known_count; i++) {
        const struct vb_known_failure *known = &triage->known[i];
        if (!known->was_seen)
            add_absent(history, plan, triage, known->signature, known->ticket);
        json_object_set_new(listed, known->signature, json_true());
    }
    for (size_t i = 0; i < json_array_size(gone); i++) {
        const char *signature = vb_word_at(json_array_get(gone, i), "signature");
        if (json_object_get(listed, signature) == NULL)
            add_absent(history, plan, triage, signature, NULL);
    }
    json_decref(gone);
    json_decref(listed);
}

static void record_figure(struct vb_history *history, const char *topic, const char *name,
                          double value)
{
    json_decref(
        query(history, "INSERT INTO figures VALUES (?1, ?2, ?3, ?4)", "[ssf]", topic, name, value));
}

static void record_coverage(struct vb_history *history, json_t *coverage)
{
    char *topic = vb_text("coverage_of_%s", vb_word_at(coverage, "configuration"));
    const char *kind;
    json_t *figures;

    json_object_foreach(json_object_get(coverage, "kinds"), kind, figures)
    {
        record_figure(history, topic, kind,
                      json_number_value(json_object_get(figures, "percent_with_waivers")));
    }
    free(topic);
}

void vb_record_figures(struct vb_history *history, json_t *results)
{
    json_t *coverage = json_object_get(results, "coverage");
    json_t *performance = json_object_get(results, "performance");
    double runs = (double)json_array_size(json_object_get(results, "runs"));
    const char *key;
    json_t *value;

    execute(history, "BEGIN IMMEDIATE");
    record_figure(history, "pass_rate", "all runs",
                  100 * (double)vb_number_at(results, "passed") / runs);
    for (size_t i = 0; i < json_array_size(coverage); i++)
        record_coverage(history, json_array_get(coverage, i));
    json_object_foreach(json_object_get(performance, "figures"), key, value)
    {
        record_figure(history, key, vb_word_at(performance, "configuration"),
                      json_number_value(value));
    }
    execute(history, "COMMIT");
}

json_t *vb_read_trends(struct vb_history *history)
{
    json_t *nights = query(history,
                           WITH_ALIKE "SELECT * FROM (SELECT id, commit_id 'commit', finished FROM "
                                      "alike WHERE " SAME_SELECTION "ORDER BY id DESC LIMIT ?2) "
                                      "ORDER BY id",
                           "[i]", NIGHTS_PLOTTED);

    for (size_t i = 0; i < json_array_size(nights); i++) {
        json_t *night = json_array_get(nights, i);
        json_object_set_new(night, "figures",
                            query(history,
                                  "SELECT topic, name, value FROM figures WHERE regression = ?2 "
                                  "ORDER BY rowid",
                                  "[O]", json_object_get(night, "id")));
    }
    return nights;
}
