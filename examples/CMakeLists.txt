# Each example is one file that needs only libwhorl. They run as tests, on the shader that the first one builds.

foreach(name build_shader reflect_layout rebind_resource validate_memory)
  add_executable(example-${name} ${name}.c)
  set_target_properties(example-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(example-${name} PRIVATE whorl-shared)
endforeach()

add_test(NAME examples/build_shader COMMAND example-build_shader collatz.spv)
add_test(NAME examples/rebind_resource COMMAND example-rebind_resource collatz.spv numbers 2 5 rebound.spv)
add_test(NAME examples/reflect_layout COMMAND example-reflect_layout rebound.spv)
add_test(NAME examples/validate_memory COMMAND example-validate_memory)
set_tests_properties(examples/build_shader PROPERTIES FIXTURES_SETUP shader)
set_tests_properties(examples/rebind_resource PROPERTIES FIXTURES_REQUIRED shader FIXTURES_SETUP rebound)
set_tests_properties(examples/reflect_layout PROPERTIES FIXTURES_REQUIRED rebound
                     PASS_REGULAR_EXPRESSION "set 2, binding 5: numbers, descriptor type 7, count 1, stages 0x20")
set_tests_properties(examples/validate_memory PROPERTIES PASS_REGULAR_EXPRESSION "shader:11:[0-9]+: OpFAdd: .*%one")
