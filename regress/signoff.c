#include "regress/signoff.h"

#include "regress/evidence.h"
#include "regress/json.h"
#include "regress/triage.h"

struct evidence {
    json_t *results;
    json_t *pieces; /* see vb_load_evidence */
    const char *configuration;
    json_t *tallies; /* of its runs, as {test: {"format peer": {format, peer, runs, passed}}} */
};

#define LACK(list, ...) json_array_append_new(list, vb_json_text(vb_text(__VA_ARGS__)))

static bool says(const json_t *object, const char *key, const char *text)
{
    return strcmp(vb_word_at(object, key), text) == 0;
}

static bool lists(const json_t *object, const char *key, const char *text)
{
    const json_t *list = json_object_get(object, key);

    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *item = json_string_value(json_array_get(list, i));
        if (item != NULL && strcmp(item, text) == 0)
            return true;
    }
    return false;
}

static json_t *tally_runs(json_t *results, const char *configuration)
{
    json_t *runs = json_object_get(results, "runs");
    json_t *tallies = vb_allocated(json_object());

    for (size_t i = 0; i < json_array_size(runs); i++) {
        json_t *run = json_array_get(runs, i);
        const char *format = vb_word_at(run, "format");
        const char *peer = vb_word_at(run, "peer");
        if (!says(run, "configuration", configuration))
            continue;
        char *pairing =
            strcmp(format, peer) == 0 ? vb_text("%s", format) : vb_text("%s+%s", format, peer);
        json_t *tally = vb_object_at(vb_object_at(tallies, vb_word_at(run, "test")), pairing);
        json_object_set_new(tally, "format", json_string(format));
        json_object_set_new(tally, "peer", json_string(peer));
        vb_add_one(tally, "runs");
        if (says(run, "status", "pass"))
            vb_add_one(tally, "passed");
        free(pairing);
    }
    return tallies;
}

static void check_commits(const struct evidence *evidence, json_t *obstacles)
{
    const char *commit = vb_word_at(evidence->results, "commit");
    const char *kind;
    json_t *piece;

    if (strchr(commit, '+') != NULL)
        LACK(obstacles, "it ran on a tree with local changes: commit them, and run it again");
    else if (commit[0] == '\0' || commit[strspn(commit, "0123456789abcdef")] != '\0')
        LACK(obstacles, "its commit is not known");
    json_object_foreach(evidence->pieces, kind, piece)
    {
        if (vb_text_at(piece, "unusable") != NULL)
            LACK(obstacles, "the evidence of %s is unusable: %s", kind,
                 vb_word_at(piece, "unusable"));
        else if (!says(piece, "commit", commit))
            LACK(obstacles, "the evidence of %s is of another commit, %s", kind,
                 vb_word_at(piece, "commit"));
    }
}

static json_t *find_obstacles(const struct evidence *evidence)
{
    json_t *results = evidence->results;
    json_t *signoff = json_object_get(results, "signoff");
    json_t *obstacles = vb_allocated(json_array());

    if (!says(results, "suite", vb_word_at(signoff, "suite")))
        LACK(obstacles, "this is the %s suite, and the gates are for the %s suite",
             vb_word_at(results, "suite"), vb_word_at(signoff, "suite"));
    if (!says(results, "dut", "lockstep"))
        LACK(obstacles, "it ran with --dut %s, not in lockstep", vb_word_at(results, "dut"));
    if (!says(results, "shard", "1/1"))
        LACK(obstacles, "it is only shard %s: merge the shards", vb_word_at(results, "shard"));
    if (vb_text_at(results, "only_test") != NULL)
        LACK(obstacles, "it ran only the test %s", vb_word_at(results, "only_test"));
    if (vb_number_at(results, "seeds") > 0)
        LACK(obstacles, "--seeds took the place of the testplan's counts");
    if (vb_number_at(results, "lost") > 0)
        LACK(obstacles, "runs were lost on the farm: --resume does them");
    if (json_object_size(evidence->tallies) == 0)
        LACK(obstacles, "it has no run of the configuration %s", evidence->configuration);
    const char *bench = vb_text_at(json_object_get(results, "performance"), "failure");
    if (bench != NULL)
        LACK(obstacles, "the bench failed: %.*s", (int)strcspn(bench, "\n"), bench);
    check_commits(evidence, obstacles);
    return obstacles;
}

