/* A dispatch's textures in the log. Each is a view of an original, whose pixels lie in one of the
 * dispatch's buffers. */
#ifndef FOIL_TRACE_TEXTURES_H
#define FOIL_TRACE_TEXTURES_H

#include "core/backend.h"
#include "trace/format/layout.h"

typedef struct {
    size_t buffer;
    const json_t *original_json; /* equal for views of one texture in one buffer */
    foil_texture_desc original;  /* with its offset and rows, but no buffer */
    foil_texture_view_desc view;
    backend_texture original_plan, plan; /* only `info`, `format` and `levels` are set */
    foil_data_type channel, pixel;
    uint64_t resource_id; /* as the recorded buffers hold it */
    bool is_declared;
} trace_texture;

json_t *texture_to_json(const backend_texture *texture, size_t buffer, bool is_declared);

/* `buffers` is the dispatch's checked list. Fails with just the cause. */
foil_status texture_from_json(const json_t *json, const json_t *buffers, trace_texture *self);

/* It borrows from the texture. */
layout texture_layout(const trace_texture *self);

/* Such as "texture2d of 64x64 rgba8unorm". */
void texture_say(const backend_texture *plan, text_buffer *out);

/* How a resource id is spelled in the log. */
enum { RESOURCE_ID_TEXT_SIZE = 24 };
const char *resource_id_text(uint64_t id, char text[RESOURCE_ID_TEXT_SIZE]);

#endif
