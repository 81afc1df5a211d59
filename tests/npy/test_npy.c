#include "conformance/harness/test.h"
#include "support/npy.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static npy_error why;

static bool read_file(const char *name, npy_array *array) {
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/%s.npy", NPY_FILES, name);
    return npy_read(path, array, &why);
}

static bool parse(const char *header, size_t data_size, npy_array *array) {
    char bytes[1024] = "\x93NUMPY\x01";
    int length = snprintf(bytes + 10, sizeof bytes - 10, "%s", header);
    bytes[8] = (char)length;
    bytes[9] = (char)(length >> 8);
    return npy_parse(bytes, 10 + (size_t)length + data_size, "x.npy", array, &why);
}

TEST(every_layout_reads_as_row_major) {
    static const char *const names[] = {"version1",   "version2", "version3",
                                        "fortran",    "bytes",    "big_endian_fortran",
                                        "big_endian", "half",     "bfloat"};
    for (size_t n = 0; n < sizeof names / sizeof *names; n++) {
        npy_array a;
        REQUIRE(read_file(names[n], &a) && npy_convert(&a, NPY_I32, names[n], &why));
        CHECK(a.rank == 3 && a.shape[0] == 2 && a.shape[1] == 3 && a.shape[2] == 4);
        for (int i = 0; i < 24; i++)
            CHECK_INT(((int32_t *)a.data)[i], i);
        npy_free(&a);
    }
}

TEST(scalar_empty_and_complex) {
    npy_array a;
    REQUIRE(read_file("scalar", &a));
    CHECK(a.rank == 0 && a.count == 1 && *(double *)a.data == 2.5);
    npy_free(&a);
    REQUIRE(read_file("empty", &a) && npy_convert(&a, NPY_F16, "empty", &why));
    CHECK(a.rank == 3 && a.count == 0 && a.shape[0] == 3);
    npy_free(&a);
    REQUIRE(read_file("complex", &a) && npy_convert(&a, NPY_F32, "complex", &why));
    const float *v = a.data;
    CHECK(a.rank == 2 && a.count == 4 && v[0] == 1 && v[1] == 2 && v[2] == 3 && v[3] == -4);
    npy_free(&a);
}

TEST(records_keep_their_layout) {
    const struct {
        int16_t pi;
        struct {
            uint8_t tag;
            float v[2];
        } inner[2];
    } *record;
    npy_array a;
    REQUIRE(read_file("record", &a) && a.item_size == sizeof *record);
    record = a.data;
    CHECK(record->pi == -2 && record->inner[0].v[0] == 1.5F && record->inner[1].v[1] == 4.5F);
    CHECK(record->inner[1].tag == 2 && a.field_count == 5);
    CHECK(!npy_convert(&a, NPY_F32, "record", &why));
    npy_free(&a);
}

TEST(refusals_name_the_cause) {
    static const char *const files[][2] = {
        {"strings", "strings"}, {"objects", "pickled"}, {"dates", "dates"}, {"absent", "No such"}};
    static const char *const headers[][2] = {
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (5,)}", "needs 20 bytes and has 16"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (1000000000000,)}", "cut short"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (4611686018427387904,)}", "too many"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (4294967296, 4294967296)}", "too many"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (-1,)}", "a size from 0"},
        {"{'descr': '<f16', 'fortran_order': False, 'shape': ()}", "unsupported width"},
        {"{'descr': '<f4', 'shape': ()}", "once each"},
        {"{'descr': '<f4', 'descr': '<f8', 'fortran_order': False, 'shape': ()}", "once each"},
        {"{'descr': [], 'fortran_order': False, 'shape': ()}", "no bytes"},
        {"{'descr': [('a', '<f8', (1000000000,))], 'fortran_order': False, 'shape': ()}", "1 GiB"},
        {"{'descr': [('a', [('b', '|u1')], (5000,))], 'fortran_order': False}", "4096 fields"},
        {"{'descr': '<f4", "end of a string"},
    };
    npy_array a;
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        CHECK(!read_file(files[i][0], &a) && strstr(why.text, files[i][1]));
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++)
        CHECK(!parse(headers[i][0], 16, &a) && strstr(why.text, headers[i][1]));
    CHECK(!npy_parse("", 0, "x", &a, &why) && strstr(why.text, "not a .npy"));
    CHECK(!npy_parse("PK\x03\x04zzzz", 8, "x", &a, &why) && strstr(why.text, ".npz"));
    CHECK(!npy_parse("\x93NUMPY\x04\0\0\0", 10, "x", &a, &why) && strstr(why.text, "4.0"));
    CHECK(!npy_parse("\x93NUMPY\x02\0\0\0\0\x7f", 12, "x", &a, &why) && strstr(why.text, "MiB"));
}

