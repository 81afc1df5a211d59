/* Reads the flags of Apple's Metal compiler. Each is applied, or is known to change no result, or
 * is an error: a flag that was silently dropped could make a test pass here and fail on a Mac. */
#include "emulator/framework/sdk/metal_flags.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Foil's warnings are not Apple's, so -Werror would fail builds that pass on a Mac. */
static const char ignored[] =
    "-O* -g* -W* -MO -v -C -CC -pipe -pedantic -frecord-sources* -fmetal-enable-logging "
    "-fpreserve-invariance -finline* -fno-inline* -funroll-loops -fno-unroll-loops "
    "-fcolor-diagnostics -fno-color-diagnostics -fdiagnostics-* -fmessage-length=* -ferror-limit=* "
    "-fmacro-backtrace-limit=* -ftemplate-backtrace-limit=* -fmodules* -fno-modules "
    "-fvisibility=* -fdebug-prefix-map=* -Qunused-arguments -xmetal -F* --sysroot=* "
    "-ftexture-write-rounding-mode=native -ftexture-write-rounding-mode=rte";
static const char ignored_with_value[] =
    "-arch -isysroot -F -serialize-diagnostics --serialize-diagnostics -index-store-path";

typedef struct {
    metal_flags flags;
    const char *const *rest; /* starts at the flag in hand */
    word_list include_dirs;
    foil_option *macros;
    const char *system; /* the oldest one that the library is for, as in "macos14.0" */
} parser;

static const char *next_word(parser *self) {
    if (!self->rest[1])
        tool_fail("'%s' lacks a value", self->rest[0]);
    return *++self->rest;
}

/* The value in `-Ivalue` or `-I value`, or NULL if the flag in hand is another. */
static const char *take_value(parser *self, const char *name) {
    const char *attached = after_prefix(*self->rest, name);
    return attached && !*attached ? next_word(self) : attached;
}

static int choose(const char *flag, const char *const *names, int64_t count) {
    for (int i = 0; i < count; i++)
        if (strcmp(strchr(flag, '=') + 1, names[i]) == 0)
            return i;
    tool_fail("invalid value in '%s'", flag);
}

static int parse_standard(const char *flag) {
    const char *number = flag + strcspn(flag, "123456789");
    if (!is_one_of(flag, "-std=metal* -std=macos-metal* -std=osx-metal* -std=ios-metal*") ||
        strlen(number) != 3 || number[1] != '.' || !isdigit((unsigned char)number[2]))
        tool_fail("invalid value in '%s'; it takes a version such as metal3.1", flag);
    return FOIL_MSL(number[0] - '0', number[2] - '0');
}

/* Without -std, Apple's compiler takes the newest language that the system runs. */
static int newest_language_of(const char *system) {
    static const struct {
        long macos, ios;
        int language;
    } releases[] = {{27, 27, FOIL_MSL(4, 1)}, {26, 26, FOIL_MSL(4, 0)}, {15, 18, FOIL_MSL(3, 2)},
                    {14, 17, FOIL_MSL(3, 1)}, {13, 16, FOIL_MSL(3, 0)}, {12, 15, FOIL_MSL(2, 4)},
                    {11, 14, FOIL_MSL(2, 3)}};
    const char *number = system + strcspn(system, "0123456789");
    const long version = strtol(*number ? number : tool_macos_version(), NULL, 10);
    const bool is_ios = *number && is_one_of(system, "ios* tvos*");
    for (int i = 0; i < FOIL_COUNT(releases); i++)
        if (version >= (is_ios ? releases[i].ios : releases[i].macos))
            return releases[i].language;
    return FOIL_MSL(2, 2);
}

static void add_to_prologue(parser *self, const char *before, const char *value,
                            const char *after) {
    self->flags.prologue = tool_format("%s%s%s%s\n", self->flags.prologue, before, value, after);
}

static void define(parser *self, const char *text) {
    const int length = (int)strcspn(text, "=");
    self->macros[self->flags.options.macro_count++] =
        (foil_option){tool_format("%.*s", length, text), text[length] ? text + length + 1 : NULL};
}

static void undefine(parser *self, const char *name) {
    const int64_t count = self->flags.options.macro_count;
    self->flags.options.macro_count = 0;
    for (int64_t i = 0; i < count; i++)
        if (strcmp(self->macros[i].name, name) != 0)
            self->macros[self->flags.options.macro_count++] = self->macros[i];
    if (text_starts_with(name, "__"))
        add_to_prologue(self, "#undef ", name, "");
}

static bool take_preprocessor_flag(parser *self) {
    const char *value = NULL;
    if ((value = take_value(self, "-I")) || (value = take_value(self, "-isystem")) ||
        (value = take_value(self, "-iquote")))
        words_add(&self->include_dirs, value);
    else if ((value = take_value(self, "-D")))
        define(self, value);
    else if ((value = take_value(self, "-U")))
        undefine(self, value);
    else if (is_one_of(*self->rest, "-include"))
        add_to_prologue(self, "#include \"", next_word(self), "\"");
    else if (is_one_of(*self->rest, "-P"))
        self->flags.hides_line_markers = true;
    else if (is_one_of(*self->rest, "-H"))
        self->flags.shows_headers = true;
    else
        return false;
    return true;
}

