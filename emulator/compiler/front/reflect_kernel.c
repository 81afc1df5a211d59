/* One kernel's inputs: attributes from its tokens, their values from its facts, types from its
 * debug information. */
#include "emulator/compiler/front/builtins.h"
#include "emulator/compiler/front/diagnostics.h"
#include "emulator/compiler/front/module.h"
#include "emulator/compiler/front/reflect.h"
#include "emulator/compiler/front/spelling.h"
#include "support/json.h"

#include <string.h>

typedef struct {
    json_t *json;
    const token *place;
} kernel_input;

typedef struct {
    reflector *library;
    job *work;
    const token_list *tokens;
    LLVMValueRef function;
    kernel_input *inputs;
    size_t input_count;
} kernel_reader;

typedef struct {
    token_range *spellings; /* in the definition, then in the prototypes */
    size_t spelling_count;
    const token *place;
    LLVMMetadataRef type;
    json_t *input;
} parameter;

/* What the function stores in a variable, after the pattern that marks it uninitialised. */
static LLVMValueRef read_variable(LLVMValueRef function, const char *name) {
    LLVMValueRef value = NULL;
    for (LLVMValueRef at = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)); at;
         at = LLVMGetNextInstruction(at)) {
        LLVMValueRef target = LLVMIsAStoreInst(at) ? LLVMGetOperand(at, 1) : NULL;
        if (target && LLVMIsAAddrSpaceCastInst(target))
            target = LLVMGetOperand(target, 0);
        if (target && strcmp(module_name_of(target), name) == 0)
            value = LLVMGetOperand(at, 0);
    }
    return value;
}

/* A constant, or the program-scope variable that will hold it. */
static LLVMValueRef read_fact(const kernel_reader *kernel, const token *attribute) {
    const char *name =
        JOB_FORMAT(kernel->work, FACT_PREFIX "%td", attribute - kernel->tokens->first);
    LLVMValueRef of_member = LLVMGetNamedGlobal(kernel->library->module, name);
    LLVMValueRef value =
        of_member ? LLVMGetInitializer(of_member) : read_variable(kernel->function, name);
    while (LLVMIsACastInst(value) || LLVMIsALoadInst(value) || LLVMIsAICmpInst(value))
        value = LLVMGetOperand(value, 0);
    if (!LLVMIsAConstantInt(value) && !LLVMIsAGlobalVariable(value))
        diagnostics_fail(kernel->tokens, attribute,
                         "the argument must be an integer constant, or name a program-scope one");
    return value;
}

static token *attribute_of(const parameter *item, const char *names) {
    token *found = NULL;
    for (size_t i = 0; !found && i < item->spelling_count; i++)
        found = syntax_find_attribute(item->spellings[i].first, item->spellings[i].last, names);
    return found;
}

/* False if the parameter is known never to be there. */
static bool read_condition(const kernel_reader *kernel, const parameter *item) {
    const token *attribute = attribute_of(item, "function_constant");
    if (!attribute)
        return true;
    LLVMValueRef value = read_fact(kernel, attribute);
    if (LLVMIsAConstantInt(value))
        return !LLVMIsNull(value);
    json_object_set_new(item->input, "condition", json_readable(module_name_of(value)));
    return true;
}

static void read_builtin(const kernel_reader *kernel, const parameter *item,
                         const token *attribute) {
    const json_t *type = types_describe(&kernel->library->types, item->type);
    const json_t *count = json_object_get(type, "count");
    builtin_describe(kernel->tokens, attribute,
                     types_scalar_named(json_string_value(json_object_get(type, "scalar"))),
                     count ? json_integer_value(count) : 1, item->input);
}

static json_int_t number_of_type(reflector *library, json_t *type) {
    json_t *types = json_object_get(library->contents, "types");
    size_t **number =
        (size_t **)table_slot(&library->work->memory, &library->type_numbers, (uintptr_t)type, 0);
    if (!*number) {
        *number = JOB_NEW(library->work, size_t, 1);
        **number = json_array_size(types);
        json_array_append(types, type);
    }
    return (json_int_t) * *number;
}

