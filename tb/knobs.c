#include "tb/knobs.h"

#include "tb/state.h"
#include "tb/test.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

static const char *peer_name(unsigned value)
{
    return value == VB_PEER_SAME ? "same" : vb_format_option(value - 1);
}

const struct vb_knob vb_common_knobs[] = {
    {"peer", "The second engine's format", .max = VB_FORMAT_COUNT, .value_name = peer_name},
    {"latency", "Least memory latency, in cycles", 1, 2000, .preset = 2, .preset_up_to = 40},
    {"jitter", "Most cycles that a burst takes beyond that", 0, 2000, .preset_up_to = 40},
    {"slow", "Percent of bursts that take up to 400 cycles more still", 0, 100, .preset_up_to = 2},
    {"split", "Percent of bursts that move beat by beat", 0, 100, .preset_up_to = 30},
    {"stall", "Percent of transfers held up, on every channel", 0, 100, .preset_up_to = 8},
    {"link_latency", "Cycles from one engine to the other", 0, 2000, .preset_up_to = 100},
    {"patience", "Cycles with no progress that make a hang", 1000, UINT32_MAX, .preset = 300000},
    {"boundaries", "1: in lockstep, compare the queues between blocks too", .max = 1},
    {"steps", "Only these steps of a random test, as in pair:2/request:7,40-43; by default all",
     .check_text = vb_check_steps},
    {"skip_idle", "0: on the model alone, run the idle cycles too", .max = 1, .preset = 1},
    {0},
};

bool vb_reject(struct vb_sim_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

/* The common knobs and then the test's own; NULL past the last. */
static const struct vb_knob *knob_at(const struct vb_test *test, size_t index)
{
    size_t common = VB_COUNT(vb_common_knobs) - 1;
    if (index < common)
        return &vb_common_knobs[index];
    return test->knobs && test->knobs[index - common].name ? &test->knobs[index - common] : NULL;
}

/* The text after "KNOB=", or NULL if the setting is for another knob. */
static const char *value_text(const char *name, const char *setting)
{
    size_t length = strlen(name);
    bool matches = strncmp(setting, name, length) == 0 && setting[length] == '=';
    return matches ? setting + length + 1 : NULL;
}

static bool parse_value(const struct vb_knob *knob, const char *text, uint64_t *value)
{
    if (knob->value_name) {
        for (*value = knob->min; *value <= knob->max; ++*value)
            if (strcmp(text, knob->value_name(*value)) == 0)
                return true;
        return false;
    }
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno && *value >= knob->min &&
           *value <= knob->max;
}

static void append_choice(struct vb_sim_error *error, bool is_first, const char *choice)
{
    size_t used = strlen(error->message);
    snprintf(error->message + used, sizeof error->message - used, "%s %s", is_first ? "" : ",",
             choice);
}

static bool refuse_value(const struct vb_knob *knob, const char *text, struct vb_sim_error *error)
{
    if (!knob->value_name)
        return vb_reject(error,
                         "the knob %s takes a number from %" PRIu64 " to %" PRIu64 ", not '%.64s'",
                         knob->name, knob->min, knob->max, text);
    vb_reject(error, "the knob %s cannot be '%.64s'; it takes", knob->name, text);
    for (uint64_t value = knob->min; value <= knob->max; value++)
        append_choice(error, value == knob->min, knob->value_name(value));
    return false;
}

static bool check_setting(const struct vb_test *test, const char *setting,
                          struct vb_sim_error *error)
{
    if (!strchr(setting, '='))
        return vb_reject(error, "a setting is KNOB=VALUE, not '%.64s'", setting);
    for (size_t index = 0; knob_at(test, index); index++) {
        const struct vb_knob *knob = knob_at(test, index);
        const char *text = value_text(knob->name, setting);
        uint64_t value;
        if (text && knob->check_text)
            return knob->check_text(text, error);
        if (text)
            return parse_value(knob, text, &value) || refuse_value(knob, text, error);
    }
    size_t name_length = strcspn(setting, "=");
    vb_reject(error, "unknown knob '%.*s'; those of %s are",
              name_length < 64 ? (int)name_length : 64, setting, test->name);
    for (size_t index = 0; knob_at(test, index); index++)
        append_choice(error, index == 0, knob_at(test, index)->name);
    return false;
}

bool vb_check_settings(const struct vb_run_options *options, struct vb_sim_error *error)
{
    for (size_t index = 0; index < options->setting_count; index++)
        if (!check_setting(options->test, options->settings[index], error))
            return false;
    return true;
}

const char *vb_text_knob(const char *name)
{
    const struct vb_run_options *options = vb_tb.options;
    const char *text = NULL;
    for (size_t index = options->setting_count; !text && index-- > 0;)
        text = value_text(name, options->settings[index]);
    return text;
}

/* Each knob has a stream of its own, so that setting one leaves the others as they were. */
static uint64_t stream_of(size_t index)
{
    /* The common knobs that draw come before this, so adding another changes no seed's run. */
    enum { FIRST_STREAM_OF_TEST = 10 };
    size_t common = VB_COUNT(vb_common_knobs) - 1;
    return index < common ? index : FIRST_STREAM_OF_TEST + index - common;
}

static uint64_t value_of(const struct vb_knob *knob, size_t index)
{
    uint64_t value = knob->preset;
    if (knob->preset_up_to > knob->preset) {
        struct vb_random random =
            vb_random_child(vb_seeded_stream(VB_STREAM_KNOBS), stream_of(index));
        value += vb_random_next(&random) % (knob->preset_up_to - knob->preset + 1);
    }
    const char *text = vb_text_knob(knob->name);
    if (text)
        parse_value(knob, text, &value);
    return value;
}

uint64_t vb_knob(const char *name)
{
    const struct vb_test *test = vb_tb.options->test;
    for (size_t index = 0; knob_at(test, index); index++)
        if (strcmp(knob_at(test, index)->name, name) == 0)
            return value_of(knob_at(test, index), index);
    vb_fail("the test reads the knob %s, which it does not have", name);
}

void vb_trace_knobs(void)
{
    const struct vb_test *test = vb_tb.options->test;
    for (size_t index = 0; knob_at(test, index); index++) {
        const struct vb_knob *knob = knob_at(test, index);
        if (knob->check_text)
            continue;
        uint64_t value = value_of(knob, index);
        if (knob->value_name)
            VB_TRACE(NULL, "knob", "%s=%s", knob->name, knob->value_name(value));
        else
            VB_TRACE(NULL, "knob", "%s=%" PRIu64, knob->name, value);
    }
}
