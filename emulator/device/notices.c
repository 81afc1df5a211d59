/* What the emulator says on standard error, apart from reports. */
#include "emulator/device/emulator.h"

#include "support/text.h"

#include <stdio.h>
#include <stdlib.h>

void emulator_say(const char *format, ...) {
    text_buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&line, format, arguments);
    va_end(arguments);
    if (!line.failed)
        fprintf(stderr, "foil: %s\n", text_string(&line));
    text_free(&line);
}

void emulator_go_without_pocl(emulator_device *device) {
    static atomic_flag has_said = ATOMIC_FLAG_INIT;
    device->lacks_pocl = true;
    if (!atomic_flag_test_and_set(&has_said))
        emulator_say("kernels are interpreted, which is slow for long ones: %s", foil_last_error());
}

/* The loader may look in places that pocl_find_driver does not, so PoCL itself has the last word.
 */
void emulator_notice_missing_pocl(emulator_device *device) {
    if (device->pocl.library[0] || atomic_exchange(&device->has_asked_pocl, true))
        return;
    char *version = NULL;
    const foil_status status = pocl_ask_version(&version);
    if (status == FOIL_ERROR_UNAVAILABLE || status == FOIL_ERROR_DEVICE)
        emulator_go_without_pocl(device);
    free(version);
}
