/* Joins the lines of a dump. It keeps both readings of the words until one is known to be right. */
#include "decode/dump.h"

#include "decode/dump_line.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { LOGGED_CQE_BYTES = 64 };

struct reader {
    struct vb_dump *dump;              /* its bytes are the big-endian reading */
    uint8_t little[VB_MAX_DUMP_BYTES]; /* and these the other */
    unsigned line_number;              /* 0 once the end is reached */
    enum vb_word_order order;
    enum vb_word_order logged_order; /* of the words under the last heading of a logged CQE */
    bool repeats;
    bool counts_offsets;
    uint64_t next_offset;
    struct vb_dump_line last; /* of those with data */
    size_t last_length;
};

__attribute__((format(printf, 2, 3))) static bool refuse(struct reader *reader, const char *format,
                                                         ...)
{
    char *error = reader->dump->error;
    int used = reader->line_number ? sprintf(error, "line %u: ", reader->line_number) : 0;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(error + used, sizeof reader->dump->error - used, format, arguments);
    va_end(arguments);
    return false;
}

static bool has_room(struct reader *reader, uint64_t bytes)
{
    return bytes <= VB_MAX_DUMP_BYTES - reader->dump->length ||
           refuse(reader, "a dump may hold up to %d bytes", VB_MAX_DUMP_BYTES);
}

static bool repeat_last_line(struct reader *reader, uint64_t bytes)
{
    struct vb_dump *dump = reader->dump;

    if (!has_room(reader, bytes))
        return false;
    for (; bytes > 0; bytes--, dump->length++) {
        dump->bytes[dump->length] = dump->bytes[dump->length - reader->last_length];
        reader->little[dump->length] = reader->little[dump->length - reader->last_length];
    }
    return true;
}

static bool move_to(struct reader *reader, uint64_t offset)
{
    uint64_t gap = offset - reader->next_offset;
    bool starts_next_cqe = reader->logged_order != VB_WORDS_UNKNOWN && offset == 0 &&
                           reader->dump->length % LOGGED_CQE_BYTES == 0;

    if (reader->repeats && offset >= reader->next_offset && gap % reader->last_length == 0) {
        if (!repeat_last_line(reader, gap))
            return false;
    } else if (reader->counts_offsets && gap != 0 && !starts_next_cqe) {
        return refuse(reader,
                      "the offset is 0x%" PRIx64 " where 0x%" PRIx64
                      " is due: a line is missing, or another dump starts here",
                      offset, reader->next_offset);
    }
    reader->repeats = false;
    reader->counts_offsets = true;
    reader->next_offset = offset;
    return true;
}

static bool note_order(struct reader *reader, enum vb_word_order order)
{
    if (order == VB_WORDS_UNKNOWN || order == reader->order)
        return true;
    if (reader->order != VB_WORDS_UNKNOWN)
        return refuse(reader, "these words are %s-endian, against --words or an earlier line",
                      order == VB_WORDS_BIG ? "big" : "little");
    reader->order = order;
    return true;
}

static bool take_data(struct reader *reader, const struct vb_dump_line *line)
{
    struct vb_dump *dump = reader->dump;

    if (line->has_offset && !move_to(reader, line->offset))
        return false;

    size_t room = VB_MAX_DUMP_BYTES - dump->length;
    size_t length = vb_dump_line_bytes(line, VB_WORDS_BIG, dump->bytes + dump->length, room);

    vb_dump_line_bytes(line, VB_WORDS_LITTLE, reader->little + dump->length, room);
    if (!has_room(reader, length) || !note_order(reader, line->order))
        return false;
    if (!line->has_offset && line->word_bytes == sizeof(uint32_t) &&
        !note_order(reader, reader->logged_order))
        return false;
    dump->length += length;
    reader->next_offset += length;
    reader->last = *line;
    reader->last_length = length;
    return true;
}

/* Mellanox's drivers swap each word of a CQE before they print it. That of hns prints it as it is.
 */
