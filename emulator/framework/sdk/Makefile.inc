# The SDK's folder is put together beside libfoil, where it also lies once it is installed.
sdkdir = $(pkglibdir)/sdk
SDK_SOURCE = emulator/framework/sdk
SDK_BUILT = .libs/foil/sdk

noinst_PROGRAMS += emulator/framework/sdk/foil-sdk
emulator_framework_sdk_foil_sdk_SOURCES = \
	emulator/framework/sdk/apple_flags.c emulator/framework/sdk/apple_flags.h \
	emulator/framework/sdk/compilers.c \
	emulator/framework/sdk/frameworks.def \
	emulator/framework/sdk/libraries.c emulator/framework/sdk/libraries.h \
	emulator/framework/sdk/macho_assembly.c emulator/framework/sdk/macho_assembly.h \
	emulator/framework/sdk/main.c \
	emulator/framework/sdk/metal.c \
	emulator/framework/sdk/metal_flags.c emulator/framework/sdk/metal_flags.h \
	emulator/framework/sdk/settings.h \
	emulator/framework/sdk/system_tools.c \
	emulator/framework/sdk/tool.c emulator/framework/sdk/tool.h emulator/framework/sdk/tools.def \
	emulator/framework/sdk/words.c \
	emulator/framework/sdk/xcrun.c
# libfoil is named past libtool, whose wrapper script would lose the name that a tool is run by.
emulator_framework_sdk_foil_sdk_LDFLAGS = \
	-Wl,--no-as-needed,-L.libs,-lfoil,--as-needed '-Wl,-rpath,$$ORIGIN/../../..'
emulator_framework_sdk_foil_sdk_LDADD = libsupport.la
emulator_framework_sdk_foil_sdk_DEPENDENCIES = libsupport.la libfoil.la

SDK_DATA_FILES = \
	emulator/framework/sdk/data/after_project.cmake \
	emulator/framework/sdk/data/libcxx_prelude.h \
	emulator/framework/sdk/data/toolchain.cmake
dist_sdk_DATA = $(SDK_DATA_FILES)

sdk_names = $(shell cut -s -d'"' -f2 $(srcdir)/$(SDK_SOURCE)/$(1).def)

# sdk_lay_out(FOLDER, HEADERS): everything but the data files and foil-sdk itself. The compilers
# always link libfoil-metal, so what CMake's find_library finds for a framework is an empty archive.
# Linker scripts in `runtimes` make -lobjc and -lBlocksRuntime mean libfoil-metal, in any order.
sdk_lay_out = $(MKDIR_P) '$(1)/bin' '$(1)/lib' '$(1)/runtimes' && ln -sfn '$(2)' '$(1)/include' && \
	for name in objc BlocksRuntime; do \
		echo 'INPUT(-lfoil-metal)' >'$(1)'/runtimes/lib$$name.so || exit; done && \
	for tool in $(call sdk_names,tools); do ln -sf foil-sdk '$(1)'/bin/$$tool || exit; done && \
	for name in $(call sdk_names,frameworks); do echo '!<arch>' >'$(1)'/lib/lib$$name.a || exit; done

noinst_DATA = $(SDK_BUILT)/bin/foil-sdk $(addprefix $(SDK_BUILT)/,$(notdir $(SDK_DATA_FILES)))
$(SDK_BUILT)/bin/foil-sdk: emulator/framework/sdk/foil-sdk$(EXEEXT)
	$(AM_V_GEN)$(call sdk_lay_out,$(SDK_BUILT),$(abs_srcdir)/emulator/framework/include) && \
	cp -f $< $@.new && mv -f $@.new $@
$(SDK_BUILT)/%: $(SDK_SOURCE)/data/%
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cp -f $< $@

sdk_installed_headers = $(shell realpath -ms --relative-to='$(sdkdir)' '$(includedir)/foil-metal')
install-exec-local: emulator/framework/sdk/foil-sdk$(EXEEXT)
	$(call sdk_lay_out,$(DESTDIR)$(sdkdir),$(sdk_installed_headers))
	$(INSTALL_PROGRAM) $< '$(DESTDIR)$(sdkdir)/bin'

uninstall-local:
	rm -rf $(foreach part,bin lib runtimes include,'$(DESTDIR)$(sdkdir)/$(part)')
