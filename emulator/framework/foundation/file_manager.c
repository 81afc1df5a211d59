/* NSFileManager, and the standard folders. As on a Mac, nothing here overwrites an item when it
 * copies, moves or links, and none follows a symbolic link unless it only asks about access. */
#include "emulator/framework/foundation/foundation.h"

#include "support/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

class_spec ns_file_manager_class = {.name = "NSFileManager", .size = sizeof(ns_object)};

static void *default_manager(CLASS_RECEIVER) {
    static _Atomic(void *) manager;
    return shared_instance(&manager, &ns_file_manager_class);
}

/* Standard folders */

static const ns_string *from_account(const char *variable, bool is_name) {
    if (getenv(variable) != NULL)
        return string_format("%s", getenv(variable));
    char storage[4096];
    struct passwd entry;
    struct passwd *found = NULL;
    (void)getpwuid_r(getuid(), &entry, storage, sizeof storage, &found);
    return found != NULL ? string_format("%s", is_name ? found->pw_name : found->pw_dir)
                         : STRING("");
}

NSString *NSUserName(void) {
    return from_account("USER", true);
}

NSString *NSHomeDirectory(void) {
    return from_account("HOME", false);
}

/* Programs append a name with no slash of their own. */
NSString *NSTemporaryDirectory(void) {
    const char *folder = getenv("TMPDIR");
    folder = folder != NULL && *folder != '\0' ? folder : "/tmp";
    return string_format("%s%s", folder, text_ends_with(folder, "/") ? "" : "/");
}

NSArray *NSSearchPathForDirectoriesInDomains(NSSearchPathDirectory directory,
                                             NSSearchPathDomainMask domains, BOOL expandsTilde) {
    static const char *const folders[] = {
        [NSLibraryDirectory] = "Library",
        [NSDocumentDirectory] = "Documents",
        [NSDesktopDirectory] = "Desktop",
        [NSCachesDirectory] = "Library/Caches",
        [NSApplicationSupportDirectory] = "Library/Application Support",
    };
    ns_array *paths = object_autorelease(array_new());
    if ((domains & NSUserDomainMask) && directory < sizeof folders / sizeof *folders &&
        folders[directory] != NULL)
        array_adopt(paths,
                    string_new_format("%s/%s", expandsTilde ? string_utf8(NSHomeDirectory()) : "~",
                                      folders[directory]));
    return paths;
}

static ns_array *standard_urls(RECEIVER(void), uint64_t directory, uint64_t domains) {
    const ns_array *paths = NSSearchPathForDirectoriesInDomains(directory, domains, true);
    ns_array *urls = object_autorelease(array_new());
    for (size_t i = 0; i < paths->count; i++)
        array_adopt(urls, object_retain(url_of_path(paths->items[i])));
    return urls;
}

static ns_url *folder_url(RECEIVER(void), const ns_string *path) {
    return url_of_path(path);
}

static ns_string *current_directory(RECEIVER(void)) {
    char path[PATH_MAX];
    return getcwd(path, sizeof path) != NULL ? string_format("%s", path) : NULL;
}

static bool change_directory(RECEIVER(void), const ns_string *path) {
    return chdir(string_utf8(path)) == 0;
}

/* Asking */

static bool allows(RECEIVER(void), const ns_string *path, int mode) {
    return access(place_path(path), mode) == 0;
}

static bool exists(RECEIVER(void), const ns_string *path, bool *is_folder) {
    if (is_folder != NULL)
        *is_folder = file_is_directory(place_path(path));
    return allows(self, cmd, path, F_OK);
}

static ns_dictionary *attributes(RECEIVER(void), const ns_string *path, ns_error **error) {
    struct stat status;
    if (lstat(place_path(path), &status) != 0 && !file_failure(path, READING, error))
        return NULL;
    ns_dictionary *all = object_autorelease(object_new(&ns_dictionary_class));
    dictionary_set(all, NSFileType,
                   S_ISREG(status.st_mode)   ? NSFileTypeRegular
                   : S_ISDIR(status.st_mode) ? NSFileTypeDirectory
                   : S_ISLNK(status.st_mode) ? NSFileTypeSymbolicLink
                                             : NSFileTypeUnknown);
    dictionary_set(all, NSFileSize, object_autorelease(number_new(status.st_size, 'Q')));
    dictionary_set(all, NSFilePosixPermissions,
                   object_autorelease(number_new(status.st_mode & ALLPERMS, 'S')));
    dictionary_set(
        all, NSFileModificationDate,
        date_of_unix_time((double)status.st_mtim.tv_sec + ((double)status.st_mtim.tv_nsec * 1e-9)));
    return all;
}

static void *attribute(RECEIVER(const ns_dictionary), const ns_string *key) {
    return dictionary_get(self, key);
}

static uint64_t size_attribute(RECEIVER(const ns_dictionary)) {
    return (uintptr_t)message_send(dictionary_get(self, NSFileSize), SELECTOR("longLongValue"),
                                   NULL);
}

static ns_string *link_destination(RECEIVER(void), const ns_string *path, ns_error **error) {
    char destination[PATH_MAX] = "";
    if (readlink(string_utf8(path), destination, sizeof destination - 1) < 0 &&
        !file_failure(path, READING, error))
        return NULL;
    return string_format("%s", destination);
}

static ns_data *contents(RECEIVER(void), const ns_string *path) {
    return object_autorelease(data_read(path, NULL));
}

/* Listing */

