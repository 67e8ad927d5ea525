#include "model/explain.h"

#include <stdarg.h>
#include <stdio.h>

enum { TEXT_BYTES = 256 };

void vb_model_explain_to(struct vb_model *model, vb_model_explainer *explainer, void *context)
{
    model->explainer = explainer;
    model->explainer_context = context;
}

void vb_explain(const struct vb_model *engine, const char *format, ...)
{
    char text[TEXT_BYTES];
    va_list arguments;

    if (!engine->explainer)
        return;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    engine->explainer(engine->explainer_context, cycles_since(&engine->clock, STAMP_OF_RESET),
                      text);
}

enum vb_command_status vb_refuse(const struct vb_model *engine, enum vb_command_status status,
                                 const char *format, ...)
{
    struct vb_command_header header = vb_command_header_unpack(engine->control.command);
    char why[TEXT_BYTES];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(why, sizeof why, format, arguments);
    va_end(arguments);
    vb_explain(engine, "%s 0x%x is refused with %s: %s", vb_command_opcode_name(header.opcode),
               header.number, vb_command_status_name(status), why);
    return status;
}
