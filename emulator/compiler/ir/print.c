/* Writes the IR as text. The body is written first, since it decides which objects and locations
 * are worth listing, and is then put after them. The printer takes any function whose lists are
 * linked, valid or not, so that it can show what a pass has broken. */
#include "emulator/compiler/ir/syntax.h"

#include "support/hex.h"

#include <ctype.h>
#include <inttypes.h>

typedef struct {
    ir_function *fn;
    ir_labels *labels;
    text_buffer *text;
    IR_MAP(const char *) value_labels;
    IR_MAP(const char *) block_labels;
    int new_values, new_blocks;
    table object_labels, taken;
    const ir_object **objects; /* in order of first use */
    size_t object_count;
    bool *has_location;
} printer;

static void print_string(printer *p, const char *string) {
    text_putc(p->text, '"');
    for (const unsigned char *at = (const unsigned char *)string; *at; at++)
        if (*at < ' ' || *at == '"' || *at == '\\' || *at == ';')
            text_printf(p->text, "\\%02x", *at);
        else
            text_putc(p->text, (char)*at);
    text_putc(p->text, '"');
}

static void print_number(printer *p, int64_t number) {
    enum { LARGEST_DECIMAL = 99999 };
    if (number >= -LARGEST_DECIMAL && number <= LARGEST_DECIMAL)
        text_printf(p->text, "%" PRId64, number);
    else
        text_printf(p->text, "0x%" PRIx64, (uint64_t)number);
}

static void print_array(printer *p, const ir_field *field, const void *record) {
    size_t count = field->count;
    while (count > 0 && ir_field_get(field, record, count - 1) == 0)
        count--;
    for (size_t i = 0, end = 1; i < count; i = end++) {
        const uint64_t first = (uint64_t)ir_field_get(field, record, i);
        while (end < count && (uint64_t)ir_field_get(field, record, end) == first + (end - i))
            end++;
        text_printf(p->text, i ? ", " : " %s=[", field->name);
        print_number(p, (int64_t)first);
        if (end - i > 1) {
            text_puts(p->text, "..");
            print_number(p, ir_field_get(field, record, end - 1));
        }
    }
    text_puts(p->text, count ? "]" : "");
}

static const char *name_of_value(const ir_field *field, int64_t value) {
    for (int i = 0; field->names && field->names[i]; i++)
        if (i == value)
            return field->names[i];
    return NULL;
}

static void print_fields(printer *p, const ir_field *field, const void *record) {
    for (; field->name; field++) {
        const int64_t value = ir_field_get(field, record, 0);
        if (field->count)
            print_array(p, field, record);
        if (field->count || value == field->usual)
            continue;
        text_printf(p->text, field->kind == IR_FIELD_FLAG ? " %s" : " %s=", field->name);
        if (field->kind == IR_FIELD_STRING)
            print_string(p, *(const char *const *)((const char *)record + field->offset));
        else if (name_of_value(field, value))
            text_puts(p->text, name_of_value(field, value));
        else if (field->kind == IR_FIELD_NUMBER)
            print_number(p, value);
    }
}

static void use_location(printer *p, int location) {
    for (; location > 0 && (size_t)location < p->fn->location_count && !p->has_location[location];
         location = p->fn->locations[location].caller)
        p->has_location[location] = true;
}

