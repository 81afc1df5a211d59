/* Under `make check`, the fuzz target gets every truncation of a small library, and that library
 * with each byte of its tables replaced by awkward ones. */
#include "conformance/harness/test.h"
#include "support/file.h"
#include "support/metallib.h"
#include "tests/fuzz/target.h"

#include <stdlib.h>
#include <string.h>

static char *read_sample(size_t *size) {
    char *bytes = test_defer(free, file_read(SAMPLE_LIBRARY, size));
    REQUIRE(bytes);
    return bytes;
}

/* In memory of the very size, where a sanitizer sees a read past the end. */
static bool is_accepted(const char *bytes, size_t size) {
    char *exact = malloc(size ? size : 1);
    REQUIRE(exact);
    memcpy(exact, bytes, size);
    LLVMFuzzerTestOneInput((const uint8_t *)exact, size);
    arena memory = {0};
    metallib library;
    const bool is_read = metallib_read(&memory, exact, size, &library);
    arena_release(&memory);
    free(exact);
    return is_read;
}

TEST(every_truncation_is_refused) {
    size_t size = 0;
    const char *sample = read_sample(&size);
    CHECK(is_accepted(sample, size));
    for (size_t cut = 0; cut < size; cut++)
        CHECK(!is_accepted(sample, cut));
}

TEST(damaged_tables_are_read_or_refused) {
    enum { TABLES_SIZE = 700 };
    static const unsigned char awkward[] = {0, 1, 0x7f, 0xff};
    size_t size = 0;
    char *sample = read_sample(&size);
    int refusals = 0;
    for (size_t at = 0; at < TABLES_SIZE; at++) {
        const char kept = sample[at];
        for (size_t i = 0; i < sizeof awkward; i++) {
            sample[at] = (char)awkward[i];
            refusals += !is_accepted(sample, size);
        }
        sample[at] = kept;
    }
    CHECK(refusals > 0);
}
