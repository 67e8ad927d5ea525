#include "cli/cli.h"
#include "regress/files.h"
#include "regress/invocation.h"
#include "regress/mutation/campaign.h"

static const struct vb_cli_command mutate_command;

enum { DEFAULT_TIME_LIMIT = 3600, DEFAULT_SLURM_WORKERS = 16, NO_WORKER = VB_MAX_JOBS };

static const struct option long_options[] = {
    {"runs", required_argument, NULL, 'R'},
    {"sources", required_argument, NULL, 'S'},
    {"out", required_argument, NULL, 'O'},
    {"equivalents", required_argument, NULL, 'E'},
    {"prover", required_argument, NULL, 'P'},
    {"first", required_argument, NULL, 'F'},
    {"time-limit", required_argument, NULL, 'L'},
    {"jobs", required_argument, NULL, 'j'},
    {"slurm", no_argument, NULL, 'U'},
    {"worker", required_argument, NULL, 'W'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static void take_option(struct vb_mutation_options *options, int option)
{
    switch (option) {
    case 'R':
        options->runs = optarg;
        break;
    case 'S':
        options->sources = optarg;
        break;
    case 'O':
        options->report_path = optarg;
        break;
    case 'E':
        options->equivalents = optarg;
        break;
    case 'P':
        options->prover = optarg;
        break;
    case 'F':
        options->first = (unsigned)vb_parse_number("--first", optarg, 1, VB_MAX_RUNS);
        break;
    case 'L':
        options->time_limit =
            (unsigned)vb_parse_number("--time-limit", optarg, 1, VB_MAX_TIME_LIMIT);
        break;
    case 'j':
        options->workers = (unsigned)vb_parse_number("-j", optarg, 1, VB_MAX_JOBS);
        break;
    case 'U':
        options->slurm = true;
        break;
    default:
        vb_print_usage(&mutate_command);
        exit(VB_PASSED);
    }
}

/* The caller frees it. Reading the options changes their order, so this comes first. */
static char **copy_command(int argc, char **argv)
{
    char **words = vb_allocated(calloc((size_t)argc + 2, sizeof *words));

    words[0] = vb_absolute_path("/proc/self/exe");
    for (int i = 0; i < argc; i++)
        words[i + 1] = vb_text("%s", argv[i]);
    return words;
}

static enum vb_verdict mutate(int argc, char **argv)
{
    char **command = copy_command(argc, argv);
    struct vb_simulator simulator = {0};
    struct vb_mutation_options options = {.simulator = &simulator,
                                          .sources = ".",
                                          .report_path = "mutation.json",
                                          .time_limit = DEFAULT_TIME_LIMIT,
                                          .command = command,
                                          .table = stdout};
    unsigned worker = NO_WORKER;

    for (int option; (option = vb_next_option(argc, argv, ":hj:", long_options)) != -1;) {
        if (option == 'W')
            worker = (unsigned)vb_parse_number("--worker", optarg, 0, VB_MAX_JOBS - 1);
        else
            take_option(&options, option);
    }
    options.sample = vb_take_operand(argc, argv);
    if (options.sample == NULL || options.runs == NULL)
        VB_REFUSE("mutate needs the folder of a sample, and --runs: 'make mutate' gives both");
    if (options.workers == 0)
        options.workers = options.slurm ? DEFAULT_SLURM_WORKERS : vb_count_cores();

    char *program = vb_text("%s/verbatim", options.sample);
    struct vb_listed_test *tests = vb_list_tests(&simulator.test_count);
    simulator.path = simulator.name = program;
    simulator.tests = tests;

    struct vb_campaign campaign;
    enum vb_verdict verdict = VB_COULD_NOT_RUN;
    if (vb_open_campaign(&campaign, &options)) {
        if (worker == NO_WORKER)
            verdict = vb_measure_mutants(&campaign);
        else if (vb_work_on_campaign(&campaign, worker))
            verdict = VB_PASSED;
    }
    vb_close_campaign(&campaign);
    vb_free_words(command);
    free(tests);
    free(program);
    return verdict;
}

static const struct vb_cli_command mutate_command = {
    .name = "mutate",
    .summary = "Count the planted faults that a suite catches; 'make mutate' runs it",
    .usage = "SAMPLE --runs DIR [OPTION...]\n\n"
             "SAMPLE is a folder with mutants.ys, the program verbatim that holds them, and the\n"
             "sums of its parts.\n\n"
             "  --runs DIR          a regression that passed, whose runs are to be used\n"
             "  --sources DIR       where the sample's rtl/ is; by default here\n"
             "  --out FILE          for the report; by default mutation.json\n"
             "  --equivalents FILE  mutants that are declared equivalent, with their reasons\n"
             "  --prover PROGRAM    is asked which mutants are equivalent\n"
             "  --first N           only so many of the mutants\n"
             "  --time-limit S      seconds for each run; by default 3600\n"
             "  -j, --jobs N        workers; by default one for each core, or 16 on Slurm\n"
             "  --slurm             start the workers with srun\n",
    .main = mutate,
};
VB_REGISTER_COMMAND(mutate_command);
