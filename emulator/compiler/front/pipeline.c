#include "emulator/compiler/front/pipeline.h"

#include "emulator/compiler/driver/translate.h"
#include "emulator/compiler/front/library_file.h"
#include "emulator/compiler/front/reflect.h"
#include "emulator/compiler/front/sources.h"
#include "emulator/compiler/front/types.h"
#include "emulator/compiler/import/evaluate.h"
#include "support/json.h"

#include <string.h>

typedef struct {
    job *work;
    const loaded_library *library;
    msl_input *inputs;
    msl_constant *constants;
    msl_fp_region *regions;
    size_t input_count, constant_count, region_count;
    json_t *parameters;
} pipeline;

static const char *string_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static const json_t *find(const json_t *list, const char *key, const json_t *value) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_object_get(json_array_get(list, i), key), value))
            return json_array_get(list, i);
    return NULL;
}

static void add_constant(pipeline *self, const json_t *declared, const json_t *given) {
    const json_int_t components = json_integer_at(declared, "components");
    const size_t lane = (size_t)types_scalar_named(string_at(declared, "scalar"))->size;
    msl_constant constant = {string_at(declared, "name"), string_at(declared, "symbol"), NULL,
                             lane * (size_t)(components == 3 ? 4 : components)};
    if (given) {
        const bytes value = job_bytes_from_hex(self->work, string_at(given, "hex"));
        if (value.size != lane * (size_t)components)
            job_fail(self->work, "request", "function constant '%s' has %zu bytes, not %zu",
                     constant.name, lane * (size_t)components, value.size);
        constant.value = memcpy(JOB_NEW(self->work, char, constant.size), value.data, value.size);
    }
    if (LLVMGetNamedGlobal(self->library->module, constant.symbol))
        JOB_PUSH(self->work, self->constants, self->constant_count, constant);
}

/* The part of a translation that the library and the function constants settle. */
static msl_translation program_of(const pipeline *self) {
    return (msl_translation){.module = self->library->module,
                             .constants = self->constants,
                             .constant_count = self->constant_count,
                             .contract_across_statements =
                                 json_is_true(json_object_get(self->library->contents, "contract")),
                             .fp_regions = self->regions,
                             .fp_region_count = self->region_count,
                             .stdlib_directory = SYSTEM_DIRECTORY};
}

static int64_t value_of(const pipeline *self, const char *symbol) {
    const msl_translation program = program_of(self);
    int64_t value = 0;
    if (!import_evaluate(&program, symbol, &value))
        job_fail(self->work, "unsupported",
                 "error: a parameter's attribute depends on a constant that cannot be evaluated");
    return value;
}

static int slot_of(pipeline *self, const json_t *json, const msl_input *input) {
    const char *symbol = string_at(json, "slot_symbol");
    const int64_t slot = symbol ? value_of(self, symbol) : json_integer_at(json, "slot");
    if (slot < 0 || slot >= SLOTS)
        job_fail(self->work, "compile",
                 "error: the index of '%s' is %lld, and must be from 0 to %d", input->name,
                 (long long)slot, SLOTS - 1);
    for (size_t i = 0; i < self->input_count; i++)
        if (self->inputs[i].kind == input->kind && self->inputs[i].slot == slot)
            job_fail(self->work, "compile",
                     "error: with these function constants, '%s' and '%s' both have index %d",
                     self->inputs[i].name, input->name, (int)slot);
    return (int)slot;
}

static void add_parameter(pipeline *self, const json_t *json, msl_input *input) {
    const char *space = string_at(json, "space");
    json_t *type = json_array_get(json_object_get(self->library->contents, "types"),
                                  (size_t)json_integer_at(json, "type"));
    input->kind = strcmp(space, "threadgroup") == 0 ? MSL_INPUT_THREADGROUP : MSL_INPUT_BUFFER;
    input->slot = slot_of(self, json, input);
    input->element_size = json_integer_at(type, "size");
    input->read_only = strcmp(space, "constant") == 0;
    json_array_append_new(self->parameters,
                          json_pack("{s:s, s:s, s:i, s:O, s:O, s:O}", "name", input->name, "space",
                                    space, "slot", input->slot, "type", type, "reference",
                                    json_object_get(json, "reference"), "read_only",
                                    json_object_get(json, "read_only")));
}

