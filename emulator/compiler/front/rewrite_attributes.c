/* Replaces `kernel` and MSL's attributes with the facts that rewrite.h describes. */
#include "emulator/compiler/front/builtins.h"
#include "emulator/compiler/front/diagnostics.h"
#include "emulator/compiler/front/rewrite.h"

token *rewrite_kernel_mark(const declaration *function) {
    const token *end = function->parameters ? function->parameters : function->last;
    for (token *at = function->first; at < end; at = token_skip(at))
        if (token_is(at, "kernel"))
            return at;
    return syntax_find_attribute(function->first, end, "kernel");
}

static const char *argument_of(const rewritten *source, const token *attribute) {
    if (!token_is(attribute + 1, "(") || token_is(attribute + 2, ")"))
        diagnostics_fail(&source->tokens, attribute, "'%s' needs an argument",
                         token_text(source->tokens.work, attribute));
    return tokens_spell(source->tokens.work, attribute + 2, attribute[1].partner - 1);
}

static void add_fact(const rewritten *source, token *body, const token *attribute) {
    job *work = source->tokens.work;
    const char *format = "constexpr long " FACT_PREFIX "%td = __foil_integer(%s);";
    if (token_is(attribute, "function_constant"))
        format = "bool " FACT_PREFIX "%td = (%s);";
    else if (attribute[2].kind == TOKEN_WORD &&
             token_is(attribute + 3, ")")) /* maybe a function constant */
        format = "long " FACT_PREFIX "%td = (%s);";
    else if (token_is(attribute, "required_threads_per_threadgroup"))
        format = "constexpr long " FACT_PREFIX "%td = __foil_product(%s);";
    token_append(
        work, body,
        JOB_FORMAT(work, format, attribute - source->tokens.first, argument_of(source, attribute)));
}

/* Returns whether the range has any attribute. */
static bool add_facts(const rewritten *source, token *body, token *first, const token *last) {
    bool found = false;
    for (token *name = NULL; (name = syntax_next_attribute(first, last, name)); found = true)
        if (token_in(name, "buffer threadgroup function_constant " THREAD_LIMITS))
            add_fact(source, body, name);
    return found;
}

/* Returns whether a parameter has any attribute. */
static bool add_function_facts(const rewritten *source, token *body, const declaration *function) {
    add_facts(source, body, function->first, syntax_head_end(function));
    return add_facts(source, body, function->parameters + 1, function->parameters->partner - 1);
}

static void add_global_fact(const rewritten *source, token *after, const token *attribute) {
    job *work = source->tokens.work;
    const bool is_product = token_is(attribute, "required_threads_per_threadgroup");
    token_append(work, after,
                 JOB_FORMAT(work,
                            "extern \"C\" constexpr __global long " FACT_PREFIX "%td = %s(%s);",
                            attribute - source->tokens.first,
                            is_product ? "__foil_product" : "__foil_integer",
                            argument_of(source, attribute)));
}

static declaration_list kernel_prototypes(const rewritten *source) {
    declaration_list found = {0};
    for (size_t i = 0; i < source->declarations.count; i++) {
        const declaration *item = &source->declarations.items[i];
        if (syntax_is_prototype(item) && rewrite_kernel_mark(item))
            JOB_PUSH(source->tokens.work, found.items, found.count, *item);
    }
    return found;
}

