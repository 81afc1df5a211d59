/* Writes the MSL for a walk. It depends on types and text alone, never on shapes or values. */
#include "array/inputs.h"
#include "array/pipelines.h"
#include "array/walk.h"
#include "support/grow.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    text_buffer *text;
    const array_walk *walk;
    const walk_recipe *recipe;
    array_type *structs; /* each after those that it contains */
    size_t struct_count, struct_capacity;
} source_writer;

static const char *const RESUME = "\n#line 1 \"foil_array.metal\"\n";

static bool is_users(array_type type) {
    return type->type > FOIL_MISSING && !type_is_union(type);
}

static void write_type(source_writer *writer, array_type type) {
    text_buffer *text = writer->text;
    if (type_is_union(type)) {
        for (int64_t selector = 0; selector < type->member_count; selector++) {
            text_puts(text, selector ? ", " : "foil::variant<");
            write_type(writer, type_member(type, selector));
        }
        text_putc(text, '>');
    } else if (!is_users(type) || writer->recipe->is_from_user) {
        text_puts(text, type->msl_name);
    } else if (type->size == 0) {
        text_printf(text, "foil::arrays::blank<%" PRIu64 "ul>",
                    hash_bytes(type->name, strlen(type->name)));
    } else {
        text_printf(text, "foil::arrays::opaque<%" PRIu64 "ul, %" PRId64 ", %" PRId64 ">",
                    hash_bytes(type->name, strlen(type->name)), type->size, type->alignment);
    }
}

static void write_typedef(source_writer *writer, array_type type, const char *name) {
    text_puts(writer->text, "typedef ");
    write_type(writer, type);
    text_printf(writer->text, " %s;\n", name);
}

static void collect_structs(source_writer *writer, array_type type) {
    for (size_t i = 0; i < writer->struct_count; i++)
        if (writer->structs[i] == type)
            return;
    for (int64_t i = 0; type && i < type->member_count + type->field_count; i++) {
        collect_structs(writer, type->members ? type_member(type, i)
                                              : foil_type_get_info(type->fields[i].type));
    }
    if (!type || !is_users(type))
        return;
    if (GROW(writer->structs, writer->struct_capacity, writer->struct_count + 1))
        writer->structs[writer->struct_count++] = type;
    else
        writer->text->failed = true;
}

static void write_declaration(source_writer *writer, size_t n) {
    array_type type = writer->structs[n];
    for (size_t earlier = 0; type->source && earlier < n; earlier++) {
        const char *source = writer->structs[earlier]->source;
        if (source && strcmp(source, type->source) == 0)
            return;
    }
    if (type->source)
        text_printf(writer->text, "#line 1 \"source\"\n%s%s", type->source, RESUME);
    else if (type->size == 0)
        text_printf(writer->text, "struct %s {};\n", type->name);
}

static void write_layout_checks(text_buffer *text, array_type type) {
    const char *name = type->msl_name;
    if (type->size == 0) {
        text_printf(
            text,
            "static_assert(foil::detail::is_empty<%s>::value, \"%s is empty on the host\");\n",
            name, name);
        return;
    }
    text_printf(text,
                "static_assert(sizeof(%s) == %" PRId64 " && alignof(%s) <= %" PRId64
                ", \"the layout of %s differs from the host's, which has size %" PRId64
                " and alignment %" PRId64 "\");\n",
                name, type->size, name, type->alignment, name, type->size, type->alignment);
    for (int64_t i = 0; i < type->field_count; i++) {
        const foil_field *field = &type->fields[i];
        /* A vector of three is padded in MSL. */
        const bool is_triple = field->size == 3 * foil_type_get_info(field->type)->size;
        text_printf(text,
                    "static_assert(__builtin_offsetof(%s, %s) == %" PRId64
                    " && sizeof(%s::%s) %s %" PRId64 ", \"the layout of %s differs from the "
                    "host's, where `%s` has offset %" PRId64 " and size %" PRId64 "\");\n",
                    name, field->name, field->offset, name, field->name,
                    is_triple ? ">=" : "==", field->size, name, field->name, field->offset,
                    field->size);
    }
}

