/* dispatch_data_t, which newLibraryWithData takes. */
#include "emulator/framework/dispatch/dispatch.h"

#include <stdlib.h>

void dispatch_retain(void *object) {
    object_retain(object);
}

void dispatch_release(void *object) {
    object_release(object);
}

/* The bytes are always copied, so the caller's are finished with at once. */
dispatch_data *dispatch_data_create(const void *bytes, size_t size, IGNORED void *queue,
                                    const block *destructor) {
    dispatch_data *data = object_new(&dispatch_data_class);
    data->size = bytes != NULL ? size : 0;
    data->bytes = duplicate(bytes, data->size);
    if (destructor != NULL)
        block_call(destructor);
    return data;
}

size_t dispatch_data_get_size(const dispatch_data *data) {
    return data->size;
}

static void destroy(void *object) {
    free(((dispatch_data *)object)->bytes);
}

class_spec dispatch_data_class = {
    .name = "dispatch_data_t",
    .is_protocol = true,
    .size = sizeof(dispatch_data),
    .destroy = destroy,
};
