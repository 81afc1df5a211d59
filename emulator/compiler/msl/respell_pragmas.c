/* Keeps the pragmas that change a program's meaning. Loop hints and the like are dropped, and the
 * preprocessor has already taken those about diagnostics. */
#include "emulator/compiler/msl/messages.h"
#include "emulator/compiler/msl/respell.h"
#include "support/json.h"

#include <string.h>

static const char *without_spaces(job *work, const token *pragma) {
    char *text = JOB_NEW(work, char, (size_t)pragma->length + 1);
    for (int i = 0, length = 0; i < pragma->length; i++)
        if (pragma->text[i] != ' ')
            text[length++] = pragma->text[i];
    return text;
}

static bool is_before(clang_place a, clang_place b) {
    return a.line != b.line ? a.line < b.line : a.column < b.column;
}

typedef struct {
    const char *setting, *for_clang;
    int across_statements; /* -1 if it leaves that alone */
    const char *math_mode; /* likewise NULL */
} fp_setting;

/* A pragma holds to the end of its block, or of the source, through any files on the way. */
static void add_regions(const token_list *tokens, const token *pragma, const fp_setting *fp,
                        json_t *regions) {
    const token *end = pragma->enclosing ? pragma->enclosing->partner : tokens->end;
    clang_place first = clang_locate(tokens->unit, pragma->location), last = first;
    for (const token *at = pragma + 1; at <= end; at++) {
        const clang_place next = clang_locate(tokens->unit, at->location);
        if (at == end || next.file != first.file) {
            json_t *contract =
                fp->across_statements < 0 ? NULL : json_boolean(fp->across_statements);
            json_array_append_new(regions,
                                  json_pack("{s:o, s:[i, i, i, i], s:o*, s:s*}", "file",
                                            json_from_text(first.file), "span", first.line,
                                            first.column, last.line, last.column, "contract",
                                            contract, "math_mode", fp->math_mode));
            first = last = next;
        }
        /* A macro's arguments come after its name in the file, but not always in the tokens. */
        first = is_before(next, first) ? next : first;
        last = is_before(last, next) ? next : last;
    }
}

/* MSL 1.6.3. clang contracts within a statement, and the importer across them. */
static void respell_fp(const token_list *tokens, token *pragma, const char *setting,
                       json_t *regions) {
    static const fp_setting settings[] = {
        {"contract(off)", "clang fp contract(off)", false, NULL},
        {"contract(on)", "clang fp contract(on)", false, NULL},
        {"contract(fast)", "clang fp contract(on)", true, NULL},
        {"math_mode(safe)", NULL, false, "safe"},
        {"math_mode(relaxed)", NULL, true, "relaxed"},
        {"math_mode(fast)", NULL, true, "fast"},
        {"reassociate(off)", NULL, -1, "safe"},
    };
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        if (strcmp(setting, settings[i].setting) == 0) {
            add_regions(tokens, pragma, &settings[i], regions);
            pragma->replacement = settings[i].for_clang;
            return;
        }
    if (text_starts_with(setting, "contract") || text_starts_with(setting, "math_mode"))
        messages_fail_at(tokens->work, tokens->unit, pragma->location,
                         "expected contract(off, on or fast) or math_mode(safe, relaxed or fast)");
}

json_t *respell_pragmas(const token_list *tokens) {
    json_t *regions = job_own_json(tokens->work, json_array());
    for (token *at = tokens->first; at < tokens->end; at++) {
        if (at->kind != TOKEN_PRAGMA)
            continue;
        const char *text = without_spaces(tokens->work, at);
        if (text_starts_with(text, "pack("))
            at->replacement = token_text(tokens->work, at);
        else if (text_starts_with(text, "METALfp") || text_starts_with(text, "clangfp"))
            respell_fp(tokens, at, strstr(text, "fp") + 2, regions);
        else if (text_starts_with(text, "STDCFP_CONTRACT"))
            respell_fp(tokens, at, text_ends_with(text, "OFF") ? "contract(off)" : "contract(on)",
                       regions);
        at->hidden |= !at->replacement;
    }
    return regions;
}
