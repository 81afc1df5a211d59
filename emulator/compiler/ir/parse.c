/* Reads the IR's text in three sweeps over its lines, since a name may be used before the line that
 * defines it. The first makes the blocks, values and objects, the second the edges, and the third
 * the operands. Whether the result makes sense is left to the verifier. */
#include "emulator/compiler/ir/build.h"
#include "emulator/compiler/ir/scanner.h"
#include "support/hex.h"

#include <ctype.h>

enum { MAX_NUMBER = 1 << 24, MAX_CONSTANT_BYTES = 1 << 30 };

/* A line whose rest waits for a later sweep. */
typedef struct {
    ir_scanner rest;
    void *item;
} postponed;

typedef struct {
    ir_function *fn;
    ir_labels *labels;
    ir_block *open; /* the block that has not ended yet */
    postponed *objects, *ends, *values;
    size_t object_count, end_count, value_count;
} parser;

static void define(parser *p, ir_scanner *s, const char *label, void *item) {
    void **slot = ir_label_slot(&p->fn->memory, &p->labels->items, label);
    if (*slot)
        ir_scan_fail(s, "%s is defined twice", label);
    *slot = item;
}

static void *look_up(parser *p, ir_scanner *s, const char *label) {
    void *item = *ir_label_slot(&p->fn->memory, &p->labels->items, label);
    if (!item)
        ir_scan_fail(s, "%s is not defined", label);
    return item;
}

static void *reference(parser *p, ir_scanner *s, char sigil) {
    return look_up(p, s, ir_scan_label(s, sigil));
}

/* Declarations */

static void declare_location(parser *p, ir_scanner *s) {
    const size_t number = (size_t)ir_scan_within(s, 1, MAX_NUMBER);
    while (p->fn->location_count <= number)
        ir_add_location(p->fn, (ir_location){.file = "", .function = ""});
    ir_scan_fields(s, ir_location_fields, &p->fn->locations[number]);
}

static site_node read_node(ir_scanner *s) {
    ir_scan_expect(s, "[");
    site_node node = {.op = (ir_op)ir_scan_choice(s, ir_op_names, "operation")};
    ir_scan_expect(s, ",");
    node.bits = ir_scan_within(s, 1, 64);
    ir_scan_expect(s, ",");
    node.a = ir_scan_number(s);
    ir_scan_expect(s, ",");
    node.b = ir_scan_number(s);
    ir_scan_expect(s, "]");
    return node;
}

static void declare_site(parser *p, ir_scanner *s) {
    ir_function *fn = p->fn;
    ir_scan_within(s, (int)fn->site_count + 1, (int)fn->site_count + 1);
    ir_site site = {.kind = (site_kind)ir_scan_choice(s, site_kind_names, "kind of site")};
    while (ir_scan_peek(s)) {
        if (ir_scan_accept(s, "part=")) {
            ARENA_PUSH(&fn->memory, site.parts, site.part_count, ir_scan_within(s, 1, MAX_NUMBER));
        } else if (ir_scan_accept(s, "node=")) {
            ARENA_PUSH(&fn->memory, site.nodes, site.node_count, read_node(s));
        } else {
            const char *name = ir_scan_word(s);
            if (!ir_scan_field(s, name, ir_site_fields, &site))
                ir_scan_fail(s, "unknown attribute '%s'", name);
        }
    }
    ir_add_site(fn, site);
}

static void declare_object(parser *p, ir_scanner *s) {
    const char *label = ir_scan_label(s, '$');
    const ir_object_kind kind =
        (ir_object_kind)ir_scan_choice(s, object_kind_names, "kind of object");
    ir_object *object = ir_new_object(
        p->fn, kind, arena_copy(&p->fn->memory, label + 1, strcspn(label + 1, ".")), 0);
    define(p, s, label, object);
    ARENA_PUSH(&p->fn->scratch, p->objects, p->object_count, ((postponed){*s, object}));
}

static void read_link(parser *p, ir_scanner *s, ir_object *object) {
    ir_link link = {.offset = ir_scan_within(s, 0, (int)object->size - 8)};
    ir_scan_expect(s, ",");
    link.target = reference(p, s, '$');
    ir_scan_expect(s, "]");
    ARENA_PUSH(&p->fn->memory, object->links, object->link_count, link);
}

