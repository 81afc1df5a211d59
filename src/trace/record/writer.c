/* Two locks order the writers. Each holds a shared one on the data folder, which tells a newcomer
 * that the trace is still being recorded. An exclusive one on the log covers each append. */
#include "trace/record/writer.h"

#include "core/process.h"
#include "support/file.h"
#include "support/json.h"
#include "support/path.h"
#include "support/text.h"
#include "trace/format/format.h"
#include "trace/record/run_identity.h"

#include <foil/trace.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEADER_SIZE = 256 };

struct trace_writer {
    trace_store store;
    int log;
    unsigned
        fork_depth; /* a forked child shares the parent's locks, so it needs a writer of its own */
    pthread_mutex_t lock;
    json_t *open_devices; /* their names are its keys; guarded by writers_lock */
    trace_writer *next;
};

static void end_open_devices(void);
static core_shared writers_lock = {CORE_SHARED, .at_exit = end_open_devices};
static trace_writer *writers;

static foil_status cannot_record(const char *directory) {
    return core_fail(FOIL_ERROR_IO, "cannot record into %s: %s", directory, strerror(errno));
}

static bool lock_file(int file, int operation) {
    while (flock(file, operation) != 0)
        if (errno != EINTR)
            return false;
    return true;
}

/* Where the last whole line ends. A writer that was killed may have left part of one after it. */
static off_t end_of_whole_lines(int log) {
    off_t end = lseek(log, 0, SEEK_END);
    char last = 0;
    while (end > 0 && pread(log, &last, 1, end - 1) == 1 && last != '\n')
        end--;
    return end;
}

static bool append_line(int log, const char *line, size_t length) {
    off_t end = end_of_whole_lines(log);
    if (end != lseek(log, 0, SEEK_END) && ftruncate(log, end) != 0)
        return false;
    while (length) {
        const ssize_t written = pwrite(log, line, length, end);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            line += written;
            length -= (size_t)written;
            end += written;
        }
    }
    return true;
}

foil_status writer_append(trace_writer *writer, json_t *record) {
    char *line = record ? json_to_line(record, 0) : NULL;
    json_decref(record);
    if (!line)
        return core_out_of_memory();
    const size_t length = strlen(line);
    line[length] = '\n';

    foil_status status = FOIL_OK;
    pthread_mutex_lock(&writer->lock);
    if (length >= TRACE_MAX_LINE)
        status = core_fail(FOIL_ERROR_UNSUPPORTED,
                           "cannot record into %s: a command takes more than %d MiB to describe",
                           writer->store.trace, TRACE_MAX_LINE >> 20);
    else if (!lock_file(writer->log, LOCK_EX) || !append_line(writer->log, line, length + 1))
        status = cannot_record(writer->store.trace);
    lock_file(writer->log, LOCK_UN);
    pthread_mutex_unlock(&writer->lock);
    free(line);
    return status;
}

const trace_store *writer_store(const trace_writer *writer) {
    return &writer->store;
}

static bool is_empty(const char *directory) {
    DIR *listing = opendir(directory);
    bool empty = listing != NULL;
    for (const struct dirent *entry; empty && (entry = readdir(listing));)
        empty = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0;
    if (listing)
        closedir(listing);
    return empty;
}

