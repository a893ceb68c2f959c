#include "andesite/runtime/gpu_test.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "andesite/runtime/file.hpp"

namespace andesite::detail::gpu_test {
namespace {

using runtime::driver;

constexpr std::uint8_t guard_value = 0xa5;

void copy_out(void* host, const void* device, std::size_t bytes) {
  if (bytes != 0) driver().copy_to_host(host, device, bytes, nullptr);
  driver().synchronize(nullptr);
}

}  // namespace

const TargetId& target() {
  static const TargetId id = [] {
    const char* text = std::getenv("ANDESITE_TEST_TARGET");
    if (text == nullptr) {
      throw Error(ErrorKind::invalid_argument, "set ANDESITE_TEST_TARGET to the target to test");
    }
    return parse_target_id(text);
  }();
  return id;
}

std::filesystem::path program_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

GuardedBuffer::GuardedBuffer(std::size_t bytes)
    : bytes_(bytes), memory_(static_cast<std::byte*>(driver().allocate(bytes + 2 * guard_bytes))) {
  driver().fill(memory_, guard_value, bytes + 2 * guard_bytes, nullptr);
  if (bytes != 0) driver().fill(data(), 0xff, bytes, nullptr);
  driver().synchronize(nullptr);
}

GuardedBuffer::~GuardedBuffer() {
  try {
    expect_guards_intact();
    driver().free(memory_);
  } catch (const Error& error) {
    ADD_FAILURE() << error.what();
  }
}

void GuardedBuffer::upload(std::span<const std::byte> bytes) {
  if (!bytes.empty()) driver().copy_to_device(data(), bytes.data(), bytes.size(), nullptr);
  driver().synchronize(nullptr);
}

void GuardedBuffer::download_into(std::span<std::byte> bytes) const {
  copy_out(bytes.data(), data(), bytes.size());
  expect_guards_intact();
}

void GuardedBuffer::expect_guards_intact() const {
  for (const std::byte* guard : {memory_, data<std::byte>() + bytes_}) {
    std::array<std::uint8_t, guard_bytes> seen{};
    copy_out(seen.data(), guard, seen.size());
    const auto* changed = std::ranges::find_if(seen, [](auto byte) { return byte != guard_value; });
    if (changed != seen.end()) {
      ADD_FAILURE() << "a buffer of " << bytes_ << " bytes was written to at offset "
                    << guard - data<std::byte>() + (changed - seen.begin());
    }
  }
}

TestModule::TestModule(std::string_view name)
    : module_(driver(), runtime::read_file(program_folder() / name / (slug(target()) + ".co"))) {}

void TestModule::run(const std::string& symbol, const runtime::Launch& launch) const {
  driver().launch(function(symbol), launch, nullptr);
  driver().synchronize(nullptr);
}

}  // namespace andesite::detail::gpu_test
