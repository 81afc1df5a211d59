// Reads, writes and atomics at whole coordinates, for every type of texture (MSL 6.13).
//
// These are plain functions of a handle and a constant shape, which the classes of <metal_texture>
// call. A coordinate that the shape lacks is 0. `z` is also the element of an array, and `level`
// also the sample of a multisample texture.
#pragma once
#include <foil_internal/texels.h>

namespace __impl {

inline uint describe(ulong t, uint word) {
    return __foil_describe(__foil_find(t), word);
}

// `word` is EMU_TEXTURE_WIDTH or one of the two after it.
inline uint texture_size(ulong t, uint word, uint level) {
    const uint size = describe(t, word);
    if (level == 0)
        return size;
    const uint halved = level < EMU_TEXTURE_MAX_LEVELS ? size >> level : 0;
    return halved | uint((halved == 0) & (size != 0));
}

inline bool texture_contains(ulong t, uint shape, uint x, uint y, uint z, uint face, uint level) {
    const bool has_samples = shape & EMU_SHAPE_MULTISAMPLE;
    const uint mip = has_samples ? 0 : level, axes = shape & EMU_SHAPE_AXES;
    return (x < texture_size(t, EMU_TEXTURE_WIDTH, mip)) &
           (axes < 2 || y < texture_size(t, EMU_TEXTURE_HEIGHT, mip)) &
           (axes < 3 || z < texture_size(t, EMU_TEXTURE_DEPTH, mip)) &
           (!(shape & EMU_SHAPE_ARRAY) || z < describe(t, EMU_TEXTURE_ARRAY_LENGTH)) & (face < 6) &
           (level == 0 ||
            level < describe(t, has_samples ? EMU_TEXTURE_SAMPLES : EMU_TEXTURE_LEVELS));
}

inline void report_outside(ulong t, uint x, uint y, uint z, uint face, uint level,
                           __foil_operator what) {
    const uint cause = t ? EMU_CAUSE_NO_SUCH_TEXEL : EMU_CAUSE_NULL_HANDLE;
    __foil_outside(__foil_find(t), cause, x, y, z, face, level, what);
}

// In texels from the handle.
inline uint texel_index(ulong t, uint shape, uint x, uint y, uint z, uint face, uint level) {
    const bool has_samples = shape & EMU_SHAPE_MULTISAMPLE;
    const uint mip = has_samples ? 0 : level % EMU_TEXTURE_MAX_LEVELS;
    const uint slice = shape & EMU_SHAPE_CUBE ? 6 * z + face : z;
    return (mip == 0 ? 0 : describe(t, EMU_TEXTURE_START + mip)) +
           slice * describe(t, EMU_TEXTURE_SLICE_PITCH + mip) +
           y * describe(t, EMU_TEXTURE_ROW_PITCH + mip) +
           (has_samples ? x * describe(t, EMU_TEXTURE_SAMPLES) + level : x);
}

struct two_words {
    uint x, y;
};

// A texel is one access, so that the checks report it once.
inline texel load_texel(ulong t, uint index) {
    const uint flags = __foil_trait(t, EMU_TEXTURE_FLAGS);
    if (flags & 1)
        return {((device uchar *)t)[index]};
    if (flags & 2)
        return {((device ushort *)t)[index]};
    if (flags & 4)
        return {((device uint *)t)[index]};
    if (flags & 8) {
        const two_words words = ((device two_words *)t)[index];
        return {words.x, words.y};
    }
    if (flags & 16)
        return ((device texel *)t)[index];
    return {};
}

inline void store_texel(ulong t, uint index, texel words) {
    const uint flags = __foil_trait(t, EMU_TEXTURE_FLAGS);
    if (flags & 1)
        ((device uchar *)t)[index] = uchar(words.x);
    else if (flags & 2)
        ((device ushort *)t)[index] = ushort(words.x);
    else if (flags & 4)
        ((device uint *)t)[index] = words.x;
    else if (flags & 8)
        ((device two_words *)t)[index] = two_words{words.x, words.y};
    else if (flags & 16)
        ((device texel *)t)[index] = words;
}

inline texel decode_for(ulong t, uint a, uint b, uint c, uint d) {
    return decode(__foil_trait(t, EMU_TEXTURE_FLAGS), __foil_trait(t, EMU_TEXTURE_WIDTHS),
                  __foil_trait(t, EMU_TEXTURE_OFFSETS), a, b, c, d);
}

inline uint pick_channel(uint flags, uint source, texel colour) {
    if (source >= EMU_SWIZZLE_ZERO)
        return source == EMU_SWIZZLE_ONE ? channel_of_one(flags) : 0;
    return word_at(32 * source, colour.x, colour.y, colour.z, colour.w);
}

inline void swizzle(ulong t, thread texel &colour) {
    const uint flags = __foil_trait(t, EMU_TEXTURE_FLAGS);
    if (!(flags & EMU_TEXEL_SWIZZLED))
        return;
    const uint sources = __foil_trait(t, EMU_TEXTURE_SWIZZLE);
    colour = {pick_channel(flags, sources & 255, colour),
              pick_channel(flags, sources >> 8 & 255, colour),
              pick_channel(flags, sources >> 16 & 255, colour),
              pick_channel(flags, sources >> 24, colour)};
}

// Outside the texture, each channel that the format has is 0, which zero bits decode to.
inline texel texture_read(ulong t, uint shape, uint x, uint y, uint z, uint face, uint level) {
    texel words = {};
    if (texture_contains(t, shape, x, y, z, face, level))
        words = load_texel(t, texel_index(t, shape, x, y, z, face, level));
    else
        report_outside(t, x, y, z, face, level, __foil_load);
    texel colour = decode_for(t, words.x, words.y, words.z, words.w);
    swizzle(t, colour);
    return colour;
}

inline void texture_write(ulong t, uint shape, uint x, uint y, uint z, uint face, uint level,
                          texel colour) {
    if (texture_contains(t, shape, x, y, z, face, level))
        store_texel(t, texel_index(t, shape, x, y, z, face, level),
                    encode(__foil_trait(t, EMU_TEXTURE_FLAGS), __foil_trait(t, EMU_TEXTURE_WIDTHS),
                           __foil_trait(t, EMU_TEXTURE_OFFSETS), colour));
    else
        report_outside(t, x, y, z, face, level, __foil_store);
}

// Takes and gives what __foil_atomic does. `size` is that of a texel.
inline ulong texture_atomic(ulong t, uint shape, uint x, uint y, uint z, uint face, uint size,
                            __foil_operator op, __foil_number type, ulong operand, ulong expected) {
    if (texture_contains(t, shape, x, y, z, face, 0))
        return __foil_atomic((device uchar *)t +
                                 ulong(texel_index(t, shape, x, y, z, face, 0)) * size,
                             size, op, type, operand, expected, 0);
    report_outside(t, x, y, z, face, 0, op);
    return 0;
}

} // namespace __impl
