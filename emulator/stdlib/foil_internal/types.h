// The types that MSL has without any header, and the traits and containers built on them.
#pragma once

#include <foil_internal/intrinsics.h>

#include <foil_internal/scalar.h>

#include <foil_internal/traits.h>

#include <foil_internal/front_end_support.h>

#include <foil_internal/vector.h>

#include <foil_internal/matrix.h>

#include <foil_internal/array.h>

#include <foil_internal/shared_names.h>
