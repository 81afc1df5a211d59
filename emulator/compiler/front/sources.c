#include "emulator/compiler/front/sources.h"

#include "emulator/compiler/front/limits.h"
#include "support/encoding.h"
#include "support/file.h"
#include "support/path.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { DEFAULT_VERSION = 410 };

static source_file *entry_for(sources *all, const char *path, bool *is_new) {
    job *work = all->work;
    const char *joined = job_own_string(work, path_join(all->directory, path));
    const char *absolute = job_own_string(work, path_normalize(joined));
    *is_new = false;
    for (source_file *file = all->files; file; file = file->next)
        if (strcmp(file->absolute, absolute) == 0)
            return file;
    *is_new = true;
    source_file *file = JOB_NEW(work, source_file, 1);
    *file = (source_file){.next = all->files, .absolute = absolute};
    all->files = file;
    return file;
}

static _Noreturn void refuse_size(job *work, const char *path) {
    job_fail(work, "compile", "%s: error: the file is larger than the limit of %d MiB", path,
             LIMIT_SOURCE_BYTES >> 20);
}

/* Only UTF-16 is decoded. Other bytes stay as they are, because they may spell a file's name. */
static void set_text(job *work, source_file *file, bytes raw) {
    file->text = raw;
    file->replaced = memchr(raw.data, '\0', raw.size) || text_starts_with(raw.data, "\xef\xbb\xbf");
    if (file->replaced)
        file->text.data =
            job_own_string(work, encoding_to_utf8(raw.data, raw.size, &file->text.size));
}

void sources_give(sources *all, const char *path, bytes text) {
    if (text.size > LIMIT_SOURCE_BYTES)
        refuse_size(all->work, path);
    bool is_new = false;
    source_file *file = entry_for(all, path, &is_new);
    set_text(all->work, file, text);
    file->given = file->replaced = true;
}

source_file *sources_find(sources *all, const char *path) {
    bool is_new = false;
    source_file *file = entry_for(all, path, &is_new);
    if (!is_new || all->isolated)
        return file;
    size_t size = 0;
    const char *joined = job_own_string(all->work, path_join(all->directory, path));
    struct stat status;
    /* Only the main file may be a pipe: any other could be this process's own input. */
    if (path != all->path && (stat(joined, &status) != 0 || !S_ISREG(status.st_mode)))
        return file;
    char *raw = file_read_at_most(joined, LIMIT_SOURCE_BYTES, &size);
    if (raw)
        set_text(all->work, file, (bytes){job_own_string(all->work, raw), size});
    else if (errno == EFBIG)
        refuse_size(all->work, path);
    return file;
}

/* Not JSON, which cannot hold a name that is not UTF-8. */
static void put_yaml_string(text_buffer *text, const char *string) {
    text_putc(text, '"');
    for (; *string; string++)
        if (*string == '"' || *string == '\\' || (unsigned char)*string < ' ')
            text_printf(text, "\\x%02x", *string);
        else
            text_putc(text, *string);
    text_putc(text, '"');
}

const char *sources_overlay(sources *all) {
    job *work = all->work;
    text_buffer *text = job_text(work);
    text_printf(text, "{version: 0, use-external-names: false, fallthrough: %s, roots: [\n",
                all->isolated ? "false" : "true");
    const char *empty = job_scratch(work, "empty");
    job_write(work, empty, (bytes){"", 0});
    int count = 0;
    for (const source_file *file = all->files; file; file = file->next) {
        if (!file->replaced)
            continue;
        const char *copy = empty;
        if (file->text.size > 0) {
            copy = job_scratch(work, JOB_FORMAT(work, "source-%d", count++));
            job_write(work, copy, file->text);
        }
        text_puts(text, "{type: file, name: ");
        put_yaml_string(text, file->absolute);
        text_puts(text, ", external-contents: ");
        put_yaml_string(text, copy);
        text_puts(text, "},\n");
    }
    text_puts(text, "]}\n");
    const char *path = job_scratch(work, "overlay");
    job_write(work, path, job_text_bytes(work, text));
    return path;
}

static const char *required(job *work, const json_t *object, const char *key) {
    const char *string = job_bytes_from_json(work, json_object_get(object, key)).data;
    if (!string)
        job_fail(work, "request", "the request lacks \"%s\"", key);
    return string;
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
        const char *macro =
            JOB_FORMAT(work, "%s=%s", required(work, item, "name"), required(work, item, "value"));
        string_list_add(work, &all->macros, macro, NULL);
    }
    json_array_foreach(json_object_get(request, "include_dirs"), i, item) {
        string_list_add(work, &all->include_dirs, job_bytes_from_json(work, item).data, NULL);
    }
    all->isolated = json_is_true(json_object_get(request, "isolated"));
    all->version = (int)json_integer_value(json_object_get(request, "language_version"));
    if (all->version == 0)
        all->version = DEFAULT_VERSION;
    all->fast_math = !has_mode(request, "math_mode", "safe");
    all->fast_functions = !has_mode(request, "math_functions", "precise");
}

sources *sources_from_request(job *work, const json_t *request) {
    sources *all = JOB_NEW(work, sources, 1);
    all->work = work;
    all->path = required(work, request, "path");
    const char *directory = job_bytes_from_json(work, json_object_get(request, "directory")).data;
    all->directory = job_own_string(work, path_absolute(directory ? directory : "."));
    if (!file_is_directory(all->directory))
        all->directory = job_scratch(work, "");
    read_options(all, request);

    size_t i = 0;
    json_t *item = NULL;
    json_array_foreach(json_object_get(request, "files"), i, item) {
        required(work, item, "text");
        sources_give(all, required(work, item, "path"),
                     job_bytes_from_json(work, json_object_get(item, "text")));
    }
    const bytes source = job_bytes_from_json(work, json_object_get(request, "source"));
    if (source.data)
        sources_give(all, all->path, source);
    errno = ENOENT;
    source_file *main_file = sources_find(all, all->path);
    if (!main_file->text.data)
        job_fail(work, "environment", "cannot read '%s': %s", all->path, strerror(errno));
    main_file->replaced = true; /* a pipe can be read only once */
    return all;
}
