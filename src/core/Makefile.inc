pkginclude_HEADERS += \
	include/foil/base.h include/foil/buffer.h include/foil/cache.h include/foil/device.h \
	include/foil/event.h include/foil/foil.h include/foil/launch.h include/foil/library.h \
	include/foil/pipeline.h include/foil/preferences.h include/foil/queue.h \
	include/foil/reflection.h include/foil/report.h include/foil/tolerance.h

libinternal_la_SOURCES += \
	src/core/arena.c src/core/arena.h \
	src/core/arguments.c \
	src/core/backend.h \
	src/core/batch.c \
	src/core/buffer.c src/core/buffer.h \
	src/core/device.c \
	src/core/device_facts.c \
	src/core/error.c src/core/error.h \
	src/core/event.c \
	src/core/extension.c src/core/extension.h \
	src/core/grid.c \
	src/core/launch.c src/core/launch.h \
	src/core/library.c \
	src/core/library_file.c src/core/library_file.h \
	src/core/objects.h \
	src/core/order.c \
	src/core/pipeline.c \
	src/core/preferences.c src/core/preferences.h \
	src/core/project_file.c src/core/project_file.h \
	src/core/queue.c \
	src/core/reflection.c src/core/reflection.h \
	src/core/registry.c src/core/registry.h \
	src/core/report/check_names.c \
	src/core/report/directory.c src/core/report/directory.h \
	src/core/report/list.c src/core/report/list.h \
	src/core/report/suppress.c src/core/report/suppress.h \
	src/core/report/text.c src/core/report/text.h \
	src/core/reports.c src/core/reports.h \
	src/core/schedule.c src/core/schedule.h \
	src/core/settings.c src/core/settings.h \
	src/core/task.c \
	src/core/thread.c src/core/thread.h \
	src/core/tolerance.c src/core/tolerance.h \
	src/core/transfer.c \
	src/core/unsynchronized.c \
	src/core/wait.c