/* A member that MSL aligns less strictly than the host can make the slots shorter. */
static void write_slot_check(text_buffer *text, array_type type) {
    if (type_is_union(type)) {
        text_printf(text,
                    "static_assert(%s::slot_size == %" PRId64 ", \"the layout of %s differs from "
                    "the host's, whose slots have size %" PRId64 "\");\n",
                    type->msl_name, type->size, type->name, type->size);
    }
}

static void write_user_declarations(source_writer *writer) {
    const walk_recipe *recipe = writer->recipe;
    collect_structs(writer, recipe->result);
    for (int64_t n = 0; n < writer->walk->count; n++)
        collect_structs(writer, writer->walk->operands[n].span.type);
    for (size_t n = 0; n < writer->struct_count; n++)
        write_declaration(writer, n);
    if (recipe->preamble)
        text_printf(writer->text, "#line 1 \"preamble\"\n%s%s", recipe->preamble, RESUME);
    for (size_t n = 0; n < writer->struct_count; n++)
        write_layout_checks(writer->text, writer->structs[n]);
    for (int64_t n = 0; n < writer->walk->count; n++)
        write_slot_check(writer->text, writer->walk->operands[n].span.type);
}

/* The text starts a line of its own, so that diagnostics give its own lines and columns. */
static void write_body(text_buffer *text, const char *name, const char *body, const char *convert) {
    if (!convert || msl_mentions(body, "return", strlen("return"))) {
        text_printf(text, "{\n#line 1 \"%s\"\n%s\n;}%s", name, body, RESUME);
    } else {
        text_printf(text, "{\n#line 1 \"%s\"\nreturn %s((\n#line 1 \"%s\"\n%s\n));}%s", name,
                    convert, name, body, RESUME);
    }
}

static void write_parameter_type(source_writer *writer, const array_operand *operand) {
    if (operand->kind != OPERAND_VIEW) {
        write_type(writer, operand->seen_as ? operand->seen_as : operand->span.type);
        return;
    }
    text_puts(writer->text, operand->is_written ? "foil::view<" : "foil::view<const ");
    write_type(writer, operand->span.type);
    text_printf(writer->text, ", %d>", operand->span.shape.rank);
}

static bool is_named(const walk_recipe *recipe, const array_operand *operand) {
    return operand->name && msl_mentions(recipe->term, operand->name, (size_t)operand->name_length);
}

static void write_term(source_writer *writer) {
    const walk_recipe *recipe = writer->recipe;
    const array_operand *inputs = writer->walk->operands + writer->walk->own_count;
    const int count = (int)(writer->walk->count - writer->walk->own_count);
    text_buffer *text = writer->text;
    text_printf(text, "inline %s foil_term(",
                recipe->is_deduced    ? "auto"
                : recipe->skips_empty ? "foil::arrays::optional<foil_result>"
                : recipe->result      ? "foil_result"
                                      : "void");
    for (int n = 0; n < count; n++) {
        text_puts(text, n ? ", " : "");
        write_parameter_type(writer, &inputs[n]);
        text_printf(text, " foil_in%d", n);
    }
    text_printf(text, ") {\n%s", recipe->result ? "typedef foil_result result;\n" : "");
    for (int n = 0; n < count; n++)
        text_printf(text, "auto in%d = foil_in%d;\n", n, n);
    text_puts(text, "{\n");
    for (int n = 0; n < count; n++)
        if (is_named(recipe, &inputs[n]))
            text_printf(text, "auto %.*s = foil_in%d;\n", inputs[n].name_length, inputs[n].name, n);
    write_body(text, recipe->term_name ? recipe->term_name : "expression", recipe->term,
               recipe->is_deduced || recipe->skips_empty ? ""
               : recipe->result                          ? "foil::convert<foil_result>"
                                                         : NULL);
    text_puts(text, "}}\n");
}

static void write_combine(source_writer *writer) {
    write_typedef(writer, writer->recipe->total, "foil_total");
    text_puts(writer->text, "inline foil_total foil_combine(long foil_op, foil_total a, "
                            "foil_total b) {\ntypedef foil_total result;\n");
    const char *combine = writer->recipe->combine;
    write_body(writer->text, "combine", combine ? combine : "foil::arrays::combine(foil_op, a, b)",
               "foil::convert<foil_total>");
    text_puts(writer->text, "}\n");
}

