#include "cli/findings.h"

#include "cli/cli.h"
#include "support/file.h"
#include "support/json.h"
#include "support/path.h"
#include "support/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define SARIF_SCHEMA                                                                               \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define ROOT_ID "SRCROOT"

/* It ends with a slash. */
static const char *find_root(void) {
    const char *workspace = getenv("GITHUB_WORKSPACE");
    const char *root = cli_keep(path_absolute(workspace && *workspace ? workspace : "."));
    return text_ends_with(root, "/") ? root : cli_format("%s/", root);
}

/* Relative for a file under the root, and otherwise absolute. */
static const char *path_from(const char *root, const char *file) {
    const char *path = cli_keep(path_absolute(file));
    return text_starts_with(path, root) ? path + strlen(root) : path;
}

/* The innermost line in the user's own files, since a service can show no other. */
static const foil_frame *main_frame(const char *root, const foil_report *report) {
    for (int64_t i = 0; i < report->frame_count; i++)
        if (path_from(root, report->frames[i].file)[0] != '/')
            return &report->frames[i];
    return report->frame_count > 0 ? report->frames : NULL;
}

static const char *taken(text_buffer *text) {
    return cli_keep(text_take(text));
}

static const char *uri_of(const char *path) {
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~/";
    text_buffer uri = {0};
    text_puts(&uri, path[0] == '/' ? "file://" : "");
    for (; *path; path++)
        text_printf(&uri, strchr(plain, *path) ? "%c" : "%%%02X", (unsigned char)*path);
    return taken(&uri);
}

/* In a message, braces make a placeholder and "[text](target)" a link (sections 3.11.5 and 6). */
static json_t *sarif_message(const char *text) {
    const bool could_link = strstr(text, "](") != NULL;
    text_buffer escaped = {0};
    for (; *text; text++) {
        if (*text == '{' || *text == '}')
            text_putc(&escaped, *text);
        else if (could_link && strchr("[]\\", *text))
            text_putc(&escaped, '\\');
        text_putc(&escaped, *text);
    }
    return json_pack("{s:o}", "text", json_readable(taken(&escaped)));
}

static json_t *sarif_location(const char *root, const foil_frame *frame, const char *message) {
    const char *path = path_from(root, frame->file);
    json_t *region = frame->line > 0
                         ? json_pack("{s:i, s:o*}", "startLine", frame->line, "startColumn",
                                     frame->column > 0 ? json_integer(frame->column) : NULL)
                         : NULL;
    return json_pack("{s:{s:{s:s, s:s*}, s:o*}, s:o*}", "physicalLocation", "artifactLocation",
                     "uri", uri_of(path), "uriBaseId", path[0] == '/' ? NULL : ROOT_ID, "region",
                     region, "message", message ? sarif_message(message) : NULL);
}

static json_t *sarif_stack(const char *root, const foil_report *report) {
    json_t *frames = json_array();
    for (const foil_frame *frame = report->frames; frame < report->frames + report->frame_count;
         frame++)
        frames = json_appended(
            frames, json_pack("{s:o}", "location", sarif_location(root, frame, frame->function)));
    return json_pack("[{s:o}]", "frames", frames);
}

static const char *summary_of(const foil_report *report) {
    const int64_t *thread = report->thread;
    const int64_t *group = report->group;
    text_buffer text = {0};
    text_puts(&text, report->message);
    if (report->kernel[0])
        text_printf(&text, "\nin kernel '%s'", report->kernel);
    if (report->has_thread)
        text_printf(&text, ", thread (%lld, %lld, %lld) of group (%lld, %lld, %lld)",
                    (long long)thread[0], (long long)thread[1], (long long)thread[2],
                    (long long)group[0], (long long)group[1], (long long)group[2]);
    if (report->note && report->note_frame_count == 0)
        text_printf(&text, "\n%s", report->note);
    return taken(&text);
}

static json_t *sarif_result(const char *root, const foil_report *report, const char *program) {
    const foil_frame *frame = main_frame(root, report);
    const foil_frame host = {.file = program};
    json_t *related =
        report->note && report->note_frame_count > 0
            ? json_pack("[o]", sarif_location(root, report->note_frames, report->note))
            : NULL;
    return json_pack(
        "{s:s, s:s, s:o, s:[o], s:o*, s:o*, s:I}", "ruleId", foil_check_name(report->kind), "level",
        report->is_warning ? "warning" : "error", "message", sarif_message(summary_of(report)),
        "locations", sarif_location(root, frame ? frame : &host, NULL), "relatedLocations", related,
        "stacks", report->frame_count > 1 ? sarif_stack(root, report) : NULL, "occurrenceCount",
        (json_int_t)report->count);
}

static json_t *sarif_invocation(const char *failure) {
    return json_pack("{s:b, s:s*}", "executionSuccessful", failure == NULL, "exitCodeDescription",
                     failure);
}

int findings_write_sarif(const foil_reports *reports, const char *program, const char *failure,
                         const char *path) {
    const char *root = find_root();
    json_t *rules = json_array();
    json_t *results = json_array();
    unsigned kinds = 0;
    for (int64_t i = 0; i < foil_reports_count(reports); i++) {
        const foil_report *report = foil_reports_get(reports, i);
        if (!(kinds & report->kind))
            rules = json_appended(rules, json_pack("{s:s}", "id", foil_check_name(report->kind)));
        kinds |= report->kind;
        results = json_appended(results, sarif_result(root, report, program));
    }
    json_t *tool = json_pack("{s:{s:s, s:s, s:o}}", "driver", "name", "Foil", "version",
                             foil_version(), "rules", rules);
    json_t *run = json_pack("{s:o, s:[o], s:{s:{s:s}}, s:s, s:o}", "tool", tool, "invocations",
                            sarif_invocation(failure), "originalUriBaseIds", ROOT_ID, "uri",
                            uri_of(root), "columnKind", "unicodeCodePoints", "results", results);
    json_t *log =
        json_pack("{s:s, s:s, s:[o]}", "$schema", SARIF_SCHEMA, "version", "2.1.0", "runs", run);
    const char *line = cli_keep(json_to_line(log, 0));
    json_decref(log);
    const char *text = cli_format("%s\n", line);
    return file_write_atomic(path, text, strlen(text))
               ? CLI_OK
               : cli_error("cannot write '%s': %s", path, strerror(errno));
}

/* Keeps text from ending a workflow command, or one of its properties. */
static const char *quoted(const char *text, const char *special) {
    text_buffer escaped = {0};
    for (; *text; text++)
        text_printf(&escaped, strchr(special, *text) ? "%%%02X" : "%c", (unsigned char)*text);
    return taken(&escaped);
}

void findings_annotate(const foil_reports *reports) {
    const char *is_on_github = getenv("GITHUB_ACTIONS");
    if (!is_on_github || strcmp(is_on_github, "true") != 0)
        return;
    const char *root = find_root();
    for (int64_t i = 0; i < foil_reports_count(reports); i++) {
        const foil_report *report = foil_reports_get(reports, i);
        const foil_frame *frame = main_frame(root, report);
        const char *place = "";
        if (frame && frame->line > 0)
            place = cli_format("file=%s,line=%d,col=%d,",
                               quoted(path_from(root, frame->file), "%\r\n:,"), frame->line,
                               frame->column > 0 ? frame->column : 1);
        (void)fprintf(stderr, "::%s %stitle=%s::%s\n", report->is_warning ? "warning" : "error",
                      place, foil_check_name(report->kind), quoted(report->text, "%\r\n"));
    }
}
