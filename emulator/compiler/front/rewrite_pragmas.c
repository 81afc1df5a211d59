/* Keeps the pragmas that change a program's meaning. Loop hints and the like are dropped. */
#include "emulator/compiler/front/diagnostics.h"
#include "emulator/compiler/front/rewrite.h"

#include <string.h>

static const char *without_spaces(job *work, const token *pragma) {
    char *text = JOB_NEW(work, char, (size_t)pragma->length + 1);
    for (int i = 0, length = 0; i < pragma->length; i++)
        if (pragma->text[i] != ' ' && pragma->text[i] != '\t')
            text[length++] = pragma->text[i];
    return text + strlen("#pragma");
}

static void add_region(rewritten *source, const char *file, int first, int last, bool contract) {
    json_array_append_new(source->fp_regions,
                          json_pack("{s:o, s:i, s:i, s:b}", "file", job_bytes_to_json(file),
                                    "first", first, "last", last, "contract", contract));
}

/* A pragma holds to the end of its block, or of the source, through any files on the way. */
static void add_regions(rewritten *source, const token *pragma, bool contract) {
    const token *end = pragma->enclosing ? pragma->enclosing->partner : source->tokens.end;
    const token *first = pragma;
    for (const token *at = pragma + 1; at <= end; at++)
        if (at == end || at->file != first->file) {
            add_region(source, first->file, first->line, at[-1].line, contract);
            first = at;
        }
}

static void rewrite_fp(rewritten *source, token *pragma, const char *setting) {
    static const struct {
        const char *setting, *for_clang;
        bool across_statements;
    } settings[] = {
        {"contract(off)", "off", false},    {"contract(on)", "on", false},
        {"contract(fast)", "on", true},     {"math_mode(safe)", NULL, false},
        {"math_mode(relaxed)", NULL, true}, {"math_mode(fast)", NULL, true},
    };
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        if (strcmp(setting, settings[i].setting) != 0)
            continue;
        add_regions(source, pragma, settings[i].across_statements);
        pragma->hidden = !settings[i].for_clang;
        if (!pragma->hidden)
            pragma->replacement = JOB_FORMAT(source->tokens.work, "#pragma clang fp contract(%s)",
                                             settings[i].for_clang);
        return;
    }
    if (!text_starts_with(setting, "contract") && !text_starts_with(setting, "math_mode"))
        return;
    diagnostics_fail(&source->tokens, pragma,
                     "expected contract(off, on or fast) or math_mode(safe, relaxed or fast)");
}

void rewrite_pragmas(rewritten *source) {
    for (token *at = source->tokens.first; at < source->tokens.end; at++) {
        if (at->kind != TOKEN_PRAGMA)
            continue;
        const char *text = without_spaces(source->tokens.work, at);
        at->hidden = !text_starts_with(text, "clangdiagnostic") &&
                     !text_starts_with(text, "GCCdiagnostic") && !text_starts_with(text, "pack(") &&
                     !(at->system && text_starts_with(text, "OPENCL"));
        if (text_starts_with(text, "METALfp") || text_starts_with(text, "clangfp"))
            rewrite_fp(source, at, strstr(text, "fp") + 2);
        else if (text_starts_with(text, "STDCFP_CONTRACT"))
            rewrite_fp(source, at, text_ends_with(text, "OFF") ? "contract(off)" : "contract(on)");
    }
}
