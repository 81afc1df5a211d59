/* Every simd_ and quad_ function, over random sets of active lanes, against a host model. */
#include "conformance/library/launching.h"
#include "support/number.h"

#include <math.h>
#include <string.h>

enum { GROUP = 69, GROUPS = 12, THREADS = GROUP * GROUPS, COMPONENTS = 4, LANES = 32 };

typedef enum { SIGNED, UNSIGNED, FLOATING } number_kind;

typedef struct {
    const char *name, *bits_name;
    number_kind kind;
    int size;
} element;

static const element elements[] = {
    {"float", "uint", FLOATING, 4}, {"half", "ushort", FLOATING, 2},
    {"int", "uint", SIGNED, 4},     {"uint", "uint", UNSIGNED, 4},
    {"short", "ushort", SIGNED, 2}, {"ushort", "ushort", UNSIGNED, 2},
    {"char", "uchar", SIGNED, 1},   {"uchar", "uchar", UNSIGNED, 1},
};

typedef enum { AT, DOWN, UP, XOR, ROTATE_DOWN, ROTATE_UP, FILL_DOWN, FILL_UP, FIRST, FOLD } route;
typedef enum { WHOLE, INCLUSIVE, EXCLUSIVE } span;

typedef struct {
    const char *call;
    route route;
    bool per_lane; /* of AT: each lane names its own source; of a fill: it has a modulo */
    char operation;
    span span;
} function;

static const function functions[] = {
    {"broadcast(x, n)", .route = AT},
    {"shuffle(x, own)", AT, .per_lane = true},
    {"shuffle_down(x, n)", .route = DOWN},
    {"shuffle_up(x, n)", .route = UP},
    {"shuffle_xor(x, n)", .route = XOR},
    {"shuffle_rotate_down(x, n)", .route = ROTATE_DOWN},
    {"shuffle_rotate_up(x, n)", .route = ROTATE_UP},
    {"shuffle_and_fill_down(x, y, n)", .route = FILL_DOWN},
    {"shuffle_and_fill_up(x, y, n)", .route = FILL_UP},
    {"shuffle_and_fill_down(x, y, n / 2, width / 2)", FILL_DOWN, .per_lane = true},
    {"shuffle_and_fill_up(x, y, n / 2, width / 2)", FILL_UP, .per_lane = true},
    {"broadcast_first(x)", .route = FIRST},
    {"sum(x)", FOLD, .operation = '+'},
    {"product(x)", FOLD, .operation = '*'},
    {"min(x)", FOLD, .operation = '<'},
    {"max(x)", FOLD, .operation = '>'},
    {"prefix_inclusive_sum(x)", FOLD, .operation = '+', .span = INCLUSIVE},
    {"prefix_exclusive_sum(x)", FOLD, .operation = '+', .span = EXCLUSIVE},
    {"prefix_inclusive_product(x)", FOLD, .operation = '*', .span = INCLUSIVE},
    {"prefix_exclusive_product(x)", FOLD, .operation = '*', .span = EXCLUSIVE},
    {"and(x)", FOLD, .operation = '&'},
    {"or(x)", FOLD, .operation = '|'},
    {"xor(x)", FOLD, .operation = '^'},
};
enum { FUNCTIONS = FOIL_COUNT(functions), INTEGER_ONLY = 3 };

/* `defined` has a bit for each function whose source lane is active. */
typedef struct {
    uint32_t active, n, own, defined[2];
    uint32_t x[COMPONENTS], y[COMPONENTS];
} thread_input;

// clang-format off
static const char prelude[] = HOST_MSL(
    struct input {
        uint active, n, own, defined[2], x[4], y[4];
    };
    static T load(device const uint *bits) {
        T value;
        for (int c = 0; c < N; c++)
            ((thread S *)&value)[c] = as_type<S>(B(bits[c]));
        return value;
    }
    static void store(device uint *bits, T value, uint defined) {
        for (int c = 0; c < N; c++)
            bits[c] = defined & 1 ? as_type<B>(((thread S *)&value)[c]) : 0;
    }
    kernel void test(device uint *out, device const input *in, uint t [[thread_position_in_grid]]));
