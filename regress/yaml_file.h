/*
 * A YAML file that people write. The first mistake is reported with its file and line. After it
 * every call gives a harmless value, so a reader looks at `failed` only at its end.
 */
#ifndef VB_REGRESS_YAML_FILE_H
#define VB_REGRESS_YAML_FILE_H

#include <stdbool.h>
#include <stdint.h>
#include <yaml.h>

struct vb_yaml {
    const char *name;
    yaml_document_t document;
    bool failed;
};

/* These return the root, which is NULL if the file is empty or bad. */
yaml_node_t *vb_yaml_load(struct vb_yaml *yaml, const char *path);
yaml_node_t *vb_yaml_parse(struct vb_yaml *yaml, const char *name, const char *text, size_t bytes);

/* Frees all texts that were taken from it, too. */
void vb_yaml_free(struct vb_yaml *yaml);

void vb_yaml_reject(struct vb_yaml *yaml, const yaml_node_t *node, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The node must be a mapping, with no key twice and none but these, which end with NULL. */
void vb_yaml_check_keys(struct vb_yaml *yaml, const yaml_node_t *node, const char *const *keys);
yaml_node_t *vb_yaml_key(struct vb_yaml *yaml, const yaml_node_t *mapping, const char *key);
yaml_node_t *vb_yaml_optional(struct vb_yaml *yaml, const yaml_node_t *mapping, const char *key);
yaml_node_t *vb_yaml_required(struct vb_yaml *yaml, const yaml_node_t *mapping, const char *key);

/* A NULL node is an empty list, an empty text, the least number and false. */
size_t vb_yaml_length(struct vb_yaml *yaml, const yaml_node_t *list);
yaml_node_t *vb_yaml_item(struct vb_yaml *yaml, const yaml_node_t *list, size_t index);
const char *vb_yaml_text(struct vb_yaml *yaml, const yaml_node_t *node);
uint64_t vb_yaml_number(struct vb_yaml *yaml, const yaml_node_t *node, uint64_t min, uint64_t max);
bool vb_yaml_flag(struct vb_yaml *yaml, const yaml_node_t *node);

/* Whether the text is how YAML spells no value. */
bool vb_yaml_is_null(const char *text);

/* The index of the node's text among the names, which are those of a `what`. */
unsigned vb_yaml_choice(struct vb_yaml *yaml, const yaml_node_t *node, const char *what,
                        const char *const *names, unsigned count);

#endif
