/* foil cache */
#include "cli/cli.h"

#include <foil/cache.h>
#include <stdio.h>

static void print_size(const char *label, int64_t bytes) {
    printf("%s = %lld bytes (%.1f MiB)\n", label, (long long)bytes, (double)bytes / (1 << 20));
}

static int run(int argc, char **argv) {
    bool clear = false;
    cli_parse(&cache_command, argc, argv, (const cli_flag[]){{"--clear", .is_set = &clear}, {0}},
              NULL);
    foil_cache_info info = {0};
    foil_status status = clear ? foil_cache_clear() : FOIL_OK;
    if (status == FOIL_OK)
        status = foil_cache_get_info(&info);
    if (status != FOIL_OK)
        return cli_status(status);
    printf("directory = %s\nentries = %lld\n", info.directory ? info.directory : "none",
           (long long)info.entries);
    print_size("size", info.bytes);
    print_size("limit", info.limit);
    foil_free(info.directory);
    return CLI_OK;
}

const cli_command cache_command = {
    .name = "cache",
    .summary = "show or clear the compile cache",
    .usage = "[--clear]",
    .help = "Shows where compiled libraries and kernels are kept, and how much room they take.\n"
            "FOIL_CACHE_DIR moves the cache.\n\n"
            "Options:\n"
            "  --clear                remove every entry first\n\n"
            "Examples:\n"
            "  foil cache\n"
            "  foil cache --clear\n",
    .run = run,
};
