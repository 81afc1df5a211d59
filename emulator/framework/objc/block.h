/* Blocks, which C compilers other than clang cannot spell, by their documented layout. */
#ifndef FOIL_FRAMEWORK_BLOCK_H
#define FOIL_FRAMEWORK_BLOCK_H

#include "emulator/framework/objc/object.h"

#include <Block.h>

enum { BLOCK_IS_ON_HEAP = 1 << 24, BLOCK_HAS_HELPERS = 1 << 25, BLOCK_IS_GLOBAL = 1 << 28 };

typedef struct block {
    void *isa;
    int flags;
    atomic_int references; /* of a copy on the heap; the compiler leaves this field 0 */
    void (*invoke)(void);  /* takes the block, then the block's own parameters */
    const struct block_descriptor *descriptor;
} block;

/* A block's function, given the types of the block's own parameters. */
#define BLOCK_FUNCTION(source, ...) BLOCK_GIVING(void, source, __VA_ARGS__)
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `result` is a type. */
#define BLOCK_GIVING(result, source, ...) ((result(*)(const block *, __VA_ARGS__))(source)->invoke)

/* A block may live on its creator's stack, so whoever calls it later keeps one of these. */
typedef struct kept_block {
    ns_object base;
    const block *copy;
} kept_block;

extern class_spec kept_block_class;

kept_block *block_keep(const block *source);

/* Calls a block that has no parameters. */
void block_call(const block *source);

#endif
