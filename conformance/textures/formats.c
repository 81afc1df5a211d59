/* What kernels read from each format and write to it (MSL 8.7), and the pixel data types. */
#include "conformance/textures/model.h"
#include "support/number.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 64, HEIGHT = 16, PIXELS = WIDTH * HEIGHT };

/* The 32-bit element type that suits a format, and the 16-bit one. */
static const char *element_for(const foil_format_info *format, bool is_short) {
    if (format->kind == FOIL_CHANNEL_UINT)
        return is_short ? "ushort" : "uint";
    if (format->kind == FOIL_CHANNEL_SINT)
        return is_short ? "short" : "int";
    return is_short ? "half" : "float";
}

static foil_pipeline *kernel_for(const foil_format_info *format, bool is_short, const char *name) {
    const bool is_depth = format->features & FOIL_FEATURE_DEPTH;
    return test_pipeline(
        test_format("#define T %s\n#define WIDE %s4\n#define SOURCE %s\n%s",
                    element_for(format, is_short), element_for(format, false),
                    is_depth ? "depth2d" : "texture2d",
                    HOST_MSL(
                        kernel void load(device WIDE * values, SOURCE<T, access::read> t,
                                         uint2 p [[thread_position_in_grid]]) {
                            values[p.y * t.get_width() + p.x] = WIDE(t.read(p));
                        } kernel void store(device WIDE * values, texture2d<T, access::write> t,
                                            ushort2 p [[thread_position_in_grid]]) {
                            t.write(vec<T, 4>(values[p.y * t.get_width() + p.x]), p);
                        })),
        name);
}

static double value_of(const foil_format_info *format, uint32_t bits) {
    float number;
    memcpy(&number, &bits, sizeof number);
    return format->kind == FOIL_CHANNEL_UINT   ? (double)bits
           : format->kind == FOIL_CHANNEL_SINT ? (double)(int32_t)bits
                                               : number;
}

/* The first 256 pixels have each byte in every place, and the rest are random. */
static uint8_t *patterns(const foil_format_info *format) {
    uint8_t *bytes = test_alloc((size_t)PIXELS * (size_t)format->size);
    uint64_t state = format->format;
    for (int i = 0; i < PIXELS * format->size; i++)
        bytes[i] = (uint8_t)(i / format->size < 256 ? (uint64_t)(i / format->size)
                                                    : library_random(&state));
    return bytes;
}

/* MSL 8.7.1.1 allows 1.5 ulp, and 8.7.7 half a step of sRGB. Denormals and NaNs may become 0. */
static bool is_read_as(const foil_format_info *format, bool is_half, double actual, double exact) {
    const bool is_exact = test_has(FOIL_CAP_EXACT_MODEL);
    const double rounded = pixel_is_integer(format) ? exact
                           : is_half                ? number_round(exact, NUMBER_HALF)
                                                    : (float)exact;
    if (actual == rounded || (isnan(exact) && (isnan(actual) || (!is_exact && actual == 0))))
        return true;
    if (format->kind == FOIL_CHANNEL_SRGB)
        return fabs(actual - exact) <= exact * (!is_exact ? 0.01 : is_half ? 0x1p-10 : 0x1p-19);
    return !is_exact && !pixel_is_integer(format) &&
           fabs(actual - exact) <= fmax(fabs(exact) * (is_half ? 0x3p-11 : 0x3p-24), 0x1p-126);
}

static void check_reads(const foil_format_info *format, bool is_short) {
    const uint8_t *bytes = patterns(format);
    foil_texture *texture = NULL;
    OK(foil_texture_create(
        test_device(),
        &(foil_texture_desc){
            .format = format->format, .width = WIDTH, .height = HEIGHT, .data = bytes},
        &texture));
    foil_buffer *out = test_buffer(NULL, sizeof(uint32_t[PIXELS][4]));
    OK(foil_launch(
        &(foil_launch_desc){.pipeline = kernel_for(format, is_short, "load"),
                            .threads = foil_2d(WIDTH, HEIGHT),
                            HOST_ARGUMENTS({.buffer = out}, {.texture = model_own(texture)})}));
    const uint32_t *results = test_read(out);
    const int channels = format->features & (FOIL_FEATURE_DEPTH | FOIL_FEATURE_STENCIL) ? 1 : 4;
    for (int i = 0; i < PIXELS; i++) {
        double exact[4];
        pixel_decode(format, bytes + i * format->size, exact);
        for (int c = 0; c < channels; c++) {
            const double actual = value_of(format, results[4 * i + c]);
            if (!CHECK_MSG(is_read_as(format, is_short, actual, exact[c]),
                           "%s as %s: channel %d of pixel %d is %.9g, not %.9g", format->name,
                           element_for(format, is_short), c, i, actual, exact[c]))
                return;
        }
    }
}

