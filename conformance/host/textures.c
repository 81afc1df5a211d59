/* Moving pixels: uploads, downloads, views, copies, mipmaps, arrays and stored ids. */
#include "conformance/host/fixtures.h"

#include <string.h>

static const char source[] = HOST_MSL(
    kernel void twice(texture2d<uint, access::read> in, texture2d<uint, access::write> out,
                      uint2 at [[thread_position_in_grid]]) { out.write(2 * in.read(at), at); }

    struct Scene {
        array<texture2d<float>, 2> images;
        sampler how;
    };

    kernel void pick(constant Scene &scene, array<texture2d<float>, 2> bound, sampler how,
                     device float4 *out) {
        out[0] = scene.images[1].sample(scene.how, float2(0.5f));
        out[1] = bound[1].sample(how, float2(0.25f));
    });

/* Bytes that differ from all their neighbours. */
static uint8_t *pattern(int64_t length) {
    uint8_t *bytes = test_alloc((size_t)length);
    for (int64_t i = 0; i < length; i++)
        bytes[i] = (uint8_t)(i * 7 + i / 256 + 1);
    return bytes;
}

static void *read_level(foil_texture *texture, int64_t level) {
    const foil_region whole = foil_texture_level(texture, level);
    const int64_t length = whole.width * whole.height * whole.depth *
                           foil_format_get_info(foil_texture_get_info(texture)->format)->size;
    void *pixels = test_alloc((size_t)length);
    OK(foil_texture_read(texture, pixels, length, &(foil_transfer_desc){.region.level = level}));
    return pixels;
}

static void double_into(foil_texture *out, foil_texture *in, foil_queue *queue) {
    const foil_region whole = foil_texture_level(out, 0);
    OK(foil_launch(&(foil_launch_desc){
        .pipeline = test_pipeline(source, "twice"),
        .queue = queue,
        .threads = foil_2d(whole.width, whole.height),
        HOST_ARGUMENTS({.name = "in", .texture = in}, {.slot = 1, .texture = out})}));
}

TEST(a_zero_descriptor_is_a_2d_rgba8_texture) {
    const foil_texture_info *info =
        foil_texture_get_info(host_texture(&(foil_texture_desc){.width = 3}));
    CHECK_INT(info->type, FOIL_TEXTURE_2D);
    CHECK_INT(info->format, FOIL_FORMAT_RGBA8UNORM);
    CHECK_INT(info->height * info->depth * info->slices * info->levels * info->samples, 1);
    CHECK_INT(info->usage, FOIL_USAGE_READ | FOIL_USAGE_WRITE | FOIL_USAGE_FORMAT_VIEW);
    int64_t length = 0;
    OK(foil_texture_measure(
        test_device(), &(foil_texture_desc){.width = 5, .height = 2, .levels = FOIL_ALL_LEVELS},
        &length));
    CHECK_INT(length, 4 * (5 * 2 + 2 * 1 + 1 * 1));
}

TEST(every_format_keeps_its_bytes) {
    const foil_format_info *format = NULL;
    for (int i = 0; (format = foil_format_at(i)); i++) {
        const int64_t length = (int64_t)format->size * 3 * 2;
        uint8_t *bytes = pattern(length);
        for (int k = 3; format->features & FOIL_FEATURE_DEPTH && k < length; k += 4)
            bytes[k] = 0x3e; /* a depth is from 0 to 1 */
        foil_texture *texture = host_texture(
            &(foil_texture_desc){.format = format->format, .width = 3, .height = 2, .data = bytes});
        CHECK_MSG(memcmp(read_level(texture, 0), bytes, (size_t)length) == 0, "%s", format->name);
        CHECK_INT(format->scalar_count * foil_scalar_size(format->scalar), format->size);
    }
}

