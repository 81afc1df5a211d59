/* Reads, writes, sizes and atomics on every type of texture, and the ways that a kernel can be
 * given one (MSL 2.12, 2.13 and 6.13). */
#include "conformance/textures/model.h"

#include <string.h>

/* A thread for each x and y below REACH, each slice below SLICES and each level below LEVELS. */
enum { REACH = 8, SLICES = 14, LEVELS = 4, THREADS = REACH * REACH * SLICES * LEVELS };

typedef struct {
    const char *name, *place, *sizes; /* of `x`, `y`, `z` and `lod`; and of `t` and `lod` */
    foil_texture_desc desc;
    bool takes_y, takes_z, takes_lod;
} shape;

#define FLAT "t.get_width(lod), t.get_height(lod)"
#define MIPMAPS .levels = 3, .width = 6

static const shape shapes[] = {
    {"texture2d_array",
     "uint2(x, y), z, lod",
     FLAT ", t.get_array_size()",
     {.type = FOIL_TEXTURE_2D_ARRAY, MIPMAPS, .height = 3, .array_length = 5},
     true,
     true,
     true},
    {"texture1d",
     "x",
     "t.get_width(), 1, 1",
     {.type = FOIL_TEXTURE_1D, .width = 5},
     false,
     false,
     false},
    {"texture1d_array",
     "ushort(x), ushort(z)",
     "t.get_width(), 1, t.get_array_size()",
     {.type = FOIL_TEXTURE_1D_ARRAY, .width = 5, .array_length = 3},
     false,
     true,
     false},
    {"texture_buffer",
     "x",
     "t.get_width(), 1, 1",
     {.type = FOIL_TEXTURE_BUFFER, .width = 7},
     false,
     false,
     false},
    {"texture2d",
     "ushort2(x, y), ushort(lod)",
     FLAT ", t.get_num_mip_levels() - 2",
     {.type = FOIL_TEXTURE_2D, MIPMAPS, .height = 7},
     true,
     false,
     true},
    {"texture3d",
     "uint3(x, y, z), lod",
     FLAT ", t.get_depth(lod)",
     {.type = FOIL_TEXTURE_3D, MIPMAPS, .height = 2, .depth = 9},
     true,
     true,
     true},
    {"texturecube",
     "uint2(x, y), z, lod",
     FLAT ", 6",
     {.type = FOIL_TEXTURE_CUBE, MIPMAPS, .height = 6},
     true,
     true,
     true},
    {"texturecube_array",
     "uint2(x, y), z % 6, z / 6, lod",
     FLAT ", 6 * t.get_array_size()",
     {.type = FOIL_TEXTURE_CUBE_ARRAY, MIPMAPS, .height = 6, .array_length = 2},
     true,
     true,
     true},
};

typedef struct {
    int x, y, z, lod;
    bool runs, is_inside;
} thread_place;

static thread_place place_of(const shape *kind, const model_texture *texture, int i) {
    thread_place p = {.x = i % REACH,
                      .y = i / REACH % REACH,
                      .z = i / (REACH * REACH) % SLICES,
                      .lod = i / (REACH * REACH * SLICES)};
    const foil_region all = foil_texture_level(texture->texture, p.lod);
    p.runs = (kind->takes_y || !p.y) && (kind->takes_z || !p.z) && (kind->takes_lod || !p.lod);
    p.is_inside = p.x < all.width && p.y < all.height && p.z < all.depth;
    return p;
}

/* Gives `out`, which has two uint4 for each thread. */
static const uint32_t *run_on(const shape *kind, const model_texture *texture, const char *access,
                              const char *body) {
    const char *source = test_format(
        HOST_MSL() "kernel void test(device uint4 *results, %s<uint, access::%s> t,\n"
                   "                 uint i [[thread_position_in_grid]]) {\n"
                   "    uint x = i %% %d, y = i / %d %% %d, z = i / %d %% %d, lod = i / %d;\n"
                   "    device uint4 *out = results + 2 * i;\n"
                   "    if ((%d || !y) && (%d || !z) && (%d || !lod)) { %s }\n}\n",
        kind->name, access, REACH, REACH, REACH, REACH * REACH, SLICES, REACH * REACH * SLICES,
        kind->takes_y, kind->takes_z, kind->takes_lod, body);
    foil_buffer *out = test_buffer(NULL, sizeof(uint32_t[THREADS][8]));
    test_expect_report(FOIL_CHECK_OUT_OF_BOUNDS);
    OK(foil_launch(
        &(foil_launch_desc){.pipeline = test_pipeline(source, "test"),
                            .threads = foil_1d(THREADS),
                            HOST_ARGUMENTS({.buffer = out}, {.texture = texture->texture})}));
    return test_read(out);
}

