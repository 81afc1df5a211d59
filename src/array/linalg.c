#include "array/pipelines.h"
#include "array/run.h"

#include <foil/launch.h>
#include <foil/linalg.h>
#include <math.h>

static foil_status take_numbers(array_call *call, const char *what, const foil_array *array,
                                const array_span *out, array_span *span) {
    TRY(call_input(call, what, array, span));
    DEMAND(call, type_is_number(span->type), "`%s` is %s, and not numbers", what, span->type->name);
    DEMAND(call, type_is_number(out->type), "the output is %s, and not numbers", out->type->name);
    return call_converts(call, what, span->type, out->type);
}

static array_type product_type(array_type a, array_type b, array_type out) {
    array_type type = type_accumulator(type_accumulator(a, b), out);
    return type_is_integer(type) ? TYPE(I64) : type;
}

static array_operand widened(const char *name, const array_span *span, array_type type) {
    array_operand operand = operand_array(name, span);
    operand.seen_as = type;
    return operand;
}

static foil_status fold_terms(array_call *call, fold_job job, const char *term, array_type total,
                              const array_span *out) {
    const array_scalar zero = scalar_from_bits(total, 0);
    job.recipe =
        (walk_recipe){.kernel = "foil_fold", .term = term, .result = total, .total = total};
    job.any_order = true;
    job.init = &zero;
    return run_fold(call, &job, out);
}

foil_status foil_dot(foil_array *out, const foil_array *x, const foil_array *y) {
    ARRAY_CALL(call);
    array_span target, left, right;
    TRY(call_output(call, "out", out, &target));
    TRY(take_numbers(call, "x", x, &target, &left));
    TRY(take_numbers(call, "y", y, &target, &right));
    TRY(call_has_shape(call, "y", &right, &left.shape));
    const axis_set axes = all_axes(left.shape.rank);
    const array_shape single = reduced_shape(&left.shape, axes);
    DEMAND(call, span_reshape(&target, &single), "`out` has shape %s, but needs one element",
           SHAPE_TEXT(&target.shape));
    array_type type = product_type(left.type, right.type, target.type);
    const fold_job job = {.inputs = OPERANDS(widened("x", &left, type), widened("y", &right, type)),
                          .shape = left.shape,
                          .axes = axes};
    return fold_terms(call, job, "foil::arrays::product(foil::arrays::conjugate(x), y)", type,
                      &target);
}

foil_status foil_norm(foil_array *out, const foil_array *array, double p, foil_indices axes) {
    ARRAY_CALL(call);
    array_span target, source, largest, sums;
    fold_job job = {.op = FOIL_FOLD_MAX};
    TRY(call_output(call, "out", out, &target));
    TRY(call_input(call, "array", array, &source));
    DEMAND(call, type_is_number(source.type), "`array` is %s, and not numbers", source.type->name);
    DEMAND(call, p > 0, "`p` must be positive");
    TRY(call_converts(call, "array", TYPE(F32), target.type));
    TRY(call_axes(call, axes, source.shape.rank, &job.axes));
    TRY(fit_reduced(call, "out", &target, &source.shape, job.axes));

    TRY(call_temporary(call, TYPE(F32), &target.shape, &largest));
    array_operand inputs[] = {widened("x", &source, type_accumulator(source.type, TYPE(F32))),
                              operand_array("scale", &largest), operand_float("p", p)};
    job.shape = source.shape;
    job.inputs = (operand_list){inputs, 1};
    TRY(fold_terms(call, job, "foil::arrays::magnitude(x)", TYPE(F32), &largest));
    if (isinf(number_round(p, NUMBER_FLOAT)))
        return run_move(call, &target, &largest);
    TRY(call_temporary(call, TYPE(F32), &target.shape, &sums));
    job.op = FOIL_FOLD_SUM;
    job.inputs.count = FOIL_COUNT(inputs);
    TRY(fold_terms(call, job, "foil::arrays::powered(foil::arrays::magnitude(x), scale, p)",
                   TYPE(F32), &sums));
    inputs[0] = operand_array("sum", &sums);
    const walk_recipe root = {.kernel = "foil_norm",
                              .library = "operators.metal",
                              .term = "foil::arrays::rooted(sum, scale, p)"};
    TRY(run_map(call, root, &sums, job.inputs));
    return run_move(call, &target, &sums);
}

typedef struct {
    array_type type; /* that products are formed in */
    array_scalar alpha, beta;
    bool is_plain, reads_output;
} scaling;

static foil_status take_scaling(array_call *call, foil_value alpha, foil_value beta,
                                array_type type, scaling *taken) {
    host_number first, second;
    TRY(number_from_value(call, "alpha", alpha, &first));
    TRY(number_from_value(call, "beta", beta, &second));
    taken->type = type;
    taken->reads_output = second.real != 0 || second.imaginary != 0;
    taken->is_plain = first.real == 1 && first.imaginary == 0 && !taken->reads_output;
    TRY(scalar_from_value(call, "alpha", alpha, type, &taken->alpha));
    return scalar_from_value(call, "beta", beta, type, &taken->beta);
}

