/* MTLCommandEncoder: what compute and blit encoders share. */
#include "emulator/framework/metal/commands.h"

void *encoder_open(RECEIVER(mtl_command_buffer), const class_spec *spec) {
    require_encodable(self, cmd);
    self->has_open_encoder = true;
    mtl_encoder *encoder = mtl_object_new(spec, self->object.device);
    encoder->commands = object_retain(self);
    encoder->updated_fences = array_new();
    return object_autorelease(encoder);
}

static void end_encoding(RECEIVER(mtl_encoder)) {
    REQUIRE_OPEN();
    self->has_ended = true;
    self->commands->has_open_encoder = false;
}

static void destroy(void *object) {
    mtl_encoder *self = object;
    if (!self->has_ended)
        fatal("an %s was released without endEncoding", class_name_of(self));
    object_release(self->updated_fences);
    object_release(self->commands);
}

/* Passes run one after another, and Foil orders work on a buffer across queues, so a fence is
 * always satisfied. The one way to misuse it that can be seen is a pass that waits for itself. */
static void update_fence(RECEIVER(mtl_encoder), const mtl_object *fence) {
    REQUIRE_OPEN();
    REQUIRE_KIND(fence, mtl_fence_class);
    array_include(self->updated_fences, fence);
}

static void wait_for_fence(RECEIVER(mtl_encoder), const mtl_object *fence) {
    REQUIRE_OPEN();
    REQUIRE_KIND(fence, mtl_fence_class);
    REQUIRE(array_find(self->updated_fences, fence) == self->updated_fences->count,
            "waiting for a fence after updating it in the same pass can deadlock the GPU");
}

static void insert_signpost(RECEIVER(mtl_encoder), const ns_string *name) {
    REQUIRE_OPEN();
    REQUIRE_KIND(name, ns_string_class);
}

static void push_debug_group(RECEIVER(mtl_encoder), const ns_string *name) {
    insert_signpost(self, cmd, name);
    self->debug_depth++;
}

static void pop_debug_group(RECEIVER(mtl_encoder)) {
    REQUIRE_OPEN();
    REQUIRE(self->debug_depth > 0, "no debug group is open");
    self->debug_depth--;
}

class_spec mtl_encoder_class = {
    .name = "MTLCommandEncoder",
    .super = &mtl_object_class,
    .is_protocol = true,
    .size = sizeof(mtl_encoder),
    .destroy = destroy,
    .methods =
        (const method_spec[]){
            METHOD("endEncoding", "v@:", end_encoding),
            METHOD("updateFence:", "v@:@", update_fence),
            METHOD("waitForFence:", "v@:@", wait_for_fence),
            METHOD("insertDebugSignpost:", "v@:@", insert_signpost),
            METHOD("pushDebugGroup:", "v@:@", push_debug_group),
            METHOD("popDebugGroup", "v@:", pop_debug_group),
            {0},
        },
};
