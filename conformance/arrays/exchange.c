/* Text, .npy files and DLPack tensors. */
#include "conformance/arrays/model.h"

#include "support/dlpack.h"
#include "support/file.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

TEST(text_is_nested_and_aligned) {
    CHECK_TEXT(array_from(FOIL_F32, FOIL_SHAPE(2, 2), (float[]){0.1F, -2, NAN, 1e20F}),
               "[[  0.1    -2]\n [  nan 1e+20]]");
    CHECK_TEXT(VECTOR(FOIL_C32, 1 - (2 * I), 0.5), "[  1-2j 0.5+0j]");
    CHECK_TEXT(VECTOR(FOIL_BOOL, 1, 0), "[ true false]");
    CHECK_TEXT(array_from(FOIL_I64, FOIL_SHAPE(), &(int64_t){INT64_MIN}), "-9223372036854775808");
    CHECK_TEXT(new_array(FOIL_U8, FOIL_SHAPE(3, 0)), "[]");
}

TEST(a_long_array_shows_its_ends) {
    foil_array *a, *rows;
    OK(foil_array_range(test_device(), FOIL_I32, FOIL_VALUE(0), FOIL_VALUE(1002), FOIL_VALUE(1),
                        &a));
    CHECK_TEXT(keep(a), "[   0    1    2 ...  999 1000 1001]");
    OK(foil_array_reshape(a, FOIL_SHAPE(-1, 1), &rows));
    CHECK_TEXT(keep(rows), "[[   0]\n [   1]\n [   2]\n ...\n [ 999]\n [1000]\n [1001]]");
    CHECK_CONTAINS(text_of(slice(a, 0, 0, 30, 1)), "22 23\n 24 25");
}

TEST(printing_adds_a_newline_and_reports_a_stream_that_fails) {
    const char *path = test_write_file("printed", "");
    foil_array *a = VECTOR(FOIL_I8, -1, 2);
    for (int writable = 0; writable < 2; writable++) {
        FILE *stream = fopen(path, writable ? "w" : "r");
        REQUIRE(stream);
        CHECK_INT(foil_array_print(a, stream), writable ? FOIL_OK : FOIL_ERROR_IO);
        (void)fclose(stream);
    }
    CHECK_STR(test_defer(free, file_read(path, NULL)), "[-1  2]\n");
}

TEST(files_keep_shape_and_values) {
    seed(90);
    const char *path = test_format("%s/a.npy", test_directory());
    EACH_TYPE(type) {
        const sample a = make_scrambled(type, random_shape());
        const bool is_widened = type == FOIL_BF16 || type == FOIL_C32;
        foil_array *loaded;
        OK(foil_array_save(a.array, path));
        OK(foil_array_load(test_device(), path, is_widened ? type : 0, &loaded));
        CHECK_INT(foil_array_type(keep(loaded)), type);
        CHECK_INT(foil_array_shape(loaded).rank, a.shape.rank);
        CHECK_VALUES(loaded, a.values);
    }
}

TEST(records_and_bad_files_need_care) {
    const char *path = test_format("%s/a.npy", test_directory());
    foil_array *a;
    FAILS(foil_array_load(test_device(), path, 0, &a), FOIL_ERROR_NOT_FOUND, "a.npy");
    FAILS(foil_array_load(test_device(), test_write_file("b.npy", "text"), 0, &a),
          FOIL_ERROR_FORMAT, "b.npy");
    const affine maps[] = {{1, 2}, {3, 4}};
    OK(foil_array_save(array_from(affine_type(), FOIL_SHAPE(2), maps), path));
    REFUSED(foil_array_load(test_device(), path, 0, &a), "`type`");
    REFUSED(foil_array_load(test_device(), path, FOIL_I64, &a), "int64");
    OK(foil_array_load(test_device(), path, affine_type(), &a));
    CHECK_BYTES(keep(a), maps);
}

TEST(unions_survive_a_file) {
    seed(61);
    const char *path = test_format("%s/a.npy", test_directory());
    foil_array *loaded;
    EACH_TYPE(type) {
        const sample a = make_gappy(type, FOIL_SHAPE(1, 9, 2));
        OK(foil_array_save(a.array, path));
        OK(foil_array_load(test_device(), path, 0, &loaded));
        CHECK_FORM(keep(loaded), UNION(FOIL_MISSING, type), 1, 9, 2);
        CHECK_VALUES(loaded, a.values);
    }
    /* Members are found by name, so their order is free. */
    const struct {
        affine slots[3];
        uint8_t selectors[3];
    } mixed = {{{1, 2}, {0, 0}, {5, 0}}, {0, 1, 2}};
    OK(foil_array_save(
        array_from(UNION(affine_type(), FOIL_NOTHING, FOIL_I16), FOIL_SHAPE(3), &mixed), path));
    OK(foil_array_load(test_device(), path, UNION(FOIL_I16, affine_type(), FOIL_NOTHING), &loaded));
    CHECK_BYTES(keep(loaded), (&(__typeof__(mixed)){{{1, 2}, {0, 0}, {5, 0}}, {1, 2, 0}}));
    REFUSED(foil_array_load(test_device(), path, 0, &loaded), "`type`");
    REFUSED(foil_array_load(test_device(), path, UNION(FOIL_MISSING, FOIL_I16), &loaded),
            "`is_missing`");
    FAILS(foil_array_load(test_device(), path, UNION(FOIL_NOTHING, FOIL_I16), &loaded),
          FOIL_ERROR_FORMAT, "element 0");
}

