#include "conformance/harness/test.h"
#include "tests/arrays/rounds.h"

int conjugate_gradient_main(void);
#define main conjugate_gradient_main
/* NOLINTNEXTLINE(bugprone-suspicious-include): for its static functions */
#include "examples/conjugate_gradient.c"

TEST(a_warm_round_allocates_nothing_and_waits_once) {
    enum { WARM_UP = 4, ROUNDS = 5 };
    foil_device *gpu = rounds_open_device();
    foil_array *points, *vectors[3];
    MUST(foil_array_range(gpu, FOIL_I32, FOIL_VALUE(0), FOIL_VALUE(UNKNOWNS), FOIL_VALUE(1),
                          &points));
    foil_sparse *a = laplacian(points);
    for (int n = 0; n < 3; n++)
        MUST(foil_array_ones(gpu, FOIL_F32, FOIL_SHAPE(UNKNOWNS), &vectors[n]));
    for (int round = 0; round < WARM_UP + ROUNDS; round++) {
        if (round == WARM_UP)
            rounds_begin(gpu);
        improve(a, vectors[0], vectors[1], vectors[2]);
    }
    rounds_end(gpu, ROUNDS);
    for (int n = 0; n < 3; n++)
        foil_array_release(vectors[n]);
    foil_array_release(points);
    foil_sparse_release(a);
}
