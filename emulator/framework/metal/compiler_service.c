/* The entry points of Apple's private MTLCompiler, through which tinygrad compiles its kernels.
 *
 * A request is two 64-bit sizes, then the source and the command line, each ending in a NUL. A
 * reply has a header that gives its own size, then a library for newLibraryWithData. */
#include "emulator/framework/metal/programs.h"

#include <stdlib.h>
#include <string.h>

enum { REQUEST_COMPILE = 13, REPLY_FAILURE = 1 };

typedef struct {
    uint64_t source_size, arguments_size;
} request_header;

typedef struct {
    uint64_t unused;
    uint32_t header_size, warnings_size;
} reply_header;

void *MTLCodeGenServiceCreate(IGNORED const char *client) {
    return MTLCreateSystemDefaultDevice();
}

void MTLCodeGenServiceDestroy(void *service) {
    object_release(service);
}

static void send_reply(const block *reply, const void *data, size_t size, const char *error) {
    BLOCK_FUNCTION(reply, int32_t, const void *, size_t, const char *)
    (reply, error != NULL ? REPLY_FAILURE : 0, data, size, error);
}

static void send_library(const block *reply, const void *file, size_t file_size) {
    const reply_header header = {.header_size = sizeof header};
    const size_t head = strlen(SERVICE_LIBRARY_HEAD);
    const size_t tail = strlen(SERVICE_LIBRARY_TAIL);
    const size_t size = sizeof header + head + file_size + tail;
    char *data = allocate(size, 1);
    char *end = mempcpy(data, &header, sizeof header);
    end = mempcpy(end, SERVICE_LIBRARY_HEAD, head);
    end = mempcpy(end, file, file_size);
    (void)mempcpy(end, SERVICE_LIBRARY_TAIL, tail);
    send_reply(reply, data, size, NULL);
    free(data);
}

/* The other arguments that clients pass are about Apple's driver and caches. */
static void apply_arguments(const char *arguments, foil_library_desc *desc) {
    if (strstr(arguments, "-fno-fast-math") != NULL) {
        desc->math_mode = FOIL_MATH_SAFE;
        desc->math_functions = FOIL_FUNCTIONS_PRECISE;
    }
    const char *standard = strstr(arguments, "-std=");
    const char *digits = standard != NULL ? strpbrk(standard, "0123456789") : NULL;
    if (digits != NULL && digits[1] == '.' && digits[2] != '\0')
        desc->language_version = FOIL_MSL(digits[0] - '0', digits[2] - '0');
}

static bool parse_request(const char *request, size_t size, foil_library_desc *desc) {
    request_header header;
    if (request == NULL || size < sizeof header)
        return false;
    memcpy(&header, request, sizeof header);
    const size_t body = size - sizeof header;
    if (header.source_size == 0 || header.source_size >= body ||
        header.arguments_size != body - header.source_size) {
        return false;
    }
    desc->source = request + sizeof header;
    if (desc->source[header.source_size - 1] != '\0' || request[size - 1] != '\0')
        return false;
    apply_arguments(desc->source + header.source_size, desc);
    return true;
}

/* tinygrad's `reply` is a block in its function pointer only, so it is called and never copied. */
void MTLCodeGenServiceBuildRequest(void *service, IGNORED void *unused, int type,
                                   const void *request, size_t size, const block *reply) {
    foil_library_desc desc = {0};
    if (service == NULL) {
        send_reply(reply, NULL, 0, "there is no Metal device");
        return;
    }
    if (type != REQUEST_COMPILE || !parse_request(request, size, &desc)) {
        send_reply(reply, NULL, 0, "Foil's compiler service does not understand this request");
        return;
    }
    foil_library *code = NULL;
    void *file = NULL;
    int64_t file_size = 0;
    if (compile_source(service, desc, &code) == FOIL_OK &&
        foil_library_serialize(code, &file, &file_size) == FOIL_OK) {
        send_library(reply, file, (size_t)file_size);
    } else {
        send_reply(reply, NULL, 0, foil_last_error());
    }
    foil_free(file);
    foil_library_release(code);
}
