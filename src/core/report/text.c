#include "core/report/text.h"

#include "support/encoding.h"
#include "support/path.h"
#include "support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A generated kernel can be one very long line. */
enum { SHOWN_BEFORE_CARET = 120, SHOWN_BYTES = 160 };

static bool is_same_file(const char *a, const char *b) {
    char *plain_a = path_normalize(a);
    char *plain_b = path_normalize(b);
    const bool same = plain_a && plain_b && strcmp(plain_a, plain_b) == 0;
    free(plain_a);
    free(plain_b);
    return same;
}

static char *source_of(const foil_library_desc *library, const char *path) {
    if (is_same_file(library->path, path))
        return encoding_to_utf8(library->source, (size_t)library->source_length, NULL);
    for (int64_t i = 0; i < library->file_count; i++)
        if (is_same_file(library->files[i].path, path))
            return encoding_to_utf8(library->files[i].text, (size_t)library->files[i].length, NULL);
    return NULL;
}

static const char *find_line(const char *text, int number) {
    while (--number > 0) {
        text += strcspn(text, "\r\n");
        if (!*text)
            return NULL;
        text += text[0] == '\r' && text[1] == '\n' ? 2 : 1;
    }
    return text;
}

static bool continues_character(char byte) {
    return (byte & 0xc0) == 0x80;
}

static void quote_line(text_buffer *text, const char *line, const foil_frame *frame) {
    const size_t length = strcspn(line, "\r\n");
    const bool has_caret = frame->column > 0 && (size_t)frame->column <= length + 1;
    const size_t caret = has_caret ? (size_t)frame->column - 1 : 0;
    size_t first = caret > SHOWN_BEFORE_CARET ? caret - SHOWN_BYTES / 2 : 0;
    size_t end = length - first > SHOWN_BYTES ? first + SHOWN_BYTES : length;
    while (continues_character(line[first]))
        first++;
    while (continues_character(line[end]))
        end++;

    text_printf(text, "\n%5d | %s", frame->line, first > 0 ? "..." : "");
    for (size_t i = first; i < end; i++) {
        const bool is_control = (unsigned char)line[i] < ' ' && line[i] != '\t';
        text_putc(text, is_control ? ' ' : line[i]);
    }
    text_puts(text, end < length ? "..." : "");
    if (!has_caret)
        return;
    text_puts(text, "\n     ");
    for (int rest = frame->line / 100000; rest > 0; rest /= 10)
        text_putc(text, ' ');
    text_puts(text, first > 0 ? " |    " : " | ");
    for (size_t i = first; i < caret; i++)
        if (!continues_character(line[i]))
            text_putc(text, line[i] == '\t' ? '\t' : ' ');
    text_putc(text, '^');
}

static void quote(text_buffer *text, const foil_frame *frame, const foil_library_desc *library) {
    char *source = library && frame->line > 0 ? source_of(library, frame->file) : NULL;
    const char *line = source ? find_line(source, frame->line) : NULL;
    if (line)
        quote_line(text, line, frame);
    free(source);
}

static void print_place(text_buffer *text, const foil_frame *frame) {
    text_printf(text, "%s:%d:%d: ", frame->file, frame->line, frame->column);
}

static void print_chain(text_buffer *text, const foil_frame *frames, int64_t count,
                        const foil_library_desc *library) {
    for (int64_t i = 0; i < count; i++) {
        if (i > 0) {
            text_putc(text, '\n');
            print_place(text, &frames[i]);
            text_printf(text, "note: in '%s', called from here", frames[i - 1].function);
        }
        quote(text, &frames[i], library);
    }
}

static void print_position(text_buffer *text, const char *before, const int64_t position[3]) {
    text_printf(text, "%s (%" PRId64 ", %" PRId64 ", %" PRId64 ")", before, position[0],
                position[1], position[2]);
}

/* Where a report with no line of its own points: the kernel's name in the source, or the top. */
static foil_frame find_kernel(const char *kernel, const foil_library_desc *library) {
    foil_frame frame = {.file = library ? library->path : "<host>", .line = 1, .column = 1};
    char *source = library ? source_of(library, library->path) : NULL;
    char *declaration = text_format(" %s(", kernel);
    const char *found = source && declaration ? strstr(source, declaration) : NULL;
    for (const char *at = source; found && at <= found; at++) {
        frame.line += *at == '\n';
        frame.column = *at == '\n' ? 1 : frame.column + 1;
    }
    free(declaration);
    free(source);
    return frame;
}

char *report_text(const foil_report *report, const foil_library_desc *library) {
    text_buffer text = {0};
    const foil_frame place =
        report->frame_count > 0 ? report->frames[0] : find_kernel(report->kernel, library);
    print_place(&text, &place);
    text_printf(&text, "%s: [%s] %s", report->is_warning ? "warning" : "error",
                foil_check_name(report->kind), report->message);
    print_chain(&text, report->frames, report->frame_count, library);
    if (report->kernel[0])
        text_printf(&text, "\nnote: in kernel '%s'", report->kernel);
    if (report->has_thread) {
        print_position(&text, ", thread", report->thread);
        print_position(&text, " of group", report->group);
    }
    if (report->note) {
        text_putc(&text, '\n');
        if (report->note_frame_count > 0)
            print_place(&text, report->note_frames);
        text_printf(&text, "note: %s", report->note);
        print_chain(&text, report->note_frames, report->note_frame_count, library);
    }
    return text_take(&text);
}

char *report_text_with_count(const foil_report *report) {
    if (report->count <= 1)
        return text_format("%s", report->text);
    return text_format("%s\nnote: this happened %" PRId64 " times", report->text, report->count);
}
