bin_PROGRAMS += foil
foil_LDADD = libfoil.la libsupport.la $(FRAMEWORK_LAUNCHER)
foil_SOURCES = \
	src/cli/bindings.c src/cli/bindings.h \
	src/cli/cli.c src/cli/cli.h src/cli/flags.c \
	src/cli/commands.def src/cli/main.c \
	src/cli/device_flags.c src/cli/device_flags.h \
	src/cli/layout.c src/cli/layout.h \
	src/cli/outputs.c src/cli/outputs.h \
	src/cli/progress.c src/cli/progress.h \
	src/cli/scalar.c src/cli/scalar.h \
	src/cli/source_flags.c src/cli/source_flags.h \
	src/cli/value_files.c src/cli/values.c src/cli/values.h

# One line for each subcommand.
foil_SOURCES += src/cli/cache.c
foil_SOURCES += src/cli/check.c
foil_SOURCES += src/cli/config.c
foil_SOURCES += src/cli/conformance.c
foil_SOURCES += src/cli/info.c
foil_SOURCES += src/cli/run.c
