#include "cli/cli.h"
#include "cli/run_coverage.h"
#include "regress/invocation.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

static const struct vb_cli_command run_command;

struct request {
    struct vb_run_options run;
    const char **settings;
    struct vb_run_coverage coverage;
    const char *step_log_path;
    const char *timeline_path;
    bool format_given;
    bool dut_given;
    bool trace;
    bool json;
    bool help;
};

static const struct option options[] = {
    {"seed", required_argument, NULL, 'S'},
    {"format", required_argument, NULL, 'F'},
    {"dut", required_argument, NULL, 'D'},
    {"set", required_argument, NULL, 'K'},
    {"waves", required_argument, NULL, 'W'},
    {"waves-from", required_argument, NULL, 'w'},
    {"step-log", required_argument, NULL, 'L'},
    {"pcap", required_argument, NULL, 'P'},
    {"timeline", required_argument, NULL, 'I'},
    {"trace", no_argument, NULL, 'T'},
    {"json", no_argument, NULL, 'J'},
    {"coverage", required_argument, NULL, 'C'},
    {"against", required_argument, NULL, 'A'},
    {"hits", no_argument, NULL, 'H'},
    {"collect", required_argument, NULL, 'c'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static void take_option(struct request *request, int option)
{
    switch (option) {
    case 'S':
        request->run.seed = vb_parse_number("--seed", optarg, 0, UINT64_MAX);
        break;
    case 'F':
        request->run.format = vb_parse_format(optarg);
        request->format_given = true;
        break;
    case 'D':
        request->run.dut = vb_parse_dut(optarg);
        request->dut_given = true;
        break;
    case 'K':
        request->settings[request->run.setting_count++] = optarg;
        break;
    case 'W':
        request->run.waves_path = optarg;
        break;
    case 'w':
        request->run.waves_from_cycle =
            vb_parse_number("--waves-from", optarg, 0, INT64_MAX / 1000);
        break;
    case 'L':
        request->step_log_path = optarg;
        break;
    case 'I':
        request->timeline_path = optarg;
        break;
    case 'P':
        request->run.pcap_path = optarg;
        break;
    case 'C':
        request->coverage.path = optarg;
        break;
    case 'A':
        request->coverage.baseline_path = optarg;
        break;
    case 'c':
        request->coverage.collect = optarg;
        break;
    case 'H':
        request->coverage.wants_hits = true;
        break;
    case 'T':
        request->trace = true;
        break;
    case 'J':
        request->json = true;
        break;
    default:
        request->help = true;
    }
}

static void print_knob_value(const struct vb_knob *knob, uint64_t value)
{
    if (knob->value_name != NULL && knob->value_name((unsigned)value) != NULL)
        fputs(knob->value_name((unsigned)value), stdout);
    else
        printf("%" PRIu64, value);
}

static void print_knobs(const char *whose, const struct vb_knob *knobs)
{
    printf("\nKnobs of %s:\n", whose);
    for (const struct vb_knob *knob = knobs; knob->name != NULL; knob++) {
        printf("  %-20s %s\n", knob->name, knob->help);
        if (knob->check_text != NULL)
            continue;
        printf("  %-20s ", "");
        print_knob_value(knob, knob->min);
        for (uint64_t value = knob->min + 1; knob->value_name != NULL && value < knob->max;
             value++) {
            fputs(", ", stdout);
            print_knob_value(knob, value);
        }
        fputs(knob->value_name != NULL ? " or " : " to ", stdout);
        print_knob_value(knob, knob->max);
        fputs(knob->preset_up_to > knob->preset ? "; by default drawn from " : "; by default ",
              stdout);
        print_knob_value(knob, knob->preset);
        if (knob->preset_up_to > knob->preset) {
            fputs(" to ", stdout);
            print_knob_value(knob, knob->preset_up_to);
        }
        putchar('\n');
    }
}

static void print_help(const struct vb_test *test)
{
    vb_print_usage(&run_command);
    print_knobs("every test", vb_common_knobs);
    if (test != NULL && test->knobs != NULL)
        print_knobs(test->name, test->knobs);
}

static void print_as_json(const struct vb_invocation *invocation,
                          const struct vb_run_result *result, const char *reproduce,
                          json_t *coverage)
{
    json_t *object =
        json_pack("{s:s, s:s, s:s, s:s}", "test", invocation->test, "format", invocation->format,
                  "dut", invocation->dut, "status", result->passed ? "pass" : "fail");

    json_object_set_new(object, "cycles", json_integer((json_int_t)result->cycles));
    json_object_set_new(object, "requests", json_integer((json_int_t)result->requests));
    json_object_set_new(object, "completions", json_integer((json_int_t)result->completions));
    if (result->hostile_inputs > 0)
        json_object_set_new(object, "hostile_inputs",
                            json_integer((json_int_t)result->hostile_inputs));
    json_object_set_new(object, "digest", json_sprintf("%016" PRIx64, result->digest));
    json_object_set_new(object, "seconds", json_real(result->seconds));
    if (!result->passed)
        json_object_set_new(object, "failure", vb_failure_as_json(&result->failure, reproduce));
    if (coverage != NULL)
        json_object_set(object, "coverage", coverage);

    /* Jansson's integers are signed, and would not hold the upper half of the seeds. */
    printf("{\"seed\": %" PRIu64 ", ", invocation->seed);
    vb_print_json(object, JSON_EMBED);
    puts("}");
}

static void print_as_text(const struct vb_invocation *invocation,
                          const struct vb_run_result *result, const char *reproduce,
                          const json_t *coverage)
{
    printf("%s %s, %s, %s, seed %" PRIu64 ": ", result->passed ? "PASS" : "FAIL", invocation->test,
           invocation->format, invocation->dut, invocation->seed);
    if (!result->passed) {
        vb_print_failure(&result->failure, reproduce);
        return;
    }
    if (result->hostile_inputs > 0)
        printf("%" PRIu64 " hostile inputs, ", result->hostile_inputs);
    printf("%" PRIu64 " cycles, %" PRIu64 " requests, %" PRIu64 " completions, digest %016" PRIx64
           ", %.2f s\n",
           result->cycles, result->requests, result->completions, result->digest, result->seconds);
    if (coverage != NULL)
        vb_print_run_coverage(coverage);
}

static void report(struct request *request, const struct vb_run_result *result)
{
    const struct vb_invocation invocation = {
        .program = program_invocation_name,
        .test = request->run.test->name,
        .seed = request->run.seed,
        .format = vb_format_option(request->run.format),
        .dut = vb_dut_name(request->run.dut),
        .settings = request->run.settings,
        .setting_count = request->run.setting_count,
    };
    char *reproduce = vb_invocation_line(&invocation);
    json_t *coverage = result->passed
                           ? vb_keep_run_coverage(&request->coverage, &invocation, result->cycles)
                           : NULL;

    if (request->json)
        print_as_json(&invocation, result, reproduce, coverage);
    else
        print_as_text(&invocation, result, reproduce, coverage);
    json_decref(coverage);
    free(reproduce);
}

/* Each line is written at once, so that a run that crashes leaves all that it has done. */
static FILE *open_log(const char *path)
{
    if (path == NULL)
        return NULL;
    FILE *log = fopen(path, "we");

    if (log == NULL)
        VB_REFUSE("cannot write %s: %s", path, strerror(errno));
    setlinebuf(log);
    return log;
}

static void close_log(FILE *log, const char *path)
{
    if (log != NULL && (ferror(log) || fclose(log) != 0))
        VB_REFUSE("%s was not written whole", path);
}

static enum vb_verdict carry_out(struct request *request)
{
    struct vb_run_options *run = &request->run;
    struct vb_run_result result;
    struct vb_sim_error error;

    if (run->test == NULL)
        VB_REFUSE("run needs the name of a test: see 'verbatim list'");
    if (run->test->formats == 0)
        VB_REFUSE("%s runs on none of the formats of this build", run->test->name);
    if (request->coverage.wants_hits && !request->json)
        VB_REFUSE("--hits needs --json");
    if (run->waves_from_cycle > 0 && run->waves_path == NULL)
        VB_REFUSE("--waves-from needs --waves");
    if (!request->format_given)
        run->format = (enum vb_format)(ffs((int)run->test->formats) - 1);
    if (!request->dut_given)
        run->dut = run->test->model_only ? VB_DUT_MODEL : VB_DUT_LOCKSTEP;
    if (request->trace)
        run->trace = request->json ? stderr : stdout;
    run->step_log = open_log(request->step_log_path);
    run->timeline = open_log(request->timeline_path);
    run->settings = request->settings;
    vb_begin_run_coverage(&request->coverage, run->waves_path != NULL);
    run->bin_hits = request->coverage.bin_hits;

    if (!vb_run_test(run, &result, &error))
        VB_REFUSE("%s", error.message);
    close_log(run->step_log, request->step_log_path);
    close_log(run->timeline, request->timeline_path);
    report(request, &result);
    return result.passed ? VB_PASSED : VB_FAILED;
}

static enum vb_verdict run(int argc, char **argv)
{
    struct request request = {
        .run.seed = 1,
        .settings = vb_allocated(calloc((size_t)argc, sizeof *request.settings)),
    };
    enum vb_verdict verdict = VB_PASSED;

    for (int option; (option = vb_next_option(argc, argv, ":h", options)) != -1;)
        take_option(&request, option);
    const char *name = vb_take_operand(argc, argv);
    request.run.test = name != NULL ? vb_parse_test(name) : NULL;

    if (request.help)
        print_help(request.run.test);
    else
        verdict = carry_out(&request);
    vb_free_run_coverage(&request.coverage);
    free(request.settings);
    return verdict;
}

static const struct vb_cli_command run_command = {
    .name = "run",
    .summary = "Run one test",
    .usage = "TEST [OPTION...]\n\n"
             "  --seed N          0 to 2^64 - 1; by default 1\n"
             "  --format F        the ring format; by default the test's first\n"
             "  --dut D           lockstep (the default), model or rtl\n"
             "  --set KNOB=VALUE  may be repeated; 'verbatim run TEST --help' adds a test's knobs\n"
             "  --waves FILE      write the RTL's waves as FST, and a GTKWave save file beside it\n"
             "  --waves-from N    start the waves at this cycle\n"
             "  --step-log FILE   list the steps taken, from which the knob steps can choose\n"
             "  --timeline FILE   write the life of each request as a trace that Perfetto opens\n"
             "  --pcap FILE       capture the frames\n"
             "  --coverage FILE   if the run passes, write its coverage\n"
             "  --against PATH    list the points that the run adds to this coverage\n"
             "  --collect LEVEL   bins, lines or toggles; by default all that the program can\n"
             "  --hits            with --json, add the coverage in the form that regress collects\n"
             "  --trace           log doorbells, WQEs, packets and CQEs (with --json, to stderr)\n"
             "  --json            print the result as one object\n",
    .main = run,
};
VB_REGISTER_COMMAND(run_command);