// clang-format on

static int function_count(const element *type) {
    return type->kind == FLOATING ? FUNCTIONS - INTEGER_ONLY : FUNCTIONS;
}

static const char *source_for(const element *type, int components) {
    const char *body = "";
    for (int quad = 0; quad < 2; quad++) {
        body = test_format("%s width = %d; n = in[t].n %% width; own = in[t].own %% width;\n", body,
                           quad ? 4 : LANES);
        for (int f = 0; f < function_count(type); f++)
            body = test_format("%s store(out + (%d + t) * 4, %s_%s, in[t].defined[%d] >> %d);\n",
                               body, ((quad * FUNCTIONS) + f) * THREADS, quad ? "quad" : "simd",
                               functions[f].call, quad, f);
    }
    return test_format("#define S %s\n#define B %s\n#define N %d\n#define T %s%s\n%s {\n"
                       "if (!in[t].active) return;\n"
                       "T x = load(in[t].x), y = load(in[t].y); ushort width, n, own;\n%s}",
                       type->name, type->bits_name, components, type->name,
                       components > 1 ? test_format("%d", components) : "", prelude, body);
}

static uint32_t wrap(const element *type, uint64_t bits) {
    return (uint32_t)(bits & (((uint64_t)1 << (8 * type->size)) - 1));
}

static double decode(const element *type, uint32_t bits) {
    if (type->kind == FLOATING)
        return number_decode(bits, type->size == 2 ? NUMBER_HALF : NUMBER_FLOAT);
    const double range = ldexp(1, 8 * type->size);
    return type->kind == SIGNED && bits >= range / 2 ? bits - range : bits;
}

static uint32_t encode(const element *type, double value) {
    if (type->kind == FLOATING)
        return (uint32_t)number_encode(value, type->size == 2 ? NUMBER_HALF : NUMBER_FLOAT);
    return wrap(type, (uint64_t)(int64_t)value);
}

static uint32_t combine(const element *type, char operation, uint32_t a, uint32_t b) {
    const double x = decode(type, a);
    const double y = decode(type, b);
    switch (operation) {
    case '+': return encode(type, x + y);
    case '*': return type->kind == FLOATING ? encode(type, x * y) : wrap(type, (uint64_t)a * b);
    case '<': return x < y ? a : b;
    case '>': return x > y ? a : b;
    case '&': return a & b;
    case '|': return a | b;
    default: return a ^ b;
    }
}

/* One SIMD-group or quad, of which `live` lanes exist. */
typedef struct {
    const thread_input *lanes;
    int width, live, lane;
} segment;

static segment segment_of(const thread_input *inputs, int thread, int width) {
    const int lane = thread % GROUP % width;
    const int left = GROUP - (thread % GROUP) + lane;
    return (segment){inputs + thread - lane, width, left < width ? left : width, lane};
}

static uint32_t fold(const element *type, const function *f, segment s, int component) {
    const int end = f->span == WHOLE ? s.live : s.lane + (f->span == INCLUSIVE);
    uint32_t total = encode(type, f->operation == '*');
    for (int lane = 0, seen = 0; lane < end; lane++) {
        const uint32_t x = s.lanes[lane].x[component];
        if (s.lanes[lane].active)
            total = seen++ ? combine(type, f->operation, total, x) : x;
    }
    return total;
}

