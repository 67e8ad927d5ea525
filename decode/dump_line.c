#include "decode/dump_line.h"

#include <stdlib.h>
#include <string.h>

#define ONE_LINE_CQE "CQE contents "
#define BLANKS " \t\r"
#define HEX_DIGITS "0123456789abcdefABCDEF"

enum { MAX_WORD_BYTES = 8, MAX_TEXT_COLUMN = 256, XXD_OFFSET_DIGITS = 8, USUAL_LINE_BYTES = 16 };

struct word {
    const char *digits;
    size_t digit_count; /* 0 unless the word is hex */
    bool has_0x;
    char *end;
    char *next; /* the word after it, or the end of the line */
};

static struct word word_at(const char *text)
{
    struct word word = {.has_0x = strncmp(text, "0x", 2) == 0};

    word.digits = word.has_0x ? text + 2 : text;
    word.end = (char *)text + strcspn(text, BLANKS ",");
    word.next = word.end + strspn(word.end, BLANKS ",");
    if (word.digits + strspn(word.digits, HEX_DIGITS) == word.end)
        word.digit_count = word.end - word.digits;
    return word;
}

static bool holds_bytes(struct word word)
{
    return word.digit_count > 0 && word.digit_count % 2 == 0;
}

static char *after(char *text, const char *mark)
{
    char *found = strstr(text, mark);

    return found ? found + strlen(mark) : text;
}

/* Mail's quoting, and what syslog, dmesg and the mlx5 driver put before a line of the kernel's. */
static char *skip_log_prefix(char *text)
{
    text += strspn(text, BLANKS ">");
    if (strspn(text, HEX_DIGITS "x") > strlen("2000"))
        return text;
    text = after(text, " kernel: ");
    if (*text == '<')
        text = after(text, ">");
    while (*text == '[' && strchr(text, ']'))
        text = after(text, "]");
    text = after(text, "cqe_dump: ");
    return text + strspn(text, BLANKS);
}

/* "10:", gdb's "0x7f10 <name+16>:", or hexdump's bare number, which is longer than its words. */
static char *take_offset(struct vb_dump_line *line, char *text)
{
    struct word first = word_at(text);
    char *end = (char *)first.digits + strspn(first.digits, HEX_DIGITS);
    char *rest = first.next;

    if (end == first.digits)
        return text;
    if (*end == ':' && end + 1 == first.end)
        line->offset_is_bare = false;
    else if (first.has_0x && *rest == '<' && strstr(rest, ">:"))
        rest = after(rest, ">:");
    else if (first.digit_count > 4 && *rest &&
             word_at(rest).digit_count * 2 <= first.digit_count + 1)
        line->offset_is_bare = true;
    else
        return text;
    line->has_offset = true;
    line->offset = strtoull(first.digits, NULL, 16);
    return rest + strspn(rest, BLANKS);
}

size_t vb_dump_line_bytes(const struct vb_dump_line *line, enum vb_word_order order, uint8_t *bytes,
                          size_t room)
{
    const char *text = line->words;
    size_t count = 0;

    for (size_t index = 0; index < line->word_count; index++) {
        struct word word = word_at(text);
        size_t length = word.digit_count / 2;

        for (size_t i = 0; i < length && count + i < room; i++) {
            const char *pair = word.digits + 2 * (order == VB_WORDS_LITTLE ? length - 1 - i : i);

            bytes[count + i] = (uint8_t)strtoul((char[]){pair[0], pair[1], '\0'}, NULL, 16);
        }
        count += length;
        text = word.next;
    }
    return count;
}

/* Whether the text is the column that shows the words so far as characters. */
static bool is_text_column(const struct vb_dump_line *line, enum vb_word_order order,
                           const char *text)
{
    char shown[MAX_TEXT_COLUMN + 1] = "";
    size_t count = vb_dump_line_bytes(line, order, (uint8_t *)shown, MAX_TEXT_COLUMN);

    if (count > MAX_TEXT_COLUMN)
        return false;
    for (size_t i = 0; i < count; i++)
        if (shown[i] < ' ' || shown[i] > '~')
            shown[i] = '.';
    while (count > 0 && shown[count - 1] == ' ')
        shown[--count] = '\0';
    return strcmp(shown + strspn(shown, " "), text) == 0;
}