/* The specials, then values of every size and values between the codes of normalised formats. */
static uint32_t value_to_write(const foil_format_info *format, uint64_t *state, int i) {
    static const float specials[] = {0,    1,     -1,       0.5F,      2,     -0.25F, 65504,
                                     1e9F, 1e-7F, INFINITY, -INFINITY, 65408, NAN};
    const uint32_t bits = (uint32_t)library_random(state);
    if (pixel_is_integer(format))
        return (uint32_t)((int32_t)bits >> i / 4 % 32);
    const float value = i < 4 * FOIL_COUNT(specials) ? specials[i % FOIL_COUNT(specials)]
                        : i / 4 % 2                  ? (float)model_between(state, -0.3, 1.1)
                                                     : (float)exp2(model_between(state, -26, 17));
    uint32_t result;
    memcpy(&result, &value, sizeof result);
    return result;
}

/* A product in float may fall on the other side of a tie, so this also tries a hair each way. */
static bool is_written_as(const foil_format_info *format, const uint8_t *pixel,
                          const double *given) {
    double actual[4];
    pixel_decode(format, pixel, actual);
    const double hair = format->kind <= FOIL_CHANNEL_SNORM ? 0x1p-22 : 0;
    unsigned matched = 0;
    for (int side = -1; side <= 1; side++) {
        uint8_t bytes[16];
        double expected[4];
        for (int c = 0; c < 4; c++)
            expected[c] = given[c] * (1 + side * hair);
        pixel_encode(format, expected, bytes);
        pixel_decode(format, bytes, expected);
        for (int c = 0; c < 4; c++)
            matched |= (actual[c] == expected[c] || (isnan(actual[c]) && isnan(expected[c]))) << c;
    }
    return matched == 15;
}

static void check_written(const foil_format_info *format, bool is_half, const uint32_t *values,
                          const uint8_t *pixels) {
    for (int i = 0; i < PIXELS; i++) {
        double given[4];
        for (int c = 0; c < 4; c++) {
            given[c] = value_of(format, values[4 * i + c]);
            given[c] = is_half ? number_round(given[c], NUMBER_HALF) : given[c];
        }
        if (!CHECK_MSG(is_written_as(format, pixels + i * format->size, given),
                       "%s: pixel %d is not (%.9g, %.9g, %.9g, %.9g) rounded", format->name, i,
                       given[0], given[1], given[2], given[3]))
            return;
    }
}

static uint32_t *values_to_write(const foil_format_info *format) {
    uint32_t *values = test_alloc(sizeof(uint32_t[PIXELS][4]));
    uint64_t state = format->format;
    for (int i = 0; i < 4 * PIXELS; i++)
        values[i] = value_to_write(format, &state, i);
    return values;
}

static void check_writes(const foil_format_info *format, bool is_half) {
    const uint32_t *values = values_to_write(format);
    foil_texture *texture = NULL;
    OK(foil_texture_create(test_device(),
                           &(foil_texture_desc){.format = format->format,
                                                .width = WIDTH,
                                                .height = HEIGHT,
                                                .usage = FOIL_USAGE_WRITE,
                                                .lenient = true},
                           &texture));
    OK(foil_launch(&(foil_launch_desc){
        .pipeline = kernel_for(format, is_half, "store"),
        .threads = foil_2d(WIDTH, HEIGHT),
        HOST_ARGUMENTS({.buffer = test_buffer(values, sizeof(uint32_t[PIXELS][4]))},
                       {.texture = model_own(texture)})}));
    check_written(format, is_half, values, model_download(texture, 0));
}

TEST(reading_every_format) {
    for (int i = 0; foil_format_at(i); i += model_stride(29))
        check_reads(foil_format_at(i), false);
}

TEST(reading_in_16_bits) {
    static const foil_format formats[] = {FOIL_FORMAT_RGBA8UNORM, FOIL_FORMAT_RGBA8UNORM_SRGB,
                                          FOIL_FORMAT_RG16FLOAT,  FOIL_FORMAT_R16SNORM,
                                          FOIL_FORMAT_RGBA8SINT,  FOIL_FORMAT_RG16UINT};
    for (int i = 0; i < FOIL_COUNT(formats); i += model_stride(FOIL_COUNT(formats)))
        check_reads(pixel_format(formats[i]), true);
}

/* Apple's GPUs are reported to round towards zero when they write a half. */
TEST(writing_every_format) {
    test_assume();
    test_allow_report(FOIL_CHECK_OVERFLOW);
    for (int i = 0; foil_format_at(i); i += model_stride(38))
        if (foil_format_at(i)->features & FOIL_FEATURE_WRITE)
            check_writes(foil_format_at(i), false);
    if (model_stride(2) == 1)
        check_writes(pixel_format(FOIL_FORMAT_BGRA8UNORM), true);
}

