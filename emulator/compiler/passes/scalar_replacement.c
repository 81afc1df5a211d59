/* A variable is cut into pieces that no access splits, and each piece is put in SSA form. */
#include "emulator/compiler/passes/passes.h"

enum { MAX_PROMOTED_BYTES = 4096 };

typedef struct {
    ir_object *object;
    int width;     /* 0 where no piece starts */
    int *definers; /* indices of the blocks that write it, ascending */
    int definer_count;
    ir_value *latest; /* what the last of those left */
} piece;

typedef struct {
    bool escapes;
    bool *cuts;    /* by offset */
    piece *pieces; /* by offset */
} variable;

typedef struct {
    piece *part;
    ir_value *value;
} pending;

typedef struct {
    ir_function *fn;
    table variables, at_end, at_start;
    pending *reads, *phis;
    size_t read_count, phi_count;
} promotion;

static variable *variable_of(promotion *p, const ir_object *object) {
    if (!object || object->kind != IR_THREAD)
        return NULL;
    variable **slot = (variable **)table_slot(&p->fn->memory, &p->variables, (uintptr_t)object, 0);
    if (!*slot) {
        *slot = ARENA_NEW(&p->fn->memory, variable, 1);
        (*slot)->escapes = object->size > MAX_PROMOTED_BYTES;
        if (!(*slot)->escapes)
            (*slot)->cuts = ARENA_NEW(&p->fn->memory, bool, (size_t)object->size + 1);
    }
    return *slot;
}

static bool is_load_or_store(const ir_value *value) {
    return value->op == IR_LOAD || value->op == IR_STORE;
}

static void note_use(promotion *p, const ir_value *user, int index) {
    int64_t offset;
    variable *used = variable_of(p, ir_static_address(ir_arg(user, index), &offset));
    if (!used || used->escapes)
        return;
    if (user->op == IR_OFFSET && index == 0 && ir_arg(user, 1)->op == IR_CONST)
        return;
    if (!is_load_or_store(user) || index != IR_POINTER || !ir_safe_access(user, &offset)) {
        used->escapes = true;
        return;
    }
    int width = user->access->width, step = offset % width ? 1 : width;
    for (int at = 0; at <= width * user->access->count; at += step)
        used->cuts[offset + at] = true;
}

static bool is_whole(const variable *v, int64_t offset, int width) {
    for (int i = 1; i < width; i++)
        if (v->cuts[offset + i])
            return false;
    return true;
}

static piece *piece_at(promotion *p, ir_object *object, variable *v, int64_t offset, int width) {
    if (!v->pieces)
        v->pieces = ARENA_NEW(&p->fn->memory, piece, (size_t)object->size);
    v->pieces[offset].object = object;
    v->pieces[offset].width = width;
    return &v->pieces[offset];
}

static void cut_into_pieces(promotion *p, ir_object *object, variable *v, int64_t offset,
                            int width) {
    if (is_whole(v, offset, width)) {
        piece_at(p, object, v, offset, width);
        return;
    }
    cut_into_pieces(p, object, v, offset, width / 2);
    cut_into_pieces(p, object, v, offset + width / 2, width / 2);
}

static bool is_defined_in(const piece *part, const ir_block *block) {
    return part->definer_count && part->definers[part->definer_count - 1] == block->index;
}

static void define(promotion *p, piece *part, const ir_block *block, ir_value *value) {
    if (!is_defined_in(part, block)) {
        if (part->definer_count)
            *table_slot(&p->fn->memory, &p->at_end, (uintptr_t)part,
                        part->definers[part->definer_count - 1]) = part->latest;
        ARENA_PUSH(&p->fn->memory, part->definers, part->definer_count, block->index);
    }
    part->latest = value;
}

static void write_element(promotion *p, ir_builder *b, variable *v, int64_t offset,
                          ir_value *value) {
    for (int at = 0; at < value->bits / 8; at += v->pieces[offset + at].width) {
        piece *part = &v->pieces[offset + at];
        define(p, part, b->block, ir_part(b, value, 8 * at, 8 * part->width));
    }
}

static ir_value *read_element(promotion *p, ir_builder *b, variable *v, int64_t offset, int width) {
    piece *part = &v->pieces[offset];
    if (part->width < width) {
        ir_value *low = read_element(p, b, v, offset, width / 2);
        ir_value *high = read_element(p, b, v, offset + width / 2, width / 2);
        return ir_make(b, IR_CONCAT, 8 * width, 0, IR_ARGS(low, high));
    }
    if (is_defined_in(part, b->block))
        return ir_current(part->latest);
    /* A stand-in, until every block's definitions are known. */
    pending read = {part, ir_emit(b, IR_RELOAD, 8 * width, 0, 0, NULL)};
    ARENA_PUSH(&p->fn->memory, p->reads, p->read_count, read);
    return read.value;
}

static ir_value *undefined(promotion *p, const piece *part) {
    return ir_object_leaf(p->fn, IR_UNDEF, 8 * part->width, part->object);
}

