/* Triangular solves, by forward substitution in blocks of rows. A thread for each column solves a
 * block, and then a thread for each later element takes that block out of it. An upper triangle is
 * a lower one with its rows and columns reversed. */
#include "array/gather.h"
#include "array/linalg.h"
#include "array/run.h"

#include <foil/linalg.h>

enum { BLOCK = 32 };

/* Both have one batch axis. `x` starts as the right-hand sides. */
static foil_status substitute(array_call *call, const array_span *a, const array_span *x,
                              bool is_unit) {
    static const walk_recipe solve = {
        .kernel = "foil_solve_block",
        .library = "linalg.metal",
        .term = "foil::arrays::substitute(a, x, batch, column, first, end, is_unit != 0);"};
    static const walk_recipe eliminate = {
        .kernel = "foil_eliminate_block",
        .library = "linalg.metal",
        .term = "x(batch, end + row, column) ="
                "foil::arrays::eliminated(a, x, batch, end + row, column, first, end);"};
    const int64_t rows = x->shape.size[1];
    for (int64_t first = 0; first < rows; first += BLOCK) {
        const int64_t end = smaller(first + BLOCK, rows);
        for (int step = 0; step < (end < rows ? 2 : 1); step++) {
            array_shape shape = x->shape;
            shape.size[1] = step ? rows - end : 1;
            TRY(run_loop(
                call, step ? &eliminate : &solve, &shape, step ? BLOCK : BLOCK * BLOCK,
                OPERANDS(operand_view("a", a, false), operand_view("x", x, true),
                         operand_index("batch", &shape, 1, 1), operand_index("row", &shape, 2, 1),
                         operand_position("column", &shape, 4), operand_long("first", first),
                         operand_long("end", end), operand_long("is_unit", is_unit))));
        }
    }
    return FOIL_OK;
}

static void reverse(array_span *span, int axis) {
    span_slice(span, axis, span->shape.size[axis] - 1, span->shape.size[axis], -1);
}

foil_status foil_solve_triangular(foil_array *out, const foil_array *a, const foil_array *b,
                                  foil_triangle triangle) {
    ARRAY_CALL(call);
    matrix_operands taken;
    array_span given, solution;
    array_type type;
    TRY(result_take(call, "out", out, &taken.out));
    TRY(call_input(call, "a", a, &given));
    const int rank = given.shape.rank;
    DEMAND(call, rank >= 2 && given.shape.size[rank - 2] == given.shape.size[rank - 1],
           "`a` has shape %s, and is not square", SHAPE_TEXT(&given.shape));
    DEMAND(call, (unsigned)triangle <= FOIL_UNIT_UPPER, "`triangle` is %d", (int)triangle);
    TRY(take_matrices(call, a, b, true, &taken));
    TRY(product_type(call, (const char *[]){"a", "b"}, taken.a.type, taken.b.type, taken.out.type,
                     &type));
    DEMAND(call, type_is_inexact(taken.out.type), "`out` is %s, but a solution needs floats",
           taken.out.type->name);
    if (span_count(&taken.out) == 0)
        return result_finish(call, FOIL_OK);

    TRY(call_temporary(call, type, &taken.out.shape, &solution));
    TRY(run_move(call, &solution, &taken.b));
    array_span matrices = taken.a, x = solution;
    if (matrices.type != type || !span_is_aligned(&matrices))
        TRY(make_copy(call, &matrices, type));
    stretch_over(&matrices, &taken.batch);
    TRY(join_leading(call, &matrices, taken.batch.rank));
    TRY(join_leading(call, &x, taken.batch.rank));
    if (triangle == FOIL_UPPER || triangle == FOIL_UNIT_UPPER) {
        reverse(&matrices, 1);
        reverse(&matrices, 2);
        reverse(&x, 1);
    }
    TRY(substitute(call, &matrices, &x, triangle >= FOIL_UNIT_LOWER));
    return result_finish(call, run_move(call, &taken.out, &solution));
}