TEST(a_region_changes_only_its_own_pixels) {
    const foil_texture_desc descs[] = {{.type = FOIL_TEXTURE_3D, .depth = 12},
                                       {.type = FOIL_TEXTURE_2D_ARRAY, .array_length = 6},
                                       {.type = FOIL_TEXTURE_CUBE}};
    for (int i = 0; i < FOIL_COUNT(descs); i++) {
        foil_texture_desc desc = descs[i];
        desc.format = FOIL_FORMAT_R8UINT;
        desc.width = desc.height = 8;
        desc.levels = 2;
        desc.zeroed = true;
        foil_texture *texture = host_texture(&desc);
        const foil_transfer_desc box = {
            .region = {1, 1, 2, 3, 3, 2, 2}, .bytes_per_row = 5, .bytes_per_image = 16};
        const uint8_t *bytes = pattern(24);
        OK(foil_texture_write(texture, bytes, 24, &box));
        uint8_t expected[6][4][4] = {0};
        uint8_t sparse[24] = {0};
        uint8_t found[24] = {0};
        for (int n = 0; n < 12; n++) {
            const int at = n / 6 * 16 + n / 3 % 2 * 5 + n % 3;
            expected[3 + n / 6][2 + n / 3 % 2][1 + n % 3] = sparse[at] = bytes[at];
        }
        CHECK(memcmp(read_level(texture, 1), expected, sizeof expected) == 0);
        CHECK(memcmp(read_level(texture, 0), test_alloc(384), 384) == 0);
        OK(foil_texture_read(texture, found, sizeof found, &box));
        CHECK(memcmp(found, sparse, sizeof found) == 0);
    }
}

TEST(views_share_levels_and_slices) {
    foil_texture *whole = host_texture(&(foil_texture_desc){.type = FOIL_TEXTURE_CUBE,
                                                            .format = FOIL_FORMAT_R32UINT,
                                                            .width = 4,
                                                            .height = 4,
                                                            .levels = 3,
                                                            .zeroed = true});
    foil_texture *tail =
        host_view(whole, &(foil_texture_view_desc){
                             .type = FOIL_TEXTURE_2D_ARRAY, .first_level = 1, .first_slice = 2});
    foil_texture *in = host_view(
        tail, &(foil_texture_view_desc){.type = FOIL_TEXTURE_2D, .levels = 1, .slices = 1});
    foil_texture *out = host_view(tail, &(foil_texture_view_desc){.type = FOIL_TEXTURE_2D,
                                                                  .format = FOIL_FORMAT_RGBA8UINT,
                                                                  .first_slice = 3});
    CHECK(foil_texture_get_info(out)->parent == whole);
    CHECK_INT(foil_texture_get_info(out)->first_slice, 5);
    CHECK_INT(foil_texture_get_info(out)->width, 2);
    OK(foil_texture_write(in, (const uint32_t[]){1, 2, 3, 4}, 16, NULL));
    double_into(out, in, NULL);
    /* A missing alpha reads as 1. */
    const uint32_t expected[6][4] = {
        [2] = {1, 2, 3, 4}, [5] = {0x02000002, 0x02000004, 0x02000006, 0x02000008}};
    CHECK(memcmp(read_level(whole, 1), expected, sizeof expected) == 0);
}

TEST(the_swizzles_of_a_texture_and_its_view_compose) {
    foil_texture *original = host_texture(
        &(foil_texture_desc){.format = FOIL_FORMAT_RGBA8UINT,
                             .width = 1,
                             .data = (const uint8_t[]){3, 5, 7, 9},
                             .swizzle = {FOIL_SWIZZLE_BLUE, FOIL_SWIZZLE_RED, FOIL_SWIZZLE_ONE}});
    foil_texture *out =
        host_texture(&(foil_texture_desc){.format = FOIL_FORMAT_RGBA8UINT, .width = 1});
    double_into(out,
                host_view(original, &(foil_texture_view_desc){.swizzle = {FOIL_SWIZZLE_GREEN,
                                                                          FOIL_SWIZZLE_RED, 0,
                                                                          FOIL_SWIZZLE_ZERO}}),
                NULL);
    CHECK(memcmp(read_level(out, 0), (const uint8_t[]){6, 14, 2, 0}, 4) == 0);
}

