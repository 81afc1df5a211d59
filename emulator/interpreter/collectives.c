/* SIMD-group operations, in the order and with the identities that abi.md fixes. The vectoriser has
 * its own, and the tests hold the two to the same bits. */
#include "emulator/interpreter/lanes.h"
#include "emulator/interpreter/state.h"
#include "emulator/runtime/matrix.h"

typedef uint32_t lane_words[EMU_LANES];

#define EACH_LANE(to, expression)                                                                  \
    for (uint32_t lane = 0; lane < EMU_LANES; lane++)                                              \
    (to)[lane] = (expression)

SPECIALISED void take_active(uint32_t *restrict to, const uint32_t *restrict from, uint32_t mask,
                             uint32_t otherwise) {
    EACH_LANE(to, otherwise ^ ((from[lane] ^ otherwise) & -(uint32_t)emu_has_lane(mask, lane)));
}

static bool is_float(const program_site *site) {
    return site->type == AS_FLOAT || site->type == AS_HALF;
}

/* Halves travel as floats. */
static uint32_t identity(const program_site *site) {
    const bool is_signed = site->type == AS_INT;
    switch (site->operation) {
    case OPERATOR_ADD: return is_float(site) ? op_float_bits(-0.0F) : 0;
    case OPERATOR_MULTIPLY: return is_float(site) ? op_float_bits(1) : 1;
    case OPERATOR_MIN: return is_float(site) ? op_float_bits(NAN) : UINT32_MAX >> is_signed;
    case OPERATOR_MAX: return is_float(site) ? op_float_bits(NAN) : (uint32_t)is_signed << 31;
    case OPERATOR_AND: return UINT32_MAX;
    default: return 0;
    }
}

SPECIALISED void join_floats(site_operator operation, uint32_t *restrict to,
                             const uint32_t *restrict left, const uint32_t *restrict right) {
#define X op_as_float32(left[lane])
#define Y op_as_float32(right[lane])
    switch (operation) {
    case OPERATOR_MIN: EACH_LANE(to, (Y < X) | isunordered(X, X) ? right[lane] : left[lane]); break;
    case OPERATOR_MAX: EACH_LANE(to, (Y > X) | isunordered(X, X) ? right[lane] : left[lane]); break;
    case OPERATOR_MULTIPLY: EACH_LANE(to, op_float_bits(X * Y)); break;
    default: EACH_LANE(to, op_float_bits(X + Y));
    }
#undef X
#undef Y
}

SPECIALISED void join_integers(const program_site *site, uint32_t *restrict to,
                               const uint32_t *restrict left, const uint32_t *restrict right) {
    const uint32_t bias = (uint32_t)(site->type == AS_INT) << 31;
#define IS_LESS ((left[lane] ^ bias) < (right[lane] ^ bias))
    switch (site->operation) {
    case OPERATOR_MIN: EACH_LANE(to, IS_LESS ? left[lane] : right[lane]); break;
    case OPERATOR_MAX: EACH_LANE(to, IS_LESS ? right[lane] : left[lane]); break;
    case OPERATOR_MULTIPLY: EACH_LANE(to, left[lane] * right[lane]); break;
    case OPERATOR_AND: EACH_LANE(to, left[lane] & right[lane]); break;
    case OPERATOR_OR: EACH_LANE(to, left[lane] | right[lane]); break;
    case OPERATOR_XOR: EACH_LANE(to, left[lane] ^ right[lane]); break;
    default: EACH_LANE(to, left[lane] + right[lane]);
    }
#undef IS_LESS
}

SPECIALISED void join(cpu_isa isa, const program_site *site, uint32_t *restrict to,
                      const uint32_t *restrict left, const uint32_t *restrict right) {
    if (is_float(site))
        join_floats(site->operation, to, left, right);
    else
        join_integers(site, to, left, right);
    if (site->type == AS_HALF) {
        uint16_t halves[EMU_LANES];
        lanes_to_half(isa, halves, to);
        lanes_from_half(isa, to, halves);
    }
}

/* How far the lane lies that a segment's first lane joins at `step`, or 0 after the last. */
static uint32_t partner(const worker *host, uint32_t segment, uint32_t step) {
    switch (host->launch->dispatch->options.sum_order) {
    case EMU_SUM_NEIGHBOURS: return (1U << step) % segment;
    case EMU_SUM_HALVES: return segment / 2 >> step;
    default: return (step + 1) % segment;
    }
}

