#include "cli/cli.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

void vb_print_usage(const struct vb_cli_command *command)
{
    printf("%s.\n\nusage: verbatim %s %s", command->summary, command->name, command->usage);
}

int vb_next_option(int argc, char **argv, const char *short_options, const struct option *options)
{
    int option = getopt_long(argc, argv, short_options, options, NULL);

    if (option == ':')
        VB_REFUSE("%s needs a value", argv[optind - 1]);
    if (option != '?')
        return option;
    if (strncmp(argv[optind - 1], "--", 2) != 0)
        VB_REFUSE("unknown option '-%c': see 'verbatim %s --help'", optopt, argv[0]);
    VB_REFUSE("unknown option '%s': see 'verbatim %s --help'", argv[optind - 1], argv[0]);
}

static void refuse_operands_from(int first, int argc, char **argv)
{
    if (first < argc)
        VB_REFUSE("unexpected argument '%s': see 'verbatim %s --help'", argv[first], argv[0]);
}

const char *vb_take_operand(int argc, char **argv)
{
    refuse_operands_from(optind + 1, argc, argv);
    return argv[optind];
}

bool vb_take_json_option(const struct vb_cli_command *command, int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, 'J'}, {"help", no_argument, NULL, 'h'}, {0}};
    bool json = false;

    for (int option; (option = vb_next_option(argc, argv, ":h", options)) != -1; json = true) {
        if (option == 'h') {
            vb_print_usage(command);
            exit(VB_PASSED);
        }
    }
    refuse_operands_from(optind, argc, argv);
    return json;
}

uint64_t vb_parse_number(const char *option, const char *text, uint64_t min, uint64_t max)
{
    bool is_hex = strncasecmp(text, "0x", 2) == 0;
    const char *digits = is_hex ? text + 2 : text;
    /* strtoull alone would take blanks and a sign, and turn -1 into 2^64 - 1. */
    size_t count = strspn(digits, is_hex ? "0123456789abcdefABCDEF" : "0123456789");

    errno = 0;
    uint64_t value = strtoull(digits, NULL, is_hex ? 16 : 10);
    if (count == 0 || digits[count] != '\0' || errno != 0 || value < min || value > max)
        VB_REFUSE("%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option, min,
                  max, text);
    return value;
}

const struct vb_test *vb_parse_test(const char *name)
{
    const struct vb_test *test = vb_find_test(name);

    if (test == NULL)
        VB_REFUSE("unknown test '%s': see 'verbatim list'", name);
    return test;
}

enum vb_format vb_parse_format(const char *name)
{
    enum vb_format format;

    if (vb_format_from_option(name, &format))
        return format;
    fprintf(stderr, "verbatim: unknown format '%s': choose", name);
    for (unsigned i = 0; vb_format_option(i) != NULL; i++)
        fprintf(stderr, "%s %s",
                i == 0                    ? ""
                : i + 1 < VB_FORMAT_COUNT ? ","
                                          : " or",
                vb_format_option(i));
    fputc('\n', stderr);
    exit(VB_COULD_NOT_RUN);
}

enum vb_dut vb_parse_dut(const char *name)
{
    enum vb_dut dut;

    if (!vb_dut_from_name(name, &dut))
        VB_REFUSE("unknown DUT '%s': choose lockstep, model or rtl", name);
    return dut;
}
