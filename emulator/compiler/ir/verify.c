/* Checks the rules that docs/ir.md lists, which every pass may assume and must keep. It goes from
 * the outside in, so that each step can trust what the ones before have checked: the lists, the
 * edges, the analysis of the flow, and then each value. It changes nothing. */
#include "emulator/compiler/ir/build.h"

typedef struct {
    ir_function *fn;
    ir_bool_map is_listed; /* of blocks */
    ir_int_map positions;  /* of values, from 1; 0 for one that has been removed */
    const ir_block *block; /* where the verifier is */
    const ir_value *value;
} verifier;

/* Each check returns the rule that is broken, or NULL. */
#define REQUIRE(condition, rule)                                                                   \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return (rule);                                                                         \
    } while (0)
#define CHECK(call)                                                                                \
    do {                                                                                           \
        const char *broken = (call);                                                               \
        REQUIRE(!broken, broken);                                                                  \
    } while (0)

static bool is_location(const verifier *v, int location) {
    return location >= 0 && (size_t)location < v->fn->location_count;
}

static const char *check_lists(verifier *v) {
    const ir_block *previous = NULL;
    int position = 0, index = 0;
    for (const ir_block *block = v->fn->first; block; previous = block, block = block->next) {
        v->block = block;
        REQUIRE(block->previous == previous && !IR_AT(v->is_listed, block),
                "the list of blocks is broken");
        REQUIRE(index < v->fn->block_count && block->index == index &&
                    v->fn->blocks[index] == block,
                "the blocks' numbers are out of date");
        IR_AT(v->is_listed, block) = true;
        index++;
        const ir_value *last = NULL;
        for (const ir_value *value = block->first; value; last = value, value = value->next) {
            REQUIRE(value->previous == last && value->block == block && !IR_AT(v->positions, value),
                    "the list of values is broken");
            IR_AT(v->positions, value) = ++position;
        }
        REQUIRE(block->last == last, "the list of values is broken");
    }
    REQUIRE(previous && v->fn->last == previous && index == v->fn->block_count,
            "the list of blocks is broken");
    return NULL;
}

static const char *check_edges(verifier *v, const ir_block *block, int *unmatched) {
    ir_block *const *to = block->successors;
    REQUIRE(!to[0] == (block == v->fn->last), "the last block, and no other, must end the kernel");
    REQUIRE(!to[1] == !block->condition && (!to[1] || (to[0] && to[0] != to[1])),
            "a branch needs a condition and two targets");
    REQUIRE(block != v->fn->first || !block->predecessor_count,
            "nothing may jump to the first block");
    REQUIRE(block != v->fn->last || !block->first, "the last block must be empty");
    for (int i = 0; i < 2 && to[i]; i++) {
        REQUIRE(IR_AT(v->is_listed, to[i]), "a jump leads to a block that was removed");
        REQUIRE(to[i]->index > block->index || !to[1], "only a plain jump may go back");
        unmatched[to[i]->index]++;
    }
    int latches = 0;
    for (int i = 0; i < block->predecessor_count; i++) {
        const ir_block *from = block->predecessors[i];
        REQUIRE(IR_AT(v->is_listed, from) &&
                    (from->successors[0] == block || from->successors[1] == block),
                "a predecessor does not lead here");
        latches += from->index >= block->index;
    }
    unmatched[block->index] -= block->predecessor_count;
    REQUIRE(latches <= 1, "a loop must have one latch");
    REQUIRE(block == v->fn->first || block == v->fn->last ||
                block->predecessor_count > (v->fn->is_irreducible ? 0 : latches),
            "the block cannot be reached");
    REQUIRE(is_location(v, block->location), "the location does not exist");
    return NULL;
}

static bool is_same_loop(const ir_loop *a, const ir_loop *b) {
    return a && b ? a->header == b->header && a->latch == b->latch : a == b;
}

