#include "support/file.h"
#include "tests/framework/kernels.h"
#include "tests/framework/reports.h"

#include <foil/foil.h>

enum { UNSUPPORTED = 1, COMPILE_FAILURE = 3, COMPILE_WARNING = 4, FILE_NOT_FOUND = 6 };

#define SCALED                                                                                     \
    "constant int factor [[function_constant(3)]];\n"                                              \
    "kernel void scaled(device int *x) { x[0] *= factor; }\n"

static const char *description(id error) {
    return text(SEND(error, "localizedDescription"));
}

/* What one thread of the pipeline makes of an integer. */
static int32_t apply(id pipeline, int32_t value) {
    id buffer = buffer_of(&value, sizeof value);
    id commands = new_commands();
    id encoder = encode(commands, pipeline, buffer);
    dispatch_threads(encoder, 1, 1);
    SEND(encoder, "endEncoding");
    CHECK_INT(run(commands), STATUS_COMPLETED);
    return *(int32_t *)SEND(buffer, "contents");
}

static id try_source(id device, const char *source, id options, id *error) {
    return own(SEND(device, "newLibraryWithSource:options:error:", string(source), options, error));
}

TEST(errors_and_warnings_come_as_nserrors) {
    id device = begin();
    id error = nil;
    CHECK(try_source(device, "\nkernel void k() { missing(); }", nil, &error) == nil);
    CHECK_STR(text(SEND(error, "domain")), "MTLLibraryErrorDomain");
    CHECK_INT(ASK(error, "code"), COMPILE_FAILURE);
    CHECK_CONTAINS(description(error), "program_source:2:19: error:");
    CHECK(try_source(device, "#warning mind\nkernel void k() {}", nil, &error) != nil);
    CHECK_INT(ASK(error, "code"), COMPILE_WARNING);
    CHECK_CONTAINS(description(error), "mind");
}

TEST(local_files_cannot_be_included) {
    id device = begin();
    id error = nil;
    const char *source = test_format("#include \"%s\"\n", test_write_file("local.h", "\n"));
    CHECK(try_source(device, source, nil, &error) == nil);
    CHECK_CONTAINS(description(error), "not found");
}

TEST(options_reach_the_compiler) {
    id device = begin();
    const id names[] = {string("ADD"), string("TYPE")};
    const id values[] = {SEND(objc_getClass("NSNumber"), "numberWithInt:", 1000), string("int")};
    id options = instance("MTLCompileOptions");
    SEND(options, "setPreprocessorMacros:",
         SEND(objc_getClass("NSDictionary"), "dictionaryWithObjects:forKeys:count:", values, names,
              2));
    SEND(options, "setLanguageVersion:", 3 << 16 | 1);
    id library =
        try_source(device, "kernel void k(device TYPE *x) { x[0] += ADD + __METAL_VERSION__; }",
                   options, NULL);
    REQUIRE(library);
    CHECK_INT(apply(pipeline_of(library, "k"), 1), 1311);
}

TEST(function_constants_are_listed_typed_and_copied) {
    id device = begin();
    id library = compile(SCALED);
    CHECK(SEND(library, "newFunctionWithName:", string("absent")) == nil);
    id plain = own(SEND(library, "newFunctionWithName:", string("scaled")));
    id constant =
        SEND(SEND(plain, "functionConstantsDictionary"), "objectForKey:", string("factor"));
    CHECK_INT(ASK(constant, "index"), 3);
    CHECK_INT(ASK(constant, "type"), TYPE_INT);

    const char *specialize = "newFunctionWithName:constantValues:error:";
    id values = instance("MTLFunctionConstantValues");
    id error = nil;
    SEND(values, "setConstantValue:type:atIndex:", &(float){7}, TYPE_FLOAT, 3);
    CHECK(SEND(library, specialize, string("scaled"), values, &error) == nil);
    CHECK_CONTAINS(description(error), "factor (3) is of type int");
    SEND(values, "setConstantValue:type:withName:", &(int32_t){7}, TYPE_INT, string("factor"));
    id function = own(SEND(library, specialize, string("scaled"), values, &error));
    SEND(values, "reset");
    CHECK_INT(
        apply(own(SEND(device, "newComputePipelineStateWithFunction:error:", function, NULL)), 6),
        42);
}

