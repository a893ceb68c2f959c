// Damaged code objects and bundles are refused, or run, or fault with a report. Each is tried in a
// process of its own. ANDESITE_TEST_MUTANTS sets how many there are of each kind, and
// --gtest_random_seed, if it is given, which.
#include <elf.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <random>

#include "../support.hpp"

namespace andesite::detail::sim {
namespace {

using Random = std::mt19937_64;
using Mutation = std::function<void(std::string& image, Random& random)>;

constexpr int refused_status = 3;
constexpr std::size_t page = 65'536;
constexpr std::array kernel_names = {"add_to_total", "follow_by_ticket", "sign_in", "hand_over"};

struct Part {
  u64 offset = 0;
  u64 size = 0;
};

template <class T>
T read_at(const std::string& image, u64 offset) {
  T value;
  std::memcpy(&value, &image.at(offset), sizeof value);
  return value;
}

/// The ELF headers if `prefix` is empty, and otherwise the sections whose names start with it.
std::vector<Part> parts_of(const std::string& image, std::string_view prefix) {
  const auto header = read_at<Elf64_Ehdr>(image, 0);
  if (prefix.empty()) {
    return {{0, sizeof header},
            {header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr)},
            {header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)}};
  }
  const auto section = [&](u64 index) {
    return read_at<Elf64_Shdr>(image, header.e_shoff + (index * sizeof(Elf64_Shdr)));
  };
  std::vector<Part> parts;
  for (u64 index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr entry = section(index);
    const std::string_view name = &image.at(section(header.e_shstrndx).sh_offset + entry.sh_name);
    if (name.starts_with(prefix)) parts.push_back({entry.sh_offset, entry.sh_size});
  }
  return parts;
}

/// Changes about one byte in `spacing`, and at least one, by a bit, a byte or an extreme number.
Mutation overwrite(const std::vector<Part>& parts, u64 spacing) {
  return [=](std::string& image, Random& random) {
    const Part part = parts.at(random() % parts.size());
    for (u64 count = 1 + (random() % (1 + (part.size / spacing))); count != 0; --count) {
      const u64 place = part.offset + (random() % part.size);
      const u64 way = random() % 4;
      if (way < 3) {
        image[place] = static_cast<char>(way == 0 ? random() : image[place] ^ (1 << random() % 8));
      } else {
        const u64 width = u64{1} << random() % 4;
        const u64 first = place / width * width;
        std::fill_n(&image[first], std::min(width, image.size() - first),
                    random() % 2 == 0 ? '\0' : '\xff');
      }
    }
  };
}

void cut_short(std::string& image, Random& random) {
  image.resize(random() % (random() % 4 == 0 ? 256 : image.size()));
}

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

/// A copy that ends where readable memory does.
void* before_a_gap(const std::string& image) {
  const std::size_t size = (image.size() / page + 1) * page;
  auto* const memory = static_cast<char*>(
      mmap(nullptr, size + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(memory + size, page, PROT_NONE);
  return std::ranges::copy_backward(image, memory + size).out;
}

/// Runs each kernel on `words`. Returns whether no call was refused.
bool load_and_launch(const std::string& image, u32* words) {
  hipModule_t module = nullptr;
  if (hipModuleLoadData(&module, before_a_gap(image)) != hipSuccess) return false;
  for (const char* const name : kernel_names) {
    hipFunction_t function = nullptr;
    if (hipModuleGetFunction(&function, module, name) != hipSuccess) continue;
    // Damaged metadata may ask for more arguments, or larger ones.
    const std::array parameters = {before_a_gap(bytes_of(words)), before_a_gap(bytes_of(u32{1}))};
    hipMemset(words, 0, 64);
    hipModuleLaunchKernel(function, 2, 1, 1, 128, 1, 1, 0, nullptr,
                          static_cast<void**>(before_a_gap(bytes_of(parameters))), nullptr);
    hipDeviceSynchronize();
  }
  hipModuleUnload(module);
  return hipGetLastError() == hipSuccess;
}

enum class Outcome : u8 { ran, refused, faulted, crashed };

/// With `faults`, the kernels get no memory, so that a report has to read the line tables.
Outcome try_in_child(const std::string& image, bool faults, std::string& output) {
  const int log = memfd_create("log", 0);
  const pid_t child = fork();
  if (child == 0) {
    dup2(log, STDERR_FILENO);
    alarm(60);
    const Array<u32> words(16);
    _exit(load_and_launch(image, faults ? nullptr : words.data()) ? 0 : refused_status);
  }
  int status = 0;
  waitpid(child, &status, 0);
  output = read_file("/proc/self/fd/" + std::to_string(log)) + "status " + std::to_string(status);
  close(log);
  const auto says = [&](const char* text) { return output.find(text) != std::string::npos; };
  if (status == 0) return Outcome::ran;
  if (WIFEXITED(status) && WEXITSTATUS(status) == refused_status && says("andesite-sim: hip") &&
      !says("hipErrorUnknown")) {
    return Outcome::refused;
  }
  const bool aborted = WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT;
  return aborted && says("\n  instruction: ") ? Outcome::faulted : Outcome::crashed;
}

/// Fails on a crash, and unless some mutant has the outcome `expected`.
void try_mutants(const std::string& original, const Mutation& mutate, Outcome expected,
                 bool faults = false) {
  const char* const wanted = std::getenv("ANDESITE_TEST_MUTANTS");
  const u64 count = wanted == nullptr ? 40 : std::stoull(wanted);
  bool seen = false;
  for (u64 number = 0; number < count; ++number) {
    Random random((static_cast<u64>(testing::GTEST_FLAG(random_seed)) << 32) + number);
    std::string image = original;
    mutate(image, random);
    std::string output;
    const Outcome outcome = try_in_child(image, faults, output);
    EXPECT_NE(outcome, Outcome::crashed) << "mutant " << number << ": " << output;
    seen |= outcome == expected;
  }
  EXPECT_TRUE(seen);
}

/// The parameter is a device, whose code object is in the plain bundle.
class Damage : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    check(hipSetDevice(GetParam()));
    const std::string bundle = read_file(environment("ANDESITE_TEST_BUNDLE"));
    hipDeviceProp_t properties{};
    check(hipGetDeviceProperties(&properties, GetParam()));
    const std::string_view device = properties.gcnArchName.data();
    // An entry is an offset, a size, the length of a name and the name.
    const u64 name =
        bundle.find("hipv4-amdgcn-amd-amdhsa--" + std::string(device.substr(0, device.find(':'))));
    object = bundle.substr(read_at<u64>(bundle, name - 24), read_at<u64>(bundle, name - 16));
    ASSERT_TRUE(load_and_launch(object, Array<u32>(16).data()));
  }

  void overwrite_in(std::string_view sections, u64 spacing, Outcome expected) const {
    SCOPED_TRACE(sections);
    try_mutants(object, overwrite(parts_of(object, sections), spacing), expected,
                sections == ".debug");
  }

  std::string object;
};

