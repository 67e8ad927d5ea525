/* The commands, and what they share. A bad argument ends the program with VB_COULD_NOT_RUN. */
#ifndef VB_CLI_H
#define VB_CLI_H

#include "regress/regress.h"
#include "regress/text.h"
#include "tb/run.h"

#include <getopt.h>
#include <jansson.h>
#include <stdlib.h>

struct vb_cli_command {
    const char *name;
    const char *summary;
    const char *usage; /* what follows the name, then a line for each option */
    /* argv[0] is the command's name. */
    enum vb_verdict (*main)(int argc, char **argv);
};

/* Puts a command into the program. Help lists the commands in the order of their files' names. */
#define VB_REGISTER_COMMAND(command)                                                               \
    static const struct vb_cli_command *const entry_of_##command                                   \
        __attribute__((used, section("vb_commands"))) = &(command)

#define VB_REFUSE(...) (vb_complain(__VA_ARGS__), exit(VB_COULD_NOT_RUN))

void vb_print_usage(const struct vb_cli_command *command);

/* getopt_long, with our own complaints. The short options start with ':'. */
int vb_next_option(int argc, char **argv, const char *short_options, const struct option *options);

/* After the options: the one operand, or NULL if there is none. */
const char *vb_take_operand(int argc, char **argv);

/* For a command whose only option is --json. Handles --help. */
bool vb_take_json_option(const struct vb_cli_command *command, int argc, char **argv);

/* In decimal, or in hexadecimal after 0x. */
uint64_t vb_parse_number(const char *option, const char *text, uint64_t min, uint64_t max);
const struct vb_test *vb_parse_test(const char *name);
enum vb_format vb_parse_format(const char *name);
enum vb_dut vb_parse_dut(const char *name);

/* For the commands that run many tests. The caller frees the list. */
unsigned vb_count_cores(void);
struct vb_listed_test *vb_list_tests(size_t *count);

/* The failure of a run or of the bench, and the command that repeats it. */
void vb_print_failure(const struct vb_failure *failure, const char *reproduce);
json_t *vb_failure_as_json(const struct vb_failure *failure, const char *reproduce);

/* Prints it, with any flags of json_dumpf, and drops the reference. */
void vb_print_json(json_t *value, size_t flags);

#endif
