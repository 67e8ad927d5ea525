#include "regress/signoff.h"
#include "cli/cli.h"
#include "regress/json.h"
#include "regress/report.h"

static const struct vb_cli_command signoff_command;

struct request {
    const char *configuration;
    const char *stage; /* NULL: the last that has a gate */
};

static void print_list(json_t *texts)
{
    for (size_t i = 0; i < json_array_size(texts); i++)
        printf("  %s\n", json_string_value(json_array_get(texts, i)));
}

static void print_heading(json_t *results, const char *configuration)
{
    char *parameters = vb_configuration_text(results, configuration);
    const char *commit = vb_word_at(results, "commit");

    printf("Regression:    %s, from seed %s, finished %s UTC\n", vb_word_at(results, "suite"),
           vb_word_at(results, "seed"), vb_word_at(results, "finished"));
    printf("Commit:        %s%s\n", commit, strchr(commit, '+') ? ", which has local changes" : "");
    printf("Testplan:      %s\n",
           vb_text_at(results, "testplan") ? vb_word_at(results, "testplan") : "built in");
    printf("Configuration: %s: %s\n\n", configuration, parameters);
    free(parameters);
}

static size_t find_gate(json_t *gates, const char *stage)
{
    if (json_array_size(gates) == 0)
        VB_REFUSE("the testplan of that regression has no section `signoff`");
    if (stage == NULL)
        return json_array_size(gates) - 1;
    for (size_t i = 0; i < json_array_size(gates); i++) {
        if (strcasecmp(vb_word_at(json_array_get(gates, i), "stage"), stage) == 0)
            return i;
    }
    VB_REFUSE("the testplan has no gate for the stage '%s'", stage);
}

static enum vb_verdict judge(json_t *results, const struct request *request)
{
    json_t *signoff = vb_judge_signoff(results, request->configuration);
    json_t *gates = json_object_get(signoff, "gates");
    size_t wanted = find_gate(gates, request->stage);
    const char *reached = vb_text_at(signoff, "reached");
    bool is_met = false;

    print_heading(results, request->configuration);
    if (json_array_size(json_object_get(signoff, "obstacles")) > 0)
        puts("This regression cannot meet any gate:");
    print_list(json_object_get(signoff, "obstacles"));
    for (size_t i = 0; i <= wanted; i++) {
        json_t *gate = json_array_get(gates, i);
        is_met = json_is_true(json_object_get(gate, "is_met"));
        printf("%s: %s\n", vb_word_at(gate, "stage"), is_met ? "met" : "not met");
        print_list(json_object_get(gate, "missing"));
    }
    printf("\n%s %s of %s; the stage reached is %s\n", is_met ? "PASS" : "FAIL",
           vb_word_at(json_array_get(gates, wanted), "stage"), request->configuration,
           reached != NULL ? reached : "none");
    json_decref(signoff);
    return is_met ? VB_PASSED : VB_FAILED;
}

static enum vb_verdict signoff(int argc, char **argv)
{
    static const struct option options[] = {{"config", required_argument, NULL, 'C'},
                                            {"stage", required_argument, NULL, 'S'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    struct request request = {.configuration = "usual"};

    for (int option; (option = vb_next_option(argc, argv, ":h", options)) != -1;) {
        if (option == 'h') {
            vb_print_usage(&signoff_command);
            return VB_PASSED;
        }
        *(option == 'C' ? &request.configuration : &request.stage) = optarg;
    }
    const char *folder = vb_take_operand(argc, argv);
    if (folder == NULL)
        VB_REFUSE("signoff needs the folder of a regression");
    json_t *results = vb_load_results(folder);
    if (results == NULL)
        return VB_COULD_NOT_RUN;
    if (vb_text_at(json_object_get(results, "configurations"), request.configuration) == NULL)
        VB_REFUSE("unknown configuration '%s': see spec/config", request.configuration);

    enum vb_verdict verdict = judge(results, &request);
    json_decref(results);
    return verdict;
}

static const struct vb_cli_command signoff_command = {
    .name = "signoff",
    .summary = "Hold a regression against the gates of its testplan",
    .usage = "DIR [OPTION...]\n\n"
             "  --config C  the configuration to sign off; by default usual\n"
             "  --stage S   the gate to meet; by default the last, which is tape-out\n",
    .main = signoff,
};
VB_REGISTER_COMMAND(signoff_command);
