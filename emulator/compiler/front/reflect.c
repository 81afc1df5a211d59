#include "emulator/compiler/front/reflect.h"

#include "emulator/compiler/front/builtins.h"
#include "emulator/compiler/front/diagnostics.h"
#include "emulator/compiler/front/module.h"
#include "support/json.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_CONSTANT_INDEX = 65535 };

static int64_t fact_field(LLVMValueRef fact, unsigned index) {
    return LLVMConstIntGetSExtValue(LLVMGetAggregateElement(LLVMGetInitializer(fact), index));
}

static void reflect_program_input(reflector *library, const program_input *variable) {
    job *work = library->work;
    const token_list *tokens = &library->source->tokens;
    const ptrdiff_t number = variable->attribute - tokens->first;
    LLVMValueRef fact =
        LLVMGetNamedGlobal(library->module, JOB_FORMAT(work, FACT_PREFIX "%td", number));
    const int64_t index = fact_field(fact, 0);
    const scalar_type *scalar = types_scalar(fact_field(fact, 1));
    const int64_t components = fact_field(fact, 2);
    json_t *input = job_own_json(
        work, json_pack("{s:o, s:s}", "name", json_readable(token_text(work, variable->name)),
                        "symbol", JOB_FORMAT(work, INPUT_PREFIX "%td", number)));
    if (builtin_exists(variable->attribute)) {
        builtin_describe(tokens, variable->attribute, scalar, components, input);
        json_array_append(json_object_get(library->contents, "builtins"), input);
        return;
    }
    if (!scalar || components > 4)
        diagnostics_fail(tokens, variable->name,
                         "a function constant must be a scalar or a vector");
    if (index < 0 || index > MAX_CONSTANT_INDEX)
        diagnostics_fail(tokens, variable->attribute,
                         "a function constant's index must be between 0 and %d",
                         MAX_CONSTANT_INDEX);
    json_t *constants = json_object_get(library->contents, "constants");
    size_t i = 0;
    json_t *other = NULL;
    json_array_foreach(constants, i, other) {
        if (json_integer_value(json_object_get(other, "index")) == index)
            diagnostics_fail(tokens, variable->attribute,
                             "function constant '%s' already has index %d",
                             json_string_value(json_object_get(other, "name")), (int)index);
    }
    json_object_update_new(input, json_pack("{s:i, s:s, s:i}", "index", (int)index, "scalar",
                                            scalar->name, "components", (int)components));
    json_array_append(constants, input);
}

typedef struct {
    LLVMValueRef function;
    const declaration *latest;
    declaration_list prototypes;
    const char *name;
} kernel_note;

static LLVMValueRef without_casts(LLVMValueRef value) {
    return LLVMIsAConstantExpr(value) ? LLVMGetOperand(value, 0) : value;
}

static int compare_notes(const void *a, const void *b) {
    const declaration *left = ((const kernel_note *)a)->latest;
    const declaration *right = ((const kernel_note *)b)->latest;
    return (left > right) - (left < right);
}

static void note_declaration(reflector *library, kernel_note *note, size_t number) {
    const declaration_list *all = &library->source->declarations;
    if (number >= all->count)
        return;
    const declaration *item = &all->items[number];
    note->latest = item > note->latest ? item : note->latest;
    if (syntax_is_prototype(item))
        JOB_PUSH(library->work, note->prototypes.items, note->prototypes.count, *item);
}

/* A function has a KERNEL_NOTE for each of its declarations; the last is the instantiation. */
static kernel_note *read_notes(reflector *library, size_t *count) {
    LLVMValueRef global = LLVMGetNamedGlobal(library->module, "llvm.global.annotations");
    LLVMValueRef entries = global ? LLVMGetInitializer(global) : NULL;
    kernel_note *notes = NULL;
    table positions = {0};
    for (int i = 0; entries && i < LLVMGetNumOperands(entries); i++) {
        LLVMValueRef entry = LLVMGetOperand(entries, (unsigned)i);
        LLVMValueRef function = without_casts(LLVMGetOperand(entry, 0));
        LLVMValueRef string = LLVMGetInitializer(without_casts(LLVMGetOperand(entry, 1)));
        size_t length = 0;
        const char *text = LLVMIsAConstantDataArray(string) ? LLVMGetAsString(string, &length) : "";
        if (!LLVMIsAFunction(function) || LLVMIsDeclaration(function) ||
            (!text_starts_with(text, KERNEL_NOTE) && !text_starts_with(text, NAME_NOTE)))
            continue;
        size_t **position =
            (size_t **)table_slot(&library->work->memory, &positions, (uintptr_t)function, 0);
        if (!*position) {
            *position = JOB_NEW(library->work, size_t, 1);
            **position = *count;
            JOB_PUSH(library->work, notes, *count,
                     ((kernel_note){.function = function,
                                    .latest = library->source->declarations.items}));
        }
        kernel_note *note = &notes[**position];
        if (text_starts_with(text, NAME_NOTE))
            note->name = text + strlen(NAME_NOTE);
        else
            note_declaration(library, note, strtoul(text + strlen(KERNEL_NOTE), NULL, 10));
    }
    if (notes)
        qsort(notes, *count, sizeof *notes, compare_notes);
    return notes;
}

static void reflect_kernels(reflector *library) {
    job *work = library->work;
    json_t *names = job_own_json(work, json_object());
    size_t count = 0;
    const kernel_note *notes = read_notes(library, &count);
    for (size_t i = 0; i < count; i++) {
        const declaration *marked = notes[i].latest;
        const token *place = marked->name ? marked->name : marked->first;
        LLVMMetadataRef subprogram = LLVMGetSubprogram(notes[i].function);
        if (!subprogram)
            diagnostics_fail(&library->source->tokens, place, "a kernel cannot be 'nodebug'");
        json_t *name = job_own_json(
            work,
            json_readable(notes[i].name ? notes[i].name
                                        : debug_function_name(&library->types.debug, subprogram)));
        if (json_object_get(names, json_string_value(name)))
            diagnostics_fail(&library->source->tokens, place,
                             "there is already a kernel named '%s'", json_string_value(name));
        json_t *kernel =
            job_own_json(work, json_pack("{s:O, s:o}", "name", name, "symbol",
                                         json_readable(module_name_of(notes[i].function))));
        json_object_set(names, json_string_value(name), kernel);
        reflect_kernel(library, notes[i].function, marked, notes[i].prototypes, kernel);
        json_array_append(json_object_get(library->contents, "kernels"), kernel);
    }
}

json_t *reflect_library(const rewritten *source, LLVMModuleRef module) {
    job *work = source->tokens.work;
    reflector library = {.work = work,
                         .source = source,
                         .module = module,
                         .types = {.debug = {work, LLVMGetModuleContext(module)}},
                         .contents =
                             job_own_json(work, json_pack("{s:[], s:[], s:[], s:[]}", "kernels",
                                                          "types", "constants", "builtins"))};
    for (size_t i = 0; i < source->input_count; i++)
        if (!source->inputs[i].name->hidden)
            reflect_program_input(&library, &source->inputs[i]);
    reflect_kernels(&library);
    return library.contents;
}
