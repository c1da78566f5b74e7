gpuspan_add_test(sharing_masking SOURCES masking_test.c LIBRARIES gpuspan_core)
foreach(name outputs files)
    gpuspan_add_test(sharing_${name} SOURCES ${name}_test.c LIBRARIES gpuspan_convert_samples
                     DEPENDS actor)
endforeach()
