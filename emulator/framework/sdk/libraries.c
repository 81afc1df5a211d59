/* Apple's linker differs from GNU's in three ways that concern libraries. -lNAME finds
 * libNAME.dylib. A program finds a dylib where it was linked from. And -ObjC takes what has
 * Objective-C from an archive, though no symbol asks for it, as none does for a category. */
#include "emulator/framework/sdk/libraries.h"

#include "support/file.h"
#include "support/path.h"

#include <string.h>

/* The file that -lNAME means, if it lies in a folder that the command names. */
static const char *search(word_list words, const char *name) {
    static const char *const kinds[] = {"so", "dylib", "a"};
    for (size_t i = 0; i < words.count; i += flag_length(&words.items[i]))
        for (int k = 0; text_starts_with(words.items[i], "-L") && k < FOIL_COUNT(kinds); k++) {
            const char *folder = flag_value(&words.items[i]);
            const char *path = tool_format("%s/lib%s.%s", folder ? folder : "", name, kinds[k]);
            if (file_exists(path))
                return path;
        }
    return NULL;
}

/* An object names its sections in plain text. */
static bool has_objective_c(const char *archive) {
    size_t size = 0;
    const char *bytes = tool_read(archive, &size);
    return memmem(bytes, size, "objc_catlist", strlen("objc_catlist")) ||
           memmem(bytes, size, "objc_classlist", strlen("objc_classlist"));
}

/* Builds repeat archives, and a second whole copy would define each symbol again. */
static bool is_new(word_list *seen, const char *path) {
    path = tool_keep(path_absolute(path));
    for (size_t i = 0; i < seen->count; i++)
        if (strcmp(seen->items[i], path) == 0)
            return false;
    words_add(seen, path);
    return true;
}

void libraries_resolve(linux_flags *flags) {
    const word_list words = flags->words;
    word_list result = {0};
    word_list loaded = {0};
    for (size_t i = 0; i < words.count; i += flag_length(&words.items[i])) {
        const char *const *at = &words.items[i];
        const bool is_searched = text_starts_with(at[0], "-l") && flag_value(at);
        const char *path = is_searched ? search(words, flag_value(at)) : at[0];
        const bool is_file = path && path[0] != '-' && file_exists(path);
        if (is_file && text_ends_with(path, ".dylib")) {
            const char *folder = tool_keep(path_directory(tool_keep(path_absolute(path))));
            WORDS_ADD(&result, is_searched ? tool_format("-l:%s", path_name(path)) : path,
                      "-Xlinker", tool_format("-rpath=%s", folder));
        } else if (is_file && flags->loads_objective_c && text_ends_with(path, ".a") &&
                   has_objective_c(path) && is_new(&loaded, path)) {
            WORDS_ADD(&result, "-Wl,--push-state,--whole-archive", path, "-Wl,--pop-state");
        } else {
            for (size_t k = 0; k < flag_length(at); k++)
                words_add(&result, at[k]);
        }
    }
    flags->words = result;
}
