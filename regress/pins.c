#include "regress/pins.h"

#include "regress/build.h"
#include "regress/files.h"
#include "regress/json.h"

#include <errno.h>
#include <sys/stat.h>

static void read_pin(struct vb_yaml *yaml, const yaml_node_t *node, struct vb_pin *pin,
                     const struct vb_simulator *simulator)
{
    static const char *const keys[] = {"reason", "test",          "seed", "format",
                                       "peer",   "configuration", "set",  NULL};

    vb_yaml_check_keys(yaml, node, keys);
    vb_yaml_text(yaml, vb_yaml_required(yaml, node, "reason"));
    pin->test = vb_read_test(yaml, vb_yaml_required(yaml, node, "test"), simulator);
    pin->seed = vb_yaml_number(yaml, vb_yaml_required(yaml, node, "seed"), 0, UINT64_MAX);
    pin->format = vb_yaml_choice(yaml, vb_yaml_required(yaml, node, "format"), "format",
                                 simulator->formats, simulator->format_count);
    const yaml_node_t *peer = vb_yaml_optional(yaml, node, "peer");
    pin->peer = peer == NULL ? pin->format
                             : vb_yaml_choice(yaml, peer, "format", simulator->formats,
                                              simulator->format_count);
    pin->configuration =
        vb_yaml_choice(yaml, vb_yaml_optional(yaml, node, "configuration"), "configuration",
                       vb_build.configurations, vb_build.configuration_count);
    unsigned formats = 1U << pin->format | 1U << pin->peer;
    bool is_built = !(formats & simulator->formats_left_out);
    if (!yaml->failed && is_built && (simulator->tests[pin->test].formats & formats) != formats)
        vb_yaml_reject(yaml, node, "the test does not run on these formats");

    const yaml_node_t *settings = vb_yaml_optional(yaml, node, "set");
    pin->setting_count = vb_yaml_length(yaml, settings);
    pin->settings = vb_allocated(calloc(pin->setting_count + 1, sizeof *pin->settings));
    for (size_t i = 0; i < pin->setting_count; i++) {
        const yaml_node_t *setting = vb_yaml_item(yaml, settings, i);
        pin->settings[i] = vb_yaml_text(yaml, setting);
        if (strchr(pin->settings[i], '=') == NULL)
            vb_yaml_reject(yaml, setting, "expected KNOB=VALUE, in quotes if it has a comma");
    }
}

static bool is_null(struct vb_yaml *yaml, const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE && vb_yaml_is_null(vb_yaml_text(yaml, node));
}

static size_t count_pins(struct vb_yaml *yaml, const yaml_node_t *list)
{
    return list == NULL || is_null(yaml, list) ? 0 : vb_yaml_length(yaml, list);
}

void vb_read_pins(struct vb_testplan *testplan, const yaml_node_t *list,
                  const struct vb_simulator *simulator)
{
    struct vb_yaml *yaml = &testplan->yaml;

    testplan->pin_count = count_pins(yaml, list);
    testplan->pins = vb_allocated(calloc(testplan->pin_count + 1, sizeof *testplan->pins));
    for (size_t i = 0; i < testplan->pin_count; i++)
        read_pin(yaml, vb_yaml_item(yaml, list, i), &testplan->pins[i], simulator);
}

/* ---- Adding one. libyaml would lose comments, so it only finds the place for new lines. ---- */

struct layout {
    const char *newline;
    int indent; /* of the dash */
};

