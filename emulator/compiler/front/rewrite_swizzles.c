/* v.zy becomes v.__swizzle[indices<2, 1>()], a property of the vector classes. */
#include "emulator/compiler/front/rewrite.h"

#include <string.h>

enum { MAX_LANES = 4 };

/* The number of lanes that a name selects, or 0. */
static int read_lanes(const token *name, int lanes[MAX_LANES]) {
    if (name->kind != TOKEN_WORD || name->length > MAX_LANES)
        return 0;
    const char *letters = strchr("xyzw", *name->text) ? "xyzw" : "rgba";
    for (int i = 0; i < name->length; i++) {
        const char *letter = strchr(letters, name->text[i]);
        if (!letter)
            return 0;
        lanes[i] = (int)(letter - letters);
    }
    return name->length;
}

/* Folds `.zw.y` into `.w`, so that it can be assigned to. */
static int fold_later_swizzles(token *name, int lanes[MAX_LANES], int count) {
    for (token *dot = name + 1; token_is(dot, ".") && count > 1; dot += 2) {
        int picked[MAX_LANES];
        const int picked_count = read_lanes(dot + 1, picked);
        for (int i = 0; i < picked_count; i++) {
            if (picked[i] >= count)
                return count;
            picked[i] = lanes[picked[i]];
        }
        if (picked_count == 0)
            break;
        count = picked_count;
        memcpy(lanes, picked, sizeof *lanes * (size_t)count);
        tokens_hide(dot, dot + 1);
    }
    return count;
}

bool rewrite_swizzle(job *work, token *name) {
    int lanes[MAX_LANES];
    int count = read_lanes(name, lanes);
    if (count < 2 || name->replacement || name->hidden || !token_in(name - 1, ". ->") ||
        token_is(name + 1, "("))
        return false;
    count = fold_later_swizzles(name, lanes, count);
    const char *list = JOB_FORMAT(work, "%d", lanes[0]);
    for (int i = 1; i < count; i++)
        list = JOB_FORMAT(work, "%s, %d", list, lanes[i]);
    name->replacement = count == 1 ? JOB_FORMAT(work, "%c", "xyzw"[lanes[0]])
                                   : JOB_FORMAT(work, "__swizzle[__foil::indices<%s>()]", list);
    return true;
}

/* A name that some class has as a field is left alone, until clang finds it used on a vector. */
void rewrite_swizzles(rewritten *source) {
    job *work = source->tokens.work;
    string_list fields = {0};
    int lanes[MAX_LANES];
    for (token *key = source->tokens.first; key < source->tokens.end; key++) {
        token *body = syntax_class_body(key);
        for (token *at = body ? body + 1 : NULL; body && at < body->partner; at = token_skip(at))
            if (read_lanes(at, lanes) > 1 && !token_is(at + 1, "(") &&
                !string_list_has(&fields, token_text(work, at)))
                string_list_add(work, &fields, token_text(work, at), NULL);
    }
    for (token *at = source->tokens.first; at < source->tokens.end; at++)
        if (token_in(at - 1, ". ->") && read_lanes(at, lanes) > 1 &&
            !string_list_has(&fields, token_text(work, at)))
            rewrite_swizzle(work, at);
}
