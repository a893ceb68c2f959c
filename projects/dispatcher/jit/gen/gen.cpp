#include "gen.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "andesite/files/writing.hpp"
#include "andesite/precompiled/build_id.hpp"
#include "andesite/runtime/pack_builder.hpp"
#include "compile_all.hpp"
#include "findings.hpp"
#include "packs.hpp"

namespace andesite::detail::gen {
namespace {

namespace fs = std::filesystem;
using dispatch::pack_roots;

constexpr std::size_t max_pack_kernels = 1000;

[[noreturn]] void refuse(const std::string& why) { throw Error(ErrorKind::invalid_argument, why); }

TargetId target_of(const Request& request) {
  if (request.target) return parse_target_id(*request.target);
  const Result<DeviceInfo> gpu = device_info(request.device);
  if (gpu) return runtime::find_pack(pack_roots(), gpu->target).target;
  throw Error(ErrorKind::no_device,
              gpu.status().message() + "\nWith --target, `gen` needs no GPU.");
}

// That of the shipped pack that the new one will stand beside.
runtime::Sanitizer sanitizer_for(const TargetId& target) try {
  return runtime::Pack(runtime::find_pack(pack_roots(), to_string(target)), pack_build_id())
      .manifest()
      .sanitizer;
} catch (const Error& error) {
  if (error.kind() != ErrorKind::no_pack) throw;
  return runtime::Sanitizer::none;
}

bool is_same(const fs::path& first, const fs::path& second) {
  std::error_code ignored;
  return fs::equivalent(first, second, ignored);
}

void check_destination(const Request& request, const fs::path& output) {
  for (const fs::path& root : pack_roots()) {
    if (is_same(root, output.parent_path()) || is_same(root / output.filename(), output)) {
      refuse(root.string() +
             " is for the shipped packs. Choose another folder, and name it in "
             "ANDESITE_PACK_PATH.");
    }
  }
  for (const std::string& input : request.specs) {
    if (is_same(input, output)) refuse(output.string() + " is also an input");
  }
  if (std::error_code ignored; !request.force && fs::exists(fs::symlink_status(output, ignored))) {
    refuse(output.string() + " exists already; --force replaces it");
  }
  if (request.pack) runtime::check_replaceable(output);
}

std::string code_name(const std::string& kernel) {
  return jit::operation_for(kernel).code_name(kernel);
}

class Generation {
 public:
  explicit Generation(const Request& request) : request_(request) {
    findings_.target = target_of(request);
    if (request.source) output_ = *request.source;
    if (request.pack) output_ = fs::path(*request.pack) / slug(findings_.target);
    if (!output_.empty()) check_destination(request, output_);
    for (const std::string& argument : request.specs) read(argument);
  }

  Findings run() && {
    if (sort_out() && !output_.empty()) {
      if (request_.pack) {
        write_pack();
      } else {
        write_source();
      }
    }
    return std::move(findings_);
  }

 private:
  void read(const std::string& argument) {
    const Processor& processor = *findings_.target.processor;
    Sweep& sweep = sweeps_.emplace_back(read_sweep(argument, processor));
    for (Wish& wish : sweep.wishes) {
      if (!wish.refusal) {
        wish.refusal = jit::operation_for(wish.kernel).check(wish.kernel, processor);
      }
    }
    const std::string origin = argument + ": ";
    for (const std::string& note : sweep.notes) findings_.notes.push_back(origin + note);
  }

  // Lists each kernel once. False if an argument has none left.
  bool sort_out() {
    findings_.kernels.clear();
    findings_.refused.clear();
    std::set<std::string_view> seen;
    for (std::size_t index = 0; index < sweeps_.size(); ++index) {
      bool has_kernel = false;
      for (const Wish& wish : sweeps_[index].wishes) {
        has_kernel |= !wish.refusal;
        if (wish.refusal) {
          findings_.refused.push_back(wish);
        } else if (seen.insert(wish.kernel).second) {
          findings_.kernels.push_back({wish.kernel, code_name(wish.kernel)});
        }
      }
      if (!has_kernel && !findings_.error) findings_.error = why_none_is_left(index);
    }
    return !findings_.error;
  }

  [[nodiscard]] std::string why_none_is_left(std::size_t index) const {
    const std::vector<Wish>& wishes = sweeps_[index].wishes;
    const jit::BrokenRule first = wishes.front().refusal.value_or(jit::BrokenRule{});
    return request_.specs[index] + " leaves no kernel for " + to_string(findings_.target) + ": " +
           (wishes.size() == 1 ? "it" : "the first of " + std::to_string(wishes.size())) +
           " is refused by " + std::string(first.name) + ": " + first.reason;
  }

  // Each code once, under the name by which the library looks for it.
  [[nodiscard]] std::vector<jit::KernelSource> sources() const {
    std::vector<jit::KernelSource> all;
    std::set<std::string_view> seen;
    for (const auto& kernel : findings_.kernels) {
      if (!seen.insert(kernel.code).second) continue;
      all.push_back(jit::operation_for(kernel.code).source(kernel.code));
    }
    return all;
  }

  void write_source() {
    std::string text;
    for (const jit::KernelSource& source : sources()) {
      text += (text.empty() ? "" : "\n") + source.text;
    }
    files::write_atomically(output_, text);
    findings_.output = output_;
  }

  void write_pack() {
    const std::vector<jit::KernelSource> wanted = sources();
    if (wanted.size() > max_pack_kernels) {
      refuse("a pack may have " + std::to_string(max_pack_kernels) +
             " kernels, and this would have " + std::to_string(wanted.size()));
    }
    const TargetId& target = findings_.target;
    const jit::Builder builder(target, sanitizer_for(target), jit::Compiling::allowed);
    std::map<std::string, jit::Builder::Built> built;
    for (auto& one : compile_all(builder, wanted, request_.jobs)) {
      built[one.kernel.record.name] = one;
    }

    for (Sweep& sweep : sweeps_) {
      for (Wish& wish : sweep.wishes) {
        if (wish.refusal) continue;
        if (const auto& why = built.at(code_name(wish.kernel)).unfit) {
          wish.refusal = jit::BrokenRule{"compiled_kernel_fits", "once compiled, it " + *why};
        }
      }
    }
    if (!sort_out()) return;

    std::vector<runtime::IndexEntry> index;
    std::vector<runtime::ObjectFile> objects;
    for (Findings::Kernel& kernel : findings_.kernels) {
      auto& [record, image] = built.at(kernel.code).kernel;
      kernel.resources = record.resources;
      if (std::ranges::count(index, record.name, &runtime::IndexEntry::name) != 0) continue;
      index.push_back({record.name, record.symbol});
      objects.push_back({"kernel-" + std::to_string(index.size()) + ".co", std::move(image)});
    }
    // Again, because compiling may have taken minutes.
    check_destination(request_, output_);
    runtime::write_pack(runtime::build_pack(target, pack_build_id(), index, objects), output_);
    findings_.output = output_;
  }

  const Request& request_;
  fs::path output_;
  std::vector<Sweep> sweeps_;  // one for each argument
  Findings findings_;
};

}  // namespace

cli::Report generate(const Request& request) { return render(Generation(request).run()); }

}  // namespace andesite::detail::gen
