"""Prints a module of AIR that calls the texture intrinsics for every shape that has them.

The operands are in the order that Apple's compiler gives them. Building the kernel shows that each
call has a wrapper, and that the wrapper's types fit.
"""

SHAPES = """texture_buffer_1d texture_1d texture_1d_array texture_2d texture_2d_array texture_3d
    texture_cube texture_cube_array texture_2d_ms texture_2d_ms_array depth_2d depth_2d_array
    depth_cube depth_cube_array depth_2d_ms depth_2d_ms_array"""
TEXTURE, SAMPLER, INT, FLOAT = "ptr addrspace(1)", "ptr addrspace(2)", "i32", "float"
INTS, FLOATS = "<4 x i32>", "<4 x float>"


def vector(count, scalar):
    return scalar if count == 1 else f"<{count} x {scalar}>"


def calls(shape):
    """Each is a name, a result, and the operands after the texture."""
    cube, depth, samples = "cube" in shape, "depth" in shape, "_ms" in shape
    axes = 1 if "1d" in shape else 3 if "3d" in shape else 2
    layer = [INT] * ("array" in shape)
    place = [vector(axes, INT)] + [INT] * cube + layer
    level = [INT] * ("buffer" not in shape)
    texel, suffix = (f"{{ {FLOAT}, i8 }}", "f32") if depth else (f"{{ {FLOATS}, i8 }}", "v4f32")
    yield f"is_null_{shape}", "i1", []
    yield f"get_width_{shape}", INT, level * (not samples)
    yield f"read_{shape}.{suffix}", texel, [INT] * depth + place + level + [INT]
    if layer:
        yield f"get_array_size_{shape}", INT, []
    if samples:
        yield f"get_num_samples_{shape}", INT, []
        return
    if not depth:
        yield f"fence_{shape}", "void", []
        yield f"write_{shape}.s.v4i16", "void", [*place, "<4 x i16>", *level, INT]
        yield f"atomic_load_explicit_{shape}.u.v4i32", INTS, [*place, INT, INT]
        yield f"atomic_store_explicit_{shape}.u.v4i32", "void", [*place, INTS, INT, INT]
        exchange = f"atomic_compare_exchange_weak_explicit_{shape}.u.v4i32"
        yield exchange, INTS, [*place, "ptr", INTS, INT, INT, INT]
    if not level:
        return
    point = vector(3 if cube else axes, FLOAT)
    start = [SAMPLER] + [INT] * depth + [point] + layer
    offset = [] if cube else ["i1", vector(axes, INT)]
    yield f"get_num_mip_levels_{shape}", INT, []
    for compare in [""] + ["compare_"] * depth:
        head = start + [FLOAT] * bool(compare)
        yield f"sample_{compare}{shape}.{suffix}", texel, [*head, *offset, "i1", FLOAT, FLOAT, INT]
        if axes > 1:
            gradients = [point, point, FLOAT]
            yield f"sample_{compare}{shape}_grad.{suffix}", texel, head + gradients + offset + [INT]
        if axes == 2:
            tail = offset + [INT] * (not depth) + [INT]
            yield f"gather_{compare}{shape}.v4f32", f"{{ {FLOATS}, i8 }}", head + tail


if __name__ == "__main__":
    every = [call for shape in SHAPES.split() for call in calls(shape)]
    print("define void @every(ptr %textures) {\n%slot = alloca <4 x i32>")
    print(f"%t = load {TEXTURE}, ptr %textures")
    for name, result, types in every:
        values = "".join(f", {t} {'%slot' if t == 'ptr' else 'zeroinitializer'}" for t in types)
        print(f"call {result} @air.{name}({TEXTURE} %t{values})")
    print("ret void\n}")
    for name, result, types in every:
        print(f"declare {result} @air.{name}({', '.join([TEXTURE, *types])})")
    print("""!air.kernel = !{!0}
!0 = !{ptr @every, !{}, !{!1}}
!1 = !{i32 0, !"air.texture", !"air.location_index", i32 3, i32 2, !"air.sample",
    !"air.arg_type_name", !"array<texture2d<half, sample>, 2>", !"air.arg_name", !"textures"}""")
