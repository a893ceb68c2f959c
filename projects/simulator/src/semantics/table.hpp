// The one table of what instructions mean, for all generations.
//
// An entry lists every name that generations have given to one operation. LLVM's disassembler
// already refuses what a processor lacks, so the table need not know who has what.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <unordered_map>

#include "core/assembly.hpp"
#include "semantics/lane_operation.hpp"

namespace andesite::detail::sim {

/// Turns one line of assembly into an instruction, or throws `Trap`.
using Binder = std::function<InstructionPtr(Assembly&)>;

/// In every method, `names` is a list of mnemonics separated by spaces.
class Table {
 public:
  void add(std::string_view names, const Binder& binder);

  /// Adds every mnemonic that starts with one of `prefixes`. The binder refuses those it lacks.
  void add_family(std::string_view prefixes, const Binder& binder);

  /// Adds a lane-wise vector operation in all its encodings. A name may end in `:clamp`,
  /// `:fnuz` or `:e5m3`, to be chosen for an integer operation that saturates, where fp8 is FNUZ,
  /// or where `clamp` changes fp8's format.
  void add_vector(std::string_view names, const LaneOperation& operation);

  /// Adds the operation that does `operation` on both halves of its operands.
  void add_packed(std::string_view names, const LaneOperation& operation);

  [[nodiscard]] InstructionPtr bind(Assembly& assembly) const;

  /// The lane operation called `name`, in the variant that `assembly` asks for.
  [[nodiscard]] const LaneOperation& lane_operation(const std::string& name,
                                                    Assembly& assembly) const;

 private:
  void add_lane_operation(std::string_view names, const LaneOperation& operation,
                          InstructionPtr (*bind_encoding)(Assembly&, const LaneOperation&));

  std::unordered_map<std::string, Binder> binders_;
  std::vector<std::pair<std::string, Binder>> families_;
  std::unordered_map<std::string, LaneOperation> lane_operations_;
};

const Table& semantics();

/// The two halves of a VOPD instruction.
InstructionPtr bind_dual(Assembly& first, Assembly& second);

/// A vector instruction between `s_set_gpr_idx_on` and `s_set_gpr_idx_off`.
InstructionPtr bind_indexed_move(Assembly& assembly);

void for_each_name(std::string_view names, const std::function<void(const std::string&)>& visit);

/// Joins the parts of a name.
std::string concat(std::initializer_list<std::string_view> parts);

// One function for each file of the table.
void add_control(Table& table);
void add_grid_barrier(Table& table);
void add_barriers(Table& table);
void add_scalar_alu(Table& table);
void add_vector_integer(Table& table);
void add_vector_bytes(Table& table);
void add_vector_float(Table& table);
void add_vector_compare(Table& table);
void add_vector_convert(Table& table);
void add_packed_convert(Table& table);
void add_cross_lane(Table& table);
void add_matrix(Table& table);
void add_scalar_memory(Table& table);
void add_vector_memory(Table& table);
void add_lds(Table& table);
void add_transposing_loads(Table& table);
void add_tensor_copies(Table& table);

}  // namespace andesite::detail::sim
