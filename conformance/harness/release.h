/* Releases in the form that test_defer takes. */
#ifndef FOIL_HARNESS_RELEASE_H
#define FOIL_HARNESS_RELEASE_H

#include <foil/foil.h>

static inline void test_release_buffer(void *buffer) {
    foil_buffer_release(buffer);
}

static inline void test_release_library(void *library) {
    foil_library_release(library);
}

static inline void test_release_pipeline(void *pipeline) {
    foil_pipeline_release(pipeline);
}

#endif