/* A file calls both these and bfloats '|V2'. */
TEST(records_of_two_bytes_load_again) {
    const char *path = test_format("%s/a.npy", test_directory());
    foil_type pair;
    foil_array *a;
    OK(foil_type_struct(&(foil_struct_desc){.name = "pair", .size = 2}, &pair));
    OK(foil_array_save(array_from(pair, FOIL_SHAPE(2), "abcd"), path));
    OK(foil_array_load(test_device(), path, pair, &a));
    CHECK_BYTES(keep(a), "abcd");
}

TEST(an_unversioned_tensor_describes_the_view_and_keeps_it_alive) {
    const foil_array_desc desc = {.type = FOIL_BF16,
                                  .shape = FOIL_SHAPE(2, 3),
                                  .storage = FOIL_STORAGE_SHARED,
                                  .data = (uint16_t[]){10, 11, 12, 13, 14, 15}};
    foil_array *a, *turned;
    struct DLManagedTensor *managed;
    OK(foil_array_create_with(test_device(), &desc, &a));
    OK(foil_array_permute(a, FOIL_AXES(), &turned));
    OK(foil_array_to_dlpack(turned, &managed));
    foil_array_release(a);
    foil_array_release(turned);
    const dlpack_tensor *tensor = &managed->tensor;
    const uint16_t *data = (const uint16_t *)((char *)tensor->data + tensor->byte_offset);
    CHECK(tensor->device_type == DLPACK_CPU && tensor->code == DLPACK_BFLOAT && tensor->bits == 16);
    CHECK(tensor->rank == 2 && tensor->shape[0] == 3 && tensor->shape[1] == 2);
    CHECK_INT(data[(2 * tensor->strides[0]) + tensor->strides[1]], 15);
    CHECK_INT(data[tensor->strides[0]], 11);
    managed->deleter(managed);
    REFUSED(foil_array_to_dlpack(new_array(affine_type(), FOIL_SHAPE(1)), &managed), "numbers");
}

TEST(a_read_only_tensor_is_copied) {
    int16_t data[] = {1, 2, 3};
    struct DLManagedTensorVersioned managed = {
        .major = 2,
        .flags = DLPACK_READ_ONLY,
        .tensor = {data, DLPACK_CPU, 0, 1, DLPACK_INT, 16, 1, (int64_t[]){3}, NULL, 0}};
    foil_array *a;
    FAILS(foil_array_from_dlpack_versioned(test_device(), &managed, &a), FOIL_ERROR_UNSUPPORTED,
          "DLPack 2");
    managed.major = DLPACK_MAJOR_VERSION;
    OK(foil_array_from_dlpack_versioned(test_device(), &managed, &a));
    data[0] = 9;
    CHECK_HOLDS(keep(a), 1, 2, 3);
}

TEST(an_exported_tensor_shares_or_copies) {
    for (foil_storage storage = FOIL_STORAGE_PRIVATE; storage <= FOIL_STORAGE_SHARED; storage++) {
        foil_array *a, *imported;
        OK(foil_array_convert(VECTOR(FOIL_I16, 1, 2, 3), &(foil_convert_desc){.storage = storage},
                              &a));
        struct DLManagedTensorVersioned *managed;
        OK(foil_array_to_dlpack_versioned(slice(keep(a), 0, 2, -1, -2), &managed));
        const dlpack_tensor *tensor = &managed->tensor;
        const int16_t *data = tensor->data;
        CHECK(tensor->rank == 1 && tensor->shape[0] == 2 && tensor->code == 0 &&
              tensor->bits == 16);
        CHECK(data[0] == 3 && data[tensor->strides[0]] == 1);
        CHECK_INT(managed->flags, storage == FOIL_STORAGE_PRIVATE ? DLPACK_IS_COPY : 0);
        OK(foil_array_from_dlpack_versioned(test_device(), managed, &imported));
        CHECK_HOLDS(keep(imported), 3, 1);
    }
}

static atomic_int deletions;

static void count_deletion(struct DLManagedTensor *tensor) {
    (void)tensor;
    deletions++;
}

TEST(an_imported_tensor_is_deleted_once_after_its_last_use) {
    static float data[] = {9, 1, 2, 3, 4};
    static int64_t shape[] = {2, 2}, strides[] = {1, 2};
    static struct DLManagedTensor tensor;
    tensor = (struct DLManagedTensor){
        {data, DLPACK_CPU, 0, 2, DLPACK_FLOAT, 64, 1, shape, strides, sizeof(float)},
        .deleter = count_deletion};
    deletions = 0;
    foil_array *a;
    FAILS(foil_array_from_dlpack(test_device(), &tensor, &a), FOIL_ERROR_UNSUPPORTED, "float64");
    tensor.tensor.bits = 32;
    OK(foil_array_from_dlpack(test_device(), &tensor, &a));
    CHECK_HOLDS(a, 1, 3, 2, 4);
    CHECK_INT(deletions, 0);
    foil_array_release(a);
    OK(foil_device_wait(test_device()));
    /* The deleter may run on another thread. */
    for (int tries = 0; tries < 5000 && deletions == 0; tries++)
        usleep(1000);
    CHECK_INT(deletions, 1);
}
