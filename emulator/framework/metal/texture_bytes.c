/* getBytes: and replaceRegion:. As in Metal, they touch the texture's memory at once, and wait for
 * no command buffer. */
#include "emulator/framework/metal/textures.h"

#include <string.h>

typedef struct {
    char *start;
    uint64_t row, image; /* from one to the next */
} pixels;

static bool fits(uint64_t origin, uint64_t size, int64_t limit) {
    return origin <= (uint64_t)limit && size <= (uint64_t)limit - origin;
}

/* The start of a slice. Levels follow each other, and so do the slices of a level. */
static pixels locate(const mtl_texture *self, uint64_t level, uint64_t slice, uint64_t pixel) {
    const foil_texture_info *info = self->info;
    const foil_texture *root = info->parent != NULL ? info->parent : self->image->texture;
    char *start = (char *)foil_buffer_contents(self->resource.storage->memory) + info->offset;
    for (int64_t i = 0;; i++) {
        const foil_region whole = foil_texture_level(root, i);
        const uint64_t row =
            info->bytes_per_row ? (uint64_t)info->bytes_per_row : (uint64_t)whole.width * pixel;
        const uint64_t image = row * (uint64_t)whole.height;
        if (i == info->first_level + (int64_t)level)
            return (pixels){start + ((uint64_t)info->first_slice + slice) * image, row, image};
        start += image * (uint64_t)whole.depth;
    }
}

static bool can_reach(RECEIVER(const mtl_texture), MTLRegion region, uint64_t level,
                      uint64_t slice) {
    const foil_texture_info *info = self->info;
    const foil_region whole = foil_texture_level(self->image->texture, signed_length(level));
    const int64_t depth = whole.depth / info->slices;
    const MTLOrigin at = region.origin;
    const MTLSize size = region.size;
    return EXPECT(foil_buffer_storage(self->resource.storage->memory) == FOIL_STORAGE_SHARED &&
                      self->resource.modes.storage < MTLStorageModePrivate,
                  "the host cannot reach a private texture; use a blit encoder") &&
           EXPECT(info->samples == 1, "the host cannot reach a multisample texture") &&
           EXPECT(whole.width > 0, "mipmapLevel (%" PRIu64 ") must be less than %" PRId64, level,
                  info->levels) &&
           EXPECT(slice < (uint64_t)info->slices, "slice (%" PRIu64 ") must be less than %" PRId64,
                  slice, info->slices) &&
           EXPECT(size.width > 0 && size.height > 0 && size.depth > 0,
                  "the region must not be empty") &&
           EXPECT(fits(at.x, size.width, whole.width) && fits(at.y, size.height, whole.height) &&
                      fits(at.z, size.depth, depth),
                  "the region of %" PRIu64 "x%" PRIu64 "x%" PRIu64 " at (%" PRIu64 ", %" PRIu64
                  ", %" PRIu64 ") must lie within the level's %" PRId64 "x%" PRId64 "x%" PRId64,
                  size.width, size.height, size.depth, at.x, at.y, at.z, whole.width, whole.height,
                  depth);
}

static void transfer(RECEIVER(const mtl_texture), MTLRegion region, uint64_t level, uint64_t slice,
                     pixels host, bool writes) {
    REQUIRE(host.start != NULL, "the bytes must not be NULL");
    const uint64_t pixel = (uint64_t)foil_format_get_info(self->info->format)->size;
    const uint64_t length = region.size.width * pixel;
    if (!can_reach(self, cmd, region, level, slice))
        return;
    const bool is_one_row = region.size.height == 1 && region.size.depth == 1;
    if (!EXPECT(host.row >= length || (is_one_row && host.row == 0),
                "bytesPerRow (%" PRIu64 ") must be at least the row's %" PRIu64, host.row,
                length) &&
        !is_one_row)
        return;
    if (!EXPECT(region.size.depth == 1 || host.image / region.size.height >= host.row,
                "bytesPerImage (%" PRIu64 ") must be at least the image's %" PRIu64, host.image,
                host.row * region.size.height))
        host.image = host.row * region.size.height;
    (void)EXPECT(host.row % pixel == 0,
                 "bytesPerRow (%" PRIu64 ") must be a multiple of the pixel's %" PRIu64, host.row,
                 pixel);
    const pixels own = locate(self, level, slice, pixel);
    for (uint64_t z = 0; z < region.size.depth; z++) {
        for (uint64_t y = 0; y < region.size.height; y++) {
            char *inside = own.start + (region.origin.z + z) * own.image +
                           (region.origin.y + y) * own.row + region.origin.x * pixel;
            char *outside = host.start + z * host.image + y * host.row;
            memmove(writes ? inside : outside, writes ? outside : inside, length);
        }
    }
}

static void get_bytes(RECEIVER(const mtl_texture), void *bytes, uint64_t row, uint64_t image,
                      MTLRegion region, uint64_t level, uint64_t slice) {
    transfer(self, cmd, region, level, slice, (pixels){bytes, row, image}, false);
}

static void get_image(RECEIVER(const mtl_texture), void *bytes, uint64_t row, MTLRegion region,
                      uint64_t level) {
    get_bytes(self, cmd, bytes, row, 0, region, level, 0);
}

static void replace_bytes(RECEIVER(const mtl_texture), MTLRegion region, uint64_t level,
                          uint64_t slice, const void *bytes, uint64_t row, uint64_t image) {
    transfer(self, cmd, region, level, slice, (pixels){(char *)bytes, row, image}, true);
}

static void replace_image(RECEIVER(const mtl_texture), MTLRegion region, uint64_t level,
                          const void *bytes, uint64_t row) {
    replace_bytes(self, cmd, region, level, 0, bytes, row, 0);
}

#include "methods/metal/texture_bytes.inc"