TEST(a_texture_over_a_buffer_uses_its_bytes) {
    const int64_t row = foil_device_get_info(test_device())->limits.texture_alignment;
    foil_buffer *buffer = host_buffer(NULL, FOIL_STORAGE_DEFAULT, 3 * row);
    foil_texture_desc desc = {.format = FOIL_FORMAT_R8UINT,
                              .width = 2,
                              .height = 2,
                              .data = (const uint8_t[]){1, 2, 3, 4}};
    foil_texture *in = host_texture(&desc);
    desc = (foil_texture_desc){.format = desc.format,
                               .width = 2,
                               .height = 2,
                               .buffer = buffer,
                               .offset = row,
                               .bytes_per_row = row};
    double_into(host_texture(&desc), in, NULL);
    uint8_t *expected = test_alloc(3 * (size_t)row);
    for (int i = 0; i < 4; i++)
        expected[(1 + i / 2) * row + i % 2] = (uint8_t)(2 * i + 2);
    CHECK(memcmp(test_read(buffer), expected, 3 * (size_t)row) == 0);
}

TEST(copies_go_between_textures_and_buffers) {
    const uint8_t *bytes = pattern(16);
    foil_texture *square = host_texture(&(foil_texture_desc){
        .format = FOIL_FORMAT_R8UINT, .width = 4, .height = 2, .zeroed = true});
    foil_texture *volume = host_texture(&(foil_texture_desc){.type = FOIL_TEXTURE_3D,
                                                             .format = FOIL_FORMAT_R8UINT,
                                                             .width = 4,
                                                             .height = 2,
                                                             .depth = 2,
                                                             .zeroed = true});
    const foil_region left = {.width = 2};
    OK(foil_texture_copy_from_buffer(square, test_buffer(bytes, 16), 4,
                                     &(foil_transfer_desc){.region = left, .bytes_per_row = 8}));
    OK(foil_texture_copy(square, &(foil_region){.x = 2}, square, &left, NULL));
    OK(foil_texture_copy(volume, &(foil_region){.z = 1}, square, NULL, NULL));
    foil_buffer *result = test_buffer(NULL, 20);
    OK(foil_texture_copy_to_buffer(volume, result, 4, NULL));
    const uint8_t expected[20] = {[12] = bytes[4], bytes[5],  bytes[4],  bytes[5],
                                  bytes[12],       bytes[13], bytes[12], bytes[13]};
    CHECK(memcmp(test_read(result), expected, sizeof expected) == 0);
}

TEST(mipmaps_are_means) {
    const float pixels[2][8] = {{1, 3, 8, 8, 5, 7, 8, 0}, {0, 0, 0, 0, 0, 0, 0, 16}};
    foil_texture *texture = host_texture(&(foil_texture_desc){.type = FOIL_TEXTURE_2D_ARRAY,
                                                              .format = FOIL_FORMAT_R32FLOAT,
                                                              .width = 4,
                                                              .height = 2,
                                                              .array_length = 2,
                                                              .levels = FOIL_ALL_LEVELS,
                                                              .data = pixels});
    OK(foil_texture_generate_mipmaps(texture, NULL));
    test_assume();
    const float *middle = read_level(texture, 1);
    const float *last = read_level(texture, 2);
    CHECK(middle[0] == 4 && middle[1] == 6 && middle[2] == 0 && middle[3] == 4);
    CHECK(last[0] == 5 && last[1] == 2);
}

TEST(queues_take_turns_on_a_texture_that_is_released_early) {
    const foil_texture_desc desc = {
        .format = FOIL_FORMAT_R32UINT, .width = 1, .data = &(uint32_t){3}};
    foil_queue *queues[] = {host_queue(NULL), host_queue(NULL)};
    foil_texture *latest = foil_texture_retain(host_texture(&desc));
    for (int i = 0; i < 6; i++) {
        foil_texture *next = NULL;
        OK(foil_texture_create(test_device(), &desc, &next));
        double_into(next, latest, queues[i % 2]);
        foil_texture_release(latest);
        latest = next;
    }
    CHECK_INT(*(uint32_t *)read_level(latest, 0), 3 << 6);
    foil_texture_release(latest);
}

