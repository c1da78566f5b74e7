foreach(name completion pages usage)
    gpuspan_add_test(manual_${name} SOURCES ${name}_test.c LIBRARIES gpuspan_cli_parts
                     DEPENDS gpuspan_cli gpuspan_manual)
endforeach()
target_compile_definitions(test_manual_pages PRIVATE GS_CMAKE="${CMAKE_COMMAND}")

gpuspan_add_test(manual_links SOURCES links_test.c)
gpuspan_add_test(manual_sql SOURCES sql_test.c LIBRARIES gpuspan_test_traces LABELS unsanitized)
gpuspan_add_test(manual_walkthrough SOURCES walkthrough_test.c
                 DEPENDS gpuspan_cli gpuspan_opencl gpuspan_opencl_shim LABELS unsanitized)