/* Rounded down, so that a shortfall never reads as enough. */
static double percent_of(uint64_t part, uint64_t whole)
{
    uint64_t thousandths = whole > 0 ? 1000 * part / whole : 0;

    return (double)thousandths / 10;
}

struct pass_count {
    uint64_t runs;
    uint64_t passed;
};

/* A test that never passes must not hide among the others of its testpoint. */
static void count_test(const struct evidence *evidence, json_t *point, const char *test,
                       struct pass_count *count, json_t *missing)
{
    uint64_t runs_before = count->runs;
    const char *pairing;
    json_t *tally;

    json_object_foreach(json_object_get(evidence->tallies, test), pairing, tally)
    {
        if (!lists(point, "formats", vb_word_at(tally, "format")) ||
            !lists(point, "formats", vb_word_at(tally, "peer")))
            continue;
        count->runs += vb_number_at(tally, "runs");
        count->passed += vb_number_at(tally, "passed");
        if (vb_number_at(tally, "passed") == 0)
            LACK(missing, "testpoint %s: %s never passed on %s", vb_word_at(point, "name"), test,
                 pairing);
    }
    if (count->runs == runs_before)
        LACK(missing, "testpoint %s: %s did not run", vb_word_at(point, "name"), test);
}

static void check_testpoint(const struct evidence *evidence, json_t *gate, json_t *point,
                            json_t *missing)
{
    json_t *tests = json_object_get(point, "tests");
    uint64_t needed = vb_number_at(gate, "pass_rate");
    struct pass_count count = {0};

    for (size_t i = 0; i < json_array_size(tests); i++) {
        const char *test = json_string_value(json_array_get(tests, i));
        count_test(evidence, point, test != NULL ? test : "", &count, missing);
    }
    if (100 * count.passed < needed * count.runs)
        LACK(missing, "testpoint %s: %ju of %ju runs passed (%.1f%%), and %ju%% must",
             vb_word_at(point, "name"), (uintmax_t)count.passed, (uintmax_t)count.runs,
             percent_of(count.passed, count.runs), (uintmax_t)needed);
}

static void check_testpoints(const struct evidence *evidence, json_t *gate, json_t *missing)
{
    json_t *points = json_object_get(evidence->results, "testpoints");
    size_t checked = 0;

    for (size_t i = 0; i < json_array_size(points); i++) {
        json_t *point = json_array_get(points, i);
        /* The names of the stages sort in their order. */
        if (strcmp(vb_word_at(point, "stage"), vb_word_at(gate, "stage")) <= 0 &&
            lists(point, "configurations", evidence->configuration)) {
            check_testpoint(evidence, gate, point, missing);
            checked++;
        }
    }
    if (checked == 0)
        LACK(missing, "no testpoint is of this stage or an earlier one");
}

/* A fault that shows only with other cache sizes is still one of the design, so all groups count.
 */
static void check_tickets(const struct evidence *evidence, json_t *gate, json_t *missing)
{
    json_t *groups = json_object_get(evidence->results, "failure_groups");

    if (!json_is_true(json_object_get(gate, "tickets")))
        return;
    for (size_t i = 0; i < json_array_size(groups); i++) {
        json_t *group = json_array_get(groups, i);
        if (vb_text_at(group, "ticket") == NULL)
            LACK(missing, "failure group %zu has no ticket: %s", i + 1,
                 vb_word_at(group, "signature"));
        else if (vb_has_expired(vb_word_at(group, "expires")))
            LACK(missing, "failure group %zu: ticket %s expired on %s", i + 1,
                 vb_word_at(group, "ticket"), vb_word_at(group, "expires"));
    }
}

