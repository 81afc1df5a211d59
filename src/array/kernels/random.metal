// Philox4x32-10, from Salmon et al., "Parallel random numbers: as easy as 1, 2, 3" (2011).

namespace foil {
namespace arrays {

inline uint4 philox(ulong counter, ulong seed) {
    uint x = uint(counter), y = uint(counter >> 32), z = 0, w = 0;
    uint low_key = uint(seed), high_key = uint(seed >> 32);
    for (int round = 0; round < 10; round++) {
        const ulong first = 0xD2511F53ul * x, second = 0xCD9E8D57ul * z;
        x = uint(second >> 32) ^ y ^ low_key;
        y = uint(second);
        z = uint(first >> 32) ^ w ^ high_key;
        w = uint(first);
        low_key += 0x9E3779B9u;
        high_key += 0xBB67AE85u;
    }
    return uint4(x, y, z, w);
}

inline long random_bits(ulong counter, ulong seed, ulong mask) {
    const uint4 block = philox(counter, seed);
    return long((ulong(block.y) << 32 | block.x) & mask);
}

// A multiple of 2^-digits below 1, which a type with that many digits holds exactly.
inline float unit_interval(uint bits, int digits) {
    return float(bits >> (32 - digits)) / float(1 << digits);
}

// A pair of uniform numbers, or with a `deviation` a pair of normal ones by Box and Muller.
inline complex<float> random_pair(ulong counter, ulong seed, int digits, float deviation) {
    const uint4 block = philox(counter, seed);
    if (deviation == 0.0f) {
        return complex<float>(unit_interval(block.x, digits), unit_interval(block.y, digits));
    }
    const float above_zero = (float(block.x) + 0.5f) / 4294967296.0f;
    const float radius = deviation * metal::sqrt(-2.0f * metal::log(above_zero));
    const float turns = 2.0f * unit_interval(block.y, 24);
    return complex<float>(radius * metal::cospi(turns), radius * metal::sinpi(turns));
}

} // namespace arrays
} // namespace foil
