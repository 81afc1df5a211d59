/* Host vectors: the sizes and alignments of MSL's specification, and their functions. */
#import "check.h"

#include <simd/simd.h>

static_assert(sizeof(simd_float3) == 16 && alignof(vector_float3) == 16);
static_assert(sizeof(simd::uchar3) == 4 && alignof(simd_packed_float4) == 4);
static_assert(sizeof(matrix_float3x3) == 48 && sizeof(simd::float4x4) == 64);

TEST(vectors_and_matrices_compute) {
    const simd_float3 a = simd_make_float3(1, 2, 2);
    const simd::float3 b = {0, 1, 0};
    CHECK(simd_length(a) == 3 && simd::dot(a, b) == 2 && simd_reduce_max(a) == 2);
    CHECK(simd_equal(simd_cross(a, b), simd_make_float3(-2, 0, 1)));
    CHECK(simd_any(a > 1) && !simd_all(a > 1));
    const simd::float3x3 matrix(a, b, simd::make_float3(0, 0, 2));
    CHECK(simd_equal(matrix * a, simd_make_float3(1, 4, 6)));
    CHECK(simd_equal((simd::transpose(matrix) * matrix).columns[0], simd_make_float3(9, 2, 4)));
    CHECK(simd_equal(simd_mul(matrix_identity_float3x3, a), a));
}
