cmake_minimum_required(VERSION 3.16)
project(hottest LANGUAGES CXX)

find_package(corr 0.1 REQUIRED)
add_executable(hottest hottest.cpp)
target_link_libraries(hottest PRIVATE corr::corr)
