/* The type of a user's expression, which only the compiler knows. A kernel that is never launched
 * spells it in the sizes of its parameters, as reflection has those on every back end. */
#include "array/inputs.h"
#include "array/pipelines.h"
#include "array/run.h"

#include <foil/device.h>
#include <foil/library.h>
#include <string.h>

/* As in kernels/deduce.metal: bit n stands for the nth known type. */
enum { MOST_KNOWN = 30, IS_UNION = 1 << MOST_KNOWN, ANSWER_BYTES = 4 };

typedef struct {
    array_walk walk;
    array_type known[MOST_KNOWN]; /* the types that the answer can name */
    int known_count;
} question;

static void add_known(question *asked, array_type type) {
    for (int64_t i = 0; i < type->member_count + type->field_count; i++)
        add_known(asked,
                  type->members ? type_member(type, i) : foil_type_get_info(type->fields[i].type));
    for (int n = 0; n < asked->known_count; n++)
        if (asked->known[n] == type)
            return;
    if (!type_is_union(type) && asked->known_count < MOST_KNOWN)
        asked->known[asked->known_count++] = type;
}

static void write_question(text_buffer *text, const void *context) {
    const question *asked = context;
    source_write_deduced(text, &asked->walk);
    for (int n = 0; n < asked->known_count; n++)
        text_printf(text, "%s%s", n ? ", " : "#define FOIL_KNOWN ", asked->known[n]->msl_name);
    text_puts(text, "\n#include \"foil_arrays/deduce.metal\"\n");
}

static uint32_t read_answer(const foil_pipeline *pipeline) {
    const foil_pipeline_info *info = foil_pipeline_get_info(pipeline);
    uint32_t bits = 0;
    for (int64_t n = 0; n < info->parameter_count; n++)
        bits |= (uint32_t)((info->parameters[n].type->size / sizeof(uint32_t)) - 1)
                << (8 * (info->parameters[n].slot % ANSWER_BYTES));
    return bits;
}

/* An input's union if it has just these members, so that `2 * a` has the type of `a`. */
static foil_status union_of(operand_list inputs, const foil_type *members, int count,
                            array_type *type) {
    for (int64_t n = 0; n < inputs.count; n++) {
        *type = inputs.at[n].span.type;
        int shared = 0;
        for (int i = 0; i < count; i++)
            shared += type_selector(*type, foil_type_get_info(members[i])) >= 0;
        if (shared == count && (*type)->member_count == count)
            return FOIL_OK;
    }
    return type_union_of(members, count, type);
}

foil_status deduce_type(array_call *call, walk_recipe recipe, operand_list inputs,
                        array_type *type) {
    static const char *const advice = "name the type with FOIL_RESULT_AS or FOIL_TO_HOST_AS";
    const char *what = recipe.term_name ? recipe.term_name : "expression";
    DEMAND(call, !msl_mentions(recipe.term, "result", strlen("result")),
           "`%s` uses `result`, so %s", what, advice);
    recipe.kernel = "foil_deduce";
    recipe.is_deduced = true;
    question asked = {.walk = {.recipe = &recipe, .operands = inputs.at, .count = inputs.count}};
    add_known(&asked, TYPE(MISSING));
    add_known(&asked, TYPE(NOTHING));
    for (foil_type number = FOIL_BOOL; number <= FOIL_C64; number++)
        if (number != FOIL_BF16 || foil_device_language(call->device) >= FOIL_MSL(3, 1))
            add_known(&asked, foil_type_get_info(number));
    for (int64_t n = 0; n < inputs.count; n++)
        add_known(&asked, inputs.at[n].span.type);
    pipeline_request request = {source_key(&asked.walk), recipe.kernel, recipe.fast_math,
                                write_question, &asked};
    hash_add(&request.key, &asked.known_count, sizeof asked.known_count);
    foil_pipeline *pipeline;
    const foil_status status = pipelines_get(call, &request, &pipeline);
    if (status == FOIL_ERROR_COMPILE && msl_mentions(recipe.term, "return", strlen("return")))
        return core_fail(status, "%s\nIf it returns several types, %s.", foil_last_error(), advice);
    TRY(status);

    const uint32_t bits = read_answer(pipeline);
    foil_type members[MOST_KNOWN];
    int count = 0;
    for (int n = 0; n < asked.known_count; n++)
        if (bits >> n & 1)
            members[count++] = asked.known[n]->type;
    DEMAND(call, count > 0 && bits >> 31 == 0,
           "`%s` gives neither a number nor a type that the inputs have, so %s", what, advice);
    return bits & IS_UNION ? union_of(inputs, members, count, type)
                           : call_element_type(call, what, members[0], type);
}
