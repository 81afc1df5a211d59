pkginclude_HEADERS += \
	include/foil/array.h include/foil/copy.h include/foil/exchange.h include/foil/grouping.h \
	include/foil/linalg.h include/foil/map.h include/foil/missing.h include/foil/parallel.h \
	include/foil/pool.h include/foil/random.h include/foil/reduce.h include/foil/result.h \
	include/foil/shape.h include/foil/sort.h include/foil/sparse.h include/foil/type.h \
	include/foil/value.h include/foil/value_list.h include/foil/view.h

libinternal_la_SOURCES += \
	src/array/call.c src/array/call.h src/array/compare.c src/array/convert.c src/array/copy.c \
	src/array/create.c src/array/create.h src/array/deduce.c src/array/dlpack.c src/array/find.c \
	src/array/fold.c src/array/format.c src/array/gather.c src/array/gather.h src/array/handle.c \
	src/array/handle.h src/array/histogram.c src/array/host.c src/array/inputs.c \
	src/array/inputs.h src/array/kernel.c src/array/kernel.h src/array/linalg.c \
	src/array/linalg.h src/array/map.c src/array/matmul.c src/array/missing.c src/array/move.c \
	src/array/ndrange.c src/array/npy_file.c src/array/operand.c src/array/operand.h \
	src/array/operator.c src/array/operator.h src/array/parallel.c src/array/pipelines.c \
	src/array/pipelines.h src/array/pool.c src/array/radix.c src/array/random.c \
	src/array/ranks.c src/array/record.c src/array/record.h src/array/reduce.c \
	src/array/result.c src/array/result.h src/array/run.h src/array/scalar.c src/array/sort.c \
	src/array/sort.h src/array/source.c src/array/span.c src/array/span.h src/array/sparse.c \
	src/array/sparse.h src/array/sparse_product.c src/array/statistics.c src/array/tally.c \
	src/array/tally.h src/array/textures.c src/array/triangular.c src/array/type.c \
	src/array/type.h src/array/type_registry.c src/array/unique.c src/array/unique.h \
	src/array/view.c src/array/walk.c src/array/walk.h src/array/workspace.c \
	src/array/workspace.h src/array/wrap.c

EMBEDDED += \
	src/array/kernels/batch.metal src/array/kernels/compare.metal src/array/kernels/deduce.metal \
	src/array/kernels/fold.metal src/array/kernels/grouping.metal src/array/kernels/hits.metal \
	src/array/kernels/linalg.metal src/array/kernels/map.metal src/array/kernels/matmul.metal \
	src/array/kernels/matmul_simdgroup.metal src/array/kernels/merge.metal \
	src/array/kernels/operators.metal src/array/kernels/order.metal \
	src/array/kernels/parts.metal src/array/kernels/plan.h src/array/kernels/radix.metal \
	src/array/kernels/random.metal src/array/kernels/tally.metal src/array/kernels/walk.metal