/* The bits of `value` as `to`, or -1 when refused. */
static int64_t converted(const void *value, npy_type from, npy_type to) {
    npy_array a = {.type = from, .count = 1, .data = malloc(8)};
    int64_t bits = -1;
    memcpy(a.data, value, npy_type_size(from));
    if (npy_convert(&a, to, "x", &why)) {
        bits = 0;
        memcpy(&bits, a.data, a.item_size);
    }
    npy_free(&a);
    return bits;
}

TEST(narrowing_rounds_once_or_refuses) {
    static const struct {
        double value;
        npy_type to;
        int64_t bits;
    } reals[] = {
        {0.1, NPY_F32, 0x3dcccccd},
        {1e39, NPY_F32, -1},
        {1e-45, NPY_F32, 1},
        {65519.9, NPY_F16, 0x7bff},
        {65520, NPY_F16, -1},
        {-INFINITY, NPY_F16, 0xfc00},
        {0x1.002p0, NPY_F16, 0x3c00},
        {0x1.006p0, NPY_F16, 0x3c02},
        {0x1.00200000001p0, NPY_F16, 0x3c01},
        {0x1p-25, NPY_F16, 0},
        {-0.0, NPY_BF16, 0x8000},
        {NAN, NPY_BF16, 0x7fc0},
        {-128, NPY_I8, 0x80},
        {128, NPY_I8, -1},
        {1.5, NPY_I32, -1},
        {NAN, NPY_U32, -1},
        {-1, NPY_U8, -1},
        {2, NPY_BOOL, -1},
    };
    for (size_t i = 0; i < sizeof reals / sizeof *reals; i++)
        CHECK_INT(converted(&reals[i].value, NPY_F64, reals[i].to), reals[i].bits);
    CHECK_INT(converted(&(int64_t){INT32_MIN}, NPY_I64, NPY_I32), 0x80000000);
    CHECK_INT(converted(&(int64_t){INT64_MIN}, NPY_I64, NPY_F32), 0xdf000000);
    CHECK_INT(converted(&(int64_t){(1LL << 60) + (1LL << 36) + 1}, NPY_I64, NPY_F32), 0x5d800001);
    CHECK_INT(converted(&(int64_t){1LL << 31}, NPY_I64, NPY_I32), -1);
    CHECK_STR(why.text, "x: element 0 is 2147483648 (int64), which int32 cannot hold");
}

static size_t slurp(const char *path, char *bytes, size_t capacity) {
    FILE *file = fopen(path, "rb");
    size_t size = file ? fread(bytes, 1, capacity, file) : 0;
    if (file)
        (void)fclose(file);
    return size;
}

TEST(writes_the_bytes_that_numpy_writes) {
    char path[64], ours[512], theirs[512];
    npy_array a;
    (void)snprintf(path, sizeof path, "test_npy.%ld.npy", (long)getpid());
    REQUIRE(read_file("bfloat", &a)); /* widened, so it equals the float32 file */
    CHECK(npy_write(path, &a, &why));
    size_t size = slurp(path, ours, sizeof ours);
    CHECK(size > 0 && size == slurp(NPY_FILES "/version1.npy", theirs, sizeof theirs));
    CHECK(memcmp(ours, theirs, size) == 0);
    CHECK(!npy_write("absent/x.npy", &a, &why) && strstr(why.text, "cannot write"));
    npy_free(&a);
    for (size_t cut = 0; cut < size; cut++)
        CHECK(!npy_parse(ours, cut, "x", &a, &why));
    unlink(path);
}
