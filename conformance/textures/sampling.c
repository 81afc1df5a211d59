/* `sample`, `gather` and their comparing forms (MSL 2.10 and 6.13), against the host's model. */
#include "conformance/textures/model.h"

#include <math.h>

enum { QUERIES = 960, SAMPLERS = 120, MAX_CALLS = 8 };

/* An expression of the texture `t`, the sampler `s` and the query `q`. */
typedef struct {
    const char *text;
    unsigned flags;
} call;

typedef struct {
    const char *type;
    foil_texture_desc texture;
    call calls[MAX_CALLS];
} subject;

/* How the kernel comes by `s`. With neither field, each query brings its own. */
typedef struct {
    const foil_sampler_desc *state;
    const char *spelled; /* the arguments of a constexpr sampler; if NULL, it is bound */
} sampler_source;

/* The first few go through each value of each field, and the rest mix them. */
static foil_sampler_desc nth_sampler(int n) {
    uint64_t state = (uint64_t)n;
    foil_sampler_desc desc = {.mag_filter = (foil_filter)(n / 6 % 2),
                              .min_filter = (foil_filter)(n / 12 % 2),
                              .mip_filter = (foil_mip_filter)(n / 2 % 3),
                              .border_color = (foil_border_color)(n / 6 % 3),
                              .compare = (foil_compare_function)(n % 8),
                              .clamps_lod = n % 5 == 4,
                              .lod_min = 0.75F * (float)(n % 2),
                              .lod_max = 1.25F};
    for (int axis = 0; axis < 3; axis++) {
        desc.address[axis] =
            (foil_address_mode)((n < 24 ? (uint64_t)n : library_random(&state)) % 6);
        /* MSL 2.10 leaves a mixture of clamp_to_zero and a colour open. */
        if (desc.address[axis] == FOIL_ADDRESS_CLAMP_TO_ZERO)
            desc.border_color = FOIL_BORDER_TRANSPARENT_BLACK;
    }
    return desc;
}

static model_query random_query(uint64_t *state, const foil_sampler_desc *sampler) {
    const double reach = sampler->pixel_coordinates ? 12 : library_random(state) % 2 ? 1.1 : 3.5;
    const double steep = exp2(model_between(state, -5, 0));
    model_query query = {.lod = (float)model_between(state, -1, 4),
                         .min_lod = (float)model_between(state, 0, 2),
                         .reference = (float)model_between(state, 0, 1),
                         .layer = (uint32_t)(library_random(state) % 2)};
    for (int axis = 0; axis < 3; axis++) {
        query.point[axis] = (float)model_between(state, -reach, reach);
        query.along_x[axis] = (float)model_between(state, -steep, steep);
        query.along_y[axis] = (float)model_between(state, -steep, steep);
        query.offset[axis] = (int32_t)(library_random(state) % 16) - 8;
    }
    return query;
}

static const char *source_for(const subject *what, sampler_source sampler) {
    const char *body = sampler.spelled ? test_format("constexpr sampler s(%s);", sampler.spelled)
                       : sampler.state ? "sampler s = bound;"
                                       : "sampler s = q.s;";
    for (int i = 0; i < MAX_CALLS && what->calls[i].text; i++)
        body = test_format("%s\n    out[i * %d + %d] = float4(%s);", body, MAX_CALLS, i,
                           what->calls[i].text);
    return test_format(HOST_MSL() MODEL_QUERY_MSL
                       "kernel void test(device float4 *out, const device query *queries, %s t,\n"
                       "                 sampler bound, uint i [[thread_position_in_grid]]) {\n"
                       "    const device query &q = queries[i];\n    %s\n}\n",
                       what->type, body);
}

/* Gives how many of the results were no near tie, or 0 after a failure. */
static int compare_call(const subject *what, int index, const model_texture *texture,
                        const foil_sampler_desc *samplers, const model_query *queries,
                        const float *results) {
    const call *made = &what->calls[index];
    const bool is_depth = texture->format->features & FOIL_FEATURE_DEPTH;
    const int channels = is_depth && !(made->flags & MODEL_GATHERS_X) ? 1 : 4;
    /* Elsewhere, a weight need only be right to a step or two. */
    const double tolerance = test_has(FOIL_CAP_EXACT_MODEL) ? 4e-6 : 0.02;
    int compared = 0;
    for (int i = 0; i < QUERIES; i++) {
        model_colour expected;
        if (!model_sample(texture, &samplers[i % SAMPLERS], &queries[i], made->flags, &expected))
            continue;
        const float *actual = &results[4 * (i * MAX_CALLS + index)];
        for (int c = 0; c < channels; c++)
            if (!CHECK_MSG(fabs(actual[c] - expected.channel[c]) <= tolerance,
                           "%s of %s: %s gives %.7g in channel %d, not %.7g, for query %d",
                           what->type, texture->format->name, made->text, actual[c], c,
                           expected.channel[c], i))
                return 0;
        compared++;
    }
    return compared;
}

