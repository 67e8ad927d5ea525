#include "cli/cli.h"

#include <errno.h>
#include <sched.h>
#include <string.h>

enum { MAX_FORMATS = 32 };

static const struct option long_options[] = {
    {"jobs", required_argument, NULL, 'j'},
    {"seed", required_argument, NULL, 'S'},
    {"dut", required_argument, NULL, 'D'},
    {"out", required_argument, NULL, 'O'},
    {"test", required_argument, NULL, 'T'},
    {"seeds", required_argument, NULL, 'N'},
    {"time-limit", required_argument, NULL, 'L'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static void take_option(struct vb_regress_options *options, int option)
{
    switch (option) {
    case 'j':
        options->jobs = (unsigned)vb_parse_number("-j", optarg, 1, VB_MAX_JOBS);
        break;
    case 'S':
        options->first_seed = vb_parse_number("--seed", optarg, 0, UINT64_MAX);
        break;
    case 'D':
        options->dut = vb_dut_name(vb_parse_dut(optarg));
        break;
    case 'O':
        options->folder = optarg;
        break;
    case 'T':
        options->only_test = vb_parse_test(optarg)->name;
        break;
    case 'N':
        options->seeds = (unsigned)vb_parse_number("--seeds", optarg, 1, VB_MAX_SEEDS);
        break;
    case 'L':
        options->time_limit =
            (unsigned)vb_parse_number("--time-limit", optarg, 1, VB_MAX_TIME_LIMIT);
        break;
    default:
        vb_print_usage(&vb_cli_regress);
        exit(VB_PASSED);
    }
}

static unsigned count_cores(void)
{
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;

    return count < VB_MAX_JOBS ? (unsigned)count : VB_MAX_JOBS;
}

static struct vb_listed_test *list_tests(size_t *count)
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
    const char *formats[MAX_FORMATS];
    struct vb_regress_options options = {
        /* This very program, even if a build replaces its file meanwhile. */
        .simulator = {.path = "/proc/self/exe",
                      .name = program_invocation_name,
                      .formats = formats},
        .dut = vb_dut_name(VB_DUT_LOCKSTEP),
        .first_seed = 1,
        .jobs = count_cores(),
        .folder = "verbatim-results",
        .table = stdout,
    };

    for (int option; (option = vb_next_option(argc, argv, ":hj:", long_options)) != -1;)
        take_option(&options, option);
    const char *suite = vb_take_operand(argc, argv);
    options.suite = suite != NULL ? suite : "smoke";
    if (!vb_sim_has_rtl() && strcmp(options.dut, vb_dut_name(VB_DUT_MODEL)) != 0)
        VB_REFUSE("this build has no RTL: use --dut model");

    for (unsigned i = 0; i < MAX_FORMATS && vb_format_option(i) != NULL; i++)
        formats[options.simulator.format_count++] = vb_format_option(i);
    struct vb_listed_test *tests = list_tests(&options.simulator.test_count);
    options.simulator.tests = tests;

    enum vb_verdict verdict = vb_regress(&options);
    free(tests);
    return verdict;
}

const struct vb_cli_command vb_cli_regress = {
    .name = "regress",
    .summary = "Run a suite of tests and write its reports",
    .usage = "[smoke|nightly] [OPTION...]\n\n"
             "  -j, --jobs N    runs at a time; by default one for each core\n"
             "  --seed N        each test's first seed; by default 1\n"
             "  --dut D         lockstep (the default), model or rtl\n"
             "  --out DIR       for index.html, results.json and junit.xml;"
             " by default verbatim-results\n"
             "  --test TEST     only this test of the suite\n"
             "  --seeds N       runs of each test, in place of the suite's count\n"
             "  --time-limit S  seconds for each run, in place of the suite's limit\n",
    .main = regress,
};
