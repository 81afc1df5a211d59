/* Gives bytecode its registers, by linear scan (Poletto and Sarkar).
 *
 * A value holds its register from the first instruction that touches it to the last, and through
 * every loop that it enters or leaves. The earliest lanes always run first, so that also covers
 * lanes that wait further on. One hazard remains: an instruction writes idle lanes too, and those
 * may have left the loop with an earlier round's value. So a value that leaves its loop is computed
 * into a temporary, and moved:
 *
 *     loop: x = ADD x0, 1; BRANCH ..., loop, out     =>    loop: t = ADD x0, 1; x = MOVE t; ...
 *     out:  STORE x
 *
 * With irreducible flow, every value that leaves its block is treated so, and never gives up its
 * register. */
#include "emulator/compiler/emit/linear.h"

enum { MAX_TOUCHED = EMU_MAX_ELEMENTS + BYTECODE_FIELDS };

/* The fields and list entries of one instruction that name registers. */
typedef struct {
    int count;
    uint32_t *places[MAX_TOUCHED];
    bool writes[MAX_TOUCHED];
} touched_registers;

static void touch(touched_registers *found, uint32_t *place, bool writes) {
    found->writes[found->count] = writes;
    found->places[found->count++] = place;
}

static const char *fields_of(const bytecode_instruction *instruction) {
    return instruction->opcode == LINEAR_LABEL ? "-----" : bytecode_fields(instruction->opcode);
}

static void find_touched(const linear_code *code, bytecode_instruction *instruction,
                         touched_registers *found) {
    const char *fields = fields_of(instruction);
    found->count = 0;
    for (int i = 0; i < BYTECODE_FIELDS; i++) {
        uint32_t *field = &instruction->fields[i];
        if (fields[i] == 'w' || fields[i] == 'r' ||
            (fields[i] == 'O' && !(instruction->detail & BC_KNOWN_OBJECT)))
            touch(found, field, fields[i] == 'w');
        for (uint32_t k = 1; (fields[i] == 'W' || fields[i] == 'R') && k <= code->lists[*field];
             k++)
            touch(found, &code->lists[*field + k], fields[i] == 'W');
    }
}

/* Dead code */

static void count_reads(const linear_code *code, bytecode_instruction *instruction, int *reads,
                        int change) {
    touched_registers found;
    find_touched(code, instruction, &found);
    for (int i = 0; i < found.count; i++)
        reads[*found.places[i]] += found.writes[i] ? 0 : change;
}

static void sweep(const linear_code *code, instruction_list *list, int *reads) {
    size_t first_kept = list->count;
    for (size_t i = list->count; i-- > 0;) {
        bytecode_instruction *each = &list->at[i];
        if ((each->opcode < BC_ARITHMETIC_COUNT || each->opcode == BC_CONSTANT) &&
            !reads[each->result])
            count_reads(code, each, reads, -1);
        else
            list->at[--first_kept] = *each;
    }
    *list =
        (instruction_list){first_kept ? list->at + first_kept : list->at, list->count - first_kept};
}

/* Fused instructions leave their parts behind. */
static void drop_unused(linear_code *code) {
    int *reads = ARENA_NEW(&code->fn->scratch, int, code->register_count);
    for (size_t i = 0; i < code->setup.count; i++)
        count_reads(code, &code->setup.at[i], reads, 1);
    for (size_t i = 0; i < code->body.count; i++)
        count_reads(code, &code->body.at[i], reads, 1);
    sweep(code, &code->body, reads);
    sweep(code, &code->setup, reads);
}

/* Live intervals, in positions of the body */

typedef struct linear_loop {
    size_t first, last;
    const struct linear_loop *parent;
} linear_loop;

typedef struct interval {
    size_t first, last;
    bool is_touched, escapes, is_kept;
    uint32_t slot;                          /* within its pool */
    struct interval *next_start, *next_end; /* at the same position */
    struct interval *next_free;
} interval;