static void add_inputs(pipeline *self, const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *json = json_array_get(list, i);
        msl_input input = {.name = string_at(json, "name"),
                           .kind = MSL_INPUT_BUILTIN,
                           .parameter = (int)json_integer_at(json, "parameter"),
                           .global = string_at(json, "symbol"),
                           .offset = json_integer_at(json, "offset"),
                           .builtin = string_at(json, "builtin"),
                           .components = (int)json_integer_at(json, "components"),
                           .component_size = (int)json_integer_at(json, "size")};
        if (input.global && !LLVMGetNamedGlobal(self->library->module, input.global))
            continue;
        const char *condition = string_at(json, "condition");
        if (condition && !value_of(self, condition))
            continue;
        if (!input.builtin)
            add_parameter(self, json, &input);
        JOB_PUSH(self->work, self->inputs, self->input_count, input);
    }
}

static void add_regions(pipeline *self) {
    job *work = self->work;
    const json_t *regions = json_object_get(self->library->contents, "fp_regions");
    for (size_t i = 0; i < json_array_size(regions); i++) {
        const json_t *json = json_array_get(regions, i);
        const msl_fp_region region = {job_bytes_from_json(work, json_object_get(json, "file")).data,
                                      (int)json_integer_at(json, "first"),
                                      (int)json_integer_at(json, "last"),
                                      json_is_true(json_object_get(json, "contract"))};
        JOB_PUSH(work, self->regions, self->region_count, region);
    }
}

static json_t *translate(pipeline *self, const json_t *kernel, const json_t *variant,
                         json_t *reflection) {
    job *work = self->work;
    msl_translation translation = program_of(self);
    translation.symbol = string_at(kernel, "symbol");
    translation.inputs = self->inputs;
    translation.input_count = self->input_count;
    translation.runtime_directory = JOB_FORMAT(work, "%s/runtime", work->setup->data);
    translation.variant = variant;
    translation.reflection = reflection;
    json_t *result = job_own_json(work, msl_translate(&translation));
    if (string_at(result, "error"))
        job_fail(work, string_at(result, "kind") ? string_at(result, "kind") : "compile", "%s",
                 string_at(result, "error"));
    return result;
}

json_t *pipeline_build(job *work, const json_t *request) {
    const char *path = job_bytes_from_json(work, json_object_get(request, "library")).data;
    const char *name = job_bytes_from_json(work, json_object_get(request, "kernel")).data;
    if (!path || !name)
        job_fail(work, "request", "the request lacks \"library\" or \"kernel\"");
    pipeline self = {work, library_file_load(work, path),
                     .parameters = job_own_json(work, json_array())};
    const json_t *contents = self.library->contents;
    const json_t *kernel =
        find(json_object_get(contents, "kernels"), "name", json_object_get(request, "kernel"));
    if (!kernel)
        job_fail(work, "request", "the library has no kernel named '%s'", name);
    if (string_at(kernel, "unsupported"))
        job_fail(work, "unsupported", "%s", string_at(kernel, "unsupported"));

    const json_t *constants = json_object_get(contents, "constants");
    for (size_t i = 0; i < json_array_size(constants); i++) {
        const json_t *declared = json_array_get(constants, i);
        add_constant(&self, declared,
                     find(json_object_get(request, "constants"), "index",
                          json_object_get(declared, "index")));
    }
    add_regions(&self);
    add_inputs(&self, json_object_get(kernel, "inputs"));
    add_inputs(&self, json_object_get(contents, "builtins"));

    const json_t *variant = json_object_get(request, "variant");
    json_t *reflection =
        job_own_json(work, json_pack("{s:O, s:O*}", "parameters", self.parameters, "max_threads",
                                     json_object_get(kernel, "max_threads")));
    json_t *reply =
        variant ? translate(&self, kernel, variant, reflection) : job_own_json(work, json_object());
    json_object_set(reply, "reflection", reflection);
    return json_incref(reply);
}
