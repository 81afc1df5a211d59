CONFORMANCE_SUITES += \
	conformance/arrays/broadcast.c \
	conformance/arrays/copies.c \
	conformance/arrays/creation.c \
	conformance/arrays/exchange.c \
	conformance/arrays/large.c \
	conformance/arrays/linalg.c \
	conformance/arrays/pools.c \
	conformance/arrays/portable.c \
	conformance/arrays/random.c \
	conformance/arrays/reductions.c \
	conformance/arrays/sorting.c \
	conformance/arrays/statistics.c \
	conformance/arrays/unions.c \
	conformance/arrays/views.c
CONFORMANCE_HELPERS += conformance/arrays/model.c conformance/arrays/model.h