static void check(const subject *what, sampler_source sampler) {
    const model_texture texture = model_create(what->texture);
    foil_sampler_desc samplers[SAMPLERS];
    uint64_t ids[SAMPLERS] = {0}, state = 1;
    for (int n = 0; n < SAMPLERS; n++) {
        samplers[n] = sampler.state ? *sampler.state : nth_sampler(n);
        if (!sampler.state)
            ids[n] = foil_sampler_resource_id(model_sampler(samplers[n]));
    }
    model_query *queries = test_alloc(QUERIES * sizeof *queries);
    for (int i = 0; i < QUERIES; i++) {
        queries[i] = random_query(&state, &samplers[i % SAMPLERS]);
        queries[i].sampler = ids[i % SAMPLERS];
    }
    foil_buffer *out = test_buffer(NULL, sizeof(float[QUERIES][MAX_CALLS][4]));
    OK(foil_launch(&(foil_launch_desc){
        .pipeline = test_pipeline(source_for(what, sampler), "test"),
        .threads = foil_1d(QUERIES),
        HOST_ARGUMENTS(
            {.buffer = out}, {.slot = 1, .buffer = test_buffer(queries, QUERIES * sizeof *queries)},
            {.texture = texture.texture},
            {.sampler = model_sampler(sampler.spelled ? (foil_sampler_desc){0} : samplers[0])})}));
    const float *results = test_read(out);
    for (int i = 0; i < MAX_CALLS && what->calls[i].text; i++)
        CHECK(compare_call(what, i, &texture, samplers, queries, results) > QUERIES * 9 / 10);
}

#define MIPMAPPED(...) {.levels = FOIL_ALL_LEVELS, __VA_ARGS__}
#define FLAT_GRADIENTS "gradient2d(q.along_x.xy, q.along_y.xy)"
#define CUBE_GRADIENTS "gradientcube(q.along_x.xyz, q.along_y.xyz)"

enum { GATHER = MODEL_GATHERS_X, COMPARE = MODEL_COMPARES };

