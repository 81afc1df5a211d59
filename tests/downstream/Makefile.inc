# Needs the network once, to install tinygrad. Its CPU device compiles with clang.
check-downstream: all downstream/installed
	$(AM_TESTS_ENVIRONMENT) CC='$(CLANG)' CACHELEVEL=0 XDG_CACHE_HOME='$(abs_builddir)/downstream' \
		./foil exec -- downstream/bin/python $(srcdir)/tests/downstream/train.py

downstream/installed: tests/downstream/requirements.txt
	python3 -m venv downstream
	downstream/bin/pip install -q -r $<
	touch $@

.PHONY: check-downstream
CLEAN_TREES += downstream
EXTRA_DIST += tests/downstream/requirements.txt tests/downstream/train.py
