/* Poisson's equation on a square grid, by conjugate gradients over a sparse matrix:
 *
 *     cc conjugate_gradient.c $(pkg-config --cflags --libs foil)
 *
 * The right-hand side is made from a known solution, so that the error can be measured. */
#include <foil/foil.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST(call) (FOIL_PASSES(call) ? (void)0 : exit(1))

enum { SIDE = 32, UNKNOWNS = SIDE * SIDE };

/* The five-point Laplacian, from its entries. A neighbour beyond the edge adds 0 to the diagonal.
 */
static foil_sparse *laplacian(const foil_array *points) {
    FOIL_ARRAY_SCOPE(foil_array_device(points));
    const int side = SIDE;
    const foil_value k = foil_value_index(0);
    foil_array *rows, *columns, *values;
    foil_sparse *a;
    MUST(foil_array_broadcast(points, FOIL_SHAPE(5, UNKNOWNS), &rows));
    MUST(
        foil_map(FOIL_RESULT(&columns),
                 "int x = rows % side + (k == 1) - (k == 2), y = rows / side + (k == 3) - (k == 4);"
                 "return min(x, y) >= 0 && max(x, y) < side ? y * side + x : rows;",
                 FOIL_INPUTS(rows, side, k)));
    MUST(foil_map(FOIL_RESULT(&values), "k == 0 ? 4.0f : columns != rows ? -1.0f : 0.0f",
                  FOIL_INPUTS(rows, columns, k)));
    MUST(foil_sparse_from_coo(FOIL_SHAPE(UNKNOWNS, UNKNOWNS), rows, columns, values, &a));
    return a;
}

/* Improves x, its residual r and the direction p. The scalars stay on the device, so only the last
 * line waits. */
static double improve(const foil_sparse *a, foil_array *x, foil_array *r, foil_array *p) {
    FOIL_ARRAY_SCOPE(foil_array_device(x));
    foil_array *ap, *before, *curvature, *after;
    MUST(foil_sparse_matmul(FOIL_RESULT(&ap), a, p));
    MUST(foil_dot(FOIL_RESULT(&before), r, r));
    MUST(foil_dot(FOIL_RESULT(&curvature), p, ap));
    MUST(foil_map(x, "x + before / curvature * p", FOIL_INPUTS(x, before, curvature, p)));
    MUST(foil_map(r, "r - before / curvature * ap", FOIL_INPUTS(r, before, curvature, ap)));
    MUST(foil_dot(FOIL_RESULT(&after), r, r));
    MUST(foil_map(p, "r + after / before * p", FOIL_INPUTS(r, after, before, p)));
    double squared_residual;
    MUST(foil_copy(FOIL_TO_HOST(&squared_residual), after));
    return squared_residual;
}

static double solve(const foil_sparse *a, const foil_array *points) {
    FOIL_ARRAY_SCOPE(foil_array_device(points));
    foil_array *exact, *x, *r, *p;
    MUST(foil_map(FOIL_RESULT(&exact), "sin(points / 10.0f)", FOIL_INPUTS(points)));
    MUST(foil_map(FOIL_RESULT(&x), "0.0f", FOIL_INPUTS(points)));
    MUST(foil_sparse_matmul(FOIL_RESULT(&r), a, exact));
    MUST(foil_copy(FOIL_RESULT(&p), r));
    for (int round = 0; round < UNKNOWNS && improve(a, x, r, p) > 1e-10; round++) {
    }
    double error;
    MUST(foil_axpby(x, FOIL_VALUE(-1), exact, FOIL_VALUE(1)));
    MUST(foil_norm(FOIL_TO_HOST(&error), x, 2, FOIL_ALL_AXES));
    return error;
}

int main(void) {
    foil_device *gpu;
    foil_array *points;
    MUST(foil_device_open(NULL, &gpu));
    MUST(foil_array_range(gpu, FOIL_I32, FOIL_VALUE(0), FOIL_VALUE(UNKNOWNS), FOIL_VALUE(1),
                          &points));
    foil_sparse *a = laplacian(points);
    printf("%d entries, error %.3f\n", (int)foil_array_count(foil_sparse_values(a)),
           solve(a, points));
    foil_sparse_release(a);
    foil_array_release(points);
    foil_device_close(gpu);
    return 0;
}
