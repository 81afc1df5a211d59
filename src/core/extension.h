/* What the layers above core, such as arrays, may use beyond the public API. */
#ifndef FOIL_CORE_EXTENSION_H
#define FOIL_CORE_EXTENSION_H

#include "core/error.h"

#include <foil/buffer.h>

/* State that a layer keeps for each device. The struct's address is its key. */
typedef struct {
    foil_status (*create)(foil_device *device, void **state);
    void (*destroy)(void *state); /* in foil_device_close, once the queues are idle */
} core_extension;

/* Finds the state, making it on first use. */
foil_status core_device_extension(foil_device *device, const core_extension *extension,
                                  void **state);

/* Keeps a device's memory valid past foil_device_close, as buffers and pipelines do. */
foil_device *core_device_retain(foil_device *device);
void core_device_release(foil_device *device);

/* Where a shared buffer is in the host's memory, or 0. It gives no leave to touch the bytes. */
intptr_t core_host_address(const foil_buffer *buffer);

/* What FOIL_STORAGE_DEFAULT means now. */
foil_status core_default_storage(foil_device *device, foil_storage *storage);

#endif
