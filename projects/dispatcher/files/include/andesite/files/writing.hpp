// Writing files that other processes read and write at the same time. Every failure is an
// Error(invalid_argument) that names the file, and leaves it as it was.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace andesite::detail::files {

// A reader sees the old contents or the new, whenever the writer dies. Of writers that race, the
// last wins. It makes missing folders, follows symbolic links, and keeps the file's permissions,
// and its owner and group where it may.
void write_atomically(const std::filesystem::path& path, std::string_view contents);

// The same, but writers take turns, so `contents` may read the file and add to it. The lock is on
// PATH.lock, and ends with its process.
void update_atomically(const std::filesystem::path& path,
                       const std::function<std::string()>& contents);

// For a program to ask before long work. It makes missing folders, but not the file.
void expect_writable(const std::filesystem::path& path);

// In one write, so that the lines of several processes stay whole.
void append(const std::filesystem::path& path, std::string_view line);

}  // namespace andesite::detail::files