static size_t *find_labels(const linear_code *code) {
    size_t *positions = ARENA_NEW(&code->fn->scratch, size_t, code->label_count);
    positions[END_LABEL] = SIZE_MAX;
    for (size_t i = 0; i < code->body.count; i++)
        if (code->body.at[i].opcode == LINEAR_LABEL)
            positions[code->body.at[i].a] = i;
    return positions;
}

/* By position, the innermost loop: a run from a label to a jump back to it. */
static const linear_loop **find_loops(const linear_code *code) {
    arena *memory = &code->fn->scratch;
    const size_t *labels = find_labels(code);
    const linear_loop **loops = ARENA_NEW(memory, const linear_loop *, code->body.count);
    const linear_loop *open = NULL;
    for (size_t i = code->body.count; i-- > 0;) {
        const bytecode_instruction *each = &code->body.at[i];
        while (open && i < open->first)
            open = open->parent;
        for (int field = 0; field < BYTECODE_FIELDS; field++) {
            if (fields_of(each)[field] != 't' || labels[each->fields[field]] > i)
                continue;
            linear_loop *loop = ARENA_NEW(memory, linear_loop, 1);
            *loop = (linear_loop){labels[each->fields[field]], i, open};
            open = loop;
        }
        loops[i] = open;
    }
    return loops;
}

static void extend_over_loops(interval *life, const linear_loop *const *loops) {
    const size_t first = life->first, last = life->last;
    for (const linear_loop *loop = loops[last]; loop && loop->first > first; loop = loop->parent)
        life->last = loop->last;
    for (const linear_loop *loop = loops[first]; loop && loop->last < last; loop = loop->parent) {
        life->first = loop->first;
        life->escapes = true;
    }
}

/* By position, how many instructions with the opcode come before it. */
static const size_t *count_before(const linear_code *code, unsigned opcode) {
    size_t *counts = ARENA_NEW(&code->fn->scratch, size_t, code->body.count + 1);
    for (size_t i = 0; i < code->body.count; i++)
        counts[i + 1] = counts[i] + (code->body.at[i].opcode == opcode);
    return counts;
}

static interval *find_intervals(const linear_code *code) {
    interval *lives = ARENA_NEW(&code->fn->scratch, interval, code->register_count);
    for (size_t i = 0; i < code->body.count; i++) {
        touched_registers found;
        find_touched(code, &code->body.at[i], &found);
        for (int k = 0; k < found.count; k++) {
            interval *life = &lives[*found.places[k]];
            life->first = life->is_touched ? life->first : i;
            life->last = i;
            life->is_touched = !code->registers[*found.places[k]].is_shared;
        }
    }
    const linear_loop **loops = code->fn->is_irreducible ? NULL : find_loops(code);
    const size_t *blocks = count_before(code, LINEAR_LABEL), *yields = count_before(code, BC_YIELD);
    for (interval *life = lives; life < lives + code->register_count; life++) {
        if (life->is_touched && loops)
            extend_over_loops(life, loops);
        else if (life->is_touched && blocks[life->first] != blocks[life->last])
            *life = (interval){.last = code->body.count - 1, .is_touched = true, .escapes = true};
        life->is_kept = yields[life->first] != yields[life->last];
    }
    return lives;
}

static void move_escaping_values(linear_code *code) {
    const interval *lives = find_intervals(code);
    instruction_list body = {0};
    for (size_t i = 0; i < code->body.count; i++) {
        bytecode_instruction *each = &code->body.at[i], moves[MAX_TOUCHED];
        touched_registers found;
        find_touched(code, each, &found);
        int move_count = 0;
        for (int k = 0; k < found.count && !bytecode_moves(each->opcode); k++) {
            const uint32_t value = *found.places[k];
            if (!found.writes[k] || !lives[value].escapes)
                continue;
            *found.places[k] = linear_new_register(code, code->registers[value]);
            moves[move_count++] = linear_move(code, value, *found.places[k]);
        }
        linear_append(code, &body, *each);
        for (int k = 0; k < move_count; k++)
            linear_append(code, &body, moves[k]);
    }
    code->body = body;
}

/* The scan */

/* Kept registers lie together, and so do the others. The latest to be freed is the first to be
 * taken again, while it is in the cache. */
