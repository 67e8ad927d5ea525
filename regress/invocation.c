#include "regress/invocation.h"

#include "regress/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_FIXED_WORDS = 16 };

const char *const vb_collect_names[VB_COLLECT_LEVELS] = {"bins", "lines", "toggles"};

static char **add_pair(char **word, const char *first, const char *second)
{
    *word++ = vb_text("%s", first);
    *word++ = vb_text("%s", second);
    return word;
}

static char **words_of(const struct vb_invocation *invocation, bool json)
{
    size_t room = MOST_FIXED_WORDS + 2 * invocation->setting_count;
    char **words = vb_allocated(calloc(room, sizeof *words));
    char **word = add_pair(words, invocation->program, "run");

    word = add_pair(word, invocation->test, "--seed");
    *word++ = vb_text("%" PRIu64, invocation->seed);
    word = add_pair(word, "--format", invocation->format);
    word = add_pair(word, "--dut", invocation->dut);
    if (invocation->peer != NULL) {
        *word++ = vb_text("--set");
        *word++ = vb_text("peer=%s", invocation->peer);
    }
    for (size_t i = 0; i < invocation->setting_count; i++)
        word = add_pair(word, "--set", invocation->settings[i]);
    if (json && invocation->collect != NULL)
        word = add_pair(word, "--collect", invocation->collect);
    if (json)
        add_pair(word, "--json", "--hits");
    return words;
}

char **vb_invocation_words(const struct vb_invocation *invocation)
{
    return words_of(invocation, true);
}

void vb_free_words(char **words)
{
    for (char **word = words; *word != NULL; word++)
        free(*word);
    free(words);
}

char *vb_invocation_line(const struct vb_invocation *invocation)
{
    char **words = words_of(invocation, false);
    char *line = vb_shell_line(words);

    vb_free_words(words);
    return line;
}
