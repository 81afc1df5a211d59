/* One fused kernel over arrays:  cc broadcast.c $(pkg-config --cflags --libs foil) */
#include <foil/foil.h>
#include <stdio.h>

int main(void) {
    const float xs[] = {1, 2, 3, 4, 5, 6}, ys[] = {10, 20, 30};
    float out[6];
    foil_device *gpu = NULL;
    foil_array *a = NULL, *b = NULL, *c = NULL;

    const bool done = FOIL_PASSES(foil_device_open(NULL, &gpu)) &&
                      FOIL_PASSES(foil_array_from_host(gpu, FOIL_F32, FOIL_SHAPE(2, 3), xs, &a)) &&
                      FOIL_PASSES(foil_array_from_host(gpu, FOIL_F32, FOIL_SHAPE(3), ys, &b)) &&
                      FOIL_PASSES(foil_array_create(gpu, FOIL_F32, FOIL_SHAPE(2, 3), &c)) &&
                      FOIL_PASSES(foil_map(c, "a * b + 1", FOIL_INPUTS(a, b))) &&
                      FOIL_PASSES(foil_array_to_host(c, out, sizeof out));
    for (int i = 0; done && i < 6; i += 3)
        printf("%g %g %g\n", out[i], out[i + 1], out[i + 2]);

    foil_array_release(a);
    foil_array_release(b);
    foil_array_release(c);
    foil_device_close(gpu);
    return !done;
}
