"""How to rebuild and launch each family of MLX's kernels, for mlx_oracle.py.

A family is a header of kernel templates, and a form is one way of naming their instances. A form's
template is filled in with the named groups of its pattern, the values of its launch, and for each
parameter the type that Apple's reflection gives it. A launch has the grid, and values for
parameters, function constants and the members of structs. Every other parameter gets random data.
"""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Form:
    pattern: str
    template: str
    launch: Callable
    GRID = ("threads", "groups", "group_size")


@dataclass
class Family:
    name: str
    headers: str
    forms: list
    weight: int = 1  # its share of the sample
    fuses_alike: bool = True  # false where docs/fidelity.md says that Apple fuses more


TYPE = r"(?:bool_|u?int\d+|b?float(?:\d+)?(?:_t)?|complex64)"
OP = r"(?P<op>[A-Z][A-Za-z]*?(?:1p|2|10|FP8)?)"
TILES = r"bm(?P<bm>\d+)_bn(?P<bn>\d+)_bk(?P<bk>\d+)_wm(?P<wm>\d)_wn(?P<wn>\d)"
TILE_ARGUMENTS = "{bm}, {bn}, {bk}, {wm}, {wn}"
TRANSPOSES = r"(?P<ta>[nt])(?P<tb>[nt])"
TRANSPOSE_ARGUMENTS = "'{ta}' == 't', '{tb}' == 't'"
ALIGNMENT = r"MN_(?P<mn>[nt])aligned_K_(?P<k>[nt])aligned"
ALIGNMENT_ARGUMENTS = "'{mn}' == 't', '{k}' == 't'"