static void describe_object(parser *p, ir_scanner *s, ir_object *object) {
    ir_function *fn = p->fn;
    const char *digits = "";
    const ir_names *unset = NULL;
    while (ir_scan_peek(s)) {
        if (ir_scan_accept(s, "name=")) {
            object->name = ir_scan_string(s);
        } else if (ir_scan_accept(s, "bytes=")) {
            digits = ir_scan_word(s);
        } else if (ir_scan_accept(s, "link=[")) {
            read_link(p, s, object);
        } else if (ir_scan_accept(s, "unset=")) {
            ir_add_names(fn, &unset, &(ir_names){.name = ir_scan_string(s)});
        } else {
            const char *name = ir_scan_word(s);
            if (!ir_scan_field(s, name, ir_object_fields, object))
                ir_scan_fail(s, "unknown attribute '%s'", name);
        }
    }
    ir_add_names(fn, &object->unset_constants, unset); /* each addition reverses the order */
    const size_t size = strlen(digits) / 2;
    if (object->size < 0 || (object->kind == IR_CONSTANT && object->size > MAX_CONSTANT_BYTES))
        ir_scan_fail(s, "the size is out of range");
    if (object->kind == IR_CONSTANT)
        object->bytes = arena_allocate(&fn->memory, (size_t)object->size);
    if (*digits && (!object->bytes || size > (size_t)object->size ||
                    !hex_decode(object->bytes, digits, strlen(digits))))
        ir_scan_fail(s, "'bytes' takes pairs of hexadecimal digits, within a constant's size");
    if (object->number && (size_t)object->number != fn->object_count + 1)
        ir_scan_fail(s, "objects must be numbered in order");
    if (object->number)
        ARENA_PUSH(&fn->memory, fn->objects, fn->object_count, object);
}

/* The body */

static void start_block(parser *p, ir_scanner *s) {
    const char *label = ir_scan_label(s, '@');
    if (p->open)
        ir_scan_fail(s, "the block before %s has no jump, branch or end", label);
    p->open = ir_new_block(p->fn, p->fn->last);
    IR_AT(p->labels->of_blocks, p->open) = label;
    define(p, s, label, p->open);
    for (ir_scanner after = *s; isalpha((unsigned char)ir_scan_peek(&after)); *s = after)
        if (!ir_scan_field(&after, ir_scan_word(&after), ir_block_fields, p->open))
            break;
}

static int read_bits(ir_scanner *s) {
    const int bits = ir_scan_accept(s, ":") ? ir_scan_within(s, 1, 64) : 0;
    if (bits && !ir_is_width(bits))
        ir_scan_fail(s, "a value has 1, 8, 16, 32 or 64 bits");
    return bits;
}

static void start_value(parser *p, ir_scanner *s) {
    const char *label = ir_scan_peek(s) == '%' ? ir_scan_label(s, '%') : NULL;
    const int bits = label ? read_bits(s) : 0;
    if (label)
        ir_scan_expect(s, "=");
    const ir_op op = (ir_op)ir_scan_choice(s, ir_op_names, "operation");
    if (ir_op_traits[op] & IR_LEAF)
        ir_scan_fail(s, "'%s' is a leaf, which can only be an operand", ir_op_names[op]);
    ir_value *value = ir_new_value(p->fn, op, bits, 0, NULL);
    value->imm = ir_scan_accept(s, ".") ? (uint64_t)ir_scan_number(s) : 0;
    value->varying = false;
    ir_insert(p->open, NULL, value);
    IR_AT(p->labels->of_values, value) = label;
    if (label)
        define(p, s, label, value);
    ARENA_PUSH(&p->fn->scratch, p->values, p->value_count, ((postponed){*s, value}));
}

static void start_line(parser *p, ir_scanner *s) {
    if (ir_scan_peek(s) == '@')
        start_block(p, s);
    const char first = ir_scan_peek(s);
    ir_scanner after = *s;
    const char *word = isalpha((unsigned char)first) ? ir_scan_word(&after) : "";
    if (!first)
        return;
    if (strcmp(word, "kernel") == 0) {
        ir_scan_fields(&after, ir_kernel_fields, p->fn);
    } else if (strcmp(word, "location") == 0) {
        declare_location(p, &after);
    } else if (strcmp(word, "site") == 0) {
        declare_site(p, &after);
    } else if (strcmp(word, "object") == 0) {
        declare_object(p, &after);
    } else if (!p->open) {
        ir_scan_fail(s, "this is in no block");
    } else if (strcmp(word, "jump") == 0 || strcmp(word, "branch") == 0 ||
               strcmp(word, "end") == 0) {
        ARENA_PUSH(&p->fn->scratch, p->ends, p->end_count, ((postponed){*s, p->open}));
        p->open = NULL;
    } else {
        start_value(p, s);
    }
}

