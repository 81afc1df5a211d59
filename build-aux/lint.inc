# `make lint` checks every file, and `make lint FILES='src/cli tests/x.c'` only those, named from the
# top of the source tree. `make format` takes FILES too.
FILES = .
CLANG_FORMAT = clang-format-19
CLANG_TIDY = clang-tidy-19
RUFF = ruff
MYPY = mypy
SHELLCHECK = shellcheck

lint_files = $(patsubst ./%,%,$(shell cd $(srcdir) && \
	find $(FILES) \( -path './build*' ! -path './build-aux*' -o -name .git -o -name ltmain.sh \) \
	-prune -o -type f -print))
lint_c = $(filter %.c %.h,$(lint_files))
lint_cxx = $(filter %.cpp,$(lint_files))
lint_bridge = $(filter emulator/compiler/clang/%,$(lint_cxx))
lint_objc = $(filter %.m %.mm,$(lint_files))
lint_python = $(filter %.py,$(lint_files))
lint_typed = $(filter-out tests/%,$(lint_python))
lint_shell = $(filter %.sh %.bash quickstart .ci/run build-aux/count-cases,$(lint_files))

# One set of flags serves every file: all that any target adds.
tidy_flags = $(DEFS) $(DEFAULT_INCLUDES) -std=c11 -w -include config.h \
	$(subst -include config.h,,$(foreach flags,$(filter %_CPPFLAGS,$(.VARIABLES)),$($(flags))))

# $(call lint_with,COMMAND,FILES) does nothing when there are no files.
lint_with = $(if $(2),cd $(srcdir) && $(1) $(2))

lint: lint-format lint-tidy lint-python lint-shell

format:
	@$(call lint_with,$(CLANG_FORMAT) -i,$(lint_c) $(lint_cxx) $(lint_objc))
	@$(call lint_with,$(RUFF) format -q --no-cache,$(lint_python))

lint-format:
	@$(call lint_with,$(CLANG_FORMAT) --dry-run -Werror,$(lint_c) $(lint_cxx) $(lint_objc))

lint-tidy: $(BUILT_SOURCES)
	@$(MAKE) $(AM_MAKEFLAGS) -s -k $(if $(lint_bridge),bridge-tidy) $(addsuffix .tidy, \
		$(filter %.c,$(lint_c)) $(filter-out $(lint_bridge),$(lint_cxx)) $(lint_objc)) FORCE

# clang's headers take far longer to check than the bridge does, so its files are read as one.
bridge-tidy: FORCE
	@printf '#include "%s" // NOLINT(bugprone-suspicious-include)\n' $(lint_bridge) >bridge-tidy.cpp
	@found=$$($(CLANG_TIDY) --quiet --config-file=$(srcdir)/.clang-tidy bridge-tidy.cpp -- \
		$(subst c11,c++17,$(tidy_flags)) 2>&1) || { echo "$$found"; exit 1; }
CLEANFILES += bridge-tidy.cpp

%.m.tidy: tidy_flags = -w -fobjc-weak $(OBJC_FLAGS)
%.mm.tidy: tidy_flags = -w -std=c++17 -fobjc-weak $(OBJC_FLAGS)
%.tidy: FORCE
	@found=$$($(CLANG_TIDY) --quiet $(srcdir)/$* -- $(tidy_flags) 2>&1) || { echo "$$found"; exit 1; }

lint-python:
	@$(call lint_with,$(RUFF) check -q --no-cache,$(lint_python))
	@$(call lint_with,$(RUFF) format -q --no-cache --check,$(lint_python))
	@$(call lint_with,$(MYPY) --no-error-summary,$(lint_typed))

# SC2154 objects to the variables that make gives to tests.
lint-shell:
	@$(call lint_with,$(SHELLCHECK) --severity=warning --exclude=SC2154,$(lint_shell))

.PHONY: lint format lint-format lint-tidy lint-python lint-shell
EXTRA_DIST += .clang-format .clang-tidy pyproject.toml
