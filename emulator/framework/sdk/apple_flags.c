/* Translates the flags that only Apple's clang and linker take. Many can be given to either, so
 * -Wl,... and -Xlinker are taken apart first, and one table serves both:
 *
 *     -dynamiclib -Wl,-rpath,@loader_path -arch arm64     ->     -shared -Xlinker -rpath=$ORIGIN
 *
 * Any other flag is passed on, and so clang or the linker refuses what it does not know. */
#include "emulator/framework/sdk/apple_flags.h"

#include "emulator/framework/sdk/macho_assembly.h"
#include "support/path.h"

#include <string.h>

/* Each word for the linker starts with this, which no argument can hold. */
#define FOR_LINKER "\1"

typedef void flag_handler(linux_flags *result, const char *const *values);

static void add_for_linker(linux_flags *result, const char *word) {
    WORDS_ADD(&result->words, "-Xlinker", word);
}

static void link_framework(linux_flags *result, const char *const *values) {
    static const char known[] =
#define FRAMEWORK(name) name " "
#include "emulator/framework/sdk/frameworks.def"
#undef FRAMEWORK
        ;
    result->names_framework = true;
    if (!is_one_of(values[0], known))
        tool_warn("Foil has no framework '%s', so whatever uses it will not link", values[0]);
}

static void embed_file(linux_flags *result, const char *const *values) {
    words_add(&result->embedded_files, macho_section_from_file(values[0], values[1], values[2]));
}

static const char *with_origin(const char *path) {
    const char *rest = after_prefix(path, "@loader_path");
    if (!rest)
        rest = after_prefix(path, "@executable_path");
    return rest ? tool_format("$ORIGIN%s", rest) : path;
}

static void add_run_path(linux_flags *result, const char *const *values) {
    add_for_linker(result, tool_format("-rpath=%s", with_origin(values[0])));
}

/* ELF searches the run path for a name with no slash. */
static void name_library(linux_flags *result, const char *const *values) {
    const bool is_searched = text_starts_with(values[0], "@rpath/");
    add_for_linker(result, tool_format("-soname=%s", is_searched ? path_name(values[0])
                                                                 : with_origin(values[0])));
}

static void load_archive(linux_flags *result, const char *const *values) {
    add_for_linker(result, "--whole-archive");
    add_for_linker(result, values[0]);
    add_for_linker(result, "--no-whole-archive");
}

static void load_objective_c(linux_flags *result, const char *const *values) {
    (void)values;
    result->loads_objective_c = true;
}

static void choose_target(linux_flags *result, const char *const *values) {
    if (!strstr(values[0], "-apple-"))
        words_add(&result->words, tool_format("--target=%s", values[0]));
}

/* A rule with neither a replacement nor a handler drops the flag, as it cannot change a result. */
static const struct {
    const char *names;
    int value_count;
    const char *replacement;
    flag_handler *handle;
} rules[] = {
    {"-framework -weak_framework -needed_framework", 1, .handle = link_framework},
    {"-sectcreate", 3, .handle = embed_file},
    {"-rpath", 1, .handle = add_run_path},
    {"-install_name -dylib_install_name", 1, .handle = name_library},
    {"-force_load", 1, .handle = load_archive},
    {FOR_LINKER "-ObjC", 0, .handle = load_objective_c},
    {"-target", 1, .handle = choose_target},
    {"-dynamiclib -dylib -bundle", 0, .replacement = "-shared"},
    {"-all_load", 0, .replacement = "-Wl,--whole-archive"},
    {"-export_dynamic", 0, .replacement = "-rdynamic"},
    {"-fatal_warnings", 0, .replacement = "-Wl,--fatal-warnings"},
    /* Python's wheels and the system's C++ libraries are built on libstdc++. */
    {"-lc++ -lc++abi", 0, .replacement = "-lstdc++"},
    {"-stdlib=libc++", .value_count = 0},
    /* libfoil-metal and the C library hold these. */
    {"-lobjc -lSystem -lBlocksRuntime -ldispatch -liconv -fobjc-link-runtime", .value_count = 0},
    /* The program is for this machine. */
    {"-arch -isysroot -syslibroot -macosx_version_min -macos_version_min", .value_count = 1},
    {"-platform_version", .value_count = 3},
    {"-mmacosx-version-min=* -mmacos-version-min=* -mtargetos=* -mcpu=apple-* "
     "--target=arm64-apple-* "
     "--target=aarch64-apple-* --target=x86_64-apple-*",
     .value_count = 0},
    /* These describe, trim or sign a Mach-O file. */
    {"-compatibility_version -current_version -undefined -bundle_loader -exported_symbol "
     "-exported_symbols_list -unexported_symbol -unexported_symbols_list -object_path_lto "
     "-headerpad " FOR_LINKER "-U",
     .value_count = 1},
    {"-dead_strip -dead_strip_dylibs -headerpad_max_install_names -search_paths_first "
     "-flat_namespace -twolevel_namespace -single_module -no_warn_duplicate_libraries "
     "-no_compact_unwind -no_deduplicate -no_fixup_chains -ld_classic -ld_new -adhoc_codesign "
     "-no_adhoc_codesign "
     "-fembed-bitcode* -fapplication-extension",
     .value_count = 0},
};

