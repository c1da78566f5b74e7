gpuspan_add_test(base_child SOURCES child_test.c LIBRARIES gpuspan_core)
gpuspan_add_test(base_files SOURCES files_test.c LIBRARIES gpuspan_core)
gpuspan_add_test(structure SOURCES structure_test.c LABELS unsanitized)
gpuspan_add_test(base_text SOURCES text_test.c LIBRARIES gpuspan_core)
