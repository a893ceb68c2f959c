// A GPU runtime's shared library, and the table of functions that a driver takes from it.
#pragma once

#include <dlfcn.h>

#include <string>
#include <type_traits>

#include "andesite/targets/error.hpp"

namespace andesite::detail::runtime {

// Never closed: GPU runtimes start threads and register exit handlers, and do not survive it.
struct SharedLibrary {
  void* handle = nullptr;
  std::string path;

  // Null if the library lacks the symbol.
  template <class Function>
  [[nodiscard]] Function* find(const char* symbol) const {
    return reinterpret_cast<Function*>(dlsym(handle, symbol));
  }

  template <class Function>
  [[nodiscard]] Function* require(const char* symbol) const {
    if (auto* function = find<Function>(symbol)) return function;
    throw Error(ErrorKind::no_runtime, std::string("it lacks the function ") + symbol);
  }
};

}  // namespace andesite::detail::runtime

// Declares one entry of a function table, in a struct whose first member is `library`.
#define ANDESITE_RESOLVE(name, type) std::add_pointer_t<type> name = library.require<type>(#name);
