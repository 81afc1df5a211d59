#include "core/report/text.h"

#include "core/report/source_lines.h"
#include "support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A generated kernel can be one very long line. */
enum { SHOWN_BEFORE_CARET = 120, SHOWN_BYTES = 160 };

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
    char *line = library && frame->line > 0 ? source_line_of(library, frame) : NULL;
    if (line)
        quote_line(text, line, frame);
    free(line);
}

static void print_place(text_buffer *text, const foil_frame *frame) {
    if (frame->line == 0)
        text_printf(text, "%s: ", frame->file);
    else if (frame->column == 0)
        text_printf(text, "%s:%d: ", frame->file, frame->line);
    else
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

static foil_frame place_of(const foil_report *report, const foil_library_desc *library) {
    if (report->frame_count > 0)
        return report->frames[0];
    return library ? source_place_of_kernel(library, report->kernel)
                   : (foil_frame){.file = "<host>", .line = 1, .column = 1};
}

char *report_text(const foil_report *report, const foil_library_desc *library) {
    text_buffer text = {0};
    const foil_frame place = place_of(report, library);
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

size_t report_number_length(const char *message, const char *at) {
    return at == message || at[-1] == ' ' || at[-1] == '(' ? strspn(at, "0123456789") : 0;
}
