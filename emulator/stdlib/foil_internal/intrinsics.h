// Declares the lists of selectors.def and intrinsics.def, which the compiler and the host read too.
#pragma once

enum __foil_operator {
#define FOIL_OPERATOR(NAME, name) __foil_##name,
#include <foil_internal/selectors.def>
};

enum __foil_number {
#define FOIL_NUMBER(NAME, name) __foil_##name,
#include <foil_internal/selectors.def>
};

enum __foil_fold {
#define FOIL_FOLD(NAME, name) __foil_##name,
#include <foil_internal/selectors.def>
};

enum __foil_scope {
#define FOIL_SCOPE(NAME, name) __foil_##name,
#include <foil_internal/selectors.def>
};

extern "C" {
#define FOIL_OPERATION(OP, result, name, parameters) result __foil_##name parameters;
#define FOIL_INTRINSIC(result, name, parameters) result __foil_##name parameters;
#include <foil_internal/intrinsics.def>
}

// Tells <foil/kernel/view.h> that this is the emulator's library.
#define __FOIL_HAS_INDEX_CHECK
