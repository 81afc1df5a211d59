#include "emulator/device/pocl/builder/shortcuts.h"

#include "support/path.h"
#include "support/text.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static atomic_bool is_enabled, skipped_library, skipped_header;

void shortcuts_enable(void) {
    is_enabled = true;
}

bool shortcuts_were_taken(void) {
    return skipped_library && skipped_header;
}

/* What stands in for a file of the library's, or NULL for any other. */
static const char *replacement_for(const char *name) {
    if (text_starts_with(name, "kernel-") && text_ends_with(name, ".bc")) {
        skipped_library = true;
        /* LLVM takes text for bitcode. PoCL 3 insists on a printf, of any type. */
        return "declare i32 @printf(...)\n";
    }
    if (strcmp(name, "opencl-c.h") == 0) {
        skipped_header = true;
        return "\n";
    }
    return strcmp(name, "_builtin_renames.h") == 0 ? "\n" : NULL;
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
    const char *replacement = is_enabled ? replacement_for(path_name(path)) : NULL;
    if (replacement)
        return open_text(replacement);
    va_list arguments;
    va_start(arguments, flags);
    const bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    const mode_t mode = creates ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return openat(AT_FDCWD, path, flags, mode);
}
