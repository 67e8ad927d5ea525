#include "cli/cli.h"

#include <errno.h>
#include <string.h>

/* The linker names the two ends of the section that VB_REGISTER_COMMAND fills. */
extern const struct vb_cli_command *const first[] __asm__("__start_vb_commands");
extern const struct vb_cli_command *const end[] __asm__("__stop_vb_commands");

static void print_help(FILE *out)
{
    fputs("usage: verbatim COMMAND [ARGUMENT...]\n"
          "       verbatim --help | --version\n\n"
          "Verifies an RDMA queue engine: its RTL and its C model, in lockstep.\n\n",
          out);
    for (const struct vb_cli_command *const *command = first; command < end; command++)
        fprintf(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fputs("\n'verbatim COMMAND --help' gives a command's options.\n"
          "Exit status: 0 passed, 1 a check failed, 2 could not run.\n",
          out);
}

static enum vb_verdict dispatch(int argc, char **argv)
{
    if (argc == 0) {
        print_help(stderr);
        return VB_COULD_NOT_RUN;
    }
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0) {
        print_help(stdout);
        return VB_PASSED;
    }
    if (strcmp(argv[0], "--version") == 0) {
        puts("verbatim " VB_VERSION);
        return VB_PASSED;
    }
    for (const struct vb_cli_command *const *command = first; command < end; command++) {
        if (strcmp(argv[0], (*command)->name) == 0)
            return (*command)->main(argc, argv);
    }
    VB_REFUSE("unknown %s '%s': see 'verbatim --help'", argv[0][0] == '-' ? "option" : "command",
              argv[0]);
}

int main(int argc, char **argv)
{
    enum vb_verdict verdict = dispatch(argc - 1, argv + 1);

    if (fflush(stdout) != 0 || ferror(stdout))
        VB_REFUSE("cannot write to standard output: %s", strerror(errno));
    return (int)verdict;
}
