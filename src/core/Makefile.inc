pkginclude_HEADERS += \
	include/foil/base.h include/foil/buffer.h include/foil/cache.h include/foil/device.h \
	include/foil/event.h include/foil/foil.h include/foil/launch.h include/foil/library.h \
	include/foil/pipeline.h include/foil/preferences.h include/foil/queue.h \
	include/foil/reflection.h include/foil/report.h

libinternal_la_SOURCES += \
	src/core/backend.h src/core/extension.h \
	src/core/error.c src/core/error.h