/* The lane that a shuffle reads, and whether it reads the filling there. */
static int source_lane(const function *f, segment s, bool *fills) {
    const int n = (int)s.lanes[s.lane].n % s.width;
    const int modulo = f->per_lane ? s.width / 2 : s.width;
    const int step = (f->per_lane ? n / 2 : n) * (f->route == FILL_UP ? -1 : 1);
    const int moved = (s.lane % modulo) + step;
    int first = 0;
    switch (f->route) {
    case AT: return f->per_lane ? (int)s.lanes[s.lane].own % s.width : n;
    case DOWN: return s.lane + n < s.width ? s.lane + n : s.lane;
    case UP: return s.lane >= n ? s.lane - n : s.lane;
    case XOR: return s.lane ^ n;
    case ROTATE_DOWN: return (s.lane + n) % s.width;
    case ROTATE_UP: return (s.lane + s.width - n) % s.width;
    case FILL_DOWN:
    case FILL_UP:
        *fills = moved < 0 || moved >= modulo;
        return s.lane - (s.lane % modulo) + ((moved + modulo) % modulo);
    default:
        while (!s.lanes[first].active)
            first++;
        return first;
    }
}

/* Gives whether the result is defined. */
static bool model(const element *type, const function *f, segment s, int component,
                  uint32_t *result) {
    bool fills = false;
    const int lane = source_lane(f, s, &fills);
    if (lane >= s.live || !s.lanes[lane].active)
        return false;
    *result = f->route == FOLD ? fold(type, f, s, component)
                               : (fills ? s.lanes[lane].y : s.lanes[lane].x)[component];
    return true;
}

/* Floats are such that sums and products are exact in any order, even in half. Odd integers keep
 * products from becoming 0. */
static uint32_t random_value(const element *type, int thread, uint64_t *seed) {
    const uint64_t bits = library_random(seed);
    if (type->kind != FLOATING)
        return wrap(type, bits | (thread % 8 != 0));
    const double size = thread % GROUP % 4 == 1 ? 2 : thread % GROUP % 4 == 2 ? 0.5 : 1;
    return encode(type, (bits & 1 ? -1 : 1) * (bits & 6 ? size : 1));
}

static thread_input *make_inputs(const element *type) {
    thread_input *inputs = test_alloc(THREADS * sizeof *inputs);
    uint64_t seed = 1;
    for (int t = 0; t < THREADS; t++) {
        const int density = 4 - (t / GROUP % 4);
        inputs[t].active = (int)(library_random(&seed) % 4) < density;
        inputs[t].n = (uint32_t)(t / GROUP * 11 % LANES);
        inputs[t].own = (uint32_t)(library_random(&seed) % LANES);
        for (int c = 0; c < COMPONENTS; c++) {
            inputs[t].x[c] = random_value(type, t, &seed);
            inputs[t].y[c] = encode(type, 3 + (t % 100) + c);
        }
    }
    for (int i = 0; i < THREADS * 2 * FUNCTIONS; i++) {
        const int t = i % THREADS;
        const int f = i / THREADS % FUNCTIONS;
        const int quad = i / THREADS / FUNCTIONS;
        uint32_t unused = 0;
        if (inputs[t].active &&
            model(type, &functions[f], segment_of(inputs, t, quad ? 4 : LANES), 0, &unused))
            inputs[t].defined[quad] |= 1U << f;
    }
    return inputs;
}

static void check_function(const element *type, int components, const thread_input *inputs,
                           const uint32_t *out, int quad, const function *f) {
    for (int i = 0; i < THREADS * components; i++) {
        const int t = i / components;
        const int c = i % components;
        uint32_t expected = 0;
        if (inputs[t].active)
            model(type, f, segment_of(inputs, t, quad ? 4 : LANES), c, &expected);
        const uint32_t actual = out[(t * COMPONENTS) + c];
        if (!CHECK_MSG(decode(type, actual) == decode(type, expected),
                       "%s_%s of %s x %d: thread %d, component %d has %g, not %g",
                       quad ? "quad" : "simd", f->call, type->name, components, t, c,
                       decode(type, actual), decode(type, expected)))
            return;
    }
}