static bool take_language_flag(parser *self) {
    static const char *const modes[] = {
        [FOIL_MATH_FAST] = "fast", [FOIL_MATH_RELAXED] = "relaxed", [FOIL_MATH_SAFE] = "safe"};
    static const char *const functions[] = {
        [FOIL_FUNCTIONS_FAST] = "fast", [FOIL_FUNCTIONS_PRECISE] = "precise"};
    static const char *const contractions[] = {"off", "on", "fast"};
    foil_library_desc *options = &self->flags.options;
    const char *flag = *self->rest;
    if (is_one_of(flag, "-ffast-math -fno-fast-math")) {
        const bool is_fast = is_one_of(flag, "-ffast-math");
        options->math_mode = is_fast ? FOIL_MATH_FAST : FOIL_MATH_SAFE;
        options->math_functions = is_fast ? FOIL_FUNCTIONS_FAST : FOIL_FUNCTIONS_PRECISE;
    } else if (is_one_of(flag, "-fmetal-math-mode=*")) {
        options->math_mode = (foil_math_mode)choose(flag, modes, FOIL_COUNT(modes));
    } else if (is_one_of(flag, "-fmetal-math-fp32-functions=*")) {
        options->math_functions =
            (foil_math_functions)choose(flag, functions, FOIL_COUNT(functions));
    } else if (is_one_of(flag, "-ffp-contract=*")) {
        add_to_prologue(self, "#pragma METAL fp contract(",
                        contractions[choose(flag, contractions, FOIL_COUNT(contractions))], ")");
    } else if (is_one_of(flag, "-std=* --std=*")) {
        options->language_version = parse_standard(flag + (flag[1] == '-'));
    } else if (is_one_of(flag, "-x")) {
        if (!is_one_of(next_word(self), "metal metal-header none"))
            tool_fail("the language '%s' is not supported", *self->rest);
    } else {
        return false;
    }
    return true;
}

static bool take_target_flag(parser *self) {
    const char *flag = *self->rest;
    if (is_one_of(flag, "-mmacosx-version-min=* -mmacos-version-min=* -mios-version-min=*")) {
        self->system = flag + strlen("-m");
    } else if (is_one_of(flag, "-mtargetos=*")) {
        self->system = strchr(flag, '=') + 1;
    } else if (is_one_of(flag, "-target --target=*")) {
        const char *triple = strchr(flag, '=') ? flag : next_word(self);
        if (!strstr(triple, "-apple-"))
            tool_fail("the target '%s' is not supported", triple);
        self->system = strstr(triple, "-apple-") + strlen("-apple-");
    } else {
        return false;
    }
    return true;
}

static bool take_output_flag(parser *self) {
    static const char *const stages[] = {[METAL_PRINT_VERSION] = "--version -version",
                                         [METAL_LIST_DEPENDENCIES] = "-M -MM",
                                         [METAL_PREPROCESS] = "-E",
                                         [METAL_CHECK] = "-fsyntax-only",
                                         [METAL_COMPILE] = "-c"};
    metal_flags *flags = &self->flags;
    const char *value = NULL;
    for (metal_stage stage = 0; stage < METAL_LINK; stage++)
        if (is_one_of(*self->rest, stages[stage])) {
            flags->last_stage = stage < flags->last_stage ? stage : flags->last_stage;
            return true;
        }
    if (is_one_of(*self->rest, "-w"))
        flags->hides_warnings = true;
    else if (is_one_of(*self->rest, "-MD -MMD"))
        flags->writes_dependencies = true;
    else if (is_one_of(*self->rest, "-MP"))
        flags->adds_phony_targets = true;
    else if ((value = take_value(self, "-MF")) || (value = take_value(self, "-dependency-file")))
        flags->dependency_file = value;
    else if ((value = take_value(self, "-MT")) || (value = take_value(self, "-MQ")))
        flags->dependent = value;
    else if ((value = take_value(self, "-o")))
        flags->output = value;
    else
        return false;
    return true;
}

static void take_argument(parser *self) {
    const char *word = *self->rest;
    if (word[0] != '-' || !word[1])
        words_add(&self->flags.inputs, word);
    else if (is_one_of(word, ignored_with_value))
        next_word(self);
    else if (is_one_of(word, "-Wl,* -Wp,*") ||
             !(is_one_of(word, ignored) || take_preprocessor_flag(self) ||
               take_language_flag(self) || take_target_flag(self) || take_output_flag(self)))
        tool_fail("the flag '%s' is not supported", word);
}

metal_flags metal_flags_parse(word_list arguments) {
    parser self = {.flags = {.last_stage = METAL_LINK, .prologue = ""},
                   .macros = tool_keep(calloc(arguments.count + 1, sizeof *self.macros)),
                   .system = ""};
    for (self.rest = arguments.items; self.rest && *self.rest; self.rest++)
        take_argument(&self);
    foil_library_desc *options = &self.flags.options;
    options->macros = self.macros;
    options->include_dirs = self.include_dirs.items;
    options->include_dir_count = (int64_t)self.include_dirs.count;
    if (!options->language_version)
        options->language_version = newest_language_of(self.system);
    return self.flags;
}