/* Analyses the flow again, compares, and puts the old results back: passes annotate the loops. */
static const char *check_flow(verifier *v) {
    ir_function *fn = v->fn;
    ir_block *before = ARENA_NEW(&fn->scratch, ir_block, (size_t)fn->block_count);
    IR_EACH_BLOCK (block, fn)
        before[block->index] = *block;
    bool is_current = true;
    const bool was_irreducible = fn->is_irreducible;
    ir_analyse_flow(fn);
    IR_EACH_BLOCK (block, fn) {
        const ir_block *old = &before[block->index];
        is_current &= old->dominator == block->dominator && old->tree_start == block->tree_start &&
                      old->tree_size == block->tree_size && is_same_loop(old->loop, block->loop);
        *block = *old;
    }
    REQUIRE(is_current && was_irreducible == fn->is_irreducible,
            "the dominators or loops are out of date");
    return NULL;
}

/* `position` is that of the use, or 0 for the end of the block. */
static const char *check_use(verifier *v, const ir_value *operand, const ir_block *block,
                             int position) {
    if (ir_has(operand, IR_LEAF))
        return NULL;
    const int defined_at = IR_AT(v->positions, operand);
    REQUIRE(defined_at, "an operand has been removed");
    const bool is_before = operand->block == block
                               ? !position || defined_at < position
                               : v->fn->is_irreducible || ir_dominates(operand->block, block);
    REQUIRE(is_before, "an operand's definition does not dominate its use");
    return NULL;
}

const char *ir_check_signature(const ir_value *value) {
    const char *signature = ir_op_signatures[value->op];
    const int letters = (int)strlen(signature + 2), own = ir_own_count(value);
    REQUIRE(signature[0] == '-'
                ? !value->bits
                : ir_is_width(value->bits) && value->bits == ir_letter_bits(value, signature[0]),
            "the result has the wrong width");
    REQUIRE(signature[letters + 1] == '*' ? own >= letters - 2 : own == letters,
            "the number of operands is wrong");
    int source_bits = 0;
    for (int i = 0; i < own; i++) {
        const char letter = ir_operand_letter(value, i);
        const int bits = ir_arg(value, i)->bits;
        if (letter == 'S' && !source_bits)
            source_bits = bits;
        REQUIRE(letter == 'v' ||
                    (bits && bits == (letter == 'S' ? source_bits : ir_letter_bits(value, letter))),
                "an operand has the wrong width");
    }
    REQUIRE(!ir_has(value, IR_ARITHMETIC) || op_exists(ir_instance(value)),
            "the operation does not exist at these widths");
    REQUIRE(value->op != IR_PART || value->imm <= (uint64_t)(source_bits - value->bits),
            "the part lies outside its operand");
    return NULL;
}

static int selector_count(ir_op op) {
    switch (op) {
    case IR_BARRIER:
    case IR_OUTSIDE:
    case IR_SIMD_BARRIER: return 1;
    case IR_FENCE: return 2;
    case IR_ATOMIC:
    case IR_COMBINE: return 4;
    default: return 0;
    }
}

static const char *check_attachment(const ir_value *value) {
    const int count = value->attached_count;
    const ir_attachment kind = value->attachment;
    REQUIRE(count >= 0 && count <= value->arg_count && !count == (kind == IR_NOTHING),
            "the attachment is broken");
    REQUIRE((kind == IR_SELECTORS ? count : 0) == (value->site ? 0 : selector_count(value->op)),
            "selectors must be attached until there is a site, and no longer");
    REQUIRE(kind != IR_SUBJECT || (value->op == IR_REPORT && count == 1),
            "only a report has a subject, and only one");
    const ir_coalescing *coalescing = ir_is_access(value) ? value->access->coalescing : NULL;
    REQUIRE(!coalescing == (kind != IR_COALESCED) &&
                (!coalescing || count >= IR_FIRST_STRIDE + coalescing->stride_count),
            "a coalesced access needs its layout and its operands");
    return NULL;
}

