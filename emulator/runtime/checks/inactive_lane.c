/* Carries shadows through collectives, where the values of inactive lanes come from. */
#include "emulator/runtime/checks/uninitialized.h"
#include "emulator/runtime/collective.h"

typedef struct {
    uint32_t bits, origin;
} shadow;

typedef struct {
    const emu_lanes *lanes;
    uint32_t mask;
    shadow absent; /* what an inactive lane gives */
} operands;

static shadow operand(const operands *in, int row, uint32_t lane) {
    if (!(in->mask >> lane & 1))
        return in->absent;
    return (shadow){in->lanes->shadows[row][lane], in->lanes->origins[row][lane]};
}

/* One undefined bit of `part` makes `bits` of the result undefined. */
static void taint(shadow *result, shadow part, uint32_t bits) {
    if (!part.bits)
        return;
    if (!result->bits)
        result->origin = part.origin;
    result->bits |= bits;
}

static shadow of_shuffle(const operands *in, uint32_t lane) {
    const uint32_t source = in->lanes->values[1][lane];
    shadow result = operand(in, 0, source < EMU_LANES ? source : lane);
    taint(&result, operand(in, 1, lane), UINT32_MAX);
    return result;
}

static shadow of_ballot(const operands *in, uint32_t undefined) {
    shadow result = {0};
    FOR_EACH_LANE (voter, undefined)
        taint(&result, operand(in, 0, voter), UINT32_C(1) << voter);
    return result;
}

static shadow of_combine(const operands *in, const program_site *site, uint32_t undefined,
                         uint32_t lane) {
    const uint32_t first = lane / site->segment * site->segment;
    const uint32_t end =
        site->fold == FOLD_REDUCE ? first + site->segment : lane + (site->fold == FOLD_INCLUSIVE);
    const uint32_t range = (uint32_t)((UINT64_C(1) << end) - (UINT64_C(1) << first));
    const bool is_bitwise = site->operation >= OPERATOR_AND && site->operation <= OPERATOR_XOR;
    shadow result = {0};
    FOR_EACH_LANE (source, undefined & range) {
        const shadow part = operand(in, 0, source);
        taint(&result, part, is_bitwise ? part.bits : UINT32_MAX);
    }
    return result;
}

static shadow of_matrix(const operands *in, uint32_t lane) {
    shadow result = {0};
    taint(&result, operand(in, 3, lane), UINT32_MAX);
    for (uint32_t k = 0; k < MATRIX_SIZE; k++) {
        taint(&result, operand(in, k % 2, emu_matrix_lane(emu_matrix_row(lane), k)), UINT32_MAX);
        taint(&result, operand(in, 2, emu_matrix_lane(k, emu_matrix_column(lane))), UINT32_MAX);
    }
    return result;
}

static uint32_t undefined_lanes(const emu_lanes *lanes, int rows, uint32_t mask) {
    uint32_t undefined = 0;
    for (int row = 0; row < rows; row++)
        for (int lane = 0; lane < EMU_LANES; lane++)
            undefined |= (uint32_t)(lanes->shadows[row][lane] != 0) << lane;
    return undefined & mask;
}

void emu_shadow_collective(const worker *self, const program_site *site, emu_lanes *lanes,
                           uint32_t mask) {
    const int rows = site->kind == SITE_MATRIX ? 4 : 1 + (site->kind == SITE_SHUFFLE);
    const uint32_t undefined = undefined_lanes(lanes, rows, mask);
    if (!undefined && (mask == UINT32_MAX || rows == 1))
        return;
    const operands in = {
        .lanes = lanes,
        .mask = mask,
        .absent = {emu_checks(self, EMU_INACTIVE_LANE) ? UINT32_MAX : 0, site->number},
    };
    shadow results[EMU_LANES];
    FOR_EACH_LANE (lane, mask) {
        switch (site->kind) {
        case SITE_SHUFFLE: results[lane] = of_shuffle(&in, lane); break;
        case SITE_BALLOT: results[lane] = of_ballot(&in, undefined); break;
        case SITE_MATRIX: results[lane] = of_matrix(&in, lane); break;
        default: results[lane] = of_combine(&in, site, undefined, lane);
        }
    }
    FOR_EACH_LANE (lane, mask) {
        lanes->shadows[0][lane] = results[lane].bits;
        lanes->origins[0][lane] = results[lane].origin;
    }
}
