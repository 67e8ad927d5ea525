#include "regress/signoff.h"
#include "cli/cli.h"
#include "regress/archive.h"
#include "regress/evidence.h"
#include "regress/files.h"
#include "regress/json.h"
#include "regress/mutation/tally.h"
#include "regress/report.h"

static const struct vb_cli_command signoff_command;

struct request {
    const char *configuration;
    const char *stage; /* NULL: the last that has a gate */
};

/* No evidence that a gate can demand says anything of these. */
static const char not_checked[] =
    "Not checked:\n"
    "  four-state X: Verilator has two states, and random initial values only stand in for X\n"
    "  gate level: no netlist of a cell library was simulated or compared with the RTL\n"
    "  timing: synthesis checks structure, and the RTL is closed at no clock rate\n"
    "  power, reset release, scan and all else that a physical design adds\n";

static void print_list(FILE *out, json_t *texts)
{
    for (size_t i = 0; i < json_array_size(texts); i++)
        fprintf(out, "  %s\n", json_string_value(json_array_get(texts, i)));
}

static void print_heading(FILE *out, json_t *results, const char *configuration)
{
    char *parameters = vb_configuration_text(results, configuration);

    fprintf(out, "Regression:    %s, from seed %s, finished %s UTC\n", vb_word_at(results, "suite"),
            vb_word_at(results, "seed"), vb_word_at(results, "finished"));
    fprintf(out, "Commit:        %s\n", vb_word_at(results, "commit"));
    fprintf(out, "Testplan:      %s\n",
            vb_text_at(results, "testplan") ? vb_word_at(results, "testplan") : "built in");
    fprintf(out, "Configuration: %s: %s\n", configuration, parameters);
    free(parameters);
}

static void print_mutation(FILE *out, json_t *total)
{
    char *caught = vb_share_text(total, "caught");
    char *without = vb_share_text(total, "caught_without_lockstep");

    fprintf(out, "; caught %s, without lockstep %s, and %ju declared equivalent", caught, without,
            (uintmax_t)vb_number_at(total, "declared_equivalent"));
    free(without);
    free(caught);
}

static void print_evidence(FILE *out, json_t *evidence)
{
    const char *kind;
    json_t *piece;

    fprintf(out, "Evidence:%s\n",
            json_object_size(evidence) > 0 ? "" : "      only the regression");
    json_object_foreach(evidence, kind, piece)
    {
        fprintf(out, "  %s: %s", kind,
                vb_text_at(piece, "status") ? vb_word_at(piece, "status") : "unusable");
        if (json_object_get(piece, "total") != NULL)
            print_mutation(out, json_object_get(piece, "total"));
        fputc('\n', out);
    }
    fputc('\n', out);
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

static bool print_gates(FILE *out, json_t *signoff, const struct request *request)
{
    json_t *gates = json_object_get(signoff, "gates");
    size_t wanted = find_gate(gates, request->stage);
    const char *reached = vb_text_at(signoff, "reached");
    bool is_met = false;

    if (json_array_size(json_object_get(signoff, "obstacles")) > 0)
        fputs("This regression cannot meet any gate:\n", out);
    print_list(out, json_object_get(signoff, "obstacles"));
    for (size_t i = 0; i <= wanted; i++) {
        json_t *gate = json_array_get(gates, i);
        is_met = json_is_true(json_object_get(gate, "is_met"));
        fprintf(out, "%s: %s\n", vb_word_at(gate, "stage"), is_met ? "met" : "not met");
        print_list(out, json_object_get(gate, "missing"));
    }
    fprintf(out, "\n%s\n%s %s of %s; the stage reached is %s\n", not_checked,
            is_met ? "PASS" : "FAIL", vb_word_at(json_array_get(gates, wanted), "stage"),
            request->configuration, reached != NULL ? reached : "none");
    return is_met;
}

/* What is refused leaves none, not even an earlier one. */
static bool archive(const char *folder, const char *configuration, json_t *signoff,
                    const char *text)
{
    if (!vb_remove_file(vb_archive_path(folder, configuration)))
        return false;
    if (json_array_size(json_object_get(signoff, "obstacles")) > 0)
        return true;

    char *sum = vb_write_archive(folder, configuration, text);
    char *path = vb_archive_path(folder, configuration);
    bool is_written = sum != NULL;
    if (is_written)
        printf("Archive:       %s\nSHA-256:       %s\n", path, sum);
    free(path);
    free(sum);
    return is_written;
}

static enum vb_verdict judge(const char *folder, json_t *results, const struct request *request)
{
    json_t *evidence = vb_load_evidence(folder);
    json_t *signoff = vb_judge_signoff(results, evidence, request->configuration);
    char *text = NULL;
    size_t length;
    FILE *out = vb_allocated(open_memstream(&text, &length));

    print_heading(out, results, request->configuration);
    print_evidence(out, evidence);
    bool is_met = print_gates(out, signoff, request);
    fclose(out);
    bool is_archived = archive(folder, request->configuration, signoff, vb_allocated(text));
    fputs(text, stdout);
    free(text);
    json_decref(signoff);
    json_decref(evidence);
    return !is_archived ? VB_COULD_NOT_RUN : is_met ? VB_PASSED : VB_FAILED;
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

    enum vb_verdict verdict = judge(folder, results, &request);
    json_decref(results);
    return verdict;
}

static const struct vb_cli_command signoff_command = {
    .name = "signoff",
    .summary = "Hold a regression and its evidence against the gates, and archive them",
    .usage = "DIR [OPTION...]\n\n"
             "  --config C  the configuration to sign off; by default usual\n"
             "  --stage S   the gate to meet; by default the last, which is tape-out\n",
    .main = signoff,
};
VB_REGISTER_COMMAND(signoff_command);
