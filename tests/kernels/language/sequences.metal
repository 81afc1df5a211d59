// RUN: squares --threads 1 --arg out=zeros:5 --print out
#include <metal_stdlib>

static_assert(metal::is_same_v<metal::make_index_sequence<2>, metal::index_sequence<0, 1>>, "");

template <typename Body, int... I> void for_each(metal::integer_sequence<int, I...> all, Body body) {
    (body(metal::integral_constant<int, I>{}, all.size()), ...);
}

kernel void squares(device int *out) {
    for_each(metal::make_integer_sequence<int, 4>{},
             [&](auto i, size_t count) { out[i] = i.value * i.value + count; });
}
