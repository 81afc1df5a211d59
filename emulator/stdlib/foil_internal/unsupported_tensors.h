// Metal 4's tensors (MSL 2.21 and 2.22), declared only.
#pragma once
#include <foil_internal/unsupported.h>

#if __METAL_VERSION__ >= 400
namespace metal {

#define __FOIL_FEATURE "Metal 4 tensors"

constexpr constant size_t dynamic_extent = ~size_t(0);

template <class Index, size_t... Sizes> struct [[option]] extents {
    using index_type = Index;
    using size_type = make_unsigned_t<Index>;
    using rank_type = size_t;
    template <class... A> constexpr extents(A...) {
    }
    static constexpr size_t rank() {
        return sizeof...(Sizes);
    }
    static constexpr size_t rank_dynamic() {
        return (0 + ... + (Sizes == dynamic_extent));
    }
    static constexpr size_t static_extent(size_t axis) {
        const size_t sizes[] = {Sizes..., 0};
        return sizes[axis];
    }
    __FOIL_METHOD(extent, Index)
};

template <class Index, int... I>
extents<Index, dynamic_extent + 0 * I...> __dynamic_extents(__foil::indices<I...>);
template <class Index, size_t Rank>
using dextents = decltype(__dynamic_extents<Index>(__foil::indices_below<Rank>()));

struct tensor_handle {};
struct tensor_inline {};
struct tensor_offset {};
struct tensor_plane_data {};
struct tensor_plane_scales {};
template <class Plane, class Element, size_t... BlockSizes> struct tensor_blockwise {
    template <class... A> tensor_blockwise(A...) {
    }
};

struct int2b_format {};
struct uint2b_format {};
struct int4b_format {};
struct uint4b_format {};
struct metal_fp4_e2m1_format {};
struct metal_fp8_e4m3_format {};
struct metal_fp8_e5m2_format {};
struct metal_fp8_ue8m0_format {};

template <class Element, class Extents> struct __tensor {
    using element_type = Element;
    using value_type = remove_cvref_t<Element>;
    using extents_type = Extents;
    using index_type = typename Extents::index_type;
    using size_type = typename Extents::size_type;
    using rank_type = size_t;
    using data_handle_type = Element *;
    using reference = Element &;
    static constexpr size_t get_rank() {
        return Extents::rank();
    }
    template <class Index> reference operator[](Index) const __FOIL_REFUSAL;
    template <class Value = value_type, class... A> Value get(A...) const __FOIL_REFUSAL;
    __FOIL_METHOD(set, void)
};

template <class Element, class Extents, class Descriptor = tensor_handle, class... Tags>
__FOIL_RESOURCE tensor : __tensor<Element, Extents> {
    using typename __tensor<Element, Extents>::index_type;
    using descriptor_type = Descriptor;
    __FOIL_HANDLE
    tensor() = default;
    template <class Data, class... A> tensor(Data, A...) __FOIL_REFUSAL;
    static constexpr size_t get_static_extent(size_t axis) {
        return Extents::static_extent(axis);
    }
    __FOIL_METHOD(extents, Extents)
    __FOIL_METHOD(get_extent, index_type)
    __FOIL_METHOD(get_stride, index_type)
    __FOIL_METHOD(get_stride_bytes, size_t)
    template <size_t... Sizes, class... A>
    tensor<Element,
           conditional_t<sizeof...(Sizes) == 0, dextents<index_type, Extents::rank()>,
                         metal::extents<index_type, Sizes...>>,
           Descriptor, Tags...>
    slice(A...) const __FOIL_REFUSAL;
};

template <class Element, class Extents, class... A>
tensor(Element *, Extents, A...) -> tensor<Element, Extents, tensor_inline>;

template <class Element> struct __cooperative_iterator {
    Element &operator*() const __FOIL_REFUSAL;
    __cooperative_iterator &operator++() __FOIL_REFUSAL;
    __cooperative_iterator operator++(int) __FOIL_REFUSAL;
    bool operator==(__cooperative_iterator) const __FOIL_REFUSAL;
    bool operator!=(__cooperative_iterator) const __FOIL_REFUSAL;
    __FOIL_METHOD(get_multidimensional_index, array<int, 2>)
    __FOIL_METHOD(is_valid_element, bool)
};

template <class Element, class Extents, class Layout>
__FOIL_RESOURCE cooperative_tensor : __tensor<Element, Extents> {
    using thread_index_type = ushort;
    using thread_size_type = ushort;
    using iterator = __cooperative_iterator<Element>;
    using const_iterator = iterator;
    using layout = Layout;
    __FOIL_METHOD(load, void)
    __FOIL_METHOD(store, void)
    __FOIL_METHOD(get_capacity, ushort)
    __FOIL_METHOD(get_multidimensional_index, array<typename Extents::index_type, Extents::rank()>)
    __FOIL_METHOD(is_valid_element, bool)
    __FOIL_METHOD(begin, iterator)
    __FOIL_METHOD(end, iterator)
    __FOIL_METHOD(get_iterator, iterator)
    __FOIL_METHOD(map_iterator, iterator)
};

template <size_t Count> struct execution_simdgroups {};
using execution_simdgroup = execution_simdgroups<1>;
struct execution_thread {};

#undef __FOIL_FEATURE

} // namespace metal
#endif