TEST(kernels_reach_stored_ids_and_elements_of_arrays) {
    NEED(FOIL_CAP_BUFFER_ADDRESS);
    foil_texture *image = host_texture(&(foil_texture_desc){
        .format = FOIL_FORMAT_R16FLOAT, .width = 2, .data = (const uint16_t[]){0x3c00, 0x4200}});
    foil_sampler *linear = host_sampler(
        &(foil_sampler_desc){.min_filter = FOIL_FILTER_LINEAR, .mag_filter = FOIL_FILTER_LINEAR});
    const uint64_t scene[] = {0, foil_texture_get_info(image)->resource_id,
                              foil_sampler_resource_id(linear)};
    foil_buffer *out = test_buffer(NULL, 32);
    foil_pipeline *pick = test_pipeline(source, "pick");
    OK(foil_launch(&(foil_launch_desc){
        .pipeline = pick,
        .threads = foil_1d(1),
        .declared_textures = &image,
        .declared_texture_count = 1,
        HOST_ARGUMENTS(
            {.name = "scene", .buffer = test_buffer(scene, sizeof scene)},
            {.name = "bound", .texture = image}, {.name = "bound", .slot = 1, .texture = image},
            {.name = "how", .sampler = host_sampler(NULL)}, {.name = "out", .buffer = out})}));
    const float *found = test_read(out);
    CHECK(found[0] == 2 && found[4] == 1);

    const foil_parameter *bound = foil_pipeline_find_parameter(pick, "bound");
    REQUIRE(bound && bound->texture);
    CHECK_INT(bound->kind, FOIL_BINDING_TEXTURE);
    CHECK_INT(bound->slot_count, 2);
    CHECK_INT(bound->texture->type, FOIL_TEXTURE_2D);
    CHECK_INT(bound->texture->scalar, FOIL_SCALAR_FLOAT);
    CHECK_INT(foil_pipeline_find_parameter(pick, "scene")->type->members[1].type->kind,
              FOIL_DATA_SAMPLER);
}

TEST(arrays_become_textures_and_come_back) {
    const uint8_t *bytes = pattern(24);
    foil_array *array = NULL;
    foil_array *turned = NULL;
    foil_array *back = NULL;
    foil_texture *texture = NULL;
    OK(foil_array_from_host(test_device(), FOIL_U8, FOIL_SHAPE(2, 3, 4), bytes, &array));
    OK(foil_array_permute(array, FOIL_AXES(1, 0, 2), &turned));
    OK(foil_texture_from_array(turned, NULL, &texture));
    CHECK_INT(foil_texture_get_info(texture)->format, FOIL_FORMAT_RGBA8UNORM);
    CHECK_INT(foil_texture_get_info(texture)->width, 2);
    OK(foil_texture_to_array(texture, 0, &back));
    const foil_shape shape = foil_array_shape(back);
    CHECK(shape.rank == 3 && shape.size[0] == 3 && shape.size[1] == 2 && shape.size[2] == 4);
    uint8_t found[24];
    OK(foil_array_to_host(back, found, sizeof found));
    for (int i = 0; i < 24; i++)
        CHECK_INT(found[i], bytes[i / 4 % 2 * 12 + i / 8 * 4 + i % 4]);
    foil_texture_release(texture);
    FAILS(foil_texture_from_array(array, &(foil_texture_desc){.format = FOIL_FORMAT_R32FLOAT},
                                  &texture),
          FOIL_ERROR_INVALID, "4 of uchar, and those of r32float are 1 of float");
    foil_array_release(back);
    foil_array_release(turned);
    foil_array_release(array);
}
