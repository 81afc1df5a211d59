// Between directions and the faces of a cube, which are +x, -x, +y, -y, +z and -z.
#pragma once
#include <foil_internal/math_base.h>

namespace __impl {

// A direction as one face sees it: to its right, down it, and out through it.
struct on_face {
    float right, down, out;
};

// The longest component decides. Ties go to z, and then to y.
inline uint face_of(float x, float y, float z) {
    const float a = __builtin_fabsf(x), b = __builtin_fabsf(y), c = __builtin_fabsf(z);
    return (c >= a) & (c >= b) ? 4 + uint(z < 0) : b >= a ? 2 + uint(y < 0) : uint(x < 0);
}

inline on_face onto_face(uint face, float x, float y, float z) {
    const float sign = face & 1 ? -1.0f : 1.0f;
    return {face < 2   ? -sign * z
            : face < 4 ? x
                       : sign * x,
            face / 2 == 1 ? sign * z : -y,
            sign * (face < 2   ? x
                    : face < 4 ? y
                               : z)};
}

struct cube_texel {
    int i, j;
    uint face;
};

// The texel that lies at (i, j) if the cube is unfolded around the face. One of the two may be a
// step outside it. Lengths are in half texels from the cube's centre, so they are all whole.
inline cube_texel across_edge(uint face, int i, int j, int size) {
    const float n = float(size), sign = face & 1 ? -1.0f : 1.0f;
    const float right = limit(float(2 * i + 1 - size), -n, n);
    const float down = limit(float(2 * j + 1 - size), -n, n);
    const float out = (uint(i) < uint(size)) & (uint(j) < uint(size)) ? n : n - 1;
    const float x = face < 2 ? sign * out : face < 4 ? right : sign * right;
    const float y = face / 2 == 1 ? sign * out : -down;
    const float z = face < 2 ? -sign * right : face < 4 ? sign * down : sign * out;
    const uint reached = face_of(x, y, z);
    const on_face there = onto_face(reached, x, y, z);
    return {(int(there.right) + size - 1) >> 1, (int(there.down) + size - 1) >> 1, reached};
}

} // namespace __impl
