#include "emulator/device/workdir.h"

#include "core/error.h"
#include "support/file.h"
#include "support/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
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

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char parent[PARENT_MAX];
static char directory[PARENT_MAX + sizeof "/" PREFIX "XXXXXX"];
static pid_t owner;

static void remove_at_exit(void) {
    if (getpid() == owner)
        file_remove_tree(directory);
}

/* PoCL splits its compiler's command line at spaces, and loads code from the directory. */
static bool suits_pocl(const char *path, uint64_t room) {
    struct statvfs system;
    return path && path[0] == '/' && strlen(path) < PARENT_MAX && !strpbrk(path, " \t\n\"'") &&
           statvfs(path, &system) == 0 && !(system.f_flag & ST_NOEXEC) &&
           (uint64_t)system.f_bavail * system.f_frsize >= room;
}

static bool make_under(const char *path, uint64_t room) {
    if (!suits_pocl(path, room))
        return false;
    snprintf(directory, sizeof directory, "%s/" PREFIX "XXXXXX", path);
    if (!mkdtemp(directory))
        return false;
    snprintf(parent, sizeof parent, "%s", path);
    owner = getpid();
    /* Held until the process ends, which tells workdir_sweep that the directory is in use. */
    const int descriptor = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0)
        flock(descriptor, LOCK_SH);
    atexit(remove_at_exit);
    return true;
}

foil_status workdir_get(const char **path) {
    pthread_mutex_lock(&lock);
    const bool made = owner != 0 || make_under(getenv("TMPDIR"), ROOM_NEEDED) ||
                      make_under("/dev/shm", ROOM_NEEDED_IN_MEMORY) ||
                      make_under("/tmp", ROOM_NEEDED) || make_under("/var/tmp", ROOM_NEEDED) ||
                      make_under(getenv("HOME"), ROOM_NEEDED) ||
                      make_under("/dev/shm", ROOM_NEEDED);
    pthread_mutex_unlock(&lock);
    if (!made)
        return core_fail(FOIL_ERROR_IO,
                         "no directory for temporary files; set TMPDIR to a writable one that has "
                         "16 MB free, allows execution and has no space in its name");
    *path = directory;
    return FOIL_OK;
}

foil_status workdir_new_path(char **path) {
    static atomic_ulong made;
    const char *within = NULL;
    const foil_status status = workdir_get(&within);
    if (status != FOIL_OK)
        return status;
    *path = text_format("%s/%lu", within, atomic_fetch_add(&made, 1));
    return *path ? FOIL_OK : core_out_of_memory();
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

void workdir_sweep(void) {
    DIR *listing = owner ? opendir(parent) : NULL;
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
