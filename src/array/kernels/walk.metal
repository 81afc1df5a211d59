// Operands, and how a threadgroup finds its tile of them. plan.h describes the tiles, and source.c
// writes the macros that name one kernel's operands.

#include "plan.h"
#include <foil/kernel/view.h>

namespace foil {
namespace arrays {

// Stand-ins for the user's structs, where Foil's own code only moves them.
template <ulong Name> struct blank {};
template <ulong Name, int Size, int Alignment> struct alignas(Alignment) opaque {
    uchar bytes[Size];
};

// Where lane 0 is in one operand.
struct cursor {
    long at, lane_stride, step_stride;
};

template <typename T> struct operand {
    typedef detail::storage<T> storage;
    typedef typename storage::unit unit;
    typedef device unit *pointer;

    pointer data;
    long maxsize;

    typename storage::value load(long index) const {
        return storage::load(data, maxsize, index);
    }

    // The branches are uniform. They show the compiler which accesses need no gather or scatter.
    typename storage::value read(long at, long stride, long lane) const {
        if (stride == 1)
            return load(at + lane);
        if (stride == 0)
            return load(at);
        return load(at + (lane * stride));
    }

    void write(long at, long stride, long lane, typename storage::value value) const {
        if (stride == 1)
            storage::at(data, maxsize, at + lane) = value;
        else
            storage::at(data, maxsize, at + (lane * stride)) = value;
    }
};

template <typename T> T scalar(constant long *record) {
    return *reinterpret_cast<constant T *>(record);
}

// A scalar operand, whether it came from the host or is in a buffer.
template <typename T> T value_of(T value) {
    return value;
}

template <typename T> typename operand<T>::storage::value value_of(operand<T> place) {
    return place.load(0);
}

} // namespace arrays
} // namespace foil

#define FOIL_WALK_PARAMETERS                                                                       \
    constant long *foil_table [[buffer(0)]], uint foil_group [[threadgroup_position_in_grid]],     \
        uint foil_thread [[thread_position_in_threadgroup]]

#define FOIL_ADVANCE(n) foil_cursor##n.at += foil_index * foil_axis[1 + n];

// Moves the cursors to the group's tile, and declares its extent.
#define FOIL_FIND_TILE                                                                             \
    long foil_length = foil_table[FOIL_HEADER_LANE_LENGTH];                                        \
    long foil_steps = foil_table[FOIL_HEADER_STEP_LENGTH];                                         \
    const long foil_lane_tile = foil_table[FOIL_HEADER_LANE_TILE];                                 \
    const long foil_step_tile = foil_table[FOIL_HEADER_STEP_TILE];                                 \
    for (long axis = 0, rest = foil_table[FOIL_HEADER_FIRST_TILE] + foil_group; rest != 0;         \
         axis++) {                                                                                 \
        constant long *foil_axis = foil_table + FOIL_AXES_AT + (axis * (1 + FOIL_OPERAND_COUNT));  \
        const long tiles = foil_axis[0], foil_index = rest % tiles;                                \
        rest /= tiles;                                                                             \
        foil_length -= axis == 0 ? foil_index * foil_lane_tile : 0;                                \
        foil_steps -= axis == 1 ? foil_index * foil_step_tile : 0;                                 \
        FOIL_ADVANCE_CURSORS                                                                       \
    }                                                                                              \
    foil_length = foil_length < foil_lane_tile ? foil_length : foil_lane_tile;                     \
    foil_steps = foil_steps < foil_step_tile ? foil_steps : foil_step_tile;                        \
    const long foil_lane = foil_thread;

#define FOIL_POSITION(n)                                                                           \
    (foil_cursor##n.at + (foil_step * foil_cursor##n.step_stride) +                                \
     (foil_along * foil_cursor##n.lane_stride))
#define FOIL_INDEX(n) (FOIL_POSITION(n) + (foil_lane * foil_cursor##n.lane_stride))
#define FOIL_READ(n) foil_operand##n.read(FOIL_POSITION(n), foil_cursor##n.lane_stride, foil_lane)
#define FOIL_WRITE(n, value)                                                                       \
    foil_operand##n.write(FOIL_POSITION(n), foil_cursor##n.lane_stride, foil_lane, value)
