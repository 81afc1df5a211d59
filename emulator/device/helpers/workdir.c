#include "emulator/device/helpers/workdir.h"

#include "core/error.h"
#include "core/process.h"
#include "support/file.h"
#include "support/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#define PREFIX "foil-work-"
#define ROOM_NEEDED ((uint64_t)16 << 20)
#define ROOM_NEEDED_IN_MEMORY ((uint64_t)512 << 20)

/* A directory is locked just after it is made, so a young one may be in use without its lock. */
enum { GRACE_SECONDS = 60, PARENT_MAX = 256 };

static void forget(void);

static struct {
    core_shared guard;
    bool exists, has_swept;
    int descriptor; /* locked while the process lives, which tells others that it is in use */
    char parent[PARENT_MAX];
    char path[PARENT_MAX + sizeof "/" PREFIX "XXXXXX"];
    atomic_ulong names;
} workdir = {.guard = {CORE_SHARED, .in_child = forget}};

static void forget(void) {
    if (workdir.exists && workdir.descriptor >= 0)
        close(workdir.descriptor);
    workdir.exists = false;
}

/* PoCL splits its compiler's command line at spaces, and code is loaded from the directory. */
static bool suits_pocl(const char *path, uint64_t room) {
    struct statvfs system;
    return path && path[0] == '/' && strlen(path) < PARENT_MAX && !strpbrk(path, " \t\n\"'") &&
           statvfs(path, &system) == 0 && !(system.f_flag & ST_NOEXEC) &&
           (uint64_t)system.f_bavail * system.f_frsize >= room;
}

static bool make_under(const char *path, uint64_t room) {
    if (!suits_pocl(path, room))
        return false;
    snprintf(workdir.path, sizeof workdir.path, "%s/" PREFIX "XXXXXX", path);
    if (!mkdtemp(workdir.path))
        return false;
    snprintf(workdir.parent, sizeof workdir.parent, "%s", path);
    workdir.descriptor = open(workdir.path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (workdir.descriptor >= 0)
        flock(workdir.descriptor, LOCK_SH);
    return true;
}

static void remove_if_abandoned(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0)
        return;
    struct stat status;
    if (fstat(descriptor, &status) == 0 && status.st_uid == geteuid() &&
        time(NULL) - status.st_mtime > GRACE_SECONDS && flock(descriptor, LOCK_EX | LOCK_NB) == 0)
        file_remove_tree(path);
    close(descriptor);
}

static void sweep(const char *parent) {
    DIR *listing = opendir(parent);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        char path[PATH_MAX];
        if (strncmp(entry->d_name, PREFIX, strlen(PREFIX)) != 0 ||
            strlen(entry->d_name) != strlen(PREFIX "XXXXXX"))
            continue;
        snprintf(path, sizeof path, "%s/%s", parent, entry->d_name);
        remove_if_abandoned(path);
    }
    closedir(listing);
}

void workdir_sweep(void) {
    core_shared_lock(&workdir.guard);
    if (workdir.exists && !workdir.has_swept) {
        sweep(workdir.parent);
        workdir.has_swept = true;
    }
    core_shared_unlock(&workdir.guard);
}

static bool make(void) {
    return make_under(getenv("TMPDIR"), ROOM_NEEDED) ||
           make_under("/dev/shm", ROOM_NEEDED_IN_MEMORY) || make_under("/tmp", ROOM_NEEDED) ||
           make_under("/var/tmp", ROOM_NEEDED) || make_under(getenv("HOME"), ROOM_NEEDED) ||
           make_under("/dev/shm", ROOM_NEEDED);
}

foil_status workdir_get(const char **path) {
    core_shared_lock(&workdir.guard);
    const bool exists = workdir.exists = workdir.exists || make();
    core_shared_unlock(&workdir.guard);
    if (!exists)
        return core_fail(FOIL_ERROR_IO,
                         "no directory for temporary files; set TMPDIR to a writable one that has "
                         "16 MB free, allows execution and has no space in its name");
    *path = workdir.path;
    return FOIL_OK;
}

foil_status workdir_new_path(char **path) {
    const char *within = NULL;
    TRY(workdir_get(&within));
    *path = text_format("%s/%lu", within, workdir.names++);
    return *path ? FOIL_OK : core_out_of_memory();
}

void workdir_remove(void) {
    core_shared_lock(&workdir.guard);
    if (workdir.exists)
        file_remove_tree(workdir.path);
    forget();
    core_shared_unlock(&workdir.guard);
}
