#include "conformance/harness/test.h"
#include "support/encoding.h"
#include "support/hash.h"
#include "support/hex.h"
#include "support/junit.h"
#include "support/packed.h"
#include "support/table.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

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

TEST(the_byte_order_mark_chooses_the_encoding) {
    CHECK_STR(DECODE("\xef\xbb\xbfx\xc3\xa9\r\n"), "x\xc3\xa9\r\n");
    CHECK_STR(DECODE("\xff\xfex\0\xac\x20\x3d\xd8\x00\xde"), "x\xe2\x82\xac\xf0\x9f\x98\x80");
    CHECK_STR(DECODE("\xfe\xff\0x\x20\xac"), "x\xe2\x82\xac");
    CHECK_STR(DECODE("\xff\xfe\0\0x\0\0\0"), "x");
    CHECK_STR(DECODE(""), "");
}

TEST(invalid_text_is_refused_or_replaced) {
    CHECK(!encoding_decode("x\xe9y", 3, NULL) && errno == EILSEQ);
    CHECK(!encoding_convert("ASCII", "UTF-8", "\xc3\xa9", 2, NULL) && errno == EILSEQ);
    CHECK_STR(DECODE("x\xe9y\xe9"), "x\xef\xbf\xbdy\xef\xbf\xbd");
    CHECK_STR(DECODE("\xfe\xff\0x\xd8\x3d"), "x\xef\xbf\xbd");
}

TEST(hexadecimal_goes_both_ways) {
    char digits[7];
    char bytes[4] = "";
    hex_encode(digits, "\x00\x9f\xa0", 3);
    CHECK_STR(digits, "009fa0");
    CHECK(hex_decode(bytes, "4a6B7c", 6));
    CHECK_STR(bytes, "Jk|");
    CHECK(!hex_decode(bytes, "4a6", 3) && !hex_decode(bytes, "4g", 2));
}

TEST(a_packed_file_shows_every_damaged_byte) {
    static const char text[] = "what was written, and what was written again";
    size_t size = 0;
    size_t frame_size = 0;
    char *frame = test_defer(free, packed_make(text, strlen(text), &frame_size));
    CHECK_STR(test_defer(free, packed_open(frame, frame_size, &size)), text);
    for (size_t i = 0; i < frame_size; i++) {
        CHECK(!packed_open(frame, i, &size));
        frame[i] ^= 0x41;
        CHECK(!packed_open(frame, frame_size, &size));
        frame[i] ^= 0x41;
    }
}

TEST(a_table_grows_and_empties) {
    arena memory = {0};
    table numbers = {0};
    table names = {0};
    for (uint64_t i = 0; i < 1000; i++) {
        *table_number_slot(NULL, &numbers, i << 32, i % 2) = i + 1;
        *table_slot(&memory, &names, 7, i) = arena_format(&memory, "n%d", (int)i);
    }
    CHECK_INT(table_get_number(&numbers, UINT64_C(999) << 32, 1), 1000);
    CHECK_INT(table_get_number(&numbers, UINT64_C(999) << 32, 0), 0);
    CHECK_STR(table_get(&names, 7, 500), "n500");
    table_clear(&numbers);
    CHECK_INT(*table_number_slot(NULL, &numbers, 0, 0), 0);
    CHECK(!arena_array(&memory, SIZE_MAX / 4, 8) && memory.failed);
    table_free(&numbers);
    arena_release(&memory);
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