/* A constant or `undef` that gives no width is made with none, until `settle` knows it. */
static ir_value *read_operand(parser *p, ir_scanner *s) {
    ir_function *fn = p->fn;
    const char first = ir_scan_peek(s);
    if (first == '%')
        return reference(p, s, '%');
    if (first == '$')
        return ir_object_leaf(fn, IR_OBJECT, 64, reference(p, s, '$'));
    if (first == '#')
        return ir_object_leaf(
            fn, IR_OBJECT_NUMBER, 32,
            look_up(p, s, arena_format(&fn->scratch, "$%s", ir_scan_label(s, '#') + 1)));
    if (ir_scan_accept(s, "lane"))
        return ir_leaf(fn, IR_LANE, 32, 0);
    if (ir_scan_accept(s, "local."))
        return ir_leaf(fn, IR_LOCAL, 32, (uint64_t)ir_scan_within(s, 0, 2));
    const bool is_undefined = ir_scan_accept(s, "undef");
    if (!is_undefined && isalpha((unsigned char)first)) {
        const int field = ir_scan_choice(s, ir_grid_names, "operand");
        ir_scan_expect(s, ".");
        return ir_leaf(fn, IR_GRID, 32, 3 * (uint64_t)field + (uint64_t)ir_scan_within(s, 0, 2));
    }
    ir_value *draft = ARENA_NEW(&fn->scratch, ir_value, 1);
    draft->op = is_undefined ? IR_UNDEF : IR_CONST;
    draft->object = is_undefined ? reference(p, s, '$') : NULL;
    draft->imm = is_undefined ? 0 : (uint64_t)ir_scan_number(s);
    draft->bits = read_bits(s);
    return draft;
}

static ir_value *settle(ir_scanner *s, ir_value *draft, int implied_bits) {
    if (draft->op != IR_CONST && draft->op != IR_UNDEF)
        return draft;
    const int bits = draft->bits ? draft->bits : implied_bits;
    if (!ir_is_width(bits))
        ir_scan_fail(s, "a constant needs its width here, as in 7:32");
    if (draft->op == IR_UNDEF)
        return ir_object_leaf(s->fn, IR_UNDEF, bits, draft->object);
    if (draft->imm > ir_ones(bits) && ir_signed(draft->imm, bits) != (int64_t)draft->imm)
        ir_scan_fail(s, "a constant does not fit in %d bits", bits);
    return ir_constant(s->fn, bits, draft->imm);
}

static void read_end(parser *p, ir_scanner *s, ir_block *block) {
    if (ir_scan_accept(s, "jump")) {
        ir_jump(p->fn, block, reference(p, s, '@'));
    } else if (ir_scan_accept(s, "branch")) {
        ir_value *condition = settle(s, read_operand(p, s), 1);
        ir_scan_expect(s, ",");
        ir_block *yes = reference(p, s, '@');
        ir_scan_expect(s, ",");
        ir_branch(p->fn, block, condition, yes, reference(p, s, '@'));
    } else {
        ir_scan_expect(s, "end");
    }
    ir_scan_fields(s, ir_branch_fields, block);
}

static void read_phi_operands(parser *p, ir_scanner *s, ir_value *phi) {
    phi->arg_count = phi->block->predecessor_count;
    phi->args = ARENA_NEW(&p->fn->memory, ir_value *, (size_t)phi->arg_count);
    for (int i = 0; i < phi->arg_count; i++) {
        if (i > 0)
            ir_scan_expect(s, ",");
        const char *label = ir_scan_label(s, '@');
        const int edge = ir_predecessor_index(phi->block, look_up(p, s, label));
        if (edge < 0 || phi->args[edge])
            ir_scan_fail(s, "%s is not a predecessor, or comes twice", label);
        phi->args[edge] = settle(s, read_operand(p, s), phi->bits);
    }
}

