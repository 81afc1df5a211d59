/* k-means over points of which some coordinates are missing:
 *
 *     cc kmeans.c $(pkg-config --cflags --libs foil)
 *
 * A missing coordinate adds nothing to a distance, and nothing to a mean. */
#include <foil/foil.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST(call) (FOIL_PASSES(call) ? (void)0 : exit(1))

enum { POINTS = 3000, CLUSTERS = 3, DIMENSIONS = 3 };

/* Point n lies near the corner n % 3 of a triangle, and every tenth coordinate is missing. */
static foil_array *measure(foil_device *gpu) {
    foil_type reading;
    foil_array *noise, *points;
    const foil_value n = foil_value_index(0), d = foil_value_index(1);
    MUST(foil_type_union((foil_type[]){FOIL_MISSING, FOIL_F32}, 2, &reading));
    MUST(foil_array_create(gpu, FOIL_F32, FOIL_SHAPE(POINTS, DIMENSIONS), &noise));
    MUST(foil_random_normal(noise, &(foil_random){.seed = 1}));
    MUST(foil_map(FOIL_RESULT_AS(reading, &points),
                  "if ((n + d) % 10 == 0) return foil::missing();"
                  "return (n % 3 == d ? 9 : 2) + noise / 4;",
                  FOIL_INPUTS(noise, n, d)));
    foil_array_release(noise);
    return points;
}

/* Moves each centre to the mean of its nearest points. Only the last line waits. */
static double improve(foil_array *centres, const foil_array *points) {
    FOIL_ARRAY_SCOPE(foil_array_device(centres));
    foil_array *each, *distances, *nearest, *known, *sums, *counts, *moves;
    MUST(foil_array_reshape(points, FOIL_SHAPE(POINTS, 1, DIMENSIONS), &each));
    MUST(foil_reduce_with(FOIL_RESULT(&distances),
                          &(foil_reduce_desc){.expression = "(each - centres) * (each - centres)",
                                              .inputs = FOIL_INPUTS(each, centres),
                                              .axes = FOIL_AXES(-1)}));
    MUST(foil_argmin(FOIL_RESULT(&nearest), distances, FOIL_AXES(-1)));
    MUST(foil_map(FOIL_RESULT(&known), "!points.is_empty()", FOIL_INPUTS(points)));
    MUST(foil_map(FOIL_RESULT(&sums), "0.0f", FOIL_INPUTS(centres)));
    MUST(foil_copy(FOIL_RESULT(&counts), sums));
    foil_scatter_desc add = {
        .indices = nearest, .values = FOIL_VALUE(points), .skip_outside = true};
    MUST(foil_scatter_reduce_with(sums, &add));
    add.values = FOIL_VALUE(known);
    MUST(foil_scatter_reduce_with(counts, &add));
    MUST(foil_map(FOIL_RESULT(&moves), "counts > 0 ? sums / counts - centres : 0",
                  FOIL_INPUTS(sums, counts, centres)));
    MUST(foil_axpby(centres, FOIL_VALUE(1), moves, FOIL_VALUE(1)));
    double moved;
    MUST(foil_norm(FOIL_TO_HOST(&moved), moves, 2, FOIL_ALL_AXES));
    return moved;
}

int main(void) {
    float found[CLUSTERS][DIMENSIONS] = {{5, 4, 4}, {3, 5, 3}, {0, 0, 7}};
    foil_device *gpu;
    foil_array *centres;
    MUST(foil_device_open(NULL, &gpu));
    MUST(foil_array_from_host(gpu, FOIL_F32, FOIL_SHAPE(CLUSTERS, DIMENSIONS), found, &centres));
    foil_array *points = measure(gpu);
    for (int round = 0; round < 100 && improve(centres, points) > 1e-4; round++) {
    }
    MUST(foil_array_to_host(centres, found, sizeof found));
    for (int k = 0; k < CLUSTERS; k++)
        printf("centre %d: %.1f %.1f %.1f\n", k, found[k][0], found[k][1], found[k][2]);
    foil_array_release(points);
    foil_array_release(centres);
    foil_device_close(gpu);
    return 0;
}