/* The last block at or before `index` that writes the piece, or -1. */
static int definer_up_to(const piece *part, int index) {
    int low = 0, high = part->definer_count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (part->definers[middle] <= index)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? part->definers[low - 1] : -1;
}

static ir_value *own_definition(const promotion *p, const piece *part, const ir_block *block) {
    return is_defined_in(part, block) ? part->latest
                                      : table_get(&p->at_end, (uintptr_t)part, block->index);
}

/* Whether the piece may be written on the way from the block's dominator to its start. */
static bool needs_phi(const promotion *p, const piece *part, const ir_block *block) {
    if (block->predecessor_count == 1)
        return false;
    bool is_header = block->loop && block->loop->header == block;
    int last = is_header ? block->loop->latch->index : block->index - 1;
    return p->fn->is_irreducible || definer_up_to(part, last) > block->dominator->index;
}

static ir_value *value_at_start(promotion *p, piece *part, ir_block *block) {
    while (block != p->fn->first && !needs_phi(p, part, block)) {
        block = block->predecessor_count == 1 ? block->predecessors[0] : block->dominator;
        if (definer_up_to(part, block->index) == block->index)
            return own_definition(p, part, block);
    }
    if (block == p->fn->first)
        return undefined(p, part);
    void **slot = table_slot(&p->fn->memory, &p->at_start, (uintptr_t)part, block->index);
    if (!*slot) {
        pending phi = {part, ir_add_phi(p->fn, block, undefined(p, part))};
        ARENA_PUSH(&p->fn->memory, p->phis, p->phi_count, phi);
        *slot = phi.value;
    }
    return *slot;
}

static void connect_blocks(promotion *p) {
    for (size_t i = 0; i < p->read_count; i++) {
        pending read = p->reads[i];
        ir_replace(read.value, ir_current(value_at_start(p, read.part, read.value->block)));
    }
    for (size_t i = 0; i < p->phi_count; i++) {
        pending phi = p->phis[i];
        for (int edge = 0; edge < phi.value->arg_count; edge++) {
            ir_block *from = phi.value->block->predecessors[edge];
            ir_value *own = own_definition(p, phi.part, from);
            phi.value->args[edge] = own ? own : value_at_start(p, phi.part, from);
        }
    }
}

static variable *promoted(promotion *p, const ir_object *object) {
    variable *v = variable_of(p, object);
    return v && !v->escapes ? v : NULL;
}

static bool rewrite(promotion *p, ir_value *value) {
    int64_t offset = 0;
    const ir_value *access = value->op == IR_ELEMENT ? ir_arg(value, 0) : value;
    ir_object *object = value->op == IR_DECLARE    ? value->object
                        : is_load_or_store(access) ? ir_safe_access(access, &offset)
                                                   : NULL;
    /* A pointer that only this round has made known is left for the next. */
    variable *v = value->op == IR_DECLARE || access->mark ? promoted(p, object) : NULL;
    if (!v)
        return false;
    ir_builder b = ir_before(p->fn, value);
    if (value->op == IR_ELEMENT) {
        ir_replace(value, ((ir_value **)access->scratch)[value->imm]);
        return true;
    }
    if (value->op == IR_LOAD)
        value->scratch = ARENA_NEW(&p->fn->memory, ir_value *, (size_t)value->access->count);
    for (int i = 0; value->op != IR_DECLARE && i < value->access->count; i++) {
        int width = value->access->width;
        if (value->op == IR_LOAD)
            ((ir_value **)value->scratch)[i] = read_element(p, &b, v, offset + i * width, width);
        else
            write_element(p, &b, v, offset + i * width, ir_arg(value, IR_FIRST_ELEMENT + i));
    }
    for (int64_t at = 0; value->op == IR_DECLARE && v->pieces && at < object->size; at++)
        if (v->pieces[at].width)
            define(p, &v->pieces[at], b.block, undefined(p, &v->pieces[at]));
    ir_remove(value);
    return true;
}

static void choose_pieces(promotion *p, ir_value *value) {
    int64_t offset;
    ir_object *object = is_load_or_store(value) ? ir_safe_access(value, &offset) : NULL;
    variable *v = promoted(p, object);
    value->mark = v != NULL;
    for (int i = 0; v && i < value->access->count; i++)
        cut_into_pieces(p, object, v, offset + i * value->access->width, value->access->width);
}

bool pass_replace_scalars(ir_function *fn) {
    promotion p = {.fn = fn};
    bool changed = false;
    IR_EACH_BLOCK (block, fn)
        IR_EACH_VALUE (value, block)
            for (int i = 0; i < value->arg_count; i++)
                note_use(&p, value, i);
    IR_EACH_BLOCK (block, fn)
        IR_EACH_VALUE (value, block)
            choose_pieces(&p, value);
    IR_EACH_BLOCK (block, fn)
        IR_EACH_VALUE (value, block)
            changed |= rewrite(&p, value);
    connect_blocks(&p);
    return changed;
}
