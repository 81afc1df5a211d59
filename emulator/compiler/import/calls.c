/* Calls: to functions, which are inlined; to LLVM's intrinsics; and to those of intrinsics.h. */
#include "emulator/compiler/import/importer.h"

#include "support/text.h"

#include <string.h>

static LLVMAttributeRef attribute(LLVMValueRef call, unsigned argument, const char *name) {
    return LLVMGetCallSiteEnumAttribute(call, argument + 1,
                                        LLVMGetEnumAttributeKindForName(name, strlen(name)));
}

static ir_access argument_shape(LLVMValueRef call, unsigned argument) {
    LLVMAttributeRef alignment = attribute(call, argument, "align");
    return import_shape(LLVMGetOperand(call, argument),
                        alignment ? (unsigned)LLVMGetEnumAttributeValue(alignment) : 1, false);
}

static void import_memory_intrinsic(importer *im, LLVMValueRef call, bool is_fill) {
    import_transfer transfer = {.to = import_operand(im, call, 0),
                                .size = import_operand(im, call, 2),
                                .to_shape = argument_shape(call, 0),
                                .call = call};
    if (import_is_auto_init(call)) {
        import_declare(im, transfer.to, true);
        return;
    }
    *(is_fill ? &transfer.fill : &transfer.from) = import_operand(im, call, 1);
    if (!is_fill)
        transfer.from_shape = argument_shape(call, 1);
    transfer.to_shape.is_volatile = transfer.from_shape.is_volatile =
        ir_is_constant(import_operand(im, call, 3), 1);
    import_copy(im, &transfer);
}

static ir_value **import_llvm_intrinsic(importer *im, LLVMValueRef call, const char *name) {
    static const char *const ignored[] = {
        "dbg.",    "lifetime.", "var.annotation",       "invariant.",
        "assume",  "donothing", "experimental.noalias", "trap",
        "prefetch"};
    for (size_t i = 0; i < sizeof ignored / sizeof *ignored; i++)
        if (text_starts_with(name, ignored[i]))
            return NULL;
    if (text_starts_with(name, "ptr.annotation"))
        return import_leaves(im, LLVMGetOperand(call, 0));
    if (text_starts_with(name, "memcpy.") || text_starts_with(name, "memset.")) {
        import_memory_intrinsic(im, call, name[3] == 's');
        return NULL;
    }
    if (strstr(name, ".with.overflow."))
        return import_checked_arithmetic(im, call, name);
    ir_value *result = import_integer_intrinsic(im, call, name);
    if (!result)
        result = import_float_intrinsic(im, call, name);
    if (result)
        return import_single(im, result);
    return import_unsupported(im, LLVMTypeOf(call),
                              arena_format(&im->fn->memory,
                                           "Foil does not support the built-in '%.*s'",
                                           (int)strcspn(name, "."), name));
}

/* The call comes before any use of the variable, which clang has as a global. */
static void declare_threadgroup_variable(importer *im, LLVMValueRef call) {
    LLVMValueRef global = LLVMGetOperand(call, 0);
    while (LLVMIsAConstantExpr(global))
        global = LLVMGetOperand(global, 0);
    if (table_get(&im->globals, (uintptr_t)global, 0))
        return;
    ir_object *object =
        ir_new_object(im->fn, IR_THREADGROUP, import_string(im, import_operand(im, call, 3)),
                      (int64_t)import_operand(im, call, 1)->imm);
    object->alignment = (int64_t)import_operand(im, call, 2)->imm;
    object->element_size = object->alignment;
    object->location = im->b->location;
    *table_slot(&im->fn->scratch, &im->globals, (uintptr_t)global, 0) = object;
}

static ir_value *import_atomic(importer *im, LLVMValueRef call) {
    ir_value *atomic = ir_emit(im->b, IR_ATOMIC, 64, 0,
                               IR_ARGS(import_operand(im, call, 0), ir_constant(im->fn, 32, 0),
                                       import_operand(im, call, 4), import_operand(im, call, 5)));
    ir_attach(im->fn, atomic, IR_SELECTORS,
              IR_ARGS(import_operand(im, call, 1), import_operand(im, call, 2),
                      import_operand(im, call, 3), import_operand(im, call, 6)));
    atomic->access = ir_copy_access(im->fn, &(ir_access){.width = 1, .count = 1, .alignment = 1});
    return atomic;
}

/* __foil_ir_NAME is that row of ops.def, unguarded. PART takes its first bit as one more argument.
 * NULL if the declaration does not fit a row. */
static ir_value *import_raw_operation(importer *im, LLVMValueRef call, const char *name) {
    const int op = site_find_name(ir_op_names, name);
    const int count = (int)LLVMGetNumArgOperands(call) - (op == IR_PART);
    if (op < 0 || !(ir_op_traits[op] & IR_ARITHMETIC) ||
        count != (int)strlen(ir_op_signatures[op] + 2))
        return NULL;
    ir_value *operands[3];
    for (int i = 0; i < count; i++)
        operands[i] = import_operand(im, call, i);
    ir_value draft = {.op = (ir_op)op,
                      .bits = import_bits(im, LLVMTypeOf(call)),
                      .arg_count = count,
                      .args = operands,
                      .imm = op == IR_PART ? import_operand(im, call, count)->imm : 0};
    return ir_check_signature(&draft)
               ? NULL
               : ir_make(im->b, draft.op, draft.bits, draft.imm, count, operands);
}

static ir_value **import_undefined(importer *im, LLVMValueRef call, const char *name) {
    return import_invalid(
        im, LLVMTypeOf(call),
        arena_format(&im->fn->memory, "the function '%s' is declared but not defined", name));
}

