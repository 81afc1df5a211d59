/* Within a block, a line is finished after its last instruction, or after the last of an earlier
 * line that follows it: that is the rest of a statement of several lines. If this is the block's
 * end, the line is finished only on the edges that do not lead to more of it.
 *
 *     7   if (i < n) y[i] = 0;          entry: ...; stop unless i < n; branch
 *     8   ...                           then:  ...; stop; jump
 */
#include "emulator/compiler/inspect/stops.h"

#include "support/json.h"
#include "support/path.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    arena *memory;
    function_lines lines;
    LLVMBasicBlockRef *blocks;
    size_t block_count;
    table positions; /* of the blocks */
    table *stops;
} search;

/* Where a block has the line. */
typedef struct {
    LLVMValueRef last, end; /* the line's last instruction, and its statement's */
    bool has_lines, starts_with_line;
    bool leads_to_line; /* a thread that enters it has not finished the line */
} block_facts;

static const char *without_parents(const char *path) {
    while (text_starts_with(path, "../"))
        path += strlen("../");
    return path;
}

static bool ends_with_path(const char *path, const char *tail) {
    const size_t length = strlen(path), tail_length = strlen(tail);
    return text_ends_with(path, tail) &&
           (length == tail_length || path[length - tail_length - 1] == '/');
}

/* The user and the program may name a file from different folders. */
static bool is_watched(search *self, const json_t *watch, source_line place) {
    if (place.line != json_integer_at(watch, "line"))
        return false;
    char *file = path_normalize(arena_copy(self->memory, place.file, place.file_length));
    char *wanted = json_to_text(json_object_get(watch, "file"));
    const bool matches = file && wanted &&
                         (ends_with_path(file, without_parents(wanted)) ||
                          ends_with_path(wanted, without_parents(file)));
    free(file);
    free(wanted);
    return matches;
}

static block_facts read_block(const search *self, LLVMBasicBlockRef block, source_line place) {
    block_facts facts = {0};
    for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
        const source_line own = lines_of_instruction(&self->lines, at);
        if (!own.line)
            continue;
        if (lines_are_same(own, place))
            facts.last = at;
        if (facts.last && own.file == place.file && own.line <= place.line)
            facts.end = at;
        facts.starts_with_line |= !facts.has_lines && facts.last;
        facts.has_lines = true;
    }
    return facts;
}

/* Going back to a block that has other lines first is another round of a longer loop. */
static bool goes_on(const search *self, const block_facts *facts, size_t from, unsigned edge) {
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(self->blocks[from]);
    const size_t to =
        table_get_number(&self->positions, (uintptr_t)LLVMGetSuccessor(terminator, edge), 0);
    return to > from ? facts[to].leads_to_line : to < from && facts[to].starts_with_line;
}

static bool always_goes_on(const search *self, const block_facts *facts, size_t from) {
    const unsigned edges = LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(self->blocks[from]));
    for (unsigned edge = 0; edge < edges; edge++)
        if (!goes_on(self, facts, from, edge))
            return false;
    return edges > 0;
}

static void add_stop(search *self, const block_facts *facts, size_t block, source_line place) {
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(self->blocks[block]);
    LLVMValueRef end = facts[block].end;
    LLVMValueRef before = end == terminator ? end : LLVMGetNextInstruction(end);
    if (before == terminator && always_goes_on(self, facts, block))
        return;
    watch_stop *stop = ARENA_NEW(self->memory, watch_stop, 1);
    *stop = (watch_stop){.place = place, .scope = facts[block].last};
    if (before == terminator && LLVMIsABranchInst(terminator) && LLVMIsConditional(terminator))
        stop->when = goes_on(self, facts, block, 0)   ? STOP_IF_FALSE
                     : goes_on(self, facts, block, 1) ? STOP_IF_TRUE
                                                      : STOP_ALWAYS;
    void **slot = table_slot(self->memory, self->stops, (uintptr_t)before, 0);
    for (const watch_stop *other = *slot; other; other = other->next)
        if (lines_are_same(other->place, place))
            return;
    stop->next = *slot;
    *slot = stop;
}

static void find_stops(search *self, source_line place) {
    block_facts *facts = ARENA_NEW(self->memory, block_facts, self->block_count);
    for (size_t i = 0; i < self->block_count; i++)
        facts[i] = read_block(self, self->blocks[i], place);
    for (size_t i = self->block_count; i-- > 0;) {
        const bool is_passage = !facts[i].has_lines || lines_is_within_expression(self->blocks[i]);
        facts[i].leads_to_line = facts[i].last || (is_passage && always_goes_on(self, facts, i));
        if (facts[i].last)
            add_stop(self, facts, i, place);
    }
}

static source_line find_line(search *self, const json_t *watch) {
    for (size_t i = 0; i < self->block_count; i++) {
        for (LLVMValueRef at = LLVMGetFirstInstruction(self->blocks[i]); at;
             at = LLVMGetNextInstruction(at)) {
            const source_line place = lines_of_instruction(&self->lines, at);
            if (is_watched(self, watch, place))
                return place;
        }
    }
    return (source_line){0};
}

void stops_find(arena *memory, LLVMValueRef function, const char *stdlib_directory, json_t *watches,
                table *stops) {
    search self = {memory, lines_survey(memory, function, stdlib_directory), .stops = stops};
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block)) {
        *table_number_slot(memory, &self.positions, (uintptr_t)block, 0) = self.block_count;
        ARENA_PUSH(memory, self.blocks, self.block_count, block);
    }
    for (size_t i = json_array_size(watches); i-- > 0;) {
        const source_line place = find_line(&self, json_array_get(watches, i));
        if (!place.line)
            continue;
        json_object_set_new(json_array_get(watches, i), "has_code", json_true());
        find_stops(&self, place);
    }
}
