/* A watch's line is a SHOW for each piece of its text (interpreter/watch.c). A thread's variable is
 * read with ordinary loads, which scalar replacement removes, so the kernel keeps the form, and the
 * results, that it has unwatched. Any other memory is read by the host, through a SHOW_AT, so that
 * a watch can cause no report. */
#include "emulator/compiler/clang/variables.h"
#include "emulator/compiler/import/inspection.h"
#include "emulator/runtime/inspection.h"
#include "support/json.h"

enum { MAX_VARIABLES = 1024 };

/* Where a variable is: in a value if its slot is forwarded, and otherwise at an address. */
typedef struct {
    ir_value *value, *address;
} home;

/* Takes the piece. */
static void show(importer *im, ir_op op, json_t *piece, ir_value *value) {
    json_t *pieces = im->inspector->pieces;
    const size_t number = json_array_size(pieces);
    json_array_append_new(pieces, piece);
    ir_emit(im->b, op, 0, number,
            IR_ARGS(value ? ir_resize(im->b, value, 64, false) : ir_constant(im->fn, 64, 0)));
}

static void show_text(importer *im, show_format format, const char *text, ir_value *value) {
    show(im, IR_SHOW, json_pack("{s:o, s:i}", "text", json_readable(text), "format", format),
         value);
}

static ir_value *read_bytes(importer *im, ir_value *address, int64_t offset, int width) {
    ir_access shape = import_slot_shape();
    shape.width = width;
    shape.count = 1;
    ir_value *element;
    import_read(im, ir_with_constant(im->b, IR_OFFSET, address, (uint64_t)offset), shape, &element);
    return ir_resize(im->b, element, 64, false);
}

static ir_value *cut(importer *im, ir_value *word, int64_t first_bit, int bits) {
    word = ir_with_constant(im->b, IR_LSHR, ir_resize(im->b, word, 64, false), (uint64_t)first_bit);
    return ir_with_constant(im->b, IR_AND, word, ir_ones(bits));
}

/* NULL unless the bits are at a known place within a thread's variable. */
static ir_value *read_bits(importer *im, ir_value *address, int64_t first_bit, int bits) {
    const int64_t first = first_bit / 8, size = (first_bit % 8 + bits + 7) / 8;
    int64_t offset;
    const ir_object *object = ir_static_address(address, &offset);
    if (!object || object->kind != IR_THREAD || offset < 0 || size > 8 ||
        offset + first + size > object->size)
        return NULL;
    if (bits == 8 * size && ir_is_width(bits))
        return read_bytes(im, address, first, (int)size);
    ir_value *word = ir_constant(im->fn, 64, 0);
    for (int64_t i = 0; i < size; i++)
        word = ir_binary(im->b, IR_OR, word,
                         ir_with_constant(im->b, IR_SHL, read_bytes(im, address, first + i, 1),
                                          8 * (uint64_t)i));
    return cut(im, word, first_bit % 8, bits);
}

static void show_piece(importer *im, home at, json_t *piece) {
    const int64_t first_bit = json_integer_at(piece, "first_bit");
    const int bits = (int)json_integer_at(piece, "bits");
    ir_value *word = NULL;
    if (bits)
        word = at.value ? cut(im, at.value, first_bit % 64, bits)
                        : read_bits(im, at.address, first_bit, bits);
    if (word || !bits)
        show(im, IR_SHOW, json_incref(piece), word);
    else
        show(im, IR_SHOW_AT, json_incref(piece), at.address);
}

/* Neither is set for a variable that has no storage yet. */
static home find_storage(importer *im, LLVMValueRef storage) {
    if (LLVMIsAGlobalVariable(storage)) {
        ir_object *object = table_get(&im->globals, (uintptr_t)storage, 0);
        const bool is_shared = object && object->kind == IR_THREADGROUP;
        return (home){.address = is_shared ? ir_pointer_to(im->fn, object) : NULL};
    }
    const int number = import_number(im, storage);
    ir_value **leaves = number < 0 ? NULL : im->frame->values[number];
    if (!leaves || !im->frame->callee->items[number].is_forwarded)
        return (home){.address = leaves ? leaves[0] : NULL};
    LLVMTypeRef type = LLVMGetAllocatedType(storage);
    if (import_layout_of(im, type)->count == 1)
        return (home){.value = leaves[0]};
    ir_value *copy = import_new_slot(im, type);
    import_store(im, copy, type, import_slot_shape(), leaves);
    return (home){.address = copy};
}

static home find_home(importer *im, LLVMValueRef storage, const json_t *variable) {
    home at = find_storage(im, storage);
    for (json_int_t i = json_integer_at(variable, "indirections"); i > 0; i--)
        at = (home){.address = at.address ? read_bits(im, at.address, 0, 64) : at.value};
    return at;
}

void import_watch(importer *im, const watch_stop *stop, LLVMValueRef before) {
    arena *memory = &im->fn->scratch;
    ir_value *condition = stop->when == STOP_ALWAYS
                              ? ir_constant(im->fn, 1, 1)
                              : import_leaves(im, LLVMGetCondition(before))[0];
    show_text(im, SHOW_START,
              arena_format(memory, "%.*s:%d: ", (int)stop->place.file_length, stop->place.file,
                           stop->place.line),
              stop->when == STOP_IF_FALSE ? ir_not(im->b, condition) : condition);
    LLVMValueRef storage[MAX_VARIABLES];
    /* The tables own the list meanwhile, since a failure does not come back here. */
    json_object_set_new(im->options.tables, "variables", json_array());
    json_t *variables = json_object_get(im->options.tables, "variables");
    clang_describe_variables(before, stop->scope, im->translation->stdlib_directory, variables,
                             storage, MAX_VARIABLES);
    const char *separator = ": ";
    for (size_t i = 0; i < json_array_size(variables); i++) {
        const json_t *variable = json_array_get(variables, i);
        const json_t *pieces = json_object_get(variable, "pieces");
        const home at = find_home(im, storage[i], variable);
        if (!at.value && !at.address)
            continue;
        show_text(im, SHOW_NOTHING,
                  arena_format(memory, "%s%s = ", separator,
                               json_string_value(json_object_get(variable, "name"))),
                  NULL);
        separator = ", ";
        for (size_t k = 0; k < json_array_size(pieces); k++)
            show_piece(im, at, json_array_get(pieces, k));
    }
    json_object_del(im->options.tables, "variables");
    show_text(im, SHOW_END, "", NULL);
}