static ir_value **import_foil_intrinsic(importer *im, LLVMValueRef call, const char *name) {
    static const struct {
        const char *name;
        ir_op op;
        int bits;
    } direct[] = {{"threadgroup_barrier", IR_BARRIER, 0},
                  {"simdgroup_barrier", IR_SIMD_BARRIER, 0},
                  {"fence", IR_FENCE, 0},
                  {"ballot", IR_BALLOT, 32},
                  {"shuffle", IR_SHUFFLE, 32},
                  {"combine", IR_COMBINE, 32},
                  {"matrix_multiply", IR_MATRIX, 32},
                  {"log", IR_LOG, 0}};
    arena *memory = &im->fn->memory;
    int64_t offset;
    if (strcmp(name, "constant_defined") == 0) {
        const ir_object *constant = ir_static_address(import_operand(im, call, 0), &offset);
        return import_single(
            im, ir_constant(im->fn, 1, constant && !constant->missing && !constant->is_unset));
    }
    if (strcmp(name, "unsupported") == 0)
        return import_unsupported(im, LLVMTypeOf(call),
                                  arena_format(memory, "%s are not supported",
                                               import_string(im, import_operand(im, call, 0))));
    if (text_starts_with(name, "unsupported_")) {
        char *message =
            arena_format(memory, "Foil does not support %s", name + strlen("unsupported_"));
        for (char *at = message; (at = strchr(at, '_'));)
            *at = ' ';
        return import_unsupported(im, LLVMTypeOf(call), message);
    }
    ir_value *raw =
        text_starts_with(name, "ir_") ? import_raw_operation(im, call, name + strlen("ir_")) : NULL;
    if (raw)
        return import_single(im, raw);
    if (im->evaluating)
        return import_invalid(im, LLVMTypeOf(call), "this initialiser is not a constant");
    if (strcmp(name, "threadgroup") == 0) {
        declare_threadgroup_variable(im, call);
        return NULL;
    }
    if (strcmp(name, "lane") == 0)
        return import_single(im, ir_leaf(im->fn, IR_LANE, 32, 0));
    if (strcmp(name, "atomic") == 0)
        return import_single(im, import_atomic(im, call));
    for (size_t i = 0; i < sizeof direct / sizeof *direct; i++) {
        if (strcmp(name, direct[i].name) != 0)
            continue;
        int count = (int)LLVMGetNumArgOperands(call);
        ir_value **operands = ARENA_NEW(&im->fn->scratch, ir_value *, (size_t)count);
        for (int a = 0; a < count; a++)
            operands[a] = import_operand(im, call, a);
        int own = (int)strlen(ir_op_signatures[direct[i].op] + 2);
        ir_value *value = ir_emit(im->b, direct[i].op, direct[i].bits, 0, own, operands);
        ir_attach(im->fn, value, IR_SELECTORS, count - own, operands + own);
        return import_single(im, value);
    }
    return import_undefined(im, call, arena_format(memory, "__foil_%s", name));
}

/* The callee may change an object that it takes by value. */
static ir_value **import_argument(importer *im, LLVMValueRef call, unsigned index) {
    LLVMValueRef argument = LLVMGetOperand(call, index);
    bool is_pointer = LLVMGetTypeKind(LLVMTypeOf(argument)) == LLVMPointerTypeKind;
    LLVMAttributeRef by_value = is_pointer ? attribute(call, index, "byval") : NULL;
    if (!by_value)
        return import_leaves(im, argument);
    ir_value *copy = import_new_slot(im, LLVMGetTypeAttributeValue(by_value));
    import_copy_variable(im, copy, import_leaves(im, argument)[0],
                         argument_shape(call, index).alignment);
    return import_single(im, copy);
}

ir_value ***import_arguments(importer *im, LLVMValueRef call, LLVMValueRef callee) {
    unsigned count = LLVMCountParams(callee);
    ir_value ***arguments = ARENA_NEW(&im->fn->scratch, ir_value **, count);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = import_argument(im, call, i);
    return arguments;
}

LLVMTypeRef import_by_value_type(LLVMValueRef function, unsigned parameter) {
    static const char name[] = "byval";
    unsigned kind = LLVMGetEnumAttributeKindForName(name, sizeof name - 1);
    LLVMAttributeRef by_value = LLVMGetEnumAttributeAtIndex(function, parameter + 1, kind);
    return by_value ? LLVMGetTypeAttributeValue(by_value) : NULL;
}

ir_value **import_call(importer *im, LLVMValueRef call) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (!LLVMIsAFunction(callee)) {
        int64_t offset;
        const ir_object *target = LLVMIsAInlineAsm(callee)
                                      ? NULL
                                      : ir_static_address(import_leaves(im, callee)[0], &offset);
        callee = target ? target->source_function : NULL;
    }
    if (!callee || LLVMCountParams(callee) > LLVMGetNumArgOperands(call))
        return import_unsupported(im, LLVMTypeOf(call),
                                  "Foil does not support inline assembly or function pointers");
    size_t length;
    const char *name = LLVMGetValueName2(callee, &length);
    if (text_starts_with(name, "llvm."))
        return import_llvm_intrinsic(im, call, name + strlen("llvm."));
    if (LLVMIsDeclaration(callee)) {
        name = import_symbol_name(im, callee);
        return text_starts_with(name, "__foil_")
                   ? import_foil_intrinsic(im, call, name + strlen("__foil_"))
                   : import_undefined(im, call, name);
    }

    /* The function that runs the initialisers calls one for each constant. */
    if (im->evaluating && text_starts_with(name, "__cxx_global_var_init")) {
        im->missing = NULL;
        im->unset_constants = NULL;
    }
    return import_inline(im, callee, import_arguments(im, call, callee));
}