static bool flag_has_separate_value(const char *flag) {
    return is_one_of(flag,
                     "-o -x -I -D -U -L -F -B -T -l -u -z -e -MF -MT -MQ -MJ -include -imacros "
                     "-include-pch -isystem -iquote -idirafter -iframework -ivfsoverlay "
                     "-Xclang -Xassembler -Xpreprocessor -Xlinker -mllvm --param --sysroot "
                     "--serialize-diagnostics");
}

size_t flag_length(const char *const *words) {
    return 1 + (flag_has_separate_value(words[0]) && words[1]);
}

const char *flag_value(const char *const *words) {
    return words[0][2] ? words[0] + 2 : words[1];
}

static void mark_for_linker(word_list *words, const char *word) {
    const word_list expanded = expand_response_files((char *[]){(char *)word, NULL});
    for (size_t i = 0; i < expanded.count; i++)
        words_add(words, tool_format(FOR_LINKER "%s", expanded.items[i]));
}

static word_list split_linker_flags(word_list arguments) {
    word_list words = {0};
    for (size_t i = 0; i < arguments.count; i++) {
        const char *word = arguments.items[i];
        if (strcmp(word, "-Xlinker") == 0 && i + 1 < arguments.count)
            mark_for_linker(&words, arguments.items[++i]);
        else if (text_starts_with(word, "-Wl,"))
            for (char *rest = tool_format("%s", word + strlen("-Wl,")); rest;)
                mark_for_linker(&words, strsep(&rest, ","));
        else
            words_add(&words, word);
    }
    return words;
}

static const char *unmarked(const char *word) {
    return word + text_starts_with(word, FOR_LINKER);
}

/* Gives how many words it used: 0 if no rule fits the first. */
static size_t apply_rule(linux_flags *result, const char *const *words) {
    const char *flag = unmarked(words[0]);
    for (int i = 0; i < FOIL_COUNT(rules); i++) {
        if (!is_one_of(flag, rules[i].names) && !is_one_of(words[0], rules[i].names))
            continue;
        const char *values[3] = {0};
        for (int k = 0; k < rules[i].value_count; k++) {
            if (!words[k + 1])
                tool_fail("'%s' lacks a value", flag);
            values[k] = unmarked(words[k + 1]);
        }
        if (rules[i].handle)
            rules[i].handle(result, values);
        else if (rules[i].replacement)
            words_add(&result->words, rules[i].replacement);
        return 1 + (size_t)rules[i].value_count;
    }
    return 0;
}

/* Apple's linker spells flags with underscores, and GNU's would misread those instead of refusing
 * them: -order_file as `-o rder_file`. */
static void pass_to_linker(linux_flags *result, const char *word) {
    if (word[0] == '-' && word[1] != '-' && word[strcspn(word, "_=/")] == '_' &&
        !is_one_of(word, "-l* -L* -melf*"))
        tool_fail("the linker flag '%s' is not supported", word);
    add_for_linker(result, word);
}

linux_flags apple_flags_translate(word_list arguments) {
    const word_list words = split_linker_flags(arguments);
    linux_flags result = {0};
    for (size_t i = 0; i < words.count;) {
        const size_t used = apply_rule(&result, &words.items[i]);
        i += used;
        if (used > 0)
            continue;
        const char *word = words.items[i++];
        if (word != unmarked(word)) {
            pass_to_linker(&result, unmarked(word));
            continue;
        }
        /* To the compiler it names the language, and Apple's driver passes it to the linker too. */
        result.loads_objective_c |= strcmp(word, "-ObjC") == 0;
        words_add(&result.words, word);
        if (flag_has_separate_value(word) && i < words.count)
            words_add(&result.words, unmarked(words.items[i++]));
    }
    return result;
}
