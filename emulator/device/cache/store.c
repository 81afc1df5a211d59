#include "emulator/device/cache/store.h"

#include "core/error.h"
#include "support/file.h"
#include "support/grow.h"
#include "support/number.h"
#include "support/path.h"
#include "support/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The user's directory may hold other things, so Foil touches only this one within it. */
#define STORE_NAME "foil-store-1"
/* Holds the bytes written since the last count, and is the lock for counting and trimming. */
#define TALLY_NAME ".tally"
#define DEFAULT_LIMIT ((int64_t)1 << 30)

typedef struct {
    char *name;
    int64_t bytes;
    struct timespec used;
} stored_file;

typedef struct {
    DIR *directory;
    stored_file *files;
    size_t count, capacity;
    int64_t bytes;
} listing;

/* Most entries are smaller than a disk's block. Counting whole blocks also bounds their number. */
static int64_t on_disk(int64_t bytes) {
    enum { BLOCK = 4096 };
    return (bytes + BLOCK - 1) / BLOCK * BLOCK;
}

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && value[0] ? value : NULL;
}

/* The cache holds machine code, so one in a public place must belong to the user alone. */
static char *private_directory_in_tmp(void) {
    char *path = text_format("/tmp/foil-cache-%lu", (unsigned long)geteuid());
    if (!path)
        return NULL;
    struct stat status;
    mkdir(path, S_IRWXU);
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
        !(status.st_mode & (S_IWGRP | S_IWOTH)))
        return path;
    free(path);
    return NULL;
}

static char *find_directory(void) {
    const char *chosen = variable("FOIL_CACHE_DIR");
    const char *caches = variable("XDG_CACHE_HOME");
    const char *home = variable("HOME");
    if (chosen)
        return path_absolute(chosen);
    if (caches && caches[0] == '/')
        return path_join(caches, "foil");
    if (home && home[0] == '/' && file_is_directory(home))
        return path_join(home, ".cache/foil");
    return private_directory_in_tmp();
}

char *cache_store_find(void) {
    char *directory = find_directory();
    char *store = directory ? path_join(directory, STORE_NAME) : NULL;
    free(directory);
    return store;
}

char *cache_store_make(void) {
    char *store = cache_store_find();
    if (store && file_make_directories(store) && access(store, W_OK | X_OK) == 0)
        return store;
    free(store);
    return NULL;
}

static bool get_limit(int64_t *limit) {
    const char *text = variable("FOIL_CACHE_LIMIT");
    *limit = DEFAULT_LIMIT;
    return !text || number_parse_bytes(text, limit);
}

foil_status cache_store_check_settings(void) {
    int64_t limit = 0;
    if (get_limit(&limit))
        return FOIL_OK;
    return core_fail(FOIL_ERROR_INVALID,
                     "FOIL_CACHE_LIMIT is '%s'; give bytes with an optional K, M or G, or 0 for "
                     "no limit",
                     variable("FOIL_CACHE_LIMIT"));
}

static void listing_free(listing *self) {
    for (size_t i = 0; i < self->count; i++)
        free(self->files[i].name);
    free(self->files);
    if (self->directory)
        closedir(self->directory);
}

/* A store that does not exist yet is empty. */
static bool listing_read(listing *self, const char *store) {
    self->directory = opendir(store);
    if (!self->directory)
        return errno == ENOENT || errno == ENOTDIR;
    for (const struct dirent *entry; (entry = readdir(self->directory));) {
        struct stat status;
        if (strcmp(entry->d_name, TALLY_NAME) == 0 ||
            fstatat(dirfd(self->directory), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            S_ISDIR(status.st_mode))
            continue;
        char *name =
            GROW(self->files, self->capacity, self->count + 1) ? strdup(entry->d_name) : NULL;
        if (!name)
            return false;
        self->files[self->count++] = (stored_file){name, on_disk(status.st_size), status.st_mtim};
        self->bytes += on_disk(status.st_size);
    }
    return true;
}

static int compare_by_use(const void *left, const void *right) {
    const struct timespec a = ((const stored_file *)left)->used;
    const struct timespec b = ((const stored_file *)right)->used;
    if (a.tv_sec != b.tv_sec)
        return a.tv_sec < b.tv_sec ? -1 : 1;
    return (a.tv_nsec > b.tv_nsec) - (a.tv_nsec < b.tv_nsec);
}

/* Gives false, with errno set, if a file would not go. */
static bool remove_oldest(listing *self, int64_t bytes_to_keep) {
    int error = 0;
    if (self->count > 0)
        qsort(self->files, self->count, sizeof *self->files, compare_by_use);
    for (size_t i = 0; i < self->count && (self->bytes > bytes_to_keep || !bytes_to_keep); i++)
        if (unlinkat(dirfd(self->directory), self->files[i].name, 0) == 0 || errno == ENOENT)
            self->bytes -= self->files[i].bytes;
        else
            error = errno;
    errno = error;
    return error == 0;
}

/* The store is counted again each time it has grown by a sixteenth of its limit, and left with
 * room for that much, so no running total needs to be right. */
void cache_store_grew(const char *store, int64_t bytes) {
    int64_t limit = 0;
    char *path = get_limit(&limit) && limit > 0 ? path_join(store, TALLY_NAME) : NULL;
    const int tally = path ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE) : -1;
    free(path);
    if (tally < 0)
        return;
    flock(tally, LOCK_EX);
    const int64_t step = limit / 16;
    int64_t growth = 0;
    if (pread(tally, &growth, sizeof growth, 0) != sizeof growth || growth < 0 || growth > step)
        growth = step;
    growth += on_disk(bytes);
    if (growth > step) {
        listing files = {0};
        if (listing_read(&files, store))
            remove_oldest(&files, limit - step);
        listing_free(&files);
        growth = 0;
    }
    /* If this fails, the next write finds no tally, and counts. */
    (void)!pwrite(tally, &growth, sizeof growth, 0);
    close(tally);
}

static foil_status list_store(listing *files, char **directory) {
    TRY(cache_store_check_settings());
    *directory = find_directory();
    char *store = *directory ? path_join(*directory, STORE_NAME) : NULL;
    if (!store)
        return core_fail(FOIL_ERROR_IO, "there is no place for a cache; set FOIL_CACHE_DIR");
    const bool listed = listing_read(files, store);
    const int error = errno;
    free(store);
    if (!listed)
        return core_fail(FOIL_ERROR_IO, "cannot read the cache in '%s': %s", *directory,
                         strerror(error));
    return FOIL_OK;
}

foil_status cache_store_get_info(foil_cache_info *info) {
    listing files = {0};
    char *directory = NULL;
    const foil_status status = list_store(&files, &directory);
    if (status == FOIL_OK) {
        *info = (foil_cache_info){
            .directory = directory, .entries = (int64_t)files.count, .bytes = files.bytes};
        get_limit(&info->limit);
    } else {
        free(directory);
    }
    listing_free(&files);
    return status;
}

foil_status cache_store_clear(void) {
    listing files = {0};
    char *directory = NULL;
    foil_status status = list_store(&files, &directory);
    if (status == FOIL_OK && !remove_oldest(&files, 0))
        status = core_fail(FOIL_ERROR_IO, "cannot clear the cache in '%s': %s", directory,
                           strerror(errno));
    free(directory);
    listing_free(&files);
    return status;
}
