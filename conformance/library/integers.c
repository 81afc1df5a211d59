/* The integer functions of each type, against 128-bit arithmetic. */
#include "conformance/library/launching.h"

enum { EDGES = 10, THREADS = 4096 };

__extension__ typedef __int128 wide;
__extension__ typedef unsigned __int128 unsigned_wide;

typedef enum {
    ABS,
    ABSDIFF,
    ADDSAT,
    SUBSAT,
    HADD,
    RHADD,
    MULHI,
    MADHI,
    MADSAT,
    MIN,
    MAX,
    MIN3,
    MAX3,
    MEDIAN3,
    CLAMP,
    CLZ,
    CTZ,
    POPCOUNT,
    REVERSE,
    ROTATE,
    FUNCTION_COUNT
} function;

static const char *const calls[] = {
    [ABS] = "abs(x)",
    [ABSDIFF] = "absdiff(x, y)",
    [ADDSAT] = "addsat(x, y)",
    [SUBSAT] = "subsat(x, y)",
    [HADD] = "hadd(x, y)",
    [RHADD] = "rhadd(x, y)",
    [MULHI] = "mulhi(x, y)",
    [MADHI] = "madhi(x, y, z)",
    [MADSAT] = "madsat(x, y, z)",
    [MIN] = "min(x, y)",
    [MAX] = "max(x, y)",
    [MIN3] = "min3(x, y, z)",
    [MAX3] = "max3(x, y, z)",
    [MEDIAN3] = "median3(x, y, z)",
    [CLAMP] = "clamp(x, min(y, z), max(y, z))",
    [CLZ] = "clz(x)",
    [CTZ] = "ctz(x)",
    [POPCOUNT] = "popcount(x)",
    [REVERSE] = "reverse_bits(x)",
    [ROTATE] = "rotate(x, y)",
};

typedef struct {
    const char *name;
    int bits;
    bool is_signed;
} integer;

static const integer integers[] = {
    {"char", 8, true}, {"uchar", 8, false}, {"short", 16, true}, {"ushort", 16, false},
    {"int", 32, true}, {"uint", 32, false}, {"long", 64, true},  {"ulong", 64, false},
};

static wide wrap(const integer *type, unsigned_wide value) {
    const wide range = (wide)1 << type->bits;
    const wide low = (wide)(value % range);
    return type->is_signed && low >= range / 2 ? low - range : low;
}

static wide lesser(wide a, wide b) {
    return a < b ? a : b;
}

static wide greater(wide a, wide b) {
    return a > b ? a : b;
}

static wide saturate(const integer *type, wide value) {
    const wide top = ((wide)1 << (type->bits - type->is_signed)) - 1;
    return greater(lesser(value, top), type->is_signed ? -top - 1 : 0);
}

static wide on_bits(const integer *type, function f, wide x, wide y) {
    const int last = type->bits - 1;
    wide result = f == CLZ || f == CTZ ? type->bits : 0;
    for (int i = 0; i <= last; i++) {
        if (!(x >> i & 1))
            continue;
        switch (f) {
        case CLZ: result = last - i; break;
        case CTZ: result = lesser(result, i); break;
        case POPCOUNT: result++; break;
        case REVERSE: result |= (wide)1 << (last - i); break;
        default: result |= (wide)1 << ((i + y) & last);
        }
    }
    return result;
}

static wide model(const integer *type, function f, wide x, wide y, wide z) {
    const unsigned_wide product = (unsigned_wide)x * (unsigned_wide)y;
    const bool is_huge = !type->is_signed && product >> 64;
    switch (f) {
    case ABS: return greater(x, -x);
    case ABSDIFF: return greater(x - y, y - x);
    case ADDSAT: return saturate(type, x + y);
    case SUBSAT: return saturate(type, x - y);
    case HADD: return (x + y) >> 1;
    case RHADD: return (x + y + 1) >> 1;
    case MULHI: return (wide)(product >> type->bits);
    case MADHI: return (wide)(product >> type->bits) + z;
    case MADSAT: return is_huge ? -1 : saturate(type, (wide)product + z);
    case MIN: return lesser(x, y);
    case MAX: return greater(x, y);
    case MIN3: return lesser(x, lesser(y, z));
    case MAX3: return greater(x, greater(y, z));
    case MEDIAN3:
    case CLAMP: return x + y + z - lesser(x, lesser(y, z)) - greater(x, greater(y, z));
    default: return on_bits(type, f, x, y);
    }
}

/* Every triple of edge values, then random ones of every size. */
static void make_operands(const integer *type, uint64_t *operands) {
    const uint64_t half = (uint64_t)1 << (type->bits - 1);
    const uint64_t root = (uint64_t)1 << (type->bits / 2);
    const uint64_t edges[EDGES] = {0, 1, 2, -1, -2, half, half - 1, half + 1, root, root - 1};
    uint64_t seed = 4;
    for (int t = 0; t < THREADS; t++) {
        for (int k = 0, digits = t; k < 3; k++, digits /= EDGES) {
            const int64_t bits = (int64_t)library_random(&seed);
            operands[(3 * t) + k] =
                t < EDGES * EDGES * EDGES ? edges[digits % EDGES] : (uint64_t)(bits >> (bits & 63));
        }
    }
}

static void check_type(const integer *type, const uint64_t *operands, const uint64_t *results) {
    for (function f = 0; f < FUNCTION_COUNT; f++) {
        for (int t = 0; t < THREADS; t++) {
            const uint64_t *in = &operands[3 * t];
            const wide expected =
                wrap(type, model(type, f, wrap(type, in[0]), wrap(type, in[1]), wrap(type, in[2])));
            const uint64_t actual = results[(f * THREADS) + t];
            if (!CHECK_MSG(wrap(type, actual) == expected,
                           "%s of %s %llx, %llx, %llx is %llx, not %llx", calls[f], type->name,
                           (long long)in[0], (long long)in[1], (long long)in[2], (long long)actual,
                           (long long)expected))
                break;
        }
    }
}

TEST(every_function_of_every_type) {
    enum {
        TYPES = FOIL_COUNT(integers),
        OPERANDS = 3 * THREADS,
        RESULTS = FUNCTION_COUNT * THREADS
    };
    uint64_t *operands = test_alloc(sizeof *operands * TYPES * OPERANDS);
    const char *body = "";
    const char *uses = "";
    for (function f = 0; f < FUNCTION_COUNT; f++)
        body = test_format("%sout[%d] = ulong(%s);\n", body, f * THREADS, calls[f]);
    for (int i = 0; i < TYPES; i++) {
        make_operands(&integers[i], operands + (i * OPERANDS));
        uses = test_format("%sapply<%s>(out + %d + t, in + %d + 3 * t);\n", uses, integers[i].name,
                           i * RESULTS, i * OPERANDS);
    }
    foil_pipeline *kernel = library_kernel(
        test_format(
            "#include <metal_stdlib>\nusing namespace metal;\n"
            "template <typename T> void apply(device ulong *out, device const ulong *in) {\n"
            "T x = T(in[0]), y = T(in[1]), z = T(in[2]);\n%s}\n"
            "kernel void test(device ulong *out, device const ulong *in,\n"
            "                 uint t [[thread_position_in_grid]]) {\n%s}",
            body, uses),
        FOIL_MATH_FAST);
    const uint64_t *results =
        library_run(kernel, THREADS, 64, operands, sizeof *operands * TYPES * OPERANDS,
                    sizeof *results * TYPES * RESULTS);
    for (int i = 0; i < TYPES; i++)
        check_type(&integers[i], operands + (i * OPERANDS), results + (i * RESULTS));
}
