#include "support/path.h"

#include "support/text.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/auxv.h>
#endif

char *path_join(const char *directory, const char *name) {
    if (name[0] == '/' || !directory[0])
        return strdup(name);
    return text_format("%s%s%s", directory, text_ends_with(directory, "/") ? "" : "/", name);
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_directory(const char *path) {
    size_t length = (size_t)(path_name(path) - path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    return length ? strndup(path, length) : strdup(".");
}

static void add_component(text_buffer *path, const char *name, size_t length) {
    const char *start = text_string(path), *last = path_name(start);
    bool is_root = strcmp(start, "/") == 0;
    if (length == 0 || (length == 1 && name[0] == '.'))
        return;
    if (length == 2 && name[0] == '.' && name[1] == '.' && *start && strcmp(last, "..") != 0) {
        size_t kept = (size_t)(last - start);
        text_truncate(path, kept > 1 ? kept - 1 : kept);
        return;
    }
    if (*start && !is_root)
        text_putc(path, '/');
    text_append(path, name, length);
}

char *path_normalize(const char *path) {
    text_buffer result = {0};
    if (*path == '/')
        text_putc(&result, '/');
    while (*path) {
        size_t length = strcspn(path, "/");
        add_component(&result, path, length);
        path += length + (path[length] == '/');
    }
    if (result.length == 0)
        text_putc(&result, '.');
    return text_take(&result);
}

char *path_absolute(const char *path) {
    if (*path == '/')
        return path_normalize(path);
    char *here = getcwd(NULL, 0);
    char *joined = here ? path_join(here, path) : NULL;
    char *result = joined ? path_normalize(joined) : NULL;
    free(joined);
    free(here);
    return result;
}

char *path_of_code(const void *address) {
    Dl_info object;
    if (!dladdr(address, &object))
        return NULL;
#ifdef __linux__
    /* dladdr names the main program by argv[0], which need not be a path. */
    Dl_info program;
    if (dladdr((const void *)getauxval(AT_PHDR), &program) && program.dli_fbase == object.dli_fbase)
        return realpath("/proc/self/exe", NULL);
#endif
    return realpath(object.dli_fname, NULL);
}

bool path_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && text_equal_any_case(dot, extension);
}