static foil_status add_scaled(array_call *call, const scaling *scale, const array_span *x,
                              const array_span *y) {
    if (scale->is_plain)
        return run_move(call, y, x);
    const walk_recipe recipe = {
        .kernel = "foil_axpby",
        .library = "operators.metal",
        .term = scale->reads_output
                    ? "foil::arrays::combine(FOIL_FOLD_SUM, foil::arrays::product(alpha, x),"
                      "foil::arrays::product(beta, y))"
                    : "foil::arrays::product(alpha, x)"};
    operand_list inputs =
        OPERANDS(operand_scalar("alpha", scale->alpha), widened("x", x, scale->type),
                 operand_scalar("beta", scale->beta), widened("y", y, scale->type));
    inputs.count = scale->reads_output ? 4 : 2;
    return run_map(call, recipe, y, inputs);
}

foil_status foil_axpby(foil_array *y, foil_value alpha, const foil_array *x, foil_value beta) {
    ARRAY_CALL(call);
    array_span target, source;
    scaling scale;
    TRY(call_output(call, "y", y, &target));
    TRY(take_numbers(call, "x", x, &target, &source));
    TRY(call_has_shape(call, "x", &source, &target.shape));
    TRY(take_scaling(call, alpha, beta, product_type(source.type, source.type, target.type),
                     &scale));
    return add_scaled(call, &scale, &source, &target);
}

static void write_matmul(text_buffer *source, const void *context) {
    array_type type = context;
    text_printf(source, "#define FOIL_NUMBER %s\n#include \"foil_arrays/matmul.metal\"\n",
                type_is_integer(type) ? "ulong" : type->msl_name);
}

static foil_status multiply_matrices(array_call *call, const array_span *product, array_span a,
                                     array_span b) {
    enum { TILE = 32, ROWS_EACH = 8 };
    pipeline_request request = {
        .kernel = "foil_matmul", .write_source = write_matmul, .context = product->type};
    hash_add_string(&request.key, product->type->name);
    foil_pipeline *pipeline;
    TRY(pipelines_get(call, &request, &pipeline));
    TRY(make_dense(call, &a, product->type));
    TRY(make_dense(call, &b, product->type));
    const int64_t sizes[] = {a.shape.size[0], b.shape.size[1], a.shape.size[1]};
    const foil_argument arguments[] = {
        {.slot = 0, .bytes = sizes, .length = sizeof sizes},
        {.slot = 1, .buffer = product->buffer, .offset = product->offset},
        {.slot = 2, .buffer = a.buffer, .offset = a.offset},
        {.slot = 3, .buffer = b.buffer, .offset = b.offset}};
    return foil_launch(
        &(foil_launch_desc){.pipeline = pipeline,
                            .groups = foil_2d(divide_up(sizes[1], TILE), divide_up(sizes[0], TILE)),
                            .group_size = foil_2d(TILE, TILE / ROWS_EACH),
                            .arguments = arguments,
                            .argument_count = FOIL_COUNT(arguments),
                            .label = call->name});
}

static foil_status multiply_vector(array_call *call, array_span product, const array_span *a,
                                   const array_span *x) {
    array_type type = product.type;
    const fold_job job = {.inputs = OPERANDS(widened("a", a, type), widened("x", x, type)),
                          .shape = a->shape,
                          .axes = 1U << 1};
    span_insert_axis(&product, 1, 1, 0);
    return fold_terms(call, job, "foil::arrays::product(a, x)", type, &product);
}

static foil_status matmul(array_call *call, foil_array *out, foil_value alpha, const foil_array *a,
                          const foil_array *b, foil_value beta) {
    array_span target, left, right, product;
    TRY(call_output(call, "out", out, &target));
    TRY(take_numbers(call, "a", a, &target, &left));
    TRY(take_numbers(call, "b", b, &target, &right));
    DEMAND(call,
           left.shape.rank == 2 && (right.shape.rank == 1 || right.shape.rank == 2) &&
               left.shape.size[1] == right.shape.size[0],
           "`a` of shape %s cannot multiply `b` of shape %s", SHAPE_TEXT(&left.shape),
           SHAPE_TEXT(&right.shape));
    array_shape shape = right.shape;
    shape.size[0] = left.shape.size[0];
    TRY(call_has_shape(call, "out", &target, &shape));
    scaling scale;
    TRY(take_scaling(call, alpha, beta, product_type(left.type, right.type, target.type), &scale));

    const bool is_direct =
        scale.is_plain && !span_overlaps(&target, &left) && !span_overlaps(&target, &right);
    TRY(is_direct ? dense_target(call, &target, scale.type, &product)
                  : call_temporary(call, scale.type, &shape, &product));
    if (span_count(&left) == 0 || span_count(&right) == 0) {
        const array_scalar zero = scalar_from_bits(scale.type, 0);
        TRY(run_fill(call, &product, &zero));
    } else {
        TRY(shape.rank == 1 ? multiply_vector(call, product, &left, &right)
                            : multiply_matrices(call, &product, left, right));
    }
    return add_scaled(call, &scale, &product, &target);
}

foil_status foil_matmul(foil_array *out, const foil_array *a, const foil_array *b) {
    ARRAY_CALL(call);
    return matmul(call, out, FOIL_VALUE(1), a, b, FOIL_VALUE(0));
}

foil_status foil_matmul_add(foil_array *out, foil_value alpha, const foil_array *a,
                            const foil_array *b, foil_value beta) {
    ARRAY_CALL(call);
    return matmul(call, out, alpha, a, b, beta);
}
