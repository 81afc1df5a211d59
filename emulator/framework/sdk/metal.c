/* metal and metallib, on Foil's public API. An .air file and a .metallib are both library files:
 * the first has one source, which may still lack definitions, and the second is linked. */
#include "emulator/framework/sdk/metal_flags.h"

#include "support/path.h"

#include <foil/foil.h>
#include <stdlib.h>
#include <string.h>

static foil_device *device;

/* Editors and build logs find a diagnostic by the place at the start of its line. */
static void check(foil_status status) {
    const char *message = foil_last_error();
    if (status == FOIL_OK)
        return;
    if (status != FOIL_ERROR_COMPILE || !strstr(message, "error: "))
        tool_fail("%s", message);
    (void)fprintf(stderr, "%s%s", message, text_ends_with(message, "\n") ? "" : "\n");
    exit(TOOL_REFUSED);
}

static bool is_compiled(const char *path) {
    return strcmp(tool_name, "metallib") == 0 || text_ends_with(path, ".air") ||
           text_ends_with(path, ".metallib");
}

static foil_library_desc describe(const metal_flags *flags, const char *path) {
    const bool is_piped = strcmp(path, "-") == 0;
    size_t size = 0;
    const char *piped = is_piped ? tool_read(path, &size) : NULL;
    foil_library_desc desc = flags->options;
    desc.path = path;
    if (is_compiled(path)) {
        if (is_piped)
            tool_write(desc.path = tool_scratch_path("stdin.air"), piped, size);
        return desc;
    }
    desc.check_all = true;
    if (is_piped) {
        desc.path = "<stdin>";
        desc.source =
            tool_format("%s%s%s", flags->prologue, *flags->prologue ? "#line 1\n" : "", piped);
    } else if (*flags->prologue) {
        desc.path = tool_format("<flags of %s>", path_name(path));
        desc.source = tool_format("%s#include \"%s\"\n", flags->prologue, path);
    }
    return desc;
}

static void put_for_make(text_buffer *rule, const char *path) {
    for (; *path; path++)
        text_printf(rule, "%s%c", *path == '$' ? "$" : strchr(" #", *path) ? "\\" : "", *path);
}

static void write_dependencies(const metal_flags *flags, const char *input, word_list headers,
                               const char *dependent, const char *path) {
    text_buffer rule = {0};
    if (flags->dependent)
        text_puts(&rule, flags->dependent);
    else
        put_for_make(&rule, dependent);
    text_puts(&rule, ": ");
    put_for_make(&rule, strcmp(input, "-") == 0 ? "" : input);
    for (size_t i = 0; i < headers.count; i++) {
        text_puts(&rule, " \\\n  ");
        put_for_make(&rule, headers.items[i]);
    }
    text_putc(&rule, '\n');
    for (size_t i = 0; flags->adds_phony_targets && i < headers.count; i++) {
        put_for_make(&rule, headers.items[i]);
        text_puts(&rule, ":\n");
    }
    const char *text = tool_keep(text_take(&rule));
    tool_write(flags->dependency_file ? flags->dependency_file : path, text, strlen(text));
}

/* The name in a line marker, such as `# 1 "a.h" 1`. Moves `*rest` past it. */
static const char *take_marked_name(const char **rest) {
    text_buffer name = {0};
    const char *at = strchr(*rest, '"') + 1;
    for (; *at && *at != '"'; at++)
        if (*at == '\\' && strspn(at + 1, "01234567") >= 3) {
            text_putc(&name, (char)strtol(tool_format("%.3s", at + 1), NULL, 8));
            at += 3;
        } else {
            text_putc(&name, *(at += *at == '\\' && at[1]));
        }
    *rest = at;
    return tool_keep(text_take(&name));
}

/* Gives the headers that the source includes, and adds what -E prints to `output`. */
static word_list preprocess(const metal_flags *flags, const foil_library_desc *desc,
                            text_buffer *output) {
    char *text = NULL;
    check(foil_library_preprocess(device, desc, &text));
    word_list headers = {0};
    int depth = 0;
    for (char *rest = tool_keep(text); rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        const bool is_marker = text_starts_with(line, "# ") && strchr(line, '"');
        if (!flags->hides_line_markers || (!is_marker && line[strspn(line, " \t")]))
            text_printf(output, "%s\n", line);
        if (!is_marker)
            continue;
        const char *name = take_marked_name(&line);
        depth -= text_starts_with(line, "\" 2");
        if (!text_starts_with(line, "\" 1"))
            continue;
        words_add(&headers, name);
        depth++;
        for (int i = 0; flags->shows_headers && i < depth; i++)
            (void)fprintf(stderr, i + 1 < depth ? "." : ". %s\n", name);
    }
    return headers;
}

