#include "core/reports.h"

#include "support/grow.h"
#include "support/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct foil_reports {
    foil_report *items;
    size_t count, capacity;
    core_arena memory;
};

struct core_reports {
    pthread_mutex_t lock;
    foil_reports list;
    pthread_mutex_t output_lock; /* handlers get one call at a time */
    void (*report_handler)(const foil_report *report, void *context);
    void (*log_handler)(const char *line, void *context);
    void *report_context, *log_context;
};

core_reports *core_reports_create(void) {
    core_reports *self = calloc(1, sizeof *self);
    if (self) {
        pthread_mutex_init(&self->lock, NULL);
        pthread_mutex_init(&self->output_lock, NULL);
    }
    return self;
}

static void free_list(foil_reports *list) {
    free(list->items);
    core_arena_free(&list->memory);
}

void core_reports_destroy(core_reports *reports) {
    if (!reports)
        return;
    free_list(&reports->list);
    pthread_mutex_destroy(&reports->lock);
    pthread_mutex_destroy(&reports->output_lock);
    free(reports);
}

static char *render(const foil_report *report) {
    text_buffer text = {0};
    if (report->frame_count > 0)
        text_printf(&text, "%s:%d:%d: ", report->frames[0].file, report->frames[0].line,
                    report->frames[0].column);
    text_printf(&text, "%s: [%s] %s", report->is_warning ? "warning" : "error",
                foil_check_name(report->kind), report->message);
    if (report->kernel[0])
        text_printf(&text, "\n  in kernel '%s'", report->kernel);
    if (report->note)
        text_printf(&text, "\n  note: %s", report->note);
    return text_take(&text);
}

static bool is_same_site(const foil_report *a, const foil_report *b) {
    if (a->kind != b->kind || a->is_warning != b->is_warning || strcmp(a->kernel, b->kernel) != 0)
        return false;
    if (a->frame_count == 0 || b->frame_count == 0)
        return strcmp(a->message, b->message) == 0;
    return a->frames[0].line == b->frames[0].line && a->frames[0].column == b->frames[0].column &&
           strcmp(a->frames[0].file, b->frames[0].file) == 0;
}

static const foil_frame *copy_frames(core_arena *memory, const foil_frame *frames, int64_t count) {
    foil_frame *copy = core_arena_alloc(memory, (size_t)count, sizeof *copy);
    for (int64_t i = 0; copy && i < count; i++)
        copy[i] = (foil_frame){.file = core_arena_string(memory, frames[i].file),
                               .function = core_arena_string(memory, frames[i].function),
                               .line = frames[i].line,
                               .column = frames[i].column};
    return copy;
}

/* Gives whether the site is new. */
static bool merge(foil_reports *list, const foil_report *report) {
    for (size_t i = 0; i < list->count; i++) {
        if (is_same_site(&list->items[i], report)) {
            list->items[i].count += report->count;
            return false;
        }
    }
    core_arena *memory = &list->memory;
    foil_report copy = *report;
    memory->failed = false;
    copy.message = core_arena_string(memory, report->message);
    copy.kernel = core_arena_string(memory, report->kernel);
    copy.note = core_arena_string(memory, report->note);
    copy.text = core_arena_string(memory, report->text);
    copy.frames = copy_frames(memory, report->frames, report->frame_count);
    copy.note_frames = copy_frames(memory, report->note_frames, report->note_frame_count);
    if (!memory->failed && GROW(list->items, list->capacity, list->count + 1))
        list->items[list->count++] = copy;
    return true;
}

bool core_reports_add(core_reports *reports, const backend_pipeline *pipeline,
                      const foil_report *report, char **text) {
    foil_report whole = *report;
    whole.kernel = pipeline ? pipeline->desc.kernel : "";
    *text = render(&whole);
    whole.text = *text ? *text : whole.message;
    pthread_mutex_lock(&reports->lock);
    const bool is_new = merge(&reports->list, &whole);
    pthread_mutex_unlock(&reports->lock);
    pthread_mutex_lock(&reports->output_lock);
    if (is_new && reports->report_handler)
        reports->report_handler(&whole, reports->report_context);
    else if (is_new)
        fprintf(stderr, "%s\n", whole.text);
    pthread_mutex_unlock(&reports->output_lock);
    return !whole.is_warning;
}

void core_reports_log(core_reports *reports, const char *line) {
    pthread_mutex_lock(&reports->output_lock);
    if (reports->log_handler)
        reports->log_handler(line, reports->log_context);
    else
        fprintf(stderr, "%s\n", line);
    pthread_mutex_unlock(&reports->output_lock);
}

foil_status foil_device_set_report_handler(
    foil_device *device, void (*handler)(const foil_report *report, void *context), void *context) {
    const foil_status status = core_device_check(device, __func__);
    if (status != FOIL_OK)
        return status;
    pthread_mutex_lock(&device->reports->output_lock);
    device->reports->report_handler = handler;
    device->reports->report_context = context;
    pthread_mutex_unlock(&device->reports->output_lock);
    return FOIL_OK;
}

foil_status foil_device_set_log_handler(foil_device *device,
                                        void (*handler)(const char *line, void *context),
                                        void *context) {
    const foil_status status = core_device_check(device, __func__);
    if (status != FOIL_OK)
        return status;
    pthread_mutex_lock(&device->reports->output_lock);
    device->reports->log_handler = handler;
    device->reports->log_context = context;
    pthread_mutex_unlock(&device->reports->output_lock);
    return FOIL_OK;
}

foil_status foil_device_take_reports(foil_device *device, foil_reports **reports) {
    if (!reports)
        return core_null(__func__, "the result's address");
    *reports = NULL;
    const foil_status status = core_device_check(device, __func__);
    if (status != FOIL_OK)
        return status;
    if (!(*reports = malloc(sizeof **reports)))
        return core_out_of_memory();
    pthread_mutex_lock(&device->reports->lock);
    **reports = device->reports->list;
    device->reports->list = (foil_reports){0};
    pthread_mutex_unlock(&device->reports->lock);
    return FOIL_OK;
}

int64_t foil_reports_count(const foil_reports *reports) {
    return reports ? (int64_t)reports->count : 0;
}

const foil_report *foil_reports_get(const foil_reports *reports, int64_t index) {
    return index >= 0 && index < foil_reports_count(reports) ? &reports->items[index] : NULL;
}

void foil_reports_release(foil_reports *reports) {
    if (reports)
        free_list(reports);
    free(reports);
}
