pkginclude_HEADERS += include/foil/trace.h

libinternal_la_LIBADD += $(ZSTD_LIBS)
libinternal_la_SOURCES += \
	src/trace/capture.c src/trace/capture.h \
	src/trace/compare.c src/trace/compare.h \
	src/trace/contents.c src/trace/contents.h \
	src/trace/describe.c src/trace/describe.h \
	src/trace/format.h \
	src/trace/layout.c src/trace/layout.h \
	src/trace/pointers.c src/trace/pointers.h \
	src/trace/reader.c src/trace/reader.h \
	src/trace/recorder.c \
	src/trace/records.c src/trace/records.h \
	src/trace/run_identity.c src/trace/run_identity.h \
	src/trace/snapshot.c src/trace/snapshot.h \
	src/trace/store.c src/trace/store.h \
	src/trace/tolerance.c src/trace/tolerance.h \
	src/trace/views.c src/trace/views.h \
	src/trace/writer.c src/trace/writer.h
