CONFORMANCE_SUITES += \
	conformance/arrays/broadcast.c \
	conformance/arrays/copies.c \
	conformance/arrays/creation.c \
	conformance/arrays/exchange.c \
	conformance/arrays/grouping.c \
	conformance/arrays/large.c \
	conformance/arrays/linalg.c \
	conformance/arrays/missing.c \
	conformance/arrays/pools.c \
	conformance/arrays/portable.c \
	conformance/arrays/random.c \
	conformance/arrays/ranks.c \
	conformance/arrays/reductions.c \
	conformance/arrays/results.c \
	conformance/arrays/sorting.c \
	conformance/arrays/sparse.c \
	conformance/arrays/statistics.c \
	conformance/arrays/unions.c \
	conformance/arrays/views.c
CONFORMANCE_HELPERS += conformance/arrays/model.c conformance/arrays/model.h