static void read_pointer(const kernel_reader *kernel, const parameter *item, unsigned space) {
    if (space != SPACE_DEVICE && space != SPACE_CONSTANT && space != SPACE_THREADGROUP)
        diagnostics_fail(kernel->tokens, item->place,
                         "a kernel's pointers and references must be to device, constant or "
                         "threadgroup memory");
    const debug_reader *debug = &kernel->library->types.debug;
    LLVMMetadataRef pointer = debug_plain_type(debug, item->type, NULL);
    LLVMMetadataRef pointee = debug_base_type(debug, pointer);
    bool is_const = space == SPACE_CONSTANT;
    debug_plain_type(debug, pointee, &is_const);
    json_t *type = types_describe(&kernel->library->types, pointee);
    const char *name = module_space_name(space);
    json_object_update_new(item->input,
                           json_pack("{s:s, s:I, s:b, s:b}", "space", name, "type",
                                     number_of_type(kernel->library, type), "reference",
                                     debug_tag(pointer) == DWARF_REFERENCE, "read_only", is_const));
    const token *attribute = attribute_of(item, "buffer threadgroup");
    if (!attribute)
        return;
    if (token_is(attribute, "threadgroup") != (space == SPACE_THREADGROUP))
        diagnostics_fail(kernel->tokens, attribute, "'%s' cannot be on a parameter in %s memory",
                         token_text(kernel->work, attribute), name);
    LLVMValueRef value = read_fact(kernel, attribute);
    if (LLVMIsAGlobalVariable(value)) {
        json_object_set_new(item->input, "slot_symbol", json_readable(module_name_of(value)));
        return;
    }
    const int64_t slot = LLVMConstIntGetSExtValue(value);
    if (slot < 0 || slot >= SLOTS)
        diagnostics_fail(kernel->tokens, attribute,
                         "the %s index is %lld, and must be from 0 to %d",
                         token_text(kernel->work, attribute), (long long)slot, SLOTS - 1);
    json_object_set_new(item->input, "slot", json_integer(slot));
}

static void read_parameter(kernel_reader *kernel, parameter *item, unsigned space);

static const declaration *find_member(const kernel_reader *kernel, LLVMMetadataRef member) {
    const debug_reader *debug = &kernel->library->types.debug;
    const declaration_list *all = &kernel->library->source->declarations;
    for (size_t i = 0; i < all->count; i++) {
        const token *name = all->items[i].name;
        if (all->items[i].is_member && name && name->line == (int)LLVMDITypeGetLine(member) &&
            token_is(name, debug_type_name(debug, member)))
            return &all->items[i];
    }
    return NULL;
}

static unsigned space_in(const declaration *member) {
    for (const token *at = member->first; at < member->name; at++)
        if (token_in(at, SHARED_SPACES))
            return token_is(at, "device")     ? SPACE_DEVICE
                   : token_is(at, "constant") ? SPACE_CONSTANT
                                              : SPACE_THREADGROUP;
    return SPACE_THREAD;
}

/* A struct that is passed by value is a bundle of inputs. False if the type is no such struct. */
static bool read_members(kernel_reader *kernel, const parameter *whole) {
    const debug_reader *debug = &kernel->library->types.debug;
    if (!json_object_get(types_describe(&kernel->library->types, whole->type), "members"))
        return false;
    const debug_list members = debug_elements(debug, debug_plain_type(debug, whole->type, NULL));
    for (unsigned i = 0; i < members.count; i++) {
        LLVMMetadataRef member = members.items[i];
        if (debug_tag(member) != DWARF_MEMBER ||
            LLVMDITypeGetFlags(member) & LLVMDIFlagStaticMember)
            continue;
        const declaration *declared = find_member(kernel, member);
        if (!declared)
            return false;
        parameter item = {&(token_range){declared->first, declared->last}, 1, declared->name,
                          debug_base_type(debug, member),
                          job_own_json(kernel->work, json_copy(whole->input))};
        const json_int_t offset = json_integer_value(json_object_get(whole->input, "offset")) +
                                  (json_int_t)(LLVMDITypeGetOffsetInBits(member) / 8);
        json_object_set_new(item.input, "offset", json_integer(offset));
        json_object_set_new(item.input, "name",
                            json_sprintf("%s.%s",
                                         json_string_value(json_object_get(whole->input, "name")),
                                         debug_type_name(debug, member)));
        read_parameter(kernel, &item, space_in(declared));
    }
    return true;
}

