// Keeps the names of a person's folders out of a file that is sent away.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace andesite::detail::survey {

class PathHider {
 public:
  // It knows the folders of the environment and the packs, and that of `file`. Only a known folder
  // is hidden whole if its name has a space.
  explicit PathHider(const std::string& file);

  // Each absolute path becomes ".../NAME", unless it is one of the system's.
  [[nodiscard]] std::string hide(std::string_view text) const;

 private:
  void add(std::string folder);

  std::vector<std::string> folders_;
};

}  // namespace andesite::detail::survey
