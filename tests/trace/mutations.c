/* Under `make check`, the fuzz target gets every truncation of the fixture's log, and the log with
 * each number replaced by awkward ones. It aborts on anything but a report or a clean refusal. */
#include "conformance/harness/test.h"
#include "support/file.h"
#include "tests/fuzz/target.h"

#include <stdlib.h>
#include <string.h>

static const char *fixture_log(void) {
    char *log = test_defer(free, file_read(TRACE_TESTS "/version-1/trace.jsonl", NULL));
    REQUIRE(log);
    return log;
}

static void survive(const char *log, size_t size) {
    CHECK_INT(LLVMFuzzerTestOneInput((const uint8_t *)log, size), 0);
}

TEST(truncated_logs_open_or_are_refused) {
    const char *log = fixture_log();
    for (size_t size = 0; size <= strlen(log); size += test_is_full() ? 1 : 7)
        survive(log, size);
}

TEST(awkward_numbers_are_compared_or_refused) {
    static const char *const values[] = {"0", "-1", "3", "4294967296", "9223372036854775807", "[]"};
    const char *log = fixture_log();
    for (const char *at = log; (at = strpbrk(at, ":[,"));) {
        const size_t digits = strspn(++at, "0123456789");
        for (size_t i = 0; digits && i < sizeof values / sizeof *values; i++) {
            const char *edited =
                test_format("%.*s%s%s", (int)(at - log), log, values[i], at + digits);
            survive(edited, strlen(edited));
        }
    }
}
