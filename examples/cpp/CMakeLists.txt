cmake_minimum_required(VERSION 3.16)
project(ntt CXX)

find_package(mgpu 0.1 REQUIRED)
add_executable(ntt ntt.cpp)
target_compile_features(ntt PRIVATE cxx_std_20)
target_link_libraries(ntt PRIVATE mgpu::mgpu)
