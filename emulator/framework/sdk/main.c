/* foil-sdk stands in for Xcode's command-line tools. It is one program with a link for each tool,
 * and the name that it was started by says which to be. docs/sdk.md describes them. */
#include "emulator/framework/sdk/tool.h"

#include "support/path.h"

#include <errno.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(char **arguments);
} tools[] = {
#define TOOL(name, function) {name, function},
#include "emulator/framework/sdk/tools.def"
#undef TOOL
};

int main(int argc, char **argv) {
    tool_name = argc > 0 ? path_name(argv[0]) : "foil-sdk";
    for (int i = 0; i < FOIL_COUNT(tools); i++) {
        if (strcmp(tool_name, tools[i].name) != 0)
            continue;
        const int status = tools[i].run(argv + 1);
        if (fflush(stdout) != 0 || ferror(stdout))
            tool_fail("cannot write the output: %s", strerror(errno));
        return status;
    }
    tool_fail("start this program by one of its links, such as cc or metal; see `foil sdk --help`");
}
