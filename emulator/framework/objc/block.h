/* Blocks, which C compilers other than clang cannot spell, by their documented layout. */
#ifndef FOIL_FRAMEWORK_BLOCK_H
#define FOIL_FRAMEWORK_BLOCK_H

#include "emulator/framework/objc/object.h"

typedef struct block {
    void *isa;
    int flags;
    int reserved;
    void (*invoke)(void); /* takes the block, then the block's own parameters */
} block;

/* A block's function, given the types of the block's own parameters. */
#define BLOCK_FUNCTION(source, ...) ((void (*)(const block *, __VA_ARGS__))(source)->invoke)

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