static model_texture create_as(const shape *kind, foil_format format) {
    foil_texture_desc desc = kind->desc;
    desc.format = format;
    return model_create(desc);
}

#define EACH_SHAPE(kind)                                                                           \
    for (const shape *(kind) = shapes; (kind) < shapes + FOIL_COUNT(shapes);                       \
         (kind) += model_stride(FOIL_COUNT(shapes)))

TEST(reads_outside_give_zeros_and_the_default_alpha) {
    EACH_SHAPE(kind) {
        const model_texture texture = create_as(kind, FOIL_FORMAT_RG16UINT);
        const uint32_t *out = run_on(
            kind, &texture, "read",
            test_format("out[0] = t.read(%s); out[1] = uint4(%s, 0);", kind->place, kind->sizes));
        for (int i = 0; i < THREADS; i++, out += 8) {
            const thread_place p = place_of(kind, &texture, i);
            const foil_region all = foil_texture_level(texture.texture, p.lod);
            const model_colour expected = p.is_inside ? model_read(&texture, p.lod, p.x, p.y, p.z)
                                                      : (model_colour){{0, 0, 0, 1}};
            for (int c = 0; p.runs && c < 4; c++)
                REQUIRE_MSG(out[c] == expected.channel[c], "%s: (%d, %d, %d) at level %d has %u",
                            kind->name, p.x, p.y, p.z, p.lod, out[c]);
            if (p.runs && p.is_inside)
                REQUIRE_MSG(out[4] == all.width && out[5] == all.height && out[6] == all.depth,
                            "%s: level %d is %u x %u x %u", kind->name, p.lod, out[4], out[5],
                            out[6]);
        }
    }
}

static void check_pixels(const shape *kind, const model_texture *texture) {
    for (int level = 0; level < texture->info->levels; level++) {
        const foil_region all = foil_texture_level(texture->texture, level);
        CHECK_MSG(memcmp(model_download(texture->texture, level), texture->pixels[level],
                         (size_t)(all.width * all.height * all.depth * texture->format->size)) == 0,
                  "%s: level %d is wrong", kind->name, level);
    }
}

/* Apple's GPUs are reported to write some levels that a texture lacks. */
TEST(writes_outside_are_dropped) {
    test_assume();
    EACH_SHAPE(kind) {
        const model_texture texture = create_as(kind, FOIL_FORMAT_R32UINT);
        run_on(kind, &texture, "write",
               test_format("if (i %% 3) t.write(uint4(i), %s);", kind->place));
        for (int i = 0; i < THREADS; i++) {
            const thread_place p = place_of(kind, &texture, i);
            if (p.runs && p.is_inside && i % 3)
                memcpy(model_pixel(&texture, p.lod, p.x, p.y, p.z), &i, sizeof i);
        }
        check_pixels(kind, &texture);
    }
}

TEST(atomics_act_on_every_type) {
    NEED_LANGUAGE(4, 0);
    test_assume();
    EACH_SHAPE(kind) {
        shape level_0 = *kind;
        level_0.takes_lod = false;
        const model_texture texture = create_as(kind, FOIL_FORMAT_R32UINT);
        const int length = kind->takes_lod ? (int)(strrchr(kind->place, ',') - kind->place) : -1;
        const uint32_t *out =
            run_on(&level_0, &texture, "read_write",
                   test_format("out[0] = t.atomic_fetch_add(%.*s, i);", length, kind->place));
        for (int i = 0; i < THREADS; i++, out += 8) {
            const thread_place p = place_of(&level_0, &texture, i);
            if (!p.runs || !p.is_inside)
                continue;
            uint32_t *pixel = (uint32_t *)model_pixel(&texture, 0, p.x, p.y, p.z);
            REQUIRE(out[0] == *pixel);
            *pixel += (uint32_t)i;
        }
        check_pixels(kind, &texture);
    }
}

