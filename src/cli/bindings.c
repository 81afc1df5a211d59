#include "cli/bindings.h"

#include "cli/values.h"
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

/* The NAME of same:NAME, or NULL. */
static const char *shared_with(const char *value) {
    static const char prefix[] = "same:";
    return value && text_starts_with(value, prefix) ? value + strlen(prefix) : NULL;
}

static int share_buffer(bindings *bound, const foil_parameter *parameter, const char *owner,
                        int index) {
    const int source = position_of(bound, owner);
    foil_buffer *buffer = source < 0 ? NULL : bound->arguments[source].buffer;
    if (!buffer)
        return cli_error("%s: same:%s needs another --arg that gives '%s' a buffer",
                         parameter->name, owner, owner);
    const layout type = layout_of(parameter->type);
    const int64_t length = foil_buffer_length(buffer);
    if (length % type.size != 0)
        return cli_error("%s: '%s' holds %lld bytes, which is no multiple of the %lld in %s",
                         parameter->name, owner, (long long)length, (long long)type.size,
                         type.name);
    bound->arguments[index].buffer = foil_buffer_retain(buffer);
    bound->values[index] =
        (elements){.type = type, .count = length / type.size, .file = bound->values[source].file};
    return CLI_OK;
}

static int bind_one(bindings *bound, foil_option given) {
    if (!given.value)
        return cli_error("--arg takes NAME=VALUE, not '%s'", given.name);
    const foil_parameter *parameter = find_parameter(bound->pipeline, given.name);
    if (!parameter)
        return CLI_REFUSED;
    if (position_of(bound, given.name) >= 0)
        return cli_error("--arg gives '%s' twice", given.name);
    const int index = bound->count++;
    foil_argument *argument = &bound->arguments[index];
    argument->name = given.name;
    if (parameter->space == FOIL_SPACE_THREADGROUP)
        return values_parse_length(given.name, given.value, &argument->threadgroup_length)
                   ? CLI_OK
                   : CLI_REFUSED;
    if (shared_with(given.value))
        return share_buffer(bound, parameter, shared_with(given.value), index);
    return bind_buffer(foil_pipeline_device(bound->pipeline), parameter, given.value, argument,
                       &bound->values[index]);
}

int bindings_create(foil_pipeline *pipeline, cli_list assignments, bindings *result) {
    *result = (bindings){.pipeline = pipeline,
                         .arguments = cli_alloc(assignments.count, sizeof *result->arguments),
                         .values = cli_alloc(assignments.count, sizeof *result->values)};
    int status = CLI_OK;
    /* Those that share a buffer go last, so that the flags may come in any order. */
    for (int sharing = 0; sharing < 2; sharing++) {
        for (int i = 0; status == CLI_OK && i < assignments.count; i++) {
            const foil_option given = cli_split(assignments.items[i]);
            if ((shared_with(given.value) != NULL) == sharing)
                status = bind_one(result, given);
        }
    }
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
