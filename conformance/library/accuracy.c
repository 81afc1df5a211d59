/* Each math function's worst error against libm's doubles. Any device is held to the
 * specification's bounds, and the emulator also to bounds of its own where the specification has
 * none. */
#include "conformance/library/launching.h"
#include "support/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { BATCH = 1 << 16, FULL_BATCHES = 16 };
typedef enum { PRECISE, FAST, HALF } variant;

#define ROUNDED 0.5
#define EXACT 0.0
#define STATED true
#define OWN false

/* A fast function may be off by `ulp` or by `absolute`, for arguments from `low` to `high`. Where
 * the specification gives only a formula, or nothing, the bound is the emulator's own. */
typedef struct {
    double low, high, ulp, absolute;
    bool is_stated;
} fast_bound;

typedef struct {
    const char *call;
    double (*one)(double x);
    double (*two)(double x, double y);
    double ulp;
    fast_bound fast; /* {0} for the same as precise, over finite arguments */
} function;

static double rsqrt(double x) {
    return 1 / sqrt(x);
}

static double power_of_ten(double x) {
    return pow(10, x);
}

/* Reducing first keeps the argument exact. */
static double sin_of_turns(double x) {
    const double r = remainder(x, 2);
    return sin(M_PI * (fabs(r) > 0.5 ? copysign(1, r) - r : r));
}

static double cos_of_turns(double x) {
    const double r = fabs(remainder(x, 2));
    return r < 0.25 ? cos(M_PI * r) : sin(M_PI * (0.5 - r));
}

static double tan_of_turns(double x) {
    return cos_of_turns(x) == 0 ? -DBL_MAX : sin_of_turns(x) / cos_of_turns(x);
}

static double fraction(double x) {
    return isinf(x) ? -DBL_MAX : x - floor(x);
}

static double fractional_part(double x) {
    double whole = 0;
    return modf(x, &whole);
}

static double mantissa(double x) {
    int exponent = 0;
    return frexp(x, &exponent);
}

static double exponent_of(double x) {
    return isfinite(x) && x != 0 ? ilogb(x) : -DBL_MAX;
}

static double frexp_exponent(double x) {
    return isfinite(x) ? (x == 0 ? 0 : ilogb(x) + 1) : -DBL_MAX;
}

static double scaled(double x, double y) {
    return fabs(y) < 1000 ? ldexp(x, (int)y) : -DBL_MAX;
}

static double positive_power(double x, double y) {
    return x > 0 && isfinite(x) && isfinite(y) ? pow(x, y) : x < 0 ? NAN : -DBL_MAX;
}

static double sum(double x, double y) {
    return x + y;
}

static double product(double x, double y) {
    return x * y;
}

static double quotient(double x, double y) {
    return x / y;
}

static double fused(double x, double y) {
    return fma(x, y, -x);
}

