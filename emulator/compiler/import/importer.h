/* What the importer's files share. */
#ifndef FOIL_IMPORT_IMPORTER_H
#define FOIL_IMPORT_IMPORTER_H

#include "emulator/compiler/import/import.h"
#include "emulator/compiler/ir/build.h"

#include <llvm-c/Target.h>

/* A struct or array in a register is its scalars, in memory order. */
typedef struct {
    LLVMTypeRef type;
    int64_t offset;
} import_leaf;

typedef struct {
    import_leaf *leaves;
    size_t count;
} import_layout;

typedef struct {
    LLVMBasicBlockRef source;
    int loop_end; /* for a loop's header, the index of the last block inside; else -1 */
} import_block;

/* What is known of a function before it is inlined anywhere. */
typedef struct {
    const char *name;
    bool in_library;
    bool acts_for_user; /* user code, or an operator that stands for one of the language's */
    bool is_active;
    int value_count, block_count, return_count;
    import_block *blocks;
    bool *is_forwarded; /* by value: a stack slot that only ever holds one parameter */
} import_function;

/* One inlined call. */
typedef struct {
    import_function *callee;
    ir_value ***values; /* each value's leaves */
    int caller;         /* the place of the call */
} import_frame;

typedef struct {
    const msl_translation *translation;
    import_options options;
    ir_function *fn;
    ir_builder *b;
    LLVMTargetDataRef target;
    LLVMPassManagerRef loader;
    import_frame *frame;
    int depth;
    int64_t steps;
    table functions, numbers, layouts, locations, globals;

    /* Initialisers of program-scope constants run at once, on the objects' bytes. */
    bool evaluating;
    const char *missing;             /* why the running initialiser has no value */
    const ir_names *unset_constants; /* those that it has read */
} importer;

/* types.c */
int64_t import_size(const importer *im, LLVMTypeRef type);
const import_layout *import_layout_of(importer *im, LLVMTypeRef type);
/* The bits that a scalar type uses, and the width of the value that holds them. */
int import_exact_bits(LLVMTypeRef type);
int import_bits(importer *im, LLVMTypeRef type);
ir_object *import_typed_object(importer *im, ir_object_kind kind, const char *name,
                               LLVMTypeRef type);

/* functions.c */
import_function *import_function_of(importer *im, LLVMValueRef function);
/* The position of a parameter, instruction or block within its routine, or -1. */
int import_number(const importer *im, const void *item);
int import_location(importer *im, LLVMValueRef instruction);

/* inline.c */
ir_value **import_inline(importer *im, LLVMValueRef function, ir_value **const *arguments);
ir_value **import_leaves(importer *im, LLVMValueRef value);
ir_value *import_operand(importer *im, LLVMValueRef user, int index);
ir_value **import_single(importer *im, ir_value *value);
ir_block *import_unplaced_block(importer *im);
void import_enter_block(importer *im, ir_block *block);
/* Each stands for a value of `type`, and fails the pipeline unless folding removes it: as a mistake
 * in the source, or as something that Foil lacks. */
ir_value **import_invalid(importer *im, LLVMTypeRef type, const char *message);
ir_value **import_unsupported(importer *im, LLVMTypeRef type, const char *message);

/* constants.c */
ir_value **import_constant(importer *im, LLVMValueRef constant);
ir_object *import_global(importer *im, LLVMValueRef global);
void import_run_initialisers(importer *im);
const char *import_string(importer *im, ir_value *pointer);
void import_write_bytes(importer *im, ir_object *object, int64_t offset, ir_value *value);

/* instructions.c: the result's leaves, or NULL when there is no result. */
ir_value **import_instruction(importer *im, LLVMValueRef instruction);

/* integers.c */
ir_value *import_integer_binary(importer *im, LLVMValueRef instruction, ir_op op);
ir_value *import_integer_comparison(importer *im, LLVMValueRef instruction);
ir_value *import_signed_operand(importer *im, LLVMValueRef user, int index);
ir_value *import_cut(importer *im, ir_value *value, LLVMTypeRef type);
ir_value *import_integer_intrinsic(importer *im, LLVMValueRef call, const char *name);
/* The result and whether it overflowed, for `name` such as "uadd.with.overflow.i32". */
ir_value **import_checked_arithmetic(importer *im, LLVMValueRef call, const char *name);

/* floats.c */
ir_value *import_float_binary(importer *im, LLVMValueRef instruction, ir_op op);
ir_value *import_float_comparison(importer *im, LLVMValueRef instruction);
ir_value *import_float_conversion(importer *im, LLVMValueRef instruction);
ir_value *import_float_intrinsic(importer *im, LLVMValueRef call, const char *name);

/* memory.c */
ir_value *import_pointer_to(importer *im, ir_object *object);
void import_declare(importer *im, ir_value *pointer, bool is_named);
void import_read(importer *im, ir_value *pointer, ir_access shape, ir_value **elements);
void import_write(importer *im, ir_value *pointer, ir_access shape, ir_value *const *elements);
ir_value **import_load(importer *im, ir_value *pointer, LLVMTypeRef type, ir_access shape);
void import_store(importer *im, ir_value *pointer, LLVMTypeRef type, ir_access shape,
                  ir_value *const *leaves);
ir_access import_shape(LLVMValueRef pointer, unsigned alignment, bool is_volatile);
bool import_is_auto_init(LLVMValueRef instruction);

/* copies.c: without `from`, every byte becomes `fill`. */
typedef struct {
    ir_value *to, *from, *fill, *size;
    ir_access to_shape, from_shape;
    LLVMValueRef call; /* the intrinsic, whose operands may tell the type; may be NULL */
} import_transfer;
void import_copy(importer *im, const import_transfer *transfer);

/* calls.c */
ir_value **import_call(importer *im, LLVMValueRef call);

#endif