static void write_order(source_writer *writer) {
    const walk_recipe *recipe = writer->recipe;
    text_buffer *text = writer->text;
    array_type seen = recipe->ordered;
    if ((recipe->key || recipe->less) && type_is_inexact(seen))
        seen = type_accumulator(seen, seen);
    write_typedef(writer, seen, "foil_ordered");
    text_puts(text, "inline auto foil_key(foil_ordered a) {\n");
    write_body(text, "key", recipe->key ? recipe->key : "a", "");
    text_puts(text, "}\nstruct foil_order {\nbool descending;\n"
                    "template <typename T> bool operator()(T first, T second) const {\n"
                    "auto a = foil_key(foil::convert<foil_ordered>(first));\n"
                    "auto b = foil_key(foil::convert<foil_ordered>(second));\n");
    if (recipe->less)
        text_puts(text, "if (descending) { auto was = a; a = b; b = was; }\n");
    write_body(text, "less",
               recipe->less ? recipe->less : "foil::arrays::goes_before(a, b, descending)", "bool");
    text_puts(text, "}};\n");
}

/* A stride that is compiled in, or -1. A contiguous access is far cheaper once that is known. */
static int64_t fixed_stride(const array_walk *walk, const array_operand *operand) {
    if (walk_binds_exactly(walk, operand))
        return 1;
    const array_span *span = &operand->span;
    if (span->shape.rank == 0 || (operand->kind != OPERAND_VIEW && !operand->is_specialised))
        return -1;
    const int64_t stride = span->stride[span->shape.rank - 1];
    return stride == 1 || (stride == 0 && operand->is_specialised) ? stride : -1;
}

static void write_word(text_buffer *text, int64_t at, int64_t fixed) {
    text_printf(text, fixed < 0 ? "foil_table[%" PRId64 "]" : "%" PRId64, fixed < 0 ? at : fixed);
}

static void write_array(source_writer *writer, int n, int64_t record, bool is_bound) {
    const array_walk *walk = writer->walk;
    const array_operand *operand = &walk->operands[n];
    text_buffer *text = writer->text;
    if (operand->kind == OPERAND_VIEW) {
        text_puts(text, "const ");
        write_parameter_type(writer, operand);
    } else {
        text_printf(text, "const foil_type%d", n);
    }
    text_printf(text, " foil_operand%d = {", n);
    text_printf(text, is_bound ? "foil_data%d + (" : "reinterpret_cast<foil_type%d::pointer>(", n);
    write_word(text, record + FOIL_RECORD_ORIGIN,
               is_bound && walk_binds_exactly(walk, operand) ? 0 : -1);
    text_puts(text, "), ");
    write_word(text, record + FOIL_RECORD_MAXSIZE, type_is_union(operand->span.type) ? -1 : 0);
    if (operand->kind == OPERAND_VIEW) {
        const int rank = operand->span.shape.rank;
        text_puts(text, ", {");
        for (int i = 0; i < 2 * rank; i++) {
            text_puts(text, i == 0 ? "" : i == rank ? "}, {" : ", ");
            write_word(text, record + FOIL_RECORD_WORDS + i,
                       i == (2 * rank) - 1 ? fixed_stride(walk, operand) : -1);
        }
        text_puts(text, rank ? "}" : "1}, {0}");
    }
    text_puts(text, "}; ");
}

static void write_cursor(source_writer *writer, int n, int64_t record) {
    const array_walk *walk = writer->walk;
    const array_operand *operand = &walk->operands[n];
    text_buffer *text = writer->text;
    text_printf(text, "foil::arrays::cursor foil_cursor%d = {", n);
    const bool is_input_index = operand->kind == OPERAND_INDEX && n >= walk->own_count;
    write_word(text, record + FOIL_RECORD_ORIGIN, is_input_index ? -1 : 0);
    text_puts(text, ", ");
    write_word(text, record + FOIL_RECORD_LANE_STRIDE,
               operand->kind == OPERAND_INDEX && !is_input_index ? 0 : fixed_stride(walk, operand));
    text_puts(text, ", ");
    write_word(text, record + FOIL_RECORD_STEP_STRIDE, walk->is_flat ? 0 : -1);
    text_puts(text, "}; ");
}

