#include "emulator/compiler/front/diagnostics.h"

#include "emulator/compiler/front/clang.h"
#include "emulator/compiler/front/lines.h"
#include "emulator/compiler/front/spelling.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SHOWN_LINE = 400, MAX_SHOWN_MESSAGES = 20, MAX_SHOWN_NOTES = 10 };

static const char *const level_names[] = {"note", "warning", "error"};

static void put_message(text_buffer *out, sources *files, const token *at, diagnostic_level level,
                        const char *text) {
    if (!at) {
        text_printf(out, "%s: %s\n", level_names[level], text);
        return;
    }
    const bool is_system = text_starts_with(at->file, SYSTEM_DIRECTORY);
    text_printf(out, "%s:%d:%d: %s: %s\n", at->file + is_system, at->line, at->column,
                level_names[level], text);
    const bytes line = files ? lines_find(files, at) : (bytes){0};
    if (!line.data || line.size > MAX_SHOWN_LINE || (size_t)at->column > line.size + 1)
        return;
    text_printf(out, "%.*s\n", (int)line.size, line.data);
    for (int i = 0; i + 1 < at->column; i++)
        if ((line.data[i] & 0xc0) != 0x80)
            text_putc(out, line.data[i] == '\t' ? '\t' : ' ');
    text_puts(out, "^\n");
}

static const char *without_last_newline(job *work, text_buffer *text) {
    text_truncate(text, text->length > 0 ? text->length - 1 : 0);
    return job_text_bytes(work, text).data;
}

const char *diagnostics_error(const token_list *list, const token *at, const char *text) {
    text_buffer *out = job_text(list->work);
    put_message(out, list->files, at, DIAGNOSTIC_ERROR, text);
    return without_last_newline(list->work, out);
}

void diagnostics_fail(const token_list *list, const token *at, const char *format, ...) {
    text_buffer *text = job_text(list->work);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
    job_fail(list->work, list->files ? "compile" : "environment", "%s",
             diagnostics_error(list, at, text_string(text)));
}

void diagnostics_fail_with(job *work, const char *formatted, const char *raw) {
    if (strstr(formatted, ": error: "))
        job_fail(work, "compile", "%s", formatted);
    job_fail(work, "environment", "clang ('%s') failed: %s", clang_program(), raw);
}

/* One line of clang's: "FILE:LINE:COL:{RANGE}...: LEVEL: TEXT". */
typedef struct {
    token place; /* no file if the message has none */
    const char *ranges;
    diagnostic_level level;
    const char *text;
} message_line;

static void parse_place(char *text, message_line *message) {
    char *end = text + strlen(text);
    while (end > text && end[-1] == '}' && memrchr(text, '{', (size_t)(end - text)))
        message->ranges = end = memrchr(text, '{', (size_t)(end - text));
    end -= message->ranges && end > text;
    int *const numbers[] = {&message->place.column, &message->place.line};
    for (int i = 0; i < 2; i++) {
        end = memrchr(text, ':', (size_t)(end - text));
        if (!end)
            return;
        *numbers[i] = (int)strtol(end + 1, NULL, 10);
    }
    *end = '\0';
    while (text_starts_with(text, "./"))
        text += 2;
    message->place.file = text;
}

static bool next_message(job *work, const char **cursor, message_line *message) {
    static const struct {
        const char *label;
        diagnostic_level level;
    } labels[] = {{": fatal error: ", DIAGNOSTIC_ERROR},
                  {": error: ", DIAGNOSTIC_ERROR},
                  {": warning: ", DIAGNOSTIC_WARNING},
                  {": note: ", DIAGNOSTIC_NOTE}};
    while (**cursor) {
        const int length = (int)strcspn(*cursor, "\n");
        char *line = JOB_FORMAT(work, "%.*s", length, *cursor);
        *cursor += length + ((*cursor)[length] == '\n');
        char *first = NULL;
        for (size_t i = 0; i < sizeof labels / sizeof *labels; i++) {
            char *found = strstr(line, labels[i].label);
            if (found && (!first || found < first)) {
                first = found;
                *message = (message_line){.level = labels[i].level,
                                          .text = found + strlen(labels[i].label)};
            }
        }
        if (first) {
            *first = '\0';
            parse_place(line, message);
            return true;
        }
    }
    return false;
}

