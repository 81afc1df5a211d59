/* Works out each lane's pointer from a site's formula. */
#include "emulator/runtime/access.h"

#define EACH_LANE(expression)                                                                      \
    for (uint64_t lane = 0; lane < EMU_LANES; lane++)                                              \
        result[lane] = (expression) & kept;                                                        \
    break

static void evaluate(const worker *self, const program_site *site, const formula_node *node,
                     uint64_t *restrict result) {
    const uint64_t kept = UINT64_MAX >> (64 - node->bits);
    const int64_t left = node->operation >= NODE_ZEXT ? node->a : 0;
    const uint64_t *a = self->formula_values[left];
    const uint64_t *b = self->formula_values[node->operation >= NODE_ADD ? node->b : 0];
    const uint64_t sign = UINT64_C(1) << (site->formula[left].bits - 1);
    switch (node->operation) {
    case NODE_LANE: EACH_LANE(lane);
    case NODE_ARGUMENT: EACH_LANE(self->abi.arguments[node->a]);
    case NODE_CONSTANT: EACH_LANE((uint64_t)node->a);
    case NODE_ZEXT:
    case NODE_TRUNC: EACH_LANE(a[lane]);
    case NODE_SEXT: EACH_LANE((a[lane] ^ sign) - sign);
    case NODE_ADD: EACH_LANE(a[lane] + b[lane]);
    case NODE_SUB: EACH_LANE(a[lane] - b[lane]);
    case NODE_MUL: EACH_LANE(a[lane] * b[lane]);
    case NODE_SHL: EACH_LANE(a[lane] << b[lane] % 64);
    case NODE_LSHR: EACH_LANE(a[lane] >> b[lane] % 64);
    case NODE_AND: EACH_LANE(a[lane] & b[lane]);
    case NODE_OR: EACH_LANE(a[lane] | b[lane]);
    case NODE_XOR: EACH_LANE(a[lane] ^ b[lane]);
    }
}

const uint64_t *emu_lane_pointers(worker *self, const program_site *site) {
    for (size_t i = 0; i < site->formula_length; i++)
        evaluate(self, site, &site->formula[i], self->formula_values[i]);
    return self->formula_values[site->formula_length - 1];
}
