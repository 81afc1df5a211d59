#include "support/junit.h"

#include "support/encoding.h"
#include "support/file.h"

#include <errno.h>
#include <string.h>

static bool xml_forbids(const char *character, size_t length) {
    if (length == 3) /* U+FFFE and U+FFFF */
        return memcmp(character, "\xef\xbf", 2) == 0 && (unsigned char)character[2] >= 0xbe;
    return length == 0 || ((unsigned char)*character < ' ' && !strchr("\t\n\r", *character));
}

void xml_escape(text_buffer *text, const char *string) {
    for (const char *end = string + strlen(string); string < end;) {
        size_t length = encoding_character_length(string, (size_t)(end - string));
        if (xml_forbids(string, length))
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
            text_append(text, string, length);
        string += length ? length : 1;
    }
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
