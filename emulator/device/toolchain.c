#include "emulator/device/toolchain.h"

#include "core/error.h"
#include "install_dirs.h"
#include "support/file.h"
#include "support/path.h"
#include "support/text.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* In a build tree, make writes the source tree's path here. */
#define SOURCE_MARKER "emulator/device/source-directory"

enum { BUILD_TREE_DEPTH = 4 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static toolchain found;
static bool is_found;

const char *toolchain_clang(void) {
    const char *chosen = getenv("FOIL_CLANG");
    return chosen && chosen[0] ? chosen : FOIL_CLANG;
}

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
                      join(found.builder, top, "/", "emulator/device/builder/foil-builder");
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

/* clang is too large to read at each start. Packages give it the same time on every machine. */
static void hash_clang(hash128 *hash) {
    struct stat status = {0};
    stat(toolchain_clang(), &status);
    const int64_t stamp[] = {status.st_size, status.st_mtime};
    hash_add_string(hash, toolchain_clang());
    hash_add(hash, stamp, sizeof stamp);
}

static foil_status identify(void) {
    hash128 hash = {0};
    hash_add_string(&hash, PACKAGE_VERSION);
    hash_add_string(&hash, found.data); /* compiled libraries hold the standard library's path */
    hash_clang(&hash);
    foil_status status = hash_file(&hash, found.compiler);
    if (status == FOIL_OK)
        status = hash_tree(&hash, found.data, "stdlib");
    if (status == FOIL_OK)
        status = hash_tree(&hash, found.data, "runtime");
    found.identity = hash;
    return status;
}

foil_status toolchain_get(const toolchain **tools) {
    foil_status status = FOIL_OK;
    pthread_mutex_lock(&lock);
    if (!is_found) {
        status = locate();
        if (status == FOIL_OK)
            status = identify();
        is_found = status == FOIL_OK;
    }
    pthread_mutex_unlock(&lock);
    *tools = &found;
    return status;
}
