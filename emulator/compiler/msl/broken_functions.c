/* Foil 0.1 left out, unread, every function that used a texture or anything else that it lacked. So
 * a source that it stored may have errors there, and its other kernels must still run. The source
 * is parsed again with each such body replaced by a refusal that quotes the error. */
#include "emulator/compiler/msl/broken_functions.h"

#include "emulator/compiler/msl/messages.h"
#include "emulator/compiler/msl/spelling.h"
#include "support/json.h"

#include <stdlib.h>

/* A control statement's block counts too, and serves if its function is not recognised. */
static bool opens_body(const token *at) {
    if (!token_is(at, "{"))
        return false;
    do
        at = token_is(at - 1, "]") ? at[-1].partner : at - 1;
    while (token_in(at, "[ const volatile thread device constant threadgroup"));
    return token_is(at, ")");
}

static const token *body_around(const token_list *tokens, clang_location location) {
    const token *at = tokens->first, *outermost = NULL;
    while (at < tokens->end && at->location != location)
        at++;
    for (at = token_is(at, "}") ? at->partner : at; at; at = at->enclosing)
        outermost = opens_body(at) ? at : outermost;
    return outermost;
}

bool broken_functions_learn(json_t *broken, const token_list *tokens) {
    job *work = tokens->work;
    const size_t known = json_object_size(broken);
    size_t count = 0;
    const clang_message *all = clang_messages(tokens->unit, &count);
    for (const clang_message *message = all, *end; message < all + count; message = end) {
        for (end = message + 1; end < all + count && end->level == CLANG_NOTE;)
            end++;
        /* The outermost caller is at fault, since a template may serve others well. */
        const token *body = NULL;
        const clang_message *placed = end;
        while (message->level == CLANG_ERROR && !body && placed > message)
            body = body_around(tokens, (--placed)->location);
        const char *key = body ? JOB_FORMAT(work, "%td", body - tokens->first) : NULL;
        if (!key || json_object_get(broken, key))
            continue;
        const clang_message error = {CLANG_ERROR, placed->location,
                                     spelling_in_msl(work, message->text)};
        json_object_set_new(broken, key,
                            json_readable(messages_format_one(work, tokens->unit, error, false)));
    }
    return json_object_size(broken) > known;
}

void broken_functions_apply(const token_list *tokens, const json_t *broken) {
    const char *key = NULL;
    json_t *error = NULL;
    json_object_foreach((json_t *)broken, key, error) {
        token *body = tokens->first + strtol(key, NULL, 10);
        text_buffer *text = job_text(tokens->work);
        text_puts(text, "{ __foil_unsupported(\"functions with errors (");
        for (const char *at = json_string_value(error); *at; at++)
            text_printf(text, "\\%03o", (unsigned char)*at);
        text_puts(text, ")\"); __builtin_unreachable();");
        tokens_hide(body + 1, body->partner - 1);
        body->replacement = text_string(text);
        body->after = NULL;
    }
}
