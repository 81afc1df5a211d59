// The functions of groups of WIDTH lanes, whose names GROUP prefixes and whose ballots are
// VOTE_BITS. <metal_simdgroup> and <metal_quadgroup> each include this.

#if WIDTH == 32
#define POSITION __foil_lane()
#define LANE_AT(position) uint(position)
#define BALLOT(vote) __foil_ballot(vote)
#else
#define POSITION (__foil_lane() % WIDTH)
#define FIRST_LANE (__foil_lane() & -WIDTH)
#define LANE_AT(position) (uint(position) < WIDTH ? FIRST_LANE + uint(position) : __foil_lane())
#define BALLOT(vote) (__foil_ballot(vote) >> FIRST_LANE & ALL_LANES)
#endif
#define ALL_LANES uint((1ul << WIDTH) - 1)

class GROUP(vote) {
  public:
    typedef VOTE_BITS vote_t;

    explicit constexpr GROUP(vote)(vote_t bits = 0) : __bits(bits) {
    }
    explicit constexpr operator vote_t() const {
        return __bits;
    }
    bool all() const {
        return (__bits & ALL_LANES) == ALL_LANES;
    }
    bool any() const {
        return (__bits & ALL_LANES) != 0;
    }

  private:
    vote_t __bits;
};

inline GROUP(vote) GROUP(ballot)(bool vote) {
    return GROUP(vote)(BALLOT(vote));
}

inline GROUP(vote) GROUP(active_threads_mask)() {
    return GROUP(vote)(BALLOT(true));
}

inline bool GROUP(all)(bool vote) {
    return BALLOT(!vote) == 0;
}

inline bool GROUP(any)(bool vote) {
    return BALLOT(vote) != 0;
}

inline bool GROUP(is_first)() {
    return uint(__builtin_ctz(BALLOT(true))) == POSITION;
}

inline bool GROUP(is_helper_thread)() {
    return false;
}

// A position outside the group gives the caller's own value. Only `shuffle` may have an `n` that
// differs between lanes (MSL 6.9.2).
#define SAME(what) __foil_expect_uniform(n, WIDTH, what)
#define SHUFFLE(name, position, expectation)                                                       \
    template <class T, __impl::if_lane_operand<T> = 0> inline T GROUP(name)(T data, ushort n) {    \
        expectation;                                                                               \
        uint source = position;                                                                    \
        return __impl::shuffle(data, LANE_AT(source));                                             \
    }

SHUFFLE(broadcast, n, SAME("lane to broadcast"))
SHUFFLE(shuffle, n, )
SHUFFLE(shuffle_down, POSITION + n, SAME("shuffle's distance"))
SHUFFLE(shuffle_up, POSITION - n, SAME("shuffle's distance"))
SHUFFLE(shuffle_xor, POSITION ^ n, SAME("shuffle's mask"))
SHUFFLE(shuffle_rotate_down, (POSITION + n) % WIDTH, SAME("shuffle's distance"))
SHUFFLE(shuffle_rotate_up, (POSITION - n) % WIDTH, SAME("shuffle's distance"))

template <class T, __impl::if_lane_operand<T> = 0> inline T GROUP(broadcast_first)(T data) {
    uint first = __builtin_ctz(BALLOT(true));
    return __impl::shuffle(data, LANE_AT(first));
}

#if __METAL_VERSION__ >= 240
// A rotation in which the lanes that wrap around send their filling instead.
template <class T, __impl::if_lane_operand<T> = 0>
inline T GROUP(shuffle_and_fill_down)(T data, T filling, ushort delta, ushort modulo = WIDTH) {
    __foil_expect_uniform(delta, WIDTH, "shuffle's distance");
    uint lane = __foil_lane(), within = modulo - 1u;
    return __impl::shuffle((lane & within) < delta ? filling : data,
                           (lane & ~within) | ((lane + delta) & within));
}

template <class T, __impl::if_lane_operand<T> = 0>
inline T GROUP(shuffle_and_fill_up)(T data, T filling, ushort delta, ushort modulo = WIDTH) {
    __foil_expect_uniform(delta, WIDTH, "shuffle's distance");
    uint lane = __foil_lane(), within = modulo - 1u;
    return __impl::shuffle((lane & within) + delta > within ? filling : data,
                           (lane & ~within) | ((lane - delta) & within));
}
#endif

#define COMBINE(name, allowed, operation, fold)                                                    \
    template <class T, __impl::allowed<T> = 0> inline T GROUP(name)(T data) {                      \
        return __impl::combine<operation, fold, WIDTH>(data);                                      \
    }

COMBINE(sum, if_lane_operand, __foil_add, __foil_reduce)
COMBINE(product, if_lane_operand, __foil_multiply, __foil_reduce)
COMBINE(min, if_lane_operand, __foil_min, __foil_reduce)
COMBINE(max, if_lane_operand, __foil_max, __foil_reduce)
COMBINE(and, if_lane_integer, __foil_and, __foil_reduce)
COMBINE(or, if_lane_integer, __foil_or, __foil_reduce)
COMBINE(xor, if_lane_integer, __foil_xor, __foil_reduce)
COMBINE(prefix_inclusive_sum, if_lane_operand, __foil_add, __foil_inclusive_scan)
COMBINE(prefix_exclusive_sum, if_lane_operand, __foil_add, __foil_exclusive_scan)
COMBINE(prefix_inclusive_product, if_lane_operand, __foil_multiply, __foil_inclusive_scan)
COMBINE(prefix_exclusive_product, if_lane_operand, __foil_multiply, __foil_exclusive_scan)

#undef COMBINE
#undef SAME
#undef SHUFFLE
#undef ALL_LANES
#undef BALLOT
#undef LANE_AT
#undef FIRST_LANE
#undef POSITION
#undef VOTE_BITS
#undef WIDTH
#undef GROUP