def ceiling(count, step):
    return -(-count // step)


def fixed(**values):
    return lambda _: dict(values)


def index_type(name):
    return {"index": "int64_t" if name.large else "int"}


# Elementwise kernels

CONTIGUOUS = fixed(threads=100, size=100)


def strided(name):
    """A permuted 3 by 5 by 7 array. `n` is the work of a thread, and `axes` a fixed rank."""
    axes, n = getattr(name, "axes", 3), getattr(name, "n", 1)
    values = {"threads": (ceiling(7, n), 5, 3)[:axes], "ndim": 3, "src_offset": 3, "dst_offset": 9}
    for array in ("in", "a", "b", "c", "src", "dst"):
        values |= {
            f"{array}_strides": [35, 1, 5],
            f"{array}_stride": 2,
            f"{array}_shape": [3, 5, 7],
        }
    return values | {"shape": [3, 5, 7]} | index_type(name)


def general(kernel, ending, arguments, prefix="g"):
    return [
        Form(
            rf"{prefix}(?P<axes>\d)(?P<large>large)?_{ending}",
            f"{kernel}_nd{{axes}}<{arguments}, {{index}}>",
            strided,
        ),
        Form(
            rf"{prefix}n(?P<n>\d)(?P<large>large)?_{ending}",
            f"{kernel}<{arguments}, {{n}}, {{index}}>",
            strided,
        ),
    ]


def contiguous(kernel, layouts, ending, arguments):
    layout = rf"(?P<layout>{layouts})"
    return [
        Form(f"{layout}_{ending}", f"{kernel}_{{layout}}<{arguments}, 1>", CONTIGUOUS),
        Form(f"{layout}n_{ending}", f"{kernel}_{{layout}}<{arguments}>", CONTIGUOUS),
        Form(f"{layout}2_{ending}", f"{kernel}_{{layout}}2<{arguments}>", CONTIGUOUS),
    ]


def binary(ending):
    arguments = "{a}, {c}, {op}"
    return contiguous("binary", "sv|vs|vv", ending, arguments) + general(
        "binary_g", ending, arguments
    )


UNARY_OP = OP + TYPE + TYPE
UNARY = [
    *contiguous("unary", "v", UNARY_OP, "{in}, {out}, {op}"),
    general("unary_g", UNARY_OP, "{in}, {out}, {op}")[1],
]
TERNARY = [
    Form(r"v_Select\w+", "ternary_v<{d}, Select, false, false, 1>", CONTIGUOUS),
    *general("ternary_g", r"Select\w+", "{d}, Select"),
]
COPY = [
    *contiguous("copy", "s|v", r"copy\w+", "{src}, {dst}"),
    *general("copy_g", r"copy\w+", "{src}, {dst}"),
    *general("copy_gg", r"copy\w+", "{src}, {dst}", "gg"),
    *general("copy_gg_dynamic", r"dynamic_copy\w+", "{src}, {dst}", "gg"),
]

# Kernels along rows


def rows(axis_size, **values):
    """The kernels that loop over a long row expect a full threadgroup."""
    size = 64 if axis_size <= 256 else 1024
    return fixed(groups=3, group_size=size, axis_size=axis_size, **values)


def scan(name):
    operators = {"sum": "Sum", "prod": "Prod", "max": "Max", "min": "Min", "logaddexp": "Logaddexp"}
    values = {"operator": "Cum" + operators[name.op], "reverses": int(bool(name.reverse))}
    values["includes"] = int(name.kind == "in")
    # A thread reads fewer of the widest types.
    values["reads"] = 2 if "64" in name.types else 4
    if name.layout == "contig":
        return values | {"groups": (1, 2), "group_size": 64, "axis_size": 600}
    values |= {"axis_size": 40, "stride": 20, "stride_blocks": 1, "data_size": 1600}
    return values | {"groups": (1, 2), "group_size": 1024 // values["reads"]}


SCAN = r"_scan_(?P<reverse>reverse_)?(?P<kind>in|ex)clusive_(?P<op>[a-z]+)_(?P<types>\w+)"
SCAN_ARGUMENTS = "<{in}, {out}, {operator}<{out}>, {reads}, {includes}, {reverses}>"
SORT = r"_\w+_bn(?P<bn>\d+)_tn(?P<tn>\d+)"


def sort(name):
    length = name.bn * name.tn - 5
    values = {"groups": (1, 2), "group_size": name.bn, "size_sorted_axis": length, "nc_dim": 1}
    for side in ("in_", "out_", ""):
        values |= {f"{side}stride_sorted_axis": 1, f"{side}stride_segment_axis": length}
        values[f"{side}nc_strides"] = [length]
    return values | {"nc_shape": [2], "by_index": int(bool(getattr(name, "arg", "")))}


def reduction(**launch):
    """Two outputs, each over as many further axes of 2 as the kernel is made for."""

    def describe(name):
        axes = getattr(name, "axes", 1)
        values = {"shape": [2], "strides": [9000], "ndim": 1, "reduce_ndim": axes}
        values |= {
            "reduce_shape": [2] * axes,
            "reduce_strides": [4000, 2000, 1000, 500, 250][:axes],
        }
        values |= {"non_row_reductions": 2**axes, "non_col_reductions": 2**axes, "column_offset": 0}
        values["operator"] = name.op.title()
        return values | (index_type(name) if hasattr(name, "large") else {}) | launch

    return describe


REDUCE = r"(?P<op>and|or|sum|prod|min|max)\w+"
SHAPED = r"_(?P<large>large_)?(?P<axes>\d)"
REDUCE_ARGUMENTS = "{in}, {out}, {operator}<{out}>"
SHAPED_ARGUMENTS = REDUCE_ARGUMENTS + ", {index}, {axes}"
COLUMNS = {"reduction_size": 2, "reduction_stride": 20, "out_size": 2}
REDUCTIONS = [
    Form(f"init_reduce_{REDUCE}", "init_reduce<{out}, {operator}<{out}>>", reduction(threads=5)),
    Form(
        f"all_reduce_{REDUCE}",
        f"all_reduce<{REDUCE_ARGUMENTS}>",
        reduction(groups=(1, 2), group_size=64, in_size=1100, row_size=600),
    ),
    Form(
        f"row_reduce_simple_{REDUCE}",
        f"row_reduce_simple<{REDUCE_ARGUMENTS}>",
        reduction(groups=(1, 2), group_size=64, reduction_size=300, out_size=8),
    ),
    Form(
        f"row_reduce_(?P<kind>small|looped){SHAPED}_reduce_{REDUCE}",
        f"row_reduce_{{kind}}<{SHAPED_ARGUMENTS}>",
        reduction(groups=(1, 2), group_size=32, row_size=150),
    ),
    Form(
        f"col_reduce_(?P<kind>small|longcolumn){SHAPED}_reduce_{REDUCE}",
        f"col_reduce_{{kind}}<{SHAPED_ARGUMENTS}>",
        reduction(groups=(1, 2), group_size=(5, 4), **COLUMNS),
    ),
    Form(
        f"col_reduce_(?P<kind>looped|2pass){SHAPED}_32_32_reduce_{REDUCE}",
        f"col_reduce_{{kind}}<{SHAPED_ARGUMENTS}, 32, 32>",
        reduction(groups=(1, 2), group_size=256, **COLUMNS),
    ),
]

# Products

ONE_BATCH = {f"{side}_batch_ndims": 1 for side in "xw"} | {"batch_ndim": 1, "batch_shape": [1]}
ONE_BATCH |= {f"{side}_shape": [1, 1, 1] for side in "xw"}
ONE_BATCH |= {f"{side}_strides": [0] * 8 for side in ("x", "w", "s", "b", "batch", "mask_batch")}
ONE_BATCH |= {f"{side}_batch_stride": [0] for side in ("vector", "matrix", "bias")}


def quantized(prefix, mode):
    head = rf"{mode}_(?P<kernel>%s)_{TYPE}_gs_(?P<gs>\d+)_b_(?P<b>\d)_hgs_(?P<hgs>\d)"
    batch = r"_batch_(?P<batch>\d)"
    start = f"{prefix}_{{kernel}}<{{%s}}, {{gs}}, {{b}}, {{hgs}}"
    return [
        Form(
            head % "qmv|qmv_fast" + batch + r"_pr_(?P<pr>\d)_r_(?P<r>\d)",
            start % "x" + ", {batch}, {pr}, {r}>",
            fixed(
                groups=(1, 2), group_size=(32, 2), in_vec_size=1024, out_vec_size=16, **ONE_BATCH
            ),
        ),
        Form(
            head % "qvm" + batch,
            start % "x" + ", {batch}>",
            fixed(groups=1, group_size=(32, 2), in_vec_size=64, out_vec_size=128, **ONE_BATCH),
        ),
        Form(
            head % "qmm_t|qmm_n" + r"_alN_(?P<al>\d)" + batch + "_bm_32_bn_32",
            start % "x" + ", {al}, {batch}>",
            fixed(groups=1, group_size=(32, 2, 2), K=128, N=128, M=20, **ONE_BATCH),
        ),
        Form(head % "quantize", start % "w" + ">", fixed(threads=256, group_size=256)),
        Form(head % "dequantize", start % "out" + ">", fixed(threads=256, group_size=256)),
    ]


def gemv(name):
    values = {"groups": 1, "group_size": (32, name.bn, name.bm), "in_vec_size": 150}
    values |= {"out_vec_size": 256, "marix_ld": 256, "alpha": 1.5, "beta": 0.25, "bias_stride": 1}
    return values | ONE_BATCH | masks(name)


def masks(name):
    types = {"bool_": "bool", "nomask": "nomask_t", "float32": "float", "float16": "half"}
    return {
        f"{side}_type": types.get(getattr(name, side), "bfloat")
        for side in ("outmask", "opmask")
        if hasattr(name, side)
    } | {"mask_strides": [1, 8] * 4, "out_mask": [1] * 64}


GEMV = r"bm(?P<bm>\d+)_bn(?P<bn>\d+)_sm(?P<sm>\d+)_sn(?P<sn>\d+)"
GEMV += r"_tm(?P<tm>\d)_tn(?P<tn>\d)_nc(?P<nc>\d)"
GEMV_ARGUMENTS = "{bm}, {bn}, {sm}, {sn}, {tm}, {tn}, {nc}"
MASKS = rf"outmask_(?P<outmask>{TYPE}|nomask)_opmask_(?P<opmask>{TYPE}|nomask)"


def gemm(name):
    """One tile, which is ragged unless the kernel is only for whole ones."""
    ragged = 0 if getattr(name, "mn", "n") == "t" else 3
    k = 2 * name.bk + (0 if getattr(name, "k", "n") == "t" else 5)
    values = {"groups": 1, "group_size": (32, name.wn, name.wm), "params": {}, "addmm_params": {}}
    values |= {"M": name.bm - ragged, "N": name.bn - ragged, "K": k, "tiles_m": 1, "tiles_n": 1}
    values |= {"lda": 80, "ldb": 80, "ldc": 80, "ldd": 80, "fdc": 1, "alpha": 1.5, "beta": 0.25}
    values |= {"gemm_k_iterations_aligned": 2, "use_out_source": True, "do_axpby": True}
    values |= {"split_k_partitions": 1, "split_k_partition_size": 2 * name.bk}
    values |= {
        "lhs_indices": [1],
        "rhs_indices": [2],
        "segments": [3, k],
        "segments_contiguous": True,
    }
    values |= {"batch_stride_a": 100, "batch_stride_b": 200, "indices_shape": [1]}
    for side in "ab":
        values |= {
            f"batch_ndim_{side}": 1,
            f"batch_shape_{side}": [4],
            f"batch_strides_{side}": [50],
        }
    return values | ONE_BATCH | masks(name) | {"lhs_strides": [0], "rhs_strides": [0]}


def steel(name, pattern, template, header=None):
    headers = f"steel/gemm/gemm.h steel/gemm/kernels/steel_gemm_{header or name}.h"
    return Family(f"gemm_{name}", headers, [Form(pattern, template, gemm)])


def convolution(axes):
    """A filter of 2 along each axis, with padding, over an image of 3."""

    def strides(shape):
        return [1] if len(shape) == 1 else [shape[1] * strides(shape[1:])[0], *strides(shape[1:])]

    def describe(name):
        channels = name.channels if getattr(name, "channels", "l") != "l" else 16
        outputs, taps = name.bn, 2**axes
        image = strides([1, *[3] * axes, channels])
        params = {"N": 1, "C": channels, "O": outputs, "groups": 1, "in_strides": image}
        params |= {"iS": 3, "wS": 2, "oS": 4, "str": 1, "pad": 1, "kdil": 1, "idil": 1}
        params["wt_strides"] = strides([outputs, *[2] * axes, channels])
        params["out_strides"] = strides([1, *[4] * axes, outputs])
        # From a filter's last tap along the later axes, to the next along this one.
        jumps = [image[k] - sum(image[k + 1 : -1]) for k in range(axes, 0, -1)]
        product = {"M": 4**axes, "N": outputs, "K": taps * channels, "tiles_m": 1, "tiles_n": 1}
        product |= dict(zip(("inp_jump_w", "inp_jump_h", "inp_jump_d"), jumps, strict=False))
        product["inp_jump_c"] = name.bk - sum(image[1:-1])
        is_general = not hasattr(name, "filter")
        product["gemm_k_iterations"] = 1 if is_general else ceiling(taps * channels, name.bk)
        jump = dict.fromkeys(("f_wgt_jump_h", "f_wgt_jump_w", "f_out_jump_h", "f_out_jump_w"), 1)
        jump |= {"adj_out_h": 4, "adj_out_w": 4, "adj_out_hw": 16, "adj_implicit_m": 16}
        return {
            "groups": 1,
            "group_size": (32, name.wn, name.wm),
            "params": params,
            "gemm_params": product,
            "jump_params": jump,
            "base_h": {"weight_size": 2},
            "base_w": {"weight_size": 2},
            "align_C": True,
            "few_channels": channels % 16,
        }

    return describe


def conv(name, pattern, template, axes):
    headers = f"steel/gemm/mma.h steel/conv/conv.h steel/conv/kernels/steel_{name}.h"
    return Family(name, headers, [Form(pattern, template, convolution(axes))])


def attention(name):
    queries, keys = name.bq - 3, name.bk + 5
    values = {"groups": 1, "group_size": (32, name.wm, name.wn), "params": {}, "mask_params": {}}
    values |= {"B": 1, "H": 1, "D": name.bd, "qL": queries, "kL": keys, "gqa_factor": 1}
    values |= {"scale": 0.05, "NQ": 1, "NK": 2, "NK_aligned": 1, "qL_rem": queries, "kL_rem": 5}
    values |= {f"{side}_strides": [0, 0, 512] for side in "QKVOM"}
    return values | {"has_mask": True, "has_sinks": True}


def one_query(name):
    values = {"groups": 1, "group_size": 1024, "gqa_factor": 1, "N": 40, "scale": 0.05}
    return values | {
        "k_head_stride": 0,
        "v_head_stride": 0,
        "k_seq_stride": name.d,
        "v_seq_stride": name.v,
    }


def fft(name):
    """Two batches of 60 = 5 * 4 * 3 points."""
    values = {"groups": 1, "group_size": (1, 2, 12), "n": 60, "batch_size": 4}
    return values | {"elems_per_thread_": 5} | {f"radix_{r}_steps_": 1 for r in (3, 4, 5)}


DELTA = rf"{TYPE}_(?P<sizes>\d+_\d+_\d+_\d+_\d+)"


def delta(**launch):
    return lambda name: {"T": 3, "numbers": name.sizes.replace("_", ", ")} | launch


FAMILIES = [
    Family("unary", "unary_ops.h unary.h", UNARY, 10),
    Family(
        "binary",
        "binary_ops.h binary.h",
        binary("(?!DivMod|Select|Dividebool|Remainderbool)" + OP + TYPE),
        10,
    ),
    Family("binary_two", "binary_ops.h binary_two.h", binary(rf"(?P<op>DivMod)(?!bool){TYPE}")),
    Family("ternary", "ternary_ops.h ternary.h", TERNARY),
    Family("copy", "copy.h", COPY, 4),
    Family("arange", "arange.h", [Form(r"arange\w+", "arange<{out}>", fixed(threads=100))]),
    Family(
        "softmax",
        "softmax.h",
        [
            Form(f"block_softmax_{TYPE}", "softmax_single_row<{in}>", rows(axis_size=250)),
            Form(f"looped_softmax_{TYPE}", "softmax_looped<{in}>", rows(axis_size=4500)),
            Form(r"looped_softmax_precise\w+", "softmax_looped<{in}, float>", rows(axis_size=4500)),
        ],
    ),
    Family(
        "logsumexp",
        "logsumexp.h",
        [
            Form(r"block_logsumexp\w+", "logsumexp<{in}>", rows(axis_size=250)),
            Form(r"looped_logsumexp\w+", "logsumexp_looped<{in}>", rows(axis_size=4500)),
        ],
    ),
    Family(
        "cross_entropy",
        "cross_entropy.h",
        [
            Form(
                f"cross_entropy(?P<vjp>_vjp)?_{TYPE}",
                "cross_entropy{vjp}<{in}>",
                rows(axis_size=4500, targets=[5, 600, 0]),
            )
        ],
    ),
    Family(
        "scan",
        "scan.h",
        [
            Form("(?P<layout>contig)" + SCAN, "contiguous_scan" + SCAN_ARGUMENTS, scan),
            Form("(?P<layout>strided)" + SCAN, "strided_scan" + SCAN_ARGUMENTS, scan),
        ],
        3,
    ),
    Family(
        "sort",
        "sort.h",
        [
            Form(
                "c(?P<arg>arg)?_block_sort" + SORT,
                "block_sort<{inp}, {out}, {by_index}, {bn}, {tn}>",
                sort,
            ),
            Form(
                "nc(?P<arg>arg)?_block_sort" + SORT,
                "block_sort_nc<{inp}, {out}, {by_index}, {bn}, {tn}>",
                sort,
            ),
            Form("sort_mbsort" + SORT, "mb_block_sort<{inp}, uint, true, {bn}, {tn}>", sort),
        ],
    ),
    Family(
        "searchsorted",
        "sort.h searchsorted.h",
        [
            Form(
                r"searchsorted_\w+_(?:(?P<right>r)ight|left)",
                'searchsorted<{a}, (sizeof "{right}" > 1)>',
                fixed(threads=100, n=500, a_stride=1),
            )
        ],
    ),
    Family("reduce", "atomic.h reduction/ops.h reduce.h", REDUCTIONS, 6),
    Family(
        "dot",
        "dot.h",
        [
            Form(
                r"dot_product_\w+_it32_tg512_sg16",
                "dot_product<{a}, 32, 512, 16>",
                fixed(groups=2, group_size=512, n=20000),
            )
        ],
        fuses_alike=False,
    ),
    Family(
        "quantized",
        "steel/gemm/gemm.h quantized_utils.h quantized.h",
        quantized("affine", "affine"),
        4,
    ),
    Family(
        "fp_quantized",
        "steel/gemm/gemm.h quantized_utils.h fp_quantized.h",
        quantized("fp", r"(?:mx|nv)fp\d"),
        2,
    ),
    Family(
        "gemv",
        "gemv.h",
        [
            Form(
                rf"gemv(?P<t>_t)?_{TYPE}_{GEMV}_axpby(?P<axpby>\d)",
                f"gemv{{t}}<{{mat}}, {GEMV_ARGUMENTS}, {{axpby}}>",
                gemv,
            )
        ],
        2,
    ),
    Family(
        "gemv_masked",
        "gemv_masked.h",
        [
            Form(
                rf"gemv(?P<t>_t)?_{MASKS}_{TYPE}_{GEMV}",
                f"gemv{{t}}_masked<{{mat}}, {{outmask_type}}, {{opmask_type}}, {GEMV_ARGUMENTS}>",
                gemv,
            )
        ],
    ),
    steel(
        "fused",
        rf"steel_gemm_fused_{TRANSPOSES}_\w+_{TILES}",
        f"gemm<{{A}}, {TILE_ARGUMENTS}, {TRANSPOSE_ARGUMENTS}>",
    ),
    steel(
        "splitk",
        rf"steel_gemm_splitk_{TRANSPOSES}_\w+_{TILES}_{ALIGNMENT}",
        f"gemm_splitk<{{A}}, {{C}}, {TILE_ARGUMENTS}, "
        f"{TRANSPOSE_ARGUMENTS}, {ALIGNMENT_ARGUMENTS}>",
    ),
    steel(
        "masked",
        rf"steel_gemm_block_{MASKS}_{TRANSPOSES}_\w+_{TILES}_{ALIGNMENT}",
        f"block_masked_gemm<{{A}}, {{outmask_type}}, {{opmask_type}}, {TILE_ARGUMENTS}, "
        f"{TRANSPOSE_ARGUMENTS}, {ALIGNMENT_ARGUMENTS}>",
    ),
    steel(
        "gather",
        rf"steel_gather_mm_{TRANSPOSES}_\w+_{TILES}",
        f"gather_mm<{{A}}, {TILE_ARGUMENTS}, {TRANSPOSE_ARGUMENTS}>",
    ),
    steel(
        "segmented",
        rf"steel_segmented_mm_{TRANSPOSES}_\w+_{TILES}",
        f"segmented_mm<{{A}}, {TILE_ARGUMENTS}, {TRANSPOSE_ARGUMENTS}>",
    ),
    conv(
        "conv",
        rf"implicit_gemm_conv_2d_{TYPE}_{TILES}_channel_(?P<channels>\w)_filter_(?P<filter>\w)",
        f"implicit_gemm_conv_2d<{{A}}, {TILE_ARGUMENTS}, {{few_channels}}, '{{filter}}' == 's'>",
        2,
    ),
    conv(
        "conv_general",
        rf"implicit_gemm_conv_2d_general_{TYPE}_{TILES}",
        f"implicit_gemm_conv_2d_general<{{A}}, {TILE_ARGUMENTS}>",
        2,
    ),
    conv(
        "conv_3d",
        rf"implicit_gemm_conv_3d_{TYPE}_{TILES}_filter_(?P<filter>\w)",
        f"implicit_gemm_conv_3d<{{A}}, {TILE_ARGUMENTS}, '{{filter}}' == 's'>",
        3,
    ),
    Family(
        "attention",
        "steel/attn/kernels/steel_attention.h",
        [
            Form(
                rf"steel_attention_{TYPE}_bq(?P<bq>\d+)_bk(?P<bk>\d+)_bd(?P<bd>\d+)_bv(?P<bv>\d+)"
                r"_wm(?P<wm>\d)_wn(?P<wn>\d)_mask\w+",
                "attention<{Q}, {bq}, {bk}, {bd}, {bv}, {wm}, {wn}, {mask}>",
                attention,
            )
        ],
    ),
    Family(
        "sdpa_vector",
        "sdpa_vector.h",
        [
            Form(
                rf"sdpa_vector_{TYPE}_(?P<d>\d+)_(?P<v>\d+)",
                "sdpa_vector<{out}, {d}, {v}>",
                one_query,
            )
        ],
    ),
    Family(
        "sdpa_blocked",
        "sdpa_blocked.h",
        [
            Form(
                r"sdpa_blocked_scale_copy\w+",
                "sdpa_blocked_scale_copy<{q}>",
                fixed(
                    threads=(8, 4, 2),
                    scale=0.3,
                    q_strides=[0, 400, 40, 1],
                    heads=2,
                    rows=4,
                    head_dim=32,
                    q_offset=1,
                ),
            ),
            Form(
                r"sdpa_blocked_causal_mask\w+",
                "sdpa_blocked_causal_mask<{scores}>",
                fixed(threads=(8, 8, 2), tile_rows=8, columns=20),
            ),
        ],
    ),
    Family(
        "fft",
        "fft.h",
        [Form(r"fft_mem_(?P<size>\d+)_\w+", "fft<{size}, {in}, {out}>", fft)],
        fuses_alike=False,
    ),
    Family(
        "gated_delta",
        "gated_delta_update.h",
        [
            Form(
                f"seq_gated_delta_{DELTA}",
                "gated_delta_seq<{q}, {numbers}>",
                delta(threads=(32, 4, 2), group_size=(32, 4)),
            ),
            Form(
                f"gated_delta_fused_chunk_{DELTA}",
                "gated_delta_fused_chunk<{q}, {numbers}>",
                delta(threads=(32, 4, 2), group_size=(32, 4)),
            ),
        ],
    ),
    Family(
        "gated_delta_vjp",
        "gated_delta_update_vjp.h",
        [
            Form(
                f"seq_gated_delta_vjp_{DELTA}",
                "gated_delta_vjp_seq<{q}, {numbers}>",
                delta(threads=(32, 1, 1), group_size=32),
            )
        ],
    ),
]