/* A reference gives -DBL_MAX where the result is left open. */
static const function functions[] = {
    {"x + y", .two = sum, .ulp = ROUNDED},
    {"x * y", .two = product, .ulp = ROUNDED},
    {"x / y", .two = quotient, ROUNDED, {-1e30, 1e30, 2.5, 0, STATED}},
    {"divide(x, y)", .two = quotient, ROUNDED, {-1e30, 1e30, 2.5, 0, STATED}},
    {"fma(x, y, -x)", .two = fused, .ulp = ROUNDED},
    {"sqrt(x)", sqrt, .ulp = ROUNDED, {0, FLT_MAX, 3, 0, OWN}},
    {"rsqrt(x)", rsqrt, .ulp = ROUNDED, {0, FLT_MAX, 2, 0, STATED}},
    {"exp(x)", exp, .ulp = 4, {-80, 80, 3, 0, STATED}},
    {"exp2(x)", exp2, .ulp = 4, {-120, 120, 3, 0, STATED}},
    {"exp10(x)", power_of_ten, .ulp = 4, {-4, 4, 32, 0, OWN}},
    {"log(x)", log, .ulp = 4, {0, FLT_MAX, 3, 0x1p-21, STATED}},
    {"log2(x)", log2, .ulp = 4, {0, FLT_MAX, 2, 0x1p-22, STATED}},
    {"log10(x)", log10, .ulp = 4, {0, FLT_MAX, 5, 0x1p-22, OWN}},
    {"pow(x, y)", .two = pow, 16, {0.25, 8, 128, 0, OWN}},
    {"powr(x, y)", .two = positive_power, 16, {0.25, 8, 128, 0, OWN}},
    {"sin(x)", sin, .ulp = 4, {-M_PI, M_PI, 0, 0x1p-13, STATED}},
    {"cos(x)", cos, .ulp = 4, {-M_PI, M_PI, 0, 0x1p-13, STATED}},
    {"sincos(x, z)", sin, .ulp = 4, {-M_PI, M_PI, 0, 0x1p-13, STATED}},
    {"(sincos(x, z), z)", cos, .ulp = 4, {-M_PI, M_PI, 0, 0x1p-13, STATED}},
    {"tan(x)", tan, .ulp = 6, {-1, 1, 0, 0x1p-10, OWN}},
    {"sinpi(x)", sin_of_turns, .ulp = 4, {-1, 1, 0, 0x1p-13, STATED}},
    {"cospi(x)", cos_of_turns, .ulp = 4, {-1, 1, 0, 0x1p-13, STATED}},
    {"tanpi(x)", tan_of_turns, .ulp = 6, {-0.3, 0.3, 0, 0x1p-10, OWN}},
    {"asin(x)", asin, .ulp = 4, {-1, 1, 5, 0, STATED}},
    {"acos(x)", acos, .ulp = 4, {-1, 1, 5, 0, STATED}},
    {"atan(x)", atan, .ulp = 5},
    {"atan2(x, y)", .two = atan2, 6, {-1e9, 1e9, 12, 0, OWN}},
    {"sinh(x)", sinh, .ulp = 4, {-8, 8, 32, 0x1p-20, OWN}},
    {"cosh(x)", cosh, .ulp = 4, {-8, 8, 32, 0, OWN}},
    {"tanh(x)", tanh, .ulp = 5, {-40, 40, 0, 0x1p-20, OWN}},
    {"asinh(x)", asinh, .ulp = 4, {-1, 1e9, 8, 0x1p-19, OWN}},
    {"acosh(x)", acosh, .ulp = 4, {1.25, 1e9, 8, 0x1p-19, OWN}},
    {"atanh(x)", atanh, .ulp = 5, {-0.9, 0.9, 8, 0x1p-19, OWN}},
    {"fmod(x, y)", .two = fmod, EXACT, {4, 5, 0, 0x1p-20, OWN}},
    {"ceil(x)", ceil, .ulp = EXACT},
    {"floor(x)", floor, .ulp = EXACT},
    {"trunc(x)", trunc, .ulp = EXACT},
    {"rint(x)", rint, .ulp = EXACT},
    {"round(x)", round, .ulp = EXACT},
    {"fabs(x)", fabs, .ulp = EXACT},
    {"fract(x)", fraction, .ulp = 1}, /* it stays below 1, where rounding would not */
    {"modf(x, z)", fractional_part, .ulp = EXACT},
    {"(modf(x, z), z)", trunc, .ulp = EXACT},
    {"frexp(x, k)", mantissa, .ulp = EXACT},
    {"(frexp(x, k), k)", frexp_exponent, .ulp = EXACT},
    {"ilogb(x)", exponent_of, .ulp = EXACT},
    {"ldexp(x, int(y))", .two = scaled, .ulp = ROUNDED},
    {"fdim(x, y)", .two = fdim, .ulp = ROUNDED},
    {"fmin(x, y)", .two = fmin, .ulp = EXACT},
    {"fmax(x, y)", .two = fmax, .ulp = EXACT},
    {"copysign(x, y)", .two = copysign, .ulp = EXACT},
};

