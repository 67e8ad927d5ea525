#include "tb/bench/bench.h"
#include "cli/cli.h"

#include <errno.h>

static const struct vb_cli_command bench_command;

static void print_as_json(const struct vb_bench_result *result, const char *reproduce)
{
    json_t *object = json_pack("{s:s}", "status", result->passed ? "pass" : "fail");

    for (size_t i = 0; i < result->figure_count; i++)
        json_object_set_new(object, result->figures[i].key, json_real(result->figures[i].value));
    if (!result->passed)
        json_object_set_new(object, "failure", vb_failure_as_json(&result->failure, reproduce));
    vb_print_json(object, JSON_INDENT(2));
    putchar('\n');
}

static void print_as_table(const struct vb_bench_result *result, const char *reproduce)
{
    for (size_t i = 0; i < result->figure_count; i++) {
        const struct vb_figure *figure = &result->figures[i];
        int decimals = figure->value >= 1000 ? 0 : 3;
        printf("%-58s %10.*f  %s\n", figure->key, decimals, figure->value, figure->meaning);
    }
    if (!result->passed) {
        fputs("FAIL bench: ", stdout);
        vb_print_failure(&result->failure, reproduce);
    }
}

static enum vb_verdict bench(int argc, char **argv)
{
    static const struct option options[] = {{"json", no_argument, NULL, 'J'},
                                            {"engine", no_argument, NULL, 'E'},
                                            {"only", required_argument, NULL, 'O'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    bool json = false;
    const char *patterns[argc];
    struct vb_bench_options chosen = {.parts = VB_BENCH_ENGINE | VB_BENCH_SPEED,
                                      .patterns = patterns};
    struct vb_bench_result result;
    struct vb_sim_error error;

    for (int option; (option = vb_next_option(argc, argv, ":h", options)) != -1;) {
        if (option == 'h') {
            vb_print_usage(&bench_command);
            return VB_PASSED;
        }
        json |= option == 'J';
        if (option == 'E')
            chosen.parts = VB_BENCH_ENGINE;
        if (option == 'O')
            patterns[chosen.pattern_count++] = optarg;
    }
    if (optind < argc)
        VB_REFUSE("unexpected argument '%s'", argv[optind]);
    if (!vb_run_bench(&chosen, &result, &error))
        VB_REFUSE("%s", error.message);

    char *reproduce = vb_shell_line((char *[]){program_invocation_name, argv[0], NULL});
    if (json)
        print_as_json(&result, reproduce);
    else
        print_as_table(&result, reproduce);
    free(reproduce);
    return result.passed ? VB_PASSED : VB_FAILED;
}

static const struct vb_cli_command bench_command = {
    .name = "bench",
    .summary = "Measure the engine's performance and the speed of simulation",
    .usage = "[--engine] [--only TEXT]... [--json]\n\n"
             "  --engine  only the engine's performance in cycles, which takes seconds\n"
             "  --only    only figures whose key holds the text, in which * stands for any\n"
             "  --json    one object, with a key for each figure\n",
    .main = bench,
};
VB_REGISTER_COMMAND(bench_command);