/* These bits are worked out by hand, since the other cases share Foil's table of formats. */
TEST(channels_lie_where_the_names_say) {
    static const struct {
        foil_format format;
        uint32_t bits;
        float colour[4];
    } pixels[] = {
        {FOIL_FORMAT_BGRA8UNORM, 0x003300ff, {0.2F, 0, 1, 0}},
        {FOIL_FORMAT_A8UNORM, 0x33, {0, 0, 0, 0.2F}},
        {FOIL_FORMAT_RG8SNORM, 0x7f80, {-1, 1, 0, 1}},
        {FOIL_FORMAT_RGB10A2UNORM, 0xc00003ff, {1, 0, 0, 1}},
        {FOIL_FORMAT_BGR10A2UNORM, 0x000003ff, {0, 0, 1, 0}},
        {FOIL_FORMAT_B5G6R5UNORM, 0xf800, {1, 0, 0, 1}},
        {FOIL_FORMAT_RG11B10FLOAT, 15U << 6 | 16U << 17 | (14U << 5 | 16) << 22, {1, 2, 0.75F, 1}},
        {FOIL_FORMAT_RGB9E5FLOAT, 256 | 128 << 9 | 384 << 18 | 17U << 27, {2, 1, 3, 1}},
    };
    for (int i = 0; i < FOIL_COUNT(pixels); i += model_stride(FOIL_COUNT(pixels))) {
        foil_texture *texture = NULL;
        const foil_texture_desc desc = {
            .format = pixels[i].format, .width = 1, .data = &pixels[i].bits};
        OK(foil_texture_create(test_device(), &desc, &texture));
        foil_buffer *out = test_buffer(NULL, sizeof pixels[i].colour);
        OK(foil_launch(
            &(foil_launch_desc){.pipeline = kernel_for(pixel_format(desc.format), false, "load"),
                                .threads = foil_2d(1, 1),
                                HOST_ARGUMENTS({.buffer = out}, {.texture = model_own(texture)})}));
        const float *colour = test_read(out);
        for (int c = 0; c < 4; c++)
            CHECK_MSG(fabsf(colour[c] - pixels[i].colour[c]) < 1e-7F, "channel %d of %s is %g", c,
                      pixel_format(desc.format)->name, colour[c]);
    }
}

TEST(pixel_data_types_convert_as_textures_do) {
    static const struct {
        const char *name;
        foil_format format;
    } types[] = {
        {"srgba8unorm", FOIL_FORMAT_RGBA8UNORM_SRGB},
        {"r8unorm", FOIL_FORMAT_R8UNORM},
        {"r8snorm", FOIL_FORMAT_R8SNORM},
        {"r16unorm", FOIL_FORMAT_R16UNORM},
        {"r16snorm", FOIL_FORMAT_R16SNORM},
        {"rg8unorm", FOIL_FORMAT_RG8UNORM},
        {"rg8snorm", FOIL_FORMAT_RG8SNORM},
        {"rg16unorm", FOIL_FORMAT_RG16UNORM},
        {"rg16snorm", FOIL_FORMAT_RG16SNORM},
        {"rgba8unorm", FOIL_FORMAT_RGBA8UNORM},
        {"rgba8snorm", FOIL_FORMAT_RGBA8SNORM},
        {"rgba16unorm", FOIL_FORMAT_RGBA16UNORM},
        {"rgba16snorm", FOIL_FORMAT_RGBA16SNORM},
        {"rgb10a2", FOIL_FORMAT_RGB10A2UNORM},
        {"rg11b10f", FOIL_FORMAT_RG11B10FLOAT},
        {"rgb9e5", FOIL_FORMAT_RGB9E5FLOAT},
    };
    static const char *const lanes[] = {"float", "float2", "float3", "float4"};
    test_assume();
    for (int t = 0; t < FOIL_COUNT(types); t += model_stride(FOIL_COUNT(types))) {
        const foil_format_info *format = pixel_format(types[t].format);
        const int count = (int)strlen(format->channels);
        const uint32_t *values = values_to_write(format);
        foil_buffer *pixels = test_buffer(NULL, (int64_t)PIXELS * format->size);
        foil_buffer *colours = test_buffer(values, sizeof(float[PIXELS][4]));
        const char *source = test_format(
            HOST_MSL() "kernel void test(device %s<%s> *pixels, device float4 *colours,\n"
                       "                 uint i [[thread_position_in_grid]]) {\n"
                       "    pixels[i] = colours[i].%.*s;\n"
                       "    %s back = pixels[i];\n"
                       "    colours[i].%.*s = back;\n}\n",
            types[t].name, lanes[count - 1], count, "xyzw", lanes[count - 1], count, "xyzw");
        OK(foil_launch(&(foil_launch_desc){
            .pipeline = test_pipeline(source, "test"),
            .threads = foil_1d(PIXELS),
            HOST_ARGUMENTS({.buffer = pixels}, {.slot = 1, .buffer = colours})}));
        const uint8_t *stored = test_read(pixels);
        const float *back = test_read(colours);
        check_written(format, false, values, stored);
        for (int i = 0; i < PIXELS * 4; i++) {
            double exact[4];
            pixel_decode(format, stored + i / 4 * format->size, exact);
            REQUIRE_MSG(i % 4 >= count || is_read_as(format, false, back[i], exact[i % 4]),
                        "%s gives %.9g, not %.9g", types[t].name, back[i], exact[i % 4]);
        }
    }
}
