#include "regress/mutation/sample.h"

#include "regress/files.h"
#include "regress/json.h"
#include "regress/yaml_file.h"

#include <limits.h>

/* Yosys's "rtl/FILE:LINE.COLUMN-LINE.COLUMN", or just a start where it names a signal. */
struct place {
    const char *text;
    long line;
    long extent;
};

static struct place parse_place(const char *text)
{
    const char *colon = strchr(text, ':');
    long numbers[4] = {0};
    char *rest = (char *)colon;

    if (strncmp(text, "rtl/", strlen("rtl/")) != 0 || colon == NULL)
        return (struct place){.extent = LONG_MAX};
    for (int i = 0; i < 4 && *rest != '\0'; i++)
        numbers[i] = (int)strtol(rest + 1, &rest, 10);
    long extent =
        numbers[2] > 0 ? (numbers[2] - numbers[0]) * 1000 + numbers[3] - numbers[1] : LONG_MAX - 1;
    return (struct place){text, numbers[0], extent};
}

static char *line_of(const char *sources, const char *file, long number)
{
    char *path = vb_text("%s/%s", sources, file);
    char *text = vb_read_text(path);
    const char *line = text;

    for (; line != NULL && number > 1; number--)
        line = strchr(line, '\n') != NULL ? strchr(line, '\n') + 1 : "";
    line = line != NULL ? line + strspn(line, " \t") : NULL;
    char *found = line != NULL ? vb_text("%.*s", (int)strcspn(line, "\n"), line) : NULL;
    free(text);
    free(path);
    return found;
}

/* rtl/vb_flush_pkg.sv is the block flush. */
static json_t *block_of(const char *file)
{
    const char *name = strrchr(file, '/') + 1;

    name += strncmp(name, "vb_", strlen("vb_")) == 0 ? strlen("vb_") : 0;
    const char *end = strstr(name, "_pkg.") != NULL ? strstr(name, "_pkg.") : strchrnul(name, '.');
    return vb_json_text(vb_text("%.*s", (int)(end - name), name));
}

/* A module is called TYPE$INSTANCE. */
static json_t *name_mutant(json_t *options, const char *place)
{
    const char *module = vb_word_at(options, "-module");
    const char *other = vb_text_at(options, "-ctrlbit");

    return vb_json_text(vb_text("%s %s %s[%s]%s%s of %s in %s", place, vb_word_at(options, "-mode"),
                                vb_word_at(options, "-port"), vb_word_at(options, "-portbit"),
                                other ? " by bit " : "", other ? other : "",
                                vb_word_at(options, "-cell"),
                                strchr(module, '$') != NULL ? strchr(module, '$') + 1 : module));
}

/* Of the places that a cell comes from, the narrowest says the most. */
static json_t *parse_mutant(char *command, size_t number, const char *sources)
{
    json_t *options = vb_allocated(json_object());
    struct place place = {.extent = LONG_MAX};
    char *own_switch = vb_text("mutant_%zu", number);
    json_t *mutant = NULL;

    for (const char *option = "", *word; (word = strsep(&command, " ")) != NULL; option = word) {
        if (strcmp(option, "-src") == 0 && parse_place(word).extent < place.extent)
            place = parse_place(word);
        else if (option[0] == '-')
            json_object_set_new(options, option, json_string(word));
    }
    if (place.text != NULL && strcmp(vb_word_at(options, "-ctrl"), own_switch) == 0) {
        char *file = vb_text("%.*s", (int)strcspn(place.text, ":"), place.text);
        char *text = line_of(sources, file, place.line);
        if (text != NULL)
            mutant =
                json_pack("{s:I, s:o, s:o, s:s, s:I, s:o}", "number", (json_int_t)number, "name",
                          name_mutant(options, place.text), "block", block_of(file), "file", file,
                          "line", (json_int_t)place.line, "text", vb_json_text(text));
        free(file);
    }
    free(own_switch);
    json_decref(options);
    return mutant;
}

json_t *vb_read_sample(const char *folder, const char *sources)
{
    char *path = vb_text("%s/mutants.ys", folder);
    char *text = vb_read_text(path);
    json_t *mutants = text != NULL ? vb_allocated(json_array()) : NULL;

    for (char *rest = text; mutants != NULL && rest != NULL && *rest != '\0';) {
        size_t number = json_array_size(mutants) + 1;
        if (json_array_append_new(mutants, parse_mutant(strsep(&rest, "\n"), number, sources))) {
            vb_complain("%s:%zu: not mutant_%zu with its place in the RTL", path, number, number);
            json_decref(mutants);
            mutants = NULL;
        }
    }
    free(text);
    free(path);
    return mutants;
}

bool vb_read_equivalents(json_t *mutants, const char *path)
{
    static const char *const keys[] = {"mutant", "reason", NULL};
    struct vb_yaml yaml;
    const yaml_node_t *list = vb_yaml_load(&yaml, path);

    for (size_t i = 0; i < vb_yaml_length(&yaml, list); i++) {
        const yaml_node_t *item = vb_yaml_item(&yaml, list, i);
        vb_yaml_check_keys(&yaml, item, keys);
        const char *name = vb_yaml_text(&yaml, vb_yaml_required(&yaml, item, "mutant"));
        const char *reason = vb_yaml_text(&yaml, vb_yaml_required(&yaml, item, "reason"));
        if (reason[strspn(reason, " \t\n")] == '\0' || vb_yaml_is_null(reason))
            vb_yaml_reject(&yaml, item, "a mutant is not equivalent without a reason");
        for (size_t k = 0; k < json_array_size(mutants); k++) {
            json_t *mutant = json_array_get(mutants, k);
            if (strcmp(vb_word_at(mutant, "name"), name) == 0)
                json_object_set_new(mutant, "declared", vb_json_text(vb_text("%s", reason)));
        }
    }
    bool is_read = !yaml.failed;
    vb_yaml_free(&yaml);
    return is_read;
}
