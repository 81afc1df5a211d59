pkginclude_HEADERS += include/foil/trace.h

libinternal_la_LIBADD += $(ZSTD_LIBS)
EMBEDDED += src/trace/report.css
libinternal_la_SOURCES += \
	src/trace/align.c src/trace/align.h \
	src/trace/array_file.c src/trace/array_file.h \
	src/trace/capture.c src/trace/capture.h \
	src/trace/compare.c src/trace/compare.h \
	src/trace/comparison.c src/trace/comparison.h \
	src/trace/contents.c src/trace/contents.h \
	src/trace/describe.c src/trace/describe.h \
	src/trace/diff.c \
	src/trace/diff_arrays.c src/trace/diff_arrays.h \
	src/trace/explain.c src/trace/explain.h \
	src/trace/export.c src/trace/export.h \
	src/trace/format.h \
	src/trace/judge.c src/trace/judge.h \
	src/trace/layout.c src/trace/layout.h \
	src/trace/player.c src/trace/player.h \
	src/trace/pointers.c src/trace/pointers.h \
	src/trace/reader.c src/trace/reader.h \
	src/trace/recorder.c \
	src/trace/records.c src/trace/records.h \
	src/trace/replay.c \
	src/trace/report.c src/trace/report.h \
	src/trace/report_html.c \
	src/trace/report_json.c \
	src/trace/report_text.c \
	src/trace/run_identity.c src/trace/run_identity.h \
	src/trace/snapshot.c src/trace/snapshot.h \
	src/trace/sources.c src/trace/sources.h \
	src/trace/store.c src/trace/store.h \
	src/trace/views.c src/trace/views.h \
	src/trace/writer.c src/trace/writer.h
