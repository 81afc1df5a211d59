#include "array/walk.h"
#include "array/workspace.h"
#include "support/grow.h"

#include <foil/device.h>
#include <foil/launch.h>
#include <stdlib.h>
#include <string.h>

#define EACH_MOVING(operand, walk)                                                                 \
    for (array_operand * (operand) = (walk)->operands;                                             \
         (operand) < (walk)->operands + (walk)->count; (operand)++)                                \
        if (operand_moves(operand))

foil_status walk_begin(array_call *call, array_walk *walk, operand_list own, operand_list inputs) {
    TRY(call_pool(call));
    walk->own_count = own.count;
    walk->count = own.count + inputs.count;
    if (!GROW(call->pool->operands, call->pool->operand_capacity, walk->count + 1))
        return core_out_of_memory();
    walk->operands = call->pool->operands;
    for (int64_t n = 0; n < walk->count; n++)
        walk->operands[n] = n < own.count ? own.at[n] : inputs.at[n - own.count];
    /* As a scalar, an input of rank 0 does not keep the walk from being flat. */
    for (int64_t n = own.count; n < walk->count && shape_count(&walk->shape) > 1; n++)
        if (walk->operands[n].kind == OPERAND_ARRAY && walk->operands[n].span.shape.rank == 0)
            walk->operands[n].kind = OPERAND_LOADED;
    EACH_MOVING(operand, walk) {
        span_broadcast(&operand->span, &walk->shape);
    }
    return FOIL_OK;
}

void walk_insert_axis(array_walk *walk, int axis) {
    array_span whole = {.shape = walk->shape};
    span_insert_axis(&whole, axis, 1, 0);
    walk->shape = whole.shape;
    EACH_MOVING(operand, walk) {
        span_insert_axis(&operand->span, axis, 1, 0);
    }
}

void walk_move_last(array_walk *walk, axis_set axes) {
    array_span whole = {.shape = walk->shape};
    span_move_last(&whole, axes);
    walk->shape = whole.shape;
    EACH_MOVING(operand, walk) {
        span_move_last(&operand->span, axes);
    }
}

static void swap(int64_t *pair) {
    const int64_t first = pair[0];
    pair[0] = pair[1];
    pair[1] = first;
}

/* A broadcast axis goes first, since nothing is gained by having it innermost. */
static uint64_t spacing(const array_operand *lead, int axis) {
    return (uint64_t)llabs(lead->span.stride[axis]) - 1;
}

static void order_axes(array_walk *walk, int first, int end, const array_operand *lead) {
    for (int next = first + 1; next < end; next++) {
        for (int axis = next - 1; axis >= first && spacing(lead, axis) < spacing(lead, axis + 1);
             axis--) {
            swap(&walk->shape.size[axis]);
            EACH_MOVING(operand, walk) {
                swap(&operand->span.stride[axis]);
            }
        }
    }
}

static bool joins_next(const array_walk *walk, int axis) {
    EACH_MOVING(operand, walk) {
        const int64_t *stride = &operand->span.stride[axis];
        if ((uint64_t)stride[0] != (uint64_t)stride[1] * (uint64_t)walk->shape.size[axis + 1])
            return false;
    }
    return true;
}

static void drop_axis(array_walk *walk, int axis) {
    const size_t later = (size_t)(--walk->shape.rank - axis) * sizeof(int64_t);
    memmove(&walk->shape.size[axis], &walk->shape.size[axis + 1], later);
    EACH_MOVING(operand, walk) {
        memmove(&operand->span.stride[axis], &operand->span.stride[axis + 1], later);
    }
}

int walk_simplify(array_walk *walk, int first, int end, const array_operand *lead) {
    for (int axis = end - 1; axis >= first; axis--) {
        if (walk->shape.size[axis] == 1) {
            drop_axis(walk, axis);
            end--;
        }
    }
    if (lead)
        order_axes(walk, first, end, lead);
    for (int axis = end - 2; axis >= first; axis--) {
        if (joins_next(walk, axis)) {
            walk->shape.size[axis + 1] *= walk->shape.size[axis];
            drop_axis(walk, axis);
            end--;
        }
    }
    EACH_MOVING(operand, walk) {
        operand->span.shape = walk->shape;
    }
    if (end == first)
        walk_insert_axis(walk, end++);
    return end;
}

