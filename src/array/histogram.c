/* Counts by index and by bin. A histogram finds each value's bin, and is then a bincount. */
#include "array/gather.h"
#include "array/operator.h"
#include "array/run.h"
#include "array/tally.h"

#include <float.h>
#include <foil/grouping.h>
#include <math.h>

/* Checks the weights, and settles the output as a vector of that length. */
static foil_status begin_counting(array_call *call, const foil_array *weights,
                                  const array_shape *shape, int64_t length, array_span *out,
                                  tally_job *job) {
    array_type counted = TYPE(I64);
    if (weights) {
        TRY(call_broadcasts(call, "weights", weights, shape, &job->values));
        counted = operator_result(FOIL_OP_SUM, job->values.type);
        DEMAND(call, counted, "`weights` is %s, and not numbers", job->values.type->name);
    }
    if (length > INT32_MAX)
        return call_fail(call, FOIL_ERROR_UNSUPPORTED, "`out` needs 2^31 elements or more");
    TRY(result_settle(call, out, counted, VECTOR_SHAPE(length)));
    TRY(call_has_shape(call, "out", out, VECTOR_SHAPE(length)));
    job->replaces = true;
    return check_tally(call, FOIL_OP_SUM, "weights", counted, out);
}

/* Without weights, 32 bits mostly do, and take half the memory traffic of the usual output's. */
static foil_status count_into(array_call *call, const tally_job *job, const array_span *out) {
    if (job->values.buffer || span_count(&job->indices) > UINT32_MAX)
        return run_tally(call, job, out);
    array_span counts;
    TRY(call_temporary(call, TYPE(U32), &out->shape, &counts));
    TRY(run_tally(call, job, &counts));
    return run_move(call, out, &counts);
}

foil_status foil_bincount(foil_array *out, const foil_array *indices, const foil_array *weights) {
    ARRAY_CALL(call);
    array_span target;
    tally_job job = {0};
    TRY(result_take(call, "out", out, &target));
    TRY(take_integers(call, "indices", indices, true, &job.indices));
    const bool is_open = result_is_pending(&target);
    int64_t needed;
    TRY(check_indices(call, "indices", &job.indices, is_open ? INT64_MAX : span_count(&target),
                      &needed));
    DEMAND(call, !is_open || needed <= INT32_MAX,
           "`indices` has %" PRId64 ", which needs 2^31 counts or more", needed - 1);
    TRY(begin_counting(call, weights, &job.indices.shape, is_open ? needed : span_count(&target),
                       &target, &job));
    return result_finish(call, count_into(call, &job, &target));
}

/* A float has too few digits for integers such as times, so those meet edges that are int64. */
static bool fits_int64(array_type type) {
    array_type number = type_as_number(type);
    return type_is_integer(number) && number != TYPE(U64);
}

/* The least or the greatest finite value, or if there is none, one beyond the other end. */
static foil_status find_end(array_call *call, const array_span *values, bool greatest,
                            double *end) {
    const int fold = greatest ? FOIL_FOLD_MAX : FOIL_FOLD_MIN;
    const array_operand input = operand_array(NULL, values);
    if (fits_int64(values->type)) {
        int64_t whole;
        TRY(run_extreme_to_host(call, fold,
                                greatest ? "foil::arrays::number_or(in0, long(1ul << 63))"
                                         : "foil::arrays::number_or(in0, long(~0ul >> 1))",
                                input, TYPE(I64), &whole));
        *end = (double)whole;
        /* It may have been rounded inwards. */
        if (fabs(*end) >= 0x1p53)
            *end = nextafter(*end, greatest ? INFINITY : -INFINITY);
        return FOIL_OK;
    }
    static const char *const terms[] = {
        "const float x = foil::arrays::number_or(in0, NAN); return isfinite(x) ? x : INFINITY;",
        "const float x = foil::arrays::number_or(in0, NAN); return isfinite(x) ? x : -INFINITY;"};
    float real;
    TRY(run_extreme_to_host(call, fold, terms[greatest], input, TYPE(F32), &real));
    *end = real;
    return FOIL_OK;
}

/* As NumPy has it where the values give no range. */
static foil_status find_range(array_call *call, const array_span *values, double *low,
                              double *high) {
    double ends[] = {INFINITY, -INFINITY};
    for (int end = 0; end < 2 && span_count(values) > 0; end++)
        TRY(find_end(call, values, end, &ends[end]));
    const double margin = ends[0] == ends[1] ? fmax(0.5, fabs(ends[0]) * 0x1p-40) : 0;
    *low = ends[0] > ends[1] ? 0 : ends[0] - margin;
    *high = ends[0] > ends[1] ? 1 : ends[1] + margin;
    return FOIL_OK;
}

/* Float arithmetic would put an edge such as 0.3 or 0 beside its value, and so that value in the
 * wrong bin. These are summed in fixed point, and rounded to fewer bits than the errors reach.
 * An integer edge is the first integer of its bin, or at the end the last. */
