/* Tracefiles that are joined end to end are still one, so a launch only appends its records, and a
 * process that crashes loses none. Finishing rewrites the file with one record for each source.
 * Whoever reads or writes holds a lock on the folder beside it. */
#include "coverage/store.h"

#include "core/error.h"
#include "core/process.h"
#include "coverage/summary.h"
#include "support/file.h"
#include "support/hash.h"
#include "support/json.h"
#include "support/path.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <foil/coverage.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER_SUFFIX ".foil"

enum { BYTES_BETWEEN_MERGES = 16 << 20, MAX_TITLE = 100 };

typedef struct {
    const char *path;
    char *folder, *kernels, *summary;
    int lock;
} store;

/* Reads the first bytes. A file that is missing is empty. */
static foil_status peek(const char *path, char start[sizeof TRACEFILE_MARK]) {
    memset(start, 0, sizeof TRACEFILE_MARK);
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOENT ? FOIL_OK : core_fail_on_file("write", path);
    if (!S_ISREG(status.st_mode))
        return core_fail(FOIL_ERROR_INVALID, "coverage needs a regular file, which '%s' is not",
                         path);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const bool is_read = file >= 0 && read(file, start, strlen(TRACEFILE_MARK)) >= 0;
    const foil_status result = is_read ? FOIL_OK : core_fail_on_file("read", path);
    if (file >= 0)
        close(file);
    return result;
}

static foil_status refuse_file(const char *path) {
    return core_fail(FOIL_ERROR_INVALID,
                     "'%s' holds something other than Foil's coverage; remove it, or name another "
                     "file",
                     path);
}

static foil_status check_file(const char *path, bool *is_empty) {
    char start[sizeof TRACEFILE_MARK];
    TRY(peek(path, start));
    *is_empty = !start[0];
    return *is_empty || strcmp(start, TRACEFILE_MARK) == 0 ? FOIL_OK : refuse_file(path);
}

static foil_status lock_store(store *self, const char *path) {
    *self = (store){path, text_format("%s" FOLDER_SUFFIX, path),
                    text_format("%s" FOLDER_SUFFIX "/kernels.jsonl", path),
                    text_format("%s.summary.txt", path), -1};
    if (!self->folder || !self->kernels || !self->summary)
        return core_out_of_memory();
    if (!file_make_directories(self->folder) ||
        (self->lock = open(self->folder, O_RDONLY | O_CLOEXEC)) < 0)
        return core_fail_on_file("write", self->folder);
    while (flock(self->lock, LOCK_EX) != 0)
        if (errno != EINTR)
            return core_fail_on_file("lock", self->folder);
    return FOIL_OK;
}

/* Removing the tracefile starts all the counts again. The store must be closed, even on failure. */
static foil_status open_store(store *self, const char *path) {
    *self = (store){.lock = -1};
    bool is_empty = false;
    TRY(check_file(path, &is_empty)); /* before anything is made beside it */
    TRY(lock_store(self, path));
    TRY(check_file(path, &is_empty));
    return !is_empty || file_remove_tree(self->kernels)
               ? FOIL_OK
               : core_fail_on_file("remove", self->kernels);
}

/* A child that was forked meanwhile shares the descriptor, so closing it is not enough. */
static void close_store(store *self) {
    if (self->lock >= 0) {
        flock(self->lock, LOCK_UN);
        close(self->lock);
    }
    free(self->folder);
    free(self->kernels);
    free(self->summary);
}

/* Finishing */

static foil_status read_or_empty(const char *path, char **text) {
    *text = file_exists(path) ? file_read(path, NULL) : strdup("");
    return *text ? FOIL_OK : core_fail_on_file("read", path);
}

static foil_status replace(const char *path, text_buffer *text) {
    if (text->failed)
        return core_out_of_memory();
    return file_write_atomic(path, text_string(text), text->length)
               ? FOIL_OK
               : core_fail_on_file("write", path);
}

static foil_status merge_records(const store *self, coverage_totals *totals) {
    char *old = NULL;
    TRY(read_or_empty(self->path, &old));
    coverage_counts counts = {0};
    text_buffer merged = {0};
    tracefile_read(old, &counts);
    *totals = tracefile_write(&counts, &merged);
    text_puts(&merged, counts.count ? "" : TRACEFILE_MARK);
    const foil_status status = replace(self->path, &merged);
    text_free(&merged);
    free(counts.items);
    free(old);
    return status;
}

static void put_line(text_buffer *text, const json_t *json) {
    char *line = json ? json_to_line(json, 0) : NULL;
    if (line)
        text_printf(text, "%s\n", line);
    text->failed |= !line;
    free(line);
}

static foil_status merge_kernels(const store *self, json_t *total) {
    char *old = NULL;
    TRY(read_or_empty(self->kernels, &old));
    text_buffer merged = {0};
    for (char *rest = old, *line; (line = strsep(&rest, "\n"));) {
        json_t *part = NULL;
        merged.failed |= !json_parse(line, strlen(line), 0, &part) || !summary_add(total, part);
        json_decref(part);
    }
    put_line(&merged, total);
    const foil_status status = replace(self->kernels, &merged);
    text_free(&merged);
    free(old);
    return status;
}

static foil_status merge_all(const store *self, json_t *kernels, text_buffer *summary) {
    coverage_totals totals;
    TRY(merge_records(self, &totals));
    TRY(merge_kernels(self, kernels));
    char *directory = path_directory(self->path);
    if (!directory)
        return core_out_of_memory();
    summary_write(kernels, &totals, directory, summary);
    free(directory);
    return replace(self->summary, summary);
}