int64_t walk_record(const array_operand *operand, int64_t *at) {
    int64_t words = FOIL_RECORD_WORDS;
    if (operand->kind == OPERAND_SCALAR) {
        const int64_t alignment = divide_up(operand->span.type->alignment, sizeof(int64_t));
        *at = divide_up(*at, alignment) * alignment;
        words = divide_up(scalar_kernel_size(operand->span.type), sizeof(int64_t));
    } else if (operand->kind == OPERAND_VIEW) {
        words += 2 * operand->span.shape.rank;
    }
    *at += words;
    return *at - words;
}

typedef struct {
    int64_t *table;
    int64_t length, tiles;
    foil_argument arguments[1 + WALK_BOUND_ARRAYS];
    int argument_count;
    foil_buffer **declared;
    int64_t declared_count;
    text_buffer *layouts; /* one string after another */
    size_t layout_ends[1 + WALK_BOUND_ARRAYS];
} walk_arguments;

/* Tells a trace what the bytes are. Gives the distance to the first element. */
static int64_t bind_union(walk_arguments *bound, const array_span *span, foil_argument *argument) {
    int64_t lowest = 0, highest = -1;
    if (span_count(span) > 0) {
        span_reach(span, &lowest, &highest);
        argument->offset = span->offset + (lowest * span->type->size);
    }
    text_buffer *text = bound->layouts;
    for (int64_t selector = 0; selector < span->type->member_count; selector++) {
        array_type member = type_member(span->type, selector);
        text_puts(text, selector ? ", " : "{\"union\": [");
        if (type_is_real(member)) {
            text_printf(text, "\"%s\"", member->msl_name);
        } else if (member->size == 0) {
            text_puts(text, "null");
        } else {
            text_printf(text, "{\"kind\": \"opaque\", \"size\": %" PRId64 ", \"alignment\": 1}",
                        member->size);
        }
    }
    text_printf(text,
                "], \"slot\": %" PRId64 ", \"count\": %" PRId64 ", \"selectors\": %" PRId64 "}",
                span->type->size, highest - lowest + 1, span->maxsize + lowest - argument->offset);
    text_putc(text, '\0');
    return span->offset - argument->offset;
}

static void bind_array(walk_arguments *bound, const array_span *span, bool exactly,
                       int64_t *record) {
    record[FOIL_RECORD_MAXSIZE] = span->maxsize - span->offset;
    if (bound->argument_count > WALK_BOUND_ARRAYS) {
        record[FOIL_RECORD_ORIGIN] = (int64_t)foil_buffer_address(span->buffer) + span->offset;
        bound->declared[bound->declared_count++] = span->buffer;
        return;
    }
    foil_argument *argument = &bound->arguments[bound->argument_count];
    *argument = (foil_argument){.slot = bound->argument_count, .buffer = span->buffer};
    /* Unless it is bound exactly, it is bound below every element, since strides may be negative.
     */
    if (type_is_union(span->type)) {
        record[FOIL_RECORD_ORIGIN] = bind_union(bound, span, argument);
    } else {
        record[FOIL_RECORD_ORIGIN] = exactly ? 0 : span->offset / span->type->size;
        argument->offset = span->offset - (record[FOIL_RECORD_ORIGIN] * span->type->size);
    }
    bound->layout_ends[bound->argument_count++] = bound->layouts->length;
}

/* The axis that counts tiles for an operand that is kept per tile, or -1. */
static int tiled_axis(const array_walk *walk, const array_operand *operand) {
    const int folded = walk->shape.rank - (walk->fold_flags & FOIL_FOLD_ALONG ? 1 : 2);
    return operand->is_per_tile ? folded : -1;
}

