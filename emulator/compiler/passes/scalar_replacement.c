/* Scalar replacement: turns thread variables into SSA values.
 *
 * A variable qualifies if its address is only ever used by loads and stores at known, valid
 * offsets. A bad access therefore keeps its variable in memory, where it is checked. The variable
 * is cut into pieces that no access splits. Stores and DECLAREs define pieces, and a load looks up
 * the dominator tree for the definition that reaches it. Phis are made on demand, as in Braun et
 * al.'s "Simple and efficient construction of SSA form", at each join that a definition may lie on
 * the way to. Source order makes that a range check. What no store reaches is the variable's UNDEF.
 *
 * It assumes nothing but valid IR. A pointer that it makes known is left for the next run, and a
 * simplification should come between.
 *
 *     @a  store $v, 0, 1                   @a  branch %c, @b, @c
 *         branch %c, @b, @c                @b  jump @c
 *     @b  store $v, 0, 2             =>    @c  %x:32 = phi @a 1, @b 2
 *         jump @c
 *     @c  %l = load $v, 0
 *         %x:32 = element.0 %l
 */
#include "emulator/compiler/passes/passes.h"

enum { MAX_REPLACED_BYTES = 4096 };

/* What a piece holds at the end of a block that writes it. */
typedef struct {
    int index;
    ir_value *value;
} definition;

typedef struct {
    ir_object *object;
    int width;
    definition *definitions; /* in source order */
    int definition_count;
} piece;

typedef struct {
    bool escapes;
    bool *cuts;     /* by offset */
    piece **pieces; /* by offset; NULL where none starts */
} variable;

/* A load or store at a known, valid place in a thread variable. */
typedef struct {
    ir_value *value;
    ir_object *object;
    int64_t offset;
} known_access;

typedef struct {
    piece *part;
    ir_value *value;
} pending;

typedef struct {
    ir_function *fn;
    IR_MAP(variable) variables; /* by object */
    IR_MAP(ir_value **) loaded; /* the elements of each load that is gone */
    known_access *accesses;     /* with the DECLAREs and those loads' ELEMENTs, in source order */
    table phi_at;               /* by piece and block */
    pending *reads, *phis;
    size_t access_count, read_count, phi_count;
} replacement;

/* Which variables qualify, and where they are cut */

static void note_cuts(replacement *r, const known_access *access) {
    variable *v = &IR_AT(r->variables, access->object);
    const int width = access->value->access->width, step = access->offset % width ? 1 : width;
    if (!v->cuts) {
        v->cuts = ARENA_NEW(&r->fn->scratch, bool, (size_t)access->object->size + 1);
        v->pieces = ARENA_NEW(&r->fn->scratch, piece *, (size_t)access->object->size);
    }
    for (int at = 0; at <= width * access->value->access->count; at += step)
        v->cuts[access->offset + at] = true;
}

static known_access classify(const ir_function *fn, ir_value *value) {
    known_access access = {.value = value};
    const ir_value *load_or_store = value->op == IR_ELEMENT ? ir_arg(value, 0) : value;
    if (value->op == IR_DECLARE)
        access.object = value->object;
    else if (load_or_store->op == IR_LOAD || load_or_store->op == IR_STORE)
        access.object = ir_safe_access(load_or_store, &access.offset);
    if (access.object &&
        (access.object->kind != IR_THREAD || access.object->size > MAX_REPLACED_BYTES))
        access.object = NULL;
    if (access.object && value->op != IR_DECLARE &&
        !pass_is_in_scope(fn, access.object, load_or_store->location))
        access.object = NULL;
    return access;
}