/* Only a segment's first lane joins in the right order at every step, and only it is read. */
SPECIALISED void reduce(cpu_isa isa, const worker *host, const program_site *site,
                        uint32_t *restrict values) {
    const bool is_tree = host->launch->dispatch->options.sum_order != EMU_SUM_SEQUENTIAL;
    lane_words sums, sources, others, joined;
    EACH_LANE(sums, values[lane]);
    for (uint32_t step = 0, distance; (distance = partner(host, site->segment, step)); step++) {
        EACH_LANE(sources, lane ^ distance);
        lanes_permute(isa, others, is_tree ? sums : values, sources);
        join(isa, site, joined, sums, others);
        EACH_LANE(sums, joined[lane]);
    }
    EACH_LANE(sources, lane & -site->segment);
    lanes_permute(isa, values, sums, sources);
}

SPECIALISED void scan(cpu_isa isa, const program_site *site, uint32_t *restrict values) {
    const uint32_t last = site->segment - 1;
    lane_words sources, below, joined;
    for (uint32_t distance = 1; distance <= last; distance *= 2) {
        EACH_LANE(sources, lane - distance);
        lanes_permute(isa, below, values, sources);
        join(isa, site, joined, below, values);
        EACH_LANE(values, (lane & last) < distance ? values[lane] : joined[lane]);
    }
    if (site->fold == FOLD_INCLUSIVE)
        return;
    const uint32_t empty = identity(site);
    EACH_LANE(sources, lane - 1);
    lanes_permute(isa, below, values, sources);
    EACH_LANE(values, lane & last ? below[lane] : empty);
    if (site->operation == OPERATOR_ADD && is_float(site))
        EACH_LANE(values, values[lane] == op_float_bits(-0.0F) ? 0 : values[lane]);
}

SPECIALISED void combine(cpu_isa isa, const interpreter *self, const program_site *site,
                         uint32_t *restrict result, const uint32_t *restrict operand) {
    uint16_t halves[EMU_LANES];
    lane_words widened;
    if (site->type == AS_HALF) {
        EACH_LANE(halves, (uint16_t)operand[lane]);
        lanes_from_half(isa, widened, halves);
    }
    take_active(result, site->type == AS_HALF ? widened : operand, self->mask, identity(site));
    if (site->fold == FOLD_REDUCE)
        reduce(isa, self->host, site, result);
    else
        scan(isa, site, result);
    if (site->type == AS_HALF) {
        lanes_to_half(isa, halves, result);
        EACH_LANE(result, halves[lane]);
    }
}

SPECIALISED void shuffle(cpu_isa isa, uint32_t mask, uint32_t *restrict result,
                         const uint32_t *restrict operand, const uint32_t *restrict wanted) {
    lane_words values, sources;
    take_active(values, operand, mask, 0);
    EACH_LANE(sources, wanted[lane] < EMU_LANES ? wanted[lane] : lane);
    lanes_permute(isa, result, values, sources);
}

SPECIALISED void multiply_matrices(cpu_isa isa, const interpreter *self, uint32_t *restrict result,
                                   const uint32_t *operands) {
    enum { A0, A1, B, C };
    lane_words factors[C], sums, own_rows, own_columns;
    for (int i = A0; i < C; i++)
        take_active(factors[i], interp_register(self, operands[i]), self->mask, 0);
    EACH_LANE(sums, ((const uint32_t *)interp_register(self, operands[C]))[lane]);
    EACH_LANE(own_rows, emu_matrix_lane(emu_matrix_row(lane), 0));
    EACH_LANE(own_columns, emu_matrix_lane(0, emu_matrix_column(lane)));
    for (uint32_t k = 0; k < MATRIX_SIZE; k++) {
        lane_words sources, x, y;
        EACH_LANE(sources, own_rows[lane] | emu_matrix_lane(0, k));
        lanes_permute(isa, x, factors[A0 + k % 2], sources);
        EACH_LANE(sources, own_columns[lane] | emu_matrix_lane(k, 0));
        lanes_permute(isa, y, factors[B], sources);
        EACH_LANE(sums, op_FMA_32_32(x[lane], y[lane], sums[lane], 0));
    }
    EACH_LANE(result, sums[lane]);
}

SPECIALISED void collective(cpu_isa isa, interpreter *self, const instruction *now) {
    const program_site *site = &self->host->sites[now->extra];
    const uint32_t *operands = interp_list(self, now);
    const void *first = interp_register(self, operands[0]);
    uint32_t *result = interp_register(self, now->result);
    if (site->kind == SITE_BALLOT) {
        const uint32_t votes = lanes_where(first) & self->mask;
        EACH_LANE(result, votes);
    } else if (site->kind == SITE_SHUFFLE) {
        shuffle(isa, self->mask, result, first, interp_register(self, operands[1]));
    } else if (site->kind == SITE_MATRIX) {
        multiply_matrices(isa, self, result, operands);
    } else {
        combine(isa, self, site, result, first);
    }
    if (self->host->has_shadows)
        interp_shadow_collective(self, now);
}

INSTRUCTION_CLONES(collective)
instruction_clones interp_collective = ISA_TABLE(collective);
