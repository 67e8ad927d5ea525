#include "cli/accepted_figures.h"
#include "cli/cli.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static const struct vb_cli_command bench_command;

struct request {
    struct vb_bench_options options;
    bool json;
    bool checks;
    bool accepts;
    const char *path; /* of the accepted figures; NULL for the built-in ones */
};

/* The shortfalls may be NULL. */
static void print_as_json(const struct vb_bench_result *result, json_t *shortfalls,
                          const char *reproduce)
{
    json_t *object = json_pack("{s:s}", "status", result->passed ? "pass" : "fail");

    for (size_t i = 0; i < result->figure_count; i++)
        json_object_set_new(object, result->figures[i].key, json_real(result->figures[i].value));
    if (json_array_size(shortfalls) > 0)
        json_object_set(object, "shortfalls", shortfalls);
    if (!result->passed)
        json_object_set_new(object, "failure", vb_failure_as_json(&result->failure, reproduce));
    vb_print_json(object, JSON_INDENT(2));
    putchar('\n');
}

static void print_as_table(const struct vb_bench_result *result, const char *reproduce)
{
    for (size_t i = 0; i < result->figure_count; i++) {
        const struct vb_figure *figure = &result->figures[i];
        int decimals =
            figure->value == (double)(int64_t)figure->value || figure->value >= 1000 ? 0 : 3;
        printf("%-52s %10.*f  %s\n", figure->key, decimals, figure->value, figure->meaning);
    }
    if (result->passed)
        return;
    fputs("FAIL bench: ", stdout);
    if (strcmp(result->failure.checker, VB_PERFORMANCE_CHECKER) == 0)
        puts(result->failure.message);
    else
        vb_print_failure(&result->failure, reproduce);
}

static void choose_parts(struct request *request)
{
    const unsigned in_cycles = VB_BENCH_ENGINE | VB_BENCH_SWEEPS;
    unsigned *parts = &request->options.parts;

    if (request->checks && request->accepts)
        VB_REFUSE("--accept cannot go with --check or --against");
    if (request->checks || request->accepts) {
        if (*parts != 0)
            VB_REFUSE("figures are checked and accepted for --engine and --sweeps together; "
                      "--only chooses among them");
        *parts = in_cycles;
    } else if (*parts == 0) {
        *parts = request->options.pattern_count > 0 ? ~0U : VB_BENCH_ENGINE | VB_BENCH_SPEED;
    }
}

/* Returns false after --help. `patterns` has room for every argument. */
static bool read_request(struct request *request, const char **patterns, int argc, char **argv)
{
    static const struct option options[] = {{"engine", no_argument, NULL, VB_BENCH_ENGINE},
                                            {"sweeps", no_argument, NULL, VB_BENCH_SWEEPS},
                                            {"speed", no_argument, NULL, VB_BENCH_SPEED},
                                            {"scale", no_argument, NULL, VB_BENCH_SCALE},
                                            {"only", required_argument, NULL, 'O'},
                                            {"dut", required_argument, NULL, 'D'},
                                            {"check", no_argument, NULL, 'C'},
                                            {"against", required_argument, NULL, 'G'},
                                            {"accept", required_argument, NULL, 'A'},
                                            {"json", no_argument, NULL, 'J'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};

    *request = (struct request){.options = {.dut = VB_DUT_MODEL, .patterns = patterns}};
    for (int option; (option = vb_next_option(argc, argv, ":h", options)) != -1;) {
        switch (option) {
        case 'h':
            vb_print_usage(&bench_command);
            return false;
        case 'O':
            patterns[request->options.pattern_count++] = optarg;
            break;
        case 'D':
            request->options.dut = vb_parse_dut(optarg);
            break;
        case 'C':
            request->checks = true;
            break;
        case 'G':
            request->checks = true;
            request->path = optarg;
            break;
        case 'A':
            request->accepts = true;
            request->path = optarg;
            break;
        case 'J':
            request->json = true;
            break;
        default:
            request->options.parts |= (unsigned)option;
        }
    }
    if (optind < argc)
        VB_REFUSE("unexpected argument '%s'", argv[optind]);
    choose_parts(request);
    return true;
}

static char *command_line(int argc, char **argv)
{
    char *words[argc + 2];

    words[0] = program_invocation_name;
    memcpy(words + 1, argv, (argc + 1) * sizeof *argv);
    return vb_shell_line(words);
}

static enum vb_verdict bench(int argc, char **argv)
{
    const char *patterns[argc];
    struct request request;
    struct vb_bench_result result;
    struct vb_sim_error error = {0};

    if (!read_request(&request, patterns, argc, argv))
        return VB_PASSED;
    bool has_file = request.checks || (request.accepts && access(request.path, F_OK) == 0);
    json_t *accepted = has_file ? vb_load_accepted(request.path) : NULL;
    if (!vb_run_bench(&request.options, &result, &error))
        VB_REFUSE("%s", error.message);

    json_t *shortfalls = NULL;
    if (result.passed && request.accepts)
        vb_save_accepted(accepted, request.path, &request.options, &result);
    if (result.passed && request.checks)
        shortfalls = vb_check_accepted(accepted, request.path, &request.options, &result);

    char *reproduce = command_line(argc, argv);
    if (request.json)
        print_as_json(&result, shortfalls, reproduce);
    else
        print_as_table(&result, reproduce);
    free(reproduce);
    json_decref(shortfalls);
    json_decref(accepted);
    return result.passed ? VB_PASSED : VB_FAILED;
}

static const struct vb_cli_command bench_command = {
    .name = "bench",
    .summary = "Measure the engine's performance and the speed of simulation",
    .usage = "[OPTION]...\n\n"
             "Without a choice of parts: --engine and --speed, or with --only, all four.\n\n"
             "  --engine        throughput, latency and fairness, in cycles\n"
             "  --sweeps        the rate against message size and QP count\n"
             "  --speed         the speed of simulation, and how a run grows with its length\n"
             "  --scale         the memory that 262,144 QPs take\n"
             "  --only TEXT     only figures whose key holds it, where * is any text; may repeat\n"
             "  --dut D         where the figures in cycles come from; by default the model\n"
             "  --check         fail if a figure in cycles is worse than its accepted value\n"
             "  --against FILE  the same, with these accepted figures and not the built-in ones\n"
             "  --accept FILE   make the figures in cycles the accepted ones of this file\n"
             "  --json          one object, with a key for each figure\n",
    .main = bench,
};
VB_REGISTER_COMMAND(bench_command);
