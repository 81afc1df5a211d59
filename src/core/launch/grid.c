/* A launch's grid and group size. */
#include "core/launch/launch.h"

static const char axis_names[] = "xyz";

static int64_t size_along(const foil_extent *extent, int axis) {
    return axis < extent->rank ? extent->size[axis] : 1;
}

static foil_status check_extent(const foil_extent *extent, int64_t least, const char *what,
                                const foil_pipeline *pipeline) {
    const char *kernel = pipeline->base.desc.kernel;
    if (extent->rank < 0 || extent->rank > 3)
        return core_fail(FOIL_ERROR_INVALID,
                         "cannot launch '%s': %s has %d axes, and the limit is 3", kernel, what,
                         extent->rank);
    for (int axis = 0; axis < extent->rank; axis++)
        if (extent->size[axis] < least)
            return core_fail(FOIL_ERROR_INVALID,
                             "cannot launch '%s': %s is %lld along %c, and must be at least %lld",
                             kernel, what, (long long)extent->size[axis], axis_names[axis],
                             (long long)least);
    return FOIL_OK;
}

static foil_extent suggest(const foil_pipeline *pipeline, const foil_extent *threads, int64_t cap) {
    const foil_limits *limits = &pipeline->library->device->base.info.limits;
    const int64_t *required = pipeline->base.info.required_group_size;
    if (required[0])
        return (foil_extent){3, {required[0], required[1], required[2]}};
    int64_t left = pipeline->base.info.max_threads_per_group;
    if (cap > 0 && cap < left)
        left = cap;
    foil_extent group = {threads->rank ? threads->rank : 1, {1, 1, 1}};
    for (int axis = 0; axis < threads->rank; axis++) {
        int64_t size = threads->size[axis] < left ? threads->size[axis] : left;
        if (size > limits->max_group_size[axis])
            size = limits->max_group_size[axis];
        group.size[axis] = size > 0 ? size : 1;
        left /= group.size[axis];
    }
    return group;
}

foil_status foil_launch_configuration(const foil_pipeline *pipeline, foil_extent threads,
                                      int64_t max_threads, foil_extent *group_size) {
    if (!pipeline || !group_size)
        return core_null(__func__, pipeline ? "the result's address" : "the pipeline");
    if (max_threads < 0)
        return core_fail(FOIL_ERROR_INVALID, "%s: max_threads is %lld", __func__,
                         (long long)max_threads);
    TRY(check_extent(&threads, 0, "the thread count", pipeline));
    *group_size = suggest(pipeline, &threads, max_threads);
    return FOIL_OK;
}

static foil_status set_group_size(const foil_launch_desc *desc, backend_dispatch *dispatch) {
    const foil_limits *limits = &desc->pipeline->library->device->base.info.limits;
    const int64_t limit = desc->pipeline->base.info.max_threads_per_group;
    const foil_extent group =
        desc->group_size.rank ? desc->group_size : suggest(desc->pipeline, &desc->threads, 0);
    const int64_t *required = desc->pipeline->base.info.required_group_size;
    int64_t total = 1;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t size = size_along(&group, axis);
        if (size > limits->max_group_size[axis])
            return core_refuse_launch(
                desc, "a threadgroup has %lld threads along %c, and the limit is %lld",
                (long long)size, axis_names[axis], (long long)limits->max_group_size[axis]);
        if (required[0] && size != required[axis])
            return core_refuse_launch(desc,
                                      "a threadgroup has %lld threads along %c, and the kernel "
                                      "requires %lld x %lld x %lld",
                                      (long long)size, axis_names[axis], (long long)required[0],
                                      (long long)required[1], (long long)required[2]);
        dispatch->group_size[axis] = (uint32_t)size;
        total *= size;
    }
    if (total <= limit)
        return FOIL_OK;
    return core_refuse_launch(
        desc, "a threadgroup has %lld threads, and the %s limit is %lld", (long long)total,
        limit < limits->max_threads_per_group ? "pipeline's" : "device's", (long long)limit);
}

static foil_status set_indirect(const foil_launch_desc *desc, backend_dispatch *dispatch) {
    const int64_t offset = desc->indirect_offset;
    const int64_t size = 3 * sizeof(uint32_t);
    if (desc->indirect->device != desc->pipeline->library->device)
        return core_refuse_launch(desc, "%s belongs to another device", "the indirect buffer");
    if (offset % (int64_t)sizeof(uint32_t) != 0)
        return core_refuse_launch(desc, "the indirect offset is %lld, and must be a multiple of 4",
                                  (long long)offset);
    if (offset < 0 || offset > desc->indirect->base.length - size)
        return core_refuse_launch(
            desc, "the grid takes %lld bytes at offset %lld, and the indirect buffer has %lld",
            (long long)size, (long long)offset, (long long)desc->indirect->base.length);
    dispatch->grid = BACKEND_GRID_INDIRECT;
    dispatch->indirect = &desc->indirect->base;
    dispatch->indirect_offset = offset;
    return FOIL_OK;
}

/* An empty grid keeps a size of zero on every axis. */
static foil_status set_size(const foil_launch_desc *desc, backend_dispatch *dispatch) {
    const int64_t limit = desc->pipeline->library->device->base.info.limits.max_threads_per_axis;
    const foil_extent *grid = desc->threads.rank ? &desc->threads : &desc->groups;
    dispatch->grid = desc->threads.rank ? BACKEND_GRID_THREADS : BACKEND_GRID_GROUPS;
    if (!size_along(grid, 0) || !size_along(grid, 1) || !size_along(grid, 2))
        return FOIL_OK;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t size = size_along(grid, axis);
        if (desc->threads.rank && size > limit)
            return core_refuse_launch(desc,
                                      "the grid has %lld threads along %c, and the limit is %lld",
                                      (long long)size, axis_names[axis], (long long)limit);
        if (desc->groups.rank && size > limit / dispatch->group_size[axis])
            return core_refuse_launch(
                desc,
                "the grid has %lld groups of %u threads along %c, and the limit is %lld threads",
                (long long)size, dispatch->group_size[axis], axis_names[axis], (long long)limit);
        dispatch->size[axis] = (uint32_t)size;
    }
    return FOIL_OK;
}

foil_status core_launch_grid(const foil_launch_desc *desc, backend_dispatch *dispatch) {
    const int given =
        (desc->threads.rank != 0) + (desc->groups.rank != 0) + (desc->indirect != NULL);
    if (given != 1)
        return core_refuse_launch(
            desc, "give %s one of a thread count, a group count and an indirect buffer",
            given ? "only" : "the grid as");
    TRY(check_extent(&desc->threads, 0, "the thread count", desc->pipeline));
    TRY(check_extent(&desc->groups, 0, "the group count", desc->pipeline));
    TRY(check_extent(&desc->group_size, 1, "the group size", desc->pipeline));
    TRY(set_group_size(desc, dispatch));
    return desc->indirect ? set_indirect(desc, dispatch) : set_size(desc, dispatch);
}
