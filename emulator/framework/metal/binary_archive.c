/* MTLBinaryArchive. Foil's own cache already keeps every pipeline that has been compiled, so adding
 * one compiles it, and an archive's file is only a token that a later run can open. */
#include "emulator/framework/metal/programs.h"
#include "support/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define TOKEN "An MTLBinaryArchive from Foil. The pipelines are in Foil's cache.\n"

EXPORT_STRING(MTLBinaryArchiveDomain, "MTLBinaryArchiveDomain");

typedef struct mtl_archive_descriptor {
    ns_object base;
    ns_url *url;
} mtl_archive_descriptor;

class_spec mtl_archive_class = {
    .name = "MTLBinaryArchive",
    .super = &mtl_object_class,
    .is_protocol = true,
    .size = sizeof(mtl_object),
};

class_spec mtl_archive_descriptor_class = {
    .name = "MTLBinaryArchiveDescriptor",
    .is_mutable = true,
    .size = sizeof(mtl_archive_descriptor),
};

static ns_error *check_file(const char *path) {
    char *text = file_read_at_most(path, sizeof TOKEN, NULL);
    const char *cause = text == NULL && errno != EFBIG ? strerror(errno) : "Foil did not write it";
    const bool is_ours = text != NULL && strcmp(text, TOKEN) == 0;
    free(text);
    return is_ours ? NULL
                   : error_new(MTLBinaryArchiveDomain, MTLBinaryArchiveErrorInvalidFile,
                               "cannot open the archive %s: %s", path, cause);
}

static mtl_object *new_archive(RECEIVER(mtl_device), const mtl_archive_descriptor *descriptor,
                               ns_error **error) {
    const ns_url *url = descriptor->url;
    return give_error(url != NULL ? check_file(string_utf8(url->path)) : NULL, error)
               ? mtl_object_new(&mtl_archive_class, self)
               : NULL;
}

static bool add_pipeline(RECEIVER(mtl_object), const mtl_pipeline_descriptor *descriptor,
                         ns_error **error) {
    mtl_pipeline *pipeline =
        pipeline_new(self->device, cmd, descriptor, MTLPipelineOptionNone, NULL, error);
    object_release(pipeline);
    return pipeline != NULL;
}

static bool serialize(RECEIVER(mtl_object), const ns_url *url, ns_error **error) {
    const char *path = string_utf8(url->path);
    return give_error(file_write_atomic(path, TOKEN, strlen(TOKEN))
                          ? NULL
                          : error_new(MTLBinaryArchiveDomain, MTLBinaryArchiveErrorInvalidFile,
                                      "cannot write %s: %s", path, strerror(errno)),
                      error);
}

#include "methods/metal/binary_archive.inc"
