/* From source to pipeline: libraries, functions, pipeline states and their reflection. */
#ifndef FOIL_FRAMEWORK_PROGRAMS_H
#define FOIL_FRAMEWORK_PROGRAMS_H

#include "emulator/framework/metal/metal.h"

enum {
    MTL_LIBRARY_UNSUPPORTED = 1,
    MTL_LIBRARY_INTERNAL = 2,
    MTL_LIBRARY_COMPILE_FAILURE = 3,
    MTL_LIBRARY_COMPILE_WARNING = 4,
    MTL_LIBRARY_FUNCTION_NOT_FOUND = 5,
    MTL_LIBRARY_FILE_NOT_FOUND = 6,
};

/* Compiling, now or in the background */

/* The inputs are borrowed for a compilation that runs at once, and copied for one that does not. */
typedef struct compilation_inputs {
    void *receiver;
    const void *subject;  /* the source, the function's descriptor, or the pipeline's */
    const void *settings; /* compile options, or NULL */
    bool wants_reflection;
} compilation_inputs;

/* Each is owned or NULL. A library that compiles with warnings has both a result and an error. */
typedef struct compilation_outputs {
    void *result;
    void *reflection;
    ns_error *error;
} compilation_outputs;

typedef compilation_outputs compile_function(const compilation_inputs *inputs);

/* Whether a completion handler takes the reflection between the result and the error. */
typedef enum { HANDLER_PLAIN, HANDLER_WITH_REFLECTION } handler_shape;

extern class_spec compilation_class;

void compile_later(compile_function *compile, const compilation_inputs *inputs,
                   const block *handler, handler_shape shape);
/* Fills a method's out-parameters, which may be NULL, and gives its result. */
void *compilation_hand_over(compilation_outputs outputs, void **reflection, ns_error **error);
/* Outputs that hold Foil's latest error. */
compilation_outputs compilation_failure(foil_status status);

/* Libraries */

typedef struct mtl_library {
    mtl_object object;
    foil_library *code;
} mtl_library;

typedef struct mtl_compile_options mtl_compile_options;

extern class_spec mtl_library_class, mtl_compile_options_class;
extern const method_spec device_library_methods[];

/* Compiles as Metal's run-time compiler does: `desc` gives the source and options, and no local
 * file can be included. */
foil_status compile_source(const mtl_device *device, foil_library_desc desc, foil_library **code);
/* The same with the settings of `options`, which may be NULL. */
foil_status compile_with_options(const mtl_device *device, const ns_string *source,
                                 const mtl_compile_options *options, foil_library **code);

/* The compiler service's replies must look like Apple's libraries at both ends. Between these is a
 * library file of Foil's. */
#define SERVICE_LIBRARY_HEAD "MTLB, as made by Foil\n"
#define SERVICE_LIBRARY_TAIL "ENDT"

void *MTLCodeGenServiceCreate(const char *client);
void MTLCodeGenServiceDestroy(void *service);
void MTLCodeGenServiceBuildRequest(void *service, void *unused, int type, const void *request,
                                   size_t size, const block *reply);

/* Functions */

typedef struct mtl_constant_values {
    ns_object base;
    ns_array *entries;
} mtl_constant_values;

extern class_spec mtl_constant_values_class, mtl_constant_value_class;

/* Pairs the values with a library's constants, in a list for free() that borrows from both. A
 * value of the wrong type gives an error. */
ns_error *constant_values_match(const mtl_constant_values *values, const foil_library_info *library,
                                foil_constant **constants, int64_t *count);

typedef struct mtl_function {
    mtl_object object;
    mtl_library *library;
    const char *kernel; /* the library's string */
    ns_string *name;    /* the kernel's, unless it was specialised under another */
    mtl_constant_values *values;
    foil_constant *constants;
    int64_t constant_count;
} mtl_function;

extern class_spec mtl_function_class, mtl_function_descriptor_class, mtl_function_constant_class;
extern const method_spec library_function_methods[];

/* Pipelines */

typedef struct mtl_pipeline {
    mtl_object object;
    foil_pipeline *code;
    const foil_pipeline_info *info;
    bool needs_whole_simd_groups, supports_indirect_command_buffers;
} mtl_pipeline;

extern class_spec mtl_pipeline_class, mtl_pipeline_descriptor_class,
    mtl_pipeline_buffer_descriptor_class, mtl_pipeline_buffer_descriptors_class;
extern const method_spec device_pipeline_methods[];

/* Reflection */

extern class_spec mtl_reflection_class, mtl_binding_class, mtl_type_class, mtl_member_class;

void *reflection_new(const foil_pipeline_info *pipeline);

enum { MTL_TYPE_NONE = 0, MTL_TYPE_STRUCT = 1, MTL_TYPE_ARRAY = 2, MTL_TYPE_POINTER = 60 };

/* The MTLDataType of a scalar or vector, of any type, and the reverse of the first. */
uint64_t data_type_of_vector(foil_scalar scalar, int64_t components);
uint64_t data_type_of(const foil_data_type *type);
bool data_type_as_vector(uint64_t data_type, foil_scalar *scalar, int *components);

#endif
