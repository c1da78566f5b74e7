add_executable(gpuspan_describe describe.c)
target_link_libraries(gpuspan_describe PRIVATE gpuspan_cli_parts)
set_target_properties(gpuspan_describe PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                      ${CMAKE_CURRENT_BINARY_DIR})

set(man_page ${PROJECT_BINARY_DIR}/share/man/man1/gpuspan.1)
set(completion ${PROJECT_BINARY_DIR}/share/bash-completion/completions/gpuspan)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/man/man1
     ${PROJECT_BINARY_DIR}/share/bash-completion/completions)
string(TIMESTAMP date %Y-%m-%d UTC) # SOURCE_DATE_EPOCH, if that is set

add_custom_command(
    OUTPUT ${man_page} ${completion} options.md DEPENDS gpuspan_describe completion.sh VERBATIM
    COMMAND gpuspan_describe man ${date} > ${man_page}
    COMMAND gpuspan_describe markdown > options.md
    COMMAND gpuspan_describe completion > ${completion}
    COMMAND ${CMAKE_COMMAND} -E cat ${CMAKE_CURRENT_SOURCE_DIR}/completion.sh >> ${completion})
add_custom_target(gpuspan_manual ALL DEPENDS ${man_page} ${completion} options.md)

install(FILES ${man_page} DESTINATION share/man/man1)
install(FILES ${completion} DESTINATION share/bash-completion/completions)