/* The object's name, with `.N` after it if that is empty or taken. */
static const char *object_label(printer *p, const ir_object *object) {
    arena *memory = &p->fn->scratch;
    const char *known = table_get(&p->object_labels, (uintptr_t)object, 0);
    if (known)
        return known;
    char *label = arena_string(memory, object->name);
    for (char *at = label; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    ARENA_PUSH(memory, p->objects, p->object_count, object);
    if (!*label || *ir_label_slot(memory, &p->taken, label))
        label = arena_format(memory, "%s.%zu", label, p->object_count);
    *ir_label_slot(memory, &p->taken, label) = label;
    *table_slot(memory, &p->object_labels, (uintptr_t)object, 0) = label;
    return label;
}

static const char *new_label(printer *p, char sigil, int *counter, int id) {
    if (!p->labels)
        return arena_format(&p->fn->scratch, "%c%d", sigil, id);
    const char *label = NULL;
    do
        label = arena_format(&p->fn->scratch, "%c_%d", sigil, ++*counter);
    while (*ir_label_slot(&p->fn->memory, &p->labels->items, label));
    return label;
}

static const char *value_label(printer *p, const ir_value *value) {
    const char **label = &IR_AT(p->value_labels, value);
    if (!*label && p->labels)
        *label = IR_AT(p->labels->of_values, value);
    return *label ? *label : (*label = new_label(p, '%', &p->new_values, value->id));
}

static const char *block_label(printer *p, const ir_block *block) {
    const char **label = &IR_AT(p->block_labels, block);
    if (!*label && p->labels)
        *label = IR_AT(p->labels->of_blocks, block);
    return *label ? *label : (*label = new_label(p, '@', &p->new_blocks, block->index));
}

static void print_constant(printer *p, const ir_value *constant) {
    enum { SMALLEST_DECIMAL = -9999 };
    const int64_t number = ir_signed(constant->imm, constant->bits);
    const bool is_small_negative = constant->bits >= 32 && number < 0 && number >= SMALLEST_DECIMAL;
    print_number(p, is_small_negative ? number : (int64_t)constant->imm);
}

static void print_operand(printer *p, const ir_value *value, int implied_bits) {
    switch (value->op) {
    case IR_CONST: print_constant(p, value); break;
    case IR_UNDEF: text_printf(p->text, "undef$%s", object_label(p, value->object)); break;
    case IR_OBJECT: text_printf(p->text, "$%s", object_label(p, value->object)); break;
    case IR_OBJECT_NUMBER: text_printf(p->text, "#%s", object_label(p, value->object)); break;
    case IR_LANE: text_puts(p->text, "lane"); break;
    case IR_LOCAL: text_printf(p->text, "local.%d", (int)value->imm); break;
    case IR_GRID:
        text_printf(p->text, "%s.%d", ir_grid_names[value->imm / 3], (int)(value->imm % 3));
        break;
    default: text_puts(p->text, value_label(p, value));
    }
    if ((value->op == IR_CONST || value->op == IR_UNDEF) && value->bits != implied_bits)
        text_printf(p->text, ":%d", value->bits);
}

/* In source order, which the order of a block's predecessors need not be. */
static void print_phi_operands(printer *p, const ir_value *phi) {
    const ir_block *block = phi->block;
    const int count =
        phi->arg_count < block->predecessor_count ? phi->arg_count : block->predecessor_count;
    int *order = ARENA_NEW(&p->fn->scratch, int, (size_t)count);
    for (int i = 0; i < count; i++) {
        int at = i;
        for (; at > 0 && block->predecessors[order[at - 1]]->index > block->predecessors[i]->index;
             at--)
            order[at] = order[at - 1];
        order[at] = i;
    }
    for (int i = 0; i < count; i++) {
        text_printf(p->text, "%s %s ", i ? "," : "", block_label(p, block->predecessors[order[i]]));
        print_operand(p, ir_arg(phi, order[i]), phi->bits);
    }
}

static void print_operands(printer *p, const ir_value *value) {
    for (int i = 0; i < value->arg_count; i++)
        ir_arg(value, i);
    for (int i = 0; i < value->arg_count; i++) {
        if (i == ir_own_count(value))
            text_printf(p->text, " [%s ", ir_attachment_names[value->attachment]);
        else
            text_puts(p->text, i ? ", " : " ");
        print_operand(p, value->args[i], ir_implied_bits(value, i));
    }
    text_puts(p->text, value->attached_count ? "]" : "");
}

static bool has_label(const ir_value *value) {
    return value->bits || value->op == IR_LOAD;
}

static void print_value(printer *p, const ir_value *value) {
    text_puts(p->text, "    ");
    if (has_label(value))
        text_printf(p->text, value->bits ? "%s:%d = " : "%s = ", value_label(p, value),
                    value->bits);
    text_puts(p->text, ir_op_names[value->op]);
    if (value->imm || value->op == IR_ELEMENT)
        text_printf(p->text, ".%" PRIu64, value->imm);
    (value->op == IR_PHI ? print_phi_operands : print_operands)(p, value);
    if (value->op == IR_DECLARE)
        text_printf(p->text, " $%s", object_label(p, value->object));
    if (value->op == IR_UNSUPPORTED) {
        text_putc(p->text, ' ');
        print_string(p, value->text);
    }
    if (ir_is_access(value) && value->access)
        print_fields(p, ir_access_fields, value->access);
    if (ir_is_access(value) && value->access && value->access->coalescing)
        print_fields(p, ir_coalescing_fields, value->access->coalescing);
    if (p->fn->is_vectorised)
        print_fields(p, ir_vector_fields, value);
    print_fields(p, ir_value_fields, value);
    text_putc(p->text, '\n');
    use_location(p, value->location);
}

static void print_block(printer *p, const ir_block *block) {
    text_puts(p->text, block_label(p, block));
    print_fields(p, ir_block_fields, block);
    text_putc(p->text, '\n');
    int line = 0;
    IR_EACH_VALUE (value, block) {
        const ir_location *at = (size_t)value->location < p->fn->location_count
                                    ? &p->fn->locations[value->location]
                                    : NULL;
        if (!p->labels && at && at->line && at->line != line)
            text_printf(p->text, "    ; %s, line %d\n", at->function, line = at->line);
        print_value(p, value);
    }
    text_puts(p->text, block->condition       ? "    branch "
                       : block->successors[0] ? "    jump"
                                              : "    end");
    if (block->condition)
        print_operand(p, ir_current(block->condition), 1);
    for (int i = 0; i < 2 && block->successors[i]; i++)
        text_printf(p->text, "%s %s", block->condition ? "," : "",
                    block_label(p, block->successors[i]));
    print_fields(p, ir_branch_fields, block);
    text_putc(p->text, '\n');
    use_location(p, block->location);
}

static void print_object(printer *p, const ir_object *object) {
    const char *label = object_label(p, object);
    text_printf(p->text, "object $%s %s", label, object_kind_names[object->kind]);
    const size_t stem = strcspn(label, ".");
    if (strlen(object->name) != stem || strncmp(object->name, label, stem) != 0) {
        text_puts(p->text, " name=");
        print_string(p, object->name);
    }
    print_fields(p, ir_object_fields, object);
    size_t size = object->kind == IR_CONSTANT ? (size_t)object->size : 0;
    while (size > 0 && object->bytes[size - 1] == 0)
        size--;
    char *digits = arena_allocate(&p->fn->scratch, 2 * size + 1);
    hex_encode(digits, object->bytes, size);
    text_printf(p->text, size ? " bytes=%s" : "%s", digits);
    for (size_t i = 0; i < object->link_count; i++)
        text_printf(p->text, " link=[%" PRId64 ", $%s]", object->links[i].offset,
                    object_label(p, object->links[i].target));
    for (const ir_names *each = object->unset_constants; each; each = each->next) {
        text_puts(p->text, " unset=");
        print_string(p, each->name);
    }
    text_putc(p->text, '\n');
    use_location(p, object->location);
}

static void print_site(printer *p, size_t number, const ir_site *site) {
    text_printf(p->text, "site %zu %s", number, site_kind_names[site->kind]);
    print_fields(p, ir_site_fields, site);
    for (int i = 0; i < site->part_count; i++)
        text_printf(p->text, " part=%d", site->parts[i]);
    for (const site_node *node = site->nodes; node && node < site->nodes + site->node_count; node++)
        text_printf(p->text, " node=[%s, %d, %" PRId64 ", %" PRId64 "]", ir_op_names[node->op],
                    node->bits, node->a, node->b);
    text_putc(p->text, '\n');
    use_location(p, site->location);
}

/* Labels are given out in the order of their definitions, and not of their first uses. */
static void choose_labels(printer *p) {
    for (size_t i = 0; i < p->fn->object_count; i++)
        object_label(p, p->fn->objects[i]);
    IR_EACH_BLOCK (block, p->fn) {
        block_label(p, block);
        IR_EACH_VALUE (value, block)
            if (has_label(value))
                value_label(p, value);
    }
}

void ir_print(ir_function *fn, ir_labels *labels, text_buffer *text) {
    printer p = {.fn = fn,
                 .labels = labels,
                 .text = text,
                 .value_labels = IR_NEW_MAP(fn),
                 .block_labels = IR_NEW_MAP(fn),
                 .has_location = ARENA_NEW(&fn->scratch, bool, fn->location_count)};
    choose_labels(&p);
    const size_t start = text->length;
    IR_EACH_BLOCK (block, fn)
        print_block(&p, block);
    const char *body = arena_string(&fn->scratch, text_string(text) + start);
    text_truncate(text, start);

    text_puts(text, "kernel");
    print_fields(&p, ir_kernel_fields, fn);
    text_putc(text, '\n');
    for (size_t i = 0; i < p.object_count; i++)
        print_object(&p, p.objects[i]);
    for (size_t i = 0; i < fn->site_count; i++)
        print_site(&p, i + 1, fn->sites[i]);
    for (size_t i = 1; i < fn->location_count; i++) {
        if (!p.has_location[i])
            continue;
        text_printf(text, "location %zu", i);
        print_fields(&p, ir_location_fields, &fn->locations[i]);
        text_putc(text, '\n');
    }
    text_puts(text, body);
}
