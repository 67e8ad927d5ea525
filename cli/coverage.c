#include "regress/coverage/coverage.h"
#include "cli/cli.h"
#include "cli/run_coverage.h"

#include <errno.h>
#include <string.h>

static const struct vb_cli_command coverage_command;

struct request {
    const char *out;
    const char *waivers_path;
    const char *pattern;
    struct vb_coverage coverage;
    struct vb_cov_waivers waivers;
    struct vb_cov_error error;
};

static enum vb_verdict merge(struct request *request)
{
    if (!vb_cov_write(&request->coverage, request->out, &request->error))
        VB_REFUSE("%s", request->error.message);

    struct vb_cov_figures figures = vb_cov_figures_of(&request->coverage, &request->waivers, NULL);
    printf("Runs: %zu. Covered: %zu of %zu points.\n", request->coverage.run_count, figures.covered,
           figures.points);
    return VB_PASSED;
}

static enum vb_verdict summarise(struct request *request)
{
    vb_cov_print_summary(stdout, &request->coverage, &request->waivers);
    return vb_cov_count_stale(&request->waivers) == 0 ? VB_PASSED : VB_FAILED;
}

static enum vb_verdict show(struct request *request)
{
    const char *pattern = request->pattern != NULL ? request->pattern : "*";

    if (vb_cov_print_points(stdout, &request->coverage, &request->waivers, pattern,
                            program_invocation_name) == 0)
        VB_REFUSE("no point matches '%s'; a whole group is 'GROUP.*'", pattern);
    return VB_PASSED;
}

static enum vb_verdict rank(struct request *request)
{
    vb_cov_print_ranking(stdout, &request->coverage, program_invocation_name);
    return VB_PASSED;
}

static enum vb_verdict export_ucis(struct request *request)
{
    if (!vb_cov_write_ucis(&request->coverage, &request->waivers, "verbatim", request->out,
                           &request->error))
        VB_REFUSE("%s", request->error.message);
    return VB_PASSED;
}

static enum vb_verdict export_lcov(struct request *request)
{
    if (!vb_cov_write_lcov(&request->coverage, request->out, &request->error))
        VB_REFUSE("%s", request->error.message);
    return VB_PASSED;
}

static enum vb_verdict write_model(struct request *request)
{
    vb_write_coverage_model(request->out);
    return VB_PASSED;
}

static const struct action {
    const char *name;
    enum vb_verdict (*carry_out)(struct request *request);
    bool needs_out;
    bool takes_waivers;
    bool takes_pattern;
    bool takes_no_path;
} actions[] = {
    {"merge", merge, .needs_out = true},
    {"summary", summarise, .takes_waivers = true},
    {"show", show, .takes_waivers = true, .takes_pattern = true},
    {"rank", .carry_out = rank},
    {"ucis", export_ucis, .needs_out = true, .takes_waivers = true},
    {"lcov", export_lcov, .needs_out = true},
    {"empty", write_model, .needs_out = true, .takes_no_path = true},
};

static const struct action *find_action(const char *name)
{
    if (name == NULL)
        VB_REFUSE("coverage needs an action: see 'verbatim coverage --help'");
    for (size_t i = 0; i < sizeof actions / sizeof *actions; i++) {
        if (strcmp(name, actions[i].name) == 0)
            return &actions[i];
    }
    VB_REFUSE("unknown action '%s': see 'verbatim coverage --help'", name);
}

static void take_options(struct request *request, int argc, char **argv)
{
    static const struct option options[] = {{"out", required_argument, NULL, 'o'},
                                            {"waivers", required_argument, NULL, 'W'},
                                            {"points", required_argument, NULL, 'P'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};

    for (int option; (option = vb_next_option(argc, argv, ":ho:", options)) != -1;) {
        if (option == 'h') {
            vb_print_usage(&coverage_command);
            exit(VB_PASSED);
        }
        if (option == 'o')
            request->out = optarg;
        else if (option == 'W')
            request->waivers_path = optarg;
        else
            request->pattern = optarg;
    }
}

static void check_options(const struct request *request, const struct action *action)
{
    if (action->needs_out && request->out == NULL)
        VB_REFUSE("coverage %s needs --out FILE", action->name);
    if (!action->needs_out && request->out != NULL)
        VB_REFUSE("coverage %s does not take --out", action->name);
    if (!action->takes_waivers && request->waivers_path != NULL)
        VB_REFUSE("coverage %s does not take --waivers", action->name);
    if (!action->takes_pattern && request->pattern != NULL)
        VB_REFUSE("coverage %s does not take --points", action->name);
}

static void apply_waivers(struct request *request)
{
    struct vb_cov_waivers waivers;

    if (!vb_cov_read_waivers(&waivers, request->waivers_path))
        exit(VB_COULD_NOT_RUN);
    request->waivers = vb_cov_apply_waivers(&waivers, &request->coverage);
    vb_cov_free_waivers(&waivers);
}

static enum vb_verdict coverage(int argc, char **argv)
{
    struct request request = {0};

    take_options(&request, argc, argv);
    const struct action *action = find_action(argv[optind]);
    check_options(&request, action);
    if (action->takes_no_path && optind + 1 < argc)
        VB_REFUSE("coverage %s takes no path", action->name);
    if (!action->takes_no_path && optind + 1 == argc)
        VB_REFUSE("coverage %s needs a coverage file, or a folder of them", action->name);

    for (int i = optind + 1; i < argc; i++) {
        if (!vb_cov_merge_path(&request.coverage, argv[i], &request.error))
            VB_REFUSE("%s", request.error.message);
    }
    if (request.waivers_path != NULL)
        apply_waivers(&request);

    enum vb_verdict verdict = action->carry_out(&request);
    vb_cov_free_waivers(&request.waivers);
    vb_cov_clear(&request.coverage);
    return verdict;
}

static const struct vb_cli_command coverage_command = {
    .name = "coverage",
    .summary = "Merge, report, rank and export coverage",
    .usage = "ACTION PATH... [OPTION...]\n\n"
             "Each PATH is a coverage file, or a folder with *.cov files. Actions:\n"
             "  merge             write them as one file\n"
             "  summary           holes, stale waivers (exit status 1), and each group's figures\n"
             "  show              each point, its hits, and the shortest run that hit it\n"
             "  rank              a small set of runs with the same coverage\n"
             "  ucis              write UCIS XML\n"
             "  lcov              write lines and branches as lcov's .info\n"
             "  empty             with no PATH: write this program's points, with no run\n\n"
             "  -o, --out FILE    for merge, ucis, lcov and empty\n"
             "  --waivers FILE    for summary, show and ucis\n"
             "  --points PATTERN  for show: only these names, with * and ? as in a shell\n",
    .main = coverage,
};
VB_REGISTER_COMMAND(coverage_command);