/* Each of these meets every sampler, in an argument buffer. */
static const subject subjects[] = {
    {"texture2d<float>",
     MIPMAPPED(.format = FOIL_FORMAT_RGBA8UNORM, .width = 11, .height = 6),
     {{"t.sample(s, q.point.xy)", 0},
      {"t.sample(s, q.point.xy, level(q.lod), q.offset.xy)", MODEL_LOD | MODEL_OFFSET},
      {"t.sample(s, q.point.xy, bias(q.lod))", MODEL_LOD},
      {"t.sample(s, q.point.xy, " FLAT_GRADIENTS ", min_lod_clamp(q.min_lod))",
       MODEL_GRADIENTS | MODEL_MIN_LOD},
      {"t.gather(s, q.point.xy, q.offset.xy, component::z)", MODEL_GATHERS_Z | MODEL_OFFSET}}},
    {"texture1d<float>",
     {.type = FOIL_TEXTURE_1D, .format = FOIL_FORMAT_RG16SNORM, .width = 7},
     {{"t.sample(s, q.point.x)", 0}}},
    {"texture1d_array<float>",
     {.type = FOIL_TEXTURE_1D_ARRAY, .format = FOIL_FORMAT_R32FLOAT, .width = 1, .array_length = 2},
     {{"t.sample(s, q.point.x, q.layer)", 0}}},
    {"texture2d_array<float>",
     MIPMAPPED(.type = FOIL_TEXTURE_2D_ARRAY, .format = FOIL_FORMAT_BGRA8UNORM_SRGB, .width = 5,
               .height = 9, .array_length = 2),
     {{"t.sample(s, q.point.xy, q.layer, q.offset.xy)", MODEL_OFFSET},
      {"t.sample(s, q.point.xy, q.layer, min_lod_clamp(q.min_lod))", MODEL_MIN_LOD},
      {"t.sample(s, q.point.xy, q.layer, bias(q.lod), min_lod_clamp(q.min_lod))",
       MODEL_LOD | MODEL_MIN_LOD},
      {"t.gather(s, q.point.xy, q.layer)", GATHER}}},
    {"texture3d<float>",
     MIPMAPPED(.type = FOIL_TEXTURE_3D, .format = FOIL_FORMAT_RGBA16FLOAT, .width = 4, .height = 9,
               .depth = 5),
     {{"t.sample(s, q.point.xyz, level(q.lod), q.offset.xyz)", MODEL_LOD | MODEL_OFFSET},
      {"t.sample(s, q.point.xyz, gradient3d(q.along_x.xyz, q.along_y.xyz))", MODEL_GRADIENTS}}},
    {"texturecube<float>",
     MIPMAPPED(.type = FOIL_TEXTURE_CUBE, .format = FOIL_FORMAT_RGBA32FLOAT, .width = 5,
               .height = 5),
     {{"t.sample(s, q.point.xyz)", 0},
      {"t.sample(s, q.point.xyz, " CUBE_GRADIENTS ")", MODEL_GRADIENTS},
      {"t.gather(s, q.point.xyz, component::z)", MODEL_GATHERS_Z}}},
    {"texturecube_array<float>",
     MIPMAPPED(.type = FOIL_TEXTURE_CUBE_ARRAY, .format = FOIL_FORMAT_RG11B10FLOAT, .width = 8,
               .height = 8, .array_length = 2),
     {{"t.sample(s, q.point.xyz, q.layer, level(q.lod))", MODEL_LOD},
      {"t.gather(s, q.point.xyz, q.layer)", GATHER}}},
    {"depth2d<float>",
     MIPMAPPED(.format = FOIL_FORMAT_DEPTH32FLOAT, .width = 6, .height = 7),
     {{"t.sample(s, q.point.xy, q.offset.xy)", MODEL_OFFSET},
      {"t.sample_compare(s, q.point.xy, q.reference, level(q.lod))", COMPARE | MODEL_LOD},
      {"t.gather(s, q.point.xy)", GATHER},
      {"t.gather_compare(s, q.point.xy, q.reference, q.offset.xy)",
       GATHER | COMPARE | MODEL_OFFSET}}},
    {"depth2d_array<float>",
     {.type = FOIL_TEXTURE_2D_ARRAY,
      .format = FOIL_FORMAT_DEPTH16UNORM,
      .width = 3,
      .height = 4,
      .array_length = 2},
     {{"t.sample_compare(s, q.point.xy, q.layer, q.reference, q.offset.xy)",
       COMPARE | MODEL_OFFSET},
      {"t.gather_compare(s, q.point.xy, q.layer, q.reference)", GATHER | COMPARE}}},
    {"depthcube<float>",
     {.type = FOIL_TEXTURE_CUBE, .format = FOIL_FORMAT_DEPTH32FLOAT, .width = 3, .height = 3},
     {{"t.sample_compare(s, q.point.xyz, q.reference)", COMPARE},
      {"t.gather(s, q.point.xyz)", GATHER}}},
    {"depthcube_array<float>",
     {.type = FOIL_TEXTURE_CUBE_ARRAY,
      .format = FOIL_FORMAT_DEPTH16UNORM,
      .width = 2,
      .height = 2,
      .array_length = 2},
     {{"t.sample(s, q.point.xyz, q.layer)", 0},
      {"t.gather_compare(s, q.point.xyz, q.layer, q.reference)", GATHER | COMPARE}}},
};

/* Metal asks for constant offsets on some GPUs, and leaves a cube's corners open. */
TEST(every_type_with_every_sampler) {
    NEED(FOIL_CAP_BUFFER_ADDRESS);
    test_assume();
    const int step = model_stride(FOIL_COUNT(subjects));
    for (int i = step > 1; i < FOIL_COUNT(subjects); i += step)
        check(&subjects[i], (sampler_source){0});
}

static const subject plain = {"texture2d<float>",
                              MIPMAPPED(.format = FOIL_FORMAT_RGBA8UNORM, .width = 11, .height = 6),
                              {{"t.sample(s, q.point.xy, level(q.lod))", MODEL_LOD}}};

