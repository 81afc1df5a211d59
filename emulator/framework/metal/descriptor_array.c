/* The subscripted arrays inside descriptors. */
#include "emulator/framework/metal/metal.h"

void *descriptor_array_get(RECEIVER(descriptor_array), uint64_t index, const class_spec *kind,
                           int count) {
    REQUIRE(index < (uint64_t)count, "index (%" PRIu64 ") must be less than %d", index, count);
    if (self->slots[index] == NULL)
        self->slots[index] = object_new(kind);
    return self->slots[index];
}

void descriptor_array_set(RECEIVER(descriptor_array), const void *item, uint64_t index, int count) {
    REQUIRE(index < (uint64_t)count, "index (%" PRIu64 ") must be less than %d", index, count);
    void *previous = self->slots[index];
    self->slots[index] = object_clone(item);
    object_release(previous);
}

void descriptor_array_finish_copy(void *array) {
    descriptor_array *copy = array;
    for (int i = 0; i < SLOT_COUNT; i++)
        copy->slots[i] = object_clone(copy->slots[i]);
}

void descriptor_array_destroy(void *array) {
    for (int i = 0; i < SLOT_COUNT; i++)
        object_release(((descriptor_array *)array)->slots[i]);
}
