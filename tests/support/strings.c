#include "conformance/harness/test.h"
#include "support/encoding.h"
#include "support/hash.h"
#include "support/junit.h"

#include <stdlib.h>

#define DECODE(bytes) test_defer(free, encoding_to_utf8(bytes, sizeof(bytes) - 1, NULL))

TEST(text_grows) {
    text_buffer text = {0};
    CHECK_STR(text_string(&text), "");
    for (int i = 0; i < 1000; i++)
        text_printf(&text, "%0100d", i);
    CHECK_INT(text.length, 100000);
    CHECK(text_ends_with(text.data, "0999"));
    text_truncate(&text, 2);
    CHECK_STR(test_defer(free, text_take(&text)), "00");
    CHECK(text_equal_any_case("Metal", "mETAL") && !text_equal_any_case("Metal", "Meta"));
}

TEST(every_encoding_becomes_utf8) {
    CHECK_STR(DECODE("\xef\xbb\xbfx\xc3\xa9\r\n"), "x\xc3\xa9\r\n");
    CHECK_STR(DECODE("x\xe9y\xe9"), "x\xc3\xa9y\xc3\xa9");
    CHECK_STR(DECODE("\xff\xfex\0\xac\x20\x3d\xd8\x00\xde"), "x\xe2\x82\xac\xf0\x9f\x98\x80");
    CHECK_STR(DECODE("\xfe\xff\0x\xd8\x3d"), "x\xef\xbf\xbd");
    CHECK_STR(DECODE("x\0y\0"), "xy");
    CHECK_STR(DECODE("\xc0\x80"), "\xc3\x80\xc2\x80");
    CHECK_STR(DECODE(""), "");
}

TEST(hashes_tell_parts_apart) {
    hash128 a = {0}, b = {0};
    hash_add(&a, "ab", 2), hash_add(&a, "c", 1);
    hash_add(&b, "a", 1), hash_add(&b, "bc", 2);
    CHECK(!hash_equal(a, b));
    CHECK(hash_bytes("", 0) == UINT64_C(0x2d06800538d394c2)); /* xxHash's own test vector */
}

TEST(markup_stays_text) {
    text_buffer text = {0};
    xml_escape(&text, "<a b=\"&'\">\x1b\xff\xc3\xa9");
    CHECK_STR(test_defer(free, text_take(&text)),
              "&lt;a b=&quot;&amp;&#39;&quot;&gt;\xef\xbf\xbd\xef\xbf\xbd\xc3\xa9");
}
