pkginclude_HEADERS += include/foil/coverage.h
libinternal_la_SOURCES += \
	src/coverage/store.c src/coverage/store.h \
	src/coverage/summary.c src/coverage/summary.h \
	src/coverage/tracefile.c src/coverage/tracefile.h
