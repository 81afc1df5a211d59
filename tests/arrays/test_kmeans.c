#include "conformance/harness/test.h"
#include "tests/arrays/rounds.h"

int kmeans_main(void);
#define main kmeans_main
#include "examples/kmeans.c" /* NOLINT(bugprone-suspicious-include): for its static functions */

TEST(a_warm_round_allocates_nothing_and_waits_once) {
    enum { WARM_UP = 4, ROUNDS = 5 };
    foil_device *gpu = rounds_open_device();
    foil_array *points = measure(gpu), *centres;
    MUST(foil_array_identity(gpu, FOIL_F32, CLUSTERS, DIMENSIONS, &centres));
    for (int round = 0; round < WARM_UP + ROUNDS; round++) {
        if (round == WARM_UP)
            rounds_begin(gpu);
        improve(centres, points);
    }
    rounds_end(gpu, ROUNDS);
    foil_array_release(points);
    foil_array_release(centres);
}
