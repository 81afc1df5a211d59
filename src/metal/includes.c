/* No condition is evaluated here, because only Metal's compiler knows its own macros. Every header
 * that can be found is pasted in place, and the conditionals around it stay for the compiler. An
 * #include that finds nothing stays too: it names one of Metal's headers, or lies in a branch that
 * is skipped, or is the user's mistake. */
#include "metal/includes.h"

#include "core/error.h"
#include "metal/directives.h"
#include "metal/headers.h"
#include "support/grow.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST_INCLUDE = 200, MOST_SELF_INCLUDES = 4, LARGEST_SOURCE = 128 << 20 };
enum { OUTERMOST_BRANCH = 1 };

typedef struct {
    metal_headers headers;
    text_buffer out;
    /* For each macro, every text that it has been defined as, in any branch. */
    json_t *macros;
    long *branches; /* the open branches of conditionals, each with a number of its own */
    size_t branch_count, branch_capacity;
    long latest_branch;
    int depth;
    bool out_of_memory;
} inliner;

/* One pass over one file. */
typedef struct {
    metal_header *header;
    directive_scanner scanner;
    size_t copied;
    bool guard_is_next; /* the next conditional is a guard that is known to let the text through */
    bool has_pasted;
    text_buffer name; /* quoted, as #line takes it */
    long line_shift;  /* from the file's own #line directives */
} reading;

static foil_status paste(inliner *state, metal_header *header);

static void note_macro(inliner *state, const char *name, size_t length, const char *value) {
    char *key = strndup(name, length);
    if (key && !json_object_get(state->macros, key))
        json_object_set_new_nocheck(state->macros, key, json_object());
    json_t *values = key ? json_object_get(state->macros, key) : NULL;
    if (json_object_set_new_nocheck(values, value, json_true()) != 0)
        state->out_of_memory = true;
    free(key);
}

static void forget_guard(inliner *state, const char *name) {
    for (metal_header *header = state->headers.latest; header; header = header->next) {
        if (header->guard && !header->is_once && strcmp(header->guard, name) == 0) {
            free(header->guard);
            header->guard = NULL;
        }
    }
}

static void open_branch(inliner *state, long number) {
    if (GROW(state->branches, state->branch_capacity, state->branch_count + 1))
        state->branches[state->branch_count++] = number;
    else
        state->out_of_memory = true;
}

static long current_branch(const inliner *state) {
    return state->branch_count > 0 ? state->branches[state->branch_count - 1] : OUTERMOST_BRANCH;
}

/* True when the compiler cannot get here without having read the header, and will not again. */
static bool is_spent(const inliner *state, const metal_header *header) {
    if (!header->is_once && !header->guard)
        return false;
    for (size_t i = 0; i < state->branch_count; i++)
        if (state->branches[i] == header->pasted_in)
            return true;
    return header->pasted_in == OUTERMOST_BRANCH;
}

static void copy_up_to(inliner *state, reading *file, size_t end) {
    text_append(&state->out, file->header->text + file->copied, end - file->copied);
    file->copied = end;
}

/* Drops the current directive, so that something else can be written in its place. */
static void cut_directive(inliner *state, reading *file) {
    copy_up_to(state, file, file->scanner.start);
    file->copied = file->scanner.at;
}

static void mark_line(inliner *state, reading *file) {
    copy_up_to(state, file, file->scanner.at);
    if (state->out.length > 0 && state->out.data[state->out.length - 1] != '\n')
        text_putc(&state->out, '\n');
    text_printf(&state->out, "#line %ld %s\n", file->scanner.line_ends + 1 + file->line_shift,
                text_string(&file->name));
}

/* Hides the header's later copies from the compiler. */
static void mark_included(inliner *state, const metal_header *header) {
    text_printf(&state->out, "#define FOIL_INCLUDED_%d\n", header->number);
}

static void quote_path(text_buffer *quoted, const char *path) {
    text_putc(quoted, '"');
    for (; *path; path++)
        if (*path < ' ' || *path > '~' || *path == '"' || *path == '\\')
            text_printf(quoted, "\\%03o", (unsigned char)*path);
        else
            text_putc(quoted, *path);
    text_putc(quoted, '"');
}

