/* The IR as text, which docs/ir.md describes. What is printed parses back to the same text. */
#ifndef FOIL_IR_TEXT_H
#define FOIL_IR_TEXT_H

#include "emulator/compiler/ir/ir.h"
#include "support/text.h"

/* The names that a text gave its values and blocks, each with its `%` or `@`. */
typedef struct {
    IR_MAP(const char *) of_values;
    IR_MAP(const char *) of_blocks;
    table items; /* by the hash of the name */
} ir_labels;

/* Fills a function that has just been started, and verifies it. Bad text ends in ir_fail, with a
 * message that gives the line. */
void ir_parse(ir_function *fn, const char *text, ir_labels *labels);

/* With `labels`, what the text did not name is `%_1`, `%_2`... in order. Without, a value is named
 * by its id, as it is in generated code. */
void ir_print(ir_function *fn, ir_labels *labels, text_buffer *text);

#endif
