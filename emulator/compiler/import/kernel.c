/* The kernel's entry: what a launch hands to its parameters. A buffer is an object's pointer, and a
 * built-in input is arithmetic on the grid's leaves. The kernel is then inlined like any function.
 */
#include "emulator/compiler/import/importer.h"

#include <string.h>

static ir_value *grid(ir_builder *b, ir_grid_field field, int axis) {
    return ir_leaf(b->fn, IR_GRID, 32, 3 * (uint64_t)field + (uint64_t)axis);
}

static ir_value *groups_of(ir_builder *b, ir_grid_field size, uint64_t lanes) {
    ir_value *threads = ir_binary(b, IR_MUL, grid(b, size, 0), grid(b, size, 1));
    threads = ir_binary(b, IR_MUL, threads, grid(b, size, 2));
    return ir_with_constant(b, IR_UDIV, ir_with_constant(b, IR_ADD, threads, lanes - 1), lanes);
}

static ir_value *lane(ir_builder *b) {
    return ir_leaf(b->fn, IR_LANE, 32, 0);
}

static ir_value *index_in_group(ir_builder *b) {
    ir_value *first = ir_with_constant(b, IR_MUL, grid(b, IR_GRID_SIMDGROUP, 0), EMU_LANES);
    return ir_binary(b, IR_ADD, first, lane(b));
}

static ir_value *position_in_group(ir_builder *b, int axis) {
    return ir_leaf(b->fn, IR_LOCAL, 32, (uint64_t)axis);
}

static ir_value *position_in_grid(ir_builder *b, int axis) {
    ir_value *origin =
        ir_binary(b, IR_MUL, grid(b, IR_GRID_GROUP, axis), grid(b, IR_GRID_REQUESTED_SIZE, axis));
    return ir_binary(b, IR_ADD, origin, position_in_group(b, axis));
}

static ir_value *builtin(ir_builder *b, const char *name, int axis) {
#define BUILTIN(attribute, components, value)                                                      \
    if (strcmp(name, #attribute) == 0)                                                             \
        return value;
#include "emulator/compiler/base/builtins.def"
    ir_fail(b->fn, b->location, arena_format(&b->fn->memory, "Foil does not support [[%s]]", name));
}

/* Returns the number of values. */
static int input_values(importer *im, const msl_input *input, ir_value **values) {
    if (input->kind == MSL_INPUT_BUILTIN) {
        for (int axis = 0; axis < input->components; axis++)
            values[axis] = ir_resize(im->b, builtin(im->b, input->builtin, axis),
                                     8 * input->component_size, false);
        return input->components;
    }
    if (input->kind == MSL_INPUT_TEXTURE || input->kind == MSL_INPUT_SAMPLER) {
        values[0] = import_handle(im, input);
        return 1;
    }
    ir_object_kind kind = input->kind == MSL_INPUT_BUFFER ? IR_BUFFER : IR_THREADGROUP_ARGUMENT;
    ir_object *object = ir_new_object(im->fn, kind, input->name, 0);
    object->slot = input->slot;
    object->read_only = input->read_only;
    object->element_size = input->element_size > 0 ? input->element_size : 1;
    values[0] = ir_pointer_to(im->fn, object);
    return 1;
}

static ir_value *new_variable(importer *im, const char *name, LLVMTypeRef type) {
    return ir_pointer_to(im->fn, import_typed_object(im, IR_THREAD, name, type));
}

static ir_value *program_scope_variable(importer *im, const msl_input *input) {
    LLVMValueRef global = LLVMGetNamedGlobal(im->translation->module, input->global);
    if (!global)
        return NULL;
    ir_value *variable = new_variable(im, input->name, LLVMGlobalGetValueType(global));
    *table_slot(&im->fn->scratch, &im->globals, (uintptr_t)global, 0) = variable->object;
    return variable;
}

static void pass_input(importer *im, LLVMValueRef function, ir_value ***arguments,
                       const msl_input *input) {
    ir_value *values[3];
    int count = input_values(im, input, values);
    if (!input->global && !import_by_value_type(function, (unsigned)input->parameter)) {
        arguments[input->parameter] = memcpy(ARENA_NEW(&im->fn->scratch, ir_value *, 3), values,
                                             (size_t)count * sizeof *values);
        return;
    }
    ir_value *home =
        input->global ? program_scope_variable(im, input) : *arguments[input->parameter];
    ir_access shape = {.width = values[0]->bits / 8, .count = count, .alignment = 1};
    if (home)
        import_write(im, ir_with_constant(im->b, IR_OFFSET, home, input->offset), shape, values);
}

static void import_entry(importer *im) {
    const msl_translation *translation = im->translation;
    LLVMValueRef function = LLVMGetNamedFunction(translation->module, translation->symbol);
    if (!function || LLVMIsDeclaration(function))
        ir_fail(im->fn, 0, "the kernel is declared but not defined");
    import_run_initialisers(im);
    unsigned count = LLVMCountParams(function);
    ir_value ***arguments = ARENA_NEW(&im->fn->scratch, ir_value **, count);
    for (unsigned i = 0; i < count; i++) {
        size_t length;
        LLVMValueRef parameter = LLVMGetParam(function, i);
        LLVMTypeRef type = import_by_value_type(function, i);
        arguments[i] =
            type ? import_single(im, new_variable(im, LLVMGetValueName2(parameter, &length), type))
                 : import_absent_argument(im, function, i);
    }
    for (size_t i = 0; i < translation->input_count; i++)
        pass_input(im, function, arguments, &translation->inputs[i]);
    import_inline(im, function, arguments);
    ir_block *exit = ir_unplaced_block(im->fn);
    ir_jump(im->fn, im->b->block, exit);
    import_enter_block(im, exit);
}

void import_kernel(ir_function *fn, const msl_translation *translation, import_options options,
                   LLVMPassManagerRef loader) {
    ir_builder builder = ir_at_end(fn, ir_new_block(fn, NULL));
    importer im = {.translation = translation,
                   .options = options,
                   .fn = fn,
                   .b = &builder,
                   .target = LLVMGetModuleDataLayout(translation->module),
                   .loader = loader};
    import_start_inspecting(&im);
    import_entry(&im);
    ir_remove_unreachable(fn);
    ir_analyse_flow(fn);
}
