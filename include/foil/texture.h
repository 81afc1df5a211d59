/* Textures: images in device memory, and transfers to, from and between them.
 *
 * Pixels on the host or in a buffer are in the texture's own format, row by row from the top.
 * Wherever a function takes a queue, NULL means the calling thread's default queue. */
#ifndef FOIL_TEXTURE_H
#define FOIL_TEXTURE_H

#include <foil/array.h>
#include <foil/format.h>

FOIL_BEGIN_DECLS

/* The bits are MTLTextureUsage's. None at all allows whatever the format does. */
typedef enum foil_texture_usage {
    FOIL_USAGE_READ = 1 << 0,
    FOIL_USAGE_WRITE = 1 << 1,
    FOIL_USAGE_RENDER_TARGET = 1 << 2, /* accepted, though Foil does not render */
    FOIL_USAGE_FORMAT_VIEW = 1 << 4,   /* views may have other channels */
    FOIL_USAGE_ATOMIC = 1 << 5
} foil_texture_usage;

/* Where a channel that a kernel reads comes from. */
typedef enum foil_swizzle {
    FOIL_SWIZZLE_SAME = 0,
    FOIL_SWIZZLE_ZERO = 1,
    FOIL_SWIZZLE_ONE = 2,
    FOIL_SWIZZLE_RED = 3,
    FOIL_SWIZZLE_GREEN = 4,
    FOIL_SWIZZLE_BLUE = 5,
    FOIL_SWIZZLE_ALPHA = 6
} foil_swizzle;

#define FOIL_ALL_LEVELS (-1)

/* Any count but the width may be 0, which means 1. */
typedef struct foil_texture_desc {
    foil_texture_type type;
    foil_format format;
    int64_t width, height, depth;
    int64_t array_length; /* of a cube array, in cubes */
    int64_t levels;       /* of mipmaps; FOIL_ALL_LEVELS goes down to one pixel */
    int64_t samples;      /* 2 or 4, for a multisample type */
    uint32_t usage;       /* foil_texture_usage bits */
    foil_swizzle swizzle[4];
    const void *data; /* all of level 0 to start with, dense, or NULL */
    bool zeroed;      /* start with zeros; with neither, the pixels are uninitialised */

    /* Uses part of a buffer, with no copy: for a 2-D texture of one level, or a texture buffer.
     * Both numbers are multiples of the device's texture_alignment; 0 makes the rows dense. */
    foil_buffer *buffer;
    int64_t offset, bytes_per_row;

    /* Goes ahead with a usage that the format lacks. On the emulator it also lets any texture lie
     * in a buffer, at any alignment, in the bytes that foil_texture_measure counts. */
    bool lenient;
    const char *label; /* for messages and traces */
    uint64_t reserved[8];
} foil_texture_desc;

/* A count of 0 takes the rest. */
typedef struct foil_texture_view_desc {
    foil_texture_type type; /* 2-D textures, cubes and their arrays are views of each other */
    foil_format format;     /* with pixels of the same size */
    int64_t first_level, levels;
    int64_t first_slice, slices;
    foil_swizzle swizzle[4];
    bool lenient; /* goes ahead without FOIL_USAGE_FORMAT_VIEW */
    const char *label;
    uint64_t reserved[8];
} foil_texture_view_desc;

typedef struct foil_texture_info {
    foil_texture_type type;
    foil_format format;
    int64_t width, height, depth, array_length, levels, samples;
    int64_t slices;          /* the array's length, times six for cubes */
    uint32_t usage;          /* never 0 */
    foil_swizzle swizzle[4]; /* never FOIL_SWIZZLE_SAME */
    const char *label;
    /* Metal's gpuResourceID: store it where a kernel expects a texture in a buffer. A launch that
     * reaches a texture this way must declare it. */
    uint64_t resource_id;
    foil_texture *parent; /* of a view: the original, which is not itself a view */
    int64_t first_level, first_slice;
    foil_buffer *buffer; /* of a texture over a buffer */
    int64_t offset, bytes_per_row;
} foil_texture_info;

/* A box of pixels in one level. z counts slices unless the texture is 3-D: the elements of an
 * array, and the faces of cubes in the order +x, -x, +y, -y, +z, -z. A size of 0 takes the rest. */
typedef struct foil_region {
    int64_t level;
    int64_t x, y, z;
    int64_t width, height, depth;
} foil_region;

