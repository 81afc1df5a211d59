#include "emulator/framework/launcher.h"

#include "support/path.h"
#include "support/text.h"

#include <foil/base.h>
#include <stdlib.h>
#include <string.h>

/* Takes over `value`, which is NULL when memory ran out. */
static bool set_variable(const char *name, char *value) {
    const bool is_set = value != NULL && setenv(name, value, 1) == 0;
    free(value);
    return is_set;
}

/* All lie beside libfoil, in a build tree and in an installation that has been moved. */
bool framework_prepare_environment(void) {
    char *library = path_of_code(foil_version());
    char *directory = library != NULL ? path_directory(library) : NULL;
    const char *others = getenv("PYTHONPATH");
    const bool has_others = others != NULL && others[0] != '\0';
    const bool is_ready =
        directory != NULL &&
        set_variable("FOIL_METAL_LIBRARY", path_join(directory, "libfoil-metal.so.0")) &&
        set_variable("FOIL_JULIA", path_join(directory, "foil/julia/load.jl")) &&
        set_variable("PYTHONPATH", text_format("%s/foil/python%s%s", directory,
                                               has_others ? ":" : "", has_others ? others : ""));
    free(directory);
    free(library);
    return is_ready;
}

/* Julia has no variable that names code to load first. juliaup takes `+CHANNEL` only before all
 * else.
 */
const char **framework_adapt_command(arena *memory, const char **command) {
    if (strcmp(path_name(command[0]), "julia") != 0)
        return command;
    size_t count = 0;
    while (command[count] != NULL)
        count++;
    const size_t kept = count > 1 && command[1][0] == '+' ? 2 : 1;
    const char **adapted = ARENA_NEW(memory, const char *, count + 2);
    const char *flag = arena_format(memory, "--load=%s", getenv("FOIL_JULIA"));
    if (memory->failed)
        return NULL;
    for (size_t i = 0; i < count; i++)
        adapted[i + (i >= kept)] = command[i];
    adapted[kept] = flag;
    return adapted;
}
