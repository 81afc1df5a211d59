/* Pixel formats. */
#ifndef FOIL_FORMAT_H
#define FOIL_FORMAT_H

#include <foil/base.h>
#include <foil/reflection.h>

FOIL_BEGIN_DECLS

/* The numbers are MTLPixelFormat's. Its compressed formats, among others, are refused by name. */
typedef enum foil_format {
    FOIL_FORMAT_DEFAULT = 0, /* rgba8unorm for a new texture, and the original's for a view */
    FOIL_FORMAT_A8UNORM = 1,
    FOIL_FORMAT_R8UNORM = 10,
    FOIL_FORMAT_R8UNORM_SRGB = 11,
    FOIL_FORMAT_R8SNORM = 12,
    FOIL_FORMAT_R8UINT = 13,
    FOIL_FORMAT_R8SINT = 14,
    FOIL_FORMAT_R16UNORM = 20,
    FOIL_FORMAT_R16SNORM = 22,
    FOIL_FORMAT_R16UINT = 23,
    FOIL_FORMAT_R16SINT = 24,
    FOIL_FORMAT_R16FLOAT = 25,
    FOIL_FORMAT_RG8UNORM = 30,
    FOIL_FORMAT_RG8UNORM_SRGB = 31,
    FOIL_FORMAT_RG8SNORM = 32,
    FOIL_FORMAT_RG8UINT = 33,
    FOIL_FORMAT_RG8SINT = 34,
    FOIL_FORMAT_B5G6R5UNORM = 40,
    FOIL_FORMAT_A1BGR5UNORM = 41,
    FOIL_FORMAT_ABGR4UNORM = 42,
    FOIL_FORMAT_BGR5A1UNORM = 43,
    FOIL_FORMAT_R32UINT = 53,
    FOIL_FORMAT_R32SINT = 54,
    FOIL_FORMAT_R32FLOAT = 55,
    FOIL_FORMAT_RG16UNORM = 60,
    FOIL_FORMAT_RG16SNORM = 62,
    FOIL_FORMAT_RG16UINT = 63,
    FOIL_FORMAT_RG16SINT = 64,
    FOIL_FORMAT_RG16FLOAT = 65,
    FOIL_FORMAT_RGBA8UNORM = 70,
    FOIL_FORMAT_RGBA8UNORM_SRGB = 71,
    FOIL_FORMAT_RGBA8SNORM = 72,
    FOIL_FORMAT_RGBA8UINT = 73,
    FOIL_FORMAT_RGBA8SINT = 74,
    FOIL_FORMAT_BGRA8UNORM = 80,
    FOIL_FORMAT_BGRA8UNORM_SRGB = 81,
    FOIL_FORMAT_RGB10A2UNORM = 90,
    FOIL_FORMAT_RGB10A2UINT = 91,
    FOIL_FORMAT_RG11B10FLOAT = 92,
    FOIL_FORMAT_RGB9E5FLOAT = 93,
    FOIL_FORMAT_BGR10A2UNORM = 94,
    FOIL_FORMAT_RG32UINT = 103,
    FOIL_FORMAT_RG32SINT = 104,
    FOIL_FORMAT_RG32FLOAT = 105,
    FOIL_FORMAT_RGBA16UNORM = 110,
    FOIL_FORMAT_RGBA16SNORM = 112,
    FOIL_FORMAT_RGBA16UINT = 113,
    FOIL_FORMAT_RGBA16SINT = 114,
    FOIL_FORMAT_RGBA16FLOAT = 115,
    FOIL_FORMAT_RGBA32UINT = 123,
    FOIL_FORMAT_RGBA32SINT = 124,
    FOIL_FORMAT_RGBA32FLOAT = 125,
    FOIL_FORMAT_DEPTH16UNORM = 250,
    FOIL_FORMAT_DEPTH32FLOAT = 252,
    FOIL_FORMAT_STENCIL8 = 253
} foil_format;

/* What the bits of a channel stand for. */
typedef enum foil_channel_kind {
    FOIL_CHANNEL_UNORM = 0, /* 0 to 1 */
    FOIL_CHANNEL_SRGB = 1,  /* likewise, with sRGB's curve on all but alpha */
    FOIL_CHANNEL_SNORM = 2, /* -1 to 1 */
    FOIL_CHANNEL_UINT = 3,
    FOIL_CHANNEL_SINT = 4,
    FOIL_CHANNEL_FLOAT = 5,
    FOIL_CHANNEL_UFLOAT = 6,         /* five bits of exponent, and no sign */
    FOIL_CHANNEL_SHARED_EXPONENT = 7 /* the five bits above the channels scale them all */
} foil_channel_kind;

typedef enum foil_format_feature {
    FOIL_FEATURE_FILTER = 1 << 0,     /* linear sampling, and generating mipmaps if it is colour */
    FOIL_FEATURE_WRITE = 1 << 1,      /* access::write */
    FOIL_FEATURE_READ_WRITE = 1 << 2, /* access::read_write */
    FOIL_FEATURE_ATOMIC = 1 << 3,
    FOIL_FEATURE_DEPTH = 1 << 4,  /* its one channel counts as red */
    FOIL_FEATURE_STENCIL = 1 << 5 /* likewise */
} foil_format_feature;

typedef struct foil_format_info {
    foil_format format;
    const char *name; /* Metal's, in lower case, such as "bgra8unorm_srgb" */
    foil_channel_kind kind;
    int size;             /* of a pixel */
    const char *channels; /* from the lowest bit up, such as "bgra" */
    int bits[4];          /* of each of those */
    uint32_t features;    /* foil_format_feature bits */
    /* In memory a pixel is `scalar_count` of these: its channels, or one packed integer. */
    foil_scalar scalar;
    int scalar_count;
} foil_format_info;

/* NULL for a format that Foil does not have. */
const foil_format_info *foil_format_get_info(foil_format format);

/* The formats that Foil has, counting from 0, and NULL after the last. */
const foil_format_info *foil_format_at(int64_t index);

/* The name may be in any case. */
foil_status foil_format_from_name(const char *name, foil_format *format);

FOIL_END_DECLS

#endif