static void check_type(const element *type, int components) {
    enum { ROW = THREADS * COMPONENTS };
    foil_pipeline *kernel = library_kernel(source_for(type, components), FOIL_MATH_FAST);
    const thread_input *inputs = make_inputs(type);
    const uint32_t *out = library_run(kernel, THREADS, GROUP, inputs, THREADS * sizeof *inputs,
                                      sizeof *out * 2 * FUNCTIONS * ROW);
    for (int quad = 0; quad < 2; quad++)
        for (int f = 0; f < function_count(type); f++)
            check_function(type, components, inputs, out + (((quad * FUNCTIONS) + f) * ROW), quad,
                           &functions[f]);
}

TEST(every_function_of_every_scalar) {
    for (int i = 0; i < FOIL_COUNT(elements); i++)
        check_type(&elements[i], 1);
}

TEST(vectors_go_by_component) {
    check_type(&elements[1], 3);
}

TEST(both_schedules_agree) {
    FOR_EACH_SCHEDULE {
        check_type(&elements[0], 1);
        check_type(&elements[6], 1);
    }
}

FULL_TEST(every_function_of_every_vector) {
    FOR_EACH_SCHEDULE {
        for (int i = 0; i < FOIL_COUNT(elements) * COMPONENTS; i++)
            check_type(&elements[i / COMPONENTS], 1 + (i % COMPONENTS));
    }
}

static const char votes[] = HOST_MSL(
    kernel void test(device uint *out, device const uint *in, uint t [[thread_position_in_grid]]) {
        if (in[t] == 0)
            return;
        const bool vote = in[t] == 2;
        out += t * 6;
        out[0] = uint(simd_vote::vote_t(simd_ballot(vote)));
        out[1] = uint(simd_vote::vote_t(simd_active_threads_mask()));
        out[2] = simd_all(vote) | simd_any(vote) << 1 | simd_is_first() << 2 |
                 simd_ballot(vote).all() << 3 | simd_ballot(vote).any() << 4;
        out[3] = quad_vote::vote_t(quad_ballot(vote)) & 15;
        out[4] = quad_vote::vote_t(quad_active_threads_mask()) & 15;
        out[5] = quad_all(vote) | quad_any(vote) << 1 | quad_is_first() << 2 |
                 quad_ballot(vote).all() << 3 | quad_ballot(vote).any() << 4;
    });

static void check_votes(const uint32_t *in, int t, int width, const uint32_t *out) {
    const int lane = t % GROUP % width;
    uint32_t active = 0;
    uint32_t ayes = 0;
    for (int k = 0; k < width && (t % GROUP) - lane + k < GROUP; k++) {
        active |= (uint32_t)(in[t - lane + k] != 0) << k;
        ayes |= (uint32_t)(in[t - lane + k] == 2) << k;
    }
    const bool everyone = ayes == UINT32_MAX >> (LANES - width);
    CHECK_INT(out[0], ayes);
    CHECK_INT(out[1], active);
    CHECK_INT(out[2], (ayes == active) | (ayes != 0) << 1 | (lane == __builtin_ctz(active)) << 2 |
                          everyone << 3 | (ayes != 0) << 4);
}

TEST(votes_count_active_lanes_only) {
    /* 0 is inactive, 1 votes no and 2 votes yes. Each group draws from one of these. */
    static const char *const mixtures[] = {"222", "111", "022", "011", "012", "122"};
    uint32_t in[THREADS];
    uint64_t seed = 2;
    for (int t = 0; t < THREADS; t++)
        in[t] =
            (uint32_t)(mixtures[t / GROUP % FOIL_COUNT(mixtures)][library_random(&seed) % 3] - '0');
    foil_pipeline *kernel = library_kernel(votes, FOIL_MATH_FAST);
    FOR_EACH_SCHEDULE {
        const uint32_t *out = library_run(kernel, THREADS, GROUP, in, sizeof in, 6 * sizeof in);
        for (int t = 0; t < THREADS; t++) {
            if (!in[t])
                continue;
            check_votes(in, t, LANES, out + (6 * t));
            check_votes(in, t, 4, out + (6 * t) + 3);
        }
    }
}