TEST(success_clears_the_error) {
    id device = begin();
    id error = device;
    id library = try_source(device, "kernel void k() {}", nil, &error);
    CHECK(error == nil);
    error = device;
    own(SEND(device, "newComputePipelineStateWithFunction:error:",
             own(SEND(library, "newFunctionWithName:", string("k"))), &error));
    CHECK(error == nil);
}

TEST(the_safe_mode_alone_gives_precise_functions) {
    id device = begin();
    id options = instance("MTLCompileOptions");
    SEND(options, "setMathMode:", 0);
    CHECK_INT(ASK(options, "mathFloatingPointFunctions"), 1);
    id library = try_source(device,
                            "#include <metal_stdlib>\nkernel void k(device int *x) { *x = "
                            "metal::rint(metal::pow(float(*x), 2.0f)); }",
                            options, NULL);
    REQUIRE(library);
    CHECK_INT(apply(pipeline_of(library, "k"), -2), 4);
    SEND(options, "setMathFloatingPointFunctions:", 0);
    CHECK_INT(ASK(options, "mathFloatingPointFunctions"), 0);
}

TEST(only_fast_math_defines_its_macro) {
    id device = begin();
    const char *source = "kernel void k(device int *x) {\n#ifdef __FAST_MATH__\n*x = 1;\n#endif\n}";
    id options = instance("MTLCompileOptions");
    CHECK_INT(apply(pipeline_of(try_source(device, source, options, NULL), "k"), 0), 1);
    SEND(options, "setMathMode:", 0);
    CHECK_INT(apply(pipeline_of(try_source(device, source, options, NULL), "k"), 0), 0);
}

TEST(an_unset_constant_is_a_warning) {
    id device = begin_reporting("default");
    id function =
        own(SEND(compile(SCALED), "newFunctionWithName:constantValues:error:", string("scaled"),
                 instance("MTLFunctionConstantValues"), NULL));
    id pipeline = own(SEND(device, "newComputePipelineStateWithFunction:error:", function, NULL));
    REQUIRE(pipeline);
    CHECK_CONTAINS(new_reports(), "warning: [api-misuse] the function constant 'factor' is read");
    CHECK_INT(apply(pipeline, 6), 0);
}

TEST(a_descriptor_gives_a_label_a_limit_and_reflection) {
    id device = begin();
    id descriptor = instance("MTLComputePipelineDescriptor");
    SEND(descriptor, "setComputeFunction:",
         own(SEND(compile(KERNELS), "newFunctionWithName:", string("through"))));
    SEND(descriptor, "setLabel:", string("mine"));
    SEND(descriptor, "setMaxTotalThreadsPerThreadgroup:", 64);
    id reflection = nil;
    id pipeline = own(
        SEND(device, "newComputePipelineStateWithDescriptor:options:reflection:error:", descriptor,
             3, &reflection, NULL));
    CHECK_STR(text(SEND(pipeline, "label")), "mine");
    CHECK_INT(ASK(pipeline, "maxTotalThreadsPerThreadgroup"), 64);
    CHECK_INT(ASK(pipeline, "threadExecutionWidth"), 32);
    id binding = SEND(SEND(reflection, "bindings"), "firstObject");
    CHECK_STR(text(SEND(binding, "name")), "table");
    CHECK_INT(ASK(binding, "bufferDataType"), TYPE_STRUCT);
    CHECK_INT(ASK(binding, "bufferDataSize"), 16);
    id layout = SEND(binding, "bufferStructType");
    CHECK_INT(ASK(SEND(layout, "memberByName:", string("target")), "offset"), 8);
    id bias = SEND(layout, "memberByName:", string("bias"));
    CHECK_INT(ASK(bias, "dataType"), TYPE_ARRAY);
    CHECK_INT(ASK(SEND(bias, "arrayType"), "arrayLength"), 2);
}

