#include "cli/recording.h"

#include "cli/cli.h"
#include "support/file.h"
#include "support/path.h"

#include <foil/trace.h>

static const char *begun, *made;

int recording_begin(const char *directory) {
    const char *path = cli_keep(path_absolute(directory));
    const bool is_new = !file_exists(path);
    const int status = cli_status(foil_recording_begin(directory));
    begun = status == CLI_OK ? path : NULL;
    made = status == CLI_OK && is_new ? path : NULL;
    return status;
}

int recording_end(void) {
    return begun ? cli_status(foil_recording_end(begun)) : CLI_OK;
}

void recording_discard(void) {
    if (made)
        file_remove_tree(made);
}
