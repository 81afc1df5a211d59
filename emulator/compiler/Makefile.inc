include emulator/compiler/back.inc

MSLC_FRONT_SOURCES = \
	emulator/compiler/front/builtins.c emulator/compiler/front/builtins.h \
	emulator/compiler/front/check_module.c emulator/compiler/front/check_module.h \
	emulator/compiler/front/check_tokens.c \
	emulator/compiler/front/clang.c emulator/compiler/front/clang.h \
	emulator/compiler/front/compile.c emulator/compiler/front/compile.h \
	emulator/compiler/front/debug_info.c emulator/compiler/front/debug_info.h \
	emulator/compiler/front/diagnostics.c emulator/compiler/front/diagnostics.h \
	emulator/compiler/front/job.c emulator/compiler/front/job.h \
	emulator/compiler/front/lexer.c emulator/compiler/front/lexer.h \
	emulator/compiler/front/library.c emulator/compiler/front/library.h \
	emulator/compiler/front/library_file.c emulator/compiler/front/library_file.h \
	emulator/compiler/front/limits.h \
	emulator/compiler/front/lines.c emulator/compiler/front/lines.h \
	emulator/compiler/front/module.c emulator/compiler/front/module.h \
	emulator/compiler/front/pipeline.c emulator/compiler/front/pipeline.h \
	emulator/compiler/front/preprocess.c emulator/compiler/front/preprocess.h \
	emulator/compiler/front/reflect.c emulator/compiler/front/reflect.h \
	emulator/compiler/front/reflect_kernel.c \
	emulator/compiler/front/repair.c emulator/compiler/front/repair.h \
	emulator/compiler/front/rewrite.c emulator/compiler/front/rewrite.h \
	emulator/compiler/front/rewrite_arrays.c \
	emulator/compiler/front/rewrite_attributes.c \
	emulator/compiler/front/rewrite_expressions.c \
	emulator/compiler/front/rewrite_literals.c \
	emulator/compiler/front/rewrite_pragmas.c \
	emulator/compiler/front/rewrite_swizzles.c \
	emulator/compiler/front/rewrite_templates.c \
	emulator/compiler/front/rewrite_threadgroup.c \
	emulator/compiler/front/rewrite_words.c \
	emulator/compiler/front/sealed.c emulator/compiler/front/sealed.h \
	emulator/compiler/front/sources.c emulator/compiler/front/sources.h \
	emulator/compiler/front/spelling.c emulator/compiler/front/spelling.h \
	emulator/compiler/front/standard_library.c emulator/compiler/front/standard_library.h \
	emulator/compiler/front/string_list.c emulator/compiler/front/string_list.h \
	emulator/compiler/front/syntax.c emulator/compiler/front/syntax.h \
	emulator/compiler/front/system_headers.c emulator/compiler/front/system_headers.h \
	emulator/compiler/front/tokens.c emulator/compiler/front/tokens.h \
	emulator/compiler/front/types.c emulator/compiler/front/types.h \
	emulator/compiler/front/unsupported.c emulator/compiler/front/unsupported.h

pkglibexec_PROGRAMS += emulator/compiler/foil-mslc
emulator_compiler_foil_mslc_SOURCES = \
	emulator/compiler/main.c $(MSLC_FRONT_SOURCES) $(MSLC_BACK_SOURCES)
emulator_compiler_foil_mslc_LDADD = libtables.la libsupport.la $(LLVM_LIBS) -lstdc++
AM_CPPFLAGS += $(LLVM_CPPFLAGS)

EMBEDDED += emulator/stdlib/simd/simd.h
EXTRA_DIST += emulator/compiler/protocol.md

# What the compiler reads at run time. These are patterns, so a new file needs no line here.
source_files = $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/,$(1))))
stdlibdir = $(pkgdatadir)/stdlib
dist_stdlib_DATA = $(call source_files,emulator/stdlib/metal_*)
stdlib_internaldir = $(stdlibdir)/foil_internal
dist_stdlib_internal_DATA = $(call source_files,emulator/stdlib/foil_internal/*.h emulator/stdlib/foil_internal/*.def)
runtimedir = $(pkgdatadir)/runtime
dist_runtime_DATA = $(call source_files,emulator/runtime/*.cl emulator/runtime/*.h)
