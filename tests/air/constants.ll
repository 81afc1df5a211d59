; One initialiser serves every function constant, yet only those that a kernel reads need values.
;
;     step = is_function_constant_defined(given_step) ? given_step : 10
;     out[0] = base + step + (has_extra ? extra[0] : 0)
;
; `extra` is a reference, so the optimiser reads it even if the pipeline does not have it.
;
; RUN: sum --threads 1 --constant base=1 --constant has_extra=false --arg out=0 --print out
; RUN: sum --threads 1 --constant base=1 --constant has_extra=true --constant given_step=20
;+ --arg out=0 --arg extra=300 --print out
; REFUSE: sum --threads 1 --constant has_extra=false --arg out=0
; REFUSE: sum --threads 1 --constant base=1 --constant has_extra=false --arg out=0 --arg extra=300

@unused.init = internal addrspace(2) externally_initialized constant float undef, section "air.fc_initializer"
@base.init = internal addrspace(2) externally_initialized constant i32 undef, section "air.fc_initializer"
@given_step.init = internal addrspace(2) externally_initialized constant i32 undef, section "air.fc_initializer"
@has_extra.init = internal addrspace(2) externally_initialized constant i8 undef, section "air.fc_initializer"
@unused = internal addrspace(2) global float undef
@base = internal addrspace(2) global i32 undef
@step = internal addrspace(2) global i32 undef
@predicate = internal addrspace(2) global i8 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @initialise, ptr null }]

define internal void @initialise() section "air.static_init" {
  %unused = load float, ptr addrspace(2) @unused.init
  store float %unused, ptr addrspace(2) @unused
  %given = load i32, ptr addrspace(2) @given_step.init
  %base = load i32, ptr addrspace(2) @base.init
  store i32 %base, ptr addrspace(2) @base
  %is_given = call i1 @air.is_function_constant_defined(ptr addrspace(2) @given_step.init)
  %step = select i1 %is_given, i32 %given, i32 10
  store i32 %step, ptr addrspace(2) @step
  %has_extra = load i8, ptr addrspace(2) @has_extra.init
  %predicate = call i8 @air.normalize_function_constant_predicate.i8(i8 %has_extra)
  store i8 %predicate, ptr addrspace(2) @predicate
  ret void
}

define void @sum(ptr addrspace(1) %out, ptr addrspace(1) dereferenceable(4) %extra) {
entry:
  %base = load i32, ptr addrspace(2) @base
  %step = load i32, ptr addrspace(2) @step
  %both = add i32 %base, %step
  %term = load i32, ptr addrspace(1) %extra
  %predicate = load i8, ptr addrspace(2) @predicate
  %lacks_extra = icmp eq i8 %predicate, 0
  br i1 %lacks_extra, label %end, label %more
more:
  %all = add i32 %both, %term
  br label %end
end:
  %total = phi i32 [ %both, %entry ], [ %all, %more ]
  store i32 %total, ptr addrspace(1) %out
  ret void
}

declare i1 @air.is_function_constant_defined(ptr addrspace(2))
declare i8 @air.normalize_function_constant_predicate.i8(i8)

!air.kernel = !{!0}
!air.function_constants = !{!4, !5, !6, !7}
!0 = !{ptr @sum, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_type_size", i32 4, !"air.arg_type_name", !"int", !"air.arg_name", !"out"}
!2 = !{i32 1, !"air.function_constant", !3, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read", !"air.arg_type_size", i32 4, !"air.arg_type_name", !"int", !"air.arg_name", !"extra"}
!3 = !{ptr addrspace(2) @predicate, !"bool", !"has_extra"}
!4 = !{ptr addrspace(2) @unused.init, !"float", !"unused", i32 0, i1 true}
!5 = !{ptr addrspace(2) @base.init, !"int", !"base", i32 1, i1 true}
!6 = !{ptr addrspace(2) @given_step.init, !"int", !"given_step", i32 2, i1 true}
!7 = !{ptr addrspace(2) @has_extra.init, !"bool", !"has_extra", i32 3, i1 true}
