// Prints which runtime is found, or why none is. Each argument is a library to load privately, as
// Python loads PyTorch's, or "search", for a search whose result is ignored.
#include <dlfcn.h>

#include <iostream>

#include "andesite/runtime/driver.hpp"
#include "andesite/targets/error.hpp"

namespace {

using namespace andesite::detail;

void search(std::ostream& out) {
  try {
    const runtime::Driver& driver = runtime::driver();
    const runtime::DeviceProperties device = driver.properties(0);
    out << driver.info().name << '\n'
        << driver.info().path << '\n'
        << device.target << ' ' << device.compute_units << ' '
        << (device.simulated() ? "simulated" : "hardware") << '\n';
  } catch (const Error& error) {
    out << (error.kind() == ErrorKind::no_runtime  ? "no_runtime"
            : error.kind() == ErrorKind::no_device ? "no_device"
                                                   : "other")
        << '\n'
        << error.what() << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::ostream nowhere(nullptr);
  for (int index = 1; index < argc; ++index) {
    if (std::string_view(argv[index]) == "search") {
      search(nowhere);
    } else if (dlopen(argv[index], RTLD_NOW | RTLD_LOCAL) == nullptr) {
      std::cerr << dlerror() << '\n';
      return 1;
    }
  }
  search(std::cout);
}
