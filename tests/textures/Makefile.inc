check_PROGRAMS += tests/textures/test_opencl_images
TESTS += tests/textures/test_opencl_images
tests_textures_test_opencl_images_SOURCES = \
	tests/textures/test_opencl_images.c bench/harness/opencl.c
tests_textures_test_opencl_images_LDADD = libfoil.la $(UNIT_LDADD) $(OPENCL_LIBS)