static void survey(replacement *r, ir_value *value) {
    const known_access access = classify(r->fn, value);
    if (access.object)
        ARENA_PUSH(&r->fn->scratch, r->accesses, r->access_count, access);
    if (access.object && ir_is_access(value))
        note_cuts(r, &access);
    int64_t offset;
    /* A watch prints only where a pointer leads, and not what is there. */
    const bool first_is_harmless = access.object || value->op == IR_SHOW ||
                                   (value->op == IR_OFFSET && ir_static_address(value, &offset));
    for (int i = first_is_harmless; i < value->arg_count; i++) {
        const ir_object *object = ir_static_address(ir_arg(value, i), &offset);
        if (object)
            IR_AT(r->variables, object).escapes = true;
    }
}

static void cut_into_pieces(replacement *r, ir_object *object, int64_t offset, int width) {
    variable *v = &IR_AT(r->variables, object);
    if (memchr(v->cuts + offset + 1, true, (size_t)width - 1)) {
        cut_into_pieces(r, object, offset, width / 2);
        cut_into_pieces(r, object, offset + width / 2, width / 2);
    } else if (!v->pieces[offset]) {
        v->pieces[offset] = ARENA_NEW(&r->fn->scratch, piece, 1);
        *v->pieces[offset] = (piece){.object = object, .width = width};
    }
}

/* Within a block */

static definition *latest_in(const piece *part, const ir_block *block) {
    definition *last =
        part->definition_count ? &part->definitions[part->definition_count - 1] : NULL;
    return last && last->index == block->index ? last : NULL;
}

/* NULL stands for UNDEF, which most variables never need. */
static void define(replacement *r, piece *part, const ir_block *block, ir_value *value) {
    if (latest_in(part, block))
        latest_in(part, block)->value = value;
    else
        ARENA_PUSH(&r->fn->scratch, part->definitions, part->definition_count,
                   ((definition){block->index, value}));
}

static ir_value *value_of(replacement *r, const piece *part, const definition *found) {
    return found && found->value ? ir_current(found->value)
                                 : ir_object_leaf(r->fn, IR_UNDEF, 8 * part->width, part->object);
}

static void write_element(replacement *r, ir_builder *b, piece **pieces, ir_value *value) {
    for (int at = 0; at < value->bits / 8; at += pieces[at]->width) {
        const int bits = 8 * pieces[at]->width;
        define(r, pieces[at], b->block,
               bits == value->bits ? value : ir_part(b, value, 8 * at, bits));
    }
}

static ir_value *read_element(replacement *r, ir_builder *b, piece **pieces, int width) {
    piece *part = pieces[0];
    if (part->width < width) {
        ir_value *low = read_element(r, b, pieces, width / 2);
        ir_value *high = read_element(r, b, pieces + width / 2, width / 2);
        return ir_make(b, IR_CONCAT, 8 * width, 0, IR_ARGS(low, high));
    }
    if (latest_in(part, b->block))
        return value_of(r, part, latest_in(part, b->block));
    /* A stand-in, until every block's definitions are known. */
    pending read = {part, ir_emit(b, IR_RELOAD, 8 * width, 0, 0, NULL)};
    ARENA_PUSH(&r->fn->scratch, r->reads, r->read_count, read);
    return read.value;
}

static void rewrite(replacement *r, const known_access *access) {
    ir_value *value = access->value;
    piece **pieces = IR_AT(r->variables, access->object).pieces;
    ir_builder b = ir_before(r->fn, value);
    if (value->op == IR_ELEMENT) {
        ir_replace(value, IR_AT(r->loaded, ir_arg(value, 0))[value->imm]);
        return;
    }
    if (value->op == IR_LOAD)
        IR_AT(r->loaded, value) =
            ARENA_NEW(&r->fn->scratch, ir_value *, (size_t)value->access->count);
    for (int i = 0; value->op != IR_DECLARE && i < value->access->count; i++) {
        piece **first = pieces + access->offset + i * value->access->width;
        if (value->op == IR_LOAD)
            IR_AT(r->loaded, value)[i] = read_element(r, &b, first, value->access->width);
        else
            write_element(r, &b, first, ir_arg(value, IR_FIRST_ELEMENT + i));
    }
    for (int64_t at = 0; value->op == IR_DECLARE && pieces && at < access->object->size; at++)
        if (pieces[at])
            define(r, pieces[at], b.block, NULL);
    ir_remove(value);
}