static void take_message(struct reader *reader, const char *text)
{
    static const struct {
        const char *text;
        enum vb_word_order order;
    } headings[] = {
        {"dump_cqe", VB_WORDS_BIG},
        {"dump error cqe", VB_WORDS_BIG},
        {"Error cqe on", VB_WORDS_BIG},
        {"got completion with error", VB_WORDS_BIG},
        {"local QP operation err", VB_WORDS_BIG},
        {"error cqe status", VB_WORDS_LITTLE},
        {"WQE DUMP", VB_WORDS_UNKNOWN},
    };

    for (size_t i = 0; i < sizeof headings / sizeof headings[0]; i++)
        if (strstr(text, headings[i].text))
            reader->logged_order = headings[i].order;
}

/* hexdump ends with a line that holds the length alone. */
static bool is_last_offset(const struct reader *reader, const char *text, uint64_t *offset)
{
    char *end;

    *offset = strtoull(text, &end, 16);
    return reader->last.offset_is_bare && end != text && end[strspn(end, " \t\r")] == '\0';
}

static bool take_line(struct reader *reader, char *text)
{
    uint64_t offset;

    if (is_last_offset(reader, text + strspn(text, "> "), &offset))
        return move_to(reader, offset);

    struct vb_dump_line line = vb_split_dump_line(text);

    switch (line.kind) {
    case VB_LINE_DATA:
        return take_data(reader, &line);
    case VB_LINE_DAMAGED:
        return refuse(reader, "expected whole bytes in hex, in words of one size, at '%.24s'",
                      line.words);
    case VB_LINE_REPEAT:
        reader->repeats = reader->last.has_offset && reader->last_length > 0;
        return reader->repeats || refuse(reader, "'*' follows no line that has an offset");
    default:
        take_message(reader, text);
        return true;
    }
}

static bool read_text(struct reader *reader, char *text)
{
    struct vb_dump *dump = reader->dump;

    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    for (const char *ending = strchr(text, '\n') ? "\n" : "\r"; text;) {
        reader->line_number++;
        if (!take_line(reader, strsep(&text, ending)))
            return false;
    }
    reader->line_number = 0;
    if (reader->repeats)
        return refuse(reader, "the dump ends at a '*', so its length is not known");
    if (dump->length == 0)
        return refuse(reader, "there is no hex dump in it");
    if (reader->order == VB_WORDS_UNKNOWN && memcmp(dump->bytes, reader->little, dump->length) != 0)
        return refuse(reader, "the byte order of its words is ambiguous: give --words little for a "
                              "debugger or hexdump on x86, Arm or RISC-V, or --words big if the "
                              "digits are in memory order, as in an mlx5 error CQE");
    if (reader->order == VB_WORDS_LITTLE)
        memcpy(dump->bytes, reader->little, dump->length);
    return true;
}

static bool is_mostly_text(const char *input, size_t length)
{
    enum { TEXT_AT_START = 16, TEXT_PERCENT = 90 };
    size_t characters = 0;

    for (size_t i = 0; i < length; i++) {
        if (isprint((unsigned char)input[i]) || isspace((unsigned char)input[i]))
            characters++;
        else if (i < TEXT_AT_START)
            return false;
    }
    return characters * 100 >= length * TEXT_PERCENT;
}

/* Every WQE, CQE and context has bytes that are zero. */
static bool read_raw(struct reader *reader, const char *input, size_t length)
{
    bool is_utf16 = length > 8 && input[0] == '\xff' && input[1] == '\xfe';

    for (size_t i = 2; is_utf16 && i < 8; i += 2)
        is_utf16 = input[i] != 0 && input[i + 1] == 0;
    if (is_utf16)
        return refuse(reader, "it is text in UTF-16: save it as UTF-8");
    if (is_mostly_text(input, length))
        return refuse(reader, "it looks like text, but has a NUL at byte %zu", strlen(input));
    if (!has_room(reader, length))
        return false;
    memcpy(reader->dump->bytes, input, length);
    reader->dump->length = length;
    return true;
}

bool vb_read_dump(struct vb_dump *dump, char *input, size_t length, enum vb_word_order order)
{
    struct reader *reader = calloc(1, sizeof *reader);

    if (!reader) {
        snprintf(dump->error, sizeof dump->error, "out of memory");
        return false;
    }
    reader->dump = dump;
    reader->order = order;
    dump->length = 0;

    bool is_raw = memchr(input, '\0', length) != NULL;
    bool read = is_raw ? read_raw(reader, input, length) : read_text(reader, input);

    free(reader);
    return read;
}
