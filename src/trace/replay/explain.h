/* Reruns a dispatch on an emulator of its own, to find what a difference depends on. */
#ifndef FOIL_TRACE_EXPLAIN_H
#define FOIL_TRACE_EXPLAIN_H

#include "core/tolerance.h"
#include "support/text.h"
#include "trace/replay/player.h"

/* Start from {0}. The emulator is opened on first use. */
typedef struct {
    player player;
} explainer;

/* `original` is the player whose result differed. */
foil_status explain_dispatch(explainer *self, const player *original, const tolerance_rules *rules,
                             const trace_dispatch *recorded, text_buffer *explanation);

void explainer_free(explainer *self);

#endif