TEST_P(Damage, CutShort) { try_mutants(object, cut_short, Outcome::refused); }
TEST_P(Damage, Headers) { overwrite_in("", 100, Outcome::refused); }
TEST_P(Damage, Metadata) { overwrite_in(".note", 4000, Outcome::refused); }
TEST_P(Damage, Descriptors) { overwrite_in(".rodata", 40, Outcome::faulted); }
TEST_P(Damage, Code) { overwrite_in(".text", 200, Outcome::faulted); }
TEST_P(Damage, LineTables) { overwrite_in(".debug", 100, Outcome::faulted); }

TEST_P(Damage, BytesThatCrashLlvm) {
  // On gfx942, a buffer instruction and a VOP3P one with impossible operands.
  for (const u64 encoding : {0xff7b'efff'eb57'0000, 0x0a80'0aff'd380'0000UL}) {
    const Part text = parts_of(object, ".text").at(0);
    for (u64 place = 0; place + 8 <= text.size; place += 8) {
      object.replace(text.offset + place, 8, bytes_of(encoding));
    }
    std::string output;
    EXPECT_EQ(try_in_child(object, false, output), Outcome::faulted) << output;
  }
}

TEST_P(Damage, Symbols) {
  overwrite_in(".dyn", 100, Outcome::refused);
  overwrite_in(".symtab", 100, Outcome::ran);
}

TEST_P(Damage, AnUndefinedSymbolThatNothingNeedsIsNone) {
  const Part symbols = parts_of(object, ".dynsym").at(0);
  const Part names = parts_of(object, ".dynstr").at(0);
  for (u64 place = symbols.offset; place < symbols.offset + symbols.size;
       place += sizeof(Elf64_Sym)) {
    auto symbol = read_at<Elf64_Sym>(object, place);
    if (std::string_view(&object.at(names.offset + symbol.st_name)) != "weights") continue;
    symbol.st_shndx = SHN_UNDEF;
    object.replace(place, sizeof symbol, bytes_of(symbol));
  }
  hipModule_t module = nullptr;
  ASSERT_EQ(hipModuleLoadData(&module, object.data()), hipSuccess);
  EXPECT_EQ(hipModuleGetGlobal(nullptr, nullptr, module, "total"), hipSuccess);
  hipModuleGetGlobal(nullptr, nullptr, module, "weights");
  EXPECT_EQ(hipGetLastError(), hipErrorNotFound);
  check(hipModuleUnload(module));
}

TEST_P(Damage, Bundles) {
  for (const char* const variable : {"ANDESITE_TEST_BUNDLE", "ANDESITE_TEST_COMPRESSED_BUNDLE"}) {
    SCOPED_TRACE(variable);
    const std::string bundle = read_file(environment(variable));
    try_mutants(bundle, cut_short, Outcome::refused);
    try_mutants(bundle, overwrite({{0, 32}, {0, 256}}, 100), Outcome::refused);
  }
}

INSTANTIATE_TEST_SUITE_P(, Damage, testing::Values(0, 1));

}  // namespace
}  // namespace andesite::detail::sim
