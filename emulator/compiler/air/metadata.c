/* Reads LLVM's metadata without trusting its shape. */
#include "emulator/compiler/air/steps.h"

#include <string.h>

static LLVMValueRef item_at(air_list list, size_t position) {
    return position < list.count ? list.items[position] : NULL;
}

air_list air_named_list(const air_module *self, const char *name) {
    air_list list = {.count = LLVMGetNamedMetadataNumOperands(self->module, name)};
    list.items = JOB_NEW(self->work, LLVMValueRef, list.count + 1);
    LLVMGetNamedMetadataOperands(self->module, name, list.items);
    return list;
}

air_list air_list_at(const air_module *self, air_list list, size_t position) {
    LLVMValueRef node = item_at(list, position);
    if (!node || !LLVMIsAMDNode(node))
        return (air_list){0};
    air_list inner = {.count = LLVMGetMDNodeNumOperands(node)};
    inner.items = JOB_NEW(self->work, LLVMValueRef, inner.count + 1);
    LLVMGetMDNodeOperands(node, inner.items);
    return inner;
}

const char *air_text_at(const air_module *self, air_list list, size_t position) {
    unsigned length = 0;
    const char *text =
        item_at(list, position) ? LLVMGetMDString(list.items[position], &length) : NULL;
    return text ? arena_copy(&self->work->memory, text, length) : "";
}

int64_t air_integer_at(air_list list, size_t position) {
    LLVMValueRef item = item_at(list, position);
    const bool fits =
        item && LLVMIsAConstantInt(item) && LLVMGetIntTypeWidth(LLVMTypeOf(item)) <= 64;
    return fits && LLVMConstIntGetZExtValue(item) <= INT32_MAX
               ? (int64_t)LLVMConstIntGetZExtValue(item)
               : -1;
}

LLVMValueRef air_global_at(air_list list, size_t position) {
    return item_at(list, position) ? LLVMIsAGlobalValue(list.items[position]) : NULL;
}

size_t air_after(const air_module *self, air_list list, const char *key) {
    size_t position = 0;
    while (position < list.count && strcmp(air_text_at(self, list, position), key) != 0)
        position++;
    return position + 1;
}

bool air_has(const air_module *self, air_list list, const char *key) {
    return air_after(self, list, key) <= list.count;
}