static void follow_line_directive(reading *file, const char *operand) {
    char *rest = NULL;
    const long line = strtol(operand, &rest, 10);
    if (rest == operand || line < 0 || line > INT32_MAX)
        return;
    file->line_shift = line - (file->scanner.line_ends + 1);
    if (strchr(rest, '"')) {
        text_truncate(&file->name, 0);
        text_puts(&file->name, strchr(rest, '"'));
    }
}

/* Looks up the "name" or <name> that starts `operand`. */
static foil_status find_header(inliner *state, const reading *file, const char *operand,
                               metal_header **header) {
    *header = NULL;
    const bool is_quoted = *operand == '"';
    const char *end =
        is_quoted || *operand == '<' ? strchr(operand + 1, is_quoted ? '"' : '>') : NULL;
    if (!end)
        return FOIL_OK;
    char *name = strndup(operand + 1, (size_t)(end - operand - 1));
    if (!name)
        return core_out_of_memory();
    const foil_status status =
        metal_headers_find(&state->headers, is_quoted ? file->header : NULL, name, header);
    free(name);
    return status;
}

/* Follows macros that have had one definition only. Gives NULL at one that has had several. */
static const char *expand(const inliner *state, const char *operand) {
    for (int steps = 0; steps < DEEPEST_INCLUDE; steps++) {
        json_t *values = json_object_get(state->macros, operand);
        if (json_object_size(values) != 1)
            return values ? NULL : operand;
        operand = json_object_iter_key(json_object_iter(values));
    }
    return NULL;
}

static foil_status include(inliner *state, reading *file, const char *operand, bool once) {
    const char *name = expand(state, operand);
    metal_header *header = NULL;
    foil_status status = name ? find_header(state, file, name, &header) : FOIL_OK;
    if (status != FOIL_OK || (name && !header))
        return status;
    cut_directive(state, file);
    if (header)
        header->is_once |= once;
    if (!name)
        text_printf(&state->out,
                    "#error \"the Metal back end cannot tell which file %s names: give each "
                    "branch an #include of its own\"\n",
                    operand);
    else if (is_spent(state, header))
        text_putc(&state->out, '\n');
    else if (state->depth >= DEEPEST_INCLUDE || header->times_open >= MOST_SELF_INCLUDES)
        text_puts(&state->out, "#error \"#include nested too deeply\"\n");
    else
        status = paste(state, header);
    file->has_pasted = true;
    mark_line(state, file);
    return status;
}

/* Rewrites the directive with 1 for each __has_include of a file that only Foil can see. */
static foil_status answer_has_include(inliner *state, reading *file) {
    static const char query[] = "__has_include";
    const char *rest = text_string(&file->scanner.words);
    if (!strstr(rest, query))
        return FOIL_OK;
    cut_directive(state, file);
    text_putc(&state->out, '#');
    for (const char *found = strstr(rest, query); found; found = strstr(rest, query)) {
        const char *after = found + strlen(query);
        const char *operand = after + strspn(after, " (");
        metal_header *header = NULL;
        const foil_status status = find_header(state, file, operand, &header);
        if (status != FOIL_OK)
            return status;
        const char *close = header ? strchr(strpbrk(operand + 1, "\">"), ')') : NULL;
        text_append(&state->out, rest, (size_t)((close ? found : after) - rest));
        text_puts(&state->out, close ? "1" : "");
        rest = close ? close + 1 : after;
    }
    text_printf(&state->out, "%s\n", rest);
    file->has_pasted = true;
    mark_line(state, file);
    return FOIL_OK;
}

static foil_status follow_conditional(inliner *state, reading *file) {
    const char *words = text_string(&file->scanner.words);
    const bool opens = text_starts_with(words, "if");
    if (!opens && state->branch_count > 0)
        state->branch_count--;
    if (!text_starts_with(words, "endif"))
        open_branch(state, file->guard_is_next ? current_branch(state) : ++state->latest_branch);
    file->guard_is_next = false;
    const foil_status status = answer_has_include(state, file);
    /* The compiler ignores a #line in a branch that it skips, but counts the lines pasted there. */
    if (!opens && file->has_pasted)
        mark_line(state, file);
    return status;
}

