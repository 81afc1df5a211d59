#include "support/file.h"

#include "support/grow.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void free_keeping_errno(void *memory) {
    int cause = errno;
    free(memory);
    errno = cause;
}

static char *read_all(int descriptor, size_t limit, size_t *size) {
    struct stat facts;
    size_t expected = fstat(descriptor, &facts) == 0 ? (size_t)facts.st_size : 0;
    char *data = NULL;
    size_t capacity = 0;
    for (*size = 0; expected <= limit;) {
        if (!GROW(data, capacity, expected + 256))
            break;
        ssize_t got = read(descriptor, data + *size, capacity - *size - 1);
        if (got == 0) {
            data[*size] = '\0';
            return data;
        }
        if (got < 0 && errno != EINTR)
            break;
        *size += got > 0 ? (size_t)got : 0;
        expected = *size > expected ? *size : expected;
    }
    if (expected > limit)
        errno = EFBIG;
    free_keeping_errno(data);
    return NULL;
}

char *file_read_at_most(const char *path, size_t limit, size_t *size) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    size_t length;
    char *data = read_all(descriptor, limit, &length);
    int cause = errno;
    close(descriptor);
    errno = cause;
    if (size)
        *size = data ? length : 0;
    return data;
}

char *file_read(const char *path, size_t *size) {
    return file_read_at_most(path, SIZE_MAX, size);
}

typedef bool (*writer)(FILE *file, const void *context);

static bool write_in_place(const char *path, writer write, const void *context) {
    FILE *file = fopen(path, "wbe");
    if (!file)
        return false;
    bool written = write(file, context);
    int cause = errno;
    if (fclose(file) != 0)
        return false;
    errno = cause;
    return written;
}

static bool write_and_rename(const char *path, const struct stat *old, writer write,
                             const void *context) {
    static atomic_uint serial;
    char *draft = text_format("%s.%ld-%u.tmp", path, (long)getpid(), serial++);
    if (!draft)
        return false;
    bool written = write_in_place(draft, write, context);
    if (written && old)
        (void)chmod(draft, old->st_mode & 07777);
    written = written && rename(draft, path) == 0;
    int cause = errno;
    if (!written)
        unlink(draft);
    free(draft);
    errno = cause;
    return written;
}

bool file_replace(const char *path, writer write, const void *context) {
    struct stat old;
    if (stat(path, &old) != 0)
        return write_and_rename(path, NULL, write, context);
    if (!S_ISREG(old.st_mode) || text_starts_with(path, "/dev/std"))
        return write_in_place(path, write, context);
    char *target = realpath(path, NULL);
    bool written = write_and_rename(target ? target : path, &old, write, context);
    free_keeping_errno(target);
    return written;
}

typedef struct {
    const void *data;
    size_t size;
} byte_range;

static bool write_bytes(FILE *file, const void *context) {
    const byte_range *bytes = context;
    return bytes->size == 0 || fwrite(bytes->data, 1, bytes->size, file) == bytes->size;
}

bool file_write_atomic(const char *path, const void *data, size_t size) {
    return file_replace(path, write_bytes, &(byte_range){data, size});
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool file_is_directory(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

static bool make_directory(const char *path) {
    if (mkdir(path, 0777) == 0)
        return true;
    int cause = errno == EEXIST ? ENOTDIR : errno;
    bool exists = file_is_directory(path);
    errno = cause;
    return exists;
}

bool file_make_directories(const char *path) {
    if (make_directory(path))
        return true;
    char *parent = errno == ENOENT && *path ? strdup(path) : NULL;
    if (!parent)
        return false;
    bool made = true;
    for (char *slash = strchr(parent + 1, '/'); made && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        made = make_directory(parent);
        *slash = '/';
    }
    free_keeping_errno(parent);
    return made && make_directory(path);
}

char *file_make_temporary_directory(const char *prefix) {
    const char *parent = getenv("TMPDIR");
    char *path =
        text_format("%s/%s-XXXXXX", parent && file_is_directory(parent) ? parent : "/tmp", prefix);
    if (path && mkdtemp(path))
        return path;
    free_keeping_errno(path);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path) == 0 || errno == ENOENT ? 0 : -1;
}

bool file_remove_tree(const char *path) {
    return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT;
}