static void check_kind(json_t *gate, const char *kind, json_t *figures, json_t *missing)
{
    uint64_t needed = vb_number_at(json_object_get(gate, "coverage"), kind);
    uint64_t points = vb_number_at(figures, "points");
    uint64_t covered = vb_number_at(figures, "covered");
    uint64_t waived = vb_number_at(figures, "waived");
    uint64_t holes = points - waived - covered;

    if (points == 0) {
        LACK(missing, "%s coverage was not collected", kind);
        return;
    }
    if (covered == 0 || 100 * covered < needed * (points - waived))
        LACK(missing, "%s coverage is %.1f%%, with %ju hole%s, and must be %ju%%", kind,
             percent_of(covered, points - waived), (uintmax_t)holes, holes == 1 ? "" : "s",
             (uintmax_t)needed);
    if (json_object_get(gate, "waivers") && 100 * waived > vb_number_at(gate, "waivers") * points)
        LACK(missing, "%s coverage has %ju of %ju points waived, and may have %ju%%", kind,
             (uintmax_t)waived, (uintmax_t)points, (uintmax_t)vb_number_at(gate, "waivers"));
}

static void check_coverage(const struct evidence *evidence, json_t *gate, json_t *missing)
{
    json_t *all = json_object_get(evidence->results, "coverage");
    json_t *coverage = NULL;
    const char *kind;
    json_t *needed;

    for (size_t i = 0; i < json_array_size(all); i++) {
        if (says(json_array_get(all, i), "configuration", evidence->configuration))
            coverage = json_array_get(all, i);
    }

    json_t *kinds = json_object_get(coverage, "kinds");
    size_t stale = json_array_size(json_object_get(coverage, "stale_waivers"));
    /* One that matches a covered point gives a reason that is not true. */
    if (stale > 0 && json_object_get(gate, "waivers"))
        LACK(missing, "stale waivers: %zu", stale);
    json_object_foreach(json_object_get(gate, "coverage"), kind, needed)
    {
        check_kind(gate, kind, json_object_get(kinds, kind), missing);
    }
}

/* Returns NULL, and says what is missing, unless it passed for the formats of the regression. */
static json_t *passed_piece(const struct evidence *evidence, const char *kind, json_t *missing)
{
    json_t *piece = json_object_get(evidence->pieces, kind);
    const char *configuration = vb_text_at(piece, "configuration");

    if (piece == NULL)
        LACK(missing, "there is no evidence of %s", kind);
    else if (!says(piece, "status", "pass"))
        LACK(missing, "%s did not pass", kind);
    else if (!json_equal(json_object_get(piece, "formats"),
                         json_object_get(evidence->results, "formats")))
        LACK(missing, "the evidence of %s is for other formats", kind);
    else if (configuration != NULL && strcmp(configuration, evidence->configuration) != 0)
        LACK(missing, "the evidence of %s is for the configuration %s", kind, configuration);
    else
        return piece;
    return NULL;
}

static void check_plain_checks(const struct evidence *evidence, json_t *gate, json_t *missing)
{
    for (const char *const *kind = vb_plain_checks; *kind != NULL; kind++) {
        if (lists(gate, "checks", *kind))
            passed_piece(evidence, *kind, missing);
    }
}

static void check_share(json_t *demands, json_t *total, const char *key, const char *what,
                        json_t *missing)
{
    uint64_t part = vb_number_at(total, key), whole = vb_number_at(total, "not_equivalent");

    if (whole == 0 || 100 * part < vb_number_at(demands, key) * whole)
        LACK(missing, "%ju of %ju mutants were %s (%.1f%%), and %ju%% must be", (uintmax_t)part,
             (uintmax_t)whole, what, percent_of(part, whole),
             (uintmax_t)vb_number_at(demands, key));
}

static void check_mutation(const struct evidence *evidence, json_t *gate, json_t *missing)
{
    json_t *demands = json_object_get(gate, "mutation");
    json_t *piece = demands != NULL ? passed_piece(evidence, "mutation", missing) : NULL;
    json_t *total = json_object_get(piece, "total");

    if (piece == NULL)
        return;
    if (vb_number_at(total, "mutants") < vb_number_at(demands, "mutants"))
        LACK(missing, "the sample has %ju mutants, and must have %ju",
             (uintmax_t)vb_number_at(total, "mutants"),
             (uintmax_t)vb_number_at(demands, "mutants"));
    check_share(demands, total, "caught", "caught", missing);
    check_share(demands, total, "caught_without_lockstep", "caught without lockstep", missing);
}

