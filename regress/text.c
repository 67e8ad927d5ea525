#include "regress/text.h"

#include "regress/regress.h"

#include <errno.h>
#include <libxml/chvalid.h>
#include <libxml/parserInternals.h>
#include <libxml/xmlstring.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void vb_complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("verbatim: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

void *vb_allocated(void *pointer)
{
    if (pointer == NULL) {
        vb_complain("out of memory");
        exit(VB_COULD_NOT_RUN);
    }
    return pointer;
}

char *vb_text(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return vb_allocated(length < 0 ? NULL : text);
}

static void print_shell_word(FILE *line, const char *word, bool is_command)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=.,:/@";
    bool looks_like_assignment = is_command && strchr(word, '=') != NULL;

    if (word[0] != '\0' && word[strspn(word, plain)] == '\0' && !looks_like_assignment) {
        fputs(word, line);
        return;
    }
    fputc('\'', line);
    for (; *word != '\0'; word++) {
        if (*word == '\'')
            fputs("'\\''", line);
        else
            fputc(*word, line);
    }
    fputc('\'', line);
}

char *vb_shell_line(char *const *words)
{
    char *text = NULL;
    size_t length;
    FILE *line = vb_allocated(open_memstream(&text, &length));

    for (size_t i = 0; words[i] != NULL; i++) {
        if (i > 0)
            fputc(' ', line);
        print_shell_word(line, words[i], i == 0);
    }
    fclose(line);
    return vb_allocated(text);
}

/* The bytes of the character that starts here, or 0 if it is none that XML allows. */
static int character_bytes(const xmlChar *text)
{
    xmlChar shortest[8];
    int bytes = (int)strnlen((const char *)text, 4);
    int character = xmlGetUTF8Char(text, &bytes);

    if (character < 0 || !xmlIsCharQ(character))
        return 0;
    /* The decoder also takes overlong forms and stray continuation bytes. */
    bool is_canonical = xmlCopyCharMultiByte(shortest, character) == bytes &&
                        memcmp(shortest, text, (size_t)bytes) == 0;
    return is_canonical ? bytes : 0;
}

char *vb_printable(const char *text)
{
    char *copy = vb_allocated(strdup(text));

    for (char *at = copy; *at != '\0';) {
        int bytes = character_bytes((const xmlChar *)at);
        if (bytes == 0)
            *at++ = '?';
        at += bytes;
    }
    return copy;
}

bool vb_parse_decimal(const char *text, uint64_t *number)
{
    errno = 0;
    *number = strtoull(text, NULL, 10);
    return errno == 0 && text[0] != '\0' && text[strspn(text, "0123456789")] == '\0';
}
