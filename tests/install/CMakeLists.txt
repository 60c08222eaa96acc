# A user's project, which finds an installed whorl or fetches it from WHORL_URL.
cmake_minimum_required(VERSION 3.20)
project(user C)

if(WHORL_URL)
  include(FetchContent)
  set(WHORL_LLVM OFF CACHE BOOL "")
  FetchContent_Declare(whorl GIT_REPOSITORY ${WHORL_URL} GIT_TAG ${WHORL_TAG})
  FetchContent_MakeAvailable(whorl)
else()
  find_package(whorl 0.1 REQUIRED)
endif()

add_executable(user user.c)
target_link_libraries(user PRIVATE whorl::whorl)
add_executable(user-static user.c)
target_link_libraries(user-static PRIVATE whorl::whorl-static)

add_subdirectory(shaders)