static void write_record(walk_arguments *bound, const array_walk *walk,
                         const array_operand *operand, int64_t *record) {
    const array_span *span = &operand->span;
    if (operand->kind == OPERAND_SCALAR) {
        scalar_store_for_kernel(&operand->scalar, record);
        return;
    }
    if (operand->kind == OPERAND_INDEX)
        record[FOIL_RECORD_ORIGIN] = span->offset;
    else
        bind_array(bound, span, walk_binds_exactly(walk, operand), record);
    const int rank = span->shape.rank;
    if (!operand_moves(operand)) {
        memcpy(&record[FOIL_RECORD_WORDS], span->shape.size, rank * sizeof(int64_t));
        memcpy(&record[FOIL_RECORD_WORDS + rank], span->stride, rank * sizeof(int64_t));
        return;
    }
    const int tiled = tiled_axis(walk, operand);
    record[FOIL_RECORD_LANE_STRIDE] = tiled == rank - 1 ? 0 : span->stride[rank - 1];
    record[FOIL_RECORD_STEP_STRIDE] = tiled == rank - 2 ? 0 : span->stride[rank - 2];
}

static void write_axes(walk_arguments *bound, const array_walk *walk, int64_t *row) {
    const int last = walk->shape.rank - 1;
    bound->tiles = 1;
    for (int axis = last; axis >= 0; axis--, row += 1 + walk->count) {
        const int64_t tile = axis == last       ? walk->lane_tile
                             : axis == last - 1 ? walk->step_tile
                                                : 1;
        row[0] = divide_up(walk->shape.size[axis], tile);
        bound->tiles *= row[0];
        EACH_MOVING(operand, walk) {
            const bool by_element = row[0] > 1 && axis != tiled_axis(walk, operand);
            row[1 + (operand - walk->operands)] =
                operand->span.stride[axis] * (by_element ? tile : 1);
        }
    }
}

static foil_status bind_operands(foil_pool *pool, const array_walk *walk, walk_arguments *bound) {
    int64_t words = FOIL_HEADER_WORDS;
    for (int64_t n = 0; n < walk->count; n++)
        walk_record(&walk->operands[n], &words);
    words += walk->shape.rank * (1 + walk->count);
    if (!GROW(pool->table, pool->table_capacity, words) ||
        !GROW(pool->declared, pool->declared_capacity, walk->count)) {
        return core_out_of_memory();
    }
    bound->length = words * (int64_t)sizeof(int64_t);
    bound->declared = pool->declared;
    bound->declared_count = 0;
    bound->argument_count = 1;
    bound->layouts = &pool->layouts;
    bound->layout_ends[0] = 0;
    text_truncate(bound->layouts, 0);
    int64_t *table = bound->table = memset(pool->table, 0, (size_t)bound->length);
    table[FOIL_HEADER_LANE_LENGTH] = walk->shape.size[walk->shape.rank - 1];
    table[FOIL_HEADER_LANE_TILE] = walk->lane_tile;
    table[FOIL_HEADER_STEP_LENGTH] = walk->shape.size[walk->shape.rank - 2];
    table[FOIL_HEADER_STEP_TILE] = walk->step_tile;
    table[FOIL_HEADER_FOLD_FLAGS] = walk->fold_flags;
    table[FOIL_HEADER_FOLD_OPERATOR] = walk->fold_operator;
    int64_t at = FOIL_HEADER_WORDS;
    for (int64_t n = 0; n < walk->count; n++)
        write_record(bound, walk, &walk->operands[n], table + walk_record(&walk->operands[n], &at));
    write_axes(bound, walk, table + at);
    if (pool->layouts.failed) {
        text_free(&pool->layouts);
        return core_out_of_memory();
    }
    for (int slot = 1; slot < bound->argument_count; slot++)
        if (bound->layout_ends[slot] > bound->layout_ends[slot - 1])
            bound->arguments[slot].layout = pool->layouts.data + bound->layout_ends[slot - 1];
    return FOIL_OK;
}

