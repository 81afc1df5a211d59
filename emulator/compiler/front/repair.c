#include "emulator/compiler/front/repair.h"

#include <string.h>

static bool wrap(job *work, token_range range, const char *function) {
    tokens_wrap(work, range.first, range.last, function);
    return true;
}

/* clang finds no common type for class operands of ?: in different address spaces. */
static bool repair_conditional(job *work, const diagnostic *error) {
    if (!token_is(error->at, "?") || error->range_count != 2)
        return false;
    wrap(work, error->ranges[0], "__foil_value");
    return wrap(work, error->ranges[1], "__foil_value");
}

static bool repair_cast(job *work, const diagnostic *error) {
    token *at = error->at;
    token_range type = {at, at};
    token_range operand = {0};
    for (int i = 0; i < error->range_count; i++)
        if (error->ranges[i].first > at)
            operand = error->ranges[i];
    if (!operand.first)
        return false;
    if (token_is(at, "("))
        type = (token_range){at + 1, at->partner - 1};
    else if (token_is(at, "static_cast"))
        type = (token_range){at + 2, operand.first - 3};
    else
        type.last = operand.first - 2;
    const char *target = tokens_spell(work, type.first, type.last);
    return wrap(work, operand, JOB_FORMAT(work, "__foil_castable<%s>", target));
}

/* Braces may give a vector too few lanes, unlike parentheses. The rest are zero. */
static bool repair_short_list(job *work, const diagnostic *error) {
    token *open = error->at;
    if (!token_is(open, "{"))
        open = token_skip(open + token_is(open + 1, "<"));
    open += token_is(open, "=");
    if (!token_is(open, "{"))
        return false;
    token_prepend(work, open + 1, "__foil::zero_filled(),");
    return true;
}

/* clang's built-in += on a pointer does not look for a class's conversion to an integer. */
static bool repair_pointer_step(job *work, const diagnostic *error) {
    return token_in(error->at, "+= -=") && error->range_count == 2 &&
           wrap(work, error->ranges[1], "__foil_step");
}

/* A const_cast may not widen a local variable's space to `thread`, and C's cast may. */
static bool repair_const_cast(job *work, token *at) {
    token *close = token_angle_end(at + 1);
    if (!token_is(at, "const_cast") || !close || !close[1].partner)
        return false;
    at->replacement = at[1].replacement = "(";
    close->replacement = ")";
    token_append(work, close[1].partner, ")");
    return true;
}

/* The first template parameter of the function template called `name`, or NULL. */
static const token *first_template_parameter(token *name) {
    token *at = name;
    while (at->kind != TOKEN_END && !token_in(at, "template ; { }"))
        at--;
    return token_is(at, "template") && token_in(at + 2, "typename class") ? at + 3 : NULL;
}

static bool is_reference_to(const token *parameter, const token *type) {
    while (token_in(parameter, "const " ADDRESS_SPACES))
        parameter++;
    if (!token_same(parameter++, type))
        return false;
    while (token_in(parameter, "const " ADDRESS_SPACES))
        parameter++;
    return token_is(parameter, "&");
}

/* clang lets the braces in `f<float2>({a, b})` make a temporary in any address space, so it cannot
 * choose among overloads on them. Naming the type makes it a thread's. */
static bool repair_braced_arguments(job *work, const diagnostic *error) {
    token *name = error->at;
    while (token_in(name + 1, ":: template") || token_in(name, ":: template"))
        name++;
    token *close = token_angle_end(name + 1);
    token *candidate = NULL;
    for (size_t i = 1; i <= error->note_count && !candidate; i++)
        if (text_starts_with(error[i].text, "candidate function"))
            candidate = error[i].at;
    const token *type = candidate ? first_template_parameter(candidate) : NULL;
    if (!close || !token_is(close + 1, "(") || !type || !token_is(candidate + 1, "("))
        return false;
    const char *spelling = tokens_spell(work, name + 2, syntax_item_end(name + 2, close));
    bool changed = false;
    for (token *argument = close + 2, *parameter = candidate + 2;
         argument < close[1].partner && parameter < candidate[1].partner;
         argument = syntax_item_end(argument, close[1].partner) + 2,
               parameter = syntax_item_end(parameter, candidate[1].partner) + 2) {
        if (token_is(argument, "{") && is_reference_to(parameter, type)) {
            token_prepend(work, argument, JOB_FORMAT(work, "metal::remove_cv_t<%s>", spelling));
            changed = true;
        }
    }
    return changed;
}

