#include "core/report/list.h"

#include "core/report/text.h"
#include "support/grow.h"

#include <stdlib.h>
#include <string.h>

static bool is_same_place(const foil_frame *a, const foil_frame *b) {
    return a->line == b->line && a->column == b->column && strcmp(a->file, b->file) == 0;
}

/* One misuse by the host comes with many sizes and offsets. */
static bool is_same_message(const foil_report *a, const foil_report *b) {
    if (a->kind != FOIL_CHECK_API_MISUSE)
        return strcmp(a->message, b->message) == 0;
    for (const char *x = a->message, *y = b->message;; x++, y++) {
        x += report_number_length(a->message, x);
        y += report_number_length(b->message, y);
        if (*x != *y || !*x)
            return *x == *y;
    }
}

/* A function's line is a different site for each of its callers. */
static bool is_same_site(const foil_report *a, const foil_report *b) {
    if (a->kind != b->kind || a->is_warning != b->is_warning || a->frame_count != b->frame_count)
        return false;
    for (int64_t i = 0; i < a->frame_count; i++)
        if (!is_same_place(&a->frames[i], &b->frames[i]))
            return false;
    return strcmp(a->kernel, b->kernel) == 0 && (a->frame_count > 0 || is_same_message(a, b));
}

foil_report *report_list_find(const foil_reports *list, const foil_report *report) {
    for (size_t i = 0; i < list->count; i++)
        if (is_same_site(&list->items[i], report))
            return &list->items[i];
    return NULL;
}

static const foil_frame *copy_frames(arena *memory, const foil_frame *frames, int64_t count) {
    foil_frame *copy = arena_array(memory, (size_t)count, sizeof *copy);
    for (int64_t i = 0; copy && i < count; i++)
        copy[i] = (foil_frame){.file = arena_string(memory, frames[i].file),
                               .function = arena_string(memory, frames[i].function),
                               .line = frames[i].line,
                               .column = frames[i].column};
    return copy;
}

bool report_list_add(foil_reports *list, const foil_report *report) {
    arena *memory = &list->memory;
    foil_report copy = *report;
    memory->failed = false;
    copy.message = arena_string(memory, report->message);
    copy.kernel = arena_string(memory, report->kernel);
    copy.note = arena_string(memory, report->note);
    copy.text = arena_string(memory, report->text);
    copy.frames = copy_frames(memory, report->frames, report->frame_count);
    copy.note_frames = copy_frames(memory, report->note_frames, report->note_frame_count);
    if (memory->failed || !GROW(list->items, list->capacity, list->count + 1))
        return false;
    list->items[list->count++] = copy;
    return true;
}

void report_list_finish(foil_reports *list) {
    for (size_t i = 0; i < list->count; i++) {
        char *text = report_text_with_count(&list->items[i]);
        const char *kept = arena_string(&list->memory, text);
        if (kept)
            list->items[i].text = kept;
        free(text);
    }
}

void report_list_free(foil_reports *list) {
    free(list->items);
    arena_release(&list->memory);
}

int64_t foil_reports_count(const foil_reports *reports) {
    return reports ? (int64_t)reports->count : 0;
}

const foil_report *foil_reports_get(const foil_reports *reports, int64_t index) {
    return index >= 0 && index < foil_reports_count(reports) ? &reports->items[index] : NULL;
}

void foil_reports_release(foil_reports *reports) {
    if (reports)
        report_list_free(reports);
    free(reports);
}
