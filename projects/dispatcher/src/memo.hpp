// Remembers the answers of a slow function, for any number of threads.
#pragma once

#include <cstddef>
#include <map>
#include <mutex>

namespace andesite::detail::dispatch {

template <class Key, class Value, class Map = std::map<Key, Value>>
class Memo {
 public:
  // A server may meet new sizes for ever. Starting afresh bounds the memory, and costs each problem
  // that is still in use one more selection.
  static constexpr std::size_t capacity = 4096;

  // `compute` runs outside the lock. If it throws, nothing is remembered.
  Value get(const Key& key, auto compute) {
    {
      const std::scoped_lock lock(mutex_);
      if (const auto known = values_.find(key); known != values_.end()) return known->second;
    }
    const Value value = compute();
    const std::scoped_lock lock(mutex_);
    if (values_.size() >= capacity) values_.clear();
    values_.emplace(key, value);
    return value;
  }

 private:
  std::mutex mutex_;
  Map values_;
};

}  // namespace andesite::detail::dispatch