typedef struct {
    uint32_t size;
    interval *free[2]; /* of one register, and of two */
} pool;

static uint32_t registers_for(const virtual_register *value) {
    return value->bits == 64 ? 2 : 1;
}

static void scan(const linear_code *code, interval *lives, pool pools[2]) {
    interval **starts = ARENA_NEW(&code->fn->scratch, interval *, code->body.count);
    interval **ends = ARENA_NEW(&code->fn->scratch, interval *, code->body.count);
    for (interval *life = lives; life < lives + code->register_count; life++) {
        if (!life->is_touched)
            continue;
        life->next_start = starts[life->first];
        life->next_end = ends[life->last];
        starts[life->first] = ends[life->last] = life;
    }
    /* Results come first, so that none shares a register with an operand. */
    for (size_t i = 0; i < code->body.count; i++) {
        for (interval *life = starts[i]; life; life = life->next_start) {
            const uint32_t size = registers_for(&code->registers[life - lives]);
            pool *from = &pools[life->is_kept];
            const interval *freed = from->free[size - 1];
            life->slot = freed ? freed->slot : from->size;
            from->size += freed ? 0 : size;
            from->free[size - 1] = freed ? freed->next_free : NULL;
        }
        for (interval *life = ends[i]; life; life = life->next_end) {
            const uint32_t size = registers_for(&code->registers[life - lives]);
            life->next_free = pools[life->is_kept].free[size - 1];
            pools[life->is_kept].free[size - 1] = life;
        }
    }
}

/* By virtual register, the real one. */
static const uint32_t *allocate(const linear_code *code, bytecode *result) {
    uint32_t *numbers = ARENA_NEW(&code->fn->scratch, uint32_t, code->register_count);
    result->first_kept = ZERO_REGISTERS;
    for (size_t i = 0; i < code->setup.count; i++) {
        numbers[code->setup.at[i].result] = result->first_kept;
        result->first_kept += registers_for(&code->registers[code->setup.at[i].result]);
    }
    interval *lives = find_intervals(code);
    pool pools[2] = {0};
    scan(code, lives, pools);
    result->kept_count = pools[true].size;
    result->register_count = result->first_kept + result->kept_count + pools[false].size;
    for (size_t i = 0; i < code->register_count; i++)
        if (lives[i].is_touched)
            numbers[i] =
                result->first_kept + (lives[i].is_kept ? 0 : result->kept_count) + lives[i].slot;
    return numbers;
}

static void append_real(linear_code *code, instruction_list *to, const instruction_list *from,
                        const uint32_t *numbers, uint32_t *labels) {
    for (size_t i = 0; i < from->count; i++) {
        touched_registers found;
        find_touched(code, &from->at[i], &found);
        for (int k = 0; k < found.count; k++)
            *found.places[k] = numbers[*found.places[k]];
        if (from->at[i].opcode == LINEAR_LABEL)
            labels[from->at[i].a] = (uint32_t)to->count;
        else
            linear_append(code, to, from->at[i]);
    }
    linear_append(code, to, (bytecode_instruction){.opcode = BC_END});
}

bytecode linear_finish(linear_code *code) {
    drop_unused(code);
    move_escaping_values(code);
    bytecode result = {.lists = code->lists, .list_words = (uint32_t)code->list_words};
    const uint32_t *numbers = allocate(code, &result);
    uint32_t *labels = ARENA_NEW(&code->fn->scratch, uint32_t, code->label_count);
    instruction_list all = {0};
    linear_append(code, &all, (bytecode_instruction){.opcode = BC_END});
    append_real(code, &all, &code->setup, numbers, labels);
    result.entry = (uint32_t)all.count;
    append_real(code, &all, &code->body, numbers, labels);
    for (bytecode_instruction *each = all.at; each < all.at + all.count; each++)
        for (int field = 0; field < BYTECODE_FIELDS; field++)
            if (fields_of(each)[field] == 't')
                each->fields[field] = labels[each->fields[field]];
    result.instructions = all.at;
    result.instruction_count = (uint32_t)all.count;
    return result;
}
