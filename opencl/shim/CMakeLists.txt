# Without the loaders' symbol versions, a program prints "no version information available".
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS function_list.h)
file(STRINGS function_list.h functions REGEX "^(NEWER_)?FUNCTION")
list(TRANSFORM functions REPLACE "^[A-Z_]+\\([A-Za-z0-9]+, ([0-9]+)_([0-9]+),.*" "\\1.\\2"
     OUTPUT_VARIABLE versions)
list(REMOVE_DUPLICATES versions)
set(script "")
set(end "    local: *;\n};\n")
foreach(version IN LISTS versions)
    string(REPLACE . _ tag ${version})
    string(APPEND script "OPENCL_${version} {\n    global:\n")
    foreach(function IN LISTS functions)
        if(function MATCHES "FUNCTION\\(([A-Za-z0-9]+), ${tag},")
            string(APPEND script "        ${CMAKE_MATCH_1};\n")
        endif()
    endforeach()
    string(APPEND script "${end}")
    set(end "} OPENCL_${version};\n")
endforeach()
set(script_path ${CMAKE_CURRENT_BINARY_DIR}/libOpenCL.map)
file(CONFIGURE OUTPUT ${script_path} CONTENT "${script}")

set(place lib/gpuspan/opencl)
add_library(gpuspan_opencl_shim SHARED shim.c)
target_link_libraries(gpuspan_opencl_shim PRIVATE gpuspan_opencl_headers gpuspan_core)
# The search for the real loader needs the RUNPATH, in the build tree too.
target_link_options(gpuspan_opencl_shim PRIVATE "LINKER:--version-script=${script_path}"
                    "LINKER:-z,nodelete" "LINKER:--as-needed" "LINKER:--enable-new-dtags")
set_target_properties(gpuspan_opencl_shim PROPERTIES
    OUTPUT_NAME OpenCL SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${place}
    LINK_DEPENDS ${script_path} INSTALL_RPATH "$ORIGIN" BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS gpuspan_opencl_shim LIBRARY DESTINATION ${place})

# LD_PRELOAD can't hold a path with a space, and finds the real loader under the usual names.
set(preload_link ${PROJECT_BINARY_DIR}/${place}/libgpuspan_opencl_shim.so)
add_custom_command(TARGET gpuspan_opencl_shim POST_BUILD VERBATIM
                   COMMAND ${CMAKE_COMMAND} -E create_symlink libOpenCL.so.1 ${preload_link})
install(FILES ${preload_link} DESTINATION ${place})
