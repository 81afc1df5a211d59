/* Device pointers stored in buffers. */
#include "conformance/library/launching.h"

enum { NODES = 3 };

typedef struct {
    uint64_t next, values;
    uint32_t count, padding;
} node;

/* Doubles the values of every node of a list, each in a buffer of its own. */
static const char source[] = HOST_MSL(
    struct node {
        device const node *next;
        device int *values;
        uint count;
    };
    kernel void test(constant node &head, uint t [[thread_position_in_grid]]) {
        for (device const node *at = head.next; at; at = at->next)
            if (t < at->count)
                at->values[t] *= 2;
    });

/* `reached` gets the values' buffer, then the nodes'. Node n owns n + 1 values. */
static void launch_list(foil_buffer *reached[NODES + 1], int declared) {
    static const int32_t values[] = {1, 2, 3, 4, 5, 6, 7};
    NEED(FOIL_CAP_BUFFER_ADDRESS);
    reached[0] = test_buffer(values, sizeof values);
    node head = {0};
    for (uint32_t n = 0; n < NODES; n++) {
        head.values = foil_buffer_address(reached[0]) + (n * (n + 1) / 2 * sizeof *values);
        head.count = n + 1;
        reached[n + 1] = test_buffer(&head, sizeof head);
        head.next = foil_buffer_address(reached[n + 1]);
    }
    OK(foil_launch(&(foil_launch_desc){.pipeline = library_kernel(source, FOIL_MATH_FAST),
                                       .threads = foil_1d(40),
                                       HOST_ARGUMENTS({.bytes = &head, .length = sizeof head}),
                                       .declared = reached,
                                       .declared_count = declared}));
}

TEST(a_kernel_follows_a_list_across_buffers) {
    FOR_EACH_SCHEDULE {
        foil_buffer *reached[NODES + 1];
        launch_list(reached, NODES + 1);
        const int32_t *values = test_read(reached[0]);
        for (int i = 0; i < 6; i++)
            CHECK_INT(values[i], 2 * (i + 1));
        CHECK_INT(values[6], 7);
    }
}

TEST(an_undeclared_buffer_is_a_fault) {
    NEED(FOIL_CAP_CHECKS);
    test_set_option("checks", "default");
    test_expect_report(FOIL_CHECK_OUT_OF_BOUNDS);
    foil_buffer *reached[NODES + 1];
    launch_list(reached, NODES);
    FAILS(foil_device_wait(test_device()), FOIL_ERROR_FAULT, "declare");
}