/* JSON's strings and lists are YAML too. */
static void print_json_line(FILE *text, const struct layout *layout, const char *key, json_t *value)
{
    fprintf(text, "%*s%s: ", layout->indent, "", key);
    json_dumpf(value, text, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    fputs(layout->newline, text);
}

static void print_pin(FILE *text, const struct layout *layout, json_t *pin)
{
    static const char *const plain[] = {"test", "seed", "format", "peer", "configuration"};

    print_json_line(text, layout, "- reason", json_object_get(pin, "reason"));
    for (size_t i = 0; i < sizeof plain / sizeof *plain; i++)
        fprintf(text, "%*s  %s: %s%s", layout->indent, "", plain[i], vb_word_at(pin, plain[i]),
                layout->newline);
    if (json_array_size(json_object_get(pin, "set")) > 0)
        print_json_line(text, layout, "  set", json_object_get(pin, "set"));
}

static bool is_same_pin(struct vb_yaml *yaml, const yaml_node_t *node, json_t *pin)
{
    static const char *const keys[] = {"test", "seed", "format", "peer", "configuration"};
    const yaml_node_t *list = vb_yaml_optional(yaml, node, "set");
    json_t *settings = json_array();

    for (size_t i = 0; i < vb_yaml_length(yaml, list); i++)
        json_array_append_new(settings,
                              json_string(vb_yaml_text(yaml, vb_yaml_item(yaml, list, i))));
    bool is_same = json_equal(settings, json_object_get(pin, "set"));
    json_decref(settings);
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        is_same &= strcmp(vb_yaml_text(yaml, vb_yaml_optional(yaml, node, keys[i])),
                          vb_word_at(pin, keys[i])) == 0;
    return is_same;
}

static bool is_pinned(struct vb_yaml *yaml, const yaml_node_t *root, json_t *pin)
{
    const yaml_node_t *list = vb_yaml_optional(yaml, root, "pinned");

    for (size_t i = 0; i < count_pins(yaml, list); i++) {
        if (is_same_pin(yaml, vb_yaml_item(yaml, list, i), pin))
            return true;
    }
    return false;
}

static const char *start_of_line(const char *text, size_t line_from_0)
{
    for (size_t line = 0; line < line_from_0 && *text != '\0'; line++) {
        text += strcspn(text, "\n");
        text += *text == '\n';
    }
    return text;
}

static void end_line(FILE *edited, const char *text, const char *at, const struct layout *layout)
{
    if (at > text && at[-1] != '\n')
        fputs(layout->newline, edited);
}

/* The new pin comes straight after the key, so that comments stay with the pins below them. */
static void print_edited(FILE *edited, const char *text, struct vb_yaml *yaml,
                         const yaml_node_t *root, json_t *pin)
{
    const yaml_node_t *key = vb_yaml_key(yaml, root, "pinned");
    const yaml_node_t *list = vb_yaml_optional(yaml, root, "pinned");
    bool has_pins = count_pins(yaml, list) > 0;
    int margin = (int)root->start_mark.column;
    struct layout layout = {strstr(text, "\r\n") != NULL ? "\r\n" : "\n",
                            has_pins ? (int)list->start_mark.column : margin + 2};
    const char *rest =
        key != NULL ? start_of_line(text, key->start_mark.line + 1) : strchr(text, 0);
    const char *from = text;

    if (key != NULL && !has_pins && list->end_mark.line == key->start_mark.line) {
        /* An empty list may be spelt out, as [] or null. */
        const char *after_colon = strchr(start_of_line(text, key->start_mark.line), ':') + 1;
        fwrite(text, 1, (size_t)(after_colon - text), edited);
        from = after_colon + (list->end_mark.column - key->end_mark.column - 1);
    }
    fwrite(from, 1, (size_t)(rest - from), edited);
    end_line(edited, text, rest, &layout);
    if (key == NULL)
        fprintf(edited, "%s%*spinned:%s", layout.newline, margin, "", layout.newline);
    print_pin(edited, &layout, pin);
    fputs(rest, edited);
}

/* Also the check that the file's layout is one that lines can be added to. */
static bool holds_pin(const char *path, const char *text, size_t bytes, json_t *pin)
{
    struct vb_yaml yaml;
    const yaml_node_t *root = vb_yaml_parse(&yaml, path, text, bytes);
    bool holds = is_pinned(&yaml, root, pin) && !yaml.failed;

    vb_yaml_free(&yaml);
    return holds;
}

static bool replace_file(const char *path, const char *text)
{
    char *target = realpath(path, NULL);
    struct stat status;
    struct vb_draft draft;

    if (target == NULL || stat(target, &status) != 0) {
        vb_complain("cannot write '%s': %s", path, strerror(errno));
        free(target);
        return false;
    }
    return vb_begin_draft(&draft, target, 0600) &&
           vb_end_draft(&draft, fchmod(fileno(draft.file), status.st_mode & 0777) == 0 &&
                                    fputs(text, draft.file) != EOF);
}

static bool edit(const char *path, struct vb_yaml *yaml, const yaml_node_t *root, json_t *pin)
{
    char *text = vb_read_text(path);
    char *edited = NULL;
    size_t bytes;

    if (text == NULL)
        return false;
    FILE *stream = vb_allocated(open_memstream(&edited, &bytes));
    print_edited(stream, text, yaml, root, pin);
    fclose(stream);

    bool fits = holds_pin("the edited text", edited, bytes, pin);
    if (!fits) {
        vb_complain("'%s' is unchanged, since lines cannot be added to its layout. "
                    "Add this to its list `pinned`:",
                    path);
        print_pin(stderr, &(struct layout){"\n", 2}, pin);
    }
    bool replaced = fits && replace_file(path, edited);
    free(edited);
    free(text);
    return replaced;
}

bool vb_pin(const char *path, json_t *run, json_t *settings, const char *reason)
{
    json_t *pin = vb_allocated(json_copy(run));
    struct vb_yaml yaml;
    const yaml_node_t *root = vb_yaml_load(&yaml, path);

    json_object_set_new(pin, "set", settings != NULL ? json_incref(settings) : json_array());
    json_object_set_new(pin, "reason", vb_json_text(vb_text("%s", reason)));
    vb_yaml_required(&yaml, root, "testpoints");
    if (is_pinned(&yaml, root, pin))
        vb_yaml_reject(&yaml, vb_yaml_key(&yaml, root, "pinned"), "that run is pinned already");
    bool is_added = !yaml.failed && edit(path, &yaml, root, pin);
    vb_yaml_free(&yaml);
    json_decref(pin);
    return is_added;
}
