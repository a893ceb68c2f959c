// pack_probe ROOT BUILD_ID: prints the pack that the first GPU would use, or why there is none.
#include <iostream>

#include "andesite/runtime/loaded_pack.hpp"

int main(int argc, char** argv) {
  using namespace andesite::detail;
  if (argc != 3) return 2;
  try {
    const runtime::Driver& driver = runtime::driver();
    const std::vector<std::filesystem::path> roots{argv[1]};
    const runtime::LoadedPack loaded(
        driver, {runtime::find_pack(roots, driver.properties(0).target), argv[2]});
    std::cout << "loaded " << runtime::sanitizer_name(loaded.pack().manifest().sanitizer);
  } catch (const Error& error) {
    std::cout << error.what();
  }
}
