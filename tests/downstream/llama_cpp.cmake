# Halves llama.cpp's build time. The tests spend theirs in ggml, so the rest needs little optimising.
cmake_language(DEFER CALL target_compile_options llama PRIVATE -O0)
cmake_language(DEFER CALL target_compile_options test-backend-ops PRIVATE -O1)