static bool has_buffer(const array_operand *operand) {
    return operand->kind != OPERAND_INDEX && operand->kind != OPERAND_SCALAR;
}

static void write_parameters(source_writer *writer) {
    const array_walk *walk = writer->walk;
    text_buffer *text = writer->text;
    for (int n = 0; n < walk->count; n++) {
        const array_operand *operand = &walk->operands[n];
        text_puts(text, "typedef ");
        if (has_buffer(operand))
            text_printf(text, "foil::arrays::operand<%s", operand->is_written ? "" : "const ");
        write_type(writer, operand->span.type);
        text_printf(text, "%s foil_type%d;\n", has_buffer(operand) ? ">" : "", n);
    }
    text_puts(text, "#define FOIL_PARAMETERS ");
    for (int n = 0, slot = 1; n < walk->count && slot <= WALK_BOUND_ARRAYS; n++) {
        if (has_buffer(&walk->operands[n])) {
            text_printf(text, ", device foil_type%d::unit *foil_data%d [[buffer(%d)]]", n, n,
                        slot++);
        }
    }
}

static void write_operands(source_writer *writer) {
    const array_walk *walk = writer->walk;
    text_buffer *text = writer->text;
    text_puts(text, "\n#define FOIL_OPERANDS ");
    int64_t at = FOIL_HEADER_WORDS;
    for (int n = 0, arrays = 0; n < walk->count; n++) {
        const array_operand *operand = &walk->operands[n];
        const int64_t record = walk_record(operand, &at);
        if (has_buffer(operand)) {
            write_array(writer, n, record, arrays++ < WALK_BOUND_ARRAYS);
        } else if (operand->kind == OPERAND_SCALAR) {
            text_printf(text,
                        "const foil_type%d foil_operand%d = "
                        "foil::arrays::scalar<foil_type%d>(foil_table + %" PRId64 "); ",
                        n, n, n, record);
        }
        if (operand_moves(operand))
            write_cursor(writer, n, record);
    }
    text_printf(text, "\n#define FOIL_AXES_AT %" PRId64 "\n#define FOIL_OPERAND_COUNT %" PRId64, at,
                walk->count);
    text_puts(text, "\n#define FOIL_ADVANCE_CURSORS");
    for (int n = 0; n < walk->count; n++)
        if (operand_moves(&walk->operands[n]))
            text_printf(text, " FOIL_ADVANCE(%d)", n);
}

static void write_term_call(source_writer *writer) {
    static const char *const forms[] = {[OPERAND_ARRAY] = "FOIL_READ(%d))",
                                        [OPERAND_INDEX] = "FOIL_INDEX(%d))",
                                        [OPERAND_SCALAR] = "foil_operand%d)",
                                        [OPERAND_VIEW] = "foil_operand%d)",
                                        [OPERAND_LOADED] = "foil_operand%d.load(0))"};
    const array_walk *walk = writer->walk;
    text_puts(writer->text, "\n#define FOIL_TERM foil_term(");
    for (int n = (int)walk->own_count; n < walk->count; n++) {
        const array_operand *operand = &walk->operands[n];
        text_puts(writer->text, n > walk->own_count ? ", " : "");
        if (operand->seen_as)
            text_printf(writer->text, "foil::convert<%s>", operand->seen_as->msl_name);
        text_putc(writer->text, '(');
        text_printf(writer->text, forms[operand->kind], n);
    }
    text_putc(writer->text, ')');
    if (walk->recipe->skips_empty)
        text_printf(writer->text, ".or_else(foil_operand%" PRId64 ")", walk->count - 1);
    text_putc(writer->text, '\n');
}

/* The flags that a flat fold has compiled in. */
static int32_t fixed_flags(const array_walk *walk) {
    return walk->is_flat ? (int32_t)walk->fold_flags & (FOIL_FOLD_ORDERED | FOIL_FOLD_SCAN) : 0;
}

