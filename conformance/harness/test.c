#include "conformance/harness/test.h"

#include "support/clock.h"
#include "support/file.h"
#include "support/grow.h"
#include "support/junit.h"
#include "support/path.h"

#include <CUnit/CUnit.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FAILURES_SHOWN = 20, MAX_NAME = 256 };

typedef struct {
    void (*release)(void *object);
    void *object;
} deferred_call;

/* Sorted by file and line, so that every run has one order, however it was linked. */
static test_case *cases;

static struct {
    const test_options *options;
    junit_report results;
    const test_case *next;
} run;

static struct {
    jmp_buf exit;
    uint64_t checks, failures;
    char skipped[MAX_NAME];
    const char *excuse;
    text_buffer messages;
    const char *directory;
    deferred_call *deferred;
    size_t deferred_count, deferred_capacity;
} current;

void test_register(test_case *entry) {
    test_case **place = &cases;
    for (; *place; place = &(*place)->next) {
        int order = strcmp((*place)->file, entry->file);
        if (order > 0 || (order == 0 && (*place)->line > entry->line))
            break;
    }
    entry->next = *place;
    *place = entry;
}

bool test_is_full(void) {
    const char *full = getenv("FOIL_TEST_FULL");
    return full && strcmp(full, "1") == 0;
}

bool test_pass(void) {
    current.checks++;
    return true;
}

bool test_fail(const char *file, int line, const char *format, ...) {
    if (current.failures++ >= MAX_FAILURES_SHOWN)
        return false;
    va_list arguments;
    va_start(arguments, format);
    text_printf(&current.messages, "%s:%d: ", file, line);
    text_vprintf(&current.messages, format, arguments);
    text_putc(&current.messages, '\n');
    va_end(arguments);
    return false;
}

bool test_check_int(const char *file, int line, const char *what, int64_t actual,
                    int64_t expected) {
    if (actual == expected)
        return test_pass();
    return test_fail(file, line, "%s is %" PRId64 ", not %" PRId64, what, actual, expected);
}

bool test_check_text(const char *file, int line, const char *what, const char *actual,
                     const char *expected, bool whole) {
    if (actual && (whole ? strcmp(actual, expected) == 0 : strstr(actual, expected) != NULL))
        return test_pass();
    return test_fail(file, line, "%s is \"%s\", %s \"%s\"", what, actual ? actual : "(null)",
                     whole ? "not" : "which lacks", expected);
}

void test_stop(void) {
    longjmp(current.exit, 1);
}

void test_skip(const char *why) {
    (void)snprintf(current.skipped, sizeof current.skipped, "%s", *why ? why : "skipped");
    test_stop();
}

void test_excuse(const char *why) {
    current.excuse = current.failures ? NULL : why;
}

/* A helper's own needs do not count as checks that the case made. */
static void need(bool condition, const char *what) {
    if (condition)
        return;
    test_fail(__FILE__, __LINE__, "cannot get %s: %s", what, strerror(errno));
    test_stop();
}

void *test_defer(void (*release)(void *object), void *object) {
    need(GROW(current.deferred, current.deferred_capacity, current.deferred_count + 1), "memory");
    current.deferred[current.deferred_count++] = (deferred_call){release, object};
    return object;
}

void *test_alloc(size_t size) {
    void *memory = calloc(size ? size : 1, 1);
    need(memory, "memory");
    return test_defer(free, memory);
}

char *test_format(const char *format, ...) {
    text_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    char *string = text_take(&text);
    need(string, "memory");
    return test_defer(free, string);
}

static void remove_directory(void *path) {
    (void)file_remove_tree(path);
    free(path);
}

const char *test_directory(void) {
    if (!current.directory) {
        char *path = file_make_temporary_directory("foil-test");
        need(path, "a temporary directory");
        current.directory = test_defer(remove_directory, path);
    }
    return current.directory;
}

const char *test_write_file(const char *name, const char *contents) {
    const char *path = test_format("%s/%s", test_directory(), name);
    const char *parent = test_defer(free, path_directory(path));
    need(parent && file_make_directories(parent) &&
             file_write_atomic(path, contents, strlen(contents)),
         path);
    return path;
}

/* A file's path below the last conformance/ or tests/, without its extension. */
static void name_suite(const char *file, char suite[MAX_NAME]) {
    const char *start = file;
    for (const char *at = file; *at; at++)
        if ((at == file || at[-1] == '/') &&
            (text_starts_with(at, "conformance/") || text_starts_with(at, "tests/")))
            start = strchr(at, '/') + 1;
    const char *dot = strrchr(path_name(start), '.');
    (void)snprintf(suite, MAX_NAME, "%.*s", (int)(dot ? dot - start : MAX_NAME), start);
}

static bool matches_filter(const char *name, const char *filter) {
    for (;;) {
        char pattern[MAX_NAME];
        size_t length = strcspn(filter, ",");
        (void)snprintf(pattern, sizeof pattern, "*%.*s*", (int)length, filter);
        if (fnmatch(pattern, name, 0) == 0)
            return true;
        if (!filter[length])
            return false;
        filter += length + 1;
    }
}

static bool is_in_suite(const test_case *entry) {
    char suite[MAX_NAME], wanted[MAX_NAME];
    name_suite(entry->file, suite);
    name_suite(run.options->suite ? run.options->suite : entry->file, wanted);
    return strcmp(suite, wanted) == 0;
}

