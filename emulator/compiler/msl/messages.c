#include "emulator/compiler/msl/messages.h"

#include "emulator/compiler/msl/sources.h"
#include "emulator/compiler/msl/spelling.h"

enum { MAX_SHOWN_LINE = 400, MAX_SHOWN_MESSAGES = 20, MAX_SHOWN_NOTES = 10 };

static bool is_foils(clang_place place) {
    return place.file && text_starts_with(place.file, SYSTEM_DIRECTORY);
}

const char *messages_format_one(job *work, const clang_unit *unit, clang_message message,
                                bool shows_line) {
    static const char *const levels[] = {"note", "warning", "error"};
    const clang_place place = clang_locate(unit, message.location);
    text_buffer *out = job_text(work);
    if (place.file)
        text_printf(out, "%s:%d:%d: ", place.file + is_foils(place), place.line, place.column);
    text_printf(out, "%s: %s", levels[message.level], message.text);
    if (shows_line && place.file && place.line_length <= MAX_SHOWN_LINE &&
        place.column <= place.line_length + 1) {
        text_printf(out, "\n%.*s\n", place.line_length, place.line_text);
        for (int i = 0; i + 1 < place.column; i++)
            if ((place.line_text[i] & 0xc0) != 0x80)
                text_putc(out, place.line_text[i] == '\t' ? '\t' : ' ');
        text_putc(out, '^');
    }
    return job_text_bytes(work, out).data;
}

void messages_fail_at(job *work, const clang_unit *unit, clang_location location,
                      const char *format, ...) {
    text_buffer *text = job_text(work);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
    const clang_message error = {CLANG_ERROR, location, text_string(text)};
    job_fail(work, "compile", "%s", messages_format_one(work, unit, error, true));
}

/* Whoever comes from CUDA or OpenCL reaches for printf first. */
static bool misses_printf(clang_message message) {
    static const char *const errors[] = {"use of undeclared identifier 'printf'",
                                         "no member named 'printf' in ", "'stdio.h' file not found",
                                         "'cstdio' file not found"};
    bool found = false;
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++)
        found |= text_starts_with(message.text, errors[i]);
    return found;
}

static void put(job *work, const clang_unit *unit, clang_message message, text_buffer *out) {
    message.text = spelling_in_msl(work, message.text);
    text_printf(out, "%s%s", out->length ? "\n" : "",
                messages_format_one(work, unit, message, true));
    if (misses_printf(message))
        text_puts(out, "\nnote: Metal has no printf. From version 3.2, <metal_stdlib> has os_log:\n"
                       "    metal::os_log_default.log(\"x = %f\", x);");
}

/* A fault inside Foil's headers is shown at the first of its notes that is in the user's source. */
static const clang_message *in_users_source(const clang_unit *unit, const clang_message *message,
                                            const clang_message *end) {
    for (const clang_message *at = message; at < end; at++)
        if (at->location && !is_foils(clang_locate(unit, at->location)))
            return at;
    return message;
}

const char *messages_format(job *work, const clang_unit *unit) {
    size_t count = 0;
    const clang_message *all = clang_messages(unit, &count);
    text_buffer *out = job_text(work);
    int shown[CLANG_ERROR + 1] = {0};
    table places = {0};
    for (const clang_message *message = all, *end; message < all + count; message = end) {
        for (end = message + 1; end < all + count && end->level == CLANG_NOTE;)
            end++;
        const clang_message *placed = in_users_source(unit, message, end);
        /* A template gives the same message for each of its instances. */
        uint64_t *seen =
            table_number_slot(&work->memory, &places, placed->location, message->level);
        if ((*seen)++ ||
            (message->level != CLANG_ERROR && is_foils(clang_locate(unit, message->location))) ||
            shown[message->level]++ >= MAX_SHOWN_MESSAGES)
            continue;
        put(work, unit, (clang_message){message->level, placed->location, message->text}, out);
        for (const clang_message *note = message + 1;
             note < end && note <= message + MAX_SHOWN_NOTES; note++)
            if (note != placed && note->location && !clang_locate(unit, note->location).is_system)
                put(work, unit, *note, out);
    }
    if (shown[CLANG_ERROR] > MAX_SHOWN_MESSAGES)
        text_printf(out, "\nnote: %d more errors are not shown",
                    shown[CLANG_ERROR] - MAX_SHOWN_MESSAGES);
    return job_text_bytes(work, out).data;
}
