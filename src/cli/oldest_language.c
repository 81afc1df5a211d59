/* Compiles the file in each version, oldest first, until one takes it. */
#include "cli/oldest_language.h"

#include "cli/progress.h"
#include "support/language.h"

#include <foil/device.h>
#include <stdio.h>
#include <string.h>

/* From the oldest that the Metal back end runs on, with the release of macOS that brought each. */
static const struct {
    int language, macos;
} versions[] = {{FOIL_MSL(3, 0), 13},
                {FOIL_MSL(3, 1), 14},
                {FOIL_MSL(3, 2), 15},
                {FOIL_MSL(4, 0), 26},
                {FOIL_MSL(4, 1), 27}};

static const char *first_error(const char *messages) {
    const char *line = strstr(messages, "error: ");
    line = line ? line : messages;
    while (line > messages && line[-1] != '\n')
        line--;
    return cli_format("%.*s", (int)strcspn(line, "\n"), line);
}

static void print_need(const char *path, int index, const char *refusal) {
    printf("%s needs Metal " LANGUAGE_FORMAT " (macOS %d)%s\n", path,
           LANGUAGE_PARTS(versions[index].language), versions[index].macos,
           refusal ? "" : ", the oldest that was tried");
    if (refusal)
        printf("  in " LANGUAGE_FORMAT ": %s\n", LANGUAGE_PARTS(versions[index - 1].language),
               refusal);
}

int oldest_language_print(const source_flags *flags, foil_device *device, const char *path) {
    foil_library_desc desc;
    if (source_flags_describe(flags, path, &desc) != CLI_OK)
        return CLI_REFUSED;
    const int newest = foil_device_get_info(device)->language_version;
    const char *refusal = NULL;
    foil_status status = FOIL_ERROR_COMPILE;
    for (int i = 0; i < FOIL_COUNT(versions) && versions[i].language <= newest; i++) {
        foil_library *library = NULL;
        desc.language_version = versions[i].language;
        progress_show("compiling %s in Metal " LANGUAGE_FORMAT, path,
                      LANGUAGE_PARTS(desc.language_version));
        status = foil_library_create(device, &desc, &library);
        progress_end();
        if (status == FOIL_ERROR_COMPILE) {
            refusal = first_error(foil_last_error());
            continue;
        }
        const bool is_stored = library && foil_library_get_info(library)->desc->is_stored;
        foil_library_release(library);
        if (is_stored)
            return cli_error("--min-std takes sources, and '%s' is a library file", path);
        if (status == FOIL_OK)
            print_need(path, i, refusal);
        break;
    }
    return cli_status(status);
}