static foil_pipeline *kernel_for(variant which) {
    const char *cases = "";
    for (int i = 0; i < FOIL_COUNT(functions); i++)
        cases = test_format("%scase %d: out[t] = T(%s); break;\n", cases, i, functions[i].call);
    return library_kernel(
        test_format("#include <metal_stdlib>\nusing namespace metal;\ntypedef %s T;\n"
                    "kernel void test(device T *out, device const T *in, constant int &function,\n"
                    "                 uint t [[thread_position_in_grid]]) {\n"
                    "T x = in[2 * t], y = in[2 * t + 1], z; int k;\nswitch (function) {\n%s}}",
                    which == HALF ? "half" : "float", cases),
        which == FAST ? FOIL_MATH_FAST : FOIL_MATH_SAFE);
}

static number_format format_of(variant which) {
    return which == HALF ? NUMBER_HALF : NUMBER_FLOAT;
}

/* Special values, any bits, or a size that programs use. Float denormals may be flushed. */
static double draw(variant which, uint64_t *seed) {
    static const double specials[] = {0,        1,   0.5,     2,       3,    10,
                                      INFINITY, NAN, FLT_MAX, FLT_MIN, M_PI, 0x1p24};
    const uint64_t bits = library_random(seed);
    const double unit = ((double)(bits >> 40) * 0x1p-23) - 1;
    double value = number_decode(which == HALF ? bits >> 48 : bits >> 32, format_of(which));
    if (bits % 16 == 0)
        value = copysign(specials[bits / 16 % FOIL_COUNT(specials)], unit);
    else if (bits % 16 < 10)
        value = ldexp(unit, (int)(bits / 16 % 11) - 2);
    return which != HALF && fabs(value) < FLT_MIN ? 0 : number_round(value, format_of(which));
}

static bool has_range(const function *f, variant which) {
    return which == FAST && f->fast.high > f->fast.low;
}

/* Where the usual draw misses the range, any value in it will do. */
static double draw_within(const function *f, uint64_t *seed) {
    const double low = has_range(f, FAST) ? f->fast.low : -FLT_MAX;
    const double high = has_range(f, FAST) ? f->fast.high : FLT_MAX;
    const double x = draw(FAST, seed);
    if (x != 0 && x >= low && x <= high)
        return x;
    return (float)(low + ((high - low) * ((double)(library_random(seed) >> 12) + 1) * 0x1p-52));
}

static double error_in_ulp(double actual, double expected, variant which) {
    const int precision = which == HALF ? 10 : 23;
    const int lowest = which == HALF ? -14 : -126;
    const double overflow = which == HALF ? 0x1p16 : 0x1p128;
    if (isnan(actual) || isnan(expected))
        return isnan(actual) && isnan(expected) ? 0 : INFINITY;
    if (which != HALF && actual == 0 && fabs(expected) < FLT_MIN * (1 + FLT_EPSILON))
        return 0;
    actual = fmax(fmin(actual, overflow), -overflow);
    expected = fmax(fmin(expected, overflow), -overflow);
    const int exponent = expected == 0 || ilogb(expected) < lowest ? lowest : ilogb(expected);
    return ldexp(fabs(actual - expected), precision - exponent);
}

static bool is_bounded(const function *f, variant which) {
    if (test_has(FOIL_CAP_EXACT_MODEL))
        return true;
    if (which == HALF)
        return f->two != pow && f->two != positive_power;
    return !has_range(f, which) || f->fast.is_stated;
}

/* The specification lets "correctly rounded" mean toward zero. */
static double allowed_ulp(const function *f, variant which, double x, bool is_emulator) {
    const double ulp = f->ulp == ROUNDED && !is_emulator ? 1 : f->ulp;
    if (which == HALF)
        return fmin(ulp, 1);
    if (!has_range(f, which))
        return ulp;
    return f->fast.ulp + (f->one == exp || f->one == exp2 ? floor(fabs(2 * x)) : 0);
}

/* It also lets a device flush half's denormals, which the emulator keeps. */
static bool involves_denormal_half(double x, double y, double result) {
    const double values[] = {x, y, result};
    for (int i = 0; i < FOIL_COUNT(values); i++)
        if (values[i] != 0 && fabs(values[i]) < 0x1p-14)
            return true;
    return false;
}