static foil_texture *filled(foil_format format, int64_t width, int64_t height, const void *data) {
    foil_texture *texture = NULL;
    const foil_texture_desc desc = {
        .format = format, .width = width, .height = height, .data = data};
    OK(foil_texture_create(test_device(), &desc, &texture));
    return model_own(texture);
}

/* Checks that a kernel's `out` starts with these. */
static void check_ints(foil_launch_desc launch, foil_buffer *out, const int32_t *expected,
                       int count) {
    launch.threads = launch.threads.rank ? launch.threads : foil_1d(1);
    OK(foil_launch(&launch));
    const int32_t *actual = test_read(out);
    for (int i = 0; i < count; i++)
        CHECK_MSG(actual[i] == expected[i], "result %d is %d, not %d", i, actual[i], expected[i]);
}
#define INTS(...) (const int32_t[]){__VA_ARGS__}, FOIL_COUNT(((const int32_t[]){__VA_ARGS__}))

// clang-format off
static const char atomics[] = HOST_MSL(
    kernel void test(device int *out, texture2d<int, access::read_write> t,
                     texture2d<ulong, access::read_write> wide) {
        const uint2 p = uint2(1, 0);
        *out++ = t.atomic_load(p).x;
        t.atomic_store(12, p);
        *out++ = t.atomic_fetch_sub(p, 20).x;
        *out++ = t.atomic_fetch_max(p, 6).x;
        *out++ = t.atomic_fetch_min(p, -3).x;
        *out++ = t.atomic_fetch_and(p, 0xff).x;
        *out++ = t.atomic_fetch_or(p, 0x102).x;
        *out++ = t.atomic_fetch_xor(p, 0x0f).x;
        *out++ = t.atomic_exchange(int2(0, 1), int2(1, -1), 5).x;
        int4 expected = 4;
        *out++ = t.atomic_compare_exchange_weak(p, &expected, 9);
        *out++ = expected.x;
        while (!t.atomic_compare_exchange_weak(p, &expected, 9)) {}
        *out++ = t.atomic_load(int2(2, 0), int2(-1, 0)).x;
        wide.atomic_max(uint2(0), ulong4(1ul << 32));
        wide.atomic_min(p, ulong4(1ul << 32));
    });
// clang-format on

TEST(each_atomic_operation) {
    NEED_LANGUAGE(4, 1);
    foil_buffer *out = test_buffer(NULL, 64);
    foil_texture *wide = filled(FOIL_FORMAT_RG32UINT, 2, 1, (const uint32_t[]){7, 0, 0, 2});
    check_ints((foil_launch_desc){.pipeline = test_pipeline(atomics, "test"),
                                  HOST_ARGUMENTS({.buffer = out},
                                                 {.texture = filled(FOIL_FORMAT_R32SINT, 2, 1,
                                                                    (const int32_t[]){0, -7})},
                                                 {.slot = 1, .texture = wide})},
               out, INTS(-7, 12, -8, 6, -3, 0xfd, 0x1ff, 0x1f0, 0, 5, 9));
    CHECK(memcmp(model_download(wide, 0), (const uint32_t[]){0, 1, 0, 1}, 16) == 0);
}

