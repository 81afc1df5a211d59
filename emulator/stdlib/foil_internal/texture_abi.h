// What kernels, the compiler and the host agree on about textures and samplers. This is both MSL
// and C.
//
// A texture's handle is a pointer to its first texel. The object that it points into has a
// descriptor, an array of words that kernels read with __foil_describe. A sampler's handle is its
// whole state.
#pragma once

// A texture's type: its number of axes, and any of the bits after that.
enum {
    EMU_SHAPE_AXES = 3,
    EMU_SHAPE_ARRAY = 1 << 2,
    EMU_SHAPE_CUBE = 1 << 3,
    EMU_SHAPE_MULTISAMPLE = 1 << 4,
    EMU_SHAPE_BUFFER = 1 << 5,
    EMU_SHAPE_DEPTH = 1 << 6,
};

// From the columns of support/texture_types.def.
#ifndef __METAL_VERSION__
#define EMU_SHAPE(axes, faces, is_array, is_multisample)                                           \
    ((axes) | ((faces) > 1) * EMU_SHAPE_CUBE | (is_array) * EMU_SHAPE_ARRAY |                      \
     (is_multisample) * EMU_SHAPE_MULTISAMPLE)
#endif

// The words of a descriptor. All are 0 for a null texture.
enum {
    // A kernel is compiled for the traits of the textures that it is launched with.
    EMU_TEXTURE_FLAGS,
    EMU_TEXTURE_WIDTHS,  // in bits, a byte each for red, green, blue and alpha; 0 if it is absent
    EMU_TEXTURE_OFFSETS, // likewise, the first bit of each within the texel
    EMU_TEXTURE_SWIZZLE, // likewise, a channel's number or one of EMU_SWIZZLE_*
    EMU_TEXTURE_EXISTS,
    EMU_TEXTURE_TRAITS,

    EMU_TEXTURE_SHAPE = EMU_TEXTURE_TRAITS,
    EMU_TEXTURE_WIDTH,
    EMU_TEXTURE_HEIGHT,
    EMU_TEXTURE_DEPTH,
    EMU_TEXTURE_ARRAY_LENGTH,
    EMU_TEXTURE_LEVELS,
    EMU_TEXTURE_SAMPLES,

    // Each of these has a word for each level, and counts texels. A slice is a face, an element of
    // an array, or a step along z. The samples of a pixel lie side by side.
    EMU_TEXTURE_MAX_LEVELS = 16,
    EMU_TEXTURE_START = 16,
    EMU_TEXTURE_ROW_PITCH = EMU_TEXTURE_START + EMU_TEXTURE_MAX_LEVELS,
    EMU_TEXTURE_SLICE_PITCH = EMU_TEXTURE_ROW_PITCH + EMU_TEXTURE_MAX_LEVELS,
    EMU_TEXTURE_WORDS = EMU_TEXTURE_SLICE_PITCH + EMU_TEXTURE_MAX_LEVELS,
};

// Each size and coding has a bit of its own, so that code folds away once it is known that no
// texture of a launch has that bit.
enum {
    EMU_TEXEL_BYTES = 1 | 2 | 4 | 8 | 16,
    EMU_TEXEL_UNORM = 1 << 5,
    EMU_TEXEL_SRGB = 1 << 6, // along with UNORM, which alpha is
    EMU_TEXEL_SNORM = 1 << 7,
    EMU_TEXEL_UINT = 1 << 8,
    EMU_TEXEL_SINT = 1 << 9,
    EMU_TEXEL_FLOAT = 1 << 10,
    EMU_TEXEL_HALF = 1 << 11,
    EMU_TEXEL_UFLOAT = 1 << 12,
    EMU_TEXEL_SHARED_EXPONENT = 1 << 13,
    EMU_TEXEL_MIPMAPPED = 1 << 14,
    EMU_TEXEL_SWIZZLED = 1 << 15,
};

enum { EMU_SWIZZLE_ZERO = 4, EMU_SWIZZLE_ONE = 5 };

// Why a texture cannot serve an access.
enum { EMU_CAUSE_NULL_HANDLE, EMU_CAUSE_NO_SUCH_TEXEL, EMU_CAUSE_FILTERED_INTEGERS };

// Filters weigh texels and levels in steps of 1/256.
enum { EMU_FILTER_BITS = 8, EMU_FILTER_ONE = 1 << EMU_FILTER_BITS };

// The first bit of each field of a sampler, which ends where the next starts.
enum {
    EMU_SAMPLER_S_ADDRESS = 0,
    EMU_SAMPLER_T_ADDRESS = 3,
    EMU_SAMPLER_R_ADDRESS = 6,
    EMU_SAMPLER_MAG_FILTER = 9,
    EMU_SAMPLER_MIN_FILTER = 11,
    EMU_SAMPLER_MIP_FILTER = 13,
    EMU_SAMPLER_BORDER = 15,
    EMU_SAMPLER_REDUCTION = 17,
    EMU_SAMPLER_COMPARE = 19,
    EMU_SAMPLER_PIXEL_COORDINATES = 22,
    EMU_SAMPLER_EXISTS = 23,  // always set, so that no sampler's id is 0
    EMU_SAMPLER_LOD_MIN = 24, // these three count steps of a filter, and the bias is signed
    EMU_SAMPLER_LOD_MAX = 36,
    EMU_SAMPLER_LOD_BIAS = 48,
    EMU_SAMPLER_LOD_LIMIT = (1 << 12) - 1,
};

// The values of those fields have the numbers of Metal's host API.
enum {
    EMU_ADDRESS_CLAMP_TO_EDGE,
    EMU_ADDRESS_MIRROR_CLAMP_TO_EDGE,
    EMU_ADDRESS_REPEAT,
    EMU_ADDRESS_MIRRORED_REPEAT,
    EMU_ADDRESS_CLAMP_TO_ZERO,
    EMU_ADDRESS_CLAMP_TO_BORDER,
};
enum { EMU_FILTER_NEAREST, EMU_FILTER_LINEAR, EMU_FILTER_BICUBIC };
enum { EMU_MIP_NONE, EMU_MIP_NEAREST, EMU_MIP_LINEAR };
enum { EMU_BORDER_TRANSPARENT_BLACK, EMU_BORDER_OPAQUE_BLACK, EMU_BORDER_OPAQUE_WHITE };
enum { EMU_REDUCE_AVERAGE, EMU_REDUCE_MINIMUM, EMU_REDUCE_MAXIMUM };
enum { EMU_COMPARE_LESS = 1, EMU_COMPARE_EQUAL = 2, EMU_COMPARE_GREATER = 4 }; // any of these
