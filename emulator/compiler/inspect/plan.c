/* Probes belong to a function's blocks, so all of its inlined copies share them. A line lists the
 * blocks that have a part of it, and its count is the largest of theirs:
 *
 *     7   if (i < n) y[i] = 0;      "lines": [[0, 7, 0, 3]], "branches": [[0, 7, 9, 0, 6, 2]]
 */
#include "emulator/compiler/inspect/plan.h"

#include "emulator/runtime/inspection.h"
#include "support/json.h"

static json_t *list_at(json_t *object, const char *key) {
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

static int file_number(coverage_plan *plan, source_line place) {
    json_t *files = list_at(plan->json, "files");
    uint64_t *number = table_number_slot(plan->memory, &plan->files, (uintptr_t)place.file, 0);
    if (!*number) {
        json_array_append_new(files, json_from_bytes(place.file, place.file_length));
        *number = json_array_size(files);
    }
    return (int)*number - 1;
}

int64_t plan_probe(const coverage_plan *plan, const void *item) {
    return (int64_t)table_get_number(&plan->probes, (uintptr_t)item, 0) - 1;
}

static json_int_t add_probe(coverage_plan *plan, const void *item, uint64_t arms) {
    if (plan_probe(plan, item) < 0) {
        *table_number_slot(plan->memory, &plan->probes, (uintptr_t)item, 0) =
            plan->counter_count + 1;
        plan->counter_count += PROBE_FIRST_ARM + arms;
    }
    return plan_probe(plan, item);
}

uint64_t plan_arm(const coverage_plan *plan, LLVMValueRef terminator, unsigned edge) {
    return table_get_number(&plan->arms, (uintptr_t)terminator,
                            (uintptr_t)LLVMGetSuccessor(terminator, edge)) -
           1;
}

/* A switch's default is its first edge, and becomes its last arm. */
static uint64_t number_arms(coverage_plan *plan, LLVMValueRef terminator) {
    const unsigned edges = LLVMGetNumSuccessors(terminator);
    const unsigned first = LLVMIsASwitchInst(terminator) != NULL;
    uint64_t count = 0;
    for (unsigned i = 0; i < edges; i++) {
        uint64_t *arm =
            table_number_slot(plan->memory, &plan->arms, (uintptr_t)terminator,
                              (uintptr_t)LLVMGetSuccessor(terminator, (first + i) % edges));
        *arm = *arm ? *arm : ++count;
    }
    return count;
}

typedef struct {
    coverage_plan *plan;
    function_lines lines;
    json_t *json;
    table listed_lines, columns;
} listing;

static void list_line(listing *self, source_line place, LLVMBasicBlockRef block) {
    coverage_plan *plan = self->plan;
    void **slot =
        table_slot(plan->memory, &self->listed_lines, (uintptr_t)place.file, (uint64_t)place.line);
    if (!*slot) {
        const int file = file_number(plan, place);
        json_array_append_new(list_at(self->json, "lines"),
                              *slot = json_pack("[i, i]", file, place.line));
    }
    json_t *row = *slot;
    const json_int_t probe = add_probe(plan, block, 1);
    const size_t size = json_array_size(row);
    if (size == 2 || json_integer_value(json_array_get(row, size - 1)) != probe)
        json_array_append_new(row, json_integer(probe));
}

/* A macro may put several branches at one column, so those are numbered. */
static void list_branch(listing *self, LLVMValueRef terminator) {
    coverage_plan *plan = self->plan;
    const source_line place = lines_of_instruction(&self->lines, terminator);
    const uint64_t arms = place.line ? number_arms(plan, terminator) : 0;
    if (arms < 2)
        return;
    const unsigned column = LLVMGetDebugLocColumn(terminator);
    const int file = file_number(plan, place);
    const json_int_t probe = add_probe(plan, terminator, arms);
    uint64_t *earlier = table_number_slot(plan->memory, &self->columns, (uintptr_t)place.file,
                                          (uint64_t)place.line << 32 | column);
    json_array_append_new(list_at(self->json, "branches"),
                          json_pack("[i, i, i, i, I, i]", file, place.line, (int)column,
                                    (int)(*earlier)++, probe, (int)arms));
}

/* NULL for a function that is not the user's. */
static json_t *add_entry(coverage_plan *plan, LLVMValueRef function, const char *name,
                         bool is_kernel) {
    const source_line place = lines_of_function(function, plan->stdlib_directory);
    if (!place.line)
        return NULL;
    const int file = file_number(plan, place);
    json_t *entry = json_pack("{s:o, s:i, s:i, s:b}", "name", json_readable(name), "file", file,
                              "line", place.line, "is_kernel", is_kernel);
    return json_array_append_new(list_at(plan->json, "functions"), entry) == 0 ? entry : NULL;
}

void plan_add_name(coverage_plan *plan, LLVMValueRef sibling, const char *name) {
    add_entry(plan, sibling, name, true);
}

void plan_add_function(coverage_plan *plan, LLVMValueRef function, const char *name,
                       bool is_kernel) {
    LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function);
    listing self = {.plan = plan};
    if (plan_probe(plan, block) >= 0 || !(self.json = add_entry(plan, function, name, is_kernel)))
        return;
    self.lines = lines_survey(plan->memory, function, plan->stdlib_directory);
    list_line(&self, lines_of_function(function, plan->stdlib_directory), block);
    json_object_set_new(self.json, "probe", json_integer(plan_probe(plan, block)));
    for (; block; block = LLVMGetNextBasicBlock(block)) {
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at;
             at = LLVMGetNextInstruction(at)) {
            const source_line place = lines_of_instruction(&self.lines, at);
            if (place.line)
                list_line(&self, place, block);
        }
        list_branch(&self, LLVMGetBasicBlockTerminator(block));
    }
    json_object_set_new(plan->json, "counters", json_integer((json_int_t)plan->counter_count));
}
