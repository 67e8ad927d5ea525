/* The plots in index.html: one for each topic of the history's figures, and the bench's sweeps. */
#include "regress/json.h"
#include "regress/svg_plot.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

static const struct sweep {
    const char *key;
    const char *title;
    const char *axes;
} sweeps[] = {
    {"rate_by_size", "Rate against message size",
     "Payload bytes a cycle, of 32, by the bytes in a write"},
    {"rate_by_qps", "Rate against QP count",
     "64-byte writes in 1,000 cycles, by the number of QPs"},
};

/* The lines of each topic. */
static json_t *by_topic(json_t *nights)
{
    json_t *topics = vb_allocated(json_object());

    for (size_t night = 0; night < json_array_size(nights); night++) {
        json_t *figures = json_object_get(json_array_get(nights, night), "figures");
        char *when = vb_night_text(json_array_get(nights, night));
        for (size_t i = 0; i < json_array_size(figures); i++) {
            json_t *figure = json_array_get(figures, i);
            double value = json_number_value(json_object_get(figure, "value"));
            vb_add_point(vb_object_at(topics, vb_word_at(figure, "topic")),
                         vb_word_at(figure, "name"), (double)night, value,
                         vb_text("%.4g at %s", value, when));
        }
        free(when);
    }
    return topics;
}

static void add_date(json_t *ticks, json_t *nights, size_t night)
{
    vb_add_tick(ticks, (double)night,
                vb_text("%.10s", vb_word_at(json_array_get(nights, night), "finished")));
}

static char *title_of(const char *topic)
{
    char *title = vb_text("%s", topic);

    for (char *gap; (gap = strchr(title, '_')) != NULL;)
        *gap = ' ';
    title[0] = (char)toupper((unsigned char)title[0]);
    return title;
}

void vb_add_plots(xmlNode *body, json_t *trends)
{
    xmlNode *plots = vb_add_box(body, "div", "plots");
    json_t *topics = by_topic(trends);
    struct vb_plot plot = {.ticks = vb_allocated(json_array()), .shows_last_values = true};
    const char *topic;

    add_date(plot.ticks, trends, 0);
    if (json_array_size(trends) > 1)
        add_date(plot.ticks, trends, json_array_size(trends) - 1);
    json_object_foreach(topics, topic, plot.lines)
    {
        xmlNode *box = vb_add_element(plots, "div");
        vb_add_text(box, "b", title_of(topic));
        vb_draw_plot(box, &plot);
    }
    json_decref(plot.ticks);
    json_decref(topics);
}

/* The scale is logarithmic, and each tick is four times the last, as the points are. */
static void add_sweep(xmlNode *box, const struct sweep *sweep, json_t *formats)
{
    struct vb_plot plot = {vb_allocated(json_object()), vb_allocated(json_array()),
                           .starts_at_zero = true};
    uint64_t lowest = UINT64_MAX;
    uint64_t highest = 0;
    const char *format;
    json_t *points;

    json_object_foreach(formats, format, points)
    {
        for (size_t i = 0; i < json_array_size(points); i++) {
            json_t *point = json_array_get(points, i);
            uint64_t at = vb_number_at(point, "at");
            double rate = json_number_value(json_object_get(point, "rate"));
            vb_add_point(plot.lines, format, log2((double)at), rate,
                         vb_text("%.4g at %" PRIu64 " on %s", rate, at, format));
            lowest = at < lowest ? at : lowest;
            highest = at > highest ? at : highest;
        }
    }
    for (uint64_t at = lowest; at <= highest; at *= 4)
        vb_add_tick(plot.ticks, log2((double)at), vb_text("%" PRIu64, at));
    vb_add_text(box, "b", vb_text("%s", sweep->title));
    vb_add_classed(box, "div", "idle", vb_text("%s", sweep->axes));
    vb_draw_plot(box, &plot);
    json_decref(plot.lines);
    json_decref(plot.ticks);
}

void vb_add_sweeps(xmlNode *body, json_t *measured)
{
    xmlNode *plots = vb_add_box(body, "div", "plots sweeps");

    for (size_t i = 0; i < sizeof sweeps / sizeof *sweeps; i++) {
        json_t *formats = json_object_get(measured, sweeps[i].key);
        if (formats != NULL)
            add_sweep(vb_add_element(plots, "div"), &sweeps[i], formats);
    }
}
