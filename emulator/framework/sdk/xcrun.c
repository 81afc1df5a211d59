/* xcrun and xcode-select, by which builds find Xcode's tools and ask about its SDK. */
#include "emulator/framework/sdk/tool.h"

#include "support/file.h"

#include <string.h>
#include <strings.h>

enum { XCRUN_NOT_FOUND = 72 }; /* Apple's exit status for a tool that it lacks */

static void check_sdk(const char *name) {
    if (!name)
        tool_fail("--sdk lacks a value");
    if (name[0] && name[0] != '/' && strncasecmp(name, "macosx", strlen("macosx")) != 0)
        tool_fail("SDK \"%s\" cannot be located; Foil stands in for macosx only", name);
}

static const char *answer(const char *flag) {
    if (is_one_of(flag, "-show-sdk-path -show-sdk-platform-path -show-toolchain-path"))
        return tool_sdk();
    if (is_one_of(flag, "-show-sdk-version -show-sdk-platform-version"))
        return tool_macos_version();
    if (is_one_of(flag, "-show-sdk-build-version"))
        return "Foil" PACKAGE_VERSION;
    return is_one_of(flag, "-version") ? "xcrun version 70 (Foil " PACKAGE_VERSION ")." : NULL;
}

static int use_tool(char **arguments, bool only_finds) {
    const char *path = tool_format("%s/bin/%s", tool_sdk(), arguments[0]);
    if (!file_exists(path))
        path = tool_find_real(arguments[0]);
    if (!path) {
        (void)fprintf(stderr,
                      "xcrun (foil sdk): error: unable to find utility \"%s\": Foil does not stand "
                      "in for it, and it is not in PATH\n",
                      arguments[0]);
        return XCRUN_NOT_FOUND;
    }
    if (only_finds)
        return puts(path) < 0;
    word_list command = {0};
    words_add(&command, path);
    words_add_all(&command, (const char *const *)arguments + 1);
    return tool_finish_with(command);
}

int xcrun_main(char **arguments) {
    bool only_finds = false;
    const char *reply = NULL;
    for (; *arguments && **arguments == '-'; arguments++) {
        const char *flag = *arguments + text_starts_with(*arguments, "--"); /* one dash or two */
        if (is_one_of(flag, "-sdk"))
            check_sdk(*++arguments);
        else if (text_starts_with(flag, "-sdk="))
            check_sdk(after_prefix(flag, "-sdk="));
        else if (is_one_of(flag, "-toolchain") && arguments[1])
            arguments++;
        else if (is_one_of(flag, "-f -find"))
            only_finds = true;
        else if (answer(flag))
            reply = answer(flag);
        else if (!is_one_of(flag, "-r -run -v -verbose -l -log -n -no-cache -k -kill-cache"))
            tool_fail("unknown option '%s'", *arguments);
    }
    if (reply)
        return puts(reply) < 0;
    if (!*arguments)
        tool_fail("name a tool to run, as in `xcrun -sdk macosx metal -c FILE`");
    return use_tool(arguments, only_finds);
}

int xcode_select_main(char **arguments) {
    if (!arguments[0] || arguments[1] || !is_one_of(arguments[0], "-p --print-path -print-path"))
        tool_fail("only --print-path is supported");
    return puts(tool_sdk()) < 0;
}
