#include "platform/riscv/options.h"

#include "platform/riscv/faults.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_TIME_LIMIT_MS = 100, MAX_COUNT_DIGITS = 9 };

static const char USAGE[] =
    "Run RV32 firmware on a SystemC platform with the engine.\n\n"
    "usage: verbatim-platform [OPTION...] FIRMWARE.elf\n\n"
    "  --dut D                     model (the default), rtl or lockstep\n"
    "  --time-limit MS             simulated milliseconds before it counts as a hang; 100\n"
    "  --record FILE               for 'verbatim replay'\n"
    "  --waves FILE                the RTL's waves, as FST\n"
    "  --command-timeout N         the engine hears of no command from the Nth until it is reset\n"
    "  --dma-error CLIENT[:N]      a bus error on the Nth burst of a client, such as payload\n"
    "  --link-loss FIRST[:COUNT]   loses COUNT frames from that one on; by default, all\n\n"
    "Exit status: 0 the firmware returned 0; 1 it did not, or trapped, or hung, or a check "
    "failed;\n"
    "2 could not run, or a fault that was asked for never came about.\n";

void vb_platform_refuse(const char *format, ...)
{
    va_list arguments;

    fflush(stdout);
    fputs("verbatim-platform: ", stderr);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(VB_PLATFORM_COULD_NOT_RUN);
}

uint32_t vb_platform_parse_count(const char *option, const char *text)
{
    size_t digits = strspn(text, "0123456789");
    unsigned long count = strtoul(text, NULL, 10);

    if (text[digits] != '\0' || digits > MAX_COUNT_DIGITS || count == 0)
        vb_platform_refuse("%s takes a whole number from 1 to 999999999, not '%s'", option, text);
    return (uint32_t)count;
}

static void take_option(struct vb_platform_options *options, int option)
{
    switch (option) {
    case 'd':
        if (!vb_dut_from_name(optarg, &options->dut))
            vb_platform_refuse("unknown DUT '%s': choose lockstep, model or rtl", optarg);
        break;
    case 't':
        options->time_limit_ms = vb_platform_parse_count("--time-limit", optarg);
        break;
    case 'r':
        options->record_path = optarg;
        break;
    case 'w':
        options->waves_path = optarg;
        break;
    case 'C':
        vb_faults_arm_command_timeout(optarg);
        break;
    case 'D':
        vb_faults_arm_dma_error(optarg);
        break;
    case 'L':
        vb_faults_arm_link_loss(optarg);
        break;
    case 'h':
        fputs(USAGE, stdout);
        exit(VB_PLATFORM_PASSED);
    default:
        vb_platform_refuse("see 'verbatim-platform --help'");
    }
}

struct vb_platform_options vb_platform_parse_options(int argc, char **argv)
{
    static const struct option known[] = {{"dut", required_argument, NULL, 'd'},
                                          {"time-limit", required_argument, NULL, 't'},
                                          {"record", required_argument, NULL, 'r'},
                                          {"waves", required_argument, NULL, 'w'},
                                          {"command-timeout", required_argument, NULL, 'C'},
                                          {"dma-error", required_argument, NULL, 'D'},
                                          {"link-loss", required_argument, NULL, 'L'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    struct vb_platform_options options = {.dut = VB_DUT_MODEL,
                                          .time_limit_ms = USUAL_TIME_LIMIT_MS};

    for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;)
        take_option(&options, option);
    if (optind != argc - 1)
        vb_platform_refuse("give one ELF file: see 'verbatim-platform --help'");
    options.firmware = argv[optind];
    return options;
}
