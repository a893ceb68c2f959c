// andesite-pack: turns one target's code objects into a kernel pack, at build time.
#include <CLI/CLI.hpp>

#include <iostream>
#include <sstream>

#include "andesite/runtime/file.hpp"
#include "andesite/runtime/pack_builder.hpp"
#include "andesite/targets/error.hpp"

namespace {

using namespace andesite::detail;

std::string read_build_id(const std::string& path) {
  std::istringstream words(runtime::read_file(path));
  std::string id;
  if (std::string more; !(words >> id) || words >> more) {
    throw Error(ErrorKind::invalid_argument, path + " must hold one word, the build id");
  }
  return id;
}

}  // namespace

int main(int argc, char** argv) {
  std::string target;
  std::string build_id_file;
  std::string index_file;
  std::string out;
  std::vector<std::string> objects;

  CLI::App app("Turns one target's code objects into a kernel pack.", "andesite-pack");
  app.add_option("--target", target, "The target id that they were compiled for")->required();
  app.add_option("--build-id", build_id_file, "A file with the kernels' build id")->required();
  app.add_option("--index", index_file, "A JSON list of kernel names and symbols")->required();
  app.add_option("--out", out, "The pack's folder, which is replaced")->required();
  app.add_option("objects", objects, "AMD code objects or cubins")->required();
  CLI11_PARSE(app, argc, argv);

  try {
    const auto index = runtime::parse_index(runtime::read_file(index_file));
    std::vector<runtime::ObjectFile> files;
    files.reserve(objects.size());
    for (const std::string& path : objects) files.push_back({path, runtime::read_file(path)});
    runtime::write_pack(
        runtime::build_pack(parse_target_id(target), read_build_id(build_id_file), index, files),
        out);
  } catch (const std::exception& error) {
    std::cerr << "andesite-pack: " << error.what() << '\n';
    return 1;
  }
}