/* The column shows memory in order, and so may tell how the words are to be read. */
static bool take_text_column(struct vb_dump_line *line, const char *text)
{
    bool fits_little = is_text_column(line, VB_WORDS_LITTLE, text);
    bool fits_big = is_text_column(line, VB_WORDS_BIG, text);

    if (fits_little != fits_big)
        line->order = fits_big ? VB_WORDS_BIG : VB_WORDS_LITTLE;
    return fits_little || fits_big;
}

static void take_words(struct vb_dump_line *line, const char *text)
{
    struct word first = word_at(text);
    size_t bytes = 0;

    line->kind = VB_LINE_DATA;
    line->words = text;
    line->word_bytes = first.digit_count / 2;
    while (*text && !(*text == '|' && line->offset_is_bare)) {
        struct word word = word_at(text);

        if (!holds_bytes(word) || word.digit_count > first.digit_count ||
            bytes % line->word_bytes != 0) {
            line->kind = VB_LINE_DAMAGED;
            line->words = text;
            return;
        }
        line->word_count++;
        bytes += word.digit_count / 2;
        text = word.next;

        const char *column = word.end + strspn(word.end, BLANKS);
        bool column_may_follow = column - word.end > 1 || bytes == USUAL_LINE_BYTES;
        if (line->has_offset && column_may_follow && bytes <= MAX_TEXT_COLUMN &&
            take_text_column(line, column))
            return;
    }
}

/* A line that has lost its first word is no message, and must not be passed over like one. */
static bool ends_in_hex_words(const char *text)
{
    size_t count = 0;

    for (struct word word = word_at(word_at(text).next); holds_bytes(word); count++) {
        if (*word.next == '\0')
            return count >= 2;
        word = word_at(word.next);
    }
    return false;
}

/* What each tool is known to mean, where the line gives the tool away. */
static void judge_form(struct vb_dump_line *line, const char *text)
{
    bool is_xxd = strspn(text, HEX_DIGITS) == XXD_OFFSET_DIGITS && text[XXD_OFFSET_DIGITS] == ':';
    bool is_gdb = line->has_offset && word_at(text).has_0x && strchr(text, '\t');
    bool is_stream = line->word_bytes > MAX_WORD_BYTES;

    if (is_gdb && !word_at(line->words).has_0x)
        line->kind = VB_LINE_DAMAGED; /* decimal, or octal */
    if (line->order == VB_WORDS_UNKNOWN && (is_stream || (is_xxd && line->word_bytes == 2)))
        line->order = VB_WORDS_BIG;
}

struct vb_dump_line vb_split_dump_line(char *text)
{
    struct vb_dump_line line = {.kind = VB_LINE_OTHER};

    for (size_t length = strlen(text); length > 0 && strchr(BLANKS, text[length - 1]); length--)
        text[length - 1] = '\0';
    /* The kernel's mlx4 and mthca drivers print a CQE on one line, each word swapped. */
    if (strstr(text, ONE_LINE_CQE)) {
        text = after(text, ONE_LINE_CQE);
        take_words(&line, text + strspn(text, BLANKS));
        line.order = VB_WORDS_BIG;
        return line;
    }
    text = skip_log_prefix(text);
    if (strcmp(text, "*") == 0)
        return (struct vb_dump_line){.kind = VB_LINE_REPEAT};

    const char *words = take_offset(&line, text);
    struct word first = word_at(words);

    if (line.has_offset || holds_bytes(first) || first.digit_count > 4 || ends_in_hex_words(words))
        take_words(&line, words);
    if (line.kind == VB_LINE_DATA)
        judge_form(&line, text);
    return line;
}
