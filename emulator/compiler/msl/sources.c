#include "emulator/compiler/msl/sources.h"

#include "emulator/compiler/base/limits.h"
#include "support/encoding.h"
#include "support/file.h"
#include "support/hash.h"
#include "support/json.h"
#include "support/path.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { DEFAULT_VERSION = 410 };

struct source_file {
    source_file *next;
    const char *absolute;
    bytes text; /* NULL data if there is no such file */
    uint64_t identity;
    bool is_given; /* by the request, so the disk has no say */
    bool is_noted; /* in the lists of what was opened */
};

static source_file *entry_for(sources *all, const char *path) {
    job *work = all->work;
    const char *joined = job_own_string(work, path_join(all->directory, path));
    const char *absolute = job_own_string(work, path_normalize(joined));
    for (source_file *file = all->files; file; file = file->next)
        if (strcmp(file->absolute, absolute) == 0)
            return file;
    source_file *file = JOB_NEW(work, source_file, 1);
    *file = (source_file){.next = all->files, .absolute = absolute, .identity = (uintptr_t)file};
    all->files = file;
    return file;
}

static void refuse_size(sources *all, const char *path) {
    all->refusal = JOB_FORMAT(all->work, "%s: error: the file is larger than the limit of %d MiB",
                              path, LIMIT_SOURCE_BYTES >> 20);
}

/* Only what has a byte-order mark is decoded. Other bytes may spell a file's name. */
static void set_text(sources *all, const char *path, source_file *file, bytes raw) {
    file->text = raw;
    if (raw.size > LIMIT_SOURCE_BYTES)
        refuse_size(all, path);
    else if (encoding_find_mark(raw.data, raw.size).size > 0)
        file->text.data =
            job_own_string(all->work, encoding_to_utf8(raw.data, raw.size, &file->text.size));
    else if (memchr(raw.data, '\0', raw.size))
        all->refusal = JOB_FORMAT(all->work,
                                  "%s: error: the file has NUL bytes; if it is UTF-16, save it "
                                  "with a byte-order mark, or as UTF-8",
                                  path);
}

static void give(sources *all, const char *path, bytes text) {
    source_file *file = entry_for(all, path);
    set_text(all, path, file, text);
    file->is_given = true;
}

/* Only the main file may be a pipe: any other could be this process's own input. */
static void read_from_disk(sources *all, const char *path, source_file *file, bool is_main) {
    const char *joined = job_own_string(all->work, path_join(all->directory, path));
    struct stat status;
    if (stat(joined, &status) != 0 || (!is_main && !S_ISREG(status.st_mode)))
        return;
    /* `#pragma once` must know a file by any of its names. */
    const uint64_t inode[] = {status.st_dev, status.st_ino};
    const uint64_t identity = hash_bytes(inode, sizeof inode);
    for (const source_file *other = all->files; other; other = other->next)
        all->has_aliases |= other->identity == identity;
    file->identity = identity;
    size_t size = 0;
    char *raw = file_read_at_most(joined, LIMIT_SOURCE_BYTES, &size);
    if (raw)
        set_text(all, path, file, (bytes){job_own_string(all->work, raw), size});
    else if (errno == EFBIG)
        refuse_size(all, path);
}

static source_file *find(sources *all, const char *path, bool is_main) {
    while (text_starts_with(path, "./"))
        path += 2;
    source_file *file = entry_for(all, path);
    if (file->is_noted)
        return file;
    file->is_noted = true;
    path = JOB_FORMAT(all->work, "%s", path);
    if (!file->is_given && !all->isolated) {
        read_from_disk(all, path, file, is_main);
        string_list_add(all->work, file->text.data ? &all->read : &all->missed, path, NULL);
    }
    if (file->text.data && !is_main)
        string_list_add(all->work, &all->included, path, NULL);
    return file;
}

clang_file sources_open(sources *all, const char *path) {
    const source_file *file = find(all, path, false);
    return all->refusal ? (clang_file){0}
                        : (clang_file){file->text.data, file->text.size, file->identity, false};
}

json_t *sources_snapshot(const sources *all, const json_t *request) {
    json_t *files = json_array();
    for (const source_file *file = all->files; file; file = file->next)
        if (file->text.data && file->is_noted)
            json_array_append_new(
                files, json_pack("{s:o, s:o}", "path", json_from_text(file->absolute), "text",
                                 json_from_bytes(file->text.data, file->text.size)));
    json_t *copy = json_copy((json_t *)request);
    json_object_del(copy, "source");
    json_object_del(copy, "output");
    json_object_update_new(copy, json_pack("{s:o, s:o, s:b}", "files", files, "directory",
                                           json_from_text(all->directory), "isolated", true));
    return copy;
}

static bool has_mode(const json_t *request, const char *key, const char *mode) {
    const char *given = json_string_value(json_object_get(request, key));
    return given && strcmp(given, mode) == 0;
}

static void read_options(sources *all, const json_t *request) {
    job *work = all->work;
    size_t i = 0;
    json_t *item = NULL;
    json_array_foreach(json_object_get(request, "macros"), i, item) {
        const char *macro = JOB_FORMAT(work, "%s=%s", job_required(work, item, "name"),
                                       job_required(work, item, "value"));
        string_list_add(work, &all->macros, macro, NULL);
    }
    json_array_foreach(json_object_get(request, "include_dirs"), i, item) {
        string_list_add(work, &all->include_dirs, job_bytes_from_json(work, item).data, NULL);
    }
    all->isolated = json_is_true(json_object_get(request, "isolated"));
    all->describes_variables = json_is_true(json_object_get(request, "variables"));
    const int version = (int)json_integer_at(request, "language_version");
    all->rules = (clang_rules){.version = version ? version : DEFAULT_VERSION,
                               .is_stored = json_is_true(json_object_get(request, "stored")),
                               .is_strict = json_is_true(json_object_get(request, "strict"))};
    if (all->rules.is_stored)
        all->broken_functions = job_own_json(work, json_object());
    all->fast_math = !has_mode(request, "math_mode", "safe");
    all->relaxed_math = has_mode(request, "math_mode", "relaxed");
    all->fast_functions = !has_mode(request, "math_functions", "precise");
}

sources *sources_from_request(job *work, const json_t *request) {
    sources *all = JOB_NEW(work, sources, 1);
    all->work = work;
    all->path = job_required(work, request, "path");
    const char *directory = job_bytes_from_json(work, json_object_get(request, "directory")).data;
    all->directory = job_own_string(work, path_absolute(directory ? directory : "."));
    read_options(all, request);

    size_t i = 0;
    json_t *item = NULL;
    json_array_foreach(json_object_get(request, "files"), i, item) {
        job_required(work, item, "text");
        give(all, job_required(work, item, "path"),
             job_bytes_from_json(work, json_object_get(item, "text")));
    }
    const bytes source = job_bytes_from_json(work, json_object_get(request, "source"));
    if (source.data)
        give(all, all->path, source);
    errno = ENOENT;
    const source_file *main_file = find(all, all->path, true);
    if (all->refusal)
        job_fail(work, "compile", "%s", all->refusal);
    if (!main_file->text.data)
        job_fail(work, "environment", "cannot read '%s': %s", all->path, strerror(errno));
    return all;
}