static void read_parameter(kernel_reader *kernel, parameter *item, unsigned space) {
    token *builtin_name = NULL;
    for (size_t i = 0; !builtin_name && i < item->spelling_count; i++)
        builtin_name = builtin_attribute_in(item->spellings[i].first, item->spellings[i].last);
    const int tag = debug_tag(debug_plain_type(&kernel->library->types.debug, item->type, NULL));
    if (!read_condition(kernel, item))
        return;
    if (builtin_name)
        read_builtin(kernel, item, builtin_name);
    else if (tag == DWARF_POINTER || tag == DWARF_REFERENCE)
        read_pointer(kernel, item, space);
    else if (!attribute_of(item, "buffer threadgroup") && read_members(kernel, item))
        return;
    else
        diagnostics_fail(kernel->tokens, item->place,
                         "a kernel's parameter must be a pointer, a reference or a built-in input");
    JOB_PUSH(kernel->work, kernel->inputs, kernel->input_count,
             ((kernel_input){item->input, item->place}));
}

static bool is_threadgroup(const json_t *input) {
    const char *space = json_string_value(json_object_get(input, "space"));
    return space && strcmp(space, "threadgroup") == 0;
}

/* Inputs that depend on function constants may collide; the pipeline settles those. */
static void check_unique(const kernel_reader *kernel, size_t index) {
    const json_t *input = kernel->inputs[index].json;
    for (size_t i = 0; i < index && !json_object_get(input, "condition"); i++) {
        const json_t *other = kernel->inputs[i].json;
        const bool same_slot =
            is_threadgroup(input) == is_threadgroup(other) &&
            json_equal(json_object_get(input, "slot"), json_object_get(other, "slot"));
        if (!json_object_get(other, "condition") &&
            (same_slot ||
             json_equal(json_object_get(input, "builtin"), json_object_get(other, "builtin"))))
            diagnostics_fail(kernel->tokens, kernel->inputs[index].place,
                             "'%s' already has this %s",
                             json_string_value(json_object_get(other, "name")),
                             same_slot ? "index" : "attribute");
    }
}

/* Positions and sizes must all have the same number of components. */
static void check_dimensions(const kernel_reader *kernel) {
    const json_t *first = NULL;
    for (size_t i = 0; i < kernel->input_count; i++) {
        const json_t *input = kernel->inputs[i].json;
        if (!json_object_get(input, "is_spatial") || json_object_get(input, "condition"))
            continue;
        first = first ? first : input;
        if (!json_equal(json_object_get(first, "components"), json_object_get(input, "components")))
            diagnostics_fail(kernel->tokens, kernel->inputs[i].place,
                             "this input must have the same number of components as '%s'",
                             json_string_value(json_object_get(first, "name")));
    }
}

/* A pointer without an index gets the lowest that is free. */
static void assign_slots(const kernel_reader *kernel) {
    uint32_t taken[2] = {0};
    for (size_t i = 0; i < kernel->input_count; i++) {
        const json_t *input = kernel->inputs[i].json;
        check_unique(kernel, i);
        if (json_object_get(input, "slot"))
            taken[is_threadgroup(input)] |= 1U
                                            << json_integer_value(json_object_get(input, "slot"));
    }
    for (size_t i = 0; i < kernel->input_count; i++) {
        json_t *input = kernel->inputs[i].json;
        if (json_object_get(input, "slot") || json_object_get(input, "slot_symbol") ||
            !json_object_get(input, "space"))
            continue;
        const int slot = __builtin_ctz(~taken[is_threadgroup(input)]);
        if (slot >= SLOTS)
            diagnostics_fail(kernel->tokens, kernel->inputs[i].place,
                             "no index is left for this parameter; there are %d", SLOTS);
        taken[is_threadgroup(input)] |= 1U << slot;
        json_object_set_new(input, "slot", json_integer(slot));
    }
}

static const token *name_in(token *first, const token *last) {
    const token *name = first;
    for (token *at = first; at <= last && !token_is(at, "="); at = token_skip(at))
        if (at->kind == TOKEN_WORD)
            name = at;
    return name;
}

