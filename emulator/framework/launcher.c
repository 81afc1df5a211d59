#include "emulator/framework/launcher.h"

#include "support/path.h"
#include "support/text.h"

#include <foil/base.h>
#include <stdlib.h>

/* Takes over `value`, which is NULL when memory ran out. */
static bool set_variable(const char *name, char *value) {
    const bool is_set = value != NULL && setenv(name, value, 1) == 0;
    free(value);
    return is_set;
}

/* Both lie beside libfoil, in a build tree and in an installation that has been moved. */
bool framework_prepare_environment(void) {
    char *library = path_of_code(foil_version());
    char *directory = library != NULL ? path_directory(library) : NULL;
    const char *others = getenv("PYTHONPATH");
    const bool has_others = others != NULL && others[0] != '\0';
    const bool is_ready =
        directory != NULL &&
        set_variable("FOIL_METAL_LIBRARY", path_join(directory, "libfoil-metal.so.0")) &&
        set_variable("PYTHONPATH", text_format("%s/foil/python%s%s", directory,
                                               has_others ? ":" : "", has_others ? others : ""));
    free(directory);
    free(library);
    return is_ready;
}
