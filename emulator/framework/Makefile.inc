lib_LTLIBRARIES += libfoil-metal.la
libfoil_metal_la_SOURCES = \
	emulator/framework/objc/autorelease.c emulator/framework/objc/autorelease.h \
	emulator/framework/objc/block.c emulator/framework/objc/block.h \
	emulator/framework/objc/class.c \
	emulator/framework/objc/msg_send.S \
	emulator/framework/objc/object.c emulator/framework/objc/object.h \
	emulator/framework/objc/property.c emulator/framework/objc/property.h \
	emulator/framework/objc/validation.c emulator/framework/objc/validation.h \
	emulator/framework/foundation/collections.c \
	emulator/framework/foundation/error.c \
	emulator/framework/foundation/files.c \
	emulator/framework/foundation/foundation.h \
	emulator/framework/foundation/number.c \
	emulator/framework/foundation/register.c \
	emulator/framework/foundation/string.c \
	emulator/framework/dispatch/data.c \
	emulator/framework/dispatch/dispatch.h \
	emulator/framework/dispatch/queue.c \
	emulator/framework/dispatch/semaphore.c \
	emulator/framework/metal/blit_encoder.c \
	emulator/framework/metal/buffer.c \
	emulator/framework/metal/command_buffer.c \
	emulator/framework/metal/commands.h \
	emulator/framework/metal/compilation.c \
	emulator/framework/metal/compile_options.c \
	emulator/framework/metal/compiler_service.c \
	emulator/framework/metal/compute_encoder.c \
	emulator/framework/metal/constant_values.c \
	emulator/framework/metal/data_type.c \
	emulator/framework/metal/device.c \
	emulator/framework/metal/encoder.c \
	emulator/framework/metal/event.c \
	emulator/framework/metal/function.c \
	emulator/framework/metal/library.c \
	emulator/framework/metal/log.c \
	emulator/framework/metal/metal.h \
	emulator/framework/metal/pipeline.c \
	emulator/framework/metal/programs.h \
	emulator/framework/metal/queue.c \
	emulator/framework/metal/reflection.c \
	emulator/framework/metal/register.c \
	emulator/framework/metal/residency.c \
	emulator/framework/metal/resources.h \
	emulator/framework/metal/submit.c
libfoil_metal_la_CPPFLAGS = $(AM_CPPFLAGS) $(OBJC_CPPFLAGS)
libfoil_metal_la_LIBADD = libfoil.la libsupport.la $(OBJC_LIBS) $(BLOCKS_LIBS)
# The Objective-C runtime cannot forget a class, so the library is never unloaded.
libfoil_metal_la_LDFLAGS = -version-info 0:0:0 -Wl,-z,nodelete \
	-Wl,--version-script=$(srcdir)/emulator/framework/exports.map
EXTRA_libfoil_metal_la_DEPENDENCIES = emulator/framework/exports.map

# libobjc's headers lie among GCC's own, which clang and clang-tidy must not see.
OBJC_CPPFLAGS = -isystem emulator/framework/gnu
BUILT_SOURCES += emulator/framework/gnu/objc
emulator/framework/gnu/objc:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	ln -sfn "$$(dirname "$$($(CC) -print-file-name=libobjc.so)")/include/objc" $@

# Stand-ins for the system headers that metal-cpp includes, in a folder of their own.
metalincludedir = $(includedir)/foil-metal
metalobjcdir = $(metalincludedir)/objc
metaldispatchdir = $(metalincludedir)/dispatch
metalfoundationdir = $(metalincludedir)/CoreFoundation
metalgraphicsdir = $(metalincludedir)/CoreGraphics
metalsurfacedir = $(metalincludedir)/IOSurface
metalinclude_HEADERS = \
	emulator/framework/include/TargetConditionals.h emulator/framework/include/foil_metal.h
metalobjc_HEADERS = \
	emulator/framework/include/objc/message.h emulator/framework/include/objc/runtime.h
metaldispatch_HEADERS = emulator/framework/include/dispatch/dispatch.h
metalfoundation_HEADERS = emulator/framework/include/CoreFoundation/CoreFoundation.h
metalgraphics_HEADERS = emulator/framework/include/CoreGraphics/CGGeometry.h
metalsurface_HEADERS = emulator/framework/include/IOSurface/IOSurfaceRef.h

metalpkgconfigdir = $(libdir)/pkgconfig
metalpkgconfig_DATA = foil-metal.pc
foil-metal.pc: emulator/framework/foil-metal.pc.in install_dirs.h Makefile
	$(AM_V_GEN)$(fill_in_pc) -e 's|[@]LIBS@|$(OBJC_LIBS) $(BLOCKS_LIBS)|' $< >$@
CLEANFILES += foil-metal.pc
EXTRA_DIST += emulator/framework/exports.map emulator/framework/foil-metal.pc.in

# For `foil exec`. Python's start-up hook lies at the same place beside libfoil before installation.
noinst_LTLIBRARIES += emulator/framework/liblauncher.la
emulator_framework_liblauncher_la_SOURCES = \
	emulator/framework/launcher.c emulator/framework/launcher.h
FRAMEWORK_LAUNCHER = emulator/framework/liblauncher.la

metalpythondir = $(pkglibdir)/python
dist_metalpython_DATA = \
	emulator/framework/python/foil_tinygrad.py emulator/framework/python/sitecustomize.py
BUILT_SOURCES += .libs/foil/python/sitecustomize.py .libs/foil/python/foil_tinygrad.py
.libs/foil/python/%.py: emulator/framework/python/%.py
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cp -f $< $@
