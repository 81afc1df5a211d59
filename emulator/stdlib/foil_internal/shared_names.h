// The names for vectors and matrices in headers that kernels share with host code.
#pragma once

#define __FOIL_VECTOR(name)                                                                        \
    typedef name simd_##name, vector_##name;                                                       \
    typedef packed_##name simd_packed_##name;
#define __FOIL_VECTORS(lane) __FOIL_VECTOR(lane##2) __FOIL_VECTOR(lane##3) __FOIL_VECTOR(lane##4)
__FOIL_VECTORS(char)
__FOIL_VECTORS(uchar)
__FOIL_VECTORS(short)
__FOIL_VECTORS(ushort)
__FOIL_VECTORS(int)
__FOIL_VECTORS(uint)
__FOIL_VECTORS(long)
__FOIL_VECTORS(ulong)
__FOIL_VECTORS(half)
__FOIL_VECTORS(float)

#define __FOIL_MATRIX(name) typedef metal::name simd_##name, matrix_##name;
#define __FOIL_MATRICES(start)                                                                     \
    __FOIL_MATRIX(start##2) __FOIL_MATRIX(start##3) __FOIL_MATRIX(start##4)
__FOIL_MATRICES(half2x)
__FOIL_MATRICES(half3x)
__FOIL_MATRICES(half4x)
__FOIL_MATRICES(float2x)
__FOIL_MATRICES(float3x)
__FOIL_MATRICES(float4x)

#undef __FOIL_MATRICES
#undef __FOIL_MATRIX
#undef __FOIL_VECTORS
#undef __FOIL_VECTOR
