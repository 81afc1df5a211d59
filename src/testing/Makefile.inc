pkginclude_HEADERS += include/foil/testing.h
libinternal_la_SOURCES += src/testing/expect.c
CONFORMANCE_SUITES += conformance/testing/expect.c
