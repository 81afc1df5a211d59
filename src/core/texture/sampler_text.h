/* A sampler's state as text, in MSL's words. */
#ifndef FOIL_CORE_SAMPLER_TEXT_H
#define FOIL_CORE_SAMPLER_TEXT_H

#include "support/text.h"

#include <foil/sampler.h>

/* The reverse of foil_sampler_parse, for a valid descriptor. It leaves defaults out. */
void core_sampler_print(const foil_sampler_desc *desc, text_buffer *text);

#endif
