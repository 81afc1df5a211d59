/* Blocks, by clang's "Block Implementation Specification". A block starts on the stack, or in
 * static data if it captures nothing. Copying moves it, and its __block variables, to the heap,
 * where each has a reference count. */
#include "emulator/framework/objc/block.h"

#include "emulator/framework/objc/class.h"

#include <stdlib.h>

/* What _Block_object_assign is given. A __block variable's own helpers give other kinds, since
 * without ARC such a variable does not own its object. */
enum { KIND_OBJECT = 3, KIND_BLOCK = 7, KIND_VARIABLE = 8, KIND_WEAK = 16 };

struct block_descriptor {
    uint64_t reserved, size;
    void (*copy)(block *copy, const block *source); /* these two with BLOCK_HAS_HELPERS */
    void (*dispose)(const block *);
};

typedef struct block_variable {
    atomic_intptr_t references; /* on the heap; the compiler leaves this field 0 */
    struct block_variable *forwarding;
    int flags, size;
    void (*move)(struct block_variable *copy,
                 struct block_variable *source); /* BLOCK_HAS_HELPERS */
    void (*dispose)(struct block_variable *);
} block_variable;

/* The compiler stores the address of one of these as a block's class. */
void *_NSConcreteStackBlock[32], *_NSConcreteGlobalBlock[32];

static void *copy_with_zone(RECEIVER(block), IGNORED void *zone) {
    return _Block_copy(self);
}

static class_spec block_class = {.name = "NSBlock", .is_static = true};
static class_spec stack_block_class = {.name = "__NSStackBlock__",
                                       .super = &block_class,
                                       .is_static = true,
                                       .storage = _NSConcreteStackBlock};
static class_spec global_block_class = {.name = "__NSGlobalBlock__",
                                        .super = &block_class,
                                        .is_static = true,
                                        .storage = _NSConcreteGlobalBlock};
static class_spec heap_block_class = {
    .name = "__NSMallocBlock__", .super = &block_class, .is_static = true};

__attribute__((constructor(102))) static void register_block_classes(void) {
    class_define(class_register(&block_class), SELECTOR("copyWithZone:"), (IMP)copy_with_zone,
                 "@@:^v");
    (void)class_register(&stack_block_class);
    (void)class_register(&global_block_class);
    class_register(&heap_block_class)->state->counting = COUNTED_AS_BLOCK;
}

void *_Block_copy(const void *pointer) {
    block *source = (block *)pointer;
    if (source == NULL || (source->flags & BLOCK_IS_GLOBAL) != 0)
        return source;
    if ((source->flags & BLOCK_IS_ON_HEAP) != 0) {
        atomic_fetch_add_explicit(&source->references, 1, memory_order_relaxed);
        return source;
    }
    block *copy = duplicate(source, source->descriptor->size);
    copy->isa = heap_block_class.registered;
    copy->flags |= BLOCK_IS_ON_HEAP;
    atomic_init(&copy->references, 1);
    if ((source->flags & BLOCK_HAS_HELPERS) != 0)
        source->descriptor->copy(copy, source);
    return copy;
}

void _Block_release(const void *pointer) {
    block *self = (block *)pointer;
    if (self == NULL || (self->flags & BLOCK_IS_ON_HEAP) == 0 || --self->references != 0)
        return;
    weak_references_clear(self);
    if ((self->flags & BLOCK_HAS_HELPERS) != 0)
        self->descriptor->dispose(self);
    objc_removeAssociatedObjects((id)self);
    free(self);
}

bool block_try_retain(const void *heap_block) {
    atomic_int *count = &((block *)heap_block)->references;
    int seen = *count;
    while (seen > 0 && !atomic_compare_exchange_weak(count, &seen, seen + 1))
        continue;
    return seen > 0;
}

/* The frame that declared the variable holds one reference to the heap's copy. */
static block_variable *share_variable(block_variable *source) {
    if ((source->forwarding->flags & BLOCK_IS_ON_HEAP) != 0) {
        source->forwarding->references++;
        return source->forwarding;
    }
    block_variable *copy = duplicate(source, (size_t)source->size);
    atomic_init(&copy->references, 2);
    copy->flags |= BLOCK_IS_ON_HEAP;
    copy->forwarding = source->forwarding = copy;
    if ((source->flags & BLOCK_HAS_HELPERS) != 0)
        source->move(copy, source);
    return copy;
}

static void release_variable(block_variable *variable) {
    if ((variable->flags & BLOCK_IS_ON_HEAP) == 0 || --variable->references != 0)
        return;
    if ((variable->flags & BLOCK_HAS_HELPERS) != 0)
        variable->dispose(variable);
    free(variable);
}

void _Block_object_assign(void *destination, const void *source, int kind) {
    const void **field = destination;
    switch (kind & ~KIND_WEAK) {
    case KIND_OBJECT: *field = object_retain(source); break;
    case KIND_BLOCK: *field = _Block_copy(source); break;
    case KIND_VARIABLE: *field = share_variable((block_variable *)source); break;
    default: *field = source;
    }
}

void _Block_object_dispose(const void *object, int kind) {
    switch (kind & ~KIND_WEAK) {
    case KIND_OBJECT: object_release(object); break;
    case KIND_BLOCK: _Block_release(object); break;
    case KIND_VARIABLE: release_variable(((const block_variable *)object)->forwarding); break;
    }
}

kept_block *block_keep(const block *source) {
    kept_block *kept = object_new(&kept_block_class);
    kept->copy = _Block_copy(source);
    return kept;
}

void block_call(const block *source) {
    ((void (*)(const block *))source->invoke)(source);
}

static void destroy_kept(void *object) {
    _Block_release(((kept_block *)object)->copy);
}

class_spec kept_block_class = {
    .name = "KeptBlock",
    .is_protocol = true,
    .size = sizeof(kept_block),
    .destroy = destroy_kept,
};
