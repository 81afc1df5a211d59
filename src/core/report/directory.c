/* Each process appends a line of JSON for each report to a file of its own, at once, so that a
 * crash loses nothing. */
#include "core/report/directory.h"

#include "core/error.h"
#include "core/report/list.h"
#include "support/file.h"
#include "support/json.h"
#include "support/path.h"
#include "support/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SUFFIX ".reports"

enum { MAX_FRAMES = 64 };

static json_t *pack_frames(const foil_frame *frames, int64_t count) {
    json_t *packed = json_array();
    for (int64_t i = 0; i < count; i++)
        json_array_append_new(packed, json_pack("[o, o, i, i]", json_readable(frames[i].file),
                                                json_readable(frames[i].function), frames[i].line,
                                                frames[i].column));
    return packed;
}

static json_t *pack_position(const int64_t at[3]) {
    return json_pack("[I, I, I]", (json_int_t)at[0], (json_int_t)at[1], (json_int_t)at[2]);
}

static json_t *pack(const foil_report *report) {
    return json_pack("{s:i, s:b, s:o, s:o, s:o, s:b, s:o, s:o, s:I, s:o*, s:o, s:o}", "kind",
                     (int)report->kind, "warning", report->is_warning, "message",
                     json_readable(report->message), "kernel", json_readable(report->kernel),
                     "frames", pack_frames(report->frames, report->frame_count), "has_thread",
                     report->has_thread, "thread", pack_position(report->thread), "group",
                     pack_position(report->group), "count", (json_int_t)report->count, "note",
                     json_readable(report->note), "note_frames",
                     pack_frames(report->note_frames, report->note_frame_count), "text",
                     json_readable(report->text));
}

static bool append(const char *path, const char *line) {
    const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0)
        return false;
    const bool written = write(file, line, strlen(line)) == (ssize_t)strlen(line);
    return close(file) == 0 && written;
}

void report_directory_write(const foil_report *report) {
    const char *directory = getenv("FOIL_REPORT_DIR");
    if (!directory || !directory[0])
        return;
    json_t *packed = pack(report);
    char *json = json_dumps(packed, JSON_COMPACT);
    char *line = json ? text_format("%s\n", json) : NULL;
    char *path = text_format("%s/%010ld" SUFFIX, directory, (long)getpid());
    if (!line || !path || !append(path, line))
        (void)fprintf(stderr, "foil: cannot write a report to '%s': %s\n", directory,
                      strerror(errno));
    free(path);
    free(line);
    free(json);
    json_decref(packed);
}

void report_directory_note_watch(void) {
    const char *directory = getenv("FOIL_REPORT_DIR");
    char *path = directory && directory[0] ? path_join(directory, REPORT_WATCH_MARK) : NULL;
    if (path)
        append(path, "");
    free(path);
}

static bool unpack_frames(json_t *packed, foil_frame frames[MAX_FRAMES], int64_t *count) {
    for (*count = 0; (size_t)*count < json_array_size(packed) && *count < MAX_FRAMES; ++*count) {
        foil_frame *frame = &frames[*count];
        if (json_unpack(json_array_get(packed, (size_t)*count), "[s, s, i, i]", &frame->file,
                        &frame->function, &frame->line, &frame->column) != 0)
            return false;
    }
    return true;
}

static void unpack_position(const json_t *packed, int64_t position[3]) {
    for (size_t axis = 0; axis < 3; axis++)
        position[axis] = json_integer_value(json_array_get(packed, axis));
}

static bool unpack(json_t *packed, foil_report *report, foil_frame frames[2][MAX_FRAMES]) {
    *report = (foil_report){
        .kind = (foil_check)json_integer_at(packed, "kind"),
        .is_warning = json_is_true(json_object_get(packed, "warning")),
        .has_thread = json_is_true(json_object_get(packed, "has_thread")),
        .count = json_integer_at(packed, "count"),
        .frames = frames[0],
        .note_frames = frames[1],
    };
    unpack_position(json_object_get(packed, "thread"), report->thread);
    unpack_position(json_object_get(packed, "group"), report->group);
    return foil_check_name(report->kind) &&
           json_unpack(packed, "{s:s, s:s, s?s, s:s}", "message", &report->message, "kernel",
                       &report->kernel, "note", &report->note, "text", &report->text) == 0 &&
           unpack_frames(json_object_get(packed, "frames"), frames[0], &report->frame_count) &&
           unpack_frames(json_object_get(packed, "note_frames"), frames[1],
                         &report->note_frame_count);
}

static foil_status merge_line(foil_reports *list, const char *line, size_t length,
                              const char *path) {
    json_t *packed = json_loadb(line, length, 0, NULL);
    foil_report report;
    foil_frame frames[2][MAX_FRAMES];
    foil_status status = FOIL_OK;
    foil_report *same = NULL;
    if (!unpack(packed, &report, frames))
        status = core_fail(FOIL_ERROR_FORMAT, "'%s' holds a damaged report", path);
    else if ((same = report_list_find(list, &report)))
        same->count += report.count;
    else if (!report_list_add(list, &report))
        status = core_out_of_memory();
    json_decref(packed);
    return status;
}

/* A last line with no end is still being written. */
static foil_status merge_file(foil_reports *list, const char *directory, const char *name) {
    char *path = path_join(directory, name);
    char *text = path ? file_read(path, NULL) : NULL;
    foil_status status = text ? FOIL_OK
                              : core_fail(FOIL_ERROR_IO, "cannot read '%s/%s': %s", directory, name,
                                          strerror(errno));
    const char *line = text;
    for (const char *end; status == FOIL_OK && (end = strchr(line, '\n')); line = end + 1)
        status = merge_line(list, line, (size_t)(end - line), path);
    free(text);
    free(path);
    return status;
}

static int is_report_file(const struct dirent *entry) {
    return text_ends_with(entry->d_name, SUFFIX);
}

foil_status foil_reports_gather(const char *directory, foil_reports **reports) {
    if (!reports)
        return core_null(__func__, "the result's address");
    *reports = NULL;
    if (!directory)
        return core_null(__func__, "the directory");
    struct dirent **entries = NULL;
    const int count = scandir(directory, &entries, is_report_file, alphasort);
    if (count < 0)
        return core_fail(FOIL_ERROR_IO, "cannot read '%s': %s", directory, strerror(errno));
    foil_reports *list = calloc(1, sizeof *list);
    foil_status status = list ? FOIL_OK : core_out_of_memory();
    for (int i = 0; i < count; i++) {
        if (status == FOIL_OK)
            status = merge_file(list, directory, entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
    if (status != FOIL_OK) {
        foil_reports_release(list);
        return status;
    }
    report_list_finish(list);
    *reports = list;
    return FOIL_OK;
}
