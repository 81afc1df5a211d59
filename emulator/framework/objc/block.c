#include "emulator/framework/objc/block.h"

#include <Block.h>

kept_block *block_keep(const block *source) {
    kept_block *kept = object_new(&kept_block_class);
    kept->copy = _Block_copy(source);
    return kept;
}

void block_call(const block *source) {
    ((void (*)(const block *))source->invoke)(source);
}

static void destroy(void *object) {
    _Block_release(((kept_block *)object)->copy);
}

class_spec kept_block_class = {
    .name = "NSBlock",
    .is_protocol = true,
    .size = sizeof(kept_block),
    .destroy = destroy,
};
