find_package(Boost 1.81 REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)

add_compile_definitions(SPDLOG_FMT_EXTERNAL)

# davit_library(FOLDER [USES targets...])
# One library for each folder of src/, so that a dependency that is not listed fails to link.
# The global property DAVIT_LIBRARIES lists them all.
function(davit_library folder)
  cmake_parse_arguments(ARG "" "" "USES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(davit_${folder} STATIC ${sources})
  target_link_libraries(davit_${folder} PUBLIC ${ARG_USES})
  set_property(GLOBAL APPEND PROPERTY DAVIT_LIBRARIES davit_${folder})
  if(NOT folder STREQUAL "base")
    target_precompile_headers(davit_${folder} REUSE_FROM davit_base)
  endif()
endfunction()
