// The two implementations of Driver. Each throws if the library lacks a function that it needs.
#pragma once

#include <memory>

#include "andesite/runtime/driver.hpp"
#include "shared_library.hpp"

namespace andesite::detail::runtime {

std::unique_ptr<Driver> make_hip_driver(const SharedLibrary& library);
std::unique_ptr<Driver> make_cuda_driver(const SharedLibrary& library);

}  // namespace andesite::detail::runtime