/* Sweeps count, so that a suite which has nothing else is no error in a quick run. */
static bool suite_has_cases(void) {
    const test_case *entry = cases;
    while (entry && !is_in_suite(entry))
        entry = entry->next;
    return entry != NULL;
}

static void name_case(const test_case *entry, char name[2 * MAX_NAME]) {
    char suite[MAX_NAME];
    name_suite(entry->file, suite);
    (void)snprintf(name, 2 * MAX_NAME, "%s/%s", suite, entry->name);
}

static bool is_selected(const test_case *entry) {
    char name[2 * MAX_NAME];
    name_case(entry, name);
    return is_in_suite(entry) && (!entry->is_sweep || test_is_full()) &&
           (!run.options->filter || matches_filter(name, run.options->filter));
}

static const test_case *next_selected(const test_case *entry) {
    while (entry && !is_selected(entry))
        entry = entry->next;
    return entry;
}

static void print_as_comments(const char *text) {
    while (*text) {
        size_t length = strcspn(text, "\n");
        printf("# %.*s\n", (int)length, text);
        text += length + (text[length] == '\n');
    }
}

static void record_outcome(const test_case *entry, double seconds) {
    char suite[MAX_NAME], summary[MAX_NAME];
    name_suite(entry->file, suite);
    junit_case result = {.group = suite, .name = entry->name, .seconds = seconds};
    if (current.failures > MAX_FAILURES_SHOWN)
        text_printf(&current.messages, "and %" PRIu64 " more\n",
                    current.failures - MAX_FAILURES_SHOWN);
    const char *messages = text_string(&current.messages);
    if (current.failures) {
        (void)snprintf(summary, sizeof summary, "%.*s", (int)strcspn(messages, "\n"), messages);
        result.outcome = JUNIT_FAILED;
        result.message = summary;
        result.details = messages;
    } else if (*current.skipped) {
        result.outcome = JUNIT_SKIPPED;
        result.message = current.skipped;
    }
    junit_add(&run.results, &result);
    printf("%s - %s/%s", current.failures ? "not ok" : "ok", suite, entry->name);
    if (result.outcome == JUNIT_SKIPPED)
        printf(" # SKIP %s", current.skipped);
    printf("\n");
    print_as_comments(messages);
    (void)fflush(stdout);
}

static void call_until_stopped(void (*function)(void)) {
    if (setjmp(current.exit) == 0)
        function();
}

static void release_deferred(void) {
    while (current.deferred_count) {
        deferred_call call = current.deferred[--current.deferred_count];
        call.release(call.object);
    }
}

static void announce_case(const test_case *entry) {
    char name[2 * MAX_NAME];
    name_case(entry, name);
    setenv("FOIL_TEST_NAME", name, 1);
}

/* CUnit passes its tests no argument, but calls them in the order in which they were added. */
static void run_next_case(void) {
    const test_case *entry = run.next;
    run.next = next_selected(entry->next);
    if (run.options->names_cases)
        announce_case(entry);
    double start = clock_seconds();
    call_until_stopped(entry->run);
    if (run.options->after_case)
        call_until_stopped(run.options->after_case);
    if (!current.checks && !current.failures && !*current.skipped)
        test_fail(entry->file, entry->line, "the case checks nothing");
    while (current.deferred_count)
        call_until_stopped(release_deferred);
    if (current.failures && current.excuse) {
        (void)snprintf(current.skipped, sizeof current.skipped, "%s", current.excuse);
        current.failures = 0;
    }
    CU_assertImplementation(current.failures == 0, (unsigned)entry->line,
                            text_string(&current.messages), entry->file, entry->name, CU_FALSE);
    record_outcome(entry, clock_seconds() - start);
    text_free(&current.messages);
    free(current.deferred);
    memset(&current, 0, sizeof current);
}

static bool add_cases_to_cunit(void) {
    CU_pSuite suite = NULL;
    char name[MAX_NAME];
    for (const test_case *entry = run.next; entry; entry = next_selected(entry->next)) {
        name_suite(entry->file, name);
        if (!suite || strcmp(suite->pName, name) != 0)
            suite = CU_add_suite(name, NULL, NULL);
        if (!suite || !CU_add_test(suite, entry->name, run_next_case))
            return false;
    }
    return true;
}

static int summarize(void) {
    const int *counts = run.results.counts;
    printf("%d passed, %d failed", counts[JUNIT_PASSED], counts[JUNIT_FAILED]);
    if (counts[JUNIT_SKIPPED])
        printf(", %d skipped", counts[JUNIT_SKIPPED]);
    printf("\n");
    const char *path = run.options->junit;
    if (path && !junit_write(&run.results, run.options->name, path)) {
        (void)fprintf(stderr, "error: cannot write %s: %s\n", path, strerror(errno));
        return 2;
    }
    return CU_get_number_of_tests_failed() != 0;
}

int test_run(const test_options *options) {
    run.options = options;
    run.next = next_selected(cases);
    if (options->filter ? !run.next : !suite_has_cases()) {
        const char *wanted = options->filter ? options->filter : options->suite;
        (void)fprintf(stderr, "error: no test matches '%s'\n", wanted ? wanted : options->name);
        return 2;
    }
    int status = 2;
    if (CU_initialize_registry() == CUE_SUCCESS && add_cases_to_cunit() &&
        CU_run_all_tests() == CUE_SUCCESS)
        status = summarize();
    else
        (void)fprintf(stderr, "error: CUnit: %s\n", CU_get_error_msg());
    CU_cleanup_registry();
    junit_free(&run.results);
    return status;
}
