#include "verbs/exec.h"
#include "cli/cli.h"
#include "tb/formats.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct vb_cli_command exec_command;

static const struct option options[] = {
    {"format", required_argument, NULL, 'F'},
    {"dut", required_argument, NULL, 'D'},
    {"seed", required_argument, NULL, 'S'},
    {"record", required_argument, NULL, 'R'},
    {"pcap", required_argument, NULL, 'P'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static void take_option(struct vb_exec_options *request, int option)
{
    switch (option) {
    case 'F':
        request->format = vb_parse_format(optarg);
        break;
    case 'D':
        request->dut = vb_parse_dut(optarg);
        break;
    case 'S':
        request->seed = vb_parse_number("--seed", optarg, 0, UINT64_MAX);
        break;
    case 'R':
        request->record_path = optarg;
        break;
    case 'P':
        request->pcap_path = optarg;
        break;
    default:
        vb_print_usage(&exec_command);
        exit(VB_PASSED);
    }
}

/* A live program never runs the same way twice, so only a recording repeats a failure exactly. */
static char *how_to_repeat(const struct vb_exec_options *request, char **argv)
{
    if (request->record_path)
        return vb_shell_line(
            (char *[]){program_invocation_name, "replay", (char *)request->record_path, NULL});

    char *start =
        vb_shell_line((char *[]){program_invocation_name, "exec", "--record", "failure.rec", NULL});
    char *rest = vb_shell_line(argv + 1);
    char *line = vb_text("%s %s", start, rest);

    free(start);
    free(rest);
    return line;
}

static void report_failure(const struct vb_exec_options *request, const struct vb_failure *failure,
                           char **argv)
{
    char *reproduce = how_to_repeat(request, argv);

    /* Standard output is the program's. */
    dup2(STDERR_FILENO, STDOUT_FILENO);
    printf("FAIL %s, %s, %s: ", request->words[0], vb_format_option(request->format),
           vb_dut_name(request->dut));
    vb_print_failure(failure, reproduce);
    fflush(stdout);
    free(reproduce);
}

/* With no core of our own, which would be taken for the program's. */
static void die_by(int number)
{
    sigset_t set;

    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    sigemptyset(&set);
    sigaddset(&set, number);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    raise(number);
    exit(128 + number);
}

static enum vb_verdict exec(int argc, char **argv)
{
    struct vb_exec_options request = {
        .format = __builtin_ctz(VB_FORMATS_BUILT), .dut = VB_DUT_LOCKSTEP, .seed = 1};
    struct vb_exec_result result;
    struct vb_sim_error error;

    /* Options end at the program's name. */
    for (int option; (option = vb_next_option(argc, argv, "+:h", options)) != -1;)
        take_option(&request, option);
    if (optind == argc)
        VB_REFUSE("exec needs a program, as in 'verbatim exec -- ibv_devinfo'");
    if (!vb_format_is_built(request.format))
        VB_REFUSE("this build lacks the format %s: make's FORMATS left it out",
                  vb_format_option(request.format));
    request.words = argv + optind;

    bool ran = vb_exec(&request, &result, &error);

    if (!ran)
        vb_complain("%s", error.message);
    if (result.failed) {
        report_failure(&request, &result.failure, argv);
        return VB_FAILED;
    }
    if (!ran)
        return VB_COULD_NOT_RUN;
    if (WIFSIGNALED(result.wait_status))
        die_by(WTERMSIG(result.wait_status));
    exit(WEXITSTATUS(result.wait_status));
}

static const struct vb_cli_command exec_command = {
    .name = "exec",
    .summary = "Run an unmodified libibverbs program on the engine",
    .usage = "[OPTION...] -- PROGRAM [ARGUMENT...]\n\n"
             "  --format F     the ring format, and so the provider; by default the first\n"
             "                 that is built of irdma, mlx5, mlx4, tavor, arbel and hns\n"
             "  --dut D        lockstep (the default), model or rtl\n"
             "  --seed N       of the memory latencies and the RTL's first state; by default 1\n"
             "  --record FILE  save the run for 'verbatim replay'\n"
             "  --pcap FILE    capture the frames\n\n"
             "The exit status is the program's own, unless a check failed.\n",
    .main = exec,
};
VB_REGISTER_COMMAND(exec_command);
