#include "emulator/runtime/collective.h"

#include "emulator/runtime/arithmetic.h"

typedef uint32_t lane_values[EMU_LANES];

static uint32_t encode(site_number type, float value) {
    return type == AS_HALF ? half_from_double(value) : emu_float_bits(value);
}

static uint32_t identity(const program_site *site) {
    const site_number type = site->type;
    const bool is_float = type == AS_FLOAT || type == AS_HALF;
    switch (site->operation) {
    case OPERATOR_ADD: return is_float ? encode(type, -0.0F) : 0;
    case OPERATOR_MULTIPLY: return is_float ? encode(type, 1) : 1;
    case OPERATOR_MIN:
        if (is_float)
            return encode(type, NAN);
        return type == AS_INT ? INT32_MAX : UINT32_MAX;
    case OPERATOR_MAX:
        if (is_float)
            return encode(type, NAN);
        return type == AS_INT ? (uint32_t)INT32_MIN : 0;
    case OPERATOR_AND: return UINT32_MAX;
    default: return 0;
    }
}

static uint32_t join(const program_site *site, uint32_t left, uint32_t right) {
    return (uint32_t)emu_operate(site->operation, site->type, left, right);
}

static void reduce(const worker *self, const program_site *site, uint32_t *segment) {
    const uint32_t count = site->segment;
    switch (self->launch->dispatch->options.sum_order) {
    case EMU_SUM_NEIGHBOURS:
        for (uint32_t distance = 1; distance < count; distance *= 2)
            for (uint32_t i = 0; i < count; i += 2 * distance)
                segment[i] = join(site, segment[i], segment[i + distance]);
        break;
    case EMU_SUM_HALVES:
        for (uint32_t distance = count / 2; distance > 0; distance /= 2)
            for (uint32_t i = 0; i < distance; i++)
                segment[i] = join(site, segment[i], segment[i + distance]);
        break;
    case EMU_SUM_SEQUENTIAL:
        for (uint32_t i = 1; i < count; i++)
            segment[0] = join(site, segment[0], segment[i]);
        break;
    }
    for (uint32_t i = 1; i < count; i++)
        segment[i] = segment[0];
}

static void scan(const program_site *site, uint32_t *segment) {
    const uint32_t count = site->segment;
    for (uint32_t distance = 1; distance < count; distance *= 2)
        for (uint32_t i = count - 1; i >= distance; i--)
            segment[i] = join(site, segment[i - distance], segment[i]);
    if (site->fold == FOLD_INCLUSIVE)
        return;
    const uint32_t empty = identity(site);
    memmove(segment + 1, segment, (count - 1) * sizeof *segment);
    segment[0] = empty;
    for (uint32_t i = 0; i < count; i++)
        if (site->operation == OPERATOR_ADD && segment[i] == empty)
            segment[i] = 0;
}

static void take_active(lane_values to, const lane_values from, uint32_t mask, uint32_t otherwise) {
    for (uint32_t lane = 0; lane < EMU_LANES; lane++)
        to[lane] = mask >> lane & 1 ? from[lane] : otherwise;
}

static void combine(const worker *self, const program_site *site, const emu_lanes *lanes,
                    uint32_t mask, lane_values result) {
    take_active(result, lanes->values[0], mask, identity(site));
    for (uint32_t first = 0; first < EMU_LANES; first += site->segment)
        if (site->fold == FOLD_REDUCE)
            reduce(self, site, result + first);
        else
            scan(site, result + first);
}

static void ballot(const emu_lanes *lanes, uint32_t mask, lane_values result) {
    uint32_t votes = 0;
    FOR_EACH_LANE (lane, mask)
        votes |= (uint32_t)(lanes->values[0][lane] != 0) << lane;
    FOR_EACH_LANE (lane, mask)
        result[lane] = votes;
}

static void shuffle(const emu_lanes *lanes, uint32_t mask, lane_values result) {
    FOR_EACH_LANE (lane, mask) {
        const uint32_t source = lanes->values[1][lane] < EMU_LANES ? lanes->values[1][lane] : lane;
        result[lane] = mask >> source & 1 ? lanes->values[0][source] : 0;
    }
}

static void multiply_matrices(const emu_lanes *lanes, uint32_t mask, lane_values result) {
    lane_values a[2];
    lane_values b;
    take_active(a[0], lanes->values[0], mask, 0);
    take_active(a[1], lanes->values[1], mask, 0);
    take_active(b, lanes->values[2], mask, 0);
    FOR_EACH_LANE (lane, mask) {
        float sum = emu_as_float(lanes->values[3][lane]);
        for (uint32_t k = 0; k < MATRIX_SIZE; k++)
            sum = fmaf(emu_as_float(a[k % 2][emu_matrix_lane(emu_matrix_row(lane), k)]),
                       emu_as_float(b[emu_matrix_lane(k, emu_matrix_column(lane))]), sum);
        result[lane] = emu_float_bits(sum);
    }
}

void emu_collective(const worker *self, const program_site *site, emu_lanes *lanes, uint32_t mask) {
    lane_values result;
    switch (site->kind) {
    case SITE_BALLOT: ballot(lanes, mask, result); break;
    case SITE_SHUFFLE: shuffle(lanes, mask, result); break;
    case SITE_MATRIX: multiply_matrices(lanes, mask, result); break;
    default: combine(self, site, lanes, mask, result);
    }
    FOR_EACH_LANE (lane, mask)
        lanes->values[0][lane] = result[lane];
}
