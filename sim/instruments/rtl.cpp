/* The RTL's points, from two Verilated builds. "lines" takes the place of the checked build, and
 * "toggles" follows it on the same pins. */
#include "sim/verilator_engines.h"

#include "Vlines.h"
#include "Vtoggles.h"
#include "sim/instruments/cover_hook.h"

extern "C" {
#include "sim/instruments/internal.h"

vb_rtl *__real_vb_rtl_create(vb_rtl_build, unsigned, uint64_t, vb_sim_error *);
vb_rtl *__wrap_vb_rtl_create(vb_rtl_build, unsigned, uint64_t, vb_sim_error *);
}

void Vlines___024root___eval_initial(Vlines___024root *root);

using namespace vb;

namespace
{

/* The texts are constants of the generated code. */
struct Point {
    uint32_t *count;
    const char *file;
    int line;
    const char *instance;
    const char *page;
    const char *comment;
    const char *lines;
    bool hit;

    bool is(const char *type) const
    {
        return std::strncmp(page, type, std::strlen(type)) == 0;
    }

    /* See lines.sed. */
    bool marks_jump() const
    {
        return is("v_line") && std::strcmp(comment, "else") == 0 && *lines == '\0';
    }

    bool holds_line(int wanted) const
    {
        for (const char *at = lines; *at != '\0';) {
            char *end;
            long first = std::strtol(at, &end, 10);
            long last = *end == '-' ? std::strtol(end + 1, &end, 10) : first;
            if (first <= wanted && wanted <= last)
                return true;
            at = end + (*end != '\0');
        }
        return false;
    }
};

/* The points of the first engine, then of the next, in the same order. */
struct Build {
    vb_rtl *rtl;
    unsigned engine_count;
    std::vector<Point> points;
} line_build, toggle_build;

Build *starting;
bool is_wanted, toggles_wanted;

/* The first reset ends the random state, whose hits mean nothing. The second is counted. */
template <class Top>
bool start(Build &build, unsigned engine_count, uint64_t seed, vb_sim_error *error)
{
    starting = &build;
    build.engine_count = engine_count;
    build.rtl = create<Top>(engine_count, seed, error);
    if (!build.rtl)
        return false;
    for (Point &point : build.points)
        *point.count = 0;
    for (unsigned engine = 0; engine < engine_count; engine++)
        reset(Engines<Top>::of(build.rtl), engine);
    return true;
}

/* A point is hit if it is on any engine. */
template <class Top> void finish(Build &build)
{
    size_t each = build.points.size() / build.engine_count;
    for (size_t i = 0; i < build.points.size(); i++)
        build.points[i % each].hit |= *build.points[i].count != 0;
    build.points.resize(each);
    destroy<Top>(build.rtl);
    build.rtl = nullptr;
}

void finish_both(vb_rtl *)
{
    finish<Vlines>(line_build);
    if (toggle_build.rtl)
        finish<Vtoggles>(toggle_build);
}

void set_inputs_of_both(vb_rtl *rtl, unsigned engine, const vb_pins_in *inputs)
{
    set_inputs<Vtoggles>(toggle_build.rtl, engine, inputs);
    set_inputs<Vlines>(rtl, engine, inputs);
}

void set_clock_of_both(vb_rtl *rtl, unsigned engine, bool level)
{
    set_clock<Vtoggles>(toggle_build.rtl, engine, level);
    set_clock<Vlines>(rtl, engine, level);
}

/* Only a build that has been started knows its points. */
template <class Top> bool list_points(Build &build, vb_sim_error *error)
{
    if (!build.points.empty())
        return true;
    if (!start<Top>(build, 1, 0, error))
        return false;
    finish<Top>(build);
    for (Point &point : build.points)
        point.hit = false;
    return true;
}

/* A block's point follows those inside it, so a jump's block is the next that holds its line. */
void credit_jumps(std::vector<Point> &points)
{
    std::vector<bool> credited(points.size());
    for (size_t jump = 0; jump < points.size(); jump++) {
        for (size_t block = jump + 1; points[jump].marks_jump() && block < points.size(); block++) {
            if (credited[block] || !points[block].holds_line(points[jump].line) ||
                std::strcmp(points[block].file, points[jump].file) != 0)
                continue;
            points[block].hit = points[jump].hit;
            credited[block] = true;
            break;
        }
    }
}

/* Without vb_engine at its start, nor the module of rtl/cover/ at its end. */
std::string instance_of(const Point &point)
{
    std::string path = point.instance;
    path = path.substr(0, path.find(".u_cover_"));
    size_t dot = path.find('.', 1);
    return dot == std::string::npos ? "" : path.substr(dot + 1);
}

vb_code_kind kind_of(const Point &point)
{
    if (point.is("v_user"))
        return VB_CODE_COVER;
    if (point.is("v_toggle"))
        return VB_CODE_TOGGLE;
    return point.is("v_branch") ? VB_CODE_BRANCH : VB_CODE_LINE;
}

void visit_points(const Build &build, vb_code_visitor *visit, void *context)
{
    const char *last_path = "";
    const vb_carried_file *file = nullptr;

    for (const Point &point : build.points) {
        if (std::strcmp(point.file, last_path) != 0)
            file = vb_find_carried_file(last_path = point.file);
        vb_code_kind kind = kind_of(point);
        if (!file || point.marks_jump() ||
            (kind != VB_CODE_COVER && std::strstr(file->path, "rtl/cover/")))
            continue;

        std::string instance = instance_of(point);
        vb_code_point found = {kind,
                               file,
                               static_cast<unsigned>(point.line),
                               kind == VB_CODE_COVER ? "" : point.lines,
                               instance.c_str(),
                               point.comment,
                               point.hit};
        visit(context, &found);
    }
}

} // namespace

void vb_verilator_add_counter(uint32_t *count, const char *file, int line, const char *instance,
                              const char *page, const char *comment, const char *lines)
{
    starting->points.push_back({count, file, line, instance, page, comment, lines, false});
}

void vb_start_counting_rtl(bool with_toggles)
{
    is_wanted = true;
    toggles_wanted = with_toggles;
}

vb_rtl *__wrap_vb_rtl_create(vb_rtl_build build, unsigned engine_count, uint64_t seed,
                             vb_sim_error *error)
{
    if (!is_wanted)
        return __real_vb_rtl_create(build, engine_count, seed, error);
    is_wanted = false;
    if ((toggles_wanted && !start<Vtoggles>(toggle_build, engine_count, seed, error)) ||
        !start<Vlines>(line_build, engine_count, seed, error))
        return nullptr;
    /* The counter of a process that always runs depends on no signal, so only this reaches it. */
    for (auto &top : Engines<Vlines>::of(line_build.rtl).tops)
        Vlines___024root___eval_initial(top->rootp);
    line_build.rtl->destroy = finish_both;
    if (toggles_wanted) {
        line_build.rtl->set_inputs = set_inputs_of_both;
        line_build.rtl->set_clock = set_clock_of_both;
    }
    return line_build.rtl;
}

bool vb_read_rtl_points(vb_code_visitor *visit, void *context, vb_sim_error *error)
{
    if (!list_points<Vlines>(line_build, error) || !list_points<Vtoggles>(toggle_build, error))
        return false;
    credit_jumps(line_build.points);
    visit_points(line_build, visit, context);
    visit_points(toggle_build, visit, context);
    return true;
}