TEST(bound_samplers) {
    const int step = model_stride(24);
    for (int n = step > 1 ? 10 : 0; n < 24; n += step) {
        const foil_sampler_desc state = nth_sampler(n);
        check(&plain, (sampler_source){.state = &state});
    }
}

#define ALL(mode) .address = {FOIL_ADDRESS_##mode, FOIL_ADDRESS_##mode, FOIL_ADDRESS_##mode}
#define BOTH(filter) .min_filter = FOIL_FILTER_##filter, .mag_filter = FOIL_FILTER_##filter

TEST(constexpr_samplers) {
    static const struct {
        const char *spelled;
        foil_sampler_desc state;
    } samplers[] = {
        {"coord::pixel, filter::linear, address::clamp_to_zero",
         {BOTH(LINEAR), ALL(CLAMP_TO_ZERO), .pixel_coordinates = true}},
        {"coord::normalized", {BOTH(NEAREST)}},
        {"coord::pixel, address::clamp_to_edge", {.pixel_coordinates = true}},
        {"address::repeat, mag_filter::linear, mip_filter::nearest",
         {ALL(REPEAT), .mag_filter = FOIL_FILTER_LINEAR, .mip_filter = FOIL_MIP_NEAREST}},
        {"s_address::mirrored_repeat, t_address::repeat, min_filter::linear, mip_filter::linear",
         {.address = {FOIL_ADDRESS_MIRRORED_REPEAT, FOIL_ADDRESS_REPEAT},
          .min_filter = FOIL_FILTER_LINEAR,
          .mip_filter = FOIL_MIP_LINEAR}},
        {"address::clamp_to_border, border_color::opaque_white, filter::linear",
         {ALL(CLAMP_TO_BORDER), BOTH(LINEAR), .border_color = FOIL_BORDER_OPAQUE_WHITE}},
        {"address::clamp_to_border, border_color::opaque_black",
         {ALL(CLAMP_TO_BORDER), .border_color = FOIL_BORDER_OPAQUE_BLACK}},
        {"mip_filter::linear, lod_clamp(0.5f, 2.25f), max_anisotropy(1)",
         {.mip_filter = FOIL_MIP_LINEAR, .clamps_lod = true, .lod_min = 0.5F, .lod_max = 2.25F}},
    };
    for (int i = 0; i < FOIL_COUNT(samplers); i += model_stride(FOIL_COUNT(samplers)))
        check(&plain, (sampler_source){&samplers[i].state, samplers[i].spelled});
}

TEST(constexpr_comparisons) {
    static const char *const names[] = {"never",   "less",      "equal",         "less_equal",
                                        "greater", "not_equal", "greater_equal", "always"};
    static const subject depth = {"depth2d<float>",
                                  {.format = FOIL_FORMAT_DEPTH32FLOAT, .width = 4, .height = 3},
                                  {{"t.sample_compare(s, q.point.xy, q.reference)", COMPARE}}};
    const int step = model_stride(FOIL_COUNT(names));
    for (int i = step > 1; i < FOIL_COUNT(names); i += step)
        check(&depth, (sampler_source){
                          &(foil_sampler_desc){BOTH(LINEAR), .compare = (foil_compare_function)i},
                          test_format("filter::linear, compare_func::%s", names[i])});
}

TEST(bicubic_filters_are_catmull_rom) {
    test_assume();
    check(&plain,
          (sampler_source){&(foil_sampler_desc){BOTH(BICUBIC), ALL(MIRRORED_REPEAT),
                                                .mip_filter = FOIL_MIP_LINEAR},
                           "filter::bicubic, address::mirrored_repeat, mip_filter::linear"});
}

/* Only the newest GPUs have these. */
TEST(reductions_and_a_sampler_s_bias) {
    NEED(FOIL_CAP_EXACT_MODEL);
    NEED_LANGUAGE(4, 0);
    const foil_sampler_desc state = {BOTH(LINEAR), .mip_filter = FOIL_MIP_LINEAR};
    subject reduced = plain;
    reduced.calls[0] =
        (call){"t.sample(s, q.point.xy, level(q.lod + 1.5f))", MODEL_LOD | MODEL_MINIMUM};
    check(&reduced, (sampler_source){&state, "filter::linear, mip_filter::linear, "
                                             "reduction::minimum, bias(-1.5f)"});
    reduced.calls[0] = (call){plain.calls[0].text, MODEL_LOD | MODEL_MAXIMUM};
    if (model_stride(2) == 1)
        check(&reduced,
              (sampler_source){&state, "filter::linear, mip_filter::linear, reduction::maximum"});
}