static int by_name(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

ns_array *folder_list(const char *path) {
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, NULL, by_name);
    if (count < 0)
        return NULL;
    ns_array *names = object_autorelease(array_new());
    for (int i = 0; i < count; i++) {
        if (strcmp(entries[i]->d_name, ".") != 0 && strcmp(entries[i]->d_name, "..") != 0)
            array_adopt(names, string_new(entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

static ns_array *list_names(RECEIVER(void), const void *place, ns_error **error) {
    ns_array *names = folder_list(place_path(place));
    return names != NULL || file_failure(place, READING, error) ? names : NULL;
}

static const ns_string *child_of(const void *place, const ns_string *name) {
    return string_format("%s/%s", place_path(place), string_utf8(name));
}

static ns_array *list_urls(RECEIVER(void), const ns_url *url, IGNORED const ns_array *keys,
                           uint64_t options, ns_error **error) {
    const ns_array *names = list_names(self, cmd, url, error);
    ns_array *urls = names != NULL ? object_autorelease(array_new()) : NULL;
    for (size_t i = 0; names != NULL && i < names->count; i++)
        if (!(options & NSDirectoryEnumerationSkipsHiddenFiles) ||
            *string_utf8(names->items[i]) != '.')
            array_adopt(urls, object_retain(url_of_path(child_of(url, names->items[i]))));
    return urls;
}

static bool is_real_folder(const void *place) {
    struct stat status;
    return lstat(place_path(place), &status) == 0 && S_ISDIR(status.st_mode);
}

/* Each folder comes before what it holds. One inside that cannot be read is left empty. */
static ns_array *list_tree(RECEIVER(void), const ns_string *path, ns_error **error) {
    const ns_array *names = list_names(self, cmd, path, error);
    ns_array *tree = names != NULL ? object_autorelease(array_new()) : NULL;
    for (size_t i = 0; names != NULL && i < names->count; i++) {
        const ns_string *child = child_of(path, names->items[i]);
        const ns_array *inner = is_real_folder(child) ? list_tree(self, cmd, child, NULL) : NULL;
        array_adopt(tree, object_retain(names->items[i]));
        for (size_t k = 0; inner != NULL && k < inner->count; k++)
            array_adopt(tree, object_retain(child_of(names->items[i], inner->items[k])));
    }
    return tree;
}

static void *enumerate_tree(RECEIVER(void), const ns_string *path) {
    const ns_array *tree = list_tree(self, cmd, path, NULL);
    return array_enumerator(tree != NULL ? tree : object_autorelease(array_new()), cmd, false);
}

/* Changing */

static bool set_attributes(const void *place, const ns_dictionary *wanted, ns_error **error) {
    const void *mode = wanted != NULL ? dictionary_get(wanted, NSFilePosixPermissions) : NULL;
    return !object_is(mode, &ns_number_class) ||
           chmod(place_path(place), (mode_t)number_value(mode)) == 0 ||
           file_failure(place, WRITING, error);
}

static bool create_file(RECEIVER(void), const ns_string *path, const ns_data *data,
                        const ns_dictionary *wanted) {
    return data_write(data != NULL ? data : &(const ns_data){.size = 0}, path, NSDataWritingAtomic,
                      NULL) &&
           set_attributes(path, wanted, NULL);
}

static bool create_directory(RECEIVER(void), const void *place, bool makes_parents,
                             const ns_dictionary *wanted, ns_error **error) {
    const char *path = place_path(place);
    if (makes_parents && *path != '\0' ? !file_make_directories(path) : mkdir(path, 0777) != 0)
        return file_failure(place, WRITING, error);
    return set_attributes(place, wanted, error);
}

static bool create_link(RECEIVER(void), const void *place, const ns_string *destination,
                        ns_error **error) {
    return symlink(string_utf8(destination), place_path(place)) == 0 ||
           file_failure(place, WRITING, error);
}

static bool remove_item(RECEIVER(void), const void *place, ns_error **error) {
    struct stat status;
    return (lstat(place_path(place), &status) == 0 && file_remove_tree(place_path(place))) ||
           file_failure(place, WRITING, error);
}

static bool copy_item(RECEIVER(void), const void *source, const void *destination,
                      ns_error **error) {
    struct stat status;
    if (lstat(place_path(source), &status) != 0)
        return file_failure(source, READING, error);
    if (S_ISLNK(status.st_mode)) {
        const ns_string *target =
            link_destination(self, cmd, string_format("%s", place_path(source)), error);
        return target != NULL && create_link(self, cmd, destination, target, error);
    }
    bool is_copied = false;
    if (S_ISDIR(status.st_mode)) {
        const ns_array *names = list_names(self, cmd, source, error);
        is_copied = names != NULL && create_directory(self, cmd, destination, false, NULL, error);
        for (size_t i = 0; is_copied && i < names->count; i++)
            is_copied = copy_item(self, cmd, child_of(source, names->items[i]),
                                  child_of(destination, names->items[i]), error);
    } else {
        ns_data *data = data_read(source, error);
        is_copied =
            data != NULL && data_write(data, destination, NSDataWritingWithoutOverwriting, error);
        object_release(data);
    }
    return is_copied && (chmod(place_path(destination), status.st_mode & ALLPERMS) == 0 ||
                         file_failure(destination, WRITING, error));
}

/* The original goes only once a copy on another file system is whole. */
static bool move_item(RECEIVER(void), const void *source, const void *destination,
                      ns_error **error) {
    struct stat status;
    if (lstat(place_path(destination), &status) == 0) {
        errno = EEXIST;
        return file_failure(destination, WRITING, error);
    }
    if (rename(place_path(source), place_path(destination)) == 0)
        return true;
    if (errno != EXDEV)
        return file_failure(source, WRITING, error);
    return copy_item(self, cmd, source, destination, error) &&
           remove_item(self, cmd, source, error);
}

#include "methods/foundation/file_manager.inc"
