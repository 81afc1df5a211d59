; What an optimiser leaves, and clang alone does not: vectors, casts between shapes, odd widths.
;
; Thread (x, 0) of `blend` takes v = in[x] and writes a.scale * v.wzyx, plus v[a.which] in every lane.
; RUN: blend --threads 2,1 --arg a=2,1 --arg in=1,2,3,4,5,6,7,8 --arg out=zeros:2 --print out
;
; 0x04030201 as bytes is (1, 2, 3, 4). With byte 2 set to 9 it is 0x04090201 = 67699201. Its low five
; bits plus 19 are 20, or -12 with a sign. 1 - 5 saturates at 0. Two halves of 1 are 0x3c003c00. A
; mask of the bytes below 3 is 0b0011. 1e10 saturates as an int, and -1 is 4294967296 as an unsigned.
; RUN: bits --threads 1 --arg x=67305985,2,0,0,0,0,0 --print x

%Arguments = type { float, i32 }

define void @blend(ptr addrspace(2) %a, ptr addrspace(1) %in, ptr addrspace(1) %out, <2 x i16> %at) {
  %x = extractelement <2 x i16> %at, i64 0
  %i = zext i16 %x to i64
  %from = getelementptr <4 x float>, ptr addrspace(1) %in, i64 %i
  %v = load <4 x float>, ptr addrspace(1) %from, align 16
  %scale = load float, ptr addrspace(2) %a, align 4
  %member = getelementptr %Arguments, ptr addrspace(2) %a, i64 0, i32 1
  %which = load i32, ptr addrspace(2) %member, align 4
  %chosen = extractelement <4 x float> %v, i32 %which
  %first = insertelement <2 x float> poison, float %scale, i64 0
  %pair = insertelement <2 x float> %first, float %chosen, i64 1
  %scales = shufflevector <2 x float> %pair, <2 x float> poison, <4 x i32> zeroinitializer
  %terms = shufflevector <2 x float> %pair, <2 x float> poison, <4 x i32> <i32 1, i32 1, i32 1, i32 1>
  %reversed = shufflevector <4 x float> %v, <4 x float> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %sum = call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %scales, <4 x float> %reversed, <4 x float> %terms)
  %to = getelementptr <4 x float>, ptr addrspace(1) %out, i64 %i
  store <4 x float> %sum, ptr addrspace(1) %to, align 16
  ret void
}

define void @bits(ptr addrspace(1) %x) {
  %given = load <2 x i32>, ptr addrspace(1) %x, align 8
  %word = extractelement <2 x i32> %given, i64 0
  %index = extractelement <2 x i32> %given, i64 1
  %bytes = bitcast i32 %word to <4 x i8>
  %edited = insertelement <4 x i8> %bytes, i8 9, i32 %index
  %r0 = bitcast <4 x i8> %edited to i32
  %low = trunc i32 %word to i5
  %odd = add i5 %low, 19
  %r1 = sext i5 %odd to i32
  %one = zext i5 %low to i32
  %r2 = call i32 @llvm.usub.sat.i32(i32 %one, i32 5)
  %ones = insertelement <2 x i32> <i32 1, i32 1>, i32 %one, i64 1
  %halves = call <2 x half> @air.convert.f.v2f16.s.v2i32(<2 x i32> %ones)
  %r3 = bitcast <2 x half> %halves to i32
  %small = icmp ult <4 x i8> %bytes, <i8 3, i8 3, i8 3, i8 3>
  %mask = bitcast <4 x i1> %small to i4
  %r4 = zext i4 %mask to i32
  %r5 = call i32 @air.convert.s.i32.f.f32(float 1.0e10)
  %minus = sub i32 0, %one
  %large = call float @air.convert.f.f32.u.i32(i32 %minus)
  %is_large = fcmp oeq float %large, 4294967296.0
  %r6 = zext i1 %is_large to i32
  %v0 = insertelement <4 x i32> poison, i32 %r0, i64 0
  %v1 = insertelement <4 x i32> %v0, i32 %r1, i64 1
  %v2 = insertelement <4 x i32> %v1, i32 %r2, i64 2
  %v3 = insertelement <4 x i32> %v2, i32 %r3, i64 3
  store <4 x i32> %v3, ptr addrspace(1) %x, align 4
  %w0 = insertelement <3 x i32> poison, i32 %r4, i64 0
  %w1 = insertelement <3 x i32> %w0, i32 %r5, i64 1
  %w2 = insertelement <3 x i32> %w1, i32 %r6, i64 2
  %rest = getelementptr i32, ptr addrspace(1) %x, i64 4
  store <3 x i32> %w2, ptr addrspace(1) %rest, align 4
  ret void
}

declare <4 x float> @llvm.fmuladd.v4f32(<4 x float>, <4 x float>, <4 x float>)
declare i32 @llvm.usub.sat.i32(i32, i32)
declare <2 x half> @air.convert.f.v2f16.s.v2i32(<2 x i32>)
declare i32 @air.convert.s.i32.f.f32(float)
declare float @air.convert.f.f32.u.i32(i32)

!air.kernel = !{!0, !6}
!0 = !{ptr @blend, !{}, !{!1, !3, !4, !5}}
!1 = !{i32 0, !"air.buffer", !"air.buffer_size", i32 8, !"air.location_index", i32 3, i32 1, !"air.read", !"air.struct_type_info", !2, !"air.arg_type_size", i32 8, !"air.arg_type_align_size", i32 4, !"air.arg_type_name", !"Arguments", !"air.arg_name", !"a"}
!2 = !{i32 0, i32 4, i32 0, !"float", !"scale", i32 4, i32 4, i32 0, !"uint", !"which"}
!3 = !{i32 1, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_type_size", i32 16, !"air.arg_type_name", !"float4", !"air.arg_name", !"in"}
!4 = !{i32 2, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_type_size", i32 16, !"air.arg_type_name", !"float4", !"air.arg_name", !"out"}
!5 = !{i32 3, !"air.thread_position_in_grid", !"air.arg_type_name", !"ushort2", !"air.arg_name", !"at"}
!6 = !{ptr @bits, !{}, !{!7}}
!7 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_type_size", i32 4, !"air.arg_type_name", !"int", !"air.arg_name", !"x"}