// clang-format off
static const char ways[] = HOST_MSL(
    struct pair { texture2d<int> left [[texture(5)]], right [[texture(6)]]; };
    int first(array_ref<texture2d<int>> all, uint i) { return all[i].read(uint2(0)).x; }
    kernel void parameters(device int *out, array<texture2d<int>, 3> all [[texture(1)]], pair two,
                           texture2d<int> unplaced,
                           array<sampler, 2> samplers, uint i [[thread_position_in_grid]]) {
        out[i] = first(all, 2 - i);
        texture2d<int> none, chosen = i == 1 ? two.left : two.right;
        out[3 + i] = chosen.sample(samplers[i % 2], float2(1.25f, 0)).x;
        out[6 + i] = i == 0 ? int(unplaced.get_width()) : is_null_texture(i == 1 ? none : unplaced);
    }

    struct material { texture2d<float> colour; texture2d<float, access::write> copy; };
    kernel void stored(device int *out, const device material *all, uint i [[thread_position_in_grid]]) {
        out[i] = int(round(all[i].colour.read(uint2(0)).x * 255));
        all[i].copy.write(all[i].colour.read(uint2(0)), uint2(0));
    }

    kernel void in_place(device int *out, texture2d<int, access::read_write> t,
                         uint i [[thread_position_in_grid]]) {
        t.write(t.read(uint2(i, 0)) * 2, uint2(i, 0));
        t.fence();
        out[i] = t.read(uint2(i, 0)).x;
        threadgroup_barrier(mem_flags::mem_texture);
        out[2 + i] = t.read(uint2(1 - i, 0)).x;
    }

    kernel void corner(device int4 *out, texture2d<int> t) {
        out[0] = t.read(uint2(0));
        out[1] = int4(t.get_width(), t.get_height(), t.get_num_mip_levels(), t.read(uint2(1)).x);
    });
// clang-format on

static foil_texture *two_ints(int32_t first) {
    return filled(FOIL_FORMAT_R32SINT, 2, 1, (const int32_t[]){first, first + 1});
}

TEST(arrays_and_structs_of_textures_as_parameters) {
    foil_buffer *out = test_buffer(NULL, 64);
    foil_sampler *repeating = model_sampler((foil_sampler_desc){.address[0] = FOIL_ADDRESS_REPEAT});
    check_ints(
        (foil_launch_desc){
            .pipeline = test_pipeline(ways, "parameters"),
            .threads = foil_1d(3),
            HOST_ARGUMENTS(
                {.buffer = out}, {.slot = 0, .texture = two_ints(0)},
                {.slot = 1, .texture = two_ints(10)},
                {.slot = 2, .texture = filled(FOIL_FORMAT_R8SINT, 1, 1, (int8_t[]){-20})},
                {.slot = 3, .texture = two_ints(30)}, {.slot = 5, .texture = two_ints(50)},
                {.slot = 6, .texture = two_ints(60)},
                {.slot = 0, .sampler = model_sampler((foil_sampler_desc){0})},
                {.slot = 1, .sampler = repeating})},
        out, INTS(30, -20, 10, 61, 50, 61, 2, true, false));
}

TEST(textures_of_several_formats_in_an_argument_buffer) {
    NEED(FOIL_CAP_BUFFER_ADDRESS);
    foil_texture *all[] = {
        filled(FOIL_FORMAT_BGRA8UNORM, 1, 1, (const uint8_t[]){1, 2, 51, 4}),
        filled(FOIL_FORMAT_R32FLOAT, 1, 1, NULL),
        filled(FOIL_FORMAT_RGBA32FLOAT, 1, 1, (const float[]){0.4F, 0, 0, 0}),
        filled(FOIL_FORMAT_R8UNORM, 1, 1, NULL),
    };
    uint64_t ids[FOIL_COUNT(all)];
    for (int i = 0; i < FOIL_COUNT(all); i++)
        ids[i] = foil_texture_get_info(all[i])->resource_id;
    foil_buffer *out = test_buffer(NULL, 64);
    check_ints(
        (foil_launch_desc){
            .pipeline = test_pipeline(ways, "stored"),
            .threads = foil_1d(2),
            HOST_ARGUMENTS({.buffer = out}, {.slot = 1, .buffer = test_buffer(ids, sizeof ids)}),
            .declared_textures = all,
            .declared_texture_count = FOIL_COUNT(all)},
        out, INTS(51, 102));
    CHECK(*(const float *)model_download(all[1], 0) == 0.2F);
    CHECK_INT(*model_download(all[3], 0), 102);
}