static foil_status space_edges(array_call *call, double low, double high, const array_span *edges) {
    enum { BITS = 61, DROPPED = 14 };
    const int64_t bins = span_count(edges) - 1;
    int exponent;
    (void)frexp(fmax(fabs(low), fabs(high)), &exponent);
    const double step = ldexp((high - low) / (double)bins, BITS - exponent);
    const int64_t start = (int64_t)ldexp(low, BITS - exponent) + (1 << (DROPPED - 1));
    const walk_recipe recipe = {
        .kernel = "foil_space_edges",
        .library = "grouping.metal",
        .term = "const long sum = start + n * step + (n * fraction >> 32);"
                "if (n == 0 || n == bins) return n == 0 ? low : high;"
                "return foil::arrays::edge_at(sum >> dropped, int(power), result());"};
    const bool is_whole = edges->type == TYPE(I64);
    return run_map(
        call, recipe, edges,
        OPERANDS(
            operand_index("n", &edges->shape, 1, 1), operand_long("bins", bins),
            is_whole ? operand_long("low", (int64_t)ceil(low)) : operand_float("low", low),
            is_whole ? operand_long("high", (int64_t)floor(high)) : operand_float("high", high),
            operand_long("start", start), operand_long("step", (int64_t)step),
            operand_long("fraction", (int64_t)ldexp(step - trunc(step), 32)),
            operand_long("dropped", DROPPED), operand_long("power", exponent - BITS + DROPPED)));
}

static foil_status take_edges(array_call *call, const foil_array *given, array_type values,
                              array_span *edges) {
    TRY(call_input(call, "edges", given, edges));
    DEMAND(call, type_is_real(edges->type), "`edges` is %s, and not real numbers",
           edges->type->name);
    DEMAND(call, edges->shape.rank == 1 && span_count(edges) >= 2,
           "`edges` has shape %s, but must be a vector of two or more", SHAPE_TEXT(&edges->shape));
    TRY(make_dense(call, edges,
                   fits_int64(values) && fits_int64(edges->type) ? TYPE(I64) : TYPE(F32)));
    array_span lower = *edges, upper = *edges;
    span_slice(&lower, 0, 0, span_count(edges) - 1, 1);
    span_slice(&upper, 0, 1, span_count(edges) - 1, 1);
    int64_t fall;
    TRY(run_findfirst(call, (walk_recipe){.term = "!(in0 <= in1)"}, &lower.shape,
                      OPERANDS(operand_array(NULL, &lower), operand_array(NULL, &upper)), &fall));
    DEMAND(call, fall < 0, "`edges` falls, or is NaN, after position %" PRId64, fall);
    return FOIL_OK;
}

static foil_status histogram(array_call *call, foil_array *out, const foil_array *array,
                             const foil_histogram_desc *desc) {
    array_span target, values, edges;
    tally_job job = {0};
    TRY(result_take(call, "out", out, &target));
    TRY(call_reals(call, "array", array, &values));
    CHECK_DESC(call, desc);
    double low = desc->low, high = desc->high;
    const bool has_range = low != 0 || high != 0;
    int64_t bins = desc->bins || result_is_pending(&target) ? desc->bins : span_count(&target);
    if (desc->edges) {
        DEMAND(call, !has_range && desc->bins == 0, "`edges` replaces `bins`, `low` and `high`");
        TRY(take_edges(call, desc->edges, values.type, &edges));
        bins = span_count(&edges) - 1;
    }
    DEMAND(call, bins > 0, "`bins` must be positive");
    DEMAND(call, !has_range || (low >= -FLT_MAX && low < high && high <= FLT_MAX),
           "`low` must be below `high`, and both finite as floats");
    TRY(begin_counting(call, desc->weights, &values.shape, bins, &target, &job));
    if (!desc->edges) {
        if (!has_range)
            TRY(find_range(call, &values, &low, &high));
        const bool is_whole = fits_int64(values.type) && fmax(-low, high) < 0x1p62;
        TRY(call_temporary(call, is_whole ? TYPE(I64) : TYPE(F32), VECTOR_SHAPE(bins + 1), &edges));
        TRY(space_edges(call, low, high, &edges));
    }
    const walk_recipe recipe = {.kernel = "foil_find_bins",
                                .library = "grouping.metal",
                                .term = "foil::arrays::bin_of(x, edges, scale)"};
    TRY(call_temporary(call, TYPE(I32), &values.shape, &job.indices));
    TRY(run_map(call, recipe, &job.indices,
                OPERANDS(operand_array("x", &values), operand_view("edges", &edges, false),
                         operand_float("scale", desc->edges ? 0 : (double)bins / (high - low)))));
    return result_finish(call, count_into(call, &job, &target));
}

foil_status foil_histogram(foil_array *out, const foil_array *array, int64_t bins, double low,
                           double high) {
    ARRAY_CALL(call);
    return histogram(call, out, array,
                     &(foil_histogram_desc){.bins = bins, .low = low, .high = high});
}

foil_status foil_histogram_with(foil_array *out, const foil_array *array,
                                const foil_histogram_desc *desc) {
    ARRAY_CALL(call);
    return histogram(call, out, array, desc);
}
