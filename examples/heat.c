/* Heat spreading through a square plate whose edges are held at zero:
 *
 *     cc heat.c $(pkg-config --cflags --libs foil) -lm
 *
 * It starts as sin(pi x) sin(pi y), which keeps its shape and decays as exp(-2 pi^2 t). */
#include <foil/foil.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST(call) (FOIL_PASSES(call) ? (void)0 : exit(1))

enum { POINTS = 129, STEPS = 2000 };

static void set_exact(foil_array *u, double time) {
    const double pi = acos(-1), height = exp(-2 * pi * pi * time), spacing = 1.0 / (POINTS - 1);
    const foil_value row = foil_value_index(0), column = foil_value_index(1);
    MUST(foil_map(u, "height * sinpi(row * spacing) * sinpi(column * spacing)",
                  FOIL_INPUTS(height, spacing, row, column)));
}

/* One explicit step over the interior. `rate` is dt / dx^2, which is stable up to 1/4. */
static void advance(foil_array *next, const foil_array *u, double rate) {
    const foil_parallel_desc step = {
        .range = FOIL_SHAPE(POINTS - 2, POINTS - 2),
        .start = FOIL_AT(1, 1),
        .body = "float around = u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1);"
                "next(i, j) = u(i, j) + rate * (around - 4 * u(i, j));",
        .inputs = FOIL_INPUTS(next, u, rate),
    };
    MUST(foil_parallel_for_with(foil_array_device(u), &step));
}

static void report(const foil_array *u, double time) {
    FOIL_POOL_SCOPE(pool, foil_array_device(u));
    foil_array *gap;
    float peak, error;
    MUST(foil_pool_acquire(pool, FOIL_F32, foil_array_shape(u), &gap));
    set_exact(gap, time);
    MUST(foil_map(gap, "abs(u - gap)", FOIL_INPUTS(u, gap)));
    MUST(foil_reduce_to_host(FOIL_OP_MAX, u, FOIL_F32, &peak));
    MUST(foil_reduce_to_host(FOIL_OP_MAX, gap, FOIL_F32, &error));
    printf("t = %.4f  peak = %.3f  error = %.4f\n", time, peak, error);
}

int main(void) {
    const double rate = 0.2, dt = rate / ((POINTS - 1) * (POINTS - 1));
    foil_device *gpu;
    foil_array *plates[2];
    MUST(foil_device_open(NULL, &gpu));
    for (int i = 0; i < 2; i++)
        MUST(foil_array_zeros(gpu, FOIL_F32, FOIL_SHAPE(POINTS, POINTS), &plates[i]));
    set_exact(plates[0], 0);
    for (int step = 1; step <= STEPS; step++) {
        advance(plates[step % 2], plates[(step - 1) % 2], rate);
        if (step % (STEPS / 2) == 0)
            report(plates[step % 2], step * dt);
    }
    foil_array_release(plates[0]);
    foil_array_release(plates[1]);
    foil_device_close(gpu);
}
