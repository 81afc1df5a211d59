/* What Metal refuses in textures and samplers. Each message names the rule and the value. */
#include "conformance/host/fixtures.h"

static const char source[] = HOST_MSL(
    kernel void update(texture2d<float, access::read_write> image [[texture(127)]]) {
        image.write(image.read(uint2(0)) + 1, uint2(0));
    }

    kernel void probe(depth2d<float> depth, sampler how [[sampler(15)]], device float *out) {
        *out = depth.sample(how, float2(0));
    });

#define REFUSES(call, part) FAILS(call, FOIL_ERROR_INVALID, part)

static foil_status try_texture(foil_texture_desc desc) {
    foil_texture *texture = NULL;
    const foil_status status = foil_texture_create(test_device(), &desc, &texture);
    foil_texture_release(texture);
    return status;
}

static foil_status try_view(foil_texture *texture, foil_texture_view_desc desc) {
    foil_texture *view = NULL;
    const foil_status status = foil_texture_view(texture, &desc, &view);
    foil_texture_release(view);
    return status;
}

static foil_status try_sampler(const char *text) {
    foil_sampler_desc desc;
    foil_sampler *sampler = NULL;
    OK(foil_sampler_parse(text, &desc));
    const foil_status status = foil_sampler_create(test_device(), &desc, &sampler);
    foil_sampler_release(sampler);
    return status;
}

static foil_status try_launch(const char *kernel, foil_argument argument) {
    return foil_launch(&(foil_launch_desc){.pipeline = test_pipeline(source, kernel),
                                           .threads = foil_1d(1),
                                           .arguments = &argument,
                                           .argument_count = 1});
}

#define TEXTURE(...) try_texture((foil_texture_desc){__VA_ARGS__})
#define VIEW(texture, ...) try_view(texture, (foil_texture_view_desc){__VA_ARGS__})
#define UPDATE(...)                                                                                \
    try_launch("update", (foil_argument){.name = "image",                                          \
                                         .texture = host_texture(&(foil_texture_desc){             \
                                             .width = 1, .zeroed = true, __VA_ARGS__})})

TEST(sizes_have_limits) {
    OK(TEXTURE(.width = 16384));
    OK(TEXTURE(.type = FOIL_TEXTURE_1D_ARRAY, .width = 1, .array_length = 2048));
    REFUSES(TEXTURE(.height = 1), "width is 0");
    REFUSES(TEXTURE(.width = 1, .height = 16385),
            "height is 16385, and that of a texture2d must be from 1 to 16384");
    REFUSES(TEXTURE(.type = FOIL_TEXTURE_3D, .width = 2049), "from 1 to 2048");
    REFUSES(TEXTURE(.width = 1, .depth = 2), "depth is 2, and that of a texture2d must be 1");
    REFUSES(TEXTURE(.type = FOIL_TEXTURE_CUBE_ARRAY, .width = 1, .array_length = 342),
            "from 1 to 341");
    REFUSES(TEXTURE(.type = FOIL_TEXTURE_CUBE, .width = 2, .height = 3),
            "square, and these are 2x3");
    REFUSES(TEXTURE(.width = 7, .height = 3, .levels = 4),
            "is 4, and 7x3x1 pixels allow at most 3");
    REFUSES(TEXTURE(.type = FOIL_TEXTURE_1D, .width = 8, .levels = 2), "level count is 2");
    REFUSES(TEXTURE(.type = FOIL_TEXTURE_2D_MS, .width = 1, .samples = 3),
            "is 3, and that of a texture2d_ms must be 2 or 4");
    REFUSES(TEXTURE(.width = 1, .reserved = {1}), "reserved");
}

TEST(formats_have_their_uses) {
    FAILS(TEXTURE(.width = 4, .format = (foil_format)204), FOIL_ERROR_UNSUPPORTED,
          "compressed pixel formats, such as astc_4x4_ldr");
    REFUSES(TEXTURE(.width = 1, .format = (foil_format)2), "no pixel format 2");
    REFUSES(TEXTURE(.width = 1, .type = FOIL_TEXTURE_3D, .format = FOIL_FORMAT_DEPTH32FLOAT),
            "texture3d cannot have the format depth32float");
    REFUSES(TEXTURE(.width = 1, .format = FOIL_FORMAT_B5G6R5UNORM, .usage = FOIL_USAGE_WRITE),
            "cannot write to b5g6r5unorm");
    REFUSES(TEXTURE(.width = 1, .swizzle = {FOIL_SWIZZLE_ONE}, .usage = FOIL_USAGE_WRITE),
            "cannot write to swizzled");
    REFUSES(TEXTURE(.width = 1, .usage = FOIL_USAGE_ATOMIC), "atomics, which rgba8unorm");
    REFUSES(
        foil_texture_generate_mipmaps(host_texture(&(foil_texture_desc){
                                          .format = FOIL_FORMAT_R8UINT, .width = 2, .levels = 2}),
                                      NULL),
        "filtered, and r8uint");
}

TEST(a_texture_over_a_buffer_is_aligned_and_inside_it) {
    const int64_t unit = foil_device_get_info(test_device())->limits.texture_alignment;
    foil_buffer *buffer = test_buffer(NULL, 2 * unit);
    OK(TEXTURE(.type = FOIL_TEXTURE_BUFFER, .width = 3, .buffer = buffer, .offset = unit));
    REFUSES(TEXTURE(.width = 3, .buffer = buffer),
            "bytes_per_row is 12, and must be a multiple of");
    REFUSES(TEXTURE(.width = 1, .buffer = buffer, .offset = 4, .bytes_per_row = unit),
            "offset is 4, and must be a multiple of");
    REFUSES(TEXTURE(.width = 3, .buffer = buffer, .bytes_per_row = 8),
            "a row of 3 rgba8unorm pixels takes 12");
    REFUSES(TEXTURE(.width = 1, .height = 3, .buffer = buffer, .bytes_per_row = unit), "3 rows of");
    REFUSES(TEXTURE(.width = 2, .levels = 2, .buffer = buffer), "with one level");
}

