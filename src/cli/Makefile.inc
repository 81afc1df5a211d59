bin_PROGRAMS += foil
foil_LDADD = libfoil.la libsupport.la $(FRAMEWORK_LAUNCHER)
foil_SOURCES = \
	src/cli/cli.c src/cli/cli.h src/cli/flags.c \
	src/cli/commands.def src/cli/main.c \
	src/cli/device_flags.c src/cli/device_flags.h

# One line for each subcommand.
foil_SOURCES += src/cli/cache.c
foil_SOURCES += src/cli/config.c
foil_SOURCES += src/cli/conformance.c
foil_SOURCES += src/cli/info.c
