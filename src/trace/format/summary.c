/* Reads a dispatch's constants and its small inputs as text. */
#include "trace/format/summary.h"

#include "support/json.h"
#include "support/scalar.h"

#include <stdlib.h>

enum { MOST_SCALARS = 32, MOST_BYTES = 4096 }; /* of one argument */

static bool set_text(json_t *object, text_buffer *name, const char *value) {
    json_t *key = name->failed ? NULL : json_readable(text_string(name));
    const bool is_set =
        key && json_object_set_new(object, json_string_value(key), json_string(value)) == 0;
    json_decref(key);
    text_truncate(name, 0);
    return is_set;
}

static bool add_constants(const foil_pipeline_desc *desc, json_t *constants) {
    text_buffer name = {0};
    text_buffer value = {0};
    bool is_added = true;
    for (int64_t i = 0; i < desc->constant_count && is_added; i++) {
        const foil_constant *constant = &desc->constants[i];
        const char *at = constant->value;
        char digits[NUMBER_TEXT_SIZE];
        text_truncate(&value, 0);
        for (int k = 0; k < constant->components; k++, at += foil_scalar_size(constant->scalar))
            text_printf(&value, "%s%s", k ? "," : "", scalar_print(at, constant->scalar, digits));
        text_puts(&name, constant->name);
        is_added = !value.failed && set_text(constants, &name, text_string(&value));
    }
    text_free(&name);
    text_free(&value);
    return is_added;
}

/* Metal does not say which parameters are references, so a buffer of one element counts as one. */
static bool is_scalar_argument(const trace_dispatch *dispatch, const trace_argument *argument) {
    const trace_parameter *parameter = argument->parameter;
    if (parameter->kind != FOIL_BINDING_BUFFER || argument->layout_json ||
        !layout_is_typed(&parameter->layout))
        return false;
    const trace_buffer *buffer = &dispatch->buffers[argument->buffer];
    return buffer->is_inline ||
           (parameter->is_read_only &&
            (layout_extent(&parameter->layout) != INT64_MAX ||
             buffer->before.length - argument->offset == parameter->layout.type->size));
}

static foil_status add_scalars(const trace_dispatch *dispatch, const trace_argument *argument,
                               json_t *scalars) {
    const contents *bytes = &dispatch->buffers[argument->buffer].before;
    layout type = argument->parameter->layout;
    int64_t length = bytes->length - argument->offset;
    type.is_single |= length / 2 < type.type->size;
    length = length < layout_extent(&type) ? length : layout_extent(&type);

    contents_cursor cursor = {.of = bytes};
    text_buffer name = {0};
    bool is_added = true;
    for (int64_t at = 0, count = 0; at < length && at < MOST_BYTES && is_added;) {
        text_truncate(&name, 0);
        text_puts(&name, argument->parameter->name);
        const leaf found = layout_locate(&type, at, 0, &name);
        const bool is_whole = found.size > 0 && found.start == at && at + found.size <= length;
        char value[NUMBER_TEXT_SIZE] = "...";
        if (is_whole && found.kind != LEAF_POINTER) {
            if (count < MOST_SCALARS)
                leaf_print(&found, cursor_number(&cursor, argument->offset + at, found.size),
                           value);
            is_added = set_text(scalars, &name, value);
            if (count++ == MOST_SCALARS)
                break;
        }
        at += is_whole ? found.size : 1;
    }
    text_free(&name);
    TRY(cursor_close(&cursor));
    return is_added ? FOIL_OK : core_out_of_memory();
}

static foil_status add_sampler(const trace_argument *argument, json_t *scalars) {
    char *name = argument_name(argument);
    char *value = text_format("sampler(%s)", argument->sampler);
    const bool is_added =
        name && value && json_object_set_new(scalars, name, json_string(value)) == 0;
    free(name);
    free(value);
    return is_added ? FOIL_OK : core_out_of_memory();
}

static json_t *extent_json(const foil_extent *extent) {
    return json_pack("[III]", (json_int_t)extent->size[0], (json_int_t)extent->size[1],
                     (json_int_t)extent->size[2]);
}

foil_status summary_make(const trace_dispatch *dispatch, json_t **summary) {
    const bool has_groups = json_object_get(dispatch->record, "groups") != NULL;
    json_t *made =
        json_pack("{s:o, s:o, s:{}, s:{}}", has_groups ? "groups" : "threads",
                  extent_json(has_groups ? &dispatch->groups : &dispatch->threads), "group_size",
                  extent_json(&dispatch->group_size), "constants", "scalars");
    foil_status status =
        made && add_constants(&dispatch->pipeline->desc, json_object_get(made, "constants"))
            ? FOIL_OK
            : core_out_of_memory();
    for (size_t i = 0; i < dispatch->argument_count && status == FOIL_OK; i++)
        if (dispatch->arguments[i].sampler)
            status = add_sampler(&dispatch->arguments[i], json_object_get(made, "scalars"));
        else if (is_scalar_argument(dispatch, &dispatch->arguments[i]))
            status =
                add_scalars(dispatch, &dispatch->arguments[i], json_object_get(made, "scalars"));
    *summary = status == FOIL_OK ? made : NULL;
    if (status != FOIL_OK)
        json_decref(made);
    return status;
}
