#include "emulator/compiler/front/spelling.h"

#include <ctype.h>
#include <string.h>

/* `__foil::vec<float, 4>` and its kin. Returns how much of the text it has replaced. */
static size_t respell_vector(text_buffer *out, const char *text) {
    const bool packed = text_starts_with(text, "packed_vec<");
    if (!packed && !text_starts_with(text, "vec<"))
        return 0;
    static const char *const lanes[][2] = {
        {"bool", "bool"},   {"char", "char"},     {"unsigned char", "uchar"},
        {"short", "short"}, {"int", "int"},       {"unsigned short", "ushort"},
        {"long", "long"},   {"float", "float"},   {"unsigned int", "uint"},
        {"half", "half"},   {"__bf16", "bfloat"}, {"unsigned long", "ulong"}};
    const char *lane = strchr(text, '<') + 1;
    for (size_t i = 0; i < sizeof lanes / sizeof *lanes; i++) {
        if (!text_starts_with(lane, lanes[i][0]))
            continue;
        const char *rest = lane + strlen(lanes[i][0]);
        if (text_starts_with(rest, ", ") && rest[2] >= '2' && rest[2] <= '4' && rest[3] == '>') {
            text_printf(out, "%s%s%c", packed ? "packed_" : "", lanes[i][1], rest[2]);
            return (size_t)(rest + 4 - text);
        }
    }
    return 0;
}

static size_t respell_word(text_buffer *out, const char *text) {
    static const char *const words[][2] = {
        {"const __global_device", "const device"},
        {"__global_device", "device"},
        {"const __global", "constant"},
        {"__global", "constant"},
        {"__constant", "constant"},
        {"__local", "threadgroup"},
        {"__private ", ""},
        {"__private", ""},
        {"__generic", "thread"},
        {"__bf16", "bfloat"},
        {"__foil_word_", ""},
        {"__foil_type_", ""},
        {"__foil::", ""},
        {"__impl::", ""},
        {"C++ for OpenCL version 2021", "Metal"},
        {"C++ for OpenCL", "Metal"},
        {"OpenCL", "Metal"},
        {"in global address space", "in this address space"},
    };
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (text_starts_with(text, words[i][0])) {
            text_puts(out, words[i][1]);
            return strlen(words[i][0]);
        }
    return respell_vector(out, text);
}

/* Respelling often makes the two names in `'float4' (aka 'float4')` the same. */
static size_t repeated_alias(const text_buffer *out, const char *text) {
    if (!text_starts_with(text, " (aka '"))
        return 0;
    const char *alias = text + strlen(" (aka ");
    const char *end = strstr(alias + 1, "')");
    const size_t length = end ? (size_t)(end + 1 - alias) : SIZE_MAX;
    if (length > out->length || memcmp(out->data + out->length - length, alias, length) != 0)
        return 0;
    return (size_t)(end + 2 - text);
}

const char *spelling_in_msl(job *work, const char *text) {
    text_buffer *words = job_text(work);
    while (*text) {
        const size_t replaced = respell_word(words, text);
        size_t kept = replaced ? 0 : 1;
        while (kept && (isalnum((unsigned char)*text) || *text == '_') &&
               (isalnum((unsigned char)text[kept]) || text[kept] == '_'))
            kept++;
        text_append(words, text, kept);
        text += replaced + kept;
    }
    text_buffer *out = job_text(work);
    for (text = job_text_bytes(work, words).data; *text;) {
        const size_t skipped = repeated_alias(out, text);
        text_append(out, text, !skipped);
        text += skipped ? skipped : 1;
    }
    return job_text_bytes(work, out).data;
}
