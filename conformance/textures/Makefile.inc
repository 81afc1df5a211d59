CONFORMANCE_SUITES += \
	conformance/textures/access.c \
	conformance/textures/formats.c \
	conformance/textures/sampling.c
CONFORMANCE_HELPERS += conformance/textures/model.c conformance/textures/model.h \
	conformance/textures/model_sampling.c
