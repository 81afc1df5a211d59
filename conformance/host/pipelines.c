/* Function constants and reflection. */
#include "conformance/host/fixtures.h"

static const char source[] = HOST_MSL(
    constant uint scale [[function_constant(0)]]; constant short2 pair [[function_constant(7)]];
    constant uint extra = is_function_constant_defined(pair) ? pair.x - pair.y : 100;

    kernel void scaled(device uint *out) { out[0] = scale * 1000 + extra; }

    struct particle {
        packed_float3 position;
        half mass;
        int2 cell[2];
    };

    [[max_total_threads_per_threadgroup(128)]] kernel void shapes(
        device particle *particles [[buffer(3)]], constant float &step [[buffer(0)]],
        threadgroup uint *scratch [[threadgroup(1)]], uint i [[thread_position_in_grid]]) {
        threadgroup half tile[64];
        tile[i] = scratch[i] = step;
        threadgroup_barrier(mem_flags::mem_threadgroup);
        particles[i].mass = tile[63 - i] + scratch[0];
    });

static uint32_t run_with(const foil_constant *constants, int64_t count) {
    foil_buffer *out = test_buffer(NULL, 4);
    const foil_pipeline_desc desc = {
        .kernel = "scaled", .constants = constants, .constant_count = count};
    OK(foil_launch(&(foil_launch_desc){.pipeline = host_pipeline(test_library(source), &desc),
                                       .threads = foil_1d(1),
                                       HOST_ARGUMENTS({"out", .buffer = out})}));
    return host_first(out);
}

TEST(constants_go_by_name_or_index_and_the_later_wins) {
    const foil_constant constants[] = {
        {.name = "scale", .scalar = FOIL_SCALAR_UINT, .value = &(uint32_t){2}},
        {.name = "absent", .scalar = FOIL_SCALAR_FLOAT, .value = &(float){1}},
        {.index = 7, .scalar = FOIL_SCALAR_SHORT, .components = 2, .value = (int16_t[]){9, 4}},
        {.index = 0, .scalar = FOIL_SCALAR_UINT, .value = &(uint32_t){3}},
    };
    CHECK_INT(run_with(constants, 2), 2100);
    CHECK_INT(run_with(constants, 4), 3005);
}

TEST(a_constant_has_its_declared_type) {
    foil_pipeline *pipeline = NULL;
    foil_constant constant = {
        .name = "pair", .scalar = FOIL_SCALAR_SHORT, .value = (int16_t[4]){0}};
    const foil_pipeline_desc desc = {
        .kernel = "scaled", .constants = &constant, .constant_count = 1};
    FAILS(foil_pipeline_create(test_library(source), &desc, &pipeline), FOIL_ERROR_INVALID,
          "'pair' is declared as short2, but is given as short");
    constant.components = 5;
    FAILS(foil_pipeline_create(test_library(source), &desc, &pipeline), FOIL_ERROR_INVALID,
          "1 to 4");
}

TEST(a_constant_that_is_read_needs_a_value) {
    foil_pipeline *pipeline = NULL;
    FAILS(foil_pipeline_from_kernel(test_library(source), "scaled", &pipeline), FOIL_ERROR_COMPILE,
          "'scale', which has no value");
    foil_pipeline_release(pipeline);
}

TEST(a_library_lists_its_constants) {
    const foil_library_info *info = foil_library_get_info(test_library(source));
    REQUIRE(info->constant_count == 2);
    const foil_constant_info *pair = &info->constants[info->constants[0].index == 7 ? 0 : 1];
    CHECK_STR(pair->name, "pair");
    CHECK_INT(pair->index, 7);
    CHECK_INT(pair->scalar, FOIL_SCALAR_SHORT);
    CHECK_INT(pair->components, 2);
}

TEST(an_unknown_kernel_is_answered_with_the_known_ones) {
    foil_pipeline *pipeline = NULL;
    FAILS(foil_pipeline_from_kernel(test_library(source), "shape", &pipeline), FOIL_ERROR_NOT_FOUND,
          "no kernel 'shape'");
    CHECK_CONTAINS(foil_last_error(), "shapes");
}

static const foil_parameter *check_parameter(const char *name, foil_address_space space, int slot,
                                             int64_t size) {
    const foil_parameter *found =
        foil_pipeline_find_parameter(test_pipeline(source, "shapes"), name);
    REQUIRE_MSG(found, "there is no parameter '%s'", name);
    CHECK_INT(found->space, space);
    CHECK_INT(found->slot, slot);
    CHECK_INT(found->type->size, size);
    return found;
}

TEST(reflection_gives_names_slots_sizes_and_limits) {
    const foil_pipeline_info *info = foil_pipeline_get_info(test_pipeline(source, "shapes"));
    CHECK_STR(info->kernel, "shapes");
    CHECK_INT(info->parameter_count, 3);
    CHECK_INT(info->max_threads_per_group, 128);
    CHECK_INT(info->sub_group_size, 32);
    CHECK_INT(info->static_threadgroup_memory, 128);
    CHECK(!check_parameter("particles", FOIL_SPACE_DEVICE, 3, 32)->is_read_only);
    const bool knows_constant = foil_device_supports(test_device(), FOIL_CAP_EXACT_MODEL);
    CHECK(check_parameter("step", knows_constant ? FOIL_SPACE_CONSTANT : FOIL_SPACE_DEVICE, 0, 4)
              ->is_read_only);
    check_parameter("scratch", FOIL_SPACE_THREADGROUP, 1, 4);
    CHECK(foil_pipeline_find_parameter(test_pipeline(source, "shapes"), "i") == NULL);
}

TEST(reflection_goes_down_to_members) {
    NEED(FOIL_CAP_TYPE_REFLECTION);
    const foil_data_type *type = check_parameter("particles", FOIL_SPACE_DEVICE, 3, 32)->type;
    CHECK_INT(type->alignment, 8);
    REQUIRE(type->kind == FOIL_DATA_STRUCT && type->count == 3);
    const foil_member *members = type->members;
    CHECK_STR(members[0].name, "position");
    CHECK(members[0].type->kind == FOIL_DATA_VECTOR && members[0].type->count == 3);
    CHECK_INT(members[1].offset, 12);
    CHECK_INT(members[1].type->scalar, FOIL_SCALAR_HALF);
    CHECK_INT(members[2].offset, 16);
    REQUIRE(members[2].type->kind == FOIL_DATA_ARRAY && members[2].type->count == 2);
    CHECK_INT(members[2].type->element->size, 8);
    CHECK_INT(members[2].type->element->element->scalar, FOIL_SCALAR_INT);
}
