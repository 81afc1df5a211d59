/* State that the layers above core keep for each device. */
#include "core/extension.h"

#include "core/objects/objects.h"

#include <stdlib.h>

static void *find_extension(const foil_device *device, const core_extension *extension) {
    core_extension_state *each = device->extensions;
    while (each && each->key != extension)
        each = each->next;
    return each;
}

foil_status core_device_extension(foil_device *device, const core_extension *extension,
                                  void **state) {
    *state = NULL;
    TRY(core_device_check(device, "an array operation"));
    core_extension_state *found = find_extension(device, extension);
    if (found) {
        *state = found->state;
        return FOIL_OK;
    }
    foil_status status = FOIL_OK;
    pthread_mutex_lock(&device->extension_lock);
    found = find_extension(device, extension);
    if (!found) {
        found = calloc(1, sizeof *found);
        status = found ? extension->create(device, &found->state) : core_out_of_memory();
        if (status == FOIL_OK) {
            found->key = extension;
            found->next = device->extensions;
            device->extensions = found;
        }
    }
    pthread_mutex_unlock(&device->extension_lock);
    if (status == FOIL_OK)
        *state = found->state;
    else
        free(found);
    return status;
}

intptr_t core_host_address(const foil_buffer *buffer) {
    return foil_buffer_storage(buffer) == FOIL_STORAGE_SHARED ? (intptr_t)buffer->base.host : 0;
}

foil_status core_default_storage(foil_device *device, foil_storage *storage) {
    core_settings settings;
    const foil_status status = core_settings_get(device, &settings);
    *storage = settings.storage;
    return status;
}