static foil_status finish(const char *path, char **summary) {
    store self;
    json_t *kernels = json_object();
    text_buffer text = {0};
    foil_status status = open_store(&self, path);
    if (status == FOIL_OK)
        status = merge_all(&self, kernels, &text);
    if (status == FOIL_OK && summary)
        *summary = text_take(&text);
    text_free(&text);
    json_decref(kernels);
    close_store(&self);
    return status;
}

/* The files that this process has to finish */

typedef struct unfinished {
    struct unfinished *next;
    size_t bytes; /* that it has appended */
    char path[];
} unfinished;

static unfinished *unfinished_files;

static void forget_files(void) {
    for (unfinished *each; (each = unfinished_files); free(each))
        unfinished_files = each->next;
}

/* A file that has been removed stays so. */
static void finish_files(void) {
    for (const unfinished *each = unfinished_files; each; each = each->next)
        if (file_exists(each->path) && finish(each->path, NULL) != FOIL_OK)
            (void)fprintf(stderr, "foil: %s\n", foil_last_error());
    forget_files();
}

static core_shared guard = {CORE_SHARED, .in_child = forget_files, .at_exit = finish_files};

void coverage_store_finish_all(void) {
    core_shared_lock(&guard);
    finish_files();
    core_shared_unlock(&guard);
}

static foil_status note_appended(const char *path, size_t bytes) {
    core_shared_lock(&guard);
    unfinished *file = unfinished_files;
    while (file && strcmp(file->path, path) != 0)
        file = file->next;
    if (!file && (file = malloc(sizeof *file + strlen(path) + 1))) {
        *file = (unfinished){.next = unfinished_files};
        memcpy(file->path, path, strlen(path) + 1);
        unfinished_files = file;
    }
    if (file && (file->bytes += bytes) > BYTES_BETWEEN_MERGES)
        finish_files();
    const foil_status status = file ? FOIL_OK : core_out_of_memory();
    core_shared_unlock(&guard);
    return status;
}

/* Adding */

/* A full disk leaves no part of a record behind. */
static foil_status append(const char *path, const text_buffer *text) {
    if (text->failed)
        return core_out_of_memory();
    const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0)
        return core_fail_on_file("write", path);
    const off_t size = lseek(file, 0, SEEK_END);
    errno = ENOSPC;
    foil_status status = FOIL_OK;
    if (write(file, text_string(text), text->length) != (ssize_t)text->length) {
        status = core_fail_on_file("write", path);
        if (ftruncate(file, size) != 0)
            status = core_fail_on_file("restore", path);
    }
    close(file);
    return status;
}

foil_status coverage_store_add(const char *path, coverage_counts *counts, const json_t *kernels) {
    text_buffer records = {0}, line = {0};
    tracefile_write(counts, &records);
    text_puts(&records, counts->count ? "" : TRACEFILE_MARK);
    put_line(&line, kernels);
    store self;
    foil_status status = open_store(&self, path);
    if (status == FOIL_OK)
        status = append(path, &records);
    if (status == FOIL_OK)
        status = append(self.kernels, &line);
    close_store(&self);
    if (status == FOIL_OK)
        status = note_appended(path, records.length + line.length);
    text_free(&records);
    text_free(&line);
    return status;
}

foil_status coverage_store_source(const char *path, const char *title, const char *text,
                                  size_t size, char **saved) {
    char stem[MAX_TITLE + 1] = {0};
    for (size_t i = 0; i < MAX_TITLE && title[i] && strcmp(title + i, ".metal") != 0; i++)
        stem[i] = isalnum((unsigned char)title[i]) && title[i] > 0 ? title[i] : '_';
    *saved = text_format("%s" FOLDER_SUFFIX "/%s-%08" PRIx32 ".metal", path, stem,
                         (uint32_t)hash_bytes(text, size));
    if (!*saved)
        return core_out_of_memory();
    store self;
    foil_status status = open_store(&self, path);
    if (status == FOIL_OK && !file_exists(*saved) && !file_write_atomic(*saved, text, size))
        status = core_fail_on_file("write", *saved);
    close_store(&self);
    return status;
}

/* The public calls */

static foil_status make_absolute(const char *call, const char *path, char **absolute) {
    if (!path || !path[0])
        return core_fail(FOIL_ERROR_INVALID, "%s: coverage needs the name of a file", call);
    *absolute = path_absolute(path);
    return *absolute ? FOIL_OK : core_fail_on_file("write", path);
}

static foil_status begin(const char *path) {
    char start[sizeof TRACEFILE_MARK];
    TRY(peek(path, start));
    if (start[0] && !text_starts_with(start, "TN:") && !text_starts_with(start, "SF:"))
        return refuse_file(path);
    char *folder = text_format("%s" FOLDER_SUFFIX, path);
    const bool is_cleared =
        folder && file_remove_tree(folder) && (!start[0] || file_write_atomic(path, "", 0));
    free(folder);
    return is_cleared ? finish(path, NULL) : core_fail_on_file("write", path);
}

foil_status foil_coverage_begin(const char *path) {
    char *absolute = NULL;
    TRY(make_absolute(__func__, path, &absolute));
    const foil_status status = begin(absolute);
    free(absolute);
    return status;
}

foil_status foil_coverage_finish(const char *path, char **summary) {
    if (summary)
        *summary = NULL;
    char *absolute = NULL;
    TRY(make_absolute(__func__, path, &absolute));
    const foil_status status = finish(absolute, summary);
    free(absolute);
    return status;
}
