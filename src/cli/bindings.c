#include "cli/bindings.h"

#include "cli/values.h"
#include "support/number.h"
#include "support/text.h"

#include <string.h>

static const foil_parameter *find_parameter(const foil_pipeline *pipeline, const char *name) {
    const foil_parameter *parameter = foil_pipeline_find_parameter(pipeline, name);
    if (parameter)
        return parameter;
    const foil_pipeline_info *info = foil_pipeline_get_info(pipeline);
    text_buffer names = {0};
    for (int64_t i = 0; i < info->parameter_count; i++)
        text_printf(&names, "%s%s", i ? ", " : "", info->parameters[i].name);
    cli_error("kernel '%s' has no parameter '%s'; it takes %s", info->kernel, name,
              names.length ? text_string(&names) : "none");
    text_free(&names);
    return NULL;
}

static int position_of(const bindings *bound, const char *name) {
    for (int i = 0; i < bound->count; i++)
        if (strcmp(bound->arguments[i].name, name) == 0)
            return i;
    return -1;
}

static int bind_threadgroup(foil_option given, foil_argument *argument) {
    static const char prefix[] = "bytes:";
    if (text_starts_with(given.value, prefix) &&
        number_parse_bytes(given.value + strlen(prefix), &argument->threadgroup_length))
        return CLI_OK;
    return cli_error("%s: a threadgroup parameter takes bytes:N, not '%s'", given.name,
                     given.value);
}

static int bind_buffer(foil_device *device, const foil_parameter *parameter, const char *text,
                       foil_argument *argument, elements *values) {
    const int64_t limit = foil_device_get_info(device)->limits.max_buffer_length;
    if (!values_parse(parameter->name, text, layout_of(parameter->type), limit, values))
        return CLI_REFUSED;
    const foil_buffer_desc desc = {
        .length = elements_length(values), .data = values->bytes, .label = parameter->name};
    foil_status status = foil_buffer_create(device, &desc, &argument->buffer);
    if (status == FOIL_OK && !values->bytes)
        status = foil_buffer_poison(argument->buffer, 0, desc.length, NULL);
    return cli_status(status);
}

static int bind_one(bindings *bound, const char *assignment) {
    const foil_option given = cli_split(assignment);
    if (!given.value)
        return cli_error("--arg takes NAME=VALUE, not '%s'", assignment);
    const foil_parameter *parameter = find_parameter(bound->pipeline, given.name);
    if (!parameter)
        return CLI_REFUSED;
    if (position_of(bound, given.name) >= 0)
        return cli_error("--arg gives '%s' twice", given.name);
    const int index = bound->count++;
    foil_argument *argument = &bound->arguments[index];
    argument->name = given.name;
    if (parameter->space == FOIL_SPACE_THREADGROUP)
        return bind_threadgroup(given, argument);
    return bind_buffer(foil_pipeline_device(bound->pipeline), parameter, given.value, argument,
                       &bound->values[index]);
}

int bindings_create(foil_pipeline *pipeline, cli_list assignments, bindings *result) {
    *result = (bindings){.pipeline = pipeline,
                         .arguments = cli_alloc(assignments.count, sizeof *result->arguments),
                         .values = cli_alloc(assignments.count, sizeof *result->values)};
    int status = CLI_OK;
    for (int i = 0; status == CLI_OK && i < assignments.count; i++)
        status = bind_one(result, assignments.items[i]);
    return status;
}

void bindings_release(bindings *bound) {
    for (int i = 0; i < bound->count; i++)
        foil_buffer_release(bound->arguments[i].buffer);
}

int bindings_find_buffer(const bindings *bound, const char *flag, const char *name) {
    const foil_parameter *parameter = find_parameter(bound->pipeline, name);
    const int index = position_of(bound, name);
    if (parameter && parameter->space == FOIL_SPACE_THREADGROUP)
        cli_error("%s %s: threadgroup memory does not outlast the launch", flag, name);
    else if (parameter && index < 0)
        cli_error("%s %s: no --arg gives it a buffer, as in --arg %s=zeros:N", flag, name, name);
    else
        return index;
    return -1;
}

int bindings_fetch(bindings *bound, int index) {
    elements *values = &bound->values[index];
    if (!values->bytes)
        values->bytes = cli_alloc(values->count, values->type.size);
    return cli_status(foil_buffer_read(bound->arguments[index].buffer, 0, values->bytes,
                                       elements_length(values), NULL));
}