/* Pipelines are made before any format is known, and must still tell what is used. */
TEST(whatever_a_lookup_takes_counts_as_used) {
    NEED(FOIL_CAP_EXACT_MODEL);
    static const char source[] = HOST_MSL(kernel void test(
        texture2d<float> in, texture2d<float, access::write> out, texture2d<float> measured,
        texture2d<float> spare, sampler s, sampler spare_too, constant float &lod,
        constant float &alpha, constant float &rarely) {
        float4 colour = in.sample(s, 1.0f / measured.get_width(), level(lod));
        out.write(float4(colour.rgb, colour.a == 0.5f ? rarely : alpha), uint2(0));
    });
    const foil_pipeline_info *info = foil_pipeline_get_info(test_pipeline(source, "test"));
    CHECK_INT(info->parameter_count, 9);
    for (int64_t i = 0; i < info->parameter_count; i++) {
        const foil_parameter *each = &info->parameters[i];
        CHECK_MSG(each->is_used == !strstr(each->name, "spare") &&
                      each->is_written == (strcmp(each->name, "out") == 0),
                  "'%s' has the wrong use", each->name);
    }
}

TEST(an_undeclared_texture_is_a_fault) {
    NEED(FOIL_CAP_CHECKS);
    test_set_option("checks", "default");
    test_expect_report(FOIL_CHECK_OUT_OF_BOUNDS);
    const uint64_t id = foil_texture_get_info(filled(FOIL_FORMAT_R8UNORM, 1, 1, "x"))->resource_id;
    OK(foil_launch(&(foil_launch_desc){
        .pipeline = test_pipeline(ways, "stored"),
        .threads = foil_1d(1),
        HOST_ARGUMENTS({.buffer = test_buffer(NULL, 4)},
                       {.slot = 1, .buffer = test_buffer((const uint64_t[]){id, id}, 16)})}));
    FAILS(foil_device_wait(test_device()), FOIL_ERROR_FAULT, "a texture that the launch neither");
}

TEST(an_unbound_texture_is_null_and_gives_zeros) {
    NEED(FOIL_CAP_CHECKS);
    static const char source[] = HOST_MSL(kernel void test(device int *out, texture2d<int> t) {
        out[0] = is_null_texture(t);
        out[1] = 10 + t.get_width();
        out[2] = 10 + t.read(uint2(0)).x + t.sample(sampler(), 0.5f).x;
    });
    foil_buffer *out = test_buffer(NULL, 64);
    test_expect_report(FOIL_CHECK_OUT_OF_BOUNDS);
    check_ints((foil_launch_desc){.pipeline = test_pipeline(source, "test"),
                                  HOST_ARGUMENTS({.buffer = out})},
               out, INTS(true, 10, 10));
    OK(foil_device_wait(test_device()));
}

TEST(fences_and_barriers_show_what_was_written) {
    foil_buffer *out = test_buffer(NULL, 64);
    check_ints((foil_launch_desc){.pipeline = test_pipeline(ways, "in_place"),
                                  .threads = foil_1d(2),
                                  .group_size = foil_1d(2),
                                  HOST_ARGUMENTS({.buffer = out}, {.texture = two_ints(3)})},
               out, INTS(6, 8, 8, 6));
}

TEST(a_view_has_its_own_levels_slices_and_swizzle) {
    const model_texture whole = create_as(&shapes[0], FOIL_FORMAT_RG8SINT);
    foil_texture *view = NULL;
    OK(foil_texture_view(
        whole.texture,
        &(foil_texture_view_desc){
            .type = FOIL_TEXTURE_2D,
            .first_level = 1,
            .first_slice = 3,
            .slices = 1,
            .swizzle = {FOIL_SWIZZLE_GREEN, FOIL_SWIZZLE_ONE, FOIL_SWIZZLE_RED, FOIL_SWIZZLE_ZERO}},
        &view));
    const int8_t *pixel = (const int8_t *)model_pixel(&whole, 1, 0, 0, 3);
    foil_buffer *out = test_buffer(NULL, 64);
    test_expect_report(FOIL_CHECK_OUT_OF_BOUNDS);
    check_ints((foil_launch_desc){.pipeline = test_pipeline(ways, "corner"),
                                  HOST_ARGUMENTS({.buffer = out}, {.texture = model_own(view)})},
               out, INTS(pixel[1], 1, pixel[0], 0, 3, 1, 2, 0));
}

