#include "cli/cli.h"
#include "cli/run_coverage.h"
#include "regress/build.h"
#include "sim/instruments.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

static const struct vb_cli_command regress_command;

enum { DEFAULT_QUEUE_LIMIT = 4 * 3600, DEFAULT_TRIAGE_LIMIT = 600 };

struct request {
    struct vb_regress_options options;
    bool merge;
    const char *job_result;
};

static const struct option long_options[] = {
    {"jobs", required_argument, NULL, 'j'},
    {"seed", required_argument, NULL, 'S'},
    {"dut", required_argument, NULL, 'D'},
    {"out", required_argument, NULL, 'O'},
    {"test", required_argument, NULL, 'T'},
    {"seeds", required_argument, NULL, 'N'},
    {"time-limit", required_argument, NULL, 'L'},
    {"testplan", required_argument, NULL, 'P'},
    {"config", required_argument, NULL, 'C'},
    {"no-code-coverage", no_argument, NULL, 'c'},
    {"resume", no_argument, NULL, 'R'},
    {"shard", required_argument, NULL, 'H'},
    {"merge", no_argument, NULL, 'M'},
    {"slurm", no_argument, NULL, 'U'},
    {"launcher", required_argument, NULL, 'A'},
    {"queue-limit", required_argument, NULL, 'Q'},
    {"known-failures", required_argument, NULL, 'K'},
    {"waivers", required_argument, NULL, 'W'},
    {"history", required_argument, NULL, 'Y'},
    {"triage-limit", required_argument, NULL, 'G'},
    {"build", no_argument, NULL, 'B'},
    {"job", required_argument, NULL, 'J'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static void take_shard(struct vb_selection *selection, char *text)
{
    char *slash = strchr(text, '/');

    if (slash == NULL)
        VB_REFUSE("--shard takes I/N, such as 2/8, not '%s'", text);
    *slash = '\0';
    selection->shards =
        (unsigned)vb_parse_number("the N of --shard I/N", slash + 1, 1, VB_MAX_RUNS);
    selection->shard =
        (unsigned)vb_parse_number("the I of --shard I/N", text, 1, selection->shards);
    *slash = '/';
}

static const char *parse_configuration(const char *name)
{
    for (unsigned i = 0; i < vb_build.configuration_count; i++) {
        if (strcmp(name, vb_build.configurations[i]) == 0)
            return name;
    }
    VB_REFUSE("unknown configuration '%s': see spec/config", name);
}

/* Returns false if the option is not one that decides the runs. */
static bool take_selection(struct vb_selection *selection, int option)
{
    switch (option) {
    case 'S':
        selection->seed = vb_parse_number("--seed", optarg, 0, UINT64_MAX);
        selection->has_seed = true;
        return true;
    case 'D':
        selection->dut = vb_dut_name(vb_parse_dut(optarg));
        return true;
    case 'T':
        if (selection->test != NULL)
            VB_REFUSE("--test takes one test: list several in a testplan of your own");
        selection->test = vb_parse_test(optarg)->name;
        return true;
    case 'N':
        selection->seeds = (unsigned)vb_parse_number("--seeds", optarg, 1, VB_MAX_SEEDS);
        return true;
    case 'L':
        selection->time_limit =
            (unsigned)vb_parse_number("--time-limit", optarg, 1, VB_MAX_TIME_LIMIT);
        return true;
    case 'P':
        selection->testplan = optarg;
        return true;
    case 'C':
        selection->configuration = parse_configuration(optarg);
        return true;
    case 'c':
        selection->no_code_coverage = 1;
        return true;
    case 'H':
        take_shard(selection, optarg);
        return true;
    default:
        return false;
    }
}

static _Noreturn void print_build(void)
{
    char *line = vb_build_line(vb_build.configuration);

    puts(line);
    free(line);
    exit(VB_PASSED);
}

static void take_option(struct request *request, int option)
{
    struct vb_regress_options *options = &request->options;

    switch (option) {
    case 'j':
        options->jobs = (unsigned)vb_parse_number("-j", optarg, 1, VB_MAX_JOBS);
        break;
    case 'O':
        options->folder = optarg;
        break;
    case 'R':
        options->resume = true;
        break;
    case 'M':
        request->merge = true;
        break;
    case 'U':
        options->slurm = true;
        break;
    case 'A':
        options->launcher = optarg;
        break;
    case 'Q':
        options->queue_limit =
            (unsigned)vb_parse_number("--queue-limit", optarg, 1, VB_MAX_TIME_LIMIT);
        break;
    case 'K':
        options->known_failures = optarg;
        break;
    case 'W':
        options->waivers = optarg;
        break;
    case 'Y':
        options->history = optarg;
        break;
    case 'G':
        options->triage_limit =
            (unsigned)vb_parse_number("--triage-limit", optarg, 0, VB_MAX_TIME_LIMIT);
        break;
    case 'J':
        request->job_result = optarg;
        break;
    case 'B':
        print_build();
    default:
        vb_print_usage(&regress_command);
        exit(VB_PASSED);
    }
}

static void take_operands(struct request *request, int argc, char **argv)
{
    struct vb_regress_options *options = &request->options;

    if (options->slurm + (options->launcher != NULL) + request->merge > 1)
        VB_REFUSE("give only one of --slurm, --launcher and --merge");
    if (!request->merge) {
        options->selection.suite = vb_take_operand(argc, argv);
        return;
    }
    if (options->resume || options->selection.shards > 0)
        VB_REFUSE("--merge goes with neither --resume nor --shard");
    if (optind == argc)
        VB_REFUSE("--merge needs the folders of the shards");
    options->merge = argv + optind;
}

static enum vb_verdict run_job(const struct request *request, int word_count, char **words)
{
    unsigned time_limit = request->options.selection.time_limit;

    if (word_count < 3 || time_limit == 0)
        VB_REFUSE("--job needs --time-limit, and the command of a run after --");
    return vb_run_job(request->options.simulator.path, words, time_limit, request->job_result);
}

unsigned vb_count_cores(void)
{
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;

    return count < VB_MAX_JOBS ? (unsigned)count : VB_MAX_JOBS;
}

struct vb_listed_test *vb_list_tests(size_t *count)
{
    struct vb_listed_test *tests = NULL;

    for (const struct vb_test *test = vb_first_test(); test != NULL; test = test->next) {
        tests = vb_allocated(reallocarray(tests, *count + 1, sizeof *tests));
        tests[(*count)++] =
            (struct vb_listed_test){test->name, test->formats, test->is_long, test->model_only};
    }
    return tests;
}

static enum vb_verdict regress(int argc, char **argv)
{
    const char *formats[VB_MAX_FORMATS];
    char own_path[32];
    struct request request = {
        .options = {
            /* This very program, even if a build replaces its file meanwhile. */
            .simulator = {.path = own_path,
                          .name = program_invocation_name,
                          .formats = formats,
                          .formats_left_out = VB_ALL_FORMATS & ~VB_FORMATS_BUILT,
                          .knows_group = vb_is_group_of_any_build,
                          .has_rtl = vb_sim_has_rtl()},
            .queue_limit = DEFAULT_QUEUE_LIMIT,
            .triage_limit = DEFAULT_TRIAGE_LIMIT,
            .folder = "verbatim-results",
            .table = stdout,
        }};
    struct vb_regress_options *options = &request.options;

    snprintf(own_path, sizeof own_path, "/proc/%d/exe", getpid()); /* "self" differs in a child */
    for (int option; (option = vb_next_option(argc, argv, ":hj:", long_options)) != -1;) {
        if (!take_selection(&options->selection, option))
            take_option(&request, option);
    }
    if (request.job_result != NULL)
        return run_job(&request, argc - optind, argv + optind);
    take_operands(&request, argc, argv);
    if (options->jobs == 0 && !options->slurm)
        options->jobs = vb_count_cores();

    for (unsigned i = 0; i < VB_MAX_FORMATS && vb_format_option(i) != NULL; i++)
        formats[options->simulator.format_count++] = vb_format_option(i);
    struct vb_listed_test *tests = vb_list_tests(&options->simulator.test_count);
    options->simulator.tests = tests;
    struct vb_coverage model = {0};
    vb_describe_coverage_model(&model);
    options->simulator.coverage_model = &model;
    options->simulator.is_instrumented = vb_has_instruments();

    enum vb_verdict verdict = vb_regress(options);
    vb_cov_clear(&model);
    free(tests);
    return verdict;
}

static const struct vb_cli_command regress_command = {
    .name = "regress",
    .summary = "Run a suite of tests and write its reports",
    .usage =
        "[smoke|nightly] [OPTION...]\n"
        "       verbatim regress --merge FOLDER... [OPTION...]\n\n"
        "  -j, --jobs N           runs at a time; by default one for each core\n"
        "  --seed N               each test's first seed; smoke's is 1, and nightly draws one\n"
        "  --dut D                lockstep (the default), model or rtl\n"
        "  --out DIR              for the reports; by default verbatim-results\n"
        "  --testplan FILE        in place of the built-in testplan\n"
        "  --test TEST            only this test of the suite\n"
        "  --config C             only this configuration, such as usual or tiny\n"
        "  --seeds N              runs of each test, in place of the testplan's count\n"
        "  --time-limit S         seconds for each run, in place of the suite's limit\n"
        "  --known-failures FILE  signatures, with their tickets and expiry dates\n"
        "  --no-code-coverage     run the plain programs, even if the suite asks for code "
        "coverage\n"
        "  --waivers FILE         holes in coverage that are accepted, with their reasons\n"
        "  --history FILE         of past regressions; by default DIR/history.sqlite\n"
        "  --triage-limit S       seconds for rerunning and shrinking failures; by default 600\n"
        "  --resume               finish the regression that is in DIR\n"
        "  --shard I/N            only the Ith of N parts\n"
        "  --merge                report on the shards in the FOLDERs as one regression\n"
        "  --slurm                run as Slurm job arrays\n"
        "  --launcher COMMAND     run each as COMMAND SCRIPT, which must wait for it\n"
        "  --queue-limit S        seconds that a launcher may queue; by default 14400\n"
        "  --build                print this program's configuration and commit\n",
    .main = regress,
};
VB_REGISTER_COMMAND(regress_command);
