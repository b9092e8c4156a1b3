if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 19)
  message(FATAL_ERROR
    "Davit needs clang 19 or later, and found ${CMAKE_CXX_COMPILER_ID} "
    "${CMAKE_CXX_COMPILER_VERSION}. GCC miscounts the destructors of temporaries in co_await: "
    "version 12 runs one twice, and 15 skips one. Run ./dev build, or set CXX=clang++-22.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_compile_options(
  -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Werror
  -Wno-missing-field-initializers
  -ffunction-sections -fdata-sections -fstack-protector-strong
  "SHELL:-Xclang -fno-pch-timestamp")
add_link_options(-Wl,--gc-sections -Wl,--as-needed)

find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER
    ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()

set(DAVIT_SANITIZERS "" CACHE STRING "Value of -fsanitize, such as address,undefined")
if(DAVIT_SANITIZERS)
  add_compile_options(-fsanitize=${DAVIT_SANITIZERS} -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${DAVIT_SANITIZERS})
endif()