static const char *check_access(const ir_value *access) {
    const ir_access *shape = access->access;
    REQUIRE(shape->width > 0 && shape->width <= 8 && ir_is_power_of_two((uint64_t)shape->width) &&
                shape->count >= 1 && shape->count <= EMU_MAX_ELEMENTS && shape->alignment > 0 &&
                ir_is_power_of_two((uint64_t)shape->alignment),
            "the access has an impossible shape");
    REQUIRE(access->op != IR_STORE || (ir_own_count(access) == IR_FIRST_ELEMENT + shape->count &&
                                       ir_arg(access, IR_FIRST_ELEMENT)->bits == 8 * shape->width),
            "the store's elements do not match its shape");
    return NULL;
}

static const char *check_element(const ir_value *element) {
    const ir_value *load = ir_arg(element, 0);
    REQUIRE(load->op == IR_LOAD && element->imm < (uint64_t)load->access->count &&
                element->bits == 8 * load->access->width,
            "the element does not match its load");
    return NULL;
}

static const char *check_value(verifier *v, const ir_value *value) {
    const bool is_phi = value->op == IR_PHI;
    REQUIRE(!ir_has(value, IR_LEAF) && !value->replacement,
            "a leaf or a replaced value is in a block");
    REQUIRE(!is_phi || !value->previous || value->previous->op == IR_PHI, "phis must come first");
    REQUIRE(!is_phi || value->arg_count == value->block->predecessor_count,
            "a phi needs one operand for each predecessor");
    REQUIRE(is_location(v, value->location), "the location does not exist");
    REQUIRE(value->site >= 0 && (size_t)value->site <= v->fn->site_count,
            "the site does not exist");
    REQUIRE(!ir_is_access(value) || value->access, "the access has no shape");
    REQUIRE(value->op != IR_DECLARE || value->object->kind == IR_THREAD,
            "only a thread variable can be declared");
    CHECK(check_attachment(value));
    for (int i = 0; i < value->arg_count; i++)
        CHECK(check_use(v, ir_arg(value, i), is_phi ? value->block->predecessors[i] : value->block,
                        is_phi ? 0 : IR_AT(v->positions, value)));
    CHECK(ir_check_signature(value));
    if (ir_is_access(value))
        return check_access(value);
    return value->op == IR_ELEMENT ? check_element(value) : NULL;
}

static const char *check_contents(verifier *v, const ir_block *block) {
    for (v->value = block->first; v->value; v->value = v->value->next)
        CHECK(check_value(v, v->value));
    if (!block->condition)
        return NULL;
    REQUIRE(ir_current(block->condition)->bits == 1, "a condition must have one bit");
    return check_use(v, ir_current(block->condition), block, 0);
}

static const char *check_function(verifier *v) {
    ir_function *fn = v->fn;
    CHECK(check_lists(v));
    int *unmatched = ARENA_NEW(&fn->scratch, int, (size_t)fn->block_count);
    for (v->block = fn->first; v->block; v->block = v->block->next)
        CHECK(check_edges(v, v->block, unmatched));
    for (v->block = fn->first; v->block; v->block = v->block->next)
        REQUIRE(!unmatched[v->block->index], "the predecessors do not match the jumps");
    CHECK(check_flow(v));
    for (v->block = fn->first; v->block; v->block = v->block->next)
        CHECK(check_contents(v, v->block));
    for (size_t i = 0; i < fn->site_count; i++)
        REQUIRE(is_location(v, fn->sites[i]->location), "a site's location does not exist");
    return NULL;
}

ir_problem ir_verify(ir_function *fn) {
    verifier v = {.fn = fn, .is_listed = IR_NEW_MAP(fn), .positions = IR_NEW_MAP(fn)};
    const char *message = check_function(&v);
    return (ir_problem){message, v.block, v.value};
}