static bool open_files(trace_writer *self, int root, int log_flags) {
    self->log = openat(root, TRACE_LOG, O_RDWR | O_NOFOLLOW | O_CLOEXEC | log_flags, 0666);
    self->store.folder = openat(root, TRACE_DATA, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    return self->log >= 0 && self->store.folder >= 0;
}

static foil_status start(trace_writer *self, int root) {
    if (mkdirat(root, TRACE_DATA, 0777) != 0 || !open_files(self, root, O_CREAT | O_EXCL))
        return cannot_record(self->store.trace);
    return writer_append(self, json_pack("{s:s, s:i, s:s, s:s}", "format", TRACE_FORMAT, "version",
                                         TRACE_VERSION, "foil", foil_version(), "run",
                                         run_identity().text));
}

static bool started_by_this_run(int log) {
    char header[HEADER_SIZE] = "";
    const run_name run = run_identity();
    return run.text[0] && pread(log, header, sizeof header - 1, 0) > 0 && strstr(header, run.text);
}

static foil_status start_or_join(trace_writer *self, int root, bool may_join) {
    const char *directory = self->store.trace;
    if (is_empty(directory))
        return start(self, root);
    if (faccessat(root, TRACE_LOG, F_OK, 0) != 0)
        return core_fail(FOIL_ERROR_INVALID, "cannot record into %s: it is not empty", directory);
    if (may_join && open_files(self, root, 0) &&
        (!lock_file(self->store.folder, LOCK_EX | LOCK_NB) || started_by_this_run(self->log)))
        return FOIL_OK;
    return core_fail(FOIL_ERROR_INVALID,
                     "%s already holds a trace, which recording never overwrites; remove it or "
                     "name another directory%s",
                     directory,
                     may_join ? " (`foil exec --record` puts several programs in one trace)" : "");
}

/* A lock on the directory keeps out other processes until the trace has its header. */
static foil_status set_up(trace_writer *self, bool may_join) {
    const char *directory = self->store.trace;
    const int root =
        file_make_directories(directory) ? open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (root < 0)
        return cannot_record(directory);
    foil_status status =
        lock_file(root, LOCK_EX) ? start_or_join(self, root, may_join) : cannot_record(directory);
    if (status == FOIL_OK && !lock_file(self->store.folder, LOCK_SH))
        status = cannot_record(directory);
    if (status != FOIL_OK && self->log >= 0)
        close(self->log);
    if (status != FOIL_OK && self->store.folder >= 0)
        close(self->store.folder);
    lock_file(root, LOCK_UN);
    close(root);
    return status;
}

static trace_writer *find_writer(const char *directory) {
    for (trace_writer *writer = writers; writer; writer = writer->next) {
        struct stat facts;
        if (writer->fork_depth == core_fork_depth() &&
            strcmp(writer->store.trace, directory) == 0 && fstat(writer->log, &facts) == 0 &&
            facts.st_nlink > 0)
            return writer;
    }
    return NULL;
}

static foil_status open_writer(const char *directory, bool may_join, trace_writer **writer) {
    char *path = path_absolute(directory);
    trace_writer *fresh = malloc(sizeof *fresh);
    foil_status status = path && fresh ? FOIL_OK : core_out_of_memory();
    core_shared_lock(&writers_lock);
    *writer = status == FOIL_OK && may_join ? find_writer(path) : NULL;
    if (status == FOIL_OK && !*writer) {
        *fresh = (trace_writer){{path, -1}, -1,     core_fork_depth(), PTHREAD_MUTEX_INITIALIZER,
                                NULL,       writers};
        status = set_up(fresh, may_join);
        if (status == FOIL_OK)
            *writer = writers = fresh;
    }
    core_shared_unlock(&writers_lock);
    if (!fresh || *writer != fresh) {
        free(path);
        free(fresh);
    }
    return status;
}

foil_status writer_open(const char *directory, trace_writer **writer) {
    return open_writer(directory, true, writer);
}

foil_status foil_recording_begin(const char *directory) {
    if (!directory || !*directory)
        return core_fail(FOIL_ERROR_INVALID, "recording needs the name of a directory");
    trace_writer *writer = NULL;
    return open_writer(directory, false, &writer);
}

static foil_status append_end(trace_writer *writer, const char *device) {
    return writer_append(writer, json_pack("{s:s, s:s*}", "op", "end", "device", device));
}

foil_status foil_recording_end(const char *directory) {
    if (!directory)
        return core_null(__func__, "the directory");
    char *path = path_absolute(directory);
    if (!path)
        return core_out_of_memory();
    core_shared_lock(&writers_lock);
    trace_writer *writer = find_writer(path);
    core_shared_unlock(&writers_lock);
    free(path);
    if (!writer)
        return core_fail(FOIL_ERROR_INVALID, "this process is not recording into %s", directory);
    return append_end(writer, NULL);
}

foil_status writer_begin_device(trace_writer *writer, const char *name) {
    core_shared_lock(&writers_lock);
    if (!writer->open_devices)
        writer->open_devices = json_object();
    const bool is_added = json_object_set_new(writer->open_devices, name, json_true()) == 0;
    core_shared_unlock(&writers_lock);
    return is_added ? FOIL_OK : core_out_of_memory();
}

void writer_end_device(trace_writer *writer, const char *name, bool is_whole) {
    core_shared_lock(&writers_lock);
    const bool was_open = json_object_del(writer->open_devices, name) == 0;
    core_shared_unlock(&writers_lock);
    if (was_open && is_whole)
        append_end(writer, name);
}

/* Few programs close their device. */
static void end_open_devices(void) {
    for (trace_writer *writer = writers; writer; writer = writer->next) {
        const char *name = NULL;
        json_t *unused = NULL;
        if (writer->fork_depth != core_fork_depth())
            continue;
        json_object_foreach(writer->open_devices, name, unused) {
            append_end(writer, name);
        }
        json_object_clear(writer->open_devices);
    }
}