static void add_spelling(job *work, parameter *item, const declaration *function, unsigned index) {
    const token *close = function->parameters->partner;
    token *first = function->parameters + 1;
    for (; index > 0 && first < close; index--)
        first = syntax_item_end(first, close) + 2;
    if (first < close)
        JOB_PUSH(work, item->spellings, item->spelling_count,
                 ((token_range){first, syntax_item_end(first, close)}));
}

static const token *limit_of(const declaration *function) {
    return syntax_find_attribute(function->first, syntax_head_end(function), THREAD_LIMITS);
}

/* An explicit instantiation's limit replaces its template's. */
static void read_thread_limit(const kernel_reader *kernel, const declaration *marked,
                              declaration_list signatures, json_t *result) {
    const token *limit = syntax_is_instantiation(marked) ? limit_of(marked) : NULL;
    for (size_t i = 0; !limit && i < signatures.count; i++)
        limit = limit_of(&signatures.items[i]);
    if (!limit)
        return;
    LLVMValueRef value = read_fact(kernel, limit);
    const int64_t threads = LLVMIsAConstantInt(value) ? LLVMConstIntGetSExtValue(value) : 0;
    if (threads < 1)
        diagnostics_fail(kernel->tokens, limit,
                         "the number of threads must be a positive constant");
    json_object_set_new(result, "max_threads", json_integer(threads));
}

/* The declarations whose attributes count: the definition, if it has any, and the prototypes. */
static declaration_list signatures_of(const kernel_reader *kernel, declaration_list prototypes) {
    const declaration_list *all = &kernel->library->source->declarations;
    LLVMValueRef number = read_variable(kernel->function, PARAMETERS_FACT);
    declaration_list found = {0};
    if (!LLVMIsAConstantInt(number) || LLVMConstIntGetZExtValue(number) >= all->count)
        return found;
    JOB_PUSH(kernel->work, found.items, found.count, all->items[LLVMConstIntGetZExtValue(number)]);
    for (size_t i = 0; i < prototypes.count; i++)
        JOB_PUSH(kernel->work, found.items, found.count, prototypes.items[i]);
    return found;
}

void reflect_kernel(reflector *library, LLVMValueRef function, const declaration *marked,
                    declaration_list prototypes, json_t *kernel) {
    kernel_reader reader = {library, library->work, &library->source->tokens, function, NULL, 0};
    const declaration_list signatures = signatures_of(&reader, prototypes);
    const token *place = marked->name ? marked->name : marked->first;
    const debug_list types = debug_signature(&library->types.debug, LLVMGetSubprogram(function));
    if (types.count > 0 && types.items[0])
        diagnostics_fail(reader.tokens, place, "a kernel must return void");
    if (LLVMCountParams(function) > 0 && types.count <= LLVMCountParams(function))
        diagnostics_fail(reader.tokens, place, "a kernel's parameters must all be inputs");
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        LLVMValueRef argument = LLVMGetParam(function, i);
        const char *name = spelling_in_msl(reader.work, module_name_of(argument));
        parameter item = {.place = place, .type = types.items[i + 1]};
        item.input = job_own_json(
            reader.work, json_pack("{s:o, s:i}", "name", json_readable(name), "parameter", i));
        for (size_t s = 0; s < signatures.count; s++)
            add_spelling(reader.work, &item, &signatures.items[s], i);
        if (item.spellings)
            item.place = name_in(item.spellings->first, item.spellings->last);
        LLVMTypeRef type = LLVMTypeOf(argument);
        read_parameter(&reader, &item,
                       LLVMGetTypeKind(type) == LLVMPointerTypeKind
                           ? LLVMGetPointerAddressSpace(type)
                           : SPACE_THREAD);
    }
    check_dimensions(&reader);
    assign_slots(&reader);
    json_t *inputs = job_own_json(reader.work, json_array());
    for (size_t i = 0; i < reader.input_count; i++)
        json_array_append(inputs, reader.inputs[i].json);
    json_object_set(kernel, "inputs", inputs);
    read_thread_limit(&reader, marked, signatures, kernel);
}