typedef struct {
    dispatch_semaphore_t done;
    id result, error;
} later;

static void keep_result(const test_block *self, id result, id error) {
    later *outcome = self->context;
    outcome->result = SEND(result, "retain");
    outcome->error = SEND(error, "retain");
    dispatch_semaphore_signal(outcome->done);
}

static id await(later *outcome) {
    dispatch_semaphore_wait(outcome->done, DISPATCH_TIME_FOREVER);
    own(outcome->error);
    return own(outcome->result);
}

TEST(compiles_can_run_in_the_background) {
    id device = begin();
    later outcome = {.done = (void *)own((id)dispatch_semaphore_create(0))};
    const test_block *handler = BLOCK(keep_result, &outcome);
    SEND(device, "newLibraryWithSource:options:completionHandler:", string("#error no"), nil,
         handler);
    CHECK(await(&outcome) == nil);
    CHECK_INT(ASK(outcome.error, "code"), COMPILE_FAILURE);

    id values = instance("MTLFunctionConstantValues");
    SEND(values, "setConstantValue:type:atIndex:", &(int32_t){7}, TYPE_INT, 3);
    SEND(compile(SCALED), "newFunctionWithName:constantValues:completionHandler:", string("scaled"),
         values, handler);
    SEND(device, "newComputePipelineStateWithFunction:completionHandler:", await(&outcome),
         handler);
    CHECK_INT(apply(await(&outcome), 3), 21);
}

static id try_file(id device, const char *path, id *error) {
    id url = SEND(objc_getClass("NSURL"), "fileURLWithPath:", string(path));
    return own(SEND(device, "newLibraryWithURL:error:", url, error));
}

TEST(library_files_hold_their_includes) {
    id device = begin();
    test_write_file("step.h", "#define STEP 5\n");
    const char *source = test_write_file(
        "main.metal", "#include \"step.h\"\nkernel void k(device int *x) { x[0] += STEP; }\n");
    const char *saved = test_format("%s/default.metallib", test_directory());
    foil_device *gpu = NULL;
    foil_library *library = NULL;
    REQUIRE(foil_device_open(NULL, &gpu) == FOIL_OK);
    CHECK(foil_library_from_file(gpu, source, &library) == FOIL_OK);
    CHECK(foil_library_save(library, saved) == FOIL_OK);
    foil_library_release(library);
    foil_device_close(gpu);
    test_write_file("step.h", "#error the library must not read this\n");

    id error = nil;
    id by_path = try_file(device, saved, &error);
    REQUIRE_MSG(by_path, "%s", description(error));
    CHECK_INT(apply(pipeline_of(by_path, "k"), 1), 6);
    id bundle = SEND(objc_getClass("NSBundle"), "bundleWithPath:", string(test_directory()));
    id by_bundle = own(SEND(device, "newDefaultLibraryWithBundle:error:", bundle, &error));
    CHECK_STR(text(SEND(SEND(by_bundle, "functionNames"), "firstObject")), "k");
}

TEST(other_library_files_are_explained) {
    id device = begin();
    id error = nil;
    const char *apples = test_format("%s/apple.metallib", test_directory());
    static const char dynamic[88] = "MTLB\x01\x80\x02\0\x07\0\x02";
    REQUIRE(file_write_atomic(apples, dynamic, sizeof dynamic));
    CHECK(try_file(device, apples, &error) == nil);
    CHECK_INT(ASK(error, "code"), UNSUPPORTED);
    CHECK_CONTAINS(description(error), "is a dynamic library");
    CHECK(try_file(device, test_format("%s/none.metallib", test_directory()), &error) == nil);
    CHECK_INT(ASK(error, "code"), FILE_NOT_FOUND);
    CHECK_CONTAINS(description(error), "foil check -o");
}
