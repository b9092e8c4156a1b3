execute_process(COMMAND git rev-parse HEAD WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  OUTPUT_VARIABLE DAVIT_COMMIT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT DAVIT_COMMIT)
  set(DAVIT_COMMIT unknown)
endif()
configure_file(base/version.cpp.in version.cpp @ONLY)

# Plain library names let the linker take the archives for the watchdog.
davit_library(base USES yaml crypto Boost::headers Threads::Threads)
target_sources(davit_base PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)
target_include_directories(davit_base PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_precompile_headers(davit_base PRIVATE base/pch.hpp)

davit_library(net USES davit_base ssl)
davit_library(workload USES davit_base)
davit_library(scaling USES davit_workload)

set(openfaas_crds ${PROJECT_SOURCE_DIR}/charts/davit/crds/openfaas.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${openfaas_crds})
file(READ ${openfaas_crds} OPENFAAS_CRDS)
configure_file(dialects/crds.cpp.in crds.cpp @ONLY)
davit_library(dialects USES davit_workload)
target_sources(davit_dialects PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/crds.cpp)
davit_library(gateway USES davit_net davit_workload)
davit_library(kube USES davit_net)
davit_library(usage USES davit_kube)
davit_library(runtime USES davit_dialects davit_usage SQLite::SQLite3)
davit_library(watchdog USES davit_net)

add_executable(davit-watchdog watchdog/main.cpp)
target_link_libraries(davit-watchdog PRIVATE davit_watchdog)
if(NOT DAVIT_SANITIZERS)
  target_link_options(davit-watchdog PRIVATE -static-pie)
endif()

davit_library(cli USES davit_runtime davit_scaling z)
add_executable(davit cli/main.cpp)
target_link_libraries(davit PRIVATE davit_cli)