static bool is_in_device_method(const token *at) {
    for (const token *open = at->enclosing; open; open = open->enclosing) {
        const token *before = open - 1;
        while (token_in(before, "const volatile noexcept &"))
            before--;
        if (token_is(open, "{") && token_is(before, "device"))
            return true;
    }
    return false;
}

/* In a device method, clang takes the object to be in the space that also holds constants. */
static bool repair_device_member(job *work, const diagnostic *error) {
    if (error->range_count == 0 || !is_in_device_method(error->at))
        return false;
    return wrap(work, error->ranges[error->range_count - 1],
                strstr(error->text, "reference") ? "__foil_in_device" : "__foil_points_to_device");
}

static bool repair(job *work, const diagnostic *error) {
    const char *text = error->text;
    if (text_starts_with(text, "incompatible operand types"))
        return repair_conditional(work, error);
    if (strstr(text, "cast from") && strstr(text, "__bf16") && strstr(text, "half"))
        return repair_cast(work, error);
    if (text_starts_with(text, "no member named") && strstr(text, "vec<"))
        return rewrite_swizzle(work, error->at);
    if (text_starts_with(text, "no matching constructor") && strstr(text, "vec<"))
        return repair_short_list(work, error);
    if (text_starts_with(text, "call to") && strstr(text, "is ambiguous"))
        return repair_braced_arguments(work, error);
    if (text_starts_with(text, "const_cast from") && strstr(text, "__private"))
        return repair_const_cast(work, error->at);
    if (text_starts_with(text, "invalid operands") && strstr(text, "*__"))
        return repair_pointer_step(work, error);
    /* `auto` gives a pointer to a local a narrower space than `thread`. */
    if (text_starts_with(text, "assigning '__generic") && strstr(text, "' to '__private") &&
        error->range_count > 0)
        return wrap(work, error->ranges[error->range_count - 1], "__foil_points_to_local");
    if (strstr(text, "__global_device") && (strstr(text, "__global ") || strstr(text, "__global'")))
        return repair_device_member(work, error);
    return false;
}

bool repair_errors(rewritten *source, diagnostic_list messages) {
    bool changed = false;
    for (size_t i = 0; i < messages.count; i++) {
        const diagnostic *error = &messages.items[i];
        if (error->level != DIAGNOSTIC_ERROR || !error->at || error->at->repaired)
            continue;
        error->at->repaired = repair(source->tokens.work, error);
        changed |= error->at->repaired;
    }
    return changed;
}

/* What Metal has against the conversion that clang warns about, or NULL. */
static const char *objection_to(const char *warning) {
    if (!strstr(warning, "__bf16"))
        return NULL;
    if (strstr(warning, "half'"))
        return "half and bfloat do not convert to each other without a cast";
    if (strstr(warning, "loses") && !strstr(warning, "computation result"))
        return "a float does not convert to bfloat without a cast";
    return NULL;
}

bool repair_levels(job *work, diagnostic_list *messages) {
    diagnostic_list kept = {0};
    bool is_clean = true;
    for (size_t i = 0; i < messages->count; i += messages->items[i].note_count + 1) {
        diagnostic *message = &messages->items[i];
        if (strstr(message->text, "floating-point precision")) {
            message->text = objection_to(message->text);
            message->level = DIAGNOSTIC_ERROR;
            if (!message->at || !message->text)
                continue;
        }
        is_clean &= message->level != DIAGNOSTIC_ERROR;
        for (size_t note = 0; note <= message->note_count; note++)
            JOB_PUSH(work, kept.items, kept.count, message[note]);
    }
    *messages = kept;
    return is_clean;
}
