#include "semantics/table.hpp"

#include <stdexcept>

#include "semantics/vector_step.hpp"

namespace andesite::detail::sim {

void for_each_name(std::string_view names, const std::function<void(const std::string&)>& visit) {
  while (!names.empty()) {
    const std::size_t end = std::min(names.find(' '), names.size());
    visit(std::string(names.substr(0, end)));
    names.remove_prefix(std::min(end + 1, names.size()));
  }
}

std::string concat(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) text += part;
  return text;
}

void Table::add(std::string_view names, const Binder& binder) {
  for_each_name(names, [&](const std::string& name) {
    if (!binders_.emplace(name, binder).second) throw std::logic_error(name + " is defined twice");
  });
}

void Table::add_family(std::string_view prefixes, const Binder& binder) {
  for_each_name(prefixes, [&](const std::string& start) { families_.emplace_back(start, binder); });
}

void Table::add_lane_operation(std::string_view names, const LaneOperation& operation,
                               InstructionPtr (*bind_encoding)(Assembly&, const LaneOperation&)) {
  for_each_name(names, [&](const std::string& name) {
    lane_operations_.emplace(name, operation);
    add(name, [bind_encoding](Assembly& assembly) {
      return bind_encoding(assembly, semantics().lane_operation(assembly.mnemonic(), assembly));
    });
  });
}

void Table::add_vector(std::string_view names, const LaneOperation& operation) {
  add_lane_operation(names, operation, bind_vector);
}

void Table::add_packed(std::string_view names, const LaneOperation& operation) {
  add_lane_operation(names, operation, bind_packed);
}

InstructionPtr Table::bind(Assembly& assembly) const {
  if (assembly.mode().indexed != 0 && assembly.mnemonic().starts_with("v_")) {
    return bind_indexed_move(assembly);
  }
  const auto found = binders_.find(assembly.mnemonic());
  if (found != binders_.end()) return found->second(assembly);
  for (const auto& [prefix, binder] : families_) {
    if (assembly.mnemonic().starts_with(prefix)) return binder(assembly);
  }
  unsupported(assembly.mnemonic());
}

const LaneOperation& Table::lane_operation(const std::string& name, Assembly& assembly) const {
  const auto end = lane_operations_.end();
  auto found = lane_operations_.find(name + ":clamp");
  if (found != end && assembly.flag("clamp")) return found->second;
  found = assembly.isa().generation == Generation::gfx1250 ? lane_operations_.find(name + ":e5m3")
                                                           : end;
  if (found != end && assembly.flag("clamp")) return found->second;
  found = assembly.isa().fnuz_fp8 ? lane_operations_.find(name + ":fnuz") : end;
  if (found == end) found = lane_operations_.find(name);
  if (found == end) unsupported(assembly.mnemonic());
  return found->second;
}

const Table& semantics() {
  // Never destroyed, because a program may launch from the destructor of one of its statics.
  static const Table* const table = [] {
    auto* const built = new Table;
    for (const auto add :
         {add_control, add_barriers, add_scalar_alu, add_vector_integer, add_vector_bytes,
          add_vector_float, add_vector_compare, add_vector_convert, add_packed_convert,
          add_cross_lane, add_matrix, add_scalar_memory, add_vector_memory, add_lds,
          add_transposing_loads, add_tensor_copies, add_grid_barrier}) {
      add(*built);
    }
    return built;
  }();
  return *table;
}

}  // namespace andesite::detail::sim
