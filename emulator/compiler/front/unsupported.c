#include "emulator/compiler/front/unsupported.h"

#include "support/json.h"

#include <string.h>

#define OTHER_STAGES "vertex fragment mesh object intersection"

static const struct {
    const char *feature, *words;
} features[] = {
    {"textures",
     "texture1d texture1d_array texture2d texture2d_array texture2d_ms texture2d_ms_array "
     "texture3d texturecube texturecube_array texture_buffer depth2d depth2d_array depth2d_ms "
     "depth2d_ms_array depthcube depthcube_array sampler access component gradient2d gradient3d "
     "gradientcube sparse_color"},
    {"ray tracing and function tables",
     "raytracing ray intersection_params intersection_result intersection_type "
     "ray_data intersector intersection_query acceleration_structure "
     "instance_acceleration_structure primitive_acceleration_structure "
     "intersection_function_table visible_function_table"},
    {"Metal 4 tensors", "tensor cooperative_tensor dextents extents mpp tensor_ops"},
    {"pixel data types", "r8unorm r8snorm r16unorm r16snorm rg8unorm rg8snorm rg16unorm rg16snorm "
                         "rgba8unorm srgba8unorm rgba8snorm rgba16unorm rgba16snorm rgb10a2 "
                         "rg11b10f rgb9e5"},
    {"imageblocks", "imageblock threadgroup_imageblock"},
    {"mesh shaders", "mesh_grid_properties object_data"},
    {"indirect command buffers",
     "command_buffer compute_command render_command compute_pipeline_state render_pipeline_state"},
    {"graphics functions", "discard_fragment dfdx dfdy fwidth interpolant patch_control_point "
                           "rasterization_rate_map_data get_num_samples get_sample_position"},
};

static void omit(omission_list *omitted, omission next) {
    tokens_hide(next.item->first, next.item->last);
    JOB_PUSH(omitted->source->tokens.work, omitted->items, omitted->count, next);
}

static const token *stage_of(const declaration *function) {
    if (!function->parameters)
        return NULL;
    for (token *at = function->first; at < function->name; at = token_skip(at))
        if (token_in(at, "vertex fragment") && at[1].kind == TOKEN_WORD && at + 1 != function->name)
            return at;
    return syntax_find_attribute(function->first, function->parameters, OTHER_STAGES);
}

static const token *find_stage_in(const declaration *function) {
    if (!function->parameters || !rewrite_kernel_mark(function))
        return NULL;
    return syntax_find_attribute(function->parameters + 1, function->parameters->partner - 1,
                                 "stage_in");
}

omission_list unsupported_omit_marked(rewritten *source) {
    job *work = source->tokens.work;
    omission_list omitted = {.source = source};
    for (size_t i = 0; i < source->declarations.count; i++) {
        const declaration *item = &source->declarations.items[i];
        const token *cause = item->is_member ? NULL : stage_of(item);
        if (cause)
            omit(&omitted, (omission){item, cause,
                                      JOB_FORMAT(work, "%s functions", token_text(work, cause))});
        else if ((cause = find_stage_in(item)))
            omit(&omitted, (omission){item, cause, "stage_in parameters"});
        else if (!item->is_member && !item->parameters && !item->is_class &&
                 (cause = syntax_find_attribute(item->first, item->last, "buffer")))
            omit(&omitted, (omission){item, cause, "program-scope buffers"});
    }
    return omitted;
}

/* Whether the word at `at` names a feature, or something that was left out for one. */
static bool find_cause(const omission_list *omitted, const token *at, omission *result) {
    for (size_t i = 0; i < sizeof features / sizeof *features; i++)
        if (token_in(at, features[i].words)) {
            *result = (omission){result->item, at, features[i].feature};
            return true;
        }
    for (size_t i = 0; i < omitted->count; i++) {
        const omission *earlier = &omitted->items[i];
        if (earlier->item->name && token_same(at, earlier->item->name)) {
            *result = (omission){result->item, earlier->cause, earlier->feature};
            return true;
        }
    }
    return false;
}

static const declaration *outermost_around(const rewritten *source, const token *at) {
    for (size_t i = 0; i < source->declarations.count; i++) {
        const declaration *item = &source->declarations.items[i];
        if (item->first <= at && at <= item->last)
            return item;
    }
    return NULL;
}

bool unsupported_omit_failed(omission_list *omitted, diagnostic_list messages) {
    const size_t before = omitted->count;
    for (size_t i = 0; i < messages.count; i++) {
        const diagnostic *error = &messages.items[i];
        if (error->level != DIAGNOSTIC_ERROR || !error->at || error->at->hidden)
            continue;
        omission next = {.item = outermost_around(omitted->source, error->at)};
        if (next.item && find_cause(omitted, error->at, &next))
            omit(omitted, next);
    }
    return omitted->count > before;
}

/* The name that a host would ask for. NULL for a template that is not instantiated here. */
static const char *entry_name(job *work, const declaration *function) {
    const token *host_name =
        syntax_find_attribute(function->first, syntax_head_end(function), "host_name");
    if (!host_name || !token_is(host_name + 1, "("))
        return function->body && function->name && !function->template_parameters &&
                       (rewrite_kernel_mark(function) || stage_of(function))
                   ? token_text(work, function->name)
                   : NULL;
    const char *name = "";
    for (const token *at = host_name + 2; at->kind == TOKEN_STRING && at->length > 1; at++)
        name = JOB_FORMAT(work, "%s%.*s", name, at->length - 2, at->text + 1);
    return name;
}

void unsupported_describe(const omission_list *omitted, json_t *kernels) {
    job *work = omitted->source->tokens.work;
    for (size_t i = 0; i < omitted->count; i++) {
        const omission *item = &omitted->items[i];
        const char *name = entry_name(work, item->item);
        if (!name)
            continue;
        const char *why =
            JOB_FORMAT(work, "%s:%d:%d: error: %s are not supported", item->cause->file,
                       item->cause->line, item->cause->column, item->feature);
        json_array_append_new(kernels, json_pack("{s:o, s:o}", "name", json_readable(name),
                                                 "unsupported", json_readable(why)));
    }
}
