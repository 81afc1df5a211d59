# On a Mac: make check
# On Linux: foil sdk -- make check

CFLAGS = -O2 -Wall -fobjc-arc
LDLIBS = -framework Foundation -framework Metal -framework CoreGraphics

all: histogram default.metallib

histogram: histogram.m
	$(CC) $(CFLAGS) histogram.m $(LDLIBS) -o $@

%.air: %.metal
	xcrun -sdk macosx metal -c $< -o $@

default.metallib: histogram.air
	xcrun -sdk macosx metallib $^ -o $@

check: all
	./histogram histogram.m

clean:
	rm -f histogram histogram.air default.metallib

.PHONY: all check clean
