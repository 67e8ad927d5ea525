#include "regress/yaml_file.h"

#include "regress/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>

enum { MAX_BYTES = 1 << 20, MAX_DEPTH = 16 };

static void reject_line(struct vb_yaml *yaml, size_t line_from_0, const char *cause)
{
    if (!yaml->failed)
        vb_complain("%s:%zu: %s", yaml->name, line_from_0 + 1, cause);
    yaml->failed = true;
}

void vb_yaml_reject(struct vb_yaml *yaml, const yaml_node_t *node, const char *format, ...)
{
    char cause[512];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    reject_line(yaml, node != NULL ? node->start_mark.line : 0, cause);
}

static void reject_syntax(struct vb_yaml *yaml, const yaml_parser_t *parser, const char *text)
{
    const char *problem = parser->problem != NULL ? parser->problem : "out of memory";
    size_t line = parser->problem_mark.line;

    if (parser->error == YAML_SCANNER_ERROR && parser->buffer.pointer[0] == '\t')
        problem = "found a tab where YAML allows only spaces";
    char *cause = parser->context == NULL ? vb_text("%s", problem)
                                          : vb_text("%s, %s from line %zu", problem,
                                                    parser->context, parser->context_mark.line + 1);

    /* A bad byte has an offset, and no line. */
    for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset; i++)
        line += text[i] == '\n';
    reject_line(yaml, line, cause);
    free(cause);
}

static void start_parser(yaml_parser_t *parser, const char *text, size_t bytes)
{
    vb_allocated(yaml_parser_initialize(parser) ? parser : NULL);
    yaml_parser_set_input_string(parser, (const unsigned char *)text, bytes);
}

/* The loader would ignore a second document, and its time is quadratic in the depth. */
static void check_shape(struct vb_yaml *yaml, const char *text, size_t bytes)
{
    yaml_parser_t parser;
    yaml_event_t event;
    int depth = 0;
    int documents = 0;

    start_parser(&parser, text, bytes);
    while (!yaml->failed && yaml_parser_parse(&parser, &event) && event.type != YAML_NO_EVENT) {
        depth += event.type == YAML_SEQUENCE_START_EVENT || event.type == YAML_MAPPING_START_EVENT;
        depth -= event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT;
        documents += event.type == YAML_DOCUMENT_START_EVENT;
        if (depth > MAX_DEPTH)
            reject_line(yaml, event.start_mark.line, "nested too deeply");
        if (documents > 1)
            reject_line(yaml, event.start_mark.line, "a second document starts here");
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
}

bool vb_yaml_is_null(const char *text)
{
    return text[0] == '\0' || strcmp(text, "~") == 0 || strcmp(text, "null") == 0;
}

yaml_node_t *vb_yaml_parse(struct vb_yaml *yaml, const char *name, const char *text, size_t bytes)
{
    yaml_parser_t parser;

    *yaml = (struct vb_yaml){.name = name};
    check_shape(yaml, text, bytes);
    start_parser(&parser, text, bytes);
    if (!yaml->failed && !yaml_parser_load(&parser, &yaml->document))
        reject_syntax(yaml, &parser, text);
    yaml_parser_delete(&parser);

    yaml_node_t *root = yaml->failed ? NULL : yaml_document_get_root_node(&yaml->document);
    bool is_empty =
        root != NULL && root->type == YAML_SCALAR_NODE && vb_yaml_is_null(vb_yaml_text(yaml, root));
    return is_empty ? NULL : root;
}

yaml_node_t *vb_yaml_load(struct vb_yaml *yaml, const char *path)
{
    char *text = vb_allocated(malloc(MAX_BYTES + 1));
    FILE *file = fopen(path, "re");
    size_t bytes = file != NULL ? fread(text, 1, MAX_BYTES + 1, file) : 0;
    yaml_node_t *root = NULL;

    *yaml = (struct vb_yaml){.name = path, .failed = true};
    if (file == NULL || ferror(file))
        vb_complain("cannot read '%s': %s", path, strerror(errno));
    else if (bytes > MAX_BYTES)
        vb_complain("'%s' is over the limit of 1 MiB", path);
    else
        root = vb_yaml_parse(yaml, path, text, bytes);
    if (file != NULL)
        fclose(file);
    free(text);
    return root;
}

void vb_yaml_free(struct vb_yaml *yaml)
{
    yaml_document_delete(&yaml->document);
}

static bool is_a(struct vb_yaml *yaml, const yaml_node_t *node, yaml_node_type_t type)
{
    static const char *const names[] = {[YAML_SCALAR_NODE] = "a single value",
                                        [YAML_SEQUENCE_NODE] = "a list, such as [a, b]",
                                        [YAML_MAPPING_NODE] = "keys with values, such as {a: 1}"};

    if (node != NULL && node->type != type)
        vb_yaml_reject(yaml, node, "expected %s", names[type]);
    return node != NULL && !yaml->failed;
}

static yaml_node_t *node_at(struct vb_yaml *yaml, int index)
{
    return yaml_document_get_node(&yaml->document, index);
}

static const yaml_node_pair_t *find_pair(struct vb_yaml *yaml, const yaml_node_t *mapping,
                                         const char *key)
{
    if (!is_a(yaml, mapping, YAML_MAPPING_NODE))
        return NULL;
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++) {
        if (strcmp(vb_yaml_text(yaml, node_at(yaml, pair->key)), key) == 0)
            return pair;
    }
    return NULL;
}

