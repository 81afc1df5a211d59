/* Runs what halide_pipelines.py compiled, and compares it with plain loops. The declarations are
 * the part of Halide's C interface that this needs, so that the file can be read without Halide. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { SIDE = 45, HOST_DIRTY = 1, DEVICE_DIRTY = 2, TYPE_INT = 0, TYPE_FLOAT = 2 };

typedef struct {
    int32_t min, extent, stride;
    uint32_t flags;
} dimension;

typedef struct {
    uint64_t device;
    const void *device_interface;
    void *host;
    uint64_t flags;
    uint8_t type_code, type_bits;
    uint16_t type_lanes;
    int32_t rank;
    const dimension *dimensions;
    void *padding;
} buffer;

int box_sum(buffer *image, buffer *result);
int product(buffer *left, buffer *right, float scale, buffer *result);
int halide_copy_to_host(void *context, buffer *result);

static buffer square(void *host, uint8_t type, uint64_t flags) {
    static const dimension dimensions[] = {{0, SIDE, 1, 0}, {0, SIDE, SIDE, 0}};
    return (buffer){0, NULL, host, flags, type, 32, 1, 2, dimensions, NULL};
}

/* A result that is dirty on the device is one that the GPU wrote. */
static bool fetch(buffer *result) {
    return result->flags == DEVICE_DIRTY && halide_copy_to_host(NULL, result) == 0;
}

static int clamp(int index) {
    return index < 0 ? 0 : index >= SIDE ? SIDE - 1 : index;
}

static bool box_sum_is_right(void) {
    static int32_t image[SIDE][SIDE], sums[SIDE][SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        image[i / SIDE][i % SIDE] = i * 7919 % 1000;
    buffer in = square(image, TYPE_INT, HOST_DIRTY), out = square(sums, TYPE_INT, 0);
    bool is_right = box_sum(&in, &out) == 0 && fetch(&out);
    for (int i = 0; i < SIDE * SIDE; i++) {
        int32_t expected = 0;
        for (int k = 0; k < 9; k++)
            expected += image[clamp(i / SIDE + k / 3 - 1)][clamp(i % SIDE + k % 3 - 1)];
        is_right &= sums[i / SIDE][i % SIDE] == expected;
    }
    return is_right;
}

/* Small whole numbers, so that the order of the sums does not matter. */
static bool product_is_right(void) {
    static float left[SIDE][SIDE], right[SIDE][SIDE], result[SIDE][SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        left[i / SIDE][i % SIDE] = (float)(i % 13 - 6);
        right[i / SIDE][i % SIDE] = (float)(i % 7 - 2);
    }
    buffer a = square(left, TYPE_FLOAT, HOST_DIRTY), b = square(right, TYPE_FLOAT, HOST_DIRTY);
    buffer out = square(result, TYPE_FLOAT, 0);
    bool is_right = product(&a, &b, 0.5F, &out) == 0 && fetch(&out);
    for (int i = 0; i < SIDE * SIDE; i++) {
        float expected = 0;
        for (int k = 0; k < SIDE; k++)
            expected += left[i / SIDE][k] * right[k][i % SIDE];
        is_right &= result[i / SIDE][i % SIDE] == expected / 2;
    }
    return is_right;
}

static int claim(bool holds, const char *name) {
    printf("%s - Halide's %s on Metal equals a plain loop's\n", holds ? "ok" : "not ok", name);
    return holds;
}

int main(void) {
    const int passed = claim(box_sum_is_right(), "box sum") + claim(product_is_right(), "product");
    printf("%d passed, %d failed\n", passed, 2 - passed);
    return passed != 2;
}