static void preprocess_all(const metal_flags *flags) {
    const char *path = flags->output ? flags->output : "-";
    text_buffer output = {0};
    for (size_t i = 0; i < flags->inputs.count; i++) {
        const char *input = flags->inputs.items[i];
        const foil_library_desc desc = describe(flags, input);
        const word_list headers = preprocess(flags, &desc, &output);
        if (flags->last_stage == METAL_LIST_DEPENDENCIES)
            write_dependencies(flags, input, headers, with_extension(path_name(input), ".air"),
                               path);
    }
    const char *text = tool_keep(text_take(&output));
    if (flags->last_stage == METAL_PREPROCESS)
        tool_write(path, text, strlen(text));
}

static void list_headers(const metal_flags *flags, const foil_library_desc *desc, const char *input,
                         const char *output) {
    if (!flags->writes_dependencies && !flags->dependency_file && !flags->shows_headers)
        return;
    text_buffer unused = {0};
    const word_list headers = preprocess(flags, desc, &unused);
    text_free(&unused);
    if (flags->writes_dependencies || flags->dependency_file)
        write_dependencies(flags, input, headers, output, with_extension(output, ".d"));
}

static void build(const metal_flags *flags, const foil_library_desc *desc, const char *output) {
    foil_library *library = NULL;
    check(foil_library_create(device, desc, &library));
    if (!flags->hides_warnings && desc->check_all)
        (void)fputs(foil_library_get_info(library)->warnings, stderr);
    void *data = NULL;
    int64_t length = 0;
    const foil_status status = foil_library_serialize(library, &data, &length);
    foil_library_release(library);
    check(status);
    tool_keep(data);
    if (flags->last_stage != METAL_CHECK)
        tool_write(output, data, (size_t)length);
}

static void compile_each(const metal_flags *flags) {
    if (flags->output && flags->inputs.count > 1)
        tool_fail("cannot specify -o when generating multiple output files");
    for (size_t i = 0; i < flags->inputs.count; i++) {
        const char *input = flags->inputs.items[i];
        const char *output =
            flags->output ? flags->output : with_extension(path_name(input), ".air");
        const foil_library_desc desc = describe(flags, input);
        list_headers(flags, &desc, input, output);
        build(flags, &desc, output);
    }
}

static void link_all(const metal_flags *flags) {
    const char *output = flags->output ? flags->output : "default.metallib";
    foil_library_desc *descs = tool_keep(calloc(flags->inputs.count, sizeof *descs));
    for (size_t i = 0; i < flags->inputs.count; i++) {
        descs[i] = describe(flags, flags->inputs.items[i]);
        if (!is_compiled(flags->inputs.items[i]))
            list_headers(flags, &descs[i], flags->inputs.items[i], output);
    }
    descs->linked = descs + 1;
    descs->linked_count = (int64_t)flags->inputs.count - 1;
    descs->is_complete = true;
    build(flags, descs, output);
}

static void refuse_to_overwrite(const metal_flags *flags) {
    char *output = flags->output ? realpath(flags->output, NULL) : NULL;
    if (!output)
        return;
    tool_keep(output);
    for (size_t i = 0; i < flags->inputs.count; i++) {
        char *input = realpath(flags->inputs.items[i], NULL);
        if (input && strcmp(tool_keep(input), output) == 0)
            tool_fail("-o would overwrite the input '%s'", flags->inputs.items[i]);
    }
}

int metal_main(char **arguments) {
    const metal_flags flags = metal_flags_parse(expand_response_files(arguments));
    if (flags.last_stage == METAL_PRINT_VERSION) {
        printf("Foil metal version %s\nTarget: air64-apple-macos%s\n", foil_version(),
               tool_macos_version());
        return 0;
    }
    if (flags.inputs.count == 0)
        tool_fail("no input files");
    refuse_to_overwrite(&flags);
    check(foil_device_open(&(foil_device_desc){.backend = "emulator", .record = ""}, &device));
    if (flags.last_stage <= METAL_PREPROCESS)
        preprocess_all(&flags);
    else if (flags.last_stage <= METAL_COMPILE)
        compile_each(&flags);
    else
        link_all(&flags);
    foil_device_close(device);
    return 0;
}