static bool has_operands(ir_scanner *s, const ir_value *value) {
    const char *signature = ir_op_signatures[value->op];
    const bool may_have_none = strlen(signature) == strlen("T:T*") && signature[3] == '*';
    return may_have_none ? ir_scan_peek(s) == '%' : signature[2] != '\0';
}

static void read_operands(parser *p, ir_scanner *s, ir_value *value) {
    for (bool more = has_operands(s, value); more; more = ir_scan_accept(s, ","))
        ir_append_args(p->fn, value, 1, (ir_value *[]){read_operand(p, s)});
    if (!ir_scan_accept(s, "["))
        return;
    const ir_attachment kind = (ir_attachment)ir_scan_choice(s, ir_attachment_names, "attachment");
    do
        ir_attach(p->fn, value, kind, 1, (ir_value *[]){read_operand(p, s)});
    while (ir_scan_accept(s, ","));
    ir_scan_expect(s, "]");
}

static bool read_access_field(ir_scanner *s, const char *name, ir_access *shape) {
    if (strcmp(name, "chunks") == 0)
        shape->coalescing = ARENA_NEW(&s->fn->memory, ir_coalescing, 1);
    return ir_scan_field(s, name, ir_access_fields, shape) ||
           (shape->coalescing && ir_scan_field(s, name, ir_coalescing_fields, shape->coalescing));
}

static void finish_value(parser *p, ir_scanner *s, ir_value *value) {
    (value->op == IR_PHI ? read_phi_operands : read_operands)(p, s, value);
    if (value->op == IR_DECLARE)
        value->object = reference(p, s, '$');
    if (value->op == IR_UNSUPPORTED)
        value->text = ir_scan_string(s);
    if (ir_is_access(value))
        ir_scan_defaults(ir_access_fields, value->access = ARENA_NEW(&p->fn->memory, ir_access, 1));
    while (ir_scan_peek(s)) {
        const char *name = ir_scan_word(s);
        if (!ir_scan_field(s, name, ir_value_fields, value) &&
            !ir_scan_field(s, name, ir_vector_fields, value) &&
            !(ir_is_access(value) && read_access_field(s, name, value->access)))
            ir_scan_fail(s, "unknown attribute '%s'", name);
    }
    for (int i = 0; i < value->arg_count; i++)
        value->args[i] = settle(s, value->args[i], ir_implied_bits(value, i));
}

static void verify(parser *p) {
    const ir_problem problem = ir_verify(p->fn);
    if (!problem.message)
        return;
    for (size_t i = 0; i < p->value_count; i++)
        if (p->values[i].item == problem.value)
            ir_scan_fail(&p->values[i].rest, "%s", problem.message);
    for (size_t i = 0; i < p->end_count; i++)
        if (p->ends[i].item == problem.block)
            ir_scan_fail(&p->ends[i].rest, "%s", problem.message);
    ir_fail(p->fn, 0, problem.message);
}

void ir_parse(ir_function *fn, const char *text, ir_labels *labels) {
    *labels = (ir_labels){.of_values.map.memory = &fn->memory, .of_blocks.map.memory = &fn->memory};
    parser p = {.fn = fn, .labels = labels};
    ir_scanner s = {.fn = fn};
    ir_add_location(fn, (ir_location){.file = "", .function = ""});
    for (const char *at = text; *at; at += strcspn(at, "\n"), at += *at != '\0') {
        s.at = arena_copy(&fn->scratch, at, strcspn(at, ";\n"));
        s.line++;
        start_line(&p, &s);
    }
    if (p.open || !fn->first)
        ir_scan_fail(&s, "the text must finish with a block's end");
    for (size_t i = 0; i < p.object_count; i++)
        describe_object(&p, &p.objects[i].rest, p.objects[i].item);
    for (size_t i = 0; i < p.end_count; i++)
        read_end(&p, &p.ends[i].rest, p.ends[i].item);
    for (size_t i = 0; i < p.value_count; i++)
        finish_value(&p, &p.values[i].rest, p.values[i].item);
    ir_analyse_flow(fn);
    verify(&p);
    IR_EACH_BLOCK (block, fn)
        IR_EACH_VALUE (value, block)
            if (ir_has(value, IR_PURE))
                value->possible = ir_possible_bits(value);
}
