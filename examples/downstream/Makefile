# `make check` tests the kernels on Metal on a Mac, and on Foil's emulator elsewhere.
# PKG_CONFIG_PATH must lead to foil.pc.
PKG_CONFIG = pkg-config
CFLAGS ?= -O2 -Wall
CPPFLAGS += $(shell $(PKG_CONFIG) --cflags foil)
LDLIBS += $(shell $(PKG_CONFIG) --libs foil) -lm

test_rms_norm: test_rms_norm.c

check: test_rms_norm
	./test_rms_norm

clean:
	rm -f test_rms_norm

.PHONY: check clean
