#include "andesite/jit/builder.hpp"

#include <fstream>
#include <utility>

#include "andesite/precompiled/build_id.hpp"
#include "andesite/runtime/file.hpp"
#include "andesite/runtime/pack_builder.hpp"
#include "build_settings.hpp"
#include "cache.hpp"
#include "compiler.hpp"
#include "headers.hpp"
#include "process.hpp"

namespace andesite::detail::jit {

Builder::Builder(const TargetId& target, runtime::Sanitizer sanitizer, Compiling compiling)
    : target_(target),
      sanitizer_(sanitizer),
      flags_(flags_for(target, sanitizer)),
      headers_(find_headers()),
      headers_hash_(hash_headers(headers_)) {
  if (compiling == Compiling::forbidden) {
    why_no_compiler_ = "it is not in the cache, and compiling is forbidden";
    return;
  }
  try {
    Compiler found = find_compiler(target.processor->vendor);
    compiler_ = std::move(found.path);
    compiler_identity_ = std::move(found.identity);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::unsupported) throw;
    why_no_compiler_ = error.what();
  }
}

std::optional<Builder::Built> Builder::cached(const KernelSource& source) const {
  const CacheEntries entries(key_of(source));
  auto image = why_no_compiler_ ? entries.load_newest() : entries.load(compiler_identity_);
  if (!image) return std::nullopt;
  return inspect(source, std::move(*image));
}

void Builder::expect_compiler() const {
  if (why_no_compiler_) throw Error(ErrorKind::unsupported, *why_no_compiler_);
}

Builder::Built Builder::build(const KernelSource& source) const {
  if (auto known = cached(source)) return std::move(*known);
  expect_compiler();
  Built built = compile(source);
  if (hash_headers(headers_) != headers_hash_) {
    throw Error(ErrorKind::unsupported,
                "the headers in " + headers_.string() + " changed while it was being compiled");
  }
  CacheEntries(key_of(source)).store(compiler_identity_, built.kernel.image);
  return built;
}

std::string Builder::key_of(const KernelSource& source) const {
  std::vector<std::string> parts{abi_version, std::string(pack_build_id()), headers_hash_,
                                 source.text, to_string(target_),           unseen_flags()};
  parts.insert(parts.end(), flags_.begin(), flags_.end());
  std::string all;
  for (const std::string& part : parts) all.append(part).push_back('\0');
  return runtime::checksum_of(all);
}

Builder::Built Builder::compile(const KernelSource& source) const {
  const ScratchFolder scratch;
  const std::string input = scratch.path() / "kernel.hip";
  const std::string output = scratch.path() / "kernel.co";
  if (!(std::ofstream(input) << source.text << std::flush)) {
    throw Error(ErrorKind::unsupported, "cannot write " + input);
  }
  // Compilers ignore -I/usr/include, so those in /usr/local would come first. nvcc also hands its
  // paths to a shell. A link avoids both, and keeps the folder's other headers out.
  std::error_code unlinked;
  std::filesystem::create_symlink(headers_ / "andesite", scratch.path() / "andesite", unlinked);
  const std::filesystem::path& include = unlinked ? headers_ : scratch.path();

  std::vector<std::string> command{compiler_, "-I" + include.string()};
  command.insert(command.end(), flags_.begin(), flags_.end());
  command.insert(command.end(), {input, "-o", output});
  Outcome outcome = run_program(command, scratch, time_limit());
  if (!outcome.failure) {
    try {
      return inspect(source, runtime::read_file(output));
    } catch (const Error& error) {
      outcome.failure = std::string("made no usable code object: ") + error.what();
    }
  }
  throw Error(ErrorKind::unsupported,
              compiler_.string() + " " + *outcome.failure +
                  (outcome.output.empty() ? "" : ". It said:\n" + outcome.output));
}

Builder::Built Builder::inspect(const KernelSource& source, std::string image) const {
  const runtime::CodeObject object = runtime::inspect_code_object(image);
  if (object.target != target_) {
    throw Error(ErrorKind::unsupported, "it is for " + to_string(object.target));
  }
  if (object.sanitizer != sanitizer_) {
    throw Error(ErrorKind::unsupported,
                "it has the sanitizer " + std::string(sanitizer_name(object.sanitizer)));
  }
  if (object.kernels.size() != 1 || object.kernels.front().symbol != source.symbol) {
    throw Error(ErrorKind::unsupported, "it does not hold this kernel alone");
  }
  const runtime::CompiledKernel& kernel = object.kernels.front();
  return {{{source.name, source.symbol, "", kernel.resources}, std::move(image)},
          runtime::why_unfit(kernel, object)};
}

}  // namespace andesite::detail::jit
