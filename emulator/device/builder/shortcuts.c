#include "emulator/device/builder/shortcuts.h"

#include "emulator/device/pocl.h"
#include "support/file.h"
#include "support/path.h"
#include "support/text.h"

#include <fcntl.h>
#include <glob.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool skips_library;

void shortcut_skip_library(void) {
    skips_library = true;
}

/* What stands in for a file of the library's, or NULL for any other. */
static const char *replacement_for(const char *name) {
    /* LLVM takes text for bitcode. PoCL 3 insists on a printf, of any type. */
    if (text_starts_with(name, "kernel-") && text_ends_with(name, ".bc"))
        return "declare i32 @printf(...)\n";
    return strcmp(name, "opencl-c.h") == 0 || strcmp(name, "_builtin_renames.h") == 0 ? "\n" : NULL;
}

static int open_text(const char *text) {
    const int file = memfd_create("empty-library", MFD_CLOEXEC);
    if (file >= 0 && pwrite(file, text, strlen(text), 0) < 0) {
        close(file);
        return -1;
    }
    return file;
}

/* PoCL has no setting for its library's path, so this stands in for the C library's open() in the
 * builder's process. */
int shortcut_open(const char *path, int flags, ...) __asm__("open");

int shortcut_open(const char *path, int flags, ...) {
    const char *replacement = skips_library ? replacement_for(path_name(path)) : NULL;
    if (replacement)
        return open_text(replacement);
    va_list arguments;
    va_start(arguments, flags);
    const bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    const mode_t mode = creates ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return openat(AT_FDCWD, path, flags, mode);
}

static void link_local_sizes(const char *program_bitcode) {
    char *program = path_directory(program_bitcode);
    char *any = program ? text_format("%s/" POCL_ENTRY "/0-0-0", program) : NULL;
    char *one = program ? text_format("%s/" POCL_ENTRY "/1-1-1-goffs0-smallgrid", program) : NULL;
    if (any && one && file_make_directories(any))
        (void)!symlink(any, one);
    free(one);
    free(any);
    free(program);
}

void shortcut_share_machine_code(const char *cache_directory) {
    char *pattern = path_join(cache_directory, "*/*/program.bc");
    glob_t found = {0};
    if (pattern && glob(pattern, 0, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++)
            link_local_sizes(found.gl_pathv[i]);
        globfree(&found);
    }
    free(pattern);
}
