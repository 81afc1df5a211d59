libinternal_la_SOURCES += \
	emulator/device/backend.c \
	emulator/device/buffer.c \
	emulator/device/cache.c emulator/device/cache.h \
	emulator/device/cache_store.c emulator/device/cache_store.h \
	emulator/device/emulator.h \
	emulator/device/faults.c \
	emulator/device/helpers.c emulator/device/helpers.h \
	emulator/device/host_state.c emulator/device/host_state.h \
	emulator/device/library.c \
	emulator/device/machine_code.c emulator/device/machine_code.h \
	emulator/device/opencl.c emulator/device/opencl.h \
	emulator/device/options.c \
	emulator/device/pipeline.c \
	emulator/device/pocl.c emulator/device/pocl.h \
	emulator/device/process.c emulator/device/process.h \
	emulator/device/requests.c emulator/device/requests.h \
	emulator/device/run.c \
	emulator/device/toolchain.c emulator/device/toolchain.h \
	emulator/device/workdir.c emulator/device/workdir.h
libinternal_la_LIBADD += $(OPENCL_LIBS)
EMBEDDED += emulator/device/builder/entry.cl

pkglibexec_PROGRAMS += emulator/device/builder/foil-builder
emulator_device_builder_foil_builder_SOURCES = \
	emulator/device/builder/main.c \
	emulator/device/builder/shortcuts.c emulator/device/builder/shortcuts.h
emulator_device_builder_foil_builder_LDADD = \
	emulator/device/pocl.lo src/core/error.lo libsupport.la $(OPENCL_LIBS)

# Lets the library find the standard library before it is installed.
BUILT_SOURCES += emulator/device/source-directory
emulator/device/source-directory:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && printf %s '$(abs_srcdir)' >$@
