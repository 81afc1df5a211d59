#include "emulator/device/helpers/toolchain.h"

#include "core/error.h"
#include "core/process.h"
#include "emulator/device/cache/cache.h"
#include "emulator/device/helpers/process.h"
#include "install_dirs.h"
#include "support/file.h"
#include "support/path.h"
#include "support/text.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* In a build tree, make writes the source tree's path here. */
#define SOURCE_MARKER "emulator/device/source-directory"

enum { BUILD_TREE_DEPTH = 4 };

static core_shared guard = {CORE_SHARED};
static toolchain found;
static bool is_found;

static bool join(char path[PATH_MAX], const char *first, const char *second, const char *third) {
    return snprintf(path, PATH_MAX, "%s%s%s", first, second, third) < PATH_MAX;
}

/* The length of the directory that the installed library, programs and data share. */
static size_t prefix_length(void) {
    static const char *const others[] = {FOIL_PKGLIBEXECDIR, FOIL_PKGDATADIR};
    static const char libraries[] = FOIL_LIBDIR;
    size_t length = strlen(libraries);
    for (int i = 0; i < FOIL_COUNT(others); i++)
        while (length > 0 && (strncmp(libraries, others[i], length) != 0 ||
                              libraries[length] != '/' || others[i][length] != '/'))
            length--;
    return length;
}

static bool find_under_prefix(const char *prefix) {
    const size_t skip = prefix_length();
    return join(found.compiler, prefix, &FOIL_PKGLIBEXECDIR[skip], "/foil-mslc") &&
           join(found.builder, prefix, &FOIL_PKGLIBEXECDIR[skip], "/foil-builder") &&
           join(found.data, prefix, &FOIL_PKGDATADIR[skip], "") && file_exists(found.compiler);
}

static bool find_in_build_tree(const char *top) {
    char marker[PATH_MAX];
    char *sources = join(marker, top, "/", SOURCE_MARKER) ? file_read(marker, NULL) : NULL;
    const bool fits = sources && join(found.data, sources, "/", "emulator") &&
                      join(found.compiler, top, "/", "emulator/compiler/foil-mslc") &&
                      join(found.builder, top, "/", "emulator/device/pocl/foil-builder");
    free(sources);
    return fits;
}

/* Cuts `path`, which names this code's own file, back to each directory above it. */
static bool find_near(char *path) {
    for (int depth = 0; depth < BUILD_TREE_DEPTH; depth++) {
        char *slash = strrchr(path, '/');
        if (!slash)
            break;
        *slash = '\0';
        if (find_under_prefix(path) || find_in_build_tree(path))
            return true;
    }
    return false;
}

static foil_status locate(void) {
    char *code = path_of_code(&found);
    char *prefix = strndup(FOIL_LIBDIR, prefix_length());
    foil_status status = FOIL_OK;
    if (!prefix || (!code && errno == ENOMEM))
        status = core_out_of_memory();
    else if (!(code && find_near(code)) && !find_under_prefix(prefix))
        status = core_fail(FOIL_ERROR_UNAVAILABLE, "'%s' is missing; install Foil again",
                           found.compiler);
    free(prefix);
    free(code);
    return status;
}

static foil_status fail_to_read(const char *path) {
    if (errno == ENOMEM)
        return core_out_of_memory();
    return core_fail(FOIL_ERROR_UNAVAILABLE, "cannot read '%s': %s; install Foil again", path,
                     strerror(errno));
}

static foil_status hash_file(hash128 *hash, const char *path) {
    size_t size = 0;
    char *contents = file_read(path, &size);
    if (!contents)
        return fail_to_read(path);
    hash_add_string(hash, path_name(path));
    hash_add(hash, contents, size);
    free(contents);
    return FOIL_OK;
}

/* A build inside the source tree leaves host code beside the files that kernels are made from. */
static int is_kernel_data(const struct dirent *entry) {
    static const char *const host_files[] = {".c", ".o", ".lo", ".inc"};
    for (int i = 0; i < FOIL_COUNT(host_files); i++)
        if (text_ends_with(entry->d_name, host_files[i]))
            return 0;
    return entry->d_name[0] != '.';
}

static int compare_names(const struct dirent **left, const struct dirent **right) {
    return strcmp((*left)->d_name, (*right)->d_name);
}

static foil_status hash_tree(hash128 *hash, const char *parent, const char *name) {
    char path[PATH_MAX];
    join(path, parent, "/", name);
    if (!file_is_directory(path))
        return hash_file(hash, path);
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, is_kernel_data, compare_names);
    foil_status status = count < 0 ? fail_to_read(path) : FOIL_OK;
    for (int i = 0; i < count; i++) {
        if (status == FOIL_OK)
            status = hash_tree(hash, path, entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
    return status;
}

/* What `ldd` would print for the compiler, for free(). It is cached, so that a warm run starts no
 * process. */
static foil_status list_libraries(hash128 key, char **listing) {
    size_t size = 0;
    hash_add_string(&key, getenv("LD_LIBRARY_PATH"));
    *listing = cache_read(key, &size);
    if (*listing)
        return FOIL_OK;
    process loader;
    text_buffer output = {0};
    TRY(process_start(&loader, (const char *const[]){found.compiler, NULL},
                      "LD_TRACE_LOADED_OBJECTS=1"));
    process_read_all(&loader, &output);
    process_stop(&loader);
    *listing = text_take(&output);
    if (!*listing)
        return core_out_of_memory();
    if (!strstr(*listing, "not found"))
        cache_write(key, *listing, strlen(*listing));
    return FOIL_OK;
}

/* clang's libraries are too large to read at each start. Packages give a file the same time on
 * every machine. Each line that counts is "NAME => PATH (ADDRESS)". */
static foil_status hash_libraries(hash128 *hash) {
    char *listing = NULL;
    TRY(list_libraries(*hash, &listing));
    char *rest = NULL;
    for (char *line = strtok_r(listing, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        const char *arrow = strstr(line, "=> ");
        char *address = strstr(line, " (0x");
        if (!arrow || !address)
            continue;
        *address = '\0';
        struct stat status = {0};
        stat(arrow + strlen("=> "), &status);
        const int64_t stamp[] = {status.st_size, status.st_mtime};
        hash_add(hash, stamp, sizeof stamp);
    }
    free(listing);
    return FOIL_OK;
}

static foil_status identify(void) {
    hash128 *hash = &found.identity;
    *hash = (hash128){0};
    hash_add_string(hash, PACKAGE_VERSION);
    hash_add_string(hash, found.data); /* compiled libraries hold the standard library's path */
    TRY(hash_file(hash, found.compiler));
    TRY(hash_libraries(hash));
    TRY(hash_tree(hash, found.data, "stdlib"));
    return hash_tree(hash, found.data, "runtime");
}

static foil_status find(void) {
    TRY(locate());
    TRY(identify());
    is_found = true;
    return FOIL_OK;
}

foil_status toolchain_get(const toolchain **tools) {
    core_shared_lock(&guard);
    const foil_status status = is_found ? FOIL_OK : find();
    core_shared_unlock(&guard);
    *tools = &found;
    return status;
}