/* Odd sizes are where a box and a linear sample differ, and Metal does not say which it takes. */
TEST(each_generated_level_is_a_linear_sample_of_the_one_before) {
    static const foil_texture_desc textures[] = {
        MIPMAPPED(.type = FOIL_TEXTURE_2D_ARRAY, .format = FOIL_FORMAT_RGBA8UNORM_SRGB, .width = 8,
                  .height = 4, .array_length = 2),
        MIPMAPPED(.type = FOIL_TEXTURE_3D, .format = FOIL_FORMAT_RG32FLOAT, .width = 7, .height = 2,
                  .depth = 5),
    };
    test_assume();
    for (int t = 0; t < FOIL_COUNT(textures); t++) {
        model_texture texture = model_create(textures[t]);
        OK(foil_texture_generate_mipmaps(texture.texture, NULL));
        for (int level = 1; level < texture.info->levels; level++) {
            const foil_region all = foil_texture_level(texture.texture, level);
            texture.pixels[level] = model_download(texture.texture, level);
            for (int64_t i = 0; i < all.width * all.height * all.depth; i++) {
                const int64_t x = i % all.width, y = i / all.width % all.height,
                              z = i / (all.width * all.height);
                const model_query centre = {.point = {((float)x + 0.5F) / (float)all.width,
                                                      ((float)y + 0.5F) / (float)all.height,
                                                      ((float)z + 0.5F) / (float)all.depth},
                                            .layer = (uint32_t)z,
                                            .lod = (float)level - 1};
                model_colour expected;
                model_sample(&texture,
                             &(foil_sampler_desc){BOTH(LINEAR), .mip_filter = FOIL_MIP_NEAREST},
                             &centre, MODEL_LOD, &expected);
                const model_colour actual = model_read(&texture, level, x, y, z);
                for (int c = 0; c < 4; c++)
                    REQUIRE(fabs(actual.channel[c] - expected.channel[c]) < 0.005);
            }
        }
    }
}

/* A texel's centre gives no weight to its neighbours, so they may be unwritten. */
TEST(a_filter_skips_what_has_no_weight) {
    NEED(FOIL_CAP_EXACT_MODEL);
    static const char source[] = HOST_MSL(kernel void test(device float *out, texture2d<float> t) {
        constexpr sampler linear(coord::pixel, filter::linear),
            cubic(coord::pixel, filter::bicubic);
        out[0] = t.sample(linear, float2(1.5f)).x;
        out[1] = t.sample(cubic, float2(1.5f)).x;
    });
    test_set_option("checks", "all");
    const float infinite = INFINITY;
    foil_texture *texture = NULL;
    OK(foil_texture_create(
        test_device(),
        &(foil_texture_desc){.format = FOIL_FORMAT_R32FLOAT, .width = 4, .height = 4}, &texture));
    OK(foil_texture_write(
        model_own(texture), &infinite, sizeof infinite,
        &(foil_transfer_desc){.region = {.x = 1, .y = 1, .width = 1, .height = 1}}));
    foil_buffer *out = test_buffer(NULL, 2 * sizeof(float));
    OK(foil_launch(&(foil_launch_desc){.pipeline = test_pipeline(source, "test"),
                                       .threads = foil_1d(1),
                                       HOST_ARGUMENTS({.buffer = out}, {.texture = texture})}));
    const float *results = test_read(out);
    CHECK(results[0] == infinite && results[1] == infinite);
}

TEST(integers_are_sampled_and_gathered_whole) {
    static const subject integers = {
        "texture2d<short>",
        {.format = FOIL_FORMAT_RGBA16SINT, .width = 5, .height = 3},
        {{"t.sample(s, q.point.xy)", 0}, {"t.gather(s, q.point.xy)", GATHER}}};
    check(&integers,
          (sampler_source){.state = &(foil_sampler_desc){
                               ALL(CLAMP_TO_BORDER), .border_color = FOIL_BORDER_OPAQUE_WHITE}});
}
