# The Python module. It lies in the folder that `foil exec` puts on PYTHONPATH, which is at the same
# place beside libfoil before installation.
PYTHON_BUILT = .libs/foil/python
PYTHON_METADATA = foil_metal-$(VERSION).dist-info

python_sources := $(patsubst python/%,%,$(call source_tree,python/foil_metal)) pytest_foil_metal.py
python_files = $(python_sources) foil_metal/_ffi.py foil_metal/libbridge.so \
	$(PYTHON_METADATA)/METADATA $(PYTHON_METADATA)/entry_points.txt
EXTRA_DIST += $(addprefix python/,$(python_sources)) python/bridge.c python/bridge.h \
	python/make_ffi.py

if WITH_PYTHON
all-local: $(addprefix $(PYTHON_BUILT)/,$(python_files))

$(addprefix $(PYTHON_BUILT)/,$(python_sources)): $(PYTHON_BUILT)/%: python/%
	@$(MKDIR_P) $(@D) && cp -f $< $@

bridge_headers = python/bridge.h src/support/dlpack.h $(wildcard $(srcdir)/include/foil/*.h)

$(PYTHON_BUILT)/foil_metal/_ffi.py: python/make_ffi.py $(bridge_headers)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(CC) -std=c11 -I$(srcdir)/include -I$(srcdir)/src -E -dD $(srcdir)/python/bridge.h | \
	$(CFFI_PYTHON) $< $@ && touch $@

# It has no use for Python's headers, so one build serves every version.
$(PYTHON_BUILT)/foil_metal/libbridge.so: python/bridge.c $(bridge_headers) libfoil.la
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(COMPILE) -fPIC -shared $(LDFLAGS) $< -o $@ \
		.libs/$$(sed -n "s/^dlname='\(.*\)'/\1/p" libfoil.la) \
		$(call find_libfoil_from,$(pkglibdir)/python/foil_metal)

# Enough for pytest to find the plugin.
$(PYTHON_BUILT)/$(PYTHON_METADATA)/METADATA:
	@rm -rf $(PYTHON_BUILT)/*.dist-info && $(MKDIR_P) $(@D) && \
	printf 'Metadata-Version: 2.1\nName: foil-metal\nVersion: %s\n' $(VERSION) >$@
$(PYTHON_BUILT)/$(PYTHON_METADATA)/entry_points.txt: $(PYTHON_BUILT)/$(PYTHON_METADATA)/METADATA
	@printf '[pytest11]\nfoil_metal = pytest_foil_metal\n' >$@

install-data-local: all-local
	for folder in foil_metal $(PYTHON_METADATA); do \
		$(MKDIR_P) '$(DESTDIR)$(pkglibdir)/python'/$$folder || exit; done
	for file in $(python_files); do \
		$(INSTALL_DATA) $(PYTHON_BUILT)/$$file '$(DESTDIR)$(pkglibdir)/python'/$$file || exit; done

uninstall-hook: uninstall-python
uninstall-python:
	for name in foil_metal $(PYTHON_METADATA) pytest_foil_metal.py __pycache__; do \
		rm -rf '$(DESTDIR)$(pkglibdir)/python'/$$name; done
endif

.PHONY: uninstall-python
