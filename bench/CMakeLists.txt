add_executable(davit-bench-sizing EXCLUDE_FROM_ALL sizing.cpp)
target_link_libraries(davit-bench-sizing PRIVATE davit_rightsizing)