/* All that comes before the kernel. */
static void write_functions(source_writer *writer) {
    const walk_recipe *recipe = writer->recipe;
    text_buffer *text = writer->text;
    text_puts(text, "#include \"foil_arrays/walk.metal\"\n");
    if (recipe->is_from_user &&
        operands_have_union((operand_list){writer->walk->operands, writer->walk->count}))
        text_puts(text, "#include <foil/kernel/missing.h>\n");
    if (recipe->total && !recipe->combine)
        text_puts(text, "#include \"foil_arrays/operators.metal\"\n");
    if (recipe->library)
        text_printf(text, "#include \"foil_arrays/%s\"\n", recipe->library);
    text_puts(text, "using namespace metal;\n#pragma clang diagnostic error \"-Wreturn-type\"\n");
    if (recipe->is_from_user)
        write_user_declarations(writer);
    if (recipe->result)
        write_typedef(writer, recipe->result, "foil_result");
    if (recipe->ordered)
        write_order(writer);
    if (recipe->total)
        write_combine(writer);
    write_term(writer);
    free(writer->structs);
}

static void write_source(text_buffer *text, const void *context) {
    const array_walk *walk = context;
    const walk_recipe *recipe = walk->recipe;
    source_writer writer = {.text = text, .walk = walk, .recipe = recipe};
    write_functions(&writer);
    write_parameters(&writer);
    write_operands(&writer);
    write_term_call(&writer);
    text_printf(text, "#define FOIL_KERNEL %s\n#define FOIL_HAS_RESULT %d\n", recipe->kernel,
                recipe->result != NULL);
    text_printf(text, "#define FOIL_IS_FLAT %d\n#define FOIL_FIXED_FLAGS %d\n", walk->is_flat,
                (int)fixed_flags(walk));
    text_printf(text, "#include \"foil_arrays/%s.metal\"\n", recipe->total ? "fold" : "map");
}

void source_write_deduced(text_buffer *text, const array_walk *walk) {
    source_writer writer = {.text = text, .walk = walk, .recipe = walk->recipe};
    write_functions(&writer);
    text_puts(text, "typedef decltype(foil::detail::loaded(foil_term(");
    for (int64_t n = 0; n < walk->count; n++) {
        text_printf(text, "%sfoil::detail::some<", n ? ", " : "");
        write_parameter_type(&writer, &walk->operands[n]);
        text_puts(text, ">()");
    }
    text_puts(text, "))) foil_deduced;\n");
}

static foil_type id_of(array_type type) {
    return type ? type->type : 0;
}

hash128 source_key(const array_walk *walk) {
    const walk_recipe *recipe = walk->recipe;
    const char *const texts[] = {recipe->kernel,  recipe->term,     recipe->term_name,
                                 recipe->library, recipe->preamble, recipe->key,
                                 recipe->less,    recipe->combine};
    const int32_t facts[] = {id_of(recipe->result), id_of(recipe->ordered), id_of(recipe->total),
                             recipe->is_from_user,  recipe->fast_math,      walk->is_flat,
                             fixed_flags(walk),     recipe->skips_empty};
    hash128 key = {0};
    for (int64_t i = 0; i < FOIL_COUNT(texts); i++)
        hash_add_string(&key, texts[i]);
    hash_add(&key, facts, sizeof facts);
    for (int64_t n = 0; n < walk->count; n++) {
        const array_operand *operand = &walk->operands[n];
        const int64_t traits[] = {operand->kind,
                                  operand->span.type->type,
                                  id_of(operand->seen_as ? operand->seen_as : operand->span.type),
                                  operand->is_written,
                                  operand->kind == OPERAND_VIEW ? operand->span.shape.rank : 0,
                                  fixed_stride(walk, operand)};
        hash_add(&key, traits, sizeof traits);
        if (is_named(recipe, operand))
            hash_add(&key, operand->name, (size_t)operand->name_length);
    }
    return key;
}

foil_status walk_pipeline(array_call *call, const array_walk *walk, foil_pipeline **pipeline) {
    const pipeline_request request = {source_key(walk), walk->recipe->kernel,
                                      walk->recipe->fast_math, write_source, walk};
    return pipelines_get(call, &request, pipeline);
}