const char *diagnostics_from_preprocessor(sources *all, const char *messages) {
    text_buffer *out = job_text(all->work);
    for (message_line message; next_message(all->work, &messages, &message);)
        put_message(out, all, message.place.file ? &message.place : NULL, message.level,
                    message.text);
    return without_last_newline(all->work, out);
}

typedef struct {
    const token_list *list;
    size_t *starts, count;
} line_table;

static token *token_of(const line_table *lines, long line, long column) {
    if (line < 1 || (size_t)line > lines->count || column < 1)
        return NULL;
    return tokens_at(lines->list, lines->starts[line - 1] + (size_t)column - 1);
}

static void read_ranges(const line_table *lines, const char *text, diagnostic *message) {
    while (text && *text == '{' && message->range_count < DIAGNOSTIC_RANGES) {
        long numbers[4] = {0};
        char *end = (char *)text;
        for (int i = 0; i < 4 && *end; i++)
            numbers[i] = strtol(end + 1, &end, 10);
        const token_range range = {token_of(lines, numbers[0], numbers[1]),
                                   token_of(lines, numbers[2], numbers[3] - 1)};
        if (range.first && range.last)
            message->ranges[message->range_count++] = range;
        text = *end ? end + 1 : NULL;
    }
}

diagnostic_list diagnostics_read(const token_list *list, const char *name, bytes printed,
                                 const char *messages) {
    job *work = list->work;
    line_table lines = {list, NULL, 0};
    for (size_t at = 0; *messages && at < printed.size; at += strcspn(printed.data + at, "\n") + 1)
        JOB_PUSH(work, lines.starts, lines.count, at);
    diagnostic_list result = {0};
    size_t head = 0;
    for (message_line line; next_message(work, &messages, &line);) {
        diagnostic message = {.level = line.level, .text = line.text};
        if (line.place.file && strcmp(line.place.file, name) == 0) {
            message.at = token_of(&lines, line.place.line, line.place.column);
            read_ranges(&lines, line.ranges, &message);
        }
        if (line.level != DIAGNOSTIC_NOTE || result.count == 0)
            head = result.count;
        else
            result.items[head].note_count++;
        JOB_PUSH(work, result.items, result.count, message);
    }
    return result;
}

token *diagnostic_place(const diagnostic *message) {
    for (size_t i = 0; i <= message->note_count; i++)
        if (message[i].at && !message[i].at->system)
            return message[i].at;
    return message->at;
}

static void put_with_notes(text_buffer *out, const token_list *list, const diagnostic *message) {
    const token *place = diagnostic_place(message);
    put_message(out, list->files, place, message->level,
                spelling_in_msl(list->work, message->text));
    int shown = 0;
    for (size_t i = 1; i <= message->note_count && shown < MAX_SHOWN_NOTES; i++) {
        const diagnostic *note = message + i;
        if (!note->at || (note->at == place && place != message->at))
            continue;
        put_message(out, list->files, note->at, note->level,
                    spelling_in_msl(list->work, note->text));
        shown++;
    }
}

const char *diagnostics_format(const token_list *list, diagnostic_list messages) {
    text_buffer *out = job_text(list->work);
    int shown[DIAGNOSTIC_ERROR + 1] = {0};
    table places = {0};
    for (size_t i = 0; i < messages.count; i += messages.items[i].note_count + 1) {
        const diagnostic *message = &messages.items[i];
        const bool is_ours = !message->at || message->at->system;
        /* A template gives the same message for each of its instances. */
        void **seen = table_slot(&list->work->memory, &places, (uintptr_t)diagnostic_place(message),
                                 message->level);
        if (*seen)
            continue;
        *seen = out;
        if ((message->level == DIAGNOSTIC_ERROR || !is_ours) &&
            shown[message->level]++ < MAX_SHOWN_MESSAGES)
            put_with_notes(out, list, message);
    }
    if (shown[DIAGNOSTIC_ERROR] > MAX_SHOWN_MESSAGES)
        text_printf(out, "note: %d more errors are not shown\n",
                    shown[DIAGNOSTIC_ERROR] - MAX_SHOWN_MESSAGES);
    return without_last_newline(list->work, out);
}