TEST(a_view_must_suit_its_texture) {
    foil_texture *texture = host_texture(&(foil_texture_desc){
        .type = FOIL_TEXTURE_2D_ARRAY, .width = 2, .array_length = 7, .usage = FOIL_USAGE_READ});
    OK(VIEW(texture, .format = FOIL_FORMAT_RGBA8UNORM_SRGB));
    REFUSES(VIEW(texture, .format = FOIL_FORMAT_R32UINT),
            "usage (0x1) must include pixel format views");
    REFUSES(VIEW(texture, .format = FOIL_FORMAT_R8UNORM),
            "r8unorm has 1 bytes where rgba8unorm has 4");
    REFUSES(VIEW(texture, .type = FOIL_TEXTURE_3D),
            "texture2d_array cannot be viewed as a texture3d");
    REFUSES(VIEW(texture, .type = FOIL_TEXTURE_CUBE), "7 slices, and a texturecube needs 6");
    REFUSES(VIEW(texture, .type = FOIL_TEXTURE_CUBE, .slices = 6), "square");
    REFUSES(VIEW(texture, .first_slice = 5, .slices = 3), "3 slices from 5");
    REFUSES(VIEW(texture, .first_level = 1), "first level is 1");
}

TEST(transfers_stay_inside) {
    foil_texture *texture = host_texture(&(foil_texture_desc){.width = 4, .height = 2});
    char bytes[32] = {0};
    REFUSES(foil_texture_write(texture, bytes, 31, NULL), "need 32 bytes, and there are 31");
    REFUSES(foil_texture_read(texture, bytes, 32,
                              &(foil_transfer_desc){.region = {.x = 3, .width = 2}}),
            "2 from 3 along x");
    REFUSES(foil_texture_read(texture, bytes, 32, &(foil_transfer_desc){.region.level = 1}),
            "no mipmap level 1");
    REFUSES(foil_texture_write(texture, bytes, 32, &(foil_transfer_desc){.bytes_per_row = 18}),
            "bytes_per_row is 18");
    REFUSES(foil_texture_write(texture, bytes, 32,
                               &(foil_transfer_desc){.bytes_per_row = INT64_MAX - 3}),
            "too large");
    REFUSES(foil_texture_copy_to_buffer(texture, test_buffer(NULL, 64), 2, NULL), "offset is 2");
    REFUSES(foil_texture_copy(texture, &(foil_region){.x = 1}, texture, &(foil_region){.width = 2},
                              NULL),
            "overlap");
    REFUSES(foil_texture_copy(
                texture, NULL,
                host_texture(&(foil_texture_desc){.format = FOIL_FORMAT_BGRA8UNORM, .width = 1}),
                NULL, NULL),
            "from bgra8unorm to rgba8unorm");
    REFUSES(foil_texture_write(NULL, bytes, 32, NULL), "NULL");
}

TEST(a_texture_must_suit_its_parameter) {
    OK(UPDATE(.format = FOIL_FORMAT_R32FLOAT));
    REFUSES(UPDATE(.type = FOIL_TEXTURE_3D),
            "'image' needs the texture type texture2d, and is given a texture3d");
    REFUSES(UPDATE(.format = FOIL_FORMAT_R32UINT),
            "type float, which does not match the format r32uint");
    REFUSES(UPDATE(.format = FOIL_FORMAT_BGRA8UNORM),
            "access::read_write, which the format bgra8unorm does not allow");
    REFUSES(UPDATE(.usage = FOIL_USAGE_READ), "usage (0x1) lacks writing");
    REFUSES(UPDATE(.usage = FOIL_USAGE_WRITE), "usage (0x2) lacks reading");
    foil_texture *colour = host_texture(&(foil_texture_desc){.width = 1});
    foil_sampler *sampler = host_sampler(NULL);
    REFUSES(try_launch("probe", (foil_argument){.name = "depth", .texture = colour}),
            "depth texture, and is given the format rgba8unorm");
    REFUSES(try_launch("probe", (foil_argument){.name = "out", .texture = colour}),
            "takes a buffer or bytes, not a texture");
    REFUSES(try_launch("probe", (foil_argument){.name = "depth", .sampler = sampler}),
            "takes a texture, not a sampler");
    REFUSES(try_launch("probe", (foil_argument){.slot = 128, .texture = colour}),
            "no texture slot 128; the limit is 128");
    REFUSES(try_launch("probe", (foil_argument){.slot = 16, .sampler = sampler}),
            "no sampler slot 16; the limit is 16");
}

TEST(pixel_coordinates_limit_a_sampler) {
    OK(try_sampler("coord=pixel,filter=linear,address=clamp_to_zero"));
    REFUSES(try_sampler("coord=pixel,mag_filter=linear"), "nearest and linear");
    REFUSES(try_sampler("coord=pixel,mip_filter=linear"), "no mip_filter, and it is linear");
    REFUSES(try_sampler("coord=pixel,t_address=mirrored_repeat"), "that of t mirrors");
    REFUSES(try_sampler("lod_clamp=2:1"), "from 2 to 1");
}

TEST(released_structs_keep_their_sizes) {
    CHECK_INT(sizeof(foil_argument), 80);
    CHECK_INT(sizeof(foil_launch_desc), 240);
    CHECK_INT(sizeof(foil_parameter), 64);
    CHECK_INT(sizeof(foil_data_type), 64);
    CHECK_INT(sizeof(foil_limits), 232);
}
