# The companion of Metal.jl. It lies at the same place beside libfoil before installation.
metaljuliadir = $(pkglibdir)/julia
dist_metaljulia_DATA = julia/FoilMetal.jl julia/load.jl
BUILT_SOURCES += $(addprefix .libs/foil/,$(dist_metaljulia_DATA))
.libs/foil/julia/%.jl: julia/%.jl
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cp -f $< $@

TESTS += tests/julia/metal.sh
EXTRA_DIST += $(call source_tree,tests/julia)
