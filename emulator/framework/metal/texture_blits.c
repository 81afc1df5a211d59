/* The part of MTLBlitCommandEncoder that is for textures. Foil's own calls check regions and
 * pitches once the command is submitted, and a refusal is blamed on the encoder's method. */
#include "emulator/framework/metal/commands.h"
#include "support/pixel.h"

typedef enum { BETWEEN_TEXTURES, FROM_BUFFER, TO_BUFFER, MIPMAPS } blit_kind;

struct texture_blit {
    blit_kind kind;
    call_site site;
    foil_texture *texture;
    foil_transfer_desc desc;
    foil_texture *source; /* of a copy between textures */
    foil_region source_region;
    foil_buffer *buffer;
    int64_t offset;
};

static foil_status run(const struct texture_blit *blit, foil_queue *queue) {
    foil_transfer_desc desc = blit->desc;
    desc.queue = queue;
    switch (blit->kind) {
    case FROM_BUFFER:
        return foil_texture_copy_from_buffer(blit->texture, blit->buffer, blit->offset, &desc);
    case TO_BUFFER:
        return foil_texture_copy_to_buffer(blit->texture, blit->buffer, blit->offset, &desc);
    case MIPMAPS: return foil_texture_generate_mipmaps(blit->texture, queue);
    default:
        return foil_texture_copy(blit->texture, &desc.region, blit->source, &blit->source_region,
                                 queue);
    }
}

foil_status submit_texture_blit(const command *next) {
    const foil_status status = run(next->blit, next->owner->queue->stream);
    if (status != FOIL_ERROR_INVALID)
        return status;
    misuse_fail(next->owner, next->blit->site, "%s", last_refusal());
    return FOIL_OK;
}

static void add(RECEIVER(const mtl_encoder), struct texture_blit blit, buffer_use written,
                buffer_use read) {
    blit.site = THIS_CALL;
    written.writes = true;
    command_buffer_add(self->commands,
                       (command){.kind = COMMAND_TEXTURE_BLIT,
                                 .uses = (const buffer_use[]){written, read},
                                 .use_count = 2,
                                 .blit = command_buffer_keep(self->commands, &blit, sizeof blit)});
}

/* Foil counts slices along z. */
static bool find_region(RECEIVER(const mtl_encoder), const mtl_texture *texture, uint64_t slice,
                        uint64_t level, MTLRegion box, foil_region *region) {
    REQUIRE_OPEN();
    const bool is_3d = texture->info->type == FOIL_TEXTURE_3D;
    *region =
        (foil_region){signed_length(level),          signed_length(box.origin.x),
                      signed_length(box.origin.y),   signed_length(is_3d ? box.origin.z : slice),
                      signed_length(box.size.width), signed_length(box.size.height),
                      signed_length(box.size.depth)};
    command_buffer_use_texture(self->commands, texture);
    return EXPECT(region->width > 0 && region->height > 0 && region->depth > 0,
                  "the size must not be empty") &&
           NEED(slice < (uint64_t)texture->info->slices,
                "slice (%" PRIu64 ") must be less than %" PRId64, slice, texture->info->slices) &&
           NEED(is_3d || (box.origin.z == 0 && box.size.depth == 1),
                "origin.z (%" PRIu64 ") must be 0 and size.depth (%" PRIu64
                ") 1 unless the texture is 3-D",
                box.origin.z, box.size.depth);
}

/* A GPU copies the bits, whatever they stand for. */
static foil_texture *in_format(RECEIVER(const mtl_encoder), const mtl_texture *texture,
                               foil_format wanted) {
    const foil_format_info *own = foil_format_get_info(texture->info->format);
    const foil_format_info *other = foil_format_get_info(wanted);
    const foil_texture_view_desc desc = {.format = wanted, .lenient = true};
    foil_texture *view = NULL;
    if (own == other || foil_texture_view(texture->image->texture, &desc, &view) != FOIL_OK)
        return texture->image->texture;
    (void)EXPECT(pixel_formats_differ_at_most_in_srgb(own, other),
                 "the pixel formats (%s and %s) must be equal", own->name, other->name);
    command_buffer_adopt(self->commands, image_new(view, texture->resource.storage));
    return view;
}

static void copy_region(RECEIVER(const mtl_encoder), const mtl_texture *source,
                        uint64_t source_slice, uint64_t source_level, MTLOrigin source_origin,
                        MTLSize size, const mtl_texture *destination, uint64_t slice,
                        uint64_t level, MTLOrigin origin) {
    struct texture_blit blit = {.kind = BETWEEN_TEXTURES, .texture = destination->image->texture};
    if (!find_region(self, cmd, source, source_slice, source_level,
                     (MTLRegion){source_origin, size}, &blit.source_region) ||
        !find_region(self, cmd, destination, slice, level, (MTLRegion){origin, size},
                     &blit.desc.region))
        return;
    blit.source = in_format(self, cmd, source, destination->info->format);
    add(self, cmd, blit, image_use(destination->image), image_use(source->image));
}

static MTLSize size_of_level(const mtl_texture *texture, uint64_t level) {
    const foil_region whole = foil_texture_level(texture->image->texture, signed_length(level));
    return MTLSizeMake((uint64_t)whole.width, (uint64_t)whole.height,
                       (uint64_t)(whole.depth / texture->info->slices));
}

