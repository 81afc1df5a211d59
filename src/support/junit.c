#include "support/junit.h"

#include "support/encoding.h"
#include "support/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The length of the character at `string` if XML forbids it, and otherwise 0. */
static size_t forbidden_length(const char *string) {
    if (text_starts_with(string, "\xef\xbf\xbe") || text_starts_with(string, "\xef\xbf\xbf"))
        return 3;
    return (unsigned char)*string < ' ' && !strchr("\t\n\r", *string);
}

void xml_escape(text_buffer *text, const char *string) {
    char *valid = encoding_readable(string);
    text->failed |= !valid;
    for (string = valid; string && *string;) {
        const size_t forbidden = forbidden_length(string);
        if (forbidden)
            text_puts(text, "\xef\xbf\xbd");
        else if (*string == '<')
            text_puts(text, "&lt;");
        else if (*string == '>')
            text_puts(text, "&gt;");
        else if (*string == '&')
            text_puts(text, "&amp;");
        else if (*string == '"')
            text_puts(text, "&quot;");
        else if (*string == '\'')
            text_puts(text, "&#39;");
        else
            text_putc(text, *string);
        string += forbidden ? forbidden : 1;
    }
    free(valid);
}

static void put_attribute(text_buffer *text, const char *name, const char *value) {
    text_printf(text, " %s=\"", name);
    xml_escape(text, value);
    text_putc(text, '"');
}

/* Integers, because %f would use the locale's decimal point. */
static void put_time(text_buffer *text, double seconds) {
    long milliseconds = (long)(seconds * 1000);
    text_printf(text, " time=\"%ld.%03ld\"", milliseconds / 1000, milliseconds % 1000);
}

void junit_add(junit_report *report, const junit_case *test) {
    static const char *const elements[] = {
        [JUNIT_PASSED] = "system-out", [JUNIT_FAILED] = "failure", [JUNIT_SKIPPED] = "skipped"};
    text_buffer *text = &report->cases;
    report->counts[test->outcome]++;
    report->seconds += test->seconds;
    text_puts(text, "    <testcase");
    put_attribute(text, "classname", test->group);
    put_attribute(text, "name", test->name);
    put_time(text, test->seconds);
    if (test->outcome == JUNIT_PASSED && !test->details) {
        text_puts(text, "/>\n");
        return;
    }
    text_printf(text, ">\n      <%s", elements[test->outcome]);
    if (test->message && test->outcome != JUNIT_PASSED)
        put_attribute(text, "message", test->message);
    text_putc(text, '>');
    xml_escape(text, test->details ? test->details : "");
    text_printf(text, "</%s>\n    </testcase>\n", elements[test->outcome]);
}

bool junit_write(const junit_report *report, const char *suite, const char *path) {
    const int *counts = report->counts;
    text_buffer text = {0};
    text_puts(&text, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite");
    put_attribute(&text, "name", suite);
    text_printf(&text, " tests=\"%d\" failures=\"%d\" errors=\"0\" skipped=\"%d\"",
                counts[JUNIT_PASSED] + counts[JUNIT_FAILED] + counts[JUNIT_SKIPPED],
                counts[JUNIT_FAILED], counts[JUNIT_SKIPPED]);
    put_time(&text, report->seconds);
    text_printf(&text, ">\n%s  </testsuite>\n</testsuites>\n", text_string(&report->cases));
    errno = ENOMEM;
    bool written =
        !text.failed && !report->cases.failed && file_write_atomic(path, text.data, text.length);
    int cause = errno;
    text_free(&text);
    errno = cause;
    return written;
}

void junit_free(junit_report *report) {
    text_free(&report->cases);
    *report = (junit_report){0};
}
