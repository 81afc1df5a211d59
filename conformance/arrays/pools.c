#include "conformance/arrays/model.h"

static void reset(void *pool) {
    (void)foil_pool_reset(pool);
    (void)foil_pool_trim(pool, NULL);
}

static foil_pool *empty_pool(void) {
    foil_pool *pool;
    OK(foil_pool_get(test_device(), &pool));
    return test_defer(reset, pool);
}

static foil_array *acquire(foil_pool *pool, foil_type type, foil_shape shape) {
    foil_array *array;
    OK(foil_pool_acquire(pool, type, shape, &array));
    return array;
}

static foil_pool_stats stats_of(const foil_pool *pool, foil_type type) {
    foil_pool_stats stats;
    OK(foil_pool_get_stats(pool, type, &stats));
    return stats;
}

TEST(checkpoints_nest_and_slots_are_reused) {
    foil_pool *pool = empty_pool();
    foil_array *outer = acquire(pool, FOIL_F32, FOIL_SHAPE(2));
    OK(foil_fill(outer, FOIL_VALUE(4)));
    OK(foil_pool_checkpoint(pool));
    foil_array *inner = acquire(pool, FOIL_F32, FOIL_SHAPE(10, 10));
    const foil_buffer *buffer = foil_array_buffer(inner);
    CHECK(!foil_array_overlaps(outer, inner));
    OK(foil_pool_checkpoint(pool));
    acquire(pool, affine_type(), FOIL_SHAPE(3));
    OK(foil_pool_rewind(pool));
    CHECK_INT(stats_of(pool, 0).active, 2);
    OK(foil_pool_rewind(pool));
    CHECK_HOLDS(outer, 4, 4);
    CHECK(acquire(pool, FOIL_F32, FOIL_SHAPE(3, 7)) == inner);
    CHECK(foil_array_buffer(inner) == buffer);
    OK(foil_pool_rewind(pool));
    CHECK_INT(stats_of(pool, 0).active, 0);
}

TEST(stats_are_by_type_and_trim_spares_what_is_in_use) {
    foil_pool *pool = empty_pool();
    foil_type either;
    OK(foil_type_union((foil_type[]){FOIL_NOTHING, FOIL_I16}, 2, &either));
    acquire(pool, either, FOIL_SHAPE(10));
    OK(foil_pool_checkpoint(pool));
    acquire(pool, affine_type(), FOIL_SHAPE(5));
    acquire(pool, FOIL_I32, FOIL_SHAPE(100));
    acquire(pool, FOIL_I32, FOIL_SHAPE(4, 5));
    OK(foil_pool_rewind(pool));
    const foil_pool_stats integers = stats_of(pool, FOIL_I32);
    CHECK(integers.slots == 2 && integers.active == 0);
    CHECK(integers.elements == 120 && integers.bytes == 480);
    CHECK_INT(stats_of(pool, 0).bytes, 480 + 40 + 30);
    int64_t freed;
    OK(foil_pool_trim(pool, &freed));
    CHECK(freed >= 480 + 40);
    const foil_pool_stats all = stats_of(pool, 0);
    CHECK(all.slots == 1 && all.active == 1 && all.elements == 10 && all.bytes == 30);
}

static foil_status leave_early(foil_array **escaped, int way) {
    for (int once = 0; once < 1; once++) {
        FOIL_POOL_SCOPE(pool, test_device());
        *escaped = acquire(pool, FOIL_U8, FOIL_SHAPE(4));
        OK(foil_pool_checkpoint(pool));
        if (way == 0)
            return foil_fill(*escaped, FOIL_VALUE(0));
        if (way == 1)
            break;
    }
    return FOIL_OK;
}

TEST(a_scope_rewinds_on_every_exit) {
    foil_pool *pool = empty_pool();
    for (int way = 0; way < 3; way++) {
        foil_array *escaped = NULL;
        OK(leave_early(&escaped, way));
        CHECK_INT(stats_of(pool, 0).active, 0);
        REFUSED(foil_fill(escaped, FOIL_VALUE(0)), "rewound");
        CHECK_INT(foil_array_count(escaped), 0);
    }
}

TEST(a_view_stays_dead_when_its_slot_is_used_again) {
    foil_pool *pool = empty_pool();
    foil_array *a = acquire(pool, FOIL_F32, FOIL_SHAPE(4)), *view = slice(a, 0, 0, 2, 1);
    REFUSED(foil_array_resize(a, 9), "pool");
    OK(foil_pool_reset(pool));
    OK(foil_fill(acquire(pool, FOIL_F32, FOIL_SHAPE(4)), FOIL_VALUE(0)));
    REFUSED(foil_fill(view, FOIL_VALUE(1)), "rewound");
    REFUSED(foil_findfirst(view, &(int64_t){0}), "`array` is used after its pool was rewound");
}

TEST(a_slot_follows_a_change_of_the_storage_mode) {
    foil_pool *pool = empty_pool();
    test_set_option("storage", "shared");
    CHECK_INT(foil_array_storage(acquire(pool, FOIL_F32, FOIL_SHAPE(4))), FOIL_STORAGE_SHARED);
    OK(foil_pool_reset(pool));
    test_set_option("storage", "private");
    CHECK_INT(foil_array_storage(acquire(pool, FOIL_F32, FOIL_SHAPE(4))), FOIL_STORAGE_PRIVATE);
}

TEST(released_memory_is_poisoned_while_checks_are_on) {
    NEED(FOIL_CAP_CHECKS);
    test_set_option("checks", "default");
    foil_pool *pool = empty_pool();
    OK(foil_fill(acquire(pool, FOIL_F32, FOIL_SHAPE(2)), FOIL_VALUE(1)));
    OK(foil_pool_rewind(pool));
    CHECK_HOLDS(acquire(pool, FOIL_F32, FOIL_SHAPE(2)), NAN, NAN);
}

typedef struct {
    foil_device *device;
    foil_pool *foreign, *own;
    foil_status trespass;
    float sum;
} visit;

static foil_status use_a_pool(void *context) {
    visit *result = context;
    foil_array *a;
    result->trespass = foil_pool_checkpoint(result->foreign);
    FOIL_POOL_SCOPE(pool, result->device);
    result->own = pool;
    foil_status status = foil_pool_acquire(pool, FOIL_F32, FOIL_SHAPE(5000), &a);
    status = status ? status : foil_fill(a, FOIL_VALUE(2));
    return status ? status : foil_reduce_to_host(FOIL_OP_SUM, a, FOIL_F32, &result->sum);
}

TEST(each_thread_has_its_own_pool) {
    visit visits[3];
    foil_task *tasks[3];
    for (int i = 0; i < 3; i++) {
        visits[i] = (visit){.device = test_device(), .foreign = empty_pool()};
        OK(foil_spawn(test_device(), use_a_pool, &visits[i], &tasks[i]));
    }
    for (int i = 0; i < 3; i++) {
        CHECK_INT(foil_task_join(tasks[i]), FOIL_OK);
        CHECK(visits[i].own != visits[i].foreign && visits[i].sum == 10000);
        CHECK_INT(visits[i].trespass, FOIL_ERROR_INVALID);
    }
}