static bool is_conditional(const directive_scanner *scanner) {
    static const char *const names[] = {"if",   "ifdef",   "ifndef",   "elif",
                                        "else", "elifdef", "elifndef", "endif"};
    for (int64_t i = 0; i < FOIL_COUNT(names); i++)
        if (directive_operand(scanner, names[i]))
            return true;
    return false;
}

static foil_status follow_directive(inliner *state, reading *file) {
    const directive_scanner *scanner = &file->scanner;
    const char *operand = directive_operand(scanner, "include");
    if (operand)
        return include(state, file, operand, false);
    if ((operand = directive_operand(scanner, "import")))
        return include(state, file, operand, true);
    if (is_conditional(scanner))
        return follow_conditional(state, file);
    if ((operand = directive_operand(scanner, "define"))) {
        const size_t length = directive_identifier_length(operand);
        note_macro(state, operand, length, operand + length + (operand[length] == ' '));
    } else if ((operand = directive_operand(scanner, "undef"))) {
        forget_guard(state, operand);
    } else if ((operand = directive_operand(scanner, "line"))) {
        follow_line_directive(file, operand);
    } else if ((operand = directive_operand(scanner, "pragma")) && strcmp(operand, "once") == 0) {
        cut_directive(state, file);
        mark_included(state, file->header);
    }
    return FOIL_OK;
}

static foil_status paste(inliner *state, metal_header *header) {
    /* A guard that something else defines may hide the header, and so all that it includes. */
    if (header->guard && !header->pasted_in && json_object_get(state->macros, header->guard)) {
        free(header->guard);
        header->guard = NULL;
    }
    reading file = {.header = header,
                    .scanner = {.text = header->text, .length = header->length},
                    .guard_is_next = header->guard != NULL};
    quote_path(&file.name, header->path);
    const bool is_repeat = header->pasted_in != 0;
    if (is_repeat)
        text_printf(&state->out, "#ifndef FOIL_INCLUDED_%d\n", header->number);
    if (header->is_once)
        mark_included(state, header);
    header->pasted_in = current_branch(state);
    header->times_open++;
    state->depth++;

    mark_line(state, &file);
    foil_status status = FOIL_OK;
    while (status == FOIL_OK && directive_next(&file.scanner))
        status = follow_directive(state, &file);
    copy_up_to(state, &file, header->length);
    /* Two line ends, in case the file ends in a backslash. */
    text_puts(&state->out, is_repeat ? "\n\n#endif\n" : "\n\n");

    state->depth--;
    header->times_open--;
    state->out_of_memory |= file.name.failed || file.scanner.words.failed;
    text_free(&file.name);
    text_free(&file.scanner.words);
    if (status == FOIL_OK && state->out.length > LARGEST_SOURCE)
        return core_fail(FOIL_ERROR_COMPILE,
                         "%s: error: with its includes, the source exceeds %d MiB",
                         state->headers.desc->path, LARGEST_SOURCE >> 20);
    return status == FOIL_OK && state->out.failed ? core_out_of_memory() : status;
}

foil_status metal_inline_includes(const foil_library_desc *desc, json_t *included, char **source) {
    inliner state = {
        .headers = {.desc = desc}, .macros = json_object(), .latest_branch = OUTERMOST_BRANCH};
    for (int64_t i = 0; i < desc->macro_count; i++)
        note_macro(&state, desc->macros[i].name, strlen(desc->macros[i].name),
                   desc->macros[i].value);
    metal_header *main_file = NULL;
    foil_status status = metal_headers_add_main(&state.headers, &main_file);
    if (status == FOIL_OK)
        status = paste(&state, main_file);
    for (metal_header *header = state.headers.latest; status == FOIL_OK && header != main_file;
         header = header->next) {
        if (!header->is_built_in &&
            json_array_insert_new(included, 0, json_string_nocheck(header->path)) != 0)
            state.out_of_memory = true;
    }
    if (status == FOIL_OK && state.out_of_memory)
        status = core_out_of_memory();
    *source = status == FOIL_OK ? text_take(&state.out) : NULL;
    text_free(&state.out);
    free(state.branches);
    json_decref(state.macros);
    metal_headers_free(&state.headers);
    return status;
}
