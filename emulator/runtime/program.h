/* A program's description, as abi.md gives it, read into structs. */
#ifndef FOIL_RUNTIME_PROGRAM_H
#define FOIL_RUNTIME_PROGRAM_H

#include "emulator/runtime/launch.h"

typedef enum {
    OBJECT_BUFFER,
    OBJECT_THREADGROUP_ARGUMENT,
    OBJECT_THREADGROUP,
    OBJECT_CONSTANT,
    OBJECT_THREAD,
} object_kind;

typedef struct {
    object_kind kind;
    const char *name;
    bool read_only;
    bool only_read; /* by this kernel, though it may write */
    uint32_t slot;
    uint64_t element_size, size, offset;
    uint8_t *bytes;
} program_object;

typedef enum {
    SITE_LOAD,
    SITE_STORE,
    SITE_ATOMIC,
    SITE_BARRIER,
    SITE_SIMD_BARRIER,
    SITE_FENCE,
    SITE_STEP,
    SITE_POLL,
    SITE_BALLOT,
    SITE_SHUFFLE,
    SITE_MATRIX,
    SITE_COMBINE,
    SITE_LOOP,
    SITE_LOG,
    SITE_VARIABLE,
    SITE_USE,
    SITE_OVERFLOW,
} site_kind;

/* These five have the values of intrinsics.h. */
typedef enum {
    OPERATOR_ADD,
    OPERATOR_MULTIPLY,
    OPERATOR_MIN,
    OPERATOR_MAX,
    OPERATOR_AND,
    OPERATOR_OR,
    OPERATOR_XOR,
    OPERATOR_SUBTRACT,
    OPERATOR_LOAD,
    OPERATOR_STORE,
    OPERATOR_EXCHANGE,
    OPERATOR_COMPARE_EXCHANGE,
} site_operator;
typedef enum { AS_INT, AS_UINT, AS_FLOAT, AS_HALF } site_number;
typedef enum { FOLD_REDUCE, FOLD_INCLUSIVE, FOLD_EXCLUSIVE } site_fold;
typedef enum { SCOPE_THREAD, SCOPE_SIMDGROUP, SCOPE_THREADGROUP, SCOPE_DEVICE } site_scope;
enum { MEMORY_DEVICE = 1, MEMORY_THREADGROUP = 2 };

typedef enum {
    OVERFLOW_ADD,
    OVERFLOW_SUBTRACT,
    OVERFLOW_MULTIPLY,
    OVERFLOW_DIVIDE,
    OVERFLOW_BY_ZERO,
    OVERFLOW_WRAP,
    OVERFLOW_HALF,
} site_overflow;

typedef enum {
    NODE_LANE,
    NODE_ARGUMENT,
    NODE_CONSTANT,
    NODE_ZEXT,
    NODE_SEXT,
    NODE_TRUNC,
    NODE_ADD,
    NODE_SUB,
    NODE_MUL,
    NODE_SHL,
    NODE_LSHR,
    NODE_AND,
    NODE_OR,
    NODE_XOR,
} node_operator;

typedef struct {
    node_operator operation;
    uint32_t bits;
    int64_t a, b;
} formula_node;

enum { MAX_ACCESS_BYTES = 128 };

typedef struct {
    site_kind kind;
    uint32_t number, place;
    uint16_t short_number; /* 0 when it does not fit */

    uint32_t count, width, alignment; /* an atomic is one element, aligned to its width */
    bool is_settled;
    uint32_t whole_size; /* in bytes, if being aligned to that is enough; else 0 */
    uint64_t padding[MAX_ACCESS_BYTES / 64]; /* a bit for each byte */
    uint32_t *parts;                         /* the sites that were merged into this one */
    size_t part_count;
    formula_node *formula;
    size_t formula_length;

    site_operator operation;
    site_number type;
    site_fold fold;
    uint32_t segment;
    bool is_ordered; /* an atomic that is not relaxed */
    uint32_t flags;
    site_scope scope;

    const char *name;
    bool decides_branch; /* a use; otherwise it decides an address */
    site_overflow overflow;
    uint32_t bits;
} program_site;

typedef struct {
    emu_frame frame;
    uint32_t caller;
} program_place;

/* Each array is indexed by number, and its count includes the empty entry 0. */
struct emu_program {
    json_t *description; /* owns the names */
    emu_variant variant;
    bool tuned, vectorisable, sees_packing, shadows, resumes, loops, polls;
    struct bytecode *code; /* NULL for machine code */
    uint64_t frame_bytes;
    uint32_t cost;
    int64_t threadgroup_bytes;
    size_t longest_formula;
    program_object *objects;
    program_site *sites;
    program_place *places;
    uint32_t object_count, site_count, place_count;
};

/* The `row` that the program relies on. */
uint32_t emu_program_row(const emu_program *program);

/* Whether `compiled` numbers its objects and sites as `interpreted` does. */
bool emu_program_may_take_over(const emu_program *compiled, const emu_program *interpreted);

#endif