/* A region, and how its pixels lie outside the texture. NULL is all of level 0, dense. */
typedef struct foil_transfer_desc {
    foil_region region;
    int64_t bytes_per_row, bytes_per_image; /* multiples of the pixel's size; 0 for dense */
    foil_queue *queue;
    uint64_t reserved[4];
} foil_transfer_desc;

foil_status foil_texture_create(foil_device *device, const foil_texture_desc *desc,
                                foil_texture **texture);

/* Checks a descriptor but for its buffer, and gives the bytes that its pixels take. */
foil_status foil_texture_measure(foil_device *device, const foil_texture_desc *desc,
                                 int64_t *length);

/* Shares the pixels of some levels and slices, perhaps as another type or format. */
foil_status foil_texture_view(foil_texture *texture, const foil_texture_view_desc *desc,
                              foil_texture **view);

/* Views and queued work hold references of their own. */
foil_texture *foil_texture_retain(foil_texture *texture);
void foil_texture_release(foil_texture *texture);

foil_device *foil_texture_device(const foil_texture *texture);

/* Valid for the texture's life. */
const foil_texture_info *foil_texture_get_info(const foil_texture *texture);

/* The whole of a level, with its sizes filled in; all zeros if there is no such level. */
foil_region foil_texture_level(const foil_texture *texture, int64_t level);

/* Fails as a launch would if the type, format or usage does not suit the parameter. */
foil_status foil_texture_check(const foil_texture *texture, const foil_parameter *parameter);

/* Queues a copy from the host. `data` has `length` bytes, and may be reused at once. */
foil_status foil_texture_write(foil_texture *texture, const void *data, int64_t length,
                               const foil_transfer_desc *desc);

/* Copies to the host, and waits as foil_buffer_read does. Bytes between rows are left alone. */
foil_status foil_texture_read(foil_texture *texture, void *data, int64_t length,
                              const foil_transfer_desc *desc);

/* Each queues a copy. The offset is a multiple of the pixel's size. */
foil_status foil_texture_copy_from_buffer(foil_texture *texture, foil_buffer *buffer,
                                          int64_t offset, const foil_transfer_desc *desc);
foil_status foil_texture_copy_to_buffer(foil_texture *texture, foil_buffer *buffer, int64_t offset,
                                        const foil_transfer_desc *desc);

/* Queues a copy between regions that do not overlap, of textures whose formats differ at most in
 * sRGB. `to_region` takes any size that it lacks from the other. Either may be NULL. */
foil_status foil_texture_copy(foil_texture *to, const foil_region *to_region, foil_texture *from,
                              const foil_region *from_region, foil_queue *queue);

/* Queues filling each later level by filtering the one before it. */
foil_status foil_texture_generate_mipmaps(foil_texture *texture, foil_queue *queue);

/* Arrays hold the numbers that the format stores, such as 0 to 255 for rgba8unorm: their type is
 * foil_format_info's `scalar`. The axes are slices or depth, height, width and channels, less any
 * that the texture's type lacks; one channel needs no axis.
 *
 * The first copies an array into a new texture, whose sizes come from the shape. `desc` may be
 * NULL. With no format, uchar and ushort give unorm channels, and other types their own. */
foil_status foil_texture_from_array(const foil_array *array, const foil_texture_desc *desc,
                                    foil_texture **texture);
foil_status foil_texture_to_array(foil_texture *texture, int64_t level, foil_array **array);

/* The same rules, for arrays that are elsewhere. The first sets a descriptor's sizes, and its
 * format if it has none. The second gives rank 0 if there is no such level. */
foil_status foil_texture_desc_for_shape(foil_shape shape, foil_scalar scalar,
                                        foil_texture_desc *desc);
foil_shape foil_texture_shape(const foil_texture *texture, int64_t level);

/* Reads a PNG file, or an array if the name ends in .npy. `desc` may be NULL, and its format and
 * sizes default to the file's.
 *
 * Every kind of PNG becomes rgba8unorm, or rgba16unorm if it has 16 bits. Another format gets the
 * same values from 0 to 1, or the samples themselves if it is an integer one. No gamma is applied.
 * Slices lie one below the other. An array converts by value, and three channels gain an alpha. */
foil_status foil_texture_load(foil_device *device, const char *path, const foil_texture_desc *desc,
                              foil_texture **texture);

/* The reverse, by the name's ending. A PNG is grey for one channel, and has 16 bits if the format
 * has more than 8. It saturates values that it cannot hold. */
foil_status foil_texture_save(foil_texture *texture, int64_t level, const char *path);

FOIL_END_DECLS

#endif
