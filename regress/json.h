/* Short ways into and out of Jansson. What is missing reads as NULL or 0. */
#ifndef VB_REGRESS_JSON_H
#define VB_REGRESS_JSON_H

#include "regress/text.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static inline const char *vb_text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* For printing: never NULL. */
static inline const char *vb_word_at(const json_t *object, const char *key)
{
    return vb_text_at(object, key) != NULL ? vb_text_at(object, key) : "";
}

static inline uint64_t vb_number_at(const json_t *object, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

/* Makes it if it is missing. */
static inline json_t *vb_object_at(json_t *object, const char *key)
{
    if (json_object_get(object, key) == NULL)
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

static inline void vb_add_one(json_t *object, const char *key)
{
    json_object_set_new(object, key, json_integer((json_int_t)vb_number_at(object, key) + 1));
}

/* Frees the text, which need not be UTF-8. */
static inline json_t *vb_json_text(char *text)
{
    char *printable = vb_printable(text);
    json_t *string = json_string(printable);

    free(printable);
    free(text);
    return vb_allocated(string);
}

#endif
