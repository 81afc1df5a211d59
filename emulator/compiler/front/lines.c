#include "emulator/compiler/front/lines.h"

#include <stdlib.h>
#include <string.h>

/* Lines that count up from `number`, under the name of the file `named`. */
struct line_run {
    line_run *next; /* of the same name */
    long number;
    const char **starts;
    size_t count;
};

static line_run *begin_run(job *work, source_file *named, long number) {
    line_run *run = JOB_NEW(work, line_run, 1);
    *run = (line_run){.next = named->runs, .number = number};
    named->runs = run;
    return run;
}

/* Reads `#line 12 "name"` or `# 12`. Returns the number, or 0 for any other line. */
static long read_directive(sources *all, const char *at, source_file **named) {
    at += strspn(at, " \t");
    if (*at++ != '#')
        return 0;
    at += strspn(at, " \t");
    at += text_starts_with(at, "line") ? strlen("line") : 0;
    at += strspn(at, " \t");
    char *end = NULL;
    const long number = *at >= '1' && *at <= '9' ? strtol(at, &end, 10) : 0;
    if (number > 0 && end[strspn(end, " \t")] == '"') {
        const char *name = strchr(end, '"') + 1;
        *named =
            sources_find(all, JOB_FORMAT(all->work, "%.*s", (int)strcspn(name, "\"\r\n"), name));
    }
    return number;
}

/* The file's own numbering stays as a last resort, in case a directive is not in force. */
static void split(sources *all, source_file *file) {
    source_file *named = file;
    line_run *whole = begin_run(all->work, file, 1);
    line_run *run = NULL;
    for (const char *at = file->text.data; at <= file->text.data + file->text.size;) {
        JOB_PUSH(all->work, whole->starts, whole->count, at);
        if (run)
            JOB_PUSH(all->work, run->starts, run->count, at);
        const long number = read_directive(all, at, &named);
        if (number > 0)
            run = begin_run(all->work, named, number);
        at += strcspn(at, "\r\n");
        at += text_starts_with(at, "\r\n") ? 2 : 1;
    }
}

static bool has_token(bytes line, const token *place) {
    const size_t start = (size_t)place->column - 1;
    return place->length > 0 && start < line.size && line.size - start >= (size_t)place->length &&
           memcmp(line.data + start, place->text, (size_t)place->length) == 0;
}

bytes lines_find(sources *all, const token *place) {
    if (place->file != all->latest_name) {
        all->latest_name = place->file;
        all->latest_named = sources_find(all, place->file);
        for (source_file *file = all->files; file; file = file->next)
            if (file->text.data && !file->is_split) {
                file->is_split = true;
                split(all, file);
            }
    }
    bytes found = {0};
    for (const line_run *run = all->latest_named->runs; run; run = run->next) {
        if (place->line < run->number || (size_t)(place->line - run->number) >= run->count)
            continue;
        const char *start = run->starts[place->line - run->number];
        const bytes line = {start, strcspn(start, "\r\n")};
        if (has_token(line, place))
            return line;
        found = found.data ? found : line;
    }
    return found;
}