static foil_status bind_table(array_call *call, walk_arguments *bound) {
    bound->arguments[0] = (foil_argument){.bytes = bound->table, .length = bound->length};
    if (bound->length <= foil_device_get_info(call->device)->limits.max_inline_bytes)
        return FOIL_OK;
    array_span table;
    TRY(call_temporary(call, TYPE(U8), VECTOR_SHAPE(bound->length), &table));
    bound->arguments[0] = (foil_argument){.buffer = table.buffer};
    return foil_buffer_write(table.buffer, 0, bound->table, bound->length, NULL);
}

static foil_status dispatch(array_call *call, walk_arguments *bound, foil_launch_desc *desc) {
    TRY(bind_table(call, bound));
    desc->arguments = bound->arguments;
    desc->argument_count = bound->argument_count;
    desc->declared = bound->declared;
    desc->declared_count = bound->declared_count;
    return foil_launch(desc);
}

/* These keep a launch within Metal's limits, and short enough for a GPU's watchdog. */
enum { MOST_TILES = 1 << 18, MOST_THREADS = 1 << 30 };

static foil_status launch_by_tile(array_call *call, const array_walk *walk,
                                  foil_launch_desc *desc) {
    walk_arguments bound;
    TRY(bind_operands(call->pool, walk, &bound));
    desc->group_size = foil_1d(FOIL_WALK_LANES);
    for (int64_t first = 0; first < bound.tiles; first += MOST_TILES) {
        bound.table[FOIL_HEADER_FIRST_TILE] = first;
        desc->groups = foil_1d(smaller(bound.tiles - first, MOST_TILES));
        TRY(dispatch(call, &bound, desc));
    }
    return FOIL_OK;
}

static foil_status launch_by_element(array_call *call, array_walk *walk, foil_launch_desc *desc) {
    const int64_t most = foil_pipeline_get_info(desc->pipeline)->max_threads_per_group;
    desc->group_size = foil_1d(smaller(walk->lane_tile, most));
    for (int64_t rest = shape_count(&walk->shape);; rest -= MOST_THREADS) {
        walk_arguments bound;
        TRY(bind_operands(call->pool, walk, &bound));
        desc->threads = foil_1d(smaller(rest, MOST_THREADS));
        TRY(dispatch(call, &bound, desc));
        if (rest <= MOST_THREADS)
            return FOIL_OK;
        EACH_MOVING(operand, walk) {
            if (operand->kind == OPERAND_ARRAY) {
                const int last = walk->shape.rank - 1;
                span_slice(&operand->span, last, MOST_THREADS, rest - MOST_THREADS, 1);
            } else {
                operand->span.offset += MOST_THREADS * operand->span.stride[walk->shape.rank - 1];
            }
        }
    }
}

static bool is_flat(const array_walk *walk) {
    const int last = walk->shape.rank - 1;
    const bool is_fold = walk->recipe->total != NULL;
    if (last != 1 || walk->shape.size[0] != 1 || (is_fold && !(walk->fold_flags & FOIL_FOLD_ALONG)))
        return false;
    for (int64_t n = 0; n < walk->count && walk->shape.size[last] > 1; n++) {
        const array_operand *operand = &walk->operands[n];
        const bool holds_totals =
            is_fold && n < walk->own_count && !(n == 0 && (walk->fold_flags & FOIL_FOLD_SCAN));
        if (operand->kind == OPERAND_ARRAY && !holds_totals && operand->span.stride[last] != 1)
            return false;
    }
    return true;
}

foil_status walk_launch(array_call *call, array_walk *walk) {
    walk->is_flat = is_flat(walk);
    foil_launch_desc desc = {.label = call->name};
    TRY(walk_pipeline(call, walk, &desc.pipeline));
    if (shape_count(&walk->shape) == 0)
        return FOIL_OK;
    return walk->is_flat && !walk->recipe->total ? launch_by_element(call, walk, &desc)
                                                 : launch_by_tile(call, walk, &desc);
}
