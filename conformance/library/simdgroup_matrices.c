/* simdgroup_matrix in each type, on small integers so that every order of summing is exact. */
#include "conformance/library/launching.h"

enum { STRIDE = 19, INPUT = 16 * STRIDE, TILE = 64, SIMDGROUPS = 2 };
enum { PRODUCT, ACCUMULATED, TRANSPOSED, DIAGONAL, FILLED, LANES, MIXED, RESULTS };

static const char source[] = HOST_MSL(kernel void test(
    device float *out, device const float *in, uint t [[thread_index_in_threadgroup]],
    uint lane [[thread_index_in_simdgroup]], uint s [[simdgroup_index_in_threadgroup]]) {
    threadgroup T near[16 * 19];
    threadgroup T results[2][6][64];
    for (uint i = t; i < 16 * 19; i += 64)
        near[i] = T(in[i]);
    threadgroup_barrier(mem_flags::mem_threadgroup);

    simdgroup_matrix<T, 8, 8> a, b, c, d;
    simdgroup_load(a, near + s, 19);
    simdgroup_load(b, near, 19, ulong2(3, 5), true);
    simdgroup_load(c, near + 100);
    simdgroup_multiply(d, a, b);
    simdgroup_store(d, results[s][0]);
    simdgroup_multiply_accumulate(c, a, b, c);
    simdgroup_store(c, results[s][1], 8);
    simdgroup_store(a, results[s][0], 8, ulong2(0, 16), true);
    simdgroup_store(simdgroup_matrix<T, 8, 8>(T(3)) * a, results[s][3]);
    simdgroup_store(make_filled_simdgroup_matrix<T, 8, 8>(T(5)), results[s][4]);
    thread auto &own = d.thread_elements();
    own[0] = T(2 * lane);
    own[1] = T(2 * lane + 1);
    simdgroup_store(d, results[s][5]);
    simdgroup_barrier(mem_flags::mem_threadgroup);
    out += s * 7 * 64;
    for (uint i = lane; i < 6 * 64; i += 32)
        out[i] = float(results[s][i / 64][i % 64]);

    simdgroup_float8x8 wide;
    simdgroup_load(wide, in, 19, ulong2(11, 8));
    simdgroup_multiply_accumulate(wide, a, b, wide);
    simdgroup_store(wide, out + 6 * 64);
});

static float model(const float *in, int simdgroup, int result, int row, int column) {
    const float *a = in + simdgroup;
    float product = 0;
    for (int k = 0; k < 8; k++)
        product += a[(row * STRIDE) + k] * in[((5 + column) * STRIDE) + 3 + k];
    const int lane = (row & 4) << 2 | (column & 4) << 1 | (row & 3) << 1 | (column & 2) >> 1;
    switch (result) {
    case PRODUCT: return product;
    case ACCUMULATED: return product + in[100 + (row * 8) + column];
    case TRANSPOSED: return a[(column * STRIDE) + row];
    case DIAGONAL: return 3 * a[(row * STRIDE) + column];
    case FILLED: return 5;
    case LANES: return (float)((2 * lane) + (column & 1));
    default: return product + in[((8 + row) * STRIDE) + 11 + column];
    }
}

static void check_type(const char *type) {
    enum { OUTPUT = SIMDGROUPS * RESULTS * TILE };
    NEED(FOIL_CAP_SIMDGROUP_MATRIX);
    float in[INPUT];
    uint64_t seed = 5;
    for (int i = 0; i < INPUT; i++)
        in[i] = (float)(library_random(&seed) % 11) - 5;
    foil_pipeline *kernel =
        library_kernel(test_format("#define T %s\n%s", type, source), FOIL_MATH_FAST);
    FOR_EACH_SCHEDULE {
        const float *out = library_run(kernel, 64, 64, in, sizeof in, OUTPUT * sizeof *out);
        for (int i = 0; i < OUTPUT; i++) {
            const float expected =
                model(in, i / TILE / RESULTS, i / TILE % RESULTS, i / 8 % 8, i % 8);
            /* The specification does not say which elements a lane holds. */
            if (i / TILE % RESULTS == LANES && !test_has(FOIL_CAP_EXACT_MODEL))
                continue;
            REQUIRE_MSG(out[i] == expected, "matrix %d has %g at (%d, %d), not %g", i / TILE,
                        out[i], i / 8 % 8, i % 8, expected);
        }
    }
}

TEST(of_float) {
    check_type("float");
}

TEST(of_half) {
    check_type("half");
}

TEST(of_bfloat) {
    NEED(FOIL_CAP_BFLOAT);
    check_type("bfloat");
}
