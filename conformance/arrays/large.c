/* More than 2^32 elements. It takes 9 GB, so it runs only when FOIL_TEST_LARGE is set. */
#include "conformance/arrays/model.h"

#include <stdlib.h>

TEST(indices_do_not_wrap_at_32_bits) {
    if (!getenv("FOIL_TEST_LARGE"))
        SKIP("set FOIL_TEST_LARGE=1 to run it");
    const int64_t count = 4500000000, period = 101, far = count - 5;
    foil_array *a = new_array(FOIL_I8, FOIL_SHAPE(count)), *copy;
    OK(foil_map(a, "in0 % 101", FOIL_INPUTS(foil_value_index(0))));
    const int64_t rest = count % period;
    int64_t sum;
    OK(foil_reduce_to_host(FOIL_OP_SUM, a, FOIL_I64, &sum));
    CHECK_INT(sum, (count / period * 5050) + (rest * (rest - 1) / 2));

    OK(foil_scatter_mask(slice(a, 0, far, far + 1, 1), VECTOR(FOIL_BOOL, 1), FOIL_VALUE(127)));
    OK(foil_array_clone(a, &copy));
    foil_array *place = new_array(FOIL_I64, FOIL_SHAPE()), *two = new_array(FOIL_I8, FOIL_SHAPE(2));
    OK(foil_argmax(place, keep(copy), FOIL_ALL_AXES));
    CHECK_HOLDS(place, far);
    OK(foil_gather(two, copy, 0, VECTOR(FOIL_I64, far, count - 1)));
    CHECK_HOLDS(two, 127, (count - 1) % period);

    static const char source[] =
        "#include <foil/kernel.h>\n"
        "kernel void mark(constant foil::ndrange<1> &range, device char *a,\n"
        "                 uint3 group [[threadgroup_position_in_grid]],\n"
        "                 uint3 local [[thread_position_in_threadgroup]]) {\n"
        "    const foil::item<1> item(range, group, local);\n"
        "    if (item.inside()) a[item.global(0)] = 42;\n"
        "}\n";
    OK(foil_launch_ndrange(&(foil_ndrange_desc){.pipeline = test_pipeline(source, "mark"),
                                                .range = FOIL_SHAPE(count),
                                                .inputs = FOIL_INPUTS(a)}));
    OK(foil_reduce_to_host(FOIL_OP_SUM, a, FOIL_I64, &sum));
    CHECK_INT(sum, 42 * count);
}
