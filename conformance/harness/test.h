/* Test cases on CUnit. A file is a suite, and a case registers itself:
 *
 *     TEST(empty_text_has_no_length) {
 *         CHECK_INT(strlen(""), 0);
 *     }
 *
 * A failed CHECK lets the case go on, and a failed REQUIRE ends it. A case that checks nothing
 * fails. Use these macros only on the thread that runs the case. */
#ifndef FOIL_HARNESS_TEST_H
#define FOIL_HARNESS_TEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TEST(name) TEST_CASE(name, false)

/* A sweep that is left out unless FOIL_TEST_FULL is 1, as under `make check-full`. */
#define FULL_TEST(name) TEST_CASE(name, true)
bool test_is_full(void);

/* Each CHECK gives whether it held. */
#define CHECK(condition) CHECK_MSG(condition, "%s", #condition)
#define CHECK_MSG(condition, ...)                                                                  \
    ((condition) ? test_pass() : test_fail(__FILE__, __LINE__, __VA_ARGS__))
#define CHECK_INT(actual, expected)                                                                \
    test_check_int(__FILE__, __LINE__, #actual, (int64_t)(actual), (int64_t)(expected))
#define CHECK_STR(actual, expected)                                                                \
    test_check_text(__FILE__, __LINE__, #actual, actual, expected, true)
#define CHECK_CONTAINS(actual, part)                                                               \
    test_check_text(__FILE__, __LINE__, #actual, actual, part, false)

#define REQUIRE(condition) REQUIRE_MSG(condition, "%s", #condition)
#define REQUIRE_MSG(condition, ...)                                                                \
    ((condition) ? (void)test_pass() : (test_fail(__FILE__, __LINE__, __VA_ARGS__), test_stop()))

/* Ends the case, which counts as skipped unless it has already failed. */
#define SKIP(why) test_skip(why)

/* From here on, a failure makes the case count as skipped for this reason, with its messages shown.
 */
void test_excuse(const char *why);

/* Calls `release(object)` when the case ends, however it ends, latest first. Returns `object`. */
void *test_defer(void (*release)(void *object), void *object);

/* Zeroed memory and formatted text that last until the case ends. */
void *test_alloc(size_t size);
char *test_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The case's own empty directory, removed when it ends. */
const char *test_directory(void);

/* Writes a file in that directory, making its parents, and gives its path. */
const char *test_write_file(const char *name, const char *contents);

/* For the programs that run cases. */

typedef struct {
    const char *name; /* of the whole run, in JUnit */
    /* Shell patterns separated by commas. One selects the cases whose SUITE/CASE contains a match.
     * NULL selects all. */
    const char *filter;
    const char *suite;        /* selects exactly this suite; may be NULL */
    const char *junit;        /* a file to write; may be NULL */
    bool names_cases;         /* puts each one's name in FOIL_TEST_NAME, for a trace */
    void (*after_case)(void); /* runs before the deferred calls, and may fail the case */
} test_options;

/* Prints a TAP line for each case, then `N passed, N failed`. Returns 0, 1 if a case failed, or 2
 * if none was selected or the JUnit file could not be written. */
int test_run(const test_options *options);

/* What the macros expand to. */

typedef struct test_case {
    const char *file, *name;
    int line;
    bool is_sweep;
    void (*run)(void);
    struct test_case *next;
} test_case;

#define TEST_CASE(name, is_sweep)                                                                  \
    static void case_##name(void);                                                                 \
    __attribute__((constructor)) static void register_##name(void) {                               \
        static test_case entry = {__FILE__, #name, __LINE__, is_sweep, case_##name, NULL};         \
        test_register(&entry);                                                                     \
    }                                                                                              \
    static void case_##name(void)

void test_register(test_case *entry);
bool test_pass(void);
bool test_fail(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool test_check_int(const char *file, int line, const char *what, int64_t actual, int64_t expected);
bool test_check_text(const char *file, int line, const char *what, const char *actual,
                     const char *expected, bool whole);
_Noreturn void test_stop(void);
_Noreturn void test_skip(const char *why);

#endif