void vb_yaml_check_keys(struct vb_yaml *yaml, const yaml_node_t *node, const char *const *keys)
{
    unsigned count = 0;

    if (!is_a(yaml, node, YAML_MAPPING_NODE))
        return;
    while (keys[count] != NULL)
        count++;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top && !yaml->failed; pair++) {
        const yaml_node_t *key = node_at(yaml, pair->key);
        vb_yaml_choice(yaml, key, "key", keys, count);
        if (find_pair(yaml, node, vb_yaml_text(yaml, key)) != pair)
            vb_yaml_reject(yaml, key, "'%s' is given twice", vb_yaml_text(yaml, key));
    }
}

yaml_node_t *vb_yaml_key(struct vb_yaml *yaml, const yaml_node_t *mapping, const char *key)
{
    const yaml_node_pair_t *pair = find_pair(yaml, mapping, key);

    return pair != NULL ? node_at(yaml, pair->key) : NULL;
}

yaml_node_t *vb_yaml_optional(struct vb_yaml *yaml, const yaml_node_t *mapping, const char *key)
{
    const yaml_node_pair_t *pair = find_pair(yaml, mapping, key);

    return pair != NULL ? node_at(yaml, pair->value) : NULL;
}

yaml_node_t *vb_yaml_required(struct vb_yaml *yaml, const yaml_node_t *mapping, const char *key)
{
    yaml_node_t *value = vb_yaml_optional(yaml, mapping, key);

    if (value == NULL)
        vb_yaml_reject(yaml, mapping, "'%s' is missing", key);
    else if (value->type == YAML_SCALAR_NODE ? value->data.scalar.length == 0
             : value->type == YAML_SEQUENCE_NODE
                 ? vb_yaml_length(yaml, value) == 0
                 : value->data.mapping.pairs.start == value->data.mapping.pairs.top)
        vb_yaml_reject(yaml, value, "'%s' is empty", key);
    return value;
}

size_t vb_yaml_length(struct vb_yaml *yaml, const yaml_node_t *list)
{
    if (!is_a(yaml, list, YAML_SEQUENCE_NODE))
        return 0;
    return (size_t)(list->data.sequence.items.top - list->data.sequence.items.start);
}

yaml_node_t *vb_yaml_item(struct vb_yaml *yaml, const yaml_node_t *list, size_t index)
{
    if (index >= vb_yaml_length(yaml, list))
        return NULL;
    return node_at(yaml, list->data.sequence.items.start[index]);
}

const char *vb_yaml_text(struct vb_yaml *yaml, const yaml_node_t *node)
{
    return is_a(yaml, node, YAML_SCALAR_NODE) ? (const char *)node->data.scalar.value : "";
}

uint64_t vb_yaml_number(struct vb_yaml *yaml, const yaml_node_t *node, uint64_t min, uint64_t max)
{
    const char *text = vb_yaml_text(yaml, node);
    uint64_t value;

    if (vb_parse_decimal(text, &value) && value >= min && value <= max)
        return value;
    if (node != NULL)
        vb_yaml_reject(yaml, node,
                       "expected a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", min,
                       max, text);
    return min;
}

bool vb_yaml_flag(struct vb_yaml *yaml, const yaml_node_t *node)
{
    const char *text = vb_yaml_text(yaml, node);
    bool is_true = strcasecmp(text, "true") == 0;

    if (node != NULL && !is_true && strcasecmp(text, "false") != 0)
        vb_yaml_reject(yaml, node, "expected true or false, not '%s'", text);
    return is_true;
}

unsigned vb_yaml_choice(struct vb_yaml *yaml, const yaml_node_t *node, const char *what,
                        const char *const *names, unsigned count)
{
    const char *text = vb_yaml_text(yaml, node);
    char choices[256] = "";

    for (unsigned i = 0; i < count; i++) {
        if (strcmp(text, names[i]) == 0)
            return i;
        size_t used = strlen(choices);
        snprintf(choices + used, sizeof choices - used, "%s%s", i > 0 ? ", " : "", names[i]);
    }
    if (node != NULL)
        vb_yaml_reject(yaml, node, "unknown %s '%s': choose from %s", what, text, choices);
    return 0;
}
