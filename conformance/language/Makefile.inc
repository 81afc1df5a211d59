CONFORMANCE_SUITES += \
	conformance/language/accepted.c \
	conformance/language/rejected.c
