#include "loader/metadata.hpp"

#include <llvm/BinaryFormat/MsgPackDocument.h>
#include <llvm/BinaryFormat/MsgPackReader.h>
#include <llvm/Support/AMDHSAKernelDescriptor.h>

#include <algorithm>
#include <bit>

#include "core/errors.hpp"
#include "loader/reading.hpp"
#include "semantics/float_mode.hpp"

namespace andesite::detail::sim {
namespace {

namespace hsa = llvm::amdhsa;
using Node = llvm::msgpack::DocNode;
using reading::checked;
using reading::read_at;
using reading::require;

/// LLVM's `Document` crashes on a key that is an array or a map.
void check_keys(llvm::StringRef note) {
  using llvm::msgpack::Type;
  struct Level {
    bool is_map;
    u64 remaining;
  };
  llvm::msgpack::Reader reader(note);
  for (std::vector<Level> levels = {{false, 1}}; !levels.empty();) {
    if (levels.back().remaining == 0) {
      levels.pop_back();
      continue;
    }
    const bool is_key = levels.back().remaining-- % 2 == 0 && levels.back().is_map;
    llvm::msgpack::Object object;
    require(checked(reader.read(object)), "damaged metadata: it is cut short");
    require(!is_key || object.Kind == Type::String, "damaged metadata: a key is not a string");
    if (object.Kind == Type::Map) levels.push_back({true, 2 * object.Length});
    if (object.Kind == Type::Array) levels.push_back({false, object.Length});
  }
}

Node* find_field(Node& node, const char* key, llvm::msgpack::Type type) {
  require(!node.isEmpty() && node.isMap(), "damaged metadata: a map was expected");
  const auto entry = node.getMap().find(key);
  if (entry == node.getMap().end()) return nullptr;
  require(!entry->second.isEmpty() && entry->second.getKind() == type,
          std::string("damaged metadata: ") + key + " has the wrong type");
  return &entry->second;
}

Node& field(Node& node, const char* key, llvm::msgpack::Type type) {
  Node* const found = find_field(node, key, type);
  if (found == nullptr) throw BadCodeObject(std::string("damaged metadata: no ") + key);
  return *found;
}

u32 number_field(Node& node, const char* key) {
  const u64 value = field(node, key, llvm::msgpack::Type::UInt).getUInt();
  require(value < (1U << 24), std::string("damaged metadata: ") + key + " is too large");
  return low_word(value);
}

std::string text_field(Node& node, const char* key) {
  return field(node, key, llvm::msgpack::Type::String).getString().str();
}

/// The field of a descriptor word that one of LLVM's masks selects.
unsigned bits(u32 word, i32 mask) {
  return (word & static_cast<u32>(mask)) >> std::countr_zero(static_cast<u32>(mask));
}

RegisterFile read_registers(const hsa::kernel_descriptor_t& descriptor, const Isa& isa) {
  const bool wave32 = isa.generation == Generation::gfx1250 ||
                      (isa.generation != Generation::gfx9 &&
                       bits(descriptor.kernel_code_properties,
                            hsa::KERNEL_CODE_PROPERTY_ENABLE_WAVEFRONT_SIZE32) != 0);
  unsigned granule = wave32 || isa.unified_register_file ? 8 : 4;
  if (isa.generation == Generation::gfx1250) granule = 16;
  const unsigned count =
      granule * (1 + bits(descriptor.compute_pgm_rsrc1,
                          hsa::COMPUTE_PGM_RSRC1_GRANULATED_WORKITEM_VGPR_COUNT));
  RegisterFile file{.lanes = wave32 ? 32U : 64U, .vector_rows = count, .rows = count};
  if (isa.unified_register_file) {
    const unsigned offset =
        bits(descriptor.compute_pgm_rsrc3, hsa::COMPUTE_PGM_RSRC3_GFX90A_ACCUM_OFFSET);
    file.vector_rows = std::min(count, 4 * (1 + offset));
  } else if (isa.has_accumulators) {
    file.rows = 2 * count;
  }
  return file;
}

EntryInputs read_inputs(const hsa::kernel_descriptor_t& descriptor, const Isa& isa) {
  using namespace llvm::amdhsa;
  const auto wants = [&](i32 mask) { return bits(descriptor.kernel_code_properties, mask) != 0; };
  const auto rsrc2 = [&](i32 mask) { return bits(descriptor.compute_pgm_rsrc2, mask); };
  return {
      .private_segment_buffer = wants(KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER),
      .dispatch_pointer = wants(KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_PTR),
      .queue_pointer = wants(KERNEL_CODE_PROPERTY_ENABLE_SGPR_QUEUE_PTR),
      .kernarg_pointer = wants(KERNEL_CODE_PROPERTY_ENABLE_SGPR_KERNARG_SEGMENT_PTR),
      .dispatch_id = wants(KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_ID),
      .flat_scratch_init = wants(KERNEL_CODE_PROPERTY_ENABLE_SGPR_FLAT_SCRATCH_INIT),
      .private_segment_size = wants(KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_SIZE),
      .preload_dwords = bits(descriptor.kernarg_preload, KERNARG_PRELOAD_SPEC_LENGTH),
      .preload_offset = bits(descriptor.kernarg_preload, KERNARG_PRELOAD_SPEC_OFFSET),
      .user_sgpr_count = isa.generation == Generation::gfx1250
                             ? rsrc2(COMPUTE_PGM_RSRC2_GFX125_USER_SGPR_COUNT)
                             : rsrc2(COMPUTE_PGM_RSRC2_GFX6_GFX120_USER_SGPR_COUNT),
      .workgroup_id = {rsrc2(COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_X) != 0,
                       rsrc2(COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Y) != 0,
                       rsrc2(COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Z) != 0},
      .workgroup_info = rsrc2(COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_INFO) != 0,
      .scratch_wave_offset =
          !isa.architected_scratch && rsrc2(COMPUTE_PGM_RSRC2_ENABLE_PRIVATE_SEGMENT) != 0,
      .workitem_dimensions = std::min(3U, 1 + rsrc2(COMPUTE_PGM_RSRC2_ENABLE_VGPR_WORKITEM_ID)),
  };
}

Usage read_usage(Node& metadata, const hsa::kernel_descriptor_t& descriptor, const Isa& isa) {
  const auto count = [&](const char* key) {
    return find_field(metadata, key, llvm::msgpack::Type::UInt) ? number_field(metadata, key) : 0;
  };
  const bool is_rdna = isa.generation != Generation::gfx9 && isa.generation != Generation::gfx1250;
  return {
      .vector_registers = count(".vgpr_count"),
      .accumulator_registers = count(".agpr_count"),
      .scalar_registers = count(".sgpr_count"),
      .vector_spills = count(".vgpr_spill_count"),
      .scalar_spills = count(".sgpr_spill_count"),
      .spans_two_units = is_rdna && bits(descriptor.compute_pgm_rsrc1,
                                         hsa::COMPUTE_PGM_RSRC1_GFX10_PLUS_WGP_MODE) != 0,
  };
}

u32 read_mode(u32 rsrc1, const Isa& isa) {
  const auto flag = [&](i32 field, u32 mode_bit) { return bits(rsrc1, field) != 0 ? mode_bit : 0; };
  const u32 mode = (rsrc1 >> hsa::COMPUTE_PGM_RSRC1_FLOAT_ROUND_MODE_32_SHIFT & 0xffU) |
                   flag(hsa::COMPUTE_PGM_RSRC1_GFX9_PLUS_FP16_OVFL, FloatMode::fp16_overflow);
  if (isa.generation >= Generation::gfx12) return mode;
  return mode | flag(hsa::COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_DX10_CLAMP, FloatMode::dx10_clamp) |
         flag(hsa::COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_IEEE_MODE, FloatMode::ieee);
}

KernelInfo read_kernel(Node& metadata, const LoadedImage& image, const Isa& isa) {
  const std::string symbol = text_field(metadata, ".symbol");
  const auto found = image.symbols.find(symbol);
  require(found != image.symbols.end(), "the kernel descriptor " + symbol + " is missing");
  const auto descriptor = read_at<hsa::kernel_descriptor_t>(image.bytes, found->second.begin);
  KernelInfo kernel{
      .name = text_field(metadata, ".name"),
      .entry = address_of(image.bytes.data()) + found->second.begin +
               static_cast<u64>(descriptor.kernel_code_entry_byte_offset),
      .registers = read_registers(descriptor, isa),
      .inputs = read_inputs(descriptor, isa),
      .float_mode = read_mode(descriptor.compute_pgm_rsrc1, isa),
      .lds_bytes = descriptor.group_segment_fixed_size,
      .scratch_bytes = descriptor.private_segment_fixed_size,
      .dynamic_stack = bits(descriptor.kernel_code_properties,
                            hsa::KERNEL_CODE_PROPERTY_USES_DYNAMIC_STACK) != 0,
      .kernarg_bytes = number_field(metadata, ".kernarg_segment_size"),
      .arguments = {},
      .max_workgroup_size = number_field(metadata, ".max_flat_workgroup_size"),
      .usage = read_usage(metadata, descriptor, isa),
  };
  if (Node* const arguments = find_field(metadata, ".args", llvm::msgpack::Type::Array)) {
    for (Node& entry : arguments->getArray()) {
      const KernelArgument argument{text_field(entry, ".value_kind"),
                                    number_field(entry, ".offset"), number_field(entry, ".size")};
      require(argument.offset + argument.size <= kernel.kernarg_bytes,
              "damaged metadata: an argument of " + kernel.name + " lies outside its segment");
      kernel.arguments.push_back(argument);
    }
  }
  const EntryInputs& inputs = kernel.inputs;
  require(inputs.preload_dwords <= 32 && u64{4} * (inputs.preload_offset + inputs.preload_dwords) <=
                                             round_up(kernel.kernarg_bytes, 4),
          "the descriptor of " + kernel.name + " preloads more arguments than there are");
  return kernel;
}

}  // namespace

std::vector<KernelInfo> read_kernels(std::string_view note, const LoadedImage& image,
                                     const Isa& isa) {
  check_keys(note);
  llvm::msgpack::Document metadata;
  require(metadata.readFromBlob(note, false), "damaged metadata: not MessagePack");
  std::vector<KernelInfo> kernels;
  for (Node& kernel :
       field(metadata.getRoot(), "amdhsa.kernels", llvm::msgpack::Type::Array).getArray()) {
    kernels.push_back(read_kernel(kernel, image, isa));
  }
  return kernels;
}

}  // namespace andesite::detail::sim
