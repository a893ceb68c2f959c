// The options that describe a convolution, which several commands share.
#pragma once

#include "andesite/conv/problem.hpp"
#include "conv_request.hpp"
#include "options.hpp"

namespace andesite::detail::cli {

inline void add_conv_problem_options(CLI::App* command, ConvRequest& request) {
  const CLI::Validator count = whole_number(1, conv::max_count);
  const CLI::Validator sizes = read_by(parse_sizes);
  add_text(command, "--direction", request.direction,
           "forward, backward_data or backward_weight [forward]")
      ->check(read_by(parse_direction));
  command->add_option("--batch", request.batch, "Images [128]")->transform(count);
  command->add_option("--in-channels", request.in_channels, "Channels of x [64]")->transform(count);
  command->add_option("--out-channels", request.out_channels, "Channels of y [--in-channels]")
      ->transform(count);
  command->add_option("--groups", request.groups, "Groups of channels [1]")->transform(count);
  add_text(command, "--input", request.input, "Size of an image of x, on 1 to 3 axes [56x56]")
      ->check(sizes);
  add_text(command, "--filter", request.filter, "For all axes, or for each, as 1x7 [3]")
      ->check(sizes);
  add_text(command, "--stride", request.stride, "The same [1]")->check(sizes);
  add_text(command, "--dilation", request.dilation, "The same [1]")->check(sizes);
  add_text(command, "--padding", request.padding, "As 1, 1x2, BEFORE:AFTER or same [0]")
      ->check(read_by(parse_padding));
  add_text(command, "--dtype", request.type, "Type of the two inputs [bf16]");
  add_text(command, "--out-dtype", request.out_type, "Type of the result [--dtype; i32 for i8]");
  add_text(command, "--layout", request.layout,
           "channels_last or channels_first, for all or for x,w,y [channels_last]")
      ->check(read_by(parse_layouts));
  add_epilogue_option(command, request.epilogue, conv_epilogue_names());
}

}  // namespace andesite::detail::cli