static foil_texture *over_counting_buffer(foil_texture_desc desc) {
    enum { COUNT = 1024 };
    int32_t numbers[COUNT];
    for (int i = 0; i < COUNT; i++)
        numbers[i] = i;
    desc.buffer = test_buffer(numbers, sizeof numbers);
    foil_texture *texture = NULL;
    OK(foil_texture_create(test_device(), &desc, &texture));
    return model_own(texture);
}

TEST(a_texture_over_a_buffer_keeps_to_its_rows) {
    foil_texture *texture = over_counting_buffer((foil_texture_desc){.format = FOIL_FORMAT_R32SINT,
                                                                     .width = 3,
                                                                     .height = 2,
                                                                     .offset = 512,
                                                                     .bytes_per_row = 256});
    foil_buffer *out = test_buffer(NULL, 64);
    check_ints((foil_launch_desc){.pipeline = test_pipeline(ways, "corner"),
                                  HOST_ARGUMENTS({.buffer = out}, {.texture = texture})},
               out, INTS(128, 0, 0, 1, 3, 2, 1, 128 + 64 + 1));
}

/* Only rendering can fill one on a Mac. The emulator lets one lie in a buffer. */
TEST(each_sample_of_a_multisample_texture_is_read) {
    if (strcmp(foil_device_get_info(test_device())->backend, "emulator") != 0)
        SKIP("only the emulator can fill a multisample texture");
    static const char source[] = HOST_MSL(
        kernel void test(device int *out, texture2d_ms<int> t, texture2d_ms_array<int> many) {
            *out++ = t.read(uint2(2, 1), 3).x;
            *out++ = t.read(uint2(2, 1), 4).x;
            *out++ = t.get_num_samples() * 100 + t.get_width() * 10 + t.get_height();
            *out++ = many.read(ushort2(1, 0), 1, 2).x;
            *out++ = many.get_array_size();
        });
    foil_texture_desc desc = {.type = FOIL_TEXTURE_2D_MS,
                              .format = FOIL_FORMAT_R32SINT,
                              .width = 4,
                              .height = 2,
                              .samples = 4,
                              .lenient = true};
    foil_texture *one = over_counting_buffer(desc);
    desc.type = FOIL_TEXTURE_2D_MS_ARRAY;
    desc.array_length = 3;
    foil_buffer *out = test_buffer(NULL, 64);
    test_expect_report(FOIL_CHECK_OUT_OF_BOUNDS);
    check_ints(
        (foil_launch_desc){.pipeline = test_pipeline(source, "test"),
                           HOST_ARGUMENTS({.buffer = out}, {.texture = one},
                                          {.slot = 1, .texture = over_counting_buffer(desc)})},
        out, INTS((4 + 2) * 4 + 3, 0, 442, (8 + 1) * 4 + 2, 3));
}

TEST(reads_with_a_sampler_clamp_to_the_edge) {
    NEED_LANGUAGE(4, 1);
    static const char source[] = HOST_MSL(kernel void test(device int *out, texture2d<int> t) {
        constexpr sampler s(address::clamp_to_edge);
        *out++ = t.read(s, int2(-4, 9)).x;
        *out++ = t.read(s, int2(2, 1), int2(-1, -1)).x;
        const auto across = t.block_read<2, 1>(s, int2(1, 1));
        const auto down = t.block_read<1, 2>(s, int2(2, 1));
        *out++ = 10 * across.value<0, 0>().x + across.value<1, 0>().x;
        *out++ = 10 * down.value<0, 0>().x + down.value<0, 1>().x;
        const auto sparse = t.sparse_read(uint2(2, 0));
        *out++ = sparse.resident() ? sparse.value().x : -1;
    });
    foil_buffer *out = test_buffer(NULL, 64);
    foil_texture *texture = filled(FOIL_FORMAT_R8SINT, 3, 2, (const int8_t[]){1, 2, 3, 4, 5, 6});
    check_ints((foil_launch_desc){.pipeline = test_pipeline(source, "test"),
                                  HOST_ARGUMENTS({.buffer = out}, {.texture = texture})},
               out, INTS(4, 2, 56, 66, 3));
}