/* Between blocks */

/* The last definition in a block at or before `index`, or NULL. */
static const definition *definition_up_to(const piece *part, int index) {
    int low = 0, high = part->definition_count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (part->definitions[middle].index <= index)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &part->definitions[low - 1] : NULL;
}

static int last_writer(const piece *part, int up_to) {
    const definition *found = definition_up_to(part, up_to);
    return found ? found->index : -1;
}

/* The highest dominator from whose start the piece cannot change until the block's own start. */
static ir_block *skip_quiet_blocks(const piece *part, ir_block *block) {
    int last = last_writer(part, block->index - 1);
    for (const ir_loop *loop = block->loop; loop && loop->header->index > last; loop = loop->parent)
        if (last_writer(part, loop->latch->index) > last)
            return loop->header;
    return ir_highest_dominator_after(block, last);
}

/* Whether the piece may be written on the way from the block's dominator to its start. */
static bool needs_phi(const replacement *r, const piece *part, const ir_block *block) {
    if (block->predecessor_count == 1)
        return false;
    bool is_header = block->loop && block->loop->header == block;
    int last = is_header ? block->loop->latch->index : block->index - 1;
    return r->fn->is_irreducible || last_writer(part, last) > block->dominator->index;
}

static ir_value *phi_for(replacement *r, piece *part, ir_block *block) {
    void **slot = table_slot(&r->fn->scratch, &r->phi_at, (uintptr_t)part, (uint64_t)block->index);
    if (!*slot) {
        pending phi = {part, ir_add_phi(r->fn, block, ir_constant(r->fn, 8 * part->width, 0))};
        ARENA_PUSH(&r->fn->scratch, r->phis, r->phi_count, phi);
        *slot = phi.value;
    }
    return *slot;
}

static ir_value *value_at(replacement *r, piece *part, ir_block *block, bool at_end) {
    for (;; at_end = true) {
        if (at_end && last_writer(part, block->index) == block->index)
            return value_of(r, part, definition_up_to(part, block->index));
        if (!r->fn->is_irreducible)
            block = skip_quiet_blocks(part, block);
        if (block == r->fn->first)
            return value_of(r, part, NULL);
        if (needs_phi(r, part, block))
            return phi_for(r, part, block);
        block = block->predecessor_count == 1 ? block->predecessors[0] : block->dominator;
    }
}

static void connect_blocks(replacement *r) {
    for (size_t i = 0; i < r->read_count; i++) {
        pending read = r->reads[i];
        ir_replace(read.value, value_at(r, read.part, read.value->block, false));
    }
    for (size_t i = 0; i < r->phi_count; i++) {
        pending phi = r->phis[i];
        for (int edge = 0; edge < phi.value->arg_count; edge++)
            phi.value->args[edge] =
                value_at(r, phi.part, phi.value->block->predecessors[edge], true);
    }
}

bool pass_replace_scalars(ir_function *fn) {
    replacement r = {.fn = fn, .variables = IR_NEW_MAP(fn), .loaded = IR_NEW_MAP(fn)};
    IR_EACH_BLOCK (block, fn)
        IR_EACH_VALUE (value, block)
            survey(&r, value);
    size_t count = 0;
    for (size_t i = 0; i < r.access_count; i++) {
        const known_access access = r.accesses[i];
        if (IR_AT(r.variables, access.object).escapes)
            continue;
        r.accesses[count++] = access;
        const ir_access *shape = ir_is_access(access.value) ? access.value->access : NULL;
        for (int e = 0; shape && e < shape->count; e++)
            cut_into_pieces(&r, access.object, access.offset + e * shape->width, shape->width);
    }
    for (size_t i = 0; i < count; i++)
        rewrite(&r, &r.accesses[i]);
    connect_blocks(&r);
    return count > 0;
}
