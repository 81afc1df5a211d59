#include "emulator/framework/metal/misuse.h"

#include "emulator/framework/metal/commands.h"
#include "support/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_MESSAGE = 1024 };

static bool is_set(const char *variable) {
    const char *value = getenv(variable);
    return value != NULL && value[0] != '\0' && strcmp(value, "0") != 0;
}

static void print_banner(void) {
    struct timespec now;
    struct tm local;
    char date[32];
    clock_gettime(CLOCK_REALTIME, &now);
    (void)strftime(date, sizeof date, "%F %T", localtime_r(&now.tv_sec, &local));
    (void)fprintf(stderr, "%s.%03ld %s[%d:%d] Metal API Validation Enabled\n", date,
                  now.tv_nsec / 1000000, program_invocation_short_name, getpid(), gettid());
}

static bool is_layer_on(void) {
    return is_set("MTL_DEBUG_LAYER") || is_set("METAL_DEVICE_WRAPPER_TYPE");
}

void validation_start(void) {
    if (is_layer_on())
        print_banner();
}

static bool layer_aborts(void) {
    const char *mode = getenv("MTL_DEBUG_LAYER_ERROR_MODE");
    return is_layer_on() && (mode == NULL || !(text_equal_any_case(mode, "ignore") ||
                                               text_equal_any_case(mode, "nslog")));
}

__attribute__((format(printf, 3, 0))) static foil_status
report(call_site site, bool is_warning, const char *format, va_list arguments) {
    char rule[LONGEST_MESSAGE / 2];
    char message[LONGEST_MESSAGE];
    (void)vsnprintf(rule, sizeof rule, format, arguments);
    const char *selector = sel_getName(site.selector);
    if (layer_aborts()) {
        const char *kernel = site.pipeline ? foil_pipeline_get_info(site.pipeline)->kernel : "";
        fatal("-[%s %s]: failed assertion `%s%s%s'", site.receiver, selector, kernel,
              site.pipeline ? ": " : "", rule);
    }
    foil_device *gpu = MTLCreateSystemDefaultDevice()->gpu;
    if (is_warning && !(foil_device_checks(gpu) & FOIL_CHECK_API_MISUSE))
        return FOIL_OK;
    (void)snprintf(message, sizeof message, "-[%s %s]: %s", site.receiver, selector, rule);
    return foil_device_add_report(
        gpu, site.pipeline,
        &(foil_report){.kind = FOIL_CHECK_API_MISUSE,
                       .is_warning = is_warning,
                       .message = message,
                       .note = is_warning ? "Metal goes on, unless MTL_DEBUG_LAYER=1 is set"
                                          : "the command is left out"});
}

void misuse_warn(call_site site, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)report(site, true, format, arguments);
    va_end(arguments);
}

void misuse_fail(mtl_command_buffer *commands, call_site site, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (report(site, false, format, arguments) != FOIL_OK)
        command_buffer_fail(commands, FOIL_ERROR_INVALID, foil_last_error());
    va_end(arguments);
}
