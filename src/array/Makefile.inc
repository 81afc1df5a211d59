pkginclude_HEADERS += \
	include/foil/array.h include/foil/copy.h include/foil/exchange.h include/foil/linalg.h \
	include/foil/map.h include/foil/parallel.h include/foil/pool.h include/foil/random.h \
	include/foil/reduce.h include/foil/shape.h include/foil/sort.h include/foil/type.h \
	include/foil/value.h include/foil/value_list.h include/foil/view.h

libinternal_la_SOURCES += \
	src/array/call.c src/array/call.h src/array/compare.c src/array/convert.c src/array/copy.c \
	src/array/create.c src/array/create.h src/array/dlpack.c src/array/find.c src/array/fold.c \
	src/array/format.c src/array/gather.c src/array/handle.c src/array/handle.h \
	src/array/host.c src/array/inputs.c src/array/inputs.h \
	src/array/linalg.c src/array/map.c src/array/move.c src/array/ndrange.c \
	src/array/npy_file.c src/array/operand.c src/array/operand.h src/array/parallel.c \
	src/array/pipelines.c src/array/pipelines.h src/array/pool.c src/array/random.c \
	src/array/reduce.c src/array/run.h src/array/scalar.c src/array/sort.c src/array/source.c \
	src/array/span.c src/array/span.h src/array/statistics.c src/array/type.c src/array/type.h \
	src/array/type_registry.c src/array/view.c src/array/walk.c src/array/walk.h \
	src/array/workspace.c src/array/workspace.h src/array/wrap.c src/array/textures.c

EMBEDDED += \
	src/array/kernels/compare.metal src/array/kernels/fold.metal src/array/kernels/map.metal \
	src/array/kernels/matmul.metal src/array/kernels/merge.metal \
	src/array/kernels/operators.metal src/array/kernels/order.metal src/array/kernels/plan.h \
	src/array/kernels/random.metal src/array/kernels/walk.metal