typedef struct {
    foil_pipeline *kernel;
    variant which;
    size_t size;
    foil_buffer *in, *out;
    double *arguments;
    char *bytes;
} sweep;

/* The first argument of a half function takes every value. */
static void fill_arguments(sweep *self, const function *f, uint64_t *seed) {
    for (size_t i = 0; i < 2 * BATCH; i++) {
        double value = self->which == FAST ? draw_within(f, seed) : draw(self->which, seed);
        if (self->which == HALF && i % 2 == 0)
            value = number_decode(i / 2, NUMBER_HALF);
        const uint64_t bits = number_encode(value, format_of(self->which));
        self->arguments[i] = isnan(value) ? copysign(NAN, value) : value;
        memcpy(self->bytes + (i * self->size), &bits, self->size);
    }
    OK(foil_buffer_write(self->in, 0, self->bytes, 2 * BATCH * self->size, NULL));
}

static double run_batch(sweep *self, int index) {
    const function *f = &functions[index];
    OK(foil_launch(
        &(foil_launch_desc){.pipeline = self->kernel,
                            .threads = foil_1d(BATCH),
                            HOST_ARGUMENTS({.buffer = self->out}, {.slot = 1, .buffer = self->in},
                                           {.slot = 2, .bytes = &index, .length = sizeof index})}));
    OK(foil_buffer_read(self->out, 0, self->bytes, BATCH * self->size, NULL));
    const bool is_emulator = test_has(FOIL_CAP_EXACT_MODEL);
    double worst = 0;
    const char *failure = NULL;
    for (size_t i = 0; i < BATCH; i++) {
        const double x = self->arguments[2 * i];
        const double y = self->arguments[(2 * i) + 1];
        const double expected = f->one ? f->one(x) : f->two(x, y);
        uint64_t bits = 0;
        memcpy(&bits, self->bytes + (i * self->size), self->size);
        if (expected == -DBL_MAX || (f->two == copysign && isnan(y)) ||
            (self->which == FAST && !(fabs(expected) < FLT_MAX)) ||
            (self->which == HALF && !is_emulator &&
             involves_denormal_half(x, f->two ? y : 0, expected)))
            continue;
        const double actual = number_decode(bits, format_of(self->which));
        const double error = error_in_ulp(actual, expected, self->which);
        worst = fmax(worst, error);
        if (error > allowed_ulp(f, self->which, x, is_emulator) + 1e-6 && !failure &&
            !(self->which == FAST && fabs(actual - expected) <= f->fast.absolute))
            failure = test_format("at x = %a, y = %a is %a, not %a: %g ULP", x, y, actual, expected,
                                  error);
    }
    CHECK_MSG(!failure || !is_bounded(f, self->which), "%s %s", f->call, failure);
    return worst;
}

static void check_all(variant which) {
    const size_t size = which == HALF ? 2 : 4;
    sweep self = {kernel_for(which),
                  which,
                  size,
                  test_buffer(NULL, 2 * BATCH * size),
                  test_buffer(NULL, BATCH * size),
                  test_alloc(sizeof(double) * 2 * BATCH),
                  test_alloc(2 * BATCH * size)};
    double worst[FOIL_COUNT(functions)] = {0};
    uint64_t seed = 0;
    for (int batch = 0; batch < (test_is_full() ? FULL_BATCHES : 1); batch++) {
        for (int i = 0; i < FOIL_COUNT(functions); i++) {
            if (i == 0 || has_range(&functions[i], which) || has_range(&functions[i - 1], which))
                fill_arguments(&self, &functions[i], &seed);
            if (batch == 0 || which != HALF || functions[i].two)
                worst[i] = fmax(worst[i], run_batch(&self, i));
        }
    }
    for (int i = 0; test_is_full() && i < FOIL_COUNT(functions); i++)
        printf("# %s: %.2f ULP\n", functions[i].call, worst[i]);
}

TEST(precise_float_functions) {
    check_all(PRECISE);
}

TEST(fast_float_functions) {
    check_all(FAST);
}

TEST(half_functions_of_every_value) {
    test_expect_report(FOIL_CHECK_OVERFLOW);
    check_all(HALF);
}