static bool have_same_size(MTLSize a, MTLSize b) {
    return a.width > 0 && a.width == b.width && a.height == b.height && a.depth == b.depth;
}

static void copy_slices(RECEIVER(const mtl_encoder), const mtl_texture *source,
                        uint64_t source_slice, uint64_t source_level,
                        const mtl_texture *destination, uint64_t slice, uint64_t level,
                        uint64_t slices, uint64_t levels) {
    const MTLOrigin corner = {0, 0, 0};
    if (!NEED(slices <= (uint64_t)source->info->slices,
              "sliceCount (%" PRIu64 ") must be at most %" PRId64, slices, source->info->slices))
        return;
    for (uint64_t i = 0; i < levels; i++) {
        const MTLSize size = size_of_level(source, source_level + i);
        if (!NEED(have_same_size(size, size_of_level(destination, level + i)),
                  "source level %" PRIu64 " and destination level %" PRIu64
                  " must exist and have one size",
                  source_level + i, level + i))
            return;
        for (uint64_t k = 0; k < slices; k++)
            copy_region(self, cmd, source, source_slice + k, source_level + i, corner, size,
                        destination, slice + k, level + i, corner);
    }
}

static uint64_t least(int64_t a, int64_t b) {
    return (uint64_t)(a < b ? a : b);
}

/* From the first level of either that has the size of the other's level 0. */
static void copy_whole(RECEIVER(const mtl_encoder), const mtl_texture *source,
                       const mtl_texture *destination) {
    int64_t from = 0;
    int64_t to = 0;
    while (from < source->info->levels &&
           !have_same_size(size_of_level(source, (uint64_t)from), size_of_level(destination, 0)))
        from++;
    for (; from == source->info->levels && to < destination->info->levels; to++)
        if (have_same_size(size_of_level(source, 0), size_of_level(destination, (uint64_t)to)))
            break;
    from %= source->info->levels;
    if (NEED(to < destination->info->levels,
             "one texture must have a level of the other's size, and they are %" PRId64 "x%" PRId64
             " and %" PRId64 "x%" PRId64,
             source->info->width, source->info->height, destination->info->width,
             destination->info->height))
        copy_slices(self, cmd, source, 0, (uint64_t)from, destination, 0, (uint64_t)to,
                    least(source->info->slices, destination->info->slices),
                    least(source->info->levels - from, destination->info->levels - to));
}

static struct texture_blit with_buffer(RECEIVER(const mtl_encoder), blit_kind kind,
                                       const mtl_texture *texture, const mtl_buffer *buffer,
                                       uint64_t offset, uint64_t row, uint64_t image,
                                       MTLBlitOption options) {
    REQUIRE_OPEN();
    (void)EXPECT(options == MTLBlitOptionNone,
                 "options (%#" PRIx64 ") are for depth-and-stencil and compressed formats",
                 options);
    (void)EXPECT(texture->info->samples == 1,
                 "a multisample texture cannot be copied to or from a buffer");
    command_buffer_use(self->commands, buffer);
    return (struct texture_blit){
        .kind = kind,
        .texture = texture->image->texture,
        .desc = {.bytes_per_row = signed_length(row), .bytes_per_image = signed_length(image)},
        .buffer = buffer->storage->memory,
        .offset = signed_length(offset)};
}

static void copy_from_buffer(RECEIVER(const mtl_encoder), const mtl_buffer *buffer, uint64_t offset,
                             uint64_t row, uint64_t image, MTLSize size, const mtl_texture *texture,
                             uint64_t slice, uint64_t level, MTLOrigin origin,
                             MTLBlitOption options) {
    struct texture_blit blit =
        with_buffer(self, cmd, FROM_BUFFER, texture, buffer, offset, row, image, options);
    if (find_region(self, cmd, texture, slice, level, (MTLRegion){origin, size}, &blit.desc.region))
        add(self, cmd, blit, image_use(texture->image),
            (buffer_use){buffer->storage, offset, 1, false});
}

static void copy_to_buffer(RECEIVER(const mtl_encoder), const mtl_texture *texture, uint64_t slice,
                           uint64_t level, MTLOrigin origin, MTLSize size, const mtl_buffer *buffer,
                           uint64_t offset, uint64_t row, uint64_t image, MTLBlitOption options) {
    struct texture_blit blit =
        with_buffer(self, cmd, TO_BUFFER, texture, buffer, offset, row, image, options);
    if (find_region(self, cmd, texture, slice, level, (MTLRegion){origin, size}, &blit.desc.region))
        add(self, cmd, blit, (buffer_use){buffer->storage, offset, 1, true},
            image_use(texture->image));
}

static void generate_mipmaps(RECEIVER(const mtl_encoder), const mtl_texture *texture) {
    REQUIRE_OPEN();
    command_buffer_use_texture(self->commands, texture);
    if (EXPECT(texture->info->levels > 1, "the texture's mipmapLevelCount (1) must be more than 1"))
        add(self, cmd, (struct texture_blit){.kind = MIPMAPS, .texture = texture->image->texture},
            image_use(texture->image), image_use(texture->image));
}

#include "methods/metal/texture_blits.inc"
