#include "cli/cli.h"

#include "decode/decode.h"
#include "decode/dump.h"

#include <endian.h>
#include <errno.h>
#include <string.h>

static const struct vb_cli_command decode_command;

struct request {
    struct vb_decode_subject subject;
    const char *path; /* NULL for standard input */
    const char *name; /* of the input, for messages */
    bool has_format;
    bool has_link;
    enum vb_word_order order;
};

static enum vb_word_order parse_order(const char *text)
{
    if (strcmp(text, "little") != 0 && strcmp(text, "big") != 0)
        VB_REFUSE("--words takes little or big, not '%s'", text);
    return text[0] == 'b' ? VB_WORDS_BIG : VB_WORDS_LITTLE;
}

static size_t parse_slot(const char *text)
{
    enum { LEAST = 16, MOST = 4096 };
    size_t bytes = vb_parse_number("--slot", text, LEAST, MOST);

    if (bytes & (bytes - 1))
        VB_REFUSE("--slot takes a power of two, not '%s'", text);
    return bytes;
}

static void parse_link(const char *text, uint8_t link[VB_LINK_BYTES])
{
    const size_t digits = 2 * VB_LINK_BYTES;

    if (strlen(text) != digits || strspn(text, "0123456789abcdefABCDEF") != digits)
        VB_REFUSE("--link takes %zu hex digits in memory order, not '%s'", digits, text);

    uint64_t bytes = htobe64(strtoull(text, NULL, 16));

    memcpy(link, &bytes, sizeof bytes);
}

static void take_options(struct request *request, int argc, char **argv)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, 'F'}, {"words", required_argument, NULL, 'W'},
        {"slot", required_argument, NULL, 'S'},   {"link", required_argument, NULL, 'L'},
        {"help", no_argument, NULL, 'h'},         {0}};

    for (int option; (option = vb_next_option(argc, argv, ":h", options)) != -1;) {
        if (option == 'F') {
            request->subject.format = vb_parse_format(optarg);
            request->has_format = true;
        } else if (option == 'W') {
            request->order = parse_order(optarg);
        } else if (option == 'S') {
            request->subject.slot_bytes = parse_slot(optarg);
        } else if (option == 'L') {
            parse_link(optarg, request->subject.link);
            request->has_link = true;
        } else {
            vb_print_usage(&decode_command);
            exit(VB_PASSED);
        }
    }
}

static struct request take_request(int argc, char **argv)
{
    struct request request = {0};

    take_options(&request, argc, argv);
    if (optind == argc)
        VB_REFUSE("decode needs a kind, such as wqe, cqe or qp: see 'verbatim decode --help'");
    request.subject.kind = argv[optind++];
    request.path = vb_take_operand(argc, argv);
    if (request.path != NULL && strcmp(request.path, "-") == 0)
        request.path = NULL;
    request.name = request.path != NULL ? request.path : "standard input";

    if (vb_decode_needs_format(request.subject.kind) && !request.has_format)
        VB_REFUSE("each ring format has its own %s: give --format", request.subject.kind);
    if (request.has_link && !vb_decode_has_links(request.subject.format))
        VB_REFUSE("--link is for a format whose WQEs are linked, such as tavor");
    if (vb_decode_knows(request.subject.kind, request.subject.format))
        return request;
    if (vb_decode_needs_format(request.subject.kind))
        VB_REFUSE("%s has no %s", vb_format_option(request.subject.format), request.subject.kind);
    VB_REFUSE("unknown kind '%s': see 'verbatim decode --help'", request.subject.kind);
}

static void read_input(const struct request *request, struct vb_dump *dump)
{
    FILE *file = request->path != NULL ? fopen(request->path, "rb") : stdin;
    char *input = vb_allocated(calloc(VB_MAX_DUMP_TEXT + 1, 1));
    size_t length = file != NULL ? fread(input, 1, VB_MAX_DUMP_TEXT + 1, file) : 0;

    if (file == NULL || ferror(file))
        VB_REFUSE("cannot read %s: %s", request->name, strerror(errno));
    if (length > VB_MAX_DUMP_TEXT)
        VB_REFUSE("%s is longer than %d bytes", request->name, VB_MAX_DUMP_TEXT);
    if (!vb_read_dump(dump, input, length, request->order))
        VB_REFUSE("%s: %s", request->name, dump->error);
    fclose(file);
    free(input);
}

static enum vb_verdict decode(int argc, char **argv)
{
    struct request request = take_request(argc, argv);
    struct vb_dump *dump = vb_allocated(malloc(sizeof *dump));

    read_input(&request, dump);

    size_t needed = vb_decode(stdout, &request.subject, dump->bytes, dump->length);

    fflush(stdout);
    if (needed != 0)
        VB_REFUSE("%s ends after %zu bytes, but its last %s needs %zu", request.name, dump->length,
                  request.subject.kind, needed);
    free(dump);
    return VB_PASSED;
}

static const struct vb_cli_command decode_command = {
    .name = "decode",
    .summary = "Print a WQE, CQE or context as named fields",
    .usage = "[OPTION...] KIND [FILE]\n\n"
             "  KIND             wqe, ud-wqe, rqe, srq-wqe or cqe; the context of a qp, srq, cq,\n"
             "                   key or address; command or event; or a layout of the reference\n"
             "  FILE             raw bytes, or the output of xxd, hexdump or gdb's x, or an error\n"
             "                   CQE from a log; by default, standard input\n"
             "  --format F       the ring format of a WQE or CQE\n"
             "  --words ORDER    the byte order of the dump's words, where it does not show it\n"
             "  --slot BYTES     from one entry of the ring to the next\n"
             "  --link HEX       tavor, arbel: the first 8 bytes of the WQE before, or the send\n"
             "                   doorbell, which hold the first WQE's opcode and size\n",
    .main = decode,
};
VB_REGISTER_COMMAND(decode_command);