static void rewrite_function(rewritten *source, const declaration *function,
                             declaration_list prototypes) {
    job *work = source->tokens.work;
    const ptrdiff_t number = function - source->declarations.items;
    const token *head_end = syntax_head_end(function);
    token *mark = rewrite_kernel_mark(function);
    const token *host_name = syntax_find_attribute(function->first, head_end, "host_name");
    const token *limit = syntax_is_instantiation(function)
                             ? syntax_find_attribute(function->first, head_end, THREAD_LIMITS)
                             : NULL;
    if (limit)
        add_global_fact(source, function->last, limit);
    if (mark || host_name || limit) {
        const char *notes = JOB_FORMAT(work, "annotate(\"" KERNEL_NOTE "%td\")", number);
        if (host_name)
            notes = JOB_FORMAT(work, "%s, annotate(\"" NAME_NOTE "\" %s)", notes,
                               argument_of(source, host_name));
        token *place = function->first + token_is(function->first, "template");
        if (function->template_parameters)
            place = token_skip(function->template_parameters);
        while (syntax_opens_attributes(place) || place == mark)
            place = token_skip(place);
        token_prepend(work, place, JOB_FORMAT(work, "__attribute__((%s))", notes));
    }
    if (mark)
        mark->hidden = true;
    if (!function->body || !function->parameters)
        return;
    bool may_be_kernel = add_function_facts(source, function->body, function) || mark;
    for (size_t i = 0; function->name && i < prototypes.count; i++)
        if (token_same(prototypes.items[i].name, function->name)) {
            add_function_facts(source, function->body, &prototypes.items[i]);
            may_be_kernel = true;
        }
    if (may_be_kernel)
        token_append(work, function->body,
                     JOB_FORMAT(work, "constexpr long " PARAMETERS_FACT " = %td;", number));
}

static void rewrite_program_input(rewritten *source, const declaration *variable,
                                  const token *attribute) {
    job *work = source->tokens.work;
    const bool is_constant = token_is(attribute, "function_constant");
    bool has_space = false;
    for (token *at = variable->first; at < variable->last; at = token_skip(at)) {
        has_space |= token_is(at, "constant");
        at->hidden |= token_in(at, "static extern constexpr");
        if (token_in(at, "= { ,"))
            diagnostics_fail(&source->tokens, at, "a variable with '%s' %s",
                             token_text(work, attribute),
                             token_is(at, ",") ? "needs a declaration of its own"
                                               : "cannot have an initializer");
    }
    if (!variable->name || (is_constant && !has_space))
        diagnostics_fail(&source->tokens, attribute,
                         "a function constant must be a variable in the constant address space");
    token *place = variable->first;
    while (syntax_opens_attributes(place) || place->hidden)
        place = token_skip(place);
    token_prepend(work, place, has_space ? "extern" : "extern const __global");
    const ptrdiff_t index = attribute - source->tokens.first;
    token_prepend(work, variable->last,
                  JOB_FORMAT(work, "__asm__(\"" INPUT_PREFIX "%td\")", index));
    token_append(work, variable->last,
                 JOB_FORMAT(work,
                            "extern \"C\" constexpr __global __foil_description " FACT_PREFIX
                            "%td = __foil_describe<decltype(%s)>(%s);",
                            index, tokens_spell(work, variable->name, variable->name),
                            is_constant ? argument_of(source, attribute) : "0"));
    JOB_PUSH(work, source->inputs, source->input_count,
             ((program_input){variable->name, attribute}));
}

/* The indices of a struct's members matter if a kernel takes it by value. */
static void add_member_facts(const rewritten *source, const declaration *class) {
    if (class->template_parameters)
        return;
    for (token *at = class->body; at < class->last; at++)
        if (token_in(at, "buffer threadgroup") && at->enclosing && at->enclosing->enclosing &&
            syntax_opens_attributes(at->enclosing->enclosing))
            add_global_fact(source, class->last, at);
}

static const token *find_input_attribute(const declaration *variable) {
    const token *name = builtin_attribute_in(variable->first, variable->last);
    return name ? name
                : syntax_find_attribute(variable->first, variable->last, "function_constant");
}

void rewrite_attributes(rewritten *source) {
    const declaration_list prototypes = kernel_prototypes(source);
    for (size_t i = 0; i < source->declarations.count; i++) {
        const declaration *item = &source->declarations.items[i];
        if (item->is_class && !item->is_member)
            add_member_facts(source, item);
        if (item->is_member || item->is_class)
            continue;
        const token *attribute = item->parameters ? NULL : find_input_attribute(item);
        if (attribute)
            rewrite_program_input(source, item, attribute);
        else
            rewrite_function(source, item, prototypes);
    }
    for (token *at = source->tokens.first; at < source->tokens.end; at++)
        if (syntax_opens_attributes(at))
            tokens_hide(at, at->partner);
}
