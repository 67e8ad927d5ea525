#include "sim/replay.h"
#include "cli/cli.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

static const struct vb_cli_command replay_command;

static const struct option options[] = {
    {"dut", required_argument, NULL, 'D'},  {"waves", required_argument, NULL, 'W'},
    {"from", required_argument, NULL, 'B'}, {"pcap", required_argument, NULL, 'P'},
    {"help", no_argument, NULL, 'h'},       {0},
};

static void take_option(struct vb_replay_options *request, int option)
{
    switch (option) {
    case 'D':
        request->dut = vb_parse_dut(optarg);
        request->has_dut = true;
        break;
    case 'W':
        request->waves_path = optarg;
        break;
    case 'B':
        request->waves_from_cycle = vb_parse_number("--from", optarg, 0, UINT64_MAX);
        break;
    case 'P':
        request->pcap_path = optarg;
        break;
    default:
        vb_print_usage(&replay_command);
        exit(VB_PASSED);
    }
}

static enum vb_verdict report(const char *path, const struct vb_replay_result *result)
{
    const char *dut = vb_dut_name(result->dut);

    if (result->failed) {
        char *reproduce = vb_shell_line((char *[]){program_invocation_name, "replay", (char *)path,
                                                   "--dut", (char *)dut, NULL});
        printf("FAIL replay of %s, %s: ", path, dut);
        vb_print_failure(&result->failure, reproduce);
        free(reproduce);
        return VB_FAILED;
    }
    /* What is missing may have held a failure, so this is no pass. */
    if (result->cut_short)
        VB_REFUSE("%s is cut short: its first %" PRIu64 " cycles were replayed, with no failure",
                  path, result->cycles);
    printf("PASS replay of %s, %s: %" PRIu64 " cycles, digest %016" PRIx64 "\n", path, dut,
           result->cycles, result->digest);
    if (result->recorded_checker[0] != '\0')
        printf("The recorded run ended there with a failure of '%s', which did not come back.\n",
               result->recorded_checker);
    return VB_PASSED;
}

static void protect_recording(const char *recording, const char *output)
{
    struct stat first;
    struct stat second;

    if (output && stat(recording, &first) == 0 && stat(output, &second) == 0 &&
        first.st_dev == second.st_dev && first.st_ino == second.st_ino)
        VB_REFUSE("writing %s would overwrite the recording", output);
}

static enum vb_verdict replay(int argc, char **argv)
{
    struct vb_replay_options request = {0};
    struct vb_replay_result result;
    struct vb_sim_error error;

    for (int option; (option = vb_next_option(argc, argv, ":h", options)) != -1;)
        take_option(&request, option);
    request.path = vb_take_operand(argc, argv);
    if (request.path == NULL)
        VB_REFUSE("replay needs a recording: 'verbatim exec --record FILE' makes one");
    if (request.waves_from_cycle != 0 && request.waves_path == NULL)
        VB_REFUSE("--from needs --waves");
    protect_recording(request.path, request.waves_path);
    protect_recording(request.path, request.pcap_path);
    if (!vb_replay(&request, &result, &error))
        VB_REFUSE("%s", error.message);
    if (!result.failed && !result.cut_short && request.waves_from_cycle > result.cycles)
        VB_REFUSE("--from %" PRIu64 " leaves the waves empty: %s has %" PRIu64 " cycles",
                  request.waves_from_cycle, request.path, result.cycles);
    return report(request.path, &result);
}

static const struct vb_cli_command replay_command = {
    .name = "replay",
    .summary = "Repeat a recording, cycle for cycle",
    .usage = "FILE [OPTION...]\n\n"
             "  --dut D       lockstep, model or rtl; by default as recorded\n"
             "  --waves FILE  write the RTL's waves as FST, and a GTKWave save file beside it\n"
             "  --from CYCLE  start the waves there\n"
             "  --pcap FILE   capture the frames\n",
    .main = replay,
};
VB_REGISTER_COMMAND(replay_command);
