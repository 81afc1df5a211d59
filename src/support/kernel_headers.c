#include "support/kernel_headers.h"

static const char kernel_header[] = {
#include "include/foil/kernel.h.embed"
};
static const char group_header[] = {
#include "include/foil/kernel/group.h.embed"
};
static const char operators_header[] = {
#include "include/foil/kernel/operators.h.embed"
};
static const char read_lane_header[] = {
#include "include/foil/kernel/read_lane.h.embed"
};
static const char sub_group_header[] = {
#include "include/foil/kernel/sub_group.h.embed"
};
static const char atomic_header[] = {
#include "include/foil/kernel/atomic.h.embed"
};
static const char missing_header[] = {
#include "include/foil/kernel/missing.h.embed"
};
static const char complex_header[] = {
#include "include/foil/kernel/complex.h.embed"
};
static const char convert_header[] = {
#include "include/foil/kernel/convert.h.embed"
};
static const char ndrange_header[] = {
#include "include/foil/kernel/ndrange.h.embed"
};
static const char variant_header[] = {
#include "include/foil/kernel/variant.h.embed"
};
static const char view_header[] = {
#include "include/foil/kernel/view.h.embed"
};

const embedded_header kernel_headers[] = {
    {"foil/kernel.h", kernel_header},
    {"foil/kernel/group.h", group_header},
    {"foil/kernel/operators.h", operators_header},
    {"foil/kernel/read_lane.h", read_lane_header},
    {"foil/kernel/sub_group.h", sub_group_header},
    {"foil/kernel/atomic.h", atomic_header},
    {"foil/kernel/missing.h", missing_header},
    {"foil/kernel/complex.h", complex_header},
    {"foil/kernel/convert.h", convert_header},
    {"foil/kernel/ndrange.h", ndrange_header},
    {"foil/kernel/variant.h", variant_header},
    {"foil/kernel/view.h", view_header},
};

const size_t kernel_header_count = sizeof kernel_headers / sizeof *kernel_headers;
