/* The inputs of a user's text: their names, and the types and shapes that it sees. */
#ifndef FOIL_ARRAY_INPUTS_H
#define FOIL_ARRAY_INPUTS_H

#include "array/operand.h"

/* The user's inputs. They last until the call next asks, and leave `spare` operands after them. */
typedef struct {
    foil_inputs given;
    bool as_views;
    int spare;
} input_request;
foil_status inputs_collect(array_call *call, const input_request *request, array_operand **inputs);

/* The shape that its arrays broadcast to. */
foil_status inputs_shape(array_call *call, operand_list inputs, array_shape *shape);

/* Checks that the inputs broadcast to `shape`, and gives indices their strides in it. */
foil_status inputs_fit(array_call *call, foil_inputs given, array_operand *inputs,
                       const array_shape *shape);

/* Whether MSL text has this identifier, other than as a member or in a comment. */
bool msl_mentions(const char *text, const char *name, size_t length);

#endif