static void check_soak(const struct evidence *evidence, json_t *gate, json_t *missing)
{
    uint64_t needed = vb_number_at(gate, "soak");
    json_t *soak = needed > 0 ? passed_piece(evidence, "soak", missing) : NULL;
    json_t *runs = json_object_get(soak, "runs");
    json_t *seeds = vb_allocated(json_object());

    for (size_t i = 0; i < json_array_size(runs); i++) {
        json_t *run = json_array_get(runs, i);
        if (says(run, "test", "random") && says(run, "dut", "lockstep") &&
            says(run, "configuration", evidence->configuration))
            json_object_set_new(seeds, vb_word_at(run, "seed"), json_true());
    }
    runs = json_object_get(evidence->results, "runs");
    for (size_t i = 0; i < json_array_size(runs); i++) {
        if (says(json_array_get(runs, i), "test", "random"))
            json_object_del(seeds, vb_word_at(json_array_get(runs, i), "seed"));
    }
    if (soak != NULL && json_object_size(seeds) < needed)
        LACK(missing, "the soak ran random in lockstep on %zu fresh seeds, and must on %ju",
             json_object_size(seeds), (uintmax_t)needed);
    json_decref(seeds);
}

static bool is_whole_suite(json_t *results)
{
    return says(results, "dut", "lockstep") && says(results, "shard", "1/1") &&
           vb_text_at(results, "only_test") == NULL && vb_number_at(results, "seeds") == 0;
}

static void check_newest_verilator(const struct evidence *evidence, json_t *gate, json_t *missing)
{
    const char *least = vb_text_at(gate, "newest_verilator");
    json_t *smoke = least != NULL ? passed_piece(evidence, "newest_verilator", missing) : NULL;
    const char *tool = vb_word_at(json_object_get(smoke, "tools"), "verilator");

    if (smoke == NULL)
        return;
    if (!is_whole_suite(smoke))
        LACK(missing, "the evidence of newest_verilator is not a whole suite in lockstep");
    if (strtod(tool + strcspn(tool, "0123456789"), NULL) < strtod(least, NULL))
        LACK(missing, "the evidence of newest_verilator is from %s, not %s or later", tool, least);
}

/* Each kind of evidence that a gate can demand. */
static void (*const checks[])(const struct evidence *, json_t *gate, json_t *missing) = {
    check_testpoints, check_tickets, check_coverage,         check_plain_checks,
    check_mutation,   check_soak,    check_newest_verilator,
};

json_t *vb_judge_signoff(json_t *results, json_t *pieces, const char *configuration)
{
    struct evidence evidence = {results, pieces, configuration, tally_runs(results, configuration)};
    json_t *gates = json_object_get(json_object_get(results, "signoff"), "gates");
    json_t *obstacles = find_obstacles(&evidence);
    json_t *judged = json_array();
    json_t *verdict =
        vb_allocated(json_pack("{s:o, s:o}", "obstacles", obstacles, "gates", judged));
    bool is_met = json_array_size(obstacles) == 0;

    for (size_t i = 0; i < json_array_size(gates); i++) {
        json_t *gate = json_array_get(gates, i);
        json_t *missing = json_array();
        for (size_t check = 0; check < sizeof checks / sizeof *checks; check++)
            checks[check](&evidence, gate, missing);
        is_met &= json_array_size(missing) == 0;
        if (is_met)
            json_object_set(verdict, "reached", json_object_get(gate, "stage"));
        json_array_append_new(judged,
                              json_pack("{s:s, s:b, s:o}", "stage", vb_word_at(gate, "stage"),
                                        "is_met", is_met, "missing", missing));
    }
    json_decref(evidence.tallies);
    return verdict;
}

char *vb_configuration_text(json_t *results, const char *configuration)
{
    json_t *formats = json_object_get(results, "formats");
    char *text = NULL;
    size_t length;
    FILE *line = vb_allocated(open_memstream(&text, &length));

    fputs("formats", line);
    for (size_t i = 0; i < json_array_size(formats); i++) {
        if (json_is_string(json_array_get(formats, i)))
            fprintf(line, "%s %s", i > 0 ? "," : "", json_string_value(json_array_get(formats, i)));
    }
    fprintf(line, "; %s", vb_word_at(json_object_get(results, "configurations"), configuration));
    fclose(line);
    return vb_allocated(text);
}
