/* A cache file holds the macros and the precompiled header. A process checks it and works from
 * a copy, so a file that is damaged or removed costs only time. */
#include "emulator/compiler/front/standard_library.h"

#include "emulator/compiler/front/clang.h"
#include "emulator/compiler/front/compile.h"
#include "emulator/compiler/front/lexer.h"
#include "emulator/compiler/front/preprocess.h"
#include "emulator/compiler/front/rewrite.h"
#include "emulator/compiler/front/sealed.h"
#include "support/file.h"
#include "support/hash.h"

#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static void hash_program(hash128 *key, const char *path) {
    struct stat status = {0};
    stat(path, &status);
    const int64_t identity[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    hash_add(key, identity, sizeof identity);
}

static void release_glob(void *found) {
    globfree(found);
}

static void hash_sources(job *work, hash128 *key, const char *directory) {
    text_buffer *escaped = job_text(work);
    for (const char *at = directory; *at; at++)
        text_printf(escaped, "%s%c", *at == '/' ? "" : "\\", *at);
    glob_t *found = job_own(work, JOB_NEW(work, glob_t, 1), release_glob);
    if (glob(JOB_FORMAT(work, "%s/{metal_*,foil_internal/*.h}", text_string(escaped)), GLOB_BRACE,
             NULL, found) != 0)
        job_fail(work, "environment", "the standard library is missing from '%s'", directory);
    for (size_t i = 0; i < found->gl_pathc; i++) {
        const bytes contents = job_read(work, found->gl_pathv[i]);
        hash_add(key, contents.data, contents.size);
    }
}

static const char *name_for(job *work, const char *directory, const string_list *arguments) {
    hash128 key = {0};
    hash_program(&key, "/proc/self/exe");
    hash_program(&key, clang_program());
    hash_add_string(&key, clang_program());
    for (size_t i = 0; i < arguments->count; i++)
        hash_add_string(&key, arguments->items[i]);
    hash_sources(work, &key, directory);
    char digits[HASH_HEX_SIZE];
    hash_to_hex(key, digits);
    return JOB_FORMAT(work, "stdlib-%s", digits);
}

/* The definitions that the library's own files leave in force, less its private ones. */
static bytes public_macros(job *work, const char *output) {
    text_buffer *macros = job_text(work);
    line_marker marker = {.file = "<built-in>"};
    for (const char *line = output; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        preprocess_read_marker(work, line, &marker);
        if (*marker.file == '<' ||
            (!text_starts_with(line, "#define ") && !text_starts_with(line, "#undef ")))
            continue;
        const char *name = strchr(line, ' ') + 1;
        if (!text_starts_with(name + strspn(name, "_"), "FOIL_"))
            text_printf(macros, "%.*s\n", (int)strcspn(line, "\n"), line);
    }
    return job_text_bytes(work, macros);
}

static sealed_parts build(const sources *all, const char *directory, string_list arguments) {
    job *work = all->work;
    string_list_add(work, &arguments, "-std=c++17", "-dD", "-I", ".", "metal_stdlib", NULL);
    const clang_result text = clang_run(work, directory, &arguments);
    if (!text.succeeded)
        diagnostics_fail_with(work, "", text.messages);
    rewritten source = rewrite(tokens_read(work, NULL, text.output), all->version);
    string_list output = {0};
    string_list_add(work, &output, "-emit-pch", "-fpch-instantiate-templates", "-fno-pch-timestamp",
                    "-fmodules-embed-all-files", "-o", "new.pch", NULL);
    diagnostic_list messages;
    if (!compile_as_file(&source.tokens, "stdlib.clcpp", &output, &messages))
        job_fail(work, "environment", "the standard library does not compile:\n%s",
                 diagnostics_format(&source.tokens, messages));

    /* The header holds a copy, and clang would compare that with a later build's. */
    unlink(job_scratch(work, "stdlib.clcpp"));
    return (sealed_parts){.first = public_macros(work, text.output.data),
                          .second = job_read(work, job_scratch(work, "new.pch"))};
}

static bool read_cached(job *work, const char *path, sealed_parts *parts) {
    size_t size = 0;
    char *data = file_read(path, &size);
    return data && sealed_open((bytes){job_own_string(work, data), size}, parts);
}

static void release_lock(void *descriptor) {
    if (*(int *)descriptor >= 0)
        close(*(int *)descriptor);
    *(int *)descriptor = -1;
}

/* Processes that start together wait for the first one's result. */
static sealed_parts read_or_build(const sources *all, const char *name, const char *directory,
                                  string_list arguments) {
    job *work = all->work;
    const char *cache = work->setup->cache;
    if (!cache)
        return build(all, directory, arguments);
    const char *path = JOB_FORMAT(work, "%s/%s", cache, name);
    sealed_parts parts;
    if (read_cached(work, path, &parts))
        return parts;
    int *lock = JOB_NEW(work, int, 1);
    *lock = open(JOB_FORMAT(work, "%s/stdlib-lock", cache), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    job_own(work, lock, release_lock);
    enum { PAUSE_MICROSECONDS = 10000, MAX_PAUSES = 2000 };
    for (int i = 0; *lock >= 0 && i < MAX_PAUSES && flock(*lock, LOCK_EX | LOCK_NB) != 0; i++)
        usleep(PAUSE_MICROSECONDS);
    if (!read_cached(work, path, &parts)) {
        parts = build(all, directory, arguments);
        const bytes file = sealed_make(work, parts.first, parts.second);
        file_write_atomic(path, file.data, file.size);
    }
    release_lock(lock);
    return parts;
}

standard_library standard_library_get(const sources *all) {
    job *work = all->work;
    const char *directory = JOB_FORMAT(work, "%s/stdlib", work->setup->data);
    const string_list arguments = preprocess_arguments(all);
    const char *name = name_for(work, directory, &arguments);
    const char *macros_path = job_scratch(work, JOB_FORMAT(work, "%s.macros", name));
    if (!file_exists(macros_path)) {
        const sealed_parts parts = read_or_build(all, name, directory, arguments);
        job_write(work, job_scratch(work, name), parts.second);
        job_write(work, macros_path, parts.first);
    }
    return (standard_library){name, job_read(work, macros_path)};
}
