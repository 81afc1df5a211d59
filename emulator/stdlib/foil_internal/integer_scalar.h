// The integer functions of one scalar type T, with its unsigned form U and its width BITS.
// <metal_integer> includes this once for each type. Sums are unsigned, so none is an overflow.

#define SIGNED (T(-1) < T(0))
#define LARGEST T(U(-1) >> SIGNED)
#if BITS == 64
#define WORD ulong
#else
#define WORD uint
#endif

inline T min(T x, T y) {
    return y < x ? y : x;
}

inline T max(T x, T y) {
    return x < y ? y : x;
}

inline T clamp(T x, T low, T high) {
    return min(max(x, low), high);
}

inline T min3(T x, T y, T z) {
    return min(x, min(y, z));
}

inline T max3(T x, T y, T z) {
    return max(x, max(y, z));
}

inline T median3(T x, T y, T z) {
    return max(min(x, y), min(max(x, y), z));
}

inline T abs(T x) {
    return x < T(0) ? T(-WORD(x)) : x;
}

inline U absdiff(T x, T y) {
    return U(WORD(max(x, y)) - WORD(min(x, y)));
}

inline T addsat(T x, T y) {
    T sum = T(WORD(x) + WORD(y));
    T bound = y < T(0) ? T(~LARGEST) : LARGEST;
    return (sum < x) != (y < T(0)) ? bound : sum;
}

inline T subsat(T x, T y) {
    T difference = T(WORD(x) - WORD(y));
    T bound = y < T(0) ? LARGEST : T(~LARGEST);
    return (difference > x) != (y < T(0)) ? bound : difference;
}

inline T hadd(T x, T y) {
    return T((x & y) + ((x ^ y) >> 1));
}

inline T rhadd(T x, T y) {
    return T((x | y) - ((x ^ y) >> 1));
}

inline T mulhi(T x, T y) {
#if BITS == 64
    ulong high = __impl::high_product(x, y);
    return T(high - (x < T(0) ? U(y) : 0) - (y < T(0) ? U(x) : 0));
#elif BITS == 32
    return T(ulong(x) * ulong(y) >> BITS);
#else
    return T(uint(x) * uint(y) >> BITS);
#endif
}

inline T madhi(T x, T y, T z) {
    return T(WORD(mulhi(x, y)) + WORD(z));
}

inline T madsat(T x, T y, T z) {
    U low = U(WORD(x) * WORD(y) + WORD(z));
    T high = T(WORD(mulhi(x, y)) + (low < U(z)) - (z < T(0)));
    T bound = high < T(0) ? T(~LARGEST) : LARGEST;
    return high == T(T(low) < T(0) ? -1 : 0) ? T(low) : bound;
}

inline T clz(T x) {
#if BITS == 64
    return T(x == 0 ? BITS : __builtin_clzl(x));
#else
    return T(x == 0 ? BITS : __builtin_clz(U(x)) - (32 - BITS));
#endif
}

inline T ctz(T x) {
#if BITS == 64
    return T(x == 0 ? BITS : __builtin_ctzl(x));
#else
    return T(x == 0 ? BITS : __builtin_ctz(U(x)));
#endif
}

inline T popcount(T x) {
#if BITS == 64
    return T(__builtin_popcountl(x));
#else
    return T(__builtin_popcount(U(x)));
#endif
}

inline T reverse_bits(T x) {
#if BITS == 64
    return T(__builtin_bitreverse64(x));
#else
    return T(__builtin_bitreverse32(U(x)) >> (32 - BITS));
#endif
}

inline T rotate(T x, T count) {
    return T(WORD(U(x)) << (U(count) % BITS) | WORD(U(x)) >> (-WORD(count) % BITS));
}

inline T extract_bits(T x, uint offset, uint bits) {
    T at_top = T(WORD(x) << (BITS - offset - bits));
    return bits == 0 ? T(0) : T(at_top >> (BITS - bits));
}

inline T insert_bits(T base, T insert, uint offset, uint bits) {
    WORD field = bits == 0 ? 0 : WORD(U(-1)) >> (BITS - bits) << offset;
    return T((WORD(base) & ~field) | (WORD(insert) << offset & field));
}

#if BITS == 32
inline T mul24(T x, T y) {
    return T(U(x) * U(y));
}

inline T mad24(T x, T y, T z) {
    return T(U(x) * U(y) + U(z));
}
#endif

#undef SIGNED
#undef LARGEST
#undef WORD
#undef T
